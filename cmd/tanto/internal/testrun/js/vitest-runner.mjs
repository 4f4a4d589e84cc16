// Runs in Vitest's worker. Starting a worker takes far longer than most tests, so this
// one stays after its first file, and runs those of each request on fresh modules.
import { once } from 'node:events';
import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';
import { BroadcastChannel } from 'node:worker_threads';
import { vi } from 'vitest';
import { VitestTestRunner } from 'vitest/runners';

const { TANTO_HOST_FOLDER: hostFolder, TANTO_VITEST_FOLDER: vitestFolder } = process.env;
const load = createRequire(`${hostFolder}/`);
const { Run } = load('./run.cjs');
const leftovers = load('./leftovers.cjs');
load('./globals.cjs').install(globalThis);
const { startTests } = await import(pathToFileURL(createRequire(`${vitestFolder}/`).resolve('@vitest/runner')).href);

const nameOf = (task) => (task.suite?.name && !task.suite.filepath ? `${nameOf(task.suite)} > ` : '') + task.name;
const errorsOf = (task) => (task.tasks ? [...(task.result?.errors ?? []), ...task.tasks.flatMap(errorsOf)] : []);

// From version 4, a worker keeps the code of its modules.
function forgetCode(file) {
  const { evaluatedModules } = globalThis.__vitest_worker__;
  evaluatedModules?.getModulesByFile(file)?.forEach((node) => evaluatedModules.invalidateModule(node));
}

export default class extends VitestTestRunner {
  #run;

  // The first call comes from Vitest and never returns. The later ones come from #serve.
  async onBeforeCollect(paths) {
    if (!this.#run) await this.#serve();
    return super.onBeforeCollect?.(paths);
  }

  async #serve() {
    const channel = new BroadcastChannel('tanto');
    const ownTimeout = this.config.testTimeout;
    channel.postMessage('ready');
    for (;;) {
      const [{ data: request }] = await once(channel, 'message');
      request.changed.forEach(forgetCode);
      const restore = leftovers.snapshot();
      this.#run = new Run(request);
      for (const file of request.files) {
        this.config.testTimeout = request.timeout || ownTimeout;
        if (!this.#run.stopped) await this.#runFile(file);
      }
      restore();
      channel.postMessage(this.#run.report());
    }
  }

  // This is what Vitest does for each file that shares a worker.
  async #runFile(file) {
    globalThis.__vitest_mocker__?.reset?.();
    vi.resetModules();
    globalThis.__vitest_worker__.filepath = file;
    const [error] = (await startTests([file], this)).flatMap(errorsOf);
    if (error) this.#run.endTest({ file, name: '' }, error);
    vi.resetConfig();
    vi.restoreAllMocks();
    vi.useRealTimers();
    vi.unstubAllGlobals();
    vi.unstubAllEnvs();
  }

  async onBeforeRunTask(test) {
    if (!this.#run.wants(test.file.filepath, nameOf(test))) test.mode = 'skip';
    await super.onBeforeRunTask?.(test);
    if (test.mode !== 'skip') this.#run.beginTest();
  }

  onAfterRunTask(test) {
    const { state, errors } = test.result ?? {};
    const id = { file: test.file.filepath, name: nameOf(test) };
    if (state === 'pass') this.#run.endTest(id);
    if (state === 'fail') this.#run.endTest(id, errors?.[0] ?? 'failed');
    return super.onAfterRunTask?.(test);
  }
}
