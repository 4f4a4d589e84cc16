// Jest's testRunner setting names this file. See jest.cjs.
'use strict';
module.exports = (...args) => require('./jest.cjs').runFile(...args);
