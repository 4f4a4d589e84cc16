// The panel beside the code: it asks the server about the code, and shows the syntax errors, suspect lines and patches.

import { ask, inCharacters, sentence, server } from "./api.js";
import { card } from "./diff.js";
import { button, byId, element, notice, percent } from "./dom.js";
import { languages } from "./languages.js";

// A scan takes about a second for each thousand lines, so a longer file than this is not scanned again after each edit.
const mostLinesRescanned = 500;
// A server may have only one worker for code of more characters than this, so a line's patches would wait for the scan.
const largeCode = 200_000;
// The milliseconds without a key after which the code is checked again.
const typingPause = 500;

const show = (id, ...children) => byId(id).replaceChildren(...children);
const hint = (text) => element("p", "", text);

export class Review {
  // The answer of /v1/model, once it has come.
  #model;
  // What the scan found, as {line, score}, best first.
  #suspects = [];
  // The lines that are chosen, just patched, and hold a syntax error.
  #chosen;
  #applied;
  #broken;
  #slice = new Set();
  // Whether the whole of this code, or an earlier state of it, has been scanned.
  #scanned = false;
  // The signal of the scan in progress.
  #scanning;
  // A line is chosen for the user after a paste, unless they choose or type first.
  #mayChoose = false;
  // The request in progress for each of "code" and "line".
  #requests = {};
  #timer;
  #lineCount;

  constructor(buffer, editor) {
    Object.assign(this, { buffer, editor });
  }

  get chosen() {
    return this.#chosen;
  }

  get fileName() {
    return this.buffer.file.name ?? `code.${languages[this.buffer.file.language].extensions[0]}`;
  }

  marksOf(line) {
    const marks = {
      sliced: this.#slice.has(line), chosen: line === this.#chosen, applied: line === this.#applied,
      suspect: this.#suspects.some((suspect) => suspect.line === line), broken: line === this.#broken,
    };
    return Object.keys(marks).filter((mark) => marks[mark]).join(" ");
  }

  // Starts afresh on all of the code, and shows the patches of `line`, or else of the likeliest bug.
  start(line) {
    this.#suspects = [];
    this.#scanned = false;
    this.#lineCount = this.buffer.lineCount;
    this.#forgetAnswers();
    this.#mayChoose = true;
    this.#examine(true);
    if (line) this.choose(line);
  }

  changed({ start, text, kind, undoes }) {
    if (kind === "file" || (kind === "paste" && !undoes && text.includes("\n"))) return this.start();
    // Suspects on the edited lines are dropped, and those below them move.
    const [first, last] = [this.buffer.lineAt(start), this.buffer.lineAt(start + text.length)];
    const added = this.buffer.lineCount - this.#lineCount;
    this.#lineCount = this.buffer.lineCount;
    this.#suspects = this.#suspects
      .filter(({ line }) => line < first || line > last - added)
      .map(({ line, score }) => ({ line: line < first ? line : line + added, score }));
    this.#forgetAnswers();

    const scan = this.buffer.lineCount <= mostLinesRescanned;
    if (kind !== "patch") {
      this.#timer = setTimeout(() => this.#examine(scan), typingPause);
      return;
    }
    this.#examine(scan);
    if (undoes) return this.choose(first);
    this.#applied = first;
    show("status", notice("done", `Patched line ${first}.`, button("Undo", () => this.editor.undo())));
    this.#draw();
  }

  // What the server has said, or is about to say, is of other code.
  #forgetAnswers() {
    for (const request of Object.values(this.#requests)) request.abort();
    clearTimeout(this.#timer);
    this.#chosen = this.#applied = this.#broken = undefined;
    this.#mayChoose = false;
    this.#slice.clear();
    this.#clearPatches(hint("Click a line, or its number, to see patches for it."));
    this.#sayOfScan("");
    show("syntax");
    this.#draw();
  }

  #clearPatches(status) {
    // Removing the button that has the focus would send the keyboard back to the top of the page.
    if (document.activeElement.closest("#patches, #status, #syntax, #failure")) byId("panel").focus();
    show("status", status);
    show("patches");
  }

  // Runs `work` in place of the request of that name, and reports its failure.
  async #request(name, work) {
    this.#requests[name]?.abort();
    const { signal } = (this.#requests[name] = new AbortController());
    const about = (route, more) => ask(route, { source: this.buffer.text, language: this.buffer.file.language, ...more }, signal);
    try {
      this.#model ??= await this.#connect(signal);
      await work(about, signal);
    } catch (error) {
      if (signal.aborted) return;
      if (name === "code") this.#sayOfScan("");
      else show("status");
      this.#fail(error);
    }
  }

  async #connect(signal) {
    const model = await ask("v1/model", undefined, signal);
    server.timeoutSeconds = model.timeout_seconds;
    show("language", ...model.languages.map((language) => new Option(languages[language].title, language)));
    return model;
  }

