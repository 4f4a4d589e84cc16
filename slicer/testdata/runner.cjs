// Runs the program in each line of its input, a JSON string, and answers with one line of JSON.
'use strict';

// Each turn of a loop and each call takes a step, so that a wrong slice cannot run for ever.
const MAX_STEPS = 3000;
const STEP_POINT = /^(?:(?:(?:\w+: )?for|while|do|function|constructor|bump|read)\b.*|.*=> )\{$/gm;

async function run(source) {
  const result = { values: {}, stopped: '', runaway: false };
  const queue = [];
  let steps = 0;
  const stop = (error) => { result.stopped ||= `threw ${error}`; };
  const host = {
    probe(name, value) { (result.values[name] ??= []).push(String(JSON.stringify(value))); },
    later(callback) { queue.push(callback); },
    step() {
      result.runaway ||= ++steps > MAX_STEPS;
      if (result.runaway) throw 'too many steps';
    },
    stop,
  };
  const body = source.replace(STEP_POINT, '$& step();').replace(/^(main\d+\(\));/m, '$1.catch(stop);');
  try {
    new Function(...Object.keys(host), `'use strict'; ${body}`)(...Object.values(host));
    await new Promise(setImmediate);
    for (const callback of queue) {
      if (!result.stopped) callback();
    }
  } catch (error) {
    stop(error);
  }
  return result;
}

process.on('unhandledRejection', () => {});

(async () => {
  for await (const line of require('node:readline').createInterface({ input: process.stdin })) {
    console.log(JSON.stringify(await run(JSON.parse(line))));
  }
})();
