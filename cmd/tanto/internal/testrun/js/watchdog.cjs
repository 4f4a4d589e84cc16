// A thread that ends the test command when the project's code keeps the main thread busy for too long,
// as in an endless loop. It saves the main thread's stack, which says where the loop is.
'use strict';
const fs = require('node:fs');
const inspector = require('node:inspector');
const { heartbeat, limit, report } = require('node:worker_threads').workerData;

// A loop that allocates must be caught before V8 gives up on it, since that leaves no stack.
// The limit is in bytes, without a return to the event loop. It grows if the user allows more time than the default.
const maxGrowth = (384 << 20) * Math.max(1, limit / 5000);
const framesLookedAt = 6;
const samplesNeeded = 3;

function processorTime() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

function mainStack() {
  const session = new inspector.Session();
  session.connectToMainThread();
  return new Promise((resolve) => {
    session.post('Runtime.evaluate', { expression: 'new Error("endless loop").stack' }, (error, reply) => {
      session.disconnect();
      resolve(String(reply?.result.value));
    });
  });
}

// Compilers are busy for long too, but they are in node_modules.
function isInProject(stack) {
  const frames = stack.split('\n').slice(1, 1 + framesLookedAt);
  return frames.some((frame) => /[ (](file:\/\/)?\//.test(frame) && !frame.includes('/node_modules/'));
}

async function watch() {
  let stall = {};
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, stall.samples ? 5 : 50));
    const now = { beat: Atomics.load(heartbeat, 0), wall: performance.now(), processor: processorTime(), memory: process.memoryUsage.rss(), samples: 0 };
    if (now.beat !== stall.beat) stall = now;
    const busy = Math.min(now.wall - stall.wall, now.processor - stall.processor);
    if (busy < limit && now.memory - stall.memory < maxGrowth) continue;
    const stack = await mainStack();
    if (!isInProject(stack)) {
      stall.samples = 0;
    } else if (++stall.samples === samplesNeeded) {
      fs.writeFileSync(report, `Busy for ${Math.round(now.wall - stall.wall)} ms in:\n${stack}`);
      process.kill(0, 'SIGKILL'); // the command has a process group of its own
    }
  }
}

setInterval(() => {}, 1 << 30); // a reply from the inspector does not keep a thread alive
watch();
