// Parses the file in each line of its input, {"name", "source"}, with TypeScript's parser, and answers with one
// line of JSON: whether it parsed, and the byte spans of the constructs that sweep_test.go compares.
'use strict';

const ts = require('typescript');

const K = ts.SyntaxKind;
const EXPRESSIONS = new Map([
  [K.CallExpression, 'call'], [K.TaggedTemplateExpression, 'call'], [K.NewExpression, 'new'],
  [K.ElementAccessExpression, 'subscript'], [K.ConditionalExpression, 'ternary'], [K.ArrowFunction, 'arrow'],
  [K.AsExpression, 'cast'], [K.SatisfiesExpression, 'cast'], [K.NonNullExpression, 'cast'], [K.TypeAssertionExpression, 'cast'],
  [K.AwaitExpression, 'await'], [K.YieldExpression, 'yield'], [K.BinaryExpression, 'binary'],
]);
const PREDEFINED = new Set([K.AnyKeyword, K.UnknownKeyword, K.NeverKeyword, K.StringKeyword, K.NumberKeyword, K.BooleanKeyword, K.ObjectKeyword]);

// These are identifiers to TypeScript, and keywords in our tree.
function isKeyword(node, parent) {
  return ts.isMetaProperty(parent) || ['this', 'const'].includes(node.text) || ts.isModuleDeclaration(parent) && ts.isGlobalScopeAugmentation(parent);
}

function category(node, parent) {
  if (ts.isIdentifier(node) && !isKeyword(node, parent)) return 'name';
  if (PREDEFINED.has(node.kind)) return 'predefined';
  if (ts.isBinaryExpression(node) && node.operatorToken.kind === K.CommaToken) return undefined;
  return EXPRESSIONS.get(node.kind);
}

function byteOffsets(source) {
  const offsets = [];
  let bytes = 0;
  for (const character of source) {
    for (let i = 0; i < character.length; i++) offsets.push(bytes);
    bytes += character < '\x80' ? 1 : Buffer.byteLength(character);
  }
  offsets.push(bytes);
  return offsets;
}

function parse({ name, source }) {
  const file = ts.createSourceFile(name, source, { languageVersion: ts.ScriptTarget.Latest, jsDocParsingMode: ts.JSDocParsingMode.ParseNone });
  if (file.parseDiagnostics.length > 0) return { valid: false };
  const offsets = byteOffsets(source);
  const spans = [];
  const add = (kind, start, stop) => spans.push({ kind, start: offsets[start], stop: offsets[stop] });
  const visit = (parent) => {
    for (const item of parent.statements ?? parent.members ?? []) {
      if (!ts.isEmptyStatement(item) && !ts.isSemicolonClassElement(item)) add('item', item.getStart(file), item.getStart(file));
    }
    ts.forEachChild(parent, (node) => {
      const kind = category(node, parent);
      if (kind) add(kind, node.getStart(file), node.end);
      // Each of these is one leaf in our tree.
      if (!ts.isImportAttributes(node)) visit(node);
    });
  };
  visit(file);
  return { valid: true, spans };
}

(async () => {
  for await (const line of require('node:readline').createInterface({ input: process.stdin })) {
    console.log(JSON.stringify(parse(JSON.parse(line))));
  }
})();
