// What the store holds: tables, graphs and models, each with what can be done with it.

import { address, send } from "../lib/api.js";
import { h, saveFile } from "../lib/dom.js";
import { facts } from "../lib/facts.js";
import { href } from "../lib/router.js";
import { requireAccess } from "../lib/session.js";
import { iri, written } from "../lib/sparql.js";
import { capital, moment, nameOf, number, plural } from "../lib/words.js";
import { ask } from "../parts/dialog.js";
import { icon } from "../parts/icons.js";
import { downloadMenu } from "../parts/menu.js";
import { attempt, prose } from "../parts/notices.js";
import { card } from "../parts/panel.js";
import { GRAPH_FORMATS } from "../query/results.js";
import { mayDownload } from "../review/unsaved.js";

const TABLE_FORMATS = [["Excel", "xlsx", "xlsx"], ["CSV", "csv", "csv"], ["TSV", "tsv", "tsv"], ["Links, as SSSOM", "sssom", "sssom.tsv"]];
const DATASET_FORMATS = [["N-Quads", "nq"], ["TriG", "trig"], ["JSON-LD", "jsonld"]];
const RESULTS_WARNING = "Every link and other result in it goes, with the options of earlier runs. Your data and decisions stay.";
const OWN_GRAPHS = {
  "urn:foodkg:enrichment": ["Enrichment", "What enrichment added."],
  "urn:foodkg:decisions": ["Decisions", "What you accepted and rejected."],
  "urn:foodkg:tables": ["Table records", "What each table gave, so that it can be replaced and downloaded."],
  "urn:foodkg:sources": ["Sources", "Licences and credits."],
};
const MODELS = {
  vectors: ["Vector space", "Similarity, links and classes"],
  relations: ["Relation classifier", "What holds between two things"],
  links: ["Link predictor", "Missing facts, and the paths behind them"],
  questions: ["Questions", "How your users word their questions"],
  wordnet: ["WordNet", "Word senses"],
  images: ["Pictures", "From Wikimedia Commons or ImageNet"],
  conceptnet: ["ConceptNet", "Examples for classes"],
};
const STATES = { current: ["good", "ready"], stale: ["warn", "out of date"], damaged: ["bad", "damaged"] };
const SIZES = `SELECT ?graph (COUNT(*) AS ?triples) {
  { ?s ?p ?o } UNION { GRAPH ?graph { ?s ?p ?o } }
}
GROUP BY ?graph`;

const entry = (name, about, ...rest) => h("li", h("div", h("div.name", name), h("small", about)), h("div.row", rest));
const inGraph = (graph, pattern) => (graph ? `GRAPH ${written(iri(graph))} {\n  ${pattern}\n  }` : pattern);

function saver(place, parameters, name) {
  return attempt(place, async () => {
    if (!(await mayDownload())) return;
    const waiting = place.appendChild(h("div.notice", { role: "status" }, `Preparing ${name}…`));
    saveFile(await (await send(address("download", parameters))).blob(), name);
    waiting.remove();
  });
}

/** A button that asks first. `options(form)` gives what is sent to `path`. */
function remover(place, jobs, { verb, name, warning, path, options }) {
  const onclick = attempt(place, async () => {
    await requireAccess();
    const body = h("div.stack.close", warning());
    if (await ask(`${verb} “${name}”?`, body, verb, () => {}, "danger")) await jobs.start(path, options(body.closest("form")));
  });
  return !facts.readOnly && h("button.small.quiet", { onclick, "aria-label": `${verb} ${name}`, title: verb }, icon("trash"));
}

function tableRemover(table, hasDecisions, place, jobs) {
  const option = (value, words) => h("label", h("input", { type: "radio", name: "decisions", value, checked: value === "keep" }), " ", words);
  const warning = () => [
    h("p", `Its ${plural(table.rows, "row")}, and all that was derived from them, will be gone for good.`),
    hasDecisions && [option("keep", "Keep its decisions: they hold for their names, and teach the linker"), option("drop", "Drop its decisions, unless another table has the name")],
  ];
  const options = (form) => ({ name: table.name, graph: table.graph ?? "default", decisions: form.elements.decisions?.value ?? "keep" });
  return remover(place, jobs, { verb: "Remove", name: table.name, warning, path: "table/remove", options });
}

function graphWarning({ graph, triples }, tables) {
  const names = tables.filter((table) => table.graph === graph).map(({ name }) => `“${name}”`);
  const withTables = names.length ? `, with the ${names.length > 1 ? "tables" : "table"} ${names.join(", ")}` : "";
  return h("p", `Its ${plural(triples, "triple")} will be gone for good${withTables}, and all that was derived from them. Download them first if you may need them.`);
}

