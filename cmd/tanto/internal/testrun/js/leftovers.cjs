// Removes what a run left in the process, so that it cannot affect the next: timers, servers, listeners and globals.
'use strict';

const timers = new Set();

// trackTimers wraps the global functions, since Node.js has no list of its timers.
function trackTimers() {
  for (const [set, clear] of [['setTimeout', clearTimeout], ['setInterval', clearInterval], ['setImmediate', clearImmediate]]) {
    globalThis[set] = new Proxy(globalThis[set], {
      apply(original, self, args) {
        const timer = original(...args);
        timers.add(() => clear(timer));
        return timer;
      },
    });
  }
}

// Packages stay loaded, so the globals that they made in the first run must stay too.
let lastingGlobals;

// snapshot returns a function that brings the process back to its present state.
function snapshot() {
  const handles = new Set(process._getActiveHandles());
  const listeners = new Map(process.eventNames().map((event) => [event, process.rawListeners(event)]));
  const folder = process.cwd();
  const methods = { ...console };
  timers.clear();
  return function restore() {
    for (const clear of timers) clear();
    for (const handle of process._getActiveHandles()) {
      if (!handles.has(handle) && !(handle.fd <= 2)) (handle.kill ?? handle.destroy ?? handle.close)?.call(handle);
    }
    for (const event of process.eventNames()) {
      for (const listener of process.rawListeners(event)) if (!listeners.get(event)?.includes(listener)) process.off(event, listener);
    }
    lastingGlobals ??= new Set(Object.keys(globalThis));
    for (const name of Object.keys(globalThis)) if (!lastingGlobals.has(name)) Reflect.deleteProperty(globalThis, name);
    if (process.cwd() !== folder) process.chdir(folder);
    Object.assign(console, methods);
    process.exitCode = undefined;
  };
}

module.exports = { trackTimers, snapshot };
