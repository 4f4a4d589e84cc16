// Starts Vitest with the command's arguments, and with one worker thread that stays: see
// vitest-runner.mjs. This side tells Vite which files have changed, and passes requests on to that thread.
'use strict';
const { once } = require('node:events');
const fs = require('node:fs');
const path = require('node:path');
const { pathToFileURL } = require('node:url');
const { BroadcastChannel } = require('node:worker_threads');

exports.start = async () => {
  const folder = fs.realpathSync(process.argv[1]).replace(/(\/node_modules\/vitest)\/.*/, '$1');
  const { createVitest, parseCLI } = await import(pathToFileURL(path.join(folder, 'dist/node.js')));
  const { filter, options } = parseCLI(['vitest', ...process.argv.slice(2)]);
  Object.assign(process.env, { TEST: 'true', VITEST: 'true', TANTO_HOST_FOLDER: __dirname, TANTO_VITEST_FOLDER: folder });
  process.env.NODE_ENV ??= 'test';
  const vitest = await createVitest('test', { ...options, watch: false, run: true, coverage: { enabled: false }, reporters: [{}], bail: 0, silent: true });
  for (const { config } of vitest.projects) {
    const poolOptions = config.poolOptions && { ...config.poolOptions, threads: { isolate: true } };
    Object.assign(config, { runner: path.join(__dirname, 'vitest-runner.mjs'), pool: 'threads', isolate: true, poolOptions });
    config.snapshotOptions.updateSnapshot = 'none';
  }
  // Before version 3, a test file is a pair of its project and its path.
  const found = await (vitest.globTestSpecifications ?? vitest.globTestFiles).call(vitest, filter);
  const allFiles = found.map((each) => each.moduleId ?? each[1]);
  const channel = new BroadcastChannel('tanto');
  let hasStarted = false;

  return async (request) => {
    for (const file of Object.keys(request.write)) {
      for (const project of vitest.projects) {
        const server = project.vite ?? project.server;
        for (const { moduleGraph } of [server, ...Object.values(server.environments ?? {})]) moduleGraph.onFileChange(file);
      }
    }
    const named = allFiles.filter((file) => request.files?.includes(file));
    const files = named.length > 0 ? named : allFiles;
    if (!hasStarted) {
      hasStarted = true;
      vitest.start([files[0]]).finally(() => process.reallyExit(1));
      await once(channel, 'message');
    }
    channel.postMessage({ ...request, write: {}, changed: Object.keys(request.write), files });
    const [{ data: report }] = await once(channel, 'message');
    return report;
  };
};