function rowsQuery({ graph, rowType }) {
  return `SELECT ?row ?concept ?class {
  ${inGraph(graph, `?row a ${written(iri(rowType))}`)}
  OPTIONAL { GRAPH foodkg:enrichment { ?row skos:closeMatch ?concept } }
  OPTIONAL { GRAPH foodkg:enrichment { ?row foodkg:inClass ?class } }
}
LIMIT 1000`;
}

export function tableCard({ tables, review }, jobs) {
  const trouble = h("div");
  const line = (table) => {
    const which = { table: table.name, graph: table.graph ?? "default" };
    const save = ([words, format, ending]) => [words, saver(trouble, { ...which, format }, `${table.name}.${ending}`)];
    const about = `${plural(table.rows, "row")}, ${plural(table.columns.length, "column")}${table.graph ? `, in ${table.graph}` : ""}`;
    return entry(
      table.name,
      about,
      table.newRows > 0 && h("span.badge.warn", `${plural(table.newRows, "row")} not enriched`),
      h("a.button.small.quiet", { href: href("query", { text: rowsQuery(table) }) }, "See rows"),
      downloadMenu(TABLE_FORMATS.map(save)),
      tableRemover(table, review.decisions > 0, trouble, jobs),
    );
  };
  return tables.length > 0 && card("Your tables", { hint: "A download has your rows in their order, with the new columns." }, trouble, h("ul.entries", tables.map(line)));
}

export function matchCard({ matches }) {
  const trouble = h("div");
  const line = ({ source, target, source_name: from, target_name: to, outcomes }) => {
    const save = ([words, format, ending]) => [words, saver(trouble, { table: source, target, format }, `${from}-to-${to}.${ending}`)];
    const about = `${number(outcomes.Linked)} matched, ${number(outcomes.Unsure)} unsure, ${number(outcomes.Unmatched)} with no match`;
    return entry(`${from} → ${to}`, about, h("a.button.small.quiet", { href: href("review", { target }) }, "Review"), downloadMenu(TABLE_FORMATS.map(save)));
  };
  return matches.length > 0 && card("Matches", { hint: "A download joins each row to the one that it matches." }, trouble, h("ul.entries", matches.map(line)));
}

export function graphCard({ graphs, tables, matches }, jobs) {
  const own = { ...OWN_GRAPHS, ...Object.fromEntries(matches.map((one) => [one.graph, [`Matches to ${one.target_name}`, "What matching proposed."]])) };
  const trouble = h("div");
  const saves = (formats, name, which) => formats.map(([words, format]) => [words, saver(trouble, { ...which, format }, `${name}.${format}`)]);
  const line = ({ graph, triples }) => {
    const [name, about] = graph ? (own[graph] ?? [graph, "A context graph"]) : ["Default graph", "What was loaded without a context graph."];
    const which = { graph: graph ?? "default" };
    const removal = { verb: "Delete", name, warning: () => (graph in own ? h("p", RESULTS_WARNING) : graphWarning({ graph, triples }, tables)), path: "graph/remove", options: () => which };
    return entry(
      name,
      about,
      h("span.number.muted", plural(triples, "triple")),
      downloadMenu(saves([...GRAPH_FORMATS, ...DATASET_FORMATS.slice(0, 2)], graph ? nameOf(iri(graph)) : "default", which)),
      !facts.bookkeeping.includes(graph) && remover(trouble, jobs, removal),
    );
  };
  const filled = graphs.filter(({ graph, triples }) => graph || triples);
  const total = graphs.reduce((sum, { triples }) => sum + triples, 0);
  const head = { query: SIZES, hint: `${number(total)} triples in all.`, actions: downloadMenu(saves(DATASET_FORMATS, "store", {}), "Everything") };
  return filled.length > 0 && card("Graphs", head, trouble, h("ul.entries", filled.map(line)));
}

export function modelCard(models, jobs, isTrained, trouble) {
  const canTrain = (training) => training === "vectors" || isTrained;
  const line = ({ name, state, command, training, trained }) => {
    const [title, purpose = ""] = MODELS[name] ?? [capital(name)];
    const when = trained ? `. ${moment(trained)}` : "";
    const train = h("button.small", { disabled: !canTrain(training) || jobs.isRunning(), "aria-label": `Train the ${title.toLowerCase()}`, onclick: attempt(trouble, () => jobs.start("train", { name: training })) }, "Train");
    const supply = state !== "current" && !facts.readOnly && (training ? train : prose(`\`${command}\``));
    const [tone, word] = STATES[state] ?? [];
    return entry(title, purpose + when, word ? h(`span.badge.${tone}`, word) : !supply && h("span.badge", "absent"), supply);
  };
  return card("Models", {}, trouble, models ? h("ul.entries", models.map(line)) : h("div.body", h("div.skeleton")));
}
