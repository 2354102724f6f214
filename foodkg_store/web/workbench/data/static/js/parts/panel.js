// A card that shows the answer to a query, and on request the query itself.

import { functions, select } from "../lib/api.js";
import { h, fill } from "../lib/dom.js";
import { facts } from "../lib/facts.js";
import { href } from "../lib/router.js";
import { icon } from "./icons.js";
import { note, problem, prose } from "./notices.js";

// A smaller limit picks the best few; one this large only guards the page.
const LEAST_CUT = 200;

// A request that waits makes the server start another worker, which takes far longer than a page's cards do.
const AT_ONCE = 2;

const waiting = [];
let loading = 0;

async function inTurn(load) {
  if (loading < AT_ONCE) loading++;
  else await new Promise((resolve) => waiting.push(resolve));
  try {
    return await load();
  } finally {
    if (waiting.length) waiting.shift()();
    else loading--;
  }
}

/** Gives a button, and the box that it opens. */
function sparqlToggle(query) {
  const box = h("div.sparql", { hidden: true }, h("pre", { tabindex: 0 }, query), h("a", { href: href("query", { text: query }) }, "Open in the editor"));
  const onclick = () => button.setAttribute("aria-expanded", !box.toggleAttribute("hidden"));
  const button = h("button.quiet.small", { onclick, "aria-expanded": "false", title: "Show the query behind this" }, icon("code"), "SPARQL");
  return [button, box];
}

export function card(title, { query, hint, actions } = {}, ...content) {
  const [button, box] = query ? sparqlToggle(query) : [];
  const head = h("header", h("div", h("h2", title), hint && h("p", hint)), h("div.row", actions, button));
  return h("section.card", { "aria-label": title }, head, box, content);
}

/** The commands that must be run before all the functions in a query work. */
async function missingFor(query) {
  const calls = query.replace(/"(?:[^"\\]|\\.)*"|<[^>\s]*>/g, "").match(/foodkg:\w+/g) ?? [];
  const declared = calls.length ? await functions() : null;
  return [...new Set(calls.flatMap((name) => declared.get(name)?.missing ?? []))];
}

function lacking(commands) {
  const needed = commands.map((command) => `\`${command}\``).join(" and ");
  if (facts.readOnly) return note("This server lacks the model for this.");
  return h("p.muted", "The model for this is not there yet. ", h("a", { href: href("data") }, "Train it under Data"), prose(`, or run ${needed}`));
}

/**
 * `show(rows, result)` gives the content, or nothing where there is none to show; then the card says `empty`, or
 * hides if that is not given. `load` stands in for running the query, where that gives less than the card shows.
 */
export function panel({ title, query, show, empty, signal, load = () => select(query, signal), ...head }) {
  const body = h("div.body", h("div.skeleton"));
  const section = card(title, { query, ...head }, body);
  const content = async () => {
    const missing = await missingFor(query);
    if (missing.length) return lacking(missing);
    const result = await inTurn(load);
    const shown = await show(result.rows, result);
    const isCut = result.total >= LEAST_CUT && query.endsWith(`LIMIT ${result.total}`);
    return shown ? [shown, isCut && note("There may be more: open the SPARQL, and raise its limit.")] : empty && note(empty);
  };
  section.setAttribute("aria-busy", true);
  section.hidden = !empty;
  content().catch(problem).then((shown) => {
    fill(body, shown);
    section.hidden = !shown;
    section.removeAttribute("aria-busy");
  });
  return section;
}
