// Runs in Vitest's worker, which goes through a list of test files and loads the project's modules afresh for each.
// Starting a worker takes far longer than most tests, so after each file this adds the next one to that list.
import { once } from 'node:events';
import { createRequire } from 'node:module';
import { BroadcastChannel } from 'node:worker_threads';
import { VitestTestRunner } from 'vitest/runners';

const load = createRequire(`${process.env.TANTO_HOST_FOLDER}/`);
const { Run } = load('./run.cjs');
const leftovers = load('./leftovers.cjs');
load('./guard.cjs').install(globalThis);

const channel = new BroadcastChannel('tanto');
const nameOf = (task) => (task.suite && !task.suite.filepath && task.suite.name ? `${nameOf(task.suite)} > ` : '') + task.name;

export default class extends VitestTestRunner {
  #run;
  #remaining = [];
  #restore;
  #ownTimeout = this.config.testTimeout;

  // answer sends a message to vitest.cjs, and starts on its next request.
  async #answer(message) {
    channel.postMessage(message);
    const [{ data: request }] = await once(channel, 'message');
    this.config.testTimeout = request.timeout || this.#ownTimeout;
    this.#remaining = [...request.files];
    this.#restore = leftovers.snapshot();
    this.#run = new Run(request);
  }

  async onBeforeCollect(paths) {
    if (!this.#run) {
      await this.#answer('ready');
      this.#remaining.shift(); // Vitest was started with the first file
    }
    return super.onBeforeCollect?.(paths);
  }

  async onBeforeRunTask(test) {
    if (!this.#run.wants(test.file.filepath, nameOf(test))) test.mode = 'skip';
    await super.onBeforeRunTask(test);
    if (test.mode !== 'skip') this.#run.beginTest();
  }

  onAfterRunTask(test) {
    const { state, errors } = test.result ?? {};
    if (state === 'pass' || state === 'fail') this.#run.endTest({ file: test.file.filepath, name: nameOf(test) }, state === 'fail' ? errors?.[0] ?? 'failed' : undefined);
    return super.onAfterRunTask(test);
  }

  async onAfterRunFiles(files) {
    await super.onAfterRunFiles?.(files);
    const errorsOf = (task) => (task.tasks ? [...(task.result?.errors ?? []), ...task.tasks.flatMap(errorsOf)] : []);
    for (const file of files) {
      const [error] = errorsOf(file);
      if (error) this.#run.endTest({ file: file.filepath, name: '' }, error);
    }
    if (this.#remaining.length === 0 || this.#run.stopped) {
      this.#restore();
      await this.#answer(this.#run.report());
    }
    const list = globalThis.__vitest_worker__.ctx.files;
    const filepath = this.#remaining.shift();
    list.push(typeof list[0] === 'string' ? filepath : { ...list[0], filepath });
  }
}
