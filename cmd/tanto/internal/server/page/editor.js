// The one view of the code: a text area, which handles typing and selection, over coloured copies of the lines in view.
// Only those lines are in the document, so a long file costs little more than a short one.

import { sharedEnds } from "./buffer.js";
import { byId, element } from "./dom.js";
import { highlight, openAfter } from "./highlight.js";

export class Editor {
  area = byId("source");
  // For each line down to the last one drawn, the comment or template that is open at its start.
  #open = [""];
  #drawn = new WeakMap();

  // The page gives onChange(change), onPaste(text), onPick(line), and marksOf(line) for a line's CSS classes.
  constructor(buffer, page) {
    Object.assign(this, { buffer, page });
    const area = this.area;
    area.value = buffer.text;
    area.setSelectionRange(0, 0);
    area.addEventListener("beforeinput", (event) => this.#beforeInput(event));
    area.addEventListener("input", () => this.#typed());
    area.addEventListener("copy", (event) => this.#copySelection(event));
    area.addEventListener("cut", (event) => {
      if (this.#copySelection(event)) this.replace(area.selectionStart, area.selectionEnd, "", "cut");
    });
    area.addEventListener("scroll", () => this.draw());
    byId("editor").addEventListener("click", (event) => this.#clicked(event));
    byId("editor").addEventListener("wheel", (event) => event.target === area || area.scrollBy(event.deltaX, event.deltaY), { passive: true });
    new ResizeObserver(() => this.draw()).observe(area);
  }

  get cursorLine() {
    return this.buffer.lineAt(this.area.selectionStart);
  }

  replace(start, end, raw, kind, file) {
    this.#show(this.buffer.replace(start, end, raw, kind, file));
  }

  undo() {
    if (this.buffer.done.length > 0) this.#show(this.buffer.undo());
  }

  redo() {
    if (this.buffer.undone.length > 0) this.#show(this.buffer.redo());
  }

  #show(change) {
    this.area.setRangeText(change.text, change.start, change.end, "end");
    if (change.kind === "file") this.area.setSelectionRange(0, 0);
    this.reveal(this.cursorLine);
    this.#changed(change);
  }

  #changed(change) {
    this.#open.length = Math.min(this.#open.length, this.buffer.lineAt(change.start));
    this.page.onChange(change);
  }

  #beforeInput(event) {
    if (event.inputType === "historyUndo") this.undo();
    else if (event.inputType === "historyRedo") this.redo();
    else if (event.inputType === "insertText" && /[\r\n][^]/.test(event.data ?? "")) this.page.onPaste(event.data); // as phones' keyboards paste
    else return;
    event.preventDefault();
  }

  // The text area has changed by itself. What was typed ends at the cursor.
  #typed() {
    const [before, after] = [this.buffer.text, this.area.value];
    const [head, tail] = sharedEnds(before, after, after.length - this.area.selectionEnd);
    const typed = this.buffer.withLineEnds(after.slice(head, after.length - tail));
    this.#changed(this.buffer.replace(head, before.length - tail, typed, "typing"));
  }

  #copySelection(event) {
    const { selectionStart, selectionEnd } = this.area;
    if (selectionStart === selectionEnd) return false;
    event.clipboardData.setData("text/plain", this.buffer.rawSlice(selectionStart, selectionEnd));
    event.preventDefault();
    return true;
  }

  #clicked(event) {
    const { top, pitch } = this.#geometry();
    const line = Math.floor((event.clientY - this.area.getBoundingClientRect().top - top) / pitch) + 1;
    const inGutter = event.target !== this.area;
    if (line < 1 || line > this.buffer.lineCount) return;
    if (inGutter) this.moveTo(line);
    if (this.area.selectionStart === this.area.selectionEnd) this.page.onPick(this.cursorLine);
  }

  // `top` is where line 1 begins. Zooming rounds the height of a line, and the error would add up over a long file, so it is measured.
  #geometry() {
    const { scrollTop, scrollHeight, clientHeight } = this.area;
    const style = getComputedStyle(this.area);
    const padding = parseFloat(style.paddingTop);
    const pitch = scrollHeight > clientHeight ? (scrollHeight - 2 * padding) / this.buffer.lineCount : parseFloat(style.lineHeight);
    return { top: padding - scrollTop, pitch, height: clientHeight };
  }

  // Puts the cursor at the start of a line's code, and scrolls there.
  moveTo(line) {
    const offset = this.buffer.lineStart(line) + Math.max(this.buffer.line(line).search(/\S/), 0);
    this.area.setSelectionRange(offset, offset);
    this.area.scrollLeft = 0;
    this.reveal(line);
  }

  reveal(line) {
    const { top, pitch, height } = this.#geometry();
    const y = top + (line - 1) * pitch;
    if (y < 0 || y + pitch > height) this.area.scrollTop += y - height / 4;
  }

  draw() {
    const { buffer } = this;
    const { top, pitch, height } = this.#geometry();
    const first = Math.max(Math.floor(-top / pitch), 1);
    const last = Math.min(Math.ceil((height - top) / pitch) + 1, buffer.lineCount);
    for (let line = this.#open.length; line < last; line++) this.#open.push(openAfter(buffer.line(line), this.#open[line - 1]));

    const [gutter, rows] = [byId("gutter"), byId("rows")];
    const count = last - first + 1;
    gutter.style.setProperty("--digits", Math.max(String(buffer.lineCount).length, 2));
    rows.style.setProperty("--scrolled", `${-this.area.scrollLeft}px`);
    for (const column of [gutter, rows]) {
      while (column.children.length < count) column.append(element("div"));
      while (column.children.length > Math.max(count, 0)) column.lastChild.remove();
    }
    for (let i = 0; i < count; i++) this.#drawLine(first + i, top + (first + i - 1) * pitch, gutter.children[i], rows.children[i]);
  }

  // Elements are reused, so that a key redraws only the line that it changes.
  #drawLine(line, y, number, row) {
    const [text, open, marks] = [this.buffer.line(line), this.#open[line - 1], this.page.marksOf(line)];
    const state = JSON.stringify([line, y, text, open, marks]);
    if (this.#drawn.get(row) === state) return;
    this.#drawn.set(row, state);
    number.className = row.className = marks;
    number.style.top = row.style.top = `${y}px`;
    number.textContent = line;
    row.replaceChildren(element("code", "", ...highlight(text, open)));
  }
}
