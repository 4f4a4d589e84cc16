// Loaded by NODE_OPTIONS into each Node.js process of the test command. It records how the process was
// started and how it ended, so that the one that failed can be started again without the others.
'use strict';
const fs = require('node:fs');
const path = require('node:path');
const { isMainThread, Worker } = require('node:worker_threads');

const { TANTO_RECORDS: folder, TANTO_LOOP_LIMIT: loopLimit, TANTO_COVERAGE: wantsCoverage } = process.env;
const { writeFileSync } = fs; // tests may replace it

function record() {
  const started = String(process.hrtime.bigint()).padStart(20, '0');
  const file = path.join(folder, `${started}-${process.pid}.json`);
  const { ppid: parent, execPath, execArgv, argv, env } = process;
  const facts = structuredClone({ parent, execPath, execArgv, args: argv.slice(1), folder: process.cwd(), env: { ...env } });
  writeFileSync(file, JSON.stringify(facts));

  const coverage = wantsCoverage && require('./coverage.cjs');
  if (coverage) coverage.start();
  // A listener for 'exit' would come too early: some runners set the status in listeners of their own.
  const { emit } = process;
  process.emit = function (event, status) {
    const save = () => writeFileSync(file, JSON.stringify({
      ...facts, status: Number(process.exitCode ?? status), lines: coverage ? coverage.take() : {}, generated: coverage ? coverage.generated : {},
    }));
    try {
      return emit.apply(this, arguments);
    } finally {
      if (event === 'exit') attempt(save);
    }
  };
}

function watchForLoops() {
  const heartbeat = new Int32Array(new SharedArrayBuffer(4));
  setInterval(() => heartbeat[0]++, 20).unref();
  const workerData = { heartbeat, limit: Number(loopLimit), report: path.join(folder, 'loop.txt') };
  new Worker(path.join(__dirname, 'watchdog.cjs'), { workerData, execArgv: [], env: {} }).on('error', () => {}).unref();
}

// The probe must never be why a command fails, as it could be under an old Node.js or its permission model.
function attempt(action) {
  try {
    action();
  } catch {
    // Without a record, the whole command is run for each patch.
  }
}

if (isMainThread && folder) {
  attempt(record);
  const isPackageManager = /^(npm|npx|pnpm|yarn)\b/.test(path.basename(process.argv[1] ?? ''));
  if (Number(loopLimit) > 0 && !isPackageManager) attempt(watchForLoops);
}
