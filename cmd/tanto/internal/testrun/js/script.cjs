// Runs plain scripts and node:test files as `node FILE` would, but within the host.
'use strict';
const Module = require('node:module');
const { clearTimeout, setImmediate, setTimeout } = require('node:timers');
const vm = require('node:vm');
const assertions = require('./assertions.cjs');
const globals = require('./globals.cjs');
const leftovers = require('./leftovers.cjs');
const modules = require('./modules.cjs');
const nodeTest = require('./node-test.cjs');
const { Run, thrown } = require('./run.cjs');

const exited = Symbol('process.exit was called');

// runFile resolves to the error that the file ended with, if any.
function runFile(run, file) {
  return new Promise((resolve) => {
    let hasEnded = false;
    function end(error) {
      if (hasEnded) return;
      hasEnded = true;
      clearTimeout(timer);
      try {
        if (error === undefined) process.emit('exit', process.exitCode ?? 0);
      } catch (late) {
        if (late !== exited) error = thrown(late);
      }
      resolve(error ?? (Number(process.exitCode) ? `exit status ${process.exitCode}` : undefined));
    }
    const { timeout } = run.request;
    const timer = timeout ? setTimeout(() => end(`timed out after ${timeout} ms`), timeout).unref() : undefined;
    const tests = nodeTest.beginFile(run, file, (error) => end(thrown(error)));
    const otherListeners = process.listenerCount('uncaughtException') + 1;

    function onError(error) {
      const isHandledByScript = process.listenerCount('uncaughtException') > otherListeners;
      if (error !== exited && !isHandledByScript && !tests.interrupt(thrown(error))) end(thrown(error));
    }
    process.on('uncaughtException', onError);
    process.exit = (status) => {
      process.exitCode = status ?? process.exitCode;
      end();
      throw exited;
    };
    // The first idle moment belongs to the script, whose own listeners may start more work.
    let wasIdle = false;
    process.on('beforeExit', () => {
      if (tests.interrupt(new Error('the test never finished')) || !wasIdle) setImmediate(() => {});
      else end();
      wasIdle = true;
    });

    assertions.recordFor(run, { file, name: '' });
    process.argv[1] = file;
    modules.forget();
    setImmediate(() => Module.runMain(file)); // what this throws is uncaught, as it would be
  });
}

// A test may read the source as text, and run it with globals of its own.
function guardNewContexts() {
  const { createContext, runInNewContext } = vm;
  const withGuard = (context = {}) => (Object.isExtensible(context) && globals.install(context), context);
  vm.createContext = (context, ...rest) => createContext(withGuard(context), ...rest);
  vm.runInNewContext = (code, context, ...rest) => runInNewContext(code, withGuard(context), ...rest);
  Module.syncBuiltinESMExports();
}

exports.start = async () => {
  guardNewContexts();
  modules.install({ everywhere: { 'node:test': nodeTest.exports }, inEntry: assertions.modules });
  leftovers.trackTimers();
  process.on('uncaughtException', () => {}); // from a script that has already ended
  return async (request) => {
    const run = new Run(request);
    let restart = false;
    for (const file of request.files) {
      if (run.stopped) break;
      const restore = leftovers.snapshot();
      const error = await runFile(run, file);
      run.endTest({ file, name: '' }, error);
      restore();
      restart ||= process.getActiveResourcesInfo().includes('Timeout');
    }
    return { ...run.report(), restart };
  };
};
