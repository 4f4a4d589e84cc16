// Lets Mocha's command read its options and find its files, and then takes over where it would run them.
'use strict';
const fs = require('node:fs');
const Module = require('node:module');
const path = require('node:path');
const { pathToFileURL } = require('node:url');
const leftovers = require('./leftovers.cjs');
const modules = require('./modules.cjs');
const { Run, thrown } = require('./run.cjs');

function isESModule(file) {
  if (/\.[cm][jt]s$/.test(file)) return /\.m.s$/.test(file);
  for (let folder = path.dirname(file); folder !== '/'; folder = path.dirname(folder)) {
    const manifest = path.join(folder, 'package.json');
    if (fs.existsSync(manifest)) return require(manifest).type === 'module';
  }
  return false;
}

// Mocha's own loader may require an ES module, which could then never be loaded afresh.
const load = async (file) => (isESModule(file) ? import(pathToFileURL(file)) : require(file));

function configure(Mocha, command) {
  return new Promise((resolve) => {
    const { run, loadFilesAsync } = Mocha.prototype;
    Mocha.prototype.loadFilesAsync = async () => {};
    Mocha.prototype.run = function () {
      Object.assign(Mocha.prototype, { run, loadFilesAsync });
      resolve(this);
    };
    if (Mocha.prototype.parallelMode) process.argv.push('--no-parallel');
    Module.runMain(command);
  });
}

// The files of --require are loaded again only if they use the project's code. Others often register a compiler.
function splitSetupFiles(options) {
  const named = [options.require ?? []].flat().filter((name) => fs.existsSync(name) || fs.existsSync(`${name}.js`));
  const files = named.map((name) => require.resolve(path.resolve(name))).filter(modules.isProjectFile);
  const usesProject = (file) => require.cache[file]?.children.some((child) => modules.isProjectFile(child.filename));
  return { reloaded: files.filter(usesProject), kept: new Set(files.filter((file) => !usesProject(file))) };
}

function prune(suite, run) {
  suite.tests = suite.tests.filter((test) => run.wants(test.file, test.fullTitle()));
  suite.suites.forEach((inner) => prune(inner, run));
}

function runSuite(mocha, run) {
  return new Promise((resolve) => {
    mocha.reporter(function (runner) {
      const end = (test, error) => {
        run.endTest({ file: test.file ?? test.parent?.file ?? '', name: test.type === 'test' ? test.fullTitle() : '' }, error);
        if (run.stopped) runner.abort();
      };
      runner.on('test', () => run.beginTest());
      runner.on('pass', (test) => end(test));
      runner.on('fail', (test, error) => end(test, thrown(error)));
    });
    mocha.run(resolve);
  });
}

exports.start = async () => {
  const command = fs.realpathSync(process.argv[1]);
  const Mocha = require(command.replace(/(\/node_modules\/mocha)\/(bin|lib)\/.*/, '$1'));
  modules.install();
  const configured = await configure(Mocha, command);
  const allFiles = configured.files.map((file) => fs.realpathSync(file));
  // A file without tests may have hooks or globals for the others.
  const helpers = allFiles.filter((file) => !/\b(describe|it|suite|test)\b[.\w]*\s*\(/.test(fs.readFileSync(file, 'utf8')));
  const setup = splitSetupFiles(configured.options);
  leftovers.trackTimers();
  process.on('uncaughtException', () => {}); // from a test that has already ended

  return async (request) => {
    const run = new Run(request);
    const restore = leftovers.snapshot();
    const mocha = new Mocha({ ...configured.options, reporter: 'min', bail: false });
    mocha.suite.timeout(request.timeout || configured.suite.timeout());
    const named = allFiles.filter((file) => request.files?.includes(file) && !helpers.includes(file));
    modules.forget(setup.kept);
    let file = '';
    try {
      for (const each of setup.reloaded) require(each);
      for (file of allFiles.filter((each) => named.length === 0 || named.includes(each) || helpers.includes(each))) {
        mocha.suite.emit('pre-require', globalThis, file, mocha);
        mocha.suite.emit('require', await load(file), file, mocha);
        mocha.suite.emit('post-require', globalThis, file, mocha);
      }
      prune(mocha.suite, run);
      await runSuite(mocha, run);
    } catch (error) {
      run.endTest({ file, name: '' }, thrown(error));
    }
    restore();
    return run.report();
  };
};
