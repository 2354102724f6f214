// The page of one resource.

import { call, functions, select } from "../lib/api.js";
import { h, fill } from "../lib/dom.js";
import { href, setTitle } from "../lib/router.js";
import { expand, iri, packed } from "../lib/sparql.js";
import { byName, capital, nameOf, propertyName } from "../lib/words.js";
import { icon } from "../parts/icons.js";
import { attempt, note } from "../parts/notices.js";
import { panel } from "../parts/panel.js";
import { chips, definitions, evidence, meter, outsideLink, ranking, termLink } from "../parts/terms.js";
import { factList, definitionOf, nameList } from "./facts.js";
import { hierarchyOf } from "./hierarchy.js";
import { picturePanel } from "./pictures.js";
import * as queries from "./queries.js";
import { scored } from "./search.js";

const ADDED = new Map(
  Object.entries({
    "skos:closeMatch": "Linked to",
    "foodkg:inClass": "Class",
    "skos:relatedMatch": "Related concepts",
    "foodkg:similarTo": "Similar rows",
    "foodkg:duplicateOf": "Duplicate of",
  }).map(([name, words]) => [expand(name), words]),
);

function enrichmentList(rows) {
  const groups = Map.groupBy(rows, (row) => ADDED.get(row.property.value) ?? capital(propertyName(row.property)));
  const mark = ({ status }) => ({ Unsure: h("span.badge.warn", "unsure"), Accepted: h("span.badge.good", "accepted") })[status.value.split(":").at(-1)];
  const line = (row) => h("div.scored", h("span", termLink(row.value), " ", mark(row)), meter(row.score?.value));
  const names = [...new Set([...ADDED.values(), ...groups.keys()])].filter((name) => groups.has(name));
  return rows.length > 0 && definitions(names.map((name) => [name, groups.get(name).map(line)]));
}

function mentionList(rows) {
  const groups = [...Map.groupBy(rows, (row) => row.property.value).values()];
  const line = (group) => [`${capital(propertyName(group[0].property))} this`, chips(group.map((row) => row.subject).sort(byName), 12)];
  return rows.length > 0 && definitions(groups.map(line));
}

function predictionList(thing, rows) {
  const line = ({ property, value, score }) => {
    const place = h("div.why");
    const onclick = attempt(place, async () => {
      const { paths, isRule } = await call("evidence", { body: { subject: thing, property, value } });
      const remark = paths.length ? "No learned rule leads to it. This is the shortest path between the two:" : "No rule or path leads to it; only the model's vectors speak for it.";
      fill(place, !isRule && note(remark), paths.map((path) => h("p", evidence(path))));
    });
    return [[h("span.muted", propertyName(property)), " ", termLink(value), " ", h("button.link.aside", { onclick }, "why?"), place], score.value];
  };
  return rows.length > 0 && ranking(rows.map(line));
}

export default async function thingPage(parameters, signal) {
  const thing = iri(parameters.get("iri") ?? "");
  const asked = (title, query, show, more) => panel({ title, query: query(thing), show, signal, ...more });
  const first = [queries.facts(thing), queries.enrichment(thing), queries.labelled([thing])].map((query) => select(query, signal));
  const [declared, own, added, { rows: [{ term }] }] = await Promise.all([functions(), ...first]);
  const link = added.rows.find((row) => row.property.value === expand("skos:closeMatch") && row.status.value !== expand("foodkg:Unsure"));
  setTitle(nameOf(term));
  const trail = h("nav.trail", { "aria-label": "Broader concepts" });
  const types = own.rows.filter((row) => row.property.value === expand("rdf:type"));
  const head = h(
    "div.heading",
    h(
      "div",
      trail,
      h("h1", nameOf(term), term.qualifier && h("span.muted", ` (${term.qualifier})`), types.map((row) => h("span.badge", nameOf(row.value)))),
      definitionOf(own.rows),
      h("p.address", outsideLink(thing.value)),
    ),
    h(
      "div.row",
      h("a.button", { href: href("explore/map", { term: packed(thing) }) }, icon("map"), "Map"),
      h("a.button", { href: href("explore/compare", { one: packed(thing) }) }, icon("compare"), "Compare"),
    ),
  );
  const showHierarchy = (rows) => {
    const { ancestors, content } = hierarchyOf(thing, rows);
    fill(trail, ancestors.map((ancestor) => termLink(ancestor)));
    return content;
  };
  const main = [
    asked("Added by enrichment", queries.enrichment, enrichmentList, { load: () => added }),
    asked("Names", queries.facts, nameList, { load: () => own }),
    asked("Hierarchy", queries.hierarchy, showHierarchy),
    asked("Facts and relations", queries.facts, factList, { load: () => own, empty: !own.total && "The store says nothing about this." }),
    asked("Your rows", queries.linkedRows, (rows) => rows.length > 0 && chips(rows.map((row) => row.resource).sort(byName), 12), { hint: "Tied to this by enrichment." }),
    asked("Mentioned by", queries.mentions, mentionList),
  ];
  const side = [
    picturePanel(thing, link?.value ?? thing, own.rows, declared, signal),
    asked("Nearest neighbours", queries.nearest, scored, { hint: "The concepts closest in meaning.", empty: "The model cannot place this." }),
    asked("Predicted relations", queries.predictions, (rows) => predictionList(thing, rows), { hint: "Not in the store; the score is a probability.", empty: "Nothing is predicted." }),
  ];
  return [head, h("div.columns", h("div.stack", main), h("div.stack", side))];
}
