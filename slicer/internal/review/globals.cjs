// Writes globals.txt from TypeScript's declarations of the language, browsers and Node:
//
//   npm install --no-save typescript@5.9 @types/node@22 && node globals.cjs > globals.txt
const ts = require('typescript');

const program = ts.createProgram([require.resolve('@types/node/index.d.ts')], { lib: ['lib.esnext.full.d.ts'], types: [] });
const checker = program.getTypeChecker();
const library = program.getSourceFiles().find((file) => program.isSourceFileDefaultLibrary(file));
const meanings = { value: ts.SymbolFlags.Value, type: ts.SymbolFlags.Type | ts.SymbolFlags.Namespace };

console.log(`# Global names in TypeScript ${ts.version}, listed by globals.cjs. Do not edit.`);
for (const [meaning, flags] of Object.entries(meanings)) {
  const names = checker.getSymbolsInScope(library, flags).map((symbol) => symbol.name);
  console.log(meaning, names.filter((name) => /^[\w$]+$/.test(name)).sort().join(' '));
}
