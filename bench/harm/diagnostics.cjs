// Reads [{extension, versions: [source]}] from standard input, and prints each version's errors by TypeScript's compiler.
const fs = require('fs');
const ts = require('typescript');

const options = {
  allowJs: true,
  checkJs: true,
  strict: true,
  noImplicitAny: false,
  noImplicitThis: false,
  jsx: ts.JsxEmit.Preserve,
  target: ts.ScriptTarget.ESNext,
  module: ts.ModuleKind.Preserve,
  moduleDetection: ts.ModuleDetectionKind.Force, // so that the files of one program share no names
  types: [],
};

const scopeCodes = new Set([
  ...[2304, 2503, 2552, 2580, 2581, 2582, 2583, 2584, 2591, 2592, 2593, 2662, 2663, 2833, 18004], // cannot find a name
  ...[2372, 2373, 2448, 2449, 2450, 2454, 2729], // used before it is declared or assigned
  ...[2300, 2393, 2440, 2451], // declared twice
  ...[2539, 2588, 2628, 2629, 2630, 2631, 2632], // cannot be assigned
  ...[1361, 1362, 2585, 2693, 2708, 2709, 2749], // a type as a value, or the reverse
]);

function classOf(code) {
  if (scopeCodes.has(code)) return 'scope';
  // The checker reports some errors of grammar, with codes in the parser's ranges. 1345 is a test of void.
  return (code < 2000 && code !== 1345) || (code >= 8000 && code < 8020) || (code >= 17000 && code < 18040) ? 'syntax' : 'type';
}

const host = ts.createCompilerHost(options);
const readLibrary = host.getSourceFile;
const libraries = new Map();
let sources;
host.getSourceFile = (name, how) => {
  if (sources.has(name)) return ts.createSourceFile(name, sources.get(name), how);
  if (!libraries.has(name)) libraries.set(name, readLibrary(name, how));
  return libraries.get(name);
};

// A program suggests a spelling for only its first few unknown names, so that must not tell two errors apart.
function describe(Class, diagnostic) {
  const text = ts.flattenDiagnosticMessageText(diagnostic.messageText, ' ');
  return { Class, Message: text.replace(/ Did you mean.*/, '').replace(/\/offer\d+_\d+/g, 'file') };
}

function errorsOf(program, name) {
  const file = program.getSourceFile(name);
  return [
    ...program.getSyntacticDiagnostics(file).map((d) => describe('syntax', d)),
    ...program.getSemanticDiagnostics(file).map((d) => describe(classOf(d.code), d)),
  ];
}

// Setting up a program costs more than checking a small file, so several offers share one.
const offersPerProgram = 20;
const offers = JSON.parse(fs.readFileSync(0, 'utf8')) ?? [];
const results = [];
for (let first = 0; first < offers.length; first += offersPerProgram) {
  sources = new Map();
  const names = offers.slice(first, first + offersPerProgram).map((offer, i) =>
    offer.versions.map((source, j) => {
      const name = `/offer${i}_${j}.${offer.extension}`;
      sources.set(name, source);
      return name;
    }),
  );
  const program = ts.createProgram([require.resolve('@types/node/index.d.ts'), ...sources.keys()], options, host);
  results.push(...names.map((versions) => versions.map((name) => errorsOf(program, name))));
}
console.log(JSON.stringify(results));
