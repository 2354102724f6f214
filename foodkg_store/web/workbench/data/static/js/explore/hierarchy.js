import { byName } from "../lib/words.js";
import { chips, definitions } from "../parts/terms.js";

/** From rows of (child, parent): one line of ancestors, top first, and the list of what lies above and below. */
export function hierarchyOf(thing, rows) {
  const named = rows.filter((row) => row.parent.type === "uri" && row.child.type === "uri");
  const upward = Map.groupBy(named, (row) => row.child.value);
  const parentsOf = (term) => (upward.get(term.value) ?? []).map((row) => row.parent).sort(byName);
  const line = [thing];
  for (let parent; (parent = parentsOf(line[0]).find((one) => !line.some(({ value }) => value === one.value))); ) line.unshift(parent);
  const children = named.filter((row) => row.parent.value === thing.value).map((row) => row.child).sort(byName);
  const lists = [["Broader", parentsOf(thing)], ["Narrower", children]].filter(([, terms]) => terms.length);
  return { ancestors: line.slice(0, -1), content: lists.length > 0 && definitions(lists.map(([name, terms]) => [name, chips(terms)])) };
}
