// An uploaded file before it is loaded: its first rows, and the choices that decide how it is read.

import { h, fill } from "../lib/dom.js";
import { recall } from "../lib/facts.js";
import { write } from "../lib/session.js";
import { plural } from "../lib/words.js";
import { alert, attempt, prose } from "../parts/notices.js";
import { changeLists, decisionCount, rowCounts } from "./changes.js";
import { choice, optionsOf } from "./options.js";

const OPTIONS = optionsOf("load");
const MAIN = ["id", "no_id", "label", "graph", "replace", "if_version", "by"];
const FOR_RDF = ["format", "base", "license", "credit", "skip_bad"];
const NO_ID = "\u0001none";
const TYPES = { string: "text", integer: "number", decimal: "number", double: "number", boolean: "yes or no" };

function grid({ kind, headers = ["Subject", "Property", "Value"], first_rows: rows, table, id = [], label }) {
  const role = (header) => [id.includes(header) && h("span.badge", "id"), header === label && h("span.badge.good", "name")];
  const typeOf = (at) => table?.columns[at] && h("small", TYPES[table.columns[at][2]] ?? table.columns[at][2]);
  const head = h("tr", headers.map((header, at) => h("th", { scope: "col" }, header, role(header), typeOf(at))));
  const body = rows.map((row) => h("tr", row.map((cell) => h("td", { title: cell }, cell))));
  return rows.length > 0 && h(`div.scroller.sample.${kind}`, { tabindex: 0 }, h("table", h("thead", head), h("tbody", body)));
}

function summary(found) {
  if (found.kind === "rdf") return `RDF, as ${found.format}. These are its first triples.`;
  if (found.is_corrections) return `A corrected download, with ${plural(decisionCount(found), "decision")} and ${plural(found.changes?.changed ?? 0, "changed row")}.`;
  if (!found.table) return "It cannot be loaded yet.";
  const size = `${plural(found.table.rows, "row")} and ${plural(found.headers.length, "column")}.`;
  const counts = found.changes ? `: ${rowCounts(found.changes)}` : "";
  if (found.resembles) return `${size} It looks like a new version of the table “${found.resembles}”${counts}.`;
  return found.replaces ? `${size} It replaces the table “${found.table.name}”${counts}.` : size;
}

function freeName(name, tables) {
  const names = [name, ...tables.map((_, at) => `${name}-${at + 2}`)];
  return names.find((one) => tables.every((table) => table.name !== one));
}

