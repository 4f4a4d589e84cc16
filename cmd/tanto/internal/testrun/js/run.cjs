// A Run selects and records the tests of one request, whichever runner runs them.
// request and report in ../host.go describe the fields.
'use strict';
const coverage = require('./coverage.cjs');
const guard = require('./guard.cjs');
const trace = require('./trace.cjs');

const maxAssertionsCovered = 200;

const keyOf = ({ file, name, assertion = 0 }) => `${file}\0${name}\0${assertion}`;

function describe(error) {
  try {
    const text = error?.message === undefined ? String(error) : `${error.name ?? 'Error'}: ${error.message}`;
    return text.slice(0, 1000);
  } catch {
    return 'a thrown value that has no text';
  }
}

class Run {
  #tests = [];
  #setup = {};
  #selected;
  #tolerated;
  #start;
  #recorder;

  // stopped is set once the remaining tests cannot change the verdict.
  stopped = false;

  constructor(request) {
    this.request = request;
    this.#selected = request.only && new Set(request.only.map(({ file, name }) => keyOf({ file, name })));
    this.#tolerated = request.tolerated && new Set(request.tolerated.map(keyOf));
    this.#recorder = trace.start(request.trace);
    if (request.coverage) coverage.start();
    this.#restartClocks(request.loadLimit);
  }

  #restartClocks(limit) {
    this.#start = { wall: guard.now(), processor: guard.processorTime() };
    guard.arm(limit);
  }

  #addToSetup(lines) {
    for (const [file, numbers] of Object.entries(lines)) {
      this.#setup[file] = [...new Set([...(this.#setup[file] ?? []), ...numbers])];
    }
  }

  wants(file, name) {
    return !this.stopped && (!this.#selected || this.#selected.has(keyOf({ file, name })));
  }

  // beginTest counts what ran since the last test as setup.
  beginTest() {
    if (this.request.coverage) this.#addToSetup(coverage.take());
    this.#restartClocks(this.request.testLimit);
  }

  // endTest records a test, which failed if there is an error. The name "" stands for the file itself.
  endTest({ file, name, assertion }, error) {
    const message = error === undefined ? '' : describe(error);
    const looped = guard.hasTripped();
    const test = {
      file, name, assertion, message,
      failed: error !== undefined || looped,
      timedOut: looped || /\b(timeout of|timed out (in|after)) \d+ ?ms/i.test(message),
      wall: guard.now() - this.#start.wall,
      processor: guard.processorTime() - this.#start.processor,
    };
    // Reading coverage is slow. The lines of an assertion that is passed over count for the next test.
    const isPassedOver = assertion && !test.failed && this.#tests.length > maxAssertionsCovered;
    if (this.request.coverage && !isPassedOver) test.lines = coverage.take();
    this.#tests.push(test);
    this.#recorder?.endTest(test.failed);
    // What an assertion checks may have been computed before an earlier one.
    if (test.failed && test.lines) {
      for (const earlier of this.#tests) if (earlier.assertion && earlier.file === file && earlier.name === name) this.#addToSetup(earlier.lines ?? {});
    }
    if (test.failed && this.#tolerated && (test.timedOut || !this.#tolerated.has(keyOf(test)))) this.stopped = true;
    this.#restartClocks(assertion ? this.request.testLimit : this.request.loadLimit);
  }

  report() {
    guard.expire();
    if (!this.request.coverage) return { tests: this.#tests, traced: this.#recorder?.totals };
    this.#addToSetup(coverage.take());
    coverage.stop();
    return { tests: this.#tests, setup: this.#setup, generated: coverage.generated };
  }
}

// thrown makes sure that a failure is not mistaken for the absence of one.
const thrown = (error) => error ?? new Error(`${error} was thrown`);

module.exports = { Run, thrown };
