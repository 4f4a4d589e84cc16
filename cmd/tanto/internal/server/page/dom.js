// Builds elements. Strings always become text nodes, so the user's code is never read as markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

export function button(label, onclick, className) {
  return Object.assign(element("button", className, label), { onclick });
}

export const percent = (chance) => (chance < 0.001 ? "under 0.1%" : `${Number((100 * chance).toPrecision(2))}%`);

// kind is "error", "warning" or "done".
export function notice(kind, text, ...buttons) {
  return element("p", `notice ${kind}`, element("span", "", text), ...buttons);
}

// Copies text with its line ends as they are, and says so on the button that was pressed.
export async function copy(text, pressed) {
  let copied;
  if (navigator.clipboard) {
    copied = await navigator.clipboard.writeText(text).then(() => true, () => false);
  } else {
    // Browsers have no clipboard object on plain HTTP, except from localhost.
    const fill = (event) => {
      event.clipboardData.setData("text/plain", text);
      event.preventDefault();
    };
    document.addEventListener("copy", fill);
    copied = document.execCommand("copy");
    document.removeEventListener("copy", fill);
  }
  pressed.dataset.label ??= pressed.textContent;
  pressed.textContent = copied ? "Copied" : "Copying is blocked";
  setTimeout(() => (pressed.textContent = pressed.dataset.label), 1500);
}

export function download(text, name) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  Object.assign(element("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
