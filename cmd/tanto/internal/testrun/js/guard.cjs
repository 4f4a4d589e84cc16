// The guard is called in each loop and function of a patched file, and throws once a test has used up its
// processor time. That ends an endless loop without ending the process, which would be slow to start again.
'use strict';

// Tests may replace the clocks.
const now = performance.now.bind(performance);
const { cpuUsage } = process;

function processorTime() {
  const { user, system } = cpuUsage();
  return (user + system) / 1000;
}

let calls = 0;
let nextCheck = Infinity;
let deadline = Infinity;
let tripped = false;

// arm allows so many milliseconds from now on, or any time for 0.
function arm(limit) {
  calls = 0;
  tripped = false;
  nextCheck = now() + (limit || Infinity);
  deadline = processorTime() + limit;
}

// expire makes the guard throw from now on, which ends the code that a finished run left going.
function expire() {
  tripped = true;
}

function guard() {
  if (!tripped) {
    // Every early call reads the clock, since a loop that doubles its data needs few rounds to fill the memory.
    if ((++calls > 1024 && calls % 16 !== 0) || now() < nextCheck) return;
    const left = deadline - processorTime();
    nextCheck = now() + left;
    tripped = left <= 0;
  }
  if (tripped) throw new RangeError('endless loop');
}

module.exports = { arm, expire, guard, now, processorTime, hasTripped: () => tripped };
