// Stands in for node:test, which runs only once in a process. It runs tests one at a time, and counts a subtest as
// a part of its parent. A file that needs more, such as snapshots, fails here, and so is run by the real command.
'use strict';
const assert = require('node:assert');
const { mock } = require('node:test');
const { setImmediate } = require('node:timers');
const assertions = require('./assertions.cjs');
const { thrown } = require('./run.cjs');

const hookKinds = ['before', 'after', 'beforeEach', 'afterEach'];

// The file that is running, and the suite or test whose body is.
let file, scope;

function newScope(name, parent) {
  return { name, parent, children: [], hooks: Object.fromEntries(hookKinds.map((kind) => [kind, []])) };
}

const lineage = (node) => (node ? [...lineage(node.parent), node] : []);
const fullName = (node) => lineage(node).slice(1).map((each) => each.name).join(' > ');

// beginFile prepares for a file's tests. Its result's interrupt fails the running test, and says whether there was one.
function beginFile(run, path, onFailure) {
  scope = newScope('');
  file = { run, path, onFailure, root: scope, isDraining: false, interrupt: () => false };
  mock.reset();
  return file;
}

// A function with a second parameter says when it is done by calling that.
function call(body, context) {
  if (body.length < 2) return body.call(context, context);
  return new Promise((resolve, reject) => body.call(context, context, (error) => (error ? reject(error) : resolve())));
}

async function runHooks(hooks, context) {
  for (const hook of hooks) await call(hook, context);
}

function newContext(node) {
  const context = {
    name: node.name,
    fullName: fullName(node),
    filePath: file.path,
    signal: new AbortController().signal,
    mock: new mock.constructor(),
    assert: assertions.modules['node:assert'],
    diagnostic() {},
    runOnly() {},
    plan() {},
    skip: () => (node.isExcused = true),
    todo: () => (node.isExcused = true),
    test: (...args) => addSubtest(node, parse(args)),
  };
  for (const kind of hookKinds) context[kind] = (hook) => node.hooks[kind].push(hook);
  return context;
}

function addSubtest(parent, { name, options, body }) {
  if (options.skip || options.todo) return Promise.resolve();
  parent.subtests = Promise.resolve(parent.subtests)
    .then(() => runHooks(parent.hooks.before.splice(0), newContext(parent)))
    .then(() => runBody({ ...newScope(name, parent), body }))
    .catch((error) => (parent.failure ??= thrown(error)));
  return parent.subtests;
}

async function runBody(node) {
  const context = newContext(node);
  const ancestors = lineage(node.parent);
  try {
    await runHooks(ancestors.flatMap((each) => each.hooks.beforeEach), context);
    scope = node;
    node.isRunning = true;
    await call(node.body, context);
    await node.subtests;
    assert.ifError(node.failure);
  } catch (error) {
    if (!node.isExcused) throw error;
  } finally {
    scope = node.parent.isRunning ? node.parent : ancestors[0];
    try {
      await runHooks([...ancestors.reverse().flatMap((each) => each.hooks.afterEach), ...node.hooks.after], context);
    } finally {
      context.mock.reset();
    }
  }
}

async function runTest(owner, node) {
  const id = { file: owner.path, name: fullName(node) };
  if (owner !== file || !owner.run.wants(id.file, id.name)) return;
  owner.run.beginTest();
  assertions.recordFor(owner.run, id);
  const error = await new Promise((resolve) => {
    owner.interrupt = (cause) => (resolve(cause), true);
    runBody(node).then(() => resolve(), (cause) => resolve(thrown(cause)));
  });
  owner.interrupt = () => false;
  if (owner !== file) return;
  scope = owner.root;
  owner.run.endTest(id, error);
}

async function runChildren(owner, suite) {
  await suite.collected;
  const context = newContext(suite);
  try {
    do {
      await runHooks(suite.hooks.before.splice(0), context);
      const child = suite.children.shift();
      if (child) await (child.body ? runTest(owner, child) : runChildren(owner, child));
      // A file that awaits each of its tests adds the next one only now.
      child?.done();
      if (suite === owner.root && suite.children.length === 0) await new Promise(setImmediate);
    } while (suite.children.length > 0);
  } finally {
    await runHooks(suite.hooks.after.splice(0), context);
  }
}

function enqueue(node) {
  const owner = file;
  const finished = new Promise((resolve) => (node.done = resolve));
  node.parent.children.push(node);
  if (!owner.isDraining) {
    owner.isDraining = true;
    runChildren(owner, owner.root).then(() => (owner.isDraining = false), owner.onFailure);
  }
  return node.parent === owner.root ? finished : Promise.resolve();
}

function parse(args) {
  const body = args.find((arg) => typeof arg === 'function') ?? (() => {});
  return { name: typeof args[0] === 'string' ? args[0] : body.name, options: args.find((arg) => arg && typeof arg === 'object') ?? {}, body };
}

function test(...args) {
  const { name, options, body } = parse(args);
  if (scope.isRunning) return addSubtest(scope, { name, options, body });
  return options.skip || options.todo ? Promise.resolve() : enqueue({ ...newScope(name, scope), body });
}

function describe(...args) {
  const { name, options, body } = parse(args);
  if (options.skip || options.todo) return Promise.resolve();
  const suite = newScope(name, scope);
  scope = suite;
  try {
    suite.collected = body.call({ name }, { name });
  } finally {
    scope = suite.parent;
  }
  return enqueue(suite);
}

for (const declare of [test, describe]) Object.assign(declare, { only: declare, skip: async () => {}, todo: async () => {} });
for (const kind of hookKinds) test[kind] = (hook) => void scope.hooks[kind].push(hook);
Object.assign(test, { test, it: test, describe, suite: describe, mock });

module.exports = { beginFile, exports: test };
