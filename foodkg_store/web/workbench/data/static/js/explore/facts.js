// A resource's own triples, as rows of (property, value), sorted into names, a definition and the rest.

import { h } from "../lib/dom.js";
import { expand } from "../lib/sparql.js";
import { byName, capital, nameOf, propertyName } from "../lib/words.js";
import { chips, definitions } from "../parts/terms.js";

const set = (...names) => new Set(names.map(expand));
const PREFERRED = set("skos:prefLabel", "skosxl:prefLabel", "rdfs:label");
const OBO = "http://purl.obolibrary.org/obo/";
const SYNONYMS = [`${OBO}IAO_0000118`, ...set("oboInOwl:hasExactSynonym")];
const NAMES = new Set([...PREFERRED, ...SYNONYMS, ...set("skos:altLabel", "skosxl:altLabel", "skos:hiddenLabel", "skosxl:hiddenLabel")]);
const DEFINITIONS = set("skos:definition", "rdfs:comment", "schema:description", "dcterms:description").add(`${OBO}IAO_0000115`);
const SHOWN_ELSEWHERE = new Set([...NAMES, ...set("rdf:type", "skos:broader", "skos:narrower", "rdfs:subClassOf")]);
const FIRST_LANGUAGES = 4;

const isEnglish = ({ lang }) => !lang || /^en\b/.test(lang);

function languageName(tag) {
  try {
    return tag ? new Intl.DisplayNames("en", { type: "language" }).of(tag) : "Name";
  } catch {
    return tag;
  }
}

function definitionRow(rows) {
  const found = rows.filter((row) => DEFINITIONS.has(row.property.value) && (row.value.type === "literal" || row.value.label));
  return found.find((row) => isEnglish(row.value)) ?? found[0];
}

export function definitionOf(rows) {
  const row = definitionRow(rows);
  return row && h("p.definition", capital(nameOf(row.value)));
}

export function nameList(rows) {
  const names = rows.filter((row) => NAMES.has(row.property.value) && row.value.type === "literal");
  if (new Set(names.map((row) => row.value.value)).size < 2) return null;
  names.sort((a, b) => isEnglish(b.value) - isEnglish(a.value) || PREFERRED.has(b.property.value) - PREFERRED.has(a.property.value));
  const lines = [...Map.groupBy(names, (row) => row.value.lang ?? "")].map(([lang, group]) => {
    const [first, ...others] = new Set(group.map((row) => row.value.value));
    return [languageName(lang), h("span", { lang, dir: "auto" }, first, h("span.muted", others.map((other) => ` · ${other}`)))];
  });
  const rest = lines.slice(FIRST_LANGUAGES);
  return [definitions(lines.slice(0, FIRST_LANGUAGES)), rest.length > 0 && h("details", h("summary", `${rest.length} more`), definitions(rest))];
}

export function factList(rows) {
  const definition = definitionRow(rows);
  const isNode = (row) => DEFINITIONS.has(row.property.value) && row.value.type !== "literal" && !row.value.label;
  const rest = rows.filter((row) => !SHOWN_ELSEWHERE.has(row.property.value) && row !== definition && !(definition && isNode(row)));
  const lines = [...Map.groupBy(rest, (row) => row.property.value).values()].map((group) => {
    const values = group.map((row) => row.value).sort(byName);
    const [resources, texts] = [true, false].map((wanted) => values.filter((value) => (value.type === "uri") === wanted));
    const plain = (value) => h("div.value", { dir: "auto" }, nameOf(value));
    return [capital(propertyName(group[0].property)), [resources.length > 0 && chips(resources, 12), texts.map(plain)]];
  });
  return lines.length > 0 && definitions(lines.sort(([a], [b]) => a.localeCompare(b)));
}
