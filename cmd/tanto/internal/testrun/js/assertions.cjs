// A version of node:assert that records each assertion like a test, and goes on after one that fails. A script
// that is one long list of assertions then has passing and failing coverage, and a patch can fix a part of it.
'use strict';
const assert = require('node:assert');
const { thrown } = require('./run.cjs');

const recorded = /^(ok|(not)?(deep)?(strict)?equal|match|doesNotMatch|throws|doesNotThrow)$/i;
const maxRecorded = 100;

let current;

// recordFor makes the assertions from now on belong to a test of a run.
function recordFor(run, test) {
  current = { run, test, count: 0, isNested: false };
}

function record(original, self, args) {
  const scope = current;
  if (scope.isNested || scope.count === maxRecorded) return original.apply(self, args);
  const id = { ...scope.test, assertion: ++scope.count };
  scope.isNested = true;
  try {
    original.apply(self, args);
    scope.run.endTest(id);
  } catch (error) {
    scope.run.endTest(id, thrown(error));
    if (scope.run.stopped) throw error;
  } finally {
    scope.isNested = false;
  }
}

// Without a message, a failing assert(x) reads and parses its caller's source, which is slow.
function recordTruth(original, self, [value, message = 'The expression evaluated to a falsy value']) {
  record(original, self, [value, message]);
}

function wrap(original) {
  const wrapped = Object.assign((...args) => recordTruth(original, undefined, args), original);
  for (const [name, method] of Object.entries(original)) {
    if (recorded.test(name)) wrapped[name] = (...args) => (name === 'ok' ? recordTruth : record)(method, original, args);
  }
  return wrapped;
}

const strict = wrap(assert.strict);
const loose = wrap(assert);
strict.strict = loose.strict = strict;

module.exports = { recordFor, modules: { 'node:assert': loose, 'node:assert/strict': strict } };
