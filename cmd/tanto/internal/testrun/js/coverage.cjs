// Turns V8's block coverage into the lines of the project's sources that ran, through source maps.
'use strict';
const { existsSync, readFileSync } = require('node:fs');
const inspector = require('node:inspector');
const { SourceMap } = require('node:module');
const path = require('node:path');
const { fileURLToPath } = require('node:url');

let session;
const wordsByScript = new Map();

// generated maps each source that was compiled ahead of time to the file that was made from it alone.
const generated = {};

// post is synchronous, since the session is on this thread.
function post(method, parameters) {
  let result;
  session.post(method, parameters, (error, reply) => (result = reply));
  return result;
}

function start() {
  session = new inspector.Session();
  session.connect();
  post('Debugger.enable'); // for the scripts' text, which a loader may have changed
  post('Debugger.setSkipAllPauses', { skip: true });
  post('Profiler.enable');
  post('Profiler.startPreciseCoverage', { callCount: true, detailed: true });
}

function stop() {
  post('Profiler.stopPreciseCoverage');
  session.disconnect();
  wordsByScript.clear();
}

const toPath = (url) => (url.startsWith('file://') ? fileURLToPath(url) : url);

// sourceMapOf returns a function from a place in a script to its source's file and line, or nothing.
function sourceMapOf(file, text) {
  const link = [...text.matchAll(/^\/\/[#@] sourceMappingURL=(\S+)/gm)].at(-1)?.[1];
  if (!link) return undefined;
  const isInline = link.startsWith('data:');
  const mapFile = isInline ? file : path.resolve(path.dirname(file), decodeURIComponent(link));
  let payload, map;
  try {
    payload = JSON.parse(isInline ? Buffer.from(link.slice(link.indexOf(',') + 1), 'base64') : readFileSync(mapFile));
    map = new SourceMap(payload);
  } catch {
    return undefined; // a missing or broken map leaves the script's own lines
  }
  const sources = new Map();
  for (const name of payload.sources ?? []) {
    const source = path.resolve(path.dirname(mapFile), toPath(payload.sourceRoot || ''), toPath(name ?? ''));
    const isOnly = payload.sources.length === 1;
    sources.set(name, isOnly && !existsSync(source) ? file : source);
    if (isOnly && sources.get(name) !== file) generated[source] = file;
  }
  return (line, column) => {
    const entry = map.findEntry(line, column);
    return entry.generatedLine === line ? { file: sources.get(entry.originalSource), line: entry.originalLine + 1 } : {};
  };
}

// wordsOf lists the offset of each word of a script, with its place in the source. A line ran if one of its words did.
function wordsOf(scriptId, file) {
  const text = post('Debugger.getScriptSource', { scriptId })?.scriptSource ?? '';
  const original = sourceMapOf(file, text) ?? ((line) => ({ file, line: line + 1 }));
  const words = [];
  let offset = 0;
  text.split('\n').forEach((content, line) => {
    for (const { index } of content.matchAll(/[\w$]+/g)) {
      const place = original(line, index);
      if (place.file) words.push({ offset: offset + index, ...place });
    }
    offset += content.length + 1;
  });
  return words;
}

function firstFrom(words, offset) {
  let [low, high] = [0, words.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (words[middle].offset < offset) low = middle + 1;
    else high = middle;
  }
  return low;
}

// take returns the lines that ran since the last call, by file.
function take() {
  const lines = {};
  for (const { scriptId, url, functions } of post('Profiler.takePreciseCoverage')?.result ?? []) {
    if (url.includes('/node_modules/') || !/^(file:\/\/)?\//.test(url)) continue;
    const file = toPath(url);
    if (file.startsWith(__dirname)) continue;
    if (!wordsByScript.has(scriptId)) wordsByScript.set(scriptId, wordsOf(scriptId, file));
    const words = wordsByScript.get(scriptId);
    const ran = new Uint8Array(words.length);
    // V8 lists a range before those within it.
    for (const { startOffset, endOffset, count } of functions.flatMap((f) => f.ranges)) {
      ran.fill(count > 0 ? 1 : 0, firstFrom(words, startOffset), firstFrom(words, endOffset));
    }
    words.forEach((word, i) => ran[i] && (lines[word.file] ??= new Set()).add(word.line));
  }
  return Object.fromEntries(Object.entries(lines).map(([file, set]) => [file, [...set]]));
}

module.exports = { start, stop, take, generated };
