// A search box that suggests as you type, by mouse or keyboard.

import { call } from "../lib/api.js";
import { h, fill } from "../lib/dom.js";
import { text } from "../lib/sparql.js";
import { nameOf } from "../lib/words.js";
import { icon } from "./icons.js";
import { problem } from "./notices.js";

let pickers = 0;

async function findThings(typed) {
  const { concepts, others } = await call("search", { parameters: { text: typed } });
  return [...concepts, ...others.slice(0, 4).map((other) => ({ ...other, parent: "your data" }))];
}

export const findConcepts = async (typed, scope = "") => (await call("search", { parameters: { text: typed, concepts: 1, scope } })).concepts;

export function context(term) {
  const synonym = term.matched && ![nameOf(term), term.value].includes(term.matched) && `“${term.matched}”`;
  return [synonym, term.parent && `in ${term.parent}`, term.qualifier !== term.parent && term.qualifier].filter(Boolean).join(" · ");
}

/**
 * `onPick` gets the chosen term. With `asText`, which words that choice, the typed text is on offer too, and is what
 * Enter picks.
 */
export function picker({ label, onPick, find = findThings, asText, value }) {
  const id = `picker-${++pickers}`;
  const list = h("ul.options", { id, role: "listbox", "aria-label": label, hidden: true, onmousedown: (event) => event.preventDefault() });
  const input = h("input", {
    type: "text", role: "combobox", value, placeholder: label, autocomplete: "off", spellcheck: "false",
    "aria-label": label, "aria-controls": id, "aria-expanded": "false", "aria-autocomplete": "list",
    oninput: () => (searching ??= search()),
    onfocus: () => (waking ??= wake()),
    onblur: () => setOpen(false),
    onkeydown,
  });
  let options = [];
  let active = 0;
  let searching = null;
  let waking = null;

  // After a write the server renews its index, and may as well do so before the first key. A failure shows then.
  const wake = () => find("a").catch(() => {}).then(() => (waking = null));

  function setOpen(isOpen) {
    list.hidden = !isOpen;
    input.setAttribute("aria-expanded", isOpen);
    if (!isOpen) input.removeAttribute("aria-activedescendant");
  }

  function activate(position) {
    active = position;
    [...list.children].forEach((item, at) => item.setAttribute("aria-selected", at === active));
    input.setAttribute("aria-activedescendant", `${id}-${active}`);
    list.children[active]?.scrollIntoView({ block: "nearest" });
  }

  function pick(term) {
    input.value = "";
    options = [];
    setOpen(false);
    onPick(term);
  }

  function option(term, at) {
    const words = term.type === "literal" ? [h("span", asText(term.value))] : [h("span", nameOf(term)), h("small", context(term))];
    return h("li", { id: `${id}-${at}`, role: "option", onclick: () => pick(term) }, words);
  }

  // One request at a time: what is typed meanwhile is asked for next, so a quick typist builds no queue.
  async function search() {
    let asked;
    await waking;
    do {
      asked = input.value.trim();
      let trouble = null;
      const found = await (asked ? find(asked) : Promise.resolve([])).catch((error) => ((trouble = problem(error)), []));
      options = asked && asText ? [text(asked), ...found] : found;
      fill(list, options.map(option), trouble ? h("li", trouble) : !options.length && h("li.muted", "Nothing has such a name."));
      setOpen(Boolean(asked && input.value) && document.activeElement === input);
      if (!list.hidden && options.length) activate(0);
    } while (asked !== input.value.trim());
    searching = null;
  }

  async function onkeydown(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.isComposing) return;
    if (step && options.length) {
      event.preventDefault();
      setOpen(true);
      activate((active + step + options.length) % options.length);
    } else if (event.key === "Enter" && input.value.trim()) {
      event.preventDefault();
      if (asText && (searching || list.hidden)) return pick(text(input.value.trim()));
      await searching;
      // Whoever has closed the list or left the box meanwhile has chosen nothing.
      if (!list.hidden && options[active]) pick(options[active]);
    } else if (event.key === "Escape") {
      if (list.hidden) input.blur();
      // It would close a surrounding dialog too.
      else event.preventDefault();
      setOpen(false);
    }
  }

  return Object.assign(h("div.picker", icon("search"), input, list), { input });
}