  #fail(error) {
    const needsToken = error.cause === "unauthorized";
    const mayPass = !needsToken && error.cause !== "body_too_large";
    const again = button("Try again", () => this.retry());
    show("failure", notice(needsToken && !server.token ? "warning" : "error", error.message, ...(mayPass ? [again] : [])));
    byId("panel").scrollTop = 0;
    if (needsToken && byId("sign-in").hidden) {
      byId("sign-in").hidden = false;
      byId("token").focus();
    }
  }

  retry() {
    this.#model = undefined; // the server may have started again with another model
    this.start(this.#chosen);
    show("failure");
  }

  #succeeded() {
    if (byId("sign-in").contains(document.activeElement)) this.editor.area.focus();
    byId("sign-in").hidden = true;
    show("failure");
  }

  #examine(scan) {
    return this.#request("code", async (about, signal) => {
      const { file } = this.buffer;
      if (!this.#model.languages.includes(file.language)) Object.assign(file, { language: "javascript", languageFrom: undefined });
      this.#draw();
      if (!this.buffer.text.trim()) {
        this.#succeeded();
        return show("status", hint("Paste code, and Tanto looks for the line with the bug."));
      }
      this.#sayOfScan("Checking the syntax…", "busy");
      const syntax = await about("v1/check").catch((error) => {
        if (error.cause !== "bad_source") throw error;
        return { problem: error.message };
      });
      this.#succeeded();
      if (syntax.problem) return this.#showSyntax(syntax);
      if (!this.#model.scans) return this.#sayOfScan(`The ${this.#model.name} model cannot look for the line itself.`);
      if (scan) await this.#scan(about, signal);
      else this.#sayOfScan([this.#scanned ? "Edited since the scan. " : "Not scanned yet. ", button("Scan", () => this.#scanAgain())]);
    });
  }

  #scanAgain() {
    byId("panel").focus();
    this.#mayChoose = true;
    this.#examine(true);
  }

  async #scan(about, signal) {
    this.#sayOfScan("Looking for bugs…", "busy");
    this.#scanning = signal;
    try {
      this.#suspects = (await about("v1/scan")).patches.map(({ line, score }) => ({ line, score }));
    } catch (error) {
      if (error.cause !== "timeout") throw error;
      const text = `The scan ran past the server's limit of ${server.timeoutSeconds} seconds. You can still click a line, or paste less code.`;
      this.#sayOfScan("");
      return show("syntax", notice("warning", text));
    } finally {
      if (this.#scanning === signal) this.#scanning = undefined;
    }
    this.#scanned = true;
    const count = this.#suspects.length;
    this.#sayOfScan(count === 0 ? "No line stands out, but a scan misses most bugs." : `${count} suspect ${count === 1 ? "line" : "lines"}`);
    this.#draw();
    if (count > 0 && this.#mayChoose) this.goTo(this.#suspects[0].line);
  }

  #sayOfScan(words, className = "") {
    show("scan-status", ...[words].flat());
    byId("scan-status").className = className;
  }

  #showSyntax({ problem, line, parses_as: other }) {
    this.#sayOfScan("");
    const { file } = this.buffer;
    if (other && !this.#model.languages.includes(other)) {
      return show("syntax", notice("error", `This looks like ${languages[other].title}, which this server's model cannot repair.`));
    }
    if (other && !file.languageFrom && this.#mayChoose) {
      this.setLanguage(other, "syntax");
      return show("syntax", notice("done", `This is ${languages[other].title}, so it is read as that.`));
    }
    if (other) {
      const text = `This is not valid ${languages[file.language].title}, but it is valid ${languages[other].title}.`;
      return show("syntax", notice("error", text, button(`Read it as ${languages[other].title}`, () => this.setLanguage(other, "syntax"))));
    }
    this.#broken = line;
    show("syntax", notice("error", sentence(problem), ...(line ? [button(`Go to line ${line}`, () => this.goTo(line))] : [])));
    this.#draw();
    if (line && this.#mayChoose && !problem.includes("does not look like")) this.goTo(line);
  }

  // A file's `languageFrom` is "user", "name" or "syntax", and is missing while JavaScript is only assumed.
  setLanguage(language, languageFrom) {
    Object.assign(this.buffer.file, { language, languageFrom });
    this.start();
  }

  goTo(line) {
    this.editor.moveTo(line);
    return this.choose(line);
  }

  // Goes to the suspect below the cursor, or above it for a step of -1, and wraps around.
  nextSuspect(step) {
    const lines = this.#suspects.map(({ line }) => line).sort((a, b) => step * (a - b));
    const line = lines.find((line) => step * (line - this.editor.cursorLine) > 0) ?? lines[0];
    if (line) this.goTo(line);
  }

  // Shows a line's slice and patches. The promise resolves once they are shown.
  choose(line) {
    if (this.#scanning?.aborted === false && this.buffer.text.length > largeCode) {
      this.#requests.code.abort();
      this.#sayOfScan(["The scan was stopped, to patch this line. ", button("Scan", () => this.#scanAgain())]);
    }
    this.#mayChoose = false;
    this.#chosen = line;
    this.#applied = undefined;
    this.#slice.clear();
    this.#clearPatches(element("p", "busy", `Looking for patches for line ${line}…`));
    this.#draw();
    return this.#request("line", async (about, signal) => {
      if (!this.buffer.line(line).trim()) return show("status", hint(`Line ${line} is blank. Click a line of code.`));
      // A line can have patches and no slice, as it does at a syntax error.
      const slice = about("v1/slice", { line }).catch(() => ({}));
      const answer = await about("v1/fix", { line }).catch((error) => {
        if (error.cause !== "bad_source") throw error;
        return { patches: [], warning: error.message };
      });
      const { lines } = await slice;
      signal.throwIfAborted();
      this.#succeeded();
      this.#slice = new Set(lines);
      this.#showPatches(line, answer);
      this.#draw();
    });
  }

  #showPatches(line, { patches, warning, broken }) {
    const title = element("h2", "", `${patches.length > 0 ? "Patches" : "No patch"} for line ${line}`);
    show("status", title);
    // Not every model can tell whether a line is broken.
    const suspicion = broken ? `The chance of a bug here is ${percent(Math.min(broken, 0.99))}. ` : "";
    if (patches.length > 0) byId("status").append(hint(`${suspicion}Each patch has its chance of being the fix.`));
    // Beside patches, a warning is of the syntax error that the panel already shows.
    if (warning && !(this.#broken && patches.length > 0)) byId("status").append(notice("warning", sentence(warning)));
    const cards = inCharacters(this.buffer.text, patches).map((patch, i) =>
      card(this.buffer, patch, i + 1, this.fileName, () => this.editor.replace(patch.start, patch.end, this.buffer.withLineEnds(patch.text), "patch")),
    );
    show("patches", ...cards);
    byId("panel").scrollTop = 0;
  }

  #draw() {
    const list = byId("suspects");
    if (list.dataset.lines !== JSON.stringify(this.#suspects)) {
      list.dataset.lines = JSON.stringify(this.#suspects);
      show("suspects", ...this.#suspects.map(({ line, score }) => {
        const radio = Object.assign(element("input"), { type: "radio", name: "suspect", value: line, onclick: () => this.goTo(line) });
        const label = element("label", "", radio, `Line ${line} `, element("small", "", percent(score)));
        return Object.assign(label, { title: "The chance that the line has a bug, and that its first patch repairs it" });
      }));
    }
    for (const radio of list.querySelectorAll("input")) radio.checked = Number(radio.value) === this.#chosen;
    byId("language").value = this.buffer.file.language;
    byId("legend").hidden = this.#slice.size === 0;
    this.editor.draw();
  }
}
