// Builds elements. A string is always a text node, so nothing from the data becomes markup.

const SAFE_ADDRESS = /^(https?:\/\/|#|blob:|[\w./-]+(\?|$))/i;

const builder = (namespace) => (selector, ...parts) => {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElementNS(namespace, tag);
  if (classes.length) element.classList.add(...classes);
  const settings = parts[0]?.constructor === Object ? parts.shift() : {};
  for (const [name, value] of Object.entries(settings)) {
    if (value == null || value === false) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") Object.entries(value).forEach((pair) => element.style.setProperty(...pair));
    else if (!["href", "src"].includes(name) || SAFE_ADDRESS.test(value)) {
      element.setAttribute(name, value === true ? "" : value);
    }
  }
  return fill(element, parts);
};

/** h("a.button.quiet", { href }, "text", child, [more]) */
export const h = builder("http://www.w3.org/1999/xhtml");
export const svg = builder("http://www.w3.org/2000/svg");

/** Replaces the children. Lists are flattened, and false, null and undefined left out. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child != null && child !== false));
  return element;
}

export function isTyping(event) {
  return Boolean(event.target.closest?.("input, textarea, select, [contenteditable], dialog"));
}

export function saveFile(blob, name) {
  const href = URL.createObjectURL(blob);
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
