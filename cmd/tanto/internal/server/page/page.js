const byId = (id) => document.getElementById(id);
const [source, lines, patches, status] = ["source", "lines", "patches", "status"].map(byId);

// Pasted code only ever becomes text nodes.
function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

// Counts changes and clicks, so that a late answer to an earlier one is dropped.
let latest = 0;

function reset(message) {
  patches.replaceChildren();
  status.textContent = message;
  return ++latest;
}

function showSource() {
  reset("No line is chosen yet.");
  const list = document.createDocumentFragment();
  source.value.split("\n").forEach((text, i) => {
    list.appendChild(element("button", text)).onclick = () => choose(i + 1);
  });
  lines.replaceChildren(list);
}

async function ask(route, line) {
  const token = byId("token").value.trim();
  const response = await fetch(route, {
    method: "POST",
    headers: { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) },
    body: JSON.stringify({ source: source.value, line, language: byId("language").value }),
  });
  const answer = await response.json();
  if (response.status === 401) byId("token-field").hidden = false;
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

async function choose(line) {
  const turn = reset("Working…");
  const [slice, fix] = await Promise.allSettled([ask("v1/slice", line), ask("v1/fix", line)]);
  if (turn !== latest) return;
  const sliced = new Set(slice.value?.lines);
  [...lines.children].forEach((button, i) => {
    button.classList.toggle("sliced", sliced.has(i + 1));
    button.classList.toggle("chosen", i + 1 === line);
  });
  if (fix.reason) return reset(fix.reason.message);
  reset(fix.value.warning ?? (fix.value.patches.length > 0 ? "" : "The model has no patch for this line."));
  patches.append(...fix.value.patches.map(card));
}

// A patch's offsets count bytes.
function patched({ start, end, text }) {
  const bytes = new TextEncoder().encode(source.value);
  const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  return decoder.decode(bytes.subarray(0, start)) + text + decoder.decode(bytes.subarray(end));
}

function card(patch, rank) {
  const result = patched(patch);
  const [before, after] = [source.value.split("\n"), result.split("\n")];
  while (before.length > 0 && before.at(-1) === after.at(-1)) before.pop(), after.pop();
  let first = 0;
  while (first < before.length && before[first] === after[first]) first++;
  const marked = (tag, list) => list.slice(first).map((text) => element(tag, text));
  const diff = element("div", ...marked("del", before), ...marked("ins", after));
  diff.className = "code";

  const apply = element("button", "Apply");
  apply.onclick = () => {
    source.value = result;
    showSource();
  };
  return element("article", element("header", `Patch ${rank + 1}, score ${patch.score.toPrecision(2)}`, apply), diff);
}

source.oninput = byId("language").onchange = showSource;
showSource();
