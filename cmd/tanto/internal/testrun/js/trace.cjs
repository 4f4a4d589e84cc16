// Evaluates the expressions that package trace has put into a file. That package describes what is recorded.
'use strict';
const { now } = require('./guard.cjs');

const { entries, getOwnPropertyDescriptors, getPrototypeOf } = Object;
const maxKeys = 40;
const maxText = 24;
const maxValues = 1500;
// After this many milliseconds of recording, the remaining tests of a run go unrecorded.
const maxTotalTime = 600;

// The recorder of the run under way, if that asked for one.
let recorder;

function describe(value) {
  if (value === null) return { type: 'null' };
  if (Array.isArray(value)) return { type: 'array' };
  if (Number.isNaN(value)) return { type: 'NaN' };
  if (typeof value === 'object') return { type: 'object', text: String(getPrototypeOf(value)?.constructor?.name ?? '') };
  return { type: typeof value, text: typeof value === 'string' && value.length <= maxText ? value : '' };
}

// Each kind of record has a state for one test at one point, and adds that to the point's total when the test ends.
const values = {
  begin: () => new Set(),
  take(seen, expression, evaluate) {
    const value = evaluate(expression);
    const described = describe(value);
    seen.add(JSON.stringify({ expression, ...described }));
    if (described.type !== 'object') return;
    // Getters are not called, since they may have side effects.
    for (const [key, property] of entries(getOwnPropertyDescriptors(value)).slice(0, maxKeys)) {
      if ('value' in property) seen.add(JSON.stringify({ expression, key, ...describe(property.value) }));
    }
  },
  threw() {},
  add(total = { values: [] }, seen) {
    for (const text of seen) if (total.values.length < maxValues) total.values.push(JSON.parse(text));
    return total;
  },
};

const tallies = {
  begin: (count) => ({ times: new Int32Array(4 * count), throws: new Uint8Array(count) }),
  take({ times }, expression, evaluate, condition) {
    times[4 * expression + (condition ? 2 : 0) + (evaluate(expression) ? 1 : 0)]++;
  },
  threw({ times, throws }, expression, condition) {
    throws[expression] = 1;
    for (const value of [0, 1]) times[4 * expression + (condition ? 2 : 0) + value]++;
  },
  add(total, { times, throws }) {
    const zeros = ({ length }) => new Array(length).fill(0);
    total ??= { reached: 0, tests: zeros(times), times: zeros(times), throws: zeros(throws) };
    total.reached++;
    times.forEach((count, i) => {
      total.times[i] += count;
      total.tests[i] += Math.min(count, 1);
    });
    throws.forEach((count, i) => (total.throws[i] += count));
    return total;
  },
};

class Recorder {
  #states = new Map();
  #spent = 0;
  #spentEarlier = 0;
  #isBusy = false;

  // totals has an entry for each point that a test has reached.
  totals = {};

  constructor({ kind, ofFailing, limit }) {
    Object.assign(this, { kind: { values, tallies }[kind], ofFailing, limit });
  }

  visit(point, count, evaluate, condition) {
    // An expression may call the very function that is traced.
    if (this.#isBusy || this.#spentEarlier > maxTotalTime || (this.#spent > this.limit && this.#states.has(point))) return;
    if (!this.#states.has(point)) this.#states.set(point, this.kind.begin(count));
    const [state, start, { stackTraceLimit }] = [this.#states.get(point), now(), Error];
    this.#isBusy = true;
    Error.stackTraceLimit = 0; // taking a stack is most of what a throw costs
    for (let expression = 0; expression < count; expression++) {
      try {
        this.kind.take(state, expression, evaluate, condition);
      } catch {
        this.kind.threw(state, expression, condition);
      }
    }
    Error.stackTraceLimit = stackTraceLimit;
    this.#isBusy = false;
    this.#spent += now() - start;
  }

  // endTest also takes what ran since the last test, since a hook or the file's body may have computed what this one checks.
  endTest(failed) {
    const start = now();
    if (failed === this.ofFailing) for (const [point, state] of this.#states) this.totals[point] = this.kind.add(this.totals[point], state);
    this.#states.clear();
    this.#spentEarlier += this.#spent + now() - start;
    this.#spent = 0;
  }
}

// start ends the last recording, and returns a new one if a request has one.
exports.start = (request) => (recorder = request ? new Recorder(request) : undefined);

exports.visit = (point, count, evaluate, condition) => {
  recorder?.visit(point, count, evaluate, condition);
  return condition;
};
