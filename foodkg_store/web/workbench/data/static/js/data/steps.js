// The three steps from a file to an enriched graph, each with its state and its button.

import { h, fill } from "../lib/dom.js";
import { href } from "../lib/router.js";
import { requireAccess } from "../lib/session.js";
import { iri } from "../lib/sparql.js";
import { nameOf, number, plural } from "../lib/words.js";
import { ask } from "../parts/dialog.js";
import { icon } from "../parts/icons.js";
import { attempt, note } from "../parts/notices.js";
import { findConcepts, picker } from "../parts/picker.js";
import { sidesOf, startMatch } from "./matching.js";
import { choice, optionsOf } from "./options.js";

const STEP_NAMES = {
  links: "Link each row to a concept",
  classes: "Sort rows into classes",
  mentions: "Find the concepts that a name mentions",
  related: "Add related concepts",
  similar: "Find similar rows",
  duplicates: "Find duplicates",
  images: "Add pictures",
  relations: "Name the relations to related concepts",
  predictions: "Predict missing facts",
  triples: "Score your own triples",
};
const OUTCOMES = { Linked: "sure", Unsure: "unsure", Unmatched: "unmatched" };

function step(position, title, isDone, ...content) {
  const mark = h(isDone ? "span.position.done" : "span.position", isDone ? icon("check") : String(position));
  return h("li.card.step", h("h2", mark, title), content);
}

function outcomeBar(outcomes) {
  const parts = Object.entries(OUTCOMES);
  return [
    h("div.outcomes", parts.map(([name, show]) => outcomes[name] > 0 && h(`span.${show}`, { style: { "flex-grow": outcomes[name] } }))),
    h("ul.legend", parts.map(([name, show]) => h("li", h(`span.dot.${show}`), h("a", { href: href("review", { show }) }, `${number(outcomes[name])} ${name.toLowerCase()}`)))),
  ];
}

/** The dialog starts from the options that the chosen table has kept. */
async function enrichmentOptions({ steps: names, defaultSteps, tables }) {
  const boxes = names.map((name) => h("input", { type: "checkbox", value: name }));
  const options = optionsOf("enrich");
  const which = choice("tables", [["", "Every table"], ...tables.map(({ name }) => [name, name])]);
  const more = h("details", h("summary", "More options"), h("div.fields", options.fieldsBut(["tables", "steps", "skip", "scope", "defaults", "full"])));
  const chosen = h("small");
  let scope;
  const setScope = (term) => {
    scope = term?.value;
    const lift = h("button.link", { type: "button", onclick: () => setScope(null) }, "Allow any");
    fill(chosen, term ? [`Only concepts under “${nameOf(term)}” may be links. `, lift] : "Any concept may be a link.");
  };
  const showKept = () => {
    const kept = tables.find((table) => (which.value ? table.name === which.value : Object.keys(table.options).length))?.options ?? {};
    boxes.forEach((box) => (box.checked = (kept.steps ?? defaultSteps).includes(box.value)));
    setScope(kept.scope && iri(kept.scope));
    options.write(more, kept);
  };
  which.onchange = showKept;
  showKept();
  const body = [
    tables.length > 1 && options.field("tables", null, which),
    h("div", boxes.map((box) => h("label.row", box, STEP_NAMES[box.value] ?? box.value))),
    h("div.field", picker({ label: "Link only within a branch", find: findConcepts, onPick: setScope }), chosen),
    more,
    note("These options are kept for later runs. Your decisions stay."),
  ];
  const steps = () => boxes.filter((box) => box.checked).map((box) => box.value);
  const check = () => {
    if (!steps().length) throw new Error("Tick at least one step.");
  };
  return (await ask("Enrich", body, "Enrich", check)) && { ...options.read(more.closest("form")), defaults: true, steps: steps(), scope };
}

async function trainingOptions() {
  const options = optionsOf("train");
  const main = ["languages", "model"];
  const more = h("details", h("summary", "More options"), h("div.fields", options.fieldsBut(main)));
  const body = [h("div.fields", main.map((name) => options.field(name))), more, note("The languages stay as they were, unless you name others.")];
  return (await ask("Train", body, "Train", () => {})) && options.read(more.closest("form"));
}

/** `vectors` is the state of that model, or undefined while it is being looked up. The elements outlast a redrawing. */
export function steps(overview, vectors, jobs, { zone, trouble, offline }) {
  const { hasData, hasConcepts, isTrained, tables, outcomes, graphs } = overview;
  const hasRows = tables.length > 0;
  const isEnriched = graphs.some(({ graph, triples }) => graph === "urn:foodkg:enrichment" && triples);
  const newRows = tables.reduce((sum, table) => sum + table.newRows, 0);
  const needsTraining = !isTrained || ["stale", "damaged"].includes(vectors?.state);
  const lacksVocabulary = !hasConcepts && (hasRows || !hasData);
  const button = (kind, name, isReady, work) => h(`button${kind}`, { disabled: !isReady || jobs.isRunning(), onclick: attempt(trouble, work) }, name);
  offline.defaultChecked = Boolean(vectors?.offline);
  const asksEncoder = !isTrained || vectors?.offline;
  const enrich = (options) => jobs.start("enrich", options);
  const train = (options) => jobs.start("train", { ...options, name: "vectors", ...(asksEncoder && { offline: offline.checked }) });
  const withOptions = (choose, start) => async () => {
    await requireAccess();
    const options = await choose(overview);
    if (options) await start(options);
  };
  const trainingText = () => {
    if (!isTrained) return "The model learns what the vocabulary's concepts mean. The first time, it downloads a 90 MB text encoder.";
    if (needsTraining) return "The vocabulary has changed since the model was trained. Train again to learn the changes.";
    return `The model knows ${vectors?.counts.concepts ? plural(vectors.counts.concepts, "concept") : "the vocabulary"}. New tables need no training.`;
  };
  return h(
    "ol.steps",
    step(
      1, "Add data", hasData && !lacksVocabulary,
      zone,
      lacksVocabulary && note("Rows are linked to the concepts of a vocabulary. Drop in your own, run `foodkg fetch agrovoc`, or:"),
      lacksVocabulary && h("div.row", button(".primary", "Use the starter vocabulary", true, () => jobs.start("starter"))),
    ),
    step(
      2, "Train", !needsTraining,
      note(trainingText()),
      asksEncoder && h("label.row.muted", offline, "No encoder: no download, but poorer links"),
      h("div.row", button(needsTraining && hasData && !lacksVocabulary ? ".primary" : "", isTrained ? "Train again" : "Train", hasData, () => train()), button(".quiet", "Settings", hasData, withOptions(trainingOptions, train))),
    ),
    step(
      3, "Enrich", isEnriched && !newRows,
      Object.values(outcomes).some(Boolean) ? outcomeBar(outcomes) : note("Links each of your rows to a concept, sorts them into classes, and finds duplicates. Options add relations and pictures. Your own data stay as they are."),
      isEnriched && newRows > 0 && note(`${plural(newRows, "row is", "rows are")} new or renamed, and not enriched yet.`),
      h(
        "div.row",
        outcomes.Unsure > 0 && h(newRows ? "a.button" : "a.button.primary", { href: href("review") }, "Review"),
        button(isTrained && newRows ? ".primary" : "", isEnriched ? "Enrich again" : "Enrich", isTrained, () => enrich()),
        button(".quiet", "Options", isTrained, withOptions(enrichmentOptions, enrich)),
        sidesOf(overview).length > 0 && button(".quiet", "Match…", true, () => startMatch(overview, jobs)),
      ),
    ),
  );
}
