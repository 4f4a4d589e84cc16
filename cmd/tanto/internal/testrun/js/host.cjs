// A host keeps a test runner loaded, and runs tests again for each patch: node host.cjs RUNNER ARGS...
// It reads requests from descriptor 3 and writes reports to descriptor 4, a line of JSON each.
// It runs in a sandbox, so the files that it writes are not the user's.
'use strict';
const { chmodSync, readSync, statSync, utimesSync, writeFileSync } = require('node:fs');
const { setImmediate } = require('node:timers');
const globals = require('./globals.cjs');
const guard = require('./guard.cjs');

const { parse, stringify } = JSON;
const maxGrowth = 768 << 20; // bytes; old versions of ES modules can never be freed

// readRequest blocks. A stream would keep the event loop alive, and a script has ended when that loop is empty.
function readRequest() {
  const chunks = [];
  do {
    const chunk = Buffer.allocUnsafe(1 << 16);
    const size = readSync(3, chunk);
    if (size === 0) process.reallyExit(0);
    chunks.push(chunk.subarray(0, size));
  } while (chunks.at(-1).at(-1) !== 10);
  return parse(Buffer.concat(chunks));
}

// Some caches go by a file's time, so each version gets a time of its own.
let modified = Date.now();

function write(file, content) {
  chmodSync(file, statSync(file).mode | 0o200);
  writeFileSync(file, Buffer.from(content, 'base64'));
  modified += 2;
  utimesSync(file, modified / 1000, modified / 1000);
}

async function serve(runTests) {
  let firstMemory;
  for (;;) {
    await new Promise(setImmediate);
    const request = readRequest();
    for (const [file, content] of Object.entries(request.write)) write(file, content);
    const [wall, processor] = [guard.now(), guard.processorTime()];
    const report = await runTests(request);
    firstMemory ??= process.memoryUsage.rss();
    report.restart ||= process.memoryUsage.rss() > firstMemory + maxGrowth;
    writeFileSync(4, stringify({ ...report, wall: guard.now() - wall, processor: guard.processorTime() - processor }) + '\n');
  }
}

const [runner, ...args] = process.argv.slice(2);
process.argv = [process.argv[0], ...args];
process.stdout.write = process.stderr.write = (...parts) => {
  if (typeof parts.at(-1) === 'function') process.nextTick(parts.at(-1));
  return true;
};
globals.install(globalThis);
require(`./${runner}.cjs`).start().then(serve).catch(() => process.reallyExit(1));
