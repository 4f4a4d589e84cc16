// The user's code and its undo history.
//
// A text area turns every line end into LF, so the code is held twice. `raw` is as the user gave it, and is what Copy
// and Download give back. `text` has LF alone: it is shown and sent to the server, and all offsets count in it.

export const withLF = (raw) => raw.replace(/\r\n?/g, "\n");

// Keys pressed within this many milliseconds of each other are undone together.
const typingPause = 1000;

// The lengths of the start and of the end that two strings or arrays share. The end takes at most `mostAtEnd`.
export function sharedEnds(a, b, mostAtEnd = Infinity) {
  const shorter = Math.min(a.length, b.length);
  let [head, tail] = [0, 0];
  while (tail < Math.min(shorter, mostAtEnd) && a[a.length - 1 - tail] === b[b.length - 1 - tail]) tail++;
  while (head < shorter - tail && a[head] === b[head]) head++;
  return [head, tail];
}

export class Buffer {
  // An edit is {start, removed, inserted, kind, time}, with raw text. One that opens a file has `files` too.
  constructor({ raw, file, done = [], undone = [] }) {
    Object.assign(this, { file, done, undone });
    this.#set(raw);
  }

  toJSON() {
    const { raw, file, done, undone } = this;
    return { raw, file, done, undone };
  }

  #set(raw) {
    this.raw = raw;
    this.text = withLF(raw);
    this.lineEnd = /\r\n?|\n/.exec(raw)?.[0] ?? "\n";
    this.starts = [0];
    for (let at = this.text.indexOf("\n"); at >= 0; at = this.text.indexOf("\n", at + 1)) this.starts.push(at + 1);
  }

  // The whole file, with the byte order mark that it came with.
  get content() {
    return (this.file.byteOrderMark ? "\uFEFF" : "") + this.raw;
  }

  get lineCount() {
    return this.starts.length;
  }

  // Lines count from 1.
  lineAt(offset) {
    return this.starts.findLastIndex((start) => start <= offset) + 1;
  }

  lineStart(line) {
    return this.starts[line - 1] ?? this.text.length;
  }

  line(line) {
    return this.text.slice(this.lineStart(line), (this.starts[line] ?? Infinity) - 1);
  }

  #rawOffset(offset) {
    for (let at = this.raw.indexOf("\r\n"); at >= 0 && at < offset; at = this.raw.indexOf("\r\n", at + 2)) offset++;
    return offset;
  }

  rawSlice(start, end) {
    return this.raw.slice(this.#rawOffset(start), this.#rawOffset(end));
  }

  // Gives new text the line ends that the code already has.
  withLineEnds(text) {
    return withLF(text).replaceAll("\n", this.lineEnd);
  }

  // What `content` would be after a replacement.
  contentWith({ start, end, text }) {
    const mark = this.file.byteOrderMark ? "\uFEFF" : "";
    return mark + this.rawSlice(0, start) + this.withLineEnds(text) + this.rawSlice(end, this.text.length);
  }

  // Replaces a range, and returns the change as {start, end, text, kind}.
  replace(start, end, inserted, kind, file) {
    const edit = { start, removed: this.rawSlice(start, end), inserted, kind, time: Date.now() };
    if (file) edit.files = [this.file, file];
    this.#record(edit);
    return this.#splice(edit, edit.removed, inserted, file);
  }

  #record(edit) {
    const last = this.done.at(-1);
    const typing = last?.kind === "typing" && edit.kind === "typing" && edit.time - last.time < typingPause && !this.undone.length;
    this.undone = [];
    if (typing && !edit.removed && edit.start === last.start + withLF(last.inserted).length) {
      Object.assign(last, { inserted: last.inserted + edit.inserted, time: edit.time });
    } else if (typing && !edit.inserted && !last.inserted && edit.start + withLF(edit.removed).length === last.start) {
      Object.assign(last, { start: edit.start, removed: edit.removed + last.removed, time: edit.time });
    } else {
      this.done.push(edit);
    }
  }

  undo() {
    const edit = this.done.pop();
    this.undone.push(edit);
    return { ...this.#splice(edit, edit.inserted, edit.removed, edit.files?.[0]), undoes: true };
  }

  redo() {
    const edit = this.undone.pop();
    this.done.push(edit);
    return this.#splice(edit, edit.removed, edit.inserted, edit.files?.[1]);
  }

  #splice({ start, kind }, removed, inserted, file) {
    const at = this.#rawOffset(start);
    this.#set(this.raw.slice(0, at) + inserted + this.raw.slice(at + removed.length));
    this.file = file ?? this.file;
    return { start, end: start + withLF(removed).length, text: withLF(inserted), kind };
  }
}
