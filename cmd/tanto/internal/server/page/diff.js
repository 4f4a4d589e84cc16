// Shows a patch as a diff: on a card, and as text for `git apply`.

import { sharedEnds, withLF } from "./buffer.js";
import { button, copy, element, percent } from "./dom.js";

// The lines before and after a patch, each with its line end, and the number that they share at the top and at the bottom.
function compare(buffer, patch) {
  const linesOf = (content) => content.match(/[^\r\n]*(?:\r\n?|\n)|[^\r\n]+/g) ?? [];
  const [before, after] = [linesOf(buffer.content), linesOf(buffer.contentWith(patch))];
  const [head, tail] = sharedEnds(before, after, before.length - buffer.lineAt(patch.start) + 1);
  return { before, after, head, tail };
}

// The diff's rows, as {kind, number, text}. Lines of context are numbered as they are before the patch.
function rowsOf({ before, after, head, tail }, context) {
  const rows = (kind, lines, from, to) => lines.slice(from, to).map((text, i) => ({ kind, number: from + i + 1, text }));
  return [
    ...rows("context", before, Math.max(head - context, 0), head),
    ...rows("removed", before, head, before.length - tail),
    ...rows("added", after, head, after.length - tail),
    ...rows("context", before, before.length - tail, before.length - tail + context),
  ];
}

const signs = { context: " ", removed: "-", added: "+" };

function unified(compared, name) {
  const rows = rowsOf(compared, 3);
  const range = (otherSide) => {
    const count = rows.filter((row) => row.kind !== otherSide).length;
    return `${count > 0 ? rows[0].number : 0},${count}`;
  };
  const body = rows.map(({ kind, text }) => signs[kind] + text + (text.endsWith("\n") ? "" : "\n\\ No newline at end of file\n"));
  const tab = name.includes(" ") ? "\t" : ""; // tells `patch` where the name ends
  return `--- a/${name}${tab}\n+++ b/${name}${tab}\n@@ -${range("added")} +${range("removed")} @@\n${body.join("")}`;
}

// Past this many pairs of tokens, all between the first and the last difference is marked.
const mostComparisons = 100_000;

// Splits two texts into tokens, as {text, changed}. Those outside their longest common subsequence are changed.
function markChanges(before, after) {
  const [a, b] = [before, after].map((text) => text.match(/[\p{L}\p{M}\p{N}_$]+|[=!<>&|+\-*?]+|[^]/gu) ?? []);
  const [head, tail] = sharedEnds(a, b);
  const marked = [a, b].map((side) => side.map((text, i) => ({ text, changed: i >= head && i < side.length - tail })));
  const [x, y] = marked.map((side) => side.filter((token) => token.changed));
  if (x.length * y.length > mostComparisons) return marked;

  const common = Array.from({ length: x.length + 1 }, () => new Uint32Array(y.length + 1));
  for (let i = x.length - 1; i >= 0; i--) {
    for (let j = y.length - 1; j >= 0; j--) {
      common[i][j] = x[i].text === y[j].text ? common[i + 1][j + 1] + 1 : Math.max(common[i + 1][j], common[i][j + 1]);
    }
  }
  for (let i = 0, j = 0; i < x.length && j < y.length; ) {
    if (x[i].text === y[j].text) x[i++].changed = y[j++].changed = false;
    else if (common[i + 1][j] >= common[i][j + 1]) i++;
    else j++;
  }
  return marked;
}

// Joins neighbouring tokens of one kind, and returns such runs for each line.
function runsByLine(tokens) {
  const lines = [[]];
  for (const { text, changed } of tokens) {
    const runs = lines.at(-1);
    if (text === "\n") lines.push([]);
    else if (runs.at(-1)?.changed === changed) runs.at(-1).text += text;
    else runs.push({ text, changed });
  }
  return lines;
}

// How many unchanged characters a card keeps on each side of a change, so that on a long line the change stays in sight.
const nearby = 48;

function shortened(text, keepStart, keepEnd) {
  const characters = [...text];
  if (characters.length <= keepStart + keepEnd + nearby / 2) return text;
  return `${characters.slice(0, keepStart).join("")}…${characters.slice(characters.length - keepEnd).join("")}`;
}

function drawRuns(runs, tag) {
  return runs.map(({ text, changed }, i) => {
    if (changed) return element(tag, "", text);
    if (runs.length === 1) return shortened(text, 2 * nearby, 0);
    return shortened(text, i > 0 ? nearby : 0, i < runs.length - 1 ? nearby : 0);
  });
}

function drawDiff(compared) {
  const rows = rowsOf(compared, 1).map((row) => ({ ...row, text: withLF(row.text).replace(/^\uFEFF|\n$/g, "") }));
  const indent = Math.min(...rows.map((row) => row.text.search(/\S/)).filter((column) => column >= 0));
  const textOf = (kind) => rows.filter((row) => row.kind === kind).map((row) => row.text.slice(indent)).join("\n");
  const [removed, added] = markChanges(textOf("removed"), textOf("added")).map(runsByLine);
  const diff = element("div", "diff");
  diff.style.setProperty("--digits", String(compared.before.length + 1).length);
  for (const { kind, number, text } of rows) {
    const code = element("code");
    if (kind === "removed") code.append(...drawRuns(removed.shift(), "del"));
    else if (kind === "added") code.append(...drawRuns(added.shift(), "ins"));
    else code.append(shortened(text.slice(indent), 3 * nearby, 0));
    diff.append(element("div", kind, element("span", "line", `${number} ${signs[kind]}`), code));
  }
  return diff;
}

export function card(buffer, patch, rank, fileName, onApply) {
  const compared = compare(buffer, patch);
  const title = element("h3", "", `Patch ${rank}`);
  const score = element("span", "score", percent(patch.score));
  const apply = button("Apply", onApply, rank === 1 ? "apply primary" : "apply");
  apply.ariaLabel = `Apply patch ${rank}`;
  const copyDiff = button("Copy diff", () => copy(unified(compared, fileName), copyDiff), "copy");
  return element("article", "", element("header", "", title, score, apply, copyDiff), drawDiff(compared));
}
