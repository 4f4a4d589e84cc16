// Joins the code (buffer.js, editor.js) to the panel (review.js), and handles the toolbar, the keys and the tab's saved state.

import { server } from "./api.js";
import { Buffer } from "./buffer.js";
import { byId, copy, download, notice } from "./dom.js";
import { Editor } from "./editor.js";
import { languageOfFile } from "./languages.js";
import { Review } from "./review.js";

// The slicer's limit on a source. A server's own limit is usually lower, and it says so.
const mostBytes = 8 << 20;
const overLimit = `is over the limit of ${mostBytes >> 20} MiB.`;

const example = byId("example").content.textContent;
const saved = restore();
const buffer = new Buffer(saved.buffer ?? { raw: example, file: { language: "javascript" } });
const editor = new Editor(buffer, {
  onChange(change) {
    byId("refusal").replaceChildren();
    review.changed(change);
    describe();
  },
  onPaste: paste,
  onPick: (line) => line === review.chosen || review.choose(line),
  marksOf: (line) => review.marksOf(line),
});
const review = new Review(buffer, editor);

// The code outlives Back and Reload in the tab's session storage.
function restore() {
  try {
    return JSON.parse(sessionStorage.tanto);
  } catch {
    return {}; // nothing is stored, or the user has blocked storage
  }
}

// Returns false if the code could not be stored, even without its undo history.
function save() {
  return [buffer, { raw: buffer.raw, file: buffer.file }].some((buffer) => {
    try {
      sessionStorage.tanto = JSON.stringify({ buffer, line: review.chosen, token: server.token });
      return true;
    } catch {
      return false;
    }
  });
}

function describe() {
  const lines = buffer.lineCount - (buffer.line(buffer.lineCount) ? 0 : 1);
  const lineEnd = { "\n": "LF", "\r\n": "CRLF", "\r": "CR" }[buffer.lineEnd];
  byId("position").textContent = `${lines.toLocaleString("en")} ${lines === 1 ? "line" : "lines"} · ${lineEnd}`;
  byId("name").textContent = buffer.file.name ?? "";
  byId("undo").disabled = buffer.done.length === 0;
  byId("redo").disabled = buffer.undone.length === 0;
}

// The message has a place of its own, since every answer from the server clears the panel's failure.
const refuse = (text) => byId("refusal").replaceChildren(notice("error", text));

// Replaces all of the code. Undo brings it back.
function load(content, name) {
  const file = { name, language: "javascript", byteOrderMark: content.startsWith("\uFEFF") };
  if (name && languageOfFile(name)) Object.assign(file, { language: languageOfFile(name), languageFrom: "name" });
  else if (buffer.file.languageFrom === "user") Object.assign(file, { language: buffer.file.language, languageFrom: "user" });
  editor.replace(0, buffer.text.length, content.replace(/^\uFEFF/, ""), "file", file);
}

function paste(text) {
  const { selectionStart, selectionEnd } = editor.area;
  const selected = selectionEnd - selectionStart;
  if (text.length > mostBytes) refuse(`The pasted text ${overLimit}`);
  else if (selected === buffer.text.length || (buffer.raw === example && (selected === 0 || text.includes("\n")))) load(text);
  else editor.replace(selectionStart, selectionEnd, buffer.withLineEnds(text), "paste");
}

async function open(file) {
  if (file.size > mostBytes) return refuse(`${file.name} ${overLimit}`);
  let content;
  try {
    content = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(await file.arrayBuffer());
  } catch (error) {
    return refuse(`${file.name} ${error instanceof TypeError ? "is not UTF-8 text. Save it as UTF-8, and open it again." : "cannot be read."}`);
  }
  load(content, file.name);
}

async function patchCursorLine() {
  const line = editor.cursorLine;
  const wasAt = document.activeElement;
  editor.reveal(line);
  await review.choose(line);
  if (document.activeElement === wasAt && review.chosen === line) document.querySelector(".apply")?.focus();
}

function actionOfKey({ key, code, shiftKey, altKey, ctrlKey, metaKey }) {
  if (key === "F8") return () => review.nextSuspect(shiftKey ? -1 : 1);
  if (key === "Escape") return () => editor.area.focus();
  if (altKey || !(ctrlKey || metaKey)) return undefined;
  if (key === "Enter") return patchCursorLine;
  // On a keyboard without Latin letters, shortcuts go by the key's place.
  const letter = /^[ -~]$/.test(key) ? key.toLowerCase() : code.replace("Key", "").toLowerCase();
  if (letter === "z") return () => (shiftKey ? editor.redo() : editor.undo());
  if (letter === "y" && ctrlKey) return () => editor.redo();
}

document.addEventListener("keydown", (event) => {
  const action = event.target !== byId("token") && !event.isComposing && actionOfKey(event);
  if (!action) return;
  event.preventDefault();
  action();
});
document.addEventListener("paste", (event) => {
  if (event.target === byId("token")) return;
  event.preventDefault();
  const text = event.clipboardData.getData("text/plain");
  if (event.clipboardData.files.length > 0 && !text.includes("\n")) open(event.clipboardData.files[0]);
  else if (text) paste(text);
});
document.addEventListener("dragover", (event) => {
  if (event.dataTransfer.types.includes("Files")) event.preventDefault();
});
document.addEventListener("drop", (event) => {
  if (event.dataTransfer.files.length === 0) return;
  event.preventDefault();
  open(event.dataTransfer.files[0]);
});
// Phones discard a hidden tab without unloading it.
document.addEventListener("visibilitychange", save);
window.addEventListener("beforeunload", (event) => {
  if (!save() && buffer.raw !== example) event.preventDefault();
});

byId("open").onclick = () => byId("file").click();
byId("file").onchange = ({ target }) => {
  if (target.files.length > 0) open(target.files[0]);
  target.value = ""; // so that the same file can be opened again
};
byId("undo").onclick = () => editor.undo();
byId("redo").onclick = () => editor.redo();
byId("copy").onclick = () => copy(buffer.content, byId("copy"));
byId("download").onclick = () => download(buffer.content, review.fileName);
byId("language").onchange = ({ target }) => review.setLanguage(target.value, "user");
byId("sign-in").onsubmit = (event) => {
  event.preventDefault();
  server.token = byId("token").value.trim();
  review.retry();
};

server.token = saved.token ?? "";
describe();
if (saved.line) editor.moveTo(saved.line);
review.start(saved.line);
