// An ES module cannot be unloaded, so each run imports the project's files under URLs of its own. See modules.cjs.
let settings, entry;

export function initialize(data) {
  settings = data;
}

export async function resolve(specifier, context, nextResolve) {
  const resolved = await nextResolve(specifier, context);
  const replacement = settings.everywhere[resolved.url] ?? (context.parentURL === entry ? settings.inEntry[resolved.url] : undefined);
  if (replacement) return { url: replacement, format: 'module', shortCircuit: true };
  if (!resolved.url.startsWith('file:') || resolved.url.includes('/node_modules/')) return resolved;
  const url = new URL(resolved.url);
  url.searchParams.set('run', Atomics.load(settings.generation, 0));
  if (context.parentURL === undefined) entry = url.href;
  return { ...resolved, url: url.href };
}
