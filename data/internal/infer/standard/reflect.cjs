// Writes reflected.txt: the members that the installed Node.js and Chromium give their standard objects.
//
//   node reflect.cjs > reflected.txt
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');

// Maps each member of the samples to its entry, in the notation of declared.txt.
// Only the DOM's functions say truly how many arguments they require.
function describe(samples, trustLength) {
  const entries = {};
  for (const sample of samples) {
    for (let holder = Object(sample); holder && holder !== Object.prototype && holder !== Function.prototype; holder = Object.getPrototypeOf(holder)) {
      for (const name of Object.getOwnPropertyNames(holder)) {
        if (!/^[A-Za-z]\w*$/.test(name) || /^(webkit|onwebkit|epub|constructor$)/i.test(name) || Object.hasOwn(entries, name)) continue;
        let value;
        try {
          value = sample[name];
        } catch {
          // Some getters refuse a sample that is not in use. Their type stays unknown.
        }
        if (value instanceof Promise) value.catch(() => {});
        if (typeof value === 'function') entries[name] = /^[A-Z]/.test(name) ? name : `${name}/${trustLength ? value.length : 0}`;
        else if (['string', 'number', 'boolean'].includes(typeof value)) entries[name] = `${name}:${typeof value}`;
        else entries[name] = name;
      }
    }
  }
  return entries;
}

function language() {
  const instances = {
    String: '', Number: 0, Boolean: true, Array: [], Map: new Map(), Set: new Set(), Promise: Promise.resolve(), RegExp: /a/, Date: new Date(),
    Error: new Error('a'), Iterator: [].values(), 'static.console': console,
  };
  for (const name of 'Object Array String Number Boolean Math JSON Date Promise Reflect Symbol RegExp Map Set Error Intl'.split(' ')) {
    instances[`static.${name}`] = globalThis[name];
  }
  return Object.fromEntries(Object.entries(instances).map(([name, sample]) => [name, describe([sample])]));
}

function browser() {
  const tags = 'input select textarea a img form video canvas iframe button script link option label table dialog template'.split(' ');
  const events = [PointerEvent, KeyboardEvent, WheelEvent, DragEvent, TouchEvent, InputEvent, MessageEvent, CustomEvent, ProgressEvent, ErrorEvent];
  const samples = {
    Element: tags.map((tag) => document.createElement(tag)), Event: events.map((Kind) => new Kind('a')), Document: [document],
    DOMTokenList: [document.body.classList], CSSStyleDeclaration: [document.body.style], NodeList: [document.querySelectorAll('a')],
    HTMLCollection: [document.getElementsByTagName('a')], DOMRect: [new DOMRect()], Storage: [localStorage], Location: [location],
    History: [history], Navigator: [navigator], Response: [new Response()], Headers: [new Headers()], URL: [new URL('file:///')],
    URLSearchParams: [new URLSearchParams()], FormData: [new FormData()], AbortController: [new AbortController()],
    XMLHttpRequest: [new XMLHttpRequest()], FileReader: [new FileReader()], File: [new File([], 'a')],
    CanvasRenderingContext2D: [document.createElement('canvas').getContext('2d')], Window: [window],
  };
  const types = Object.fromEntries(Object.entries(samples).map(([name, list]) => [name, describe(list, true)]));
  const handlers = [types.Element, types.Document, types.Window].flatMap(Object.keys).filter((name) => /^on[a-z]+$/.test(name));
  types['strings.event'] = Object.fromEntries(handlers.map((name) => [name, name.slice(2)]));
  // Classes are globals, which the slicer lists.
  types.Window = Object.fromEntries(Object.entries(types.Window).filter(([name]) => /^[a-z]/.test(name)));
  return types;
}

function inChromium() {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'reflect-'));
  const page = path.join(folder, 'page.html');
  const script = `${describe}\n${language}\n${browser}\ndocument.body.textContent = JSON.stringify([language(), browser()]);`;
  fs.writeFileSync(page, `<body><script>(() => { ${script} })()</script>`);
  const flags = ['--headless', '--no-sandbox', '--disable-background-networking', `--user-data-dir=${folder}`, '--dump-dom'];
  const dom = execFileSync('chromium', [...flags, `file://${page}`], { encoding: 'utf8', stdio: ['ignore', 'pipe', 'ignore'] });
  fs.rmSync(folder, { recursive: true });
  return JSON.parse(dom.match(/<body>(.*)<\/body>/s)[1]);
}

function node() {
  const types = { Buffer: describe([Buffer.alloc(0)]), 'static.Buffer': describe([Buffer]), EventEmitter: describe([new (require('node:events'))()]) };
  const modules = `assert buffer child_process cluster crypto dns events fs fs/promises http https net os path perf_hooks process querystring
    readline stream stream/promises timers timers/promises tls url util vm worker_threads zlib`;
  for (const name of modules.split(/\s+/)) types[`module.${name}`] = describe([require(`node:${name}`)]);
  return types;
}

const all = {};
for (const types of [language(), node(), ...inChromium()]) {
  for (const [name, entries] of Object.entries(types)) all[name] = { ...entries, ...all[name] };
}
const chromium = execFileSync('chromium', ['--version'], { encoding: 'utf8', stdio: ['ignore', 'pipe', 'ignore'] }).match(/Chromium \d+/)[0];
console.log(`# Members in Node.js ${process.versions.node.split('.')[0]} and ${chromium}, listed by reflect.cjs. Do not edit.`);
for (const [name, entries] of Object.entries(all)) console.log(name, Object.values(entries).sort().join(' '));
