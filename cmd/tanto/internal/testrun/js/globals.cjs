// The functions that a patched file calls.
'use strict';
const { guard } = require('./guard.cjs');
const { visit } = require('./trace.cjs');

// install gives them to the code that runs with this global object.
exports.install = (global) => {
  Object.defineProperty(global, '__tantoGuard', { value: guard, configurable: true });
  Object.defineProperty(global, '__tantoTrace', { value: visit, configurable: true });
};
