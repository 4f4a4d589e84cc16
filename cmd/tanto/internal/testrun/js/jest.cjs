// Lets Jest's command read its configuration and find its files, and then takes over where it would run them.
'use strict';
const fs = require('node:fs');
const Module = require('node:module');
const globals = require('./globals.cjs');
const leftovers = require('./leftovers.cjs');
const { Run } = require('./run.cjs');

// Each of these packages depends on the next, which is how pnpm lets them be found.
function requireJestRunner(command) {
  const cli = Module.createRequire(Module.createRequire(command).resolve('jest-cli'));
  const hasCore = '@jest/core' in cli('jest-cli/package.json').dependencies; // from version 24
  const exported = (hasCore ? Module.createRequire(cli.resolve('@jest/core')) : cli)('jest-runner');
  return exported.default ?? exported;
}

// intercept resolves to Jest's runner, its runTests method, and the arguments that it was about to get.
function intercept(command) {
  const { prototype } = requireJestRunner(command);
  const { runTests } = prototype;
  return new Promise((resolve) => {
    prototype.runTests = function (tests, watcher) {
      resolve({ runner: this, runTests, tests, watcher, hasCallbacks: arguments.length > 3 }); // as before version 28
      return new Promise(() => {});
    };
    process.argv = process.argv.filter((arg, i, all) => !/^(--maxWorkers|-w)\b/.test(arg) && !/^(--maxWorkers|-w)$/.test(all[i - 1]));
    process.argv.splice(2, 0, '--runInBand');
    Module.runMain(command);
  });
}

function nameOf(test) {
  const names = [];
  for (let at = test; at.parent; at = at.parent) names.unshift(at.name);
  return names.join(' ');
}

// follow returns a listener for the events of jest-circus, the part of Jest that runs a file's tests.
function follow(run, file) {
  return ({ name, test }) => {
    if (name === 'test_start' && !run.wants(file, nameOf(test))) test.mode = 'skip';
    else if (name === 'test_start') run.beginTest();
    else if (name === 'test_done') run.endTest({ file, name: nameOf(test) }, test.errors.flat().find(Boolean));
  };
}

// followJasmine does the same for Jasmine, which ran the tests before version 27. It is ready once the file is to be loaded.
function followJasmine(run, file, environment, runtime) {
  const { requireModule } = runtime;
  runtime.requireModule = function (from, name) {
    const jasmine = from === file && name === undefined && environment.global.jasmine?.getEnv();
    if (jasmine) {
      const { specFilter } = jasmine;
      jasmine.specFilter = (spec) => specFilter(spec) && run.wants(file, spec.getFullName());
      jasmine.addReporter({
        specStarted: ({ fullName }) => run.wants(file, fullName) && run.beginTest(),
        specDone: ({ fullName, status, failedExpectations: [error] }) => /passed|failed/.test(status) && run.endTest({ file, name: fullName }, error),
      });
    }
    return requireModule.apply(this, arguments);
  };
}

// Jest caches each version of a file that it compiles. Those of our patches are of no use to anyone.
function trackCacheFiles(folder) {
  const written = [];
  const { renameSync } = fs;
  fs.renameSync = (from, to) => {
    renameSync(from, to);
    if (String(to).startsWith(folder) && String(to).includes('jest-transform-cache')) written.push(to);
  };
  return written;
}

exports.start = async () => {
  const { runner, runTests, tests, watcher, hasCallbacks } = await intercept(fs.realpathSync(process.argv[1]));
  const globalConfig = { ...runner._globalConfig, collectCoverage: false, silent: true, updateSnapshot: 'none' };
  const cacheFiles = trackCacheFiles(tests[0].context.config.cacheDirectory);
  let run;

  // Jest loads its testRunner by name, so jest-framework.cjs calls this for each file.
  exports.runFile = (...args) => {
    const [, config, environment, runtime, file] = args;
    const [own, ours] = [environment.handleTestEvent?.bind(environment), follow(run, file)];
    environment.handleTestEvent = (event, state) => (ours(event), own?.(event, state));
    if (config.ownTestRunner.includes('jest-jasmine2')) followJasmine(run, file, environment, runtime);
    globals.install(environment.global);
    const framework = require(config.ownTestRunner);
    return (framework.default ?? framework)(...args);
  };
  for (const context of new Set(tests.map((test) => test.context))) {
    context.config = { ...context.config, ownTestRunner: context.config.testRunner, testRunner: require.resolve('./jest-framework.cjs') };
  }
  require('./jest-framework.cjs'); // loaded now, it is not compiled as the project's files are
  process.on('uncaughtException', () => {}); // from a test that has already ended
  process.exit = (status) => {
    throw new Error(`process.exit(${status}) was called`);
  };

  return async (request) => {
    run = new Run(request);
    const restore = leftovers.snapshot();
    const named = tests.filter((test) => request.files?.includes(test.path));
    for (const test of named.length > 0 ? named : tests) {
      if (run.stopped) break;
      const fresh = new runner.constructor({ ...globalConfig, testTimeout: request.timeout || globalConfig.testTimeout }, {});
      const fail = (error) => error && run.endTest({ file: test.path, name: '' }, error);
      const [onResult, onFailure] = [(_, result) => fail(result.testExecError), (_, error) => fail(error)];
      if (hasCallbacks) {
        await runTests.call(fresh, [test], watcher, async () => {}, onResult, onFailure, { serial: true });
      } else {
        fresh.on('test-file-success', (args) => onResult(...args));
        fresh.on('test-file-failure', (args) => onFailure(...args));
        await runTests.call(fresh, [test], watcher, { serial: true });
      }
    }
    restore();
    const patched = Object.keys(request.write).map((file) => '/' + file.replace(/^.*\/|\.[^.]*$/g, '').replace(/\W/g, '') + '_');
    for (const file of cacheFiles.splice(0)) if (patched.some((name) => file.includes(name))) fs.rmSync(file, { force: true });
    return run.report();
  };
};
