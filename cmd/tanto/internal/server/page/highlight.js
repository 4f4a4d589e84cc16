// Colours code one line at a time. It only has to look right, so it knows no grammar: one set of rules serves all languages.

import { element } from "./dom.js";

const keywords = `abstract as async await break case catch class const continue debugger declare default delete do else enum export
  extends false finally for from function if implements import in instanceof interface let new null of package private protected public
  readonly return static super switch this throw true try typeof undefined var void while yield`.split(/\s+/);

const rules = {
  comment: /\/\/.*|\/\*.*?(?:\*\/|(?<inComment>$))/,
  string: /"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|`(?:\\.?|[^`\\])*(?:`|(?<inTemplate>$))|\/(?<=(?:^|[(,=:!&|?]|return)\s{0,80}\/)(?:\\.|\[(?:\\.|[^\]\\])*\]|[^/\\[])+\/\w*/,
  number: /\d[\w.]*/,
  keyword: new RegExp(`(?<!\\.)(?:${keywords.join("|")})(?![\\w$])`),
  call: /[\w$]+(?=\()/,
  name: /[\w$]+/,
};
const kinds = Object.keys(rules);
const token = new RegExp(kinds.map((kind) => `(?<${kind}>${rules[kind].source})`).join("|"), "gs");

// Longer lines are minified, and colouring them would slow typing.
const longestLine = 1000;

// `open` is what the lines above have left unclosed: "/*", "`" or "". Returns the line's nodes.
export function highlight(line, open) {
  const nodes = [];
  let shown = 0;
  for (const match of tokens(line, open)) {
    const [start, end] = [Math.max(match.index - open.length, 0), match.index + match[0].length - open.length];
    const kind = kinds.find((kind) => match.groups[kind] !== undefined);
    if (kind === "name") continue;
    nodes.push(line.slice(shown, start), element("span", kind, line.slice(start, end)));
    shown = end;
  }
  return [...nodes, line.slice(shown)];
}

// What is still unclosed at the end of a line.
export function openAfter(line, open) {
  if (line.length > longestLine || !/`|\/\*|\*\//.test(line)) return open;
  const last = tokens(line, open).at(-1)?.groups ?? {};
  if (last.inComment !== undefined) return "/*";
  return last.inTemplate !== undefined ? "`" : "";
}

const tokens = (line, open) => (line.length > longestLine ? [] : [...(open + line).matchAll(token)]);
