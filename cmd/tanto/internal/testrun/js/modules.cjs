// Makes Node.js load the project's modules afresh for each run. Packages in node_modules stay loaded.
'use strict';
const Module = require('node:module');
const { pathToFileURL } = require('node:url');

const generation = new Int32Array(new SharedArrayBuffer(4));

const isProjectFile = (file) => !file.includes('/node_modules/') && !file.startsWith(__dirname) && !file.endsWith('.node');

// asModuleURL returns the URL of an ES module with the exports of an object.
function asModuleURL(name, exports) {
  const key = `tanto ${name}`;
  Object.defineProperty(globalThis, Symbol.for(key), { value: exports });
  const names = Object.keys(exports).join(', ');
  return 'data:text/javascript,' + encodeURIComponent(`const all = globalThis[Symbol.for('${key}')]; export default all; export const { ${names} } = all;`);
}

// install starts the reloading. everywhere maps the names of built-in modules to what takes their place,
// and inEntry does so for the file that the process was started with alone.
function install({ everywhere = {}, inEntry = {} } = {}) {
  const load = Module._load;
  Module._load = function (name, parent) {
    const builtIn = Module.isBuiltin(name) && name.replace(/^(node:)?/, 'node:');
    return everywhere[builtIn] ?? (parent?.id === '.' ? inEntry[builtIn] : undefined) ?? load.apply(this, arguments);
  };
  const urls = (modules) => Object.fromEntries(Object.entries(modules).map(([name, exports]) => [name, asModuleURL(name, exports)]));
  Module.register('./module-hooks.mjs', pathToFileURL(__filename), { data: { generation, everywhere: urls(everywhere), inEntry: urls(inEntry) } });
}

// forget drops the project's modules, but for the files in the set kept.
function forget(kept = new Set()) {
  Atomics.add(generation, 0, 1);
  for (const [file, loaded] of Object.entries(require.cache)) {
    if (!isProjectFile(file) || kept.has(file)) continue;
    delete require.cache[file];
    if (loaded.parent?.children) loaded.parent.children = loaded.parent.children.filter((child) => child !== loaded);
  }
}

module.exports = { install, forget, isProjectFile };