/** `load(options)` resolves to whether the file was loaded, and `close()` gives the file up. */
export function previewCard(name, upload, { load, close, loadedTables }) {
  const [about, sample, trouble, notes] = [h("p", "Reading…"), h("div"), h("div"), h("ul.remarks")];
  const [settled, columns, changes] = [h("div.columns-chosen"), h("div.columns-chosen"), h("div.stack.close")];
  const others = OPTIONS.fieldsBut(MAIN);
  const more = h("details", h("summary", "More options"), h("div.fields", others));
  const emptyFirst = h("label.row", { hidden: true }, h("input", { type: "checkbox", name: "replace" }), "Delete what that graph holds now");
  const submit = h("button.primary", { disabled: true }, "Load");
  const replace = h("button.primary", { hidden: true });
  const graph = OPTIONS.field("graph", "Optional: an IRI, such as https://example.org/pantry");
  const onsubmit = attempt(trouble, async ({ submitter }) => {
    await looking;
    if (isBlocked()) return;
    const asNew = found.resembles && found.problem && { table: freeName(found.table.name, loadedTables()) };
    const asReplacement = submitter === replace && found.resembles && { table: found.resembles, graph: found.resembled_graph };
    // Only the version that was shown may be replaced.
    const version = asReplacement || found.replaces ? found.version : options().replace ? undefined : "none";
    if (!(await load({ ...options(), ...(asReplacement || asNew), kind: found.kind, if_version: version, by: recall("reviewer") }))) look();
  });
  const form = h(
    "form.body",
    { onsubmit, onchange, oninput, novalidate: true },
    changes,
    h("div.fields", settled, columns, graph),
    emptyFirst,
    more,
    notes,
    trouble,
    // Enter presses the first, which must not be the one that replaces a table.
    h("div.row", submit, replace, h("button", { type: "button", onclick: close }, "Discard")),
  );
  const element = h("section.card.preview", { "aria-label": "Preview" }, h("header", h("div", h("h2", name), about)), sample, form);
  const touched = new Set();
  const merged = [];
  let found = {};
  let looking;

  // Whether it replaces a table is asked by the two buttons.
  const isBlocked = () => Boolean(found.problem) && !(found.resembles && found.option === "table");

  /** Where the file tells what an option may be, such as its sheets, a list takes the place of the text field. */
  function offerChoices({ option, choices }) {
    const typed = form.elements[option];
    if (!choices?.length || typed?.tagName !== "INPUT") return;
    const field = typed.closest(".field");
    typed.replaceWith(choice(option, [["", "Choose one"], ...choices.map((one) => [one, one])]));
    settled.append(field);
  }

  function options() {
    const given = OPTIONS.read(form);
    // A column that was only guessed is left to be guessed again, since another option may change the headers.
    for (const option of ["id", "label"]) if (!touched.has(option)) delete given[option];
    if (given.id === NO_ID) Object.assign(given, { id: "", no_id: true });
    return { ...given, rename: merged.concat(given.rename ?? []) };
  }

  function onchange({ target }) {
    touched.add(target.name);
    if (["sheet", "header_row", "columns", "separator", "records", "format"].includes(target.name)) ["id", "label"].forEach((option) => touched.delete(option));
    look();
  }

  // Not on change, which comes with a click on Load, and would move that button from under the pointer.
  function oninput() {
    emptyFirst.hidden = !form.elements.graph.value;
    if (emptyFirst.hidden) form.elements.replace.checked = false;
  }

  function columnFields() {
    const headers = found.headers.map((header) => [header, header]);
    const kept = (option, guess) => (touched.has(option) ? form.elements[option].value : guess);
    const id = found.id.length === 1 ? found.id[0] : found.table && !found.id.length ? NO_ID : "";
    return [
      OPTIONS.field("id", "It tells rows apart when you load a new version.", choice("id", [["", found.id.length > 1 ? found.id.join(" and ") : "Choose for me"], ...headers, [NO_ID, "None"]], kept("id", id))),
      OPTIONS.field("label", "The text that is linked to a concept.", choice("label", [["", "Choose for me"], ...headers], kept("label", found.label))),
    ];
  }

  function proposal([header, other]) {
    const merge = h("button.link", { type: "button", onclick: () => (merged.push(`${header}=${other}`), look()) }, "Treat them as one");
    return h("li", `The column “${header}” may mean the same as “${other}”. `, merge);
  }

  function show() {
    const focused = columns.contains(document.activeElement) && document.activeElement.name;
    fill(about, summary(found));
    if (found.first_rows) fill(sample, grid(found));
    if (found.kind) fill(columns, found.headers?.length > 0 && !found.is_corrections && columnFields());
    others.forEach((one) => (one.hidden = found.kind === "rdf" && !FOR_RDF.includes(one.control.name)));
    fill(notes, (found.remarks ?? []).map((remark) => h("li", prose(remark))), Object.entries(found.proposals ?? {}).map(proposal));
    fill(changes, changeLists(found));
    fill(trouble, isBlocked() && alert(found.problem));
    offerChoices(found);
    [...form.elements].forEach((control) => control.setAttribute("aria-invalid", isBlocked() && control.name === found.option));
    if (isBlocked() && more.contains(form.elements[found.option] ?? null)) more.open = true;
    form.elements[focused]?.focus();
    submit.disabled = isBlocked();
    submit.classList.toggle("primary", !found.resembles);
    fill(submit, found.resembles ? "Load as a new table" : found.replaces ? `Replace “${found.table.name}”` : "Load");
    fill(replace, `Replace “${found.resembles}”`).hidden = !found.resembles;
    element.removeAttribute("aria-busy");
  }

  function look() {
    element.setAttribute("aria-busy", true);
    const own = write(`uploads/${upload}/preview`, { body: options() })
      .catch((error) => ({ problem: error.message }))
      .then((result) => {
        if (looking !== own) return;
        found = result;
        show();
      });
    looking = own;
  }

  look();
  return element;
}
