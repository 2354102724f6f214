// Review: what enrichment proposed, least sure first.

import { h, fill } from "../lib/dom.js";
import { facts, recall, remember } from "../lib/facts.js";
import { go, href, setTitle } from "../lib/router.js";
import { number, plural } from "../lib/words.js";
import { choice } from "../data/options.js";
import { emptyState, heading } from "../parts/notices.js";
import { card } from "../parts/panel.js";
import { outboxState } from "./outbox.js";
import { Pages } from "./pages.js";
import { queue } from "./queue.js";

const STEPS = { links: "Links", classes: "Classes", relations: "Relations", predictions: "Predictions", duplicates: "Duplicates" };
const VIEWS = { unsure: "Unsure", sure: "In use", unmatched: "Unmatched", decided: "Decided" };
const HINTS = {
  unsure: "They are not used until you accept them.",
  sure: "Sure enough to be used. Reject what is wrong.",
  unmatched: "These have no link. You can give them one.",
  decided: "They hold for their names, in every table.",
};
const KEYS = [["↑ ↓", "move"], ["A", "accept"], ["1–9", "pick a candidate"], ["F", "find another"], ["R", "reject"], ["N", "nothing fits"], ["P", "accept the page"], ["W", "withdraw"], ["U", "undo"]];
const FILTERS = ["target", "table", "graph", "search"];
const TYPING_MILLISECONDS = 200;

const filled = (place) => Object.entries(place).filter(([, value]) => value);
const addressOf = (place) => href("review", filled(place));

function switcher(label, names, key, place) {
  const tab = ([value, name]) => h("a", { href: addressOf({ ...place, [key]: value }), "aria-current": value === place[key] && "page" }, name);
  return h("nav.segments", { "aria-label": label }, Object.entries(names).map(tab));
}

/** A list of other places to go to, each as [name, what differs from this place]. */
function filter(label, choices, place) {
  const isChosen = ([, changes]) => Object.entries(changes).every(([key, value]) => place[key] === value || (key === "graph" && !place.graph));
  const select = choice(label, choices.map(([name], at) => [at, name]), choices.findIndex(isChosen));
  select.ariaLabel = label;
  select.onchange = () => go("review", filled({ ...place, ...choices[select.value][1] }));
  return select;
}

function filters({ tables, matches }, place) {
  const ofTables = tables.map(({ name, graph }) => [graph ? `${name} (${graph})` : name, { table: name, graph: graph ?? "default" }]);
  const ofTargets = [...Map.groupBy(matches, ({ target }) => target)].map(([target, [one]]) => [`Matches to ${one.target_name}`, { target }]);
  return [
    matches.length > 0 && filter("Target", [["Links to the vocabulary", { target: "" }], ...ofTargets], place),
    tables.length > 1 && filter("Table", [["All tables", { table: "", graph: "" }], ...ofTables], place),
  ];
}

function nothing({ isEnriched }, place) {
  if (place.search) return emptyState("search", "No such name", "No name in this list has those words. It may be in one of the other lists.");
  if (!isEnriched) {
    const start = h("a.button.primary", { href: href("data") }, "Go to Data");
    return emptyState("review", "Nothing to review yet", "Add a table and enrich it. The proposals then appear here, least sure first.", start);
  }
  if (["relations", "predictions"].includes(place.step) && place.show !== "decided") {
    return emptyState("review", "Nothing here", `No ${place.step} are in this list. Enrich proposes them only if its options ask for that step, or for all.`);
  }
  if (place.show !== "unsure") return emptyState("review", "Nothing here", `No ${place.step} are in this list.`);
  const more = h("a.button", { href: addressOf({ ...place, show: "sure" }) }, "Check those in use");
  return emptyState("check", `No unsure ${place.step}`, "Nothing here waits for your decision.", more, h("a.button.primary", { href: href("data") }, "Download your table"));
}

function progress({ left, precision: measured }, { step }) {
  const waiting = `Left to decide: ${plural(left.questions, "unsure question")}, for ${plural(left.rows, "row")}.`;
  if (step !== "links" || !measured) return waiting;
  const [share, low, high] = [measured.precision, measured.low, measured.high].map((value) => value.toFixed(2));
  return `${waiting} Of the links in use, ${number(measured.right)} of ${number(measured.reviewed)} reviewed were right: a precision of ${share} (95% interval ${low} to ${high}).`;
}

function savingState() {
  const { unsaved, disputed, failure } = outboxState();
  return disputed.length || (unsaved && failure) ? "Not saved" : unsaved ? "Saving…" : "All decisions saved";
}

export default async function reviewPage(parameters, signal) {
  setTitle("Review");
  const known = (name, names) => (Object.hasOwn(names, parameters.get(name)) ? parameters.get(name) : Object.keys(names)[0]);
  const steps = parameters.get("target") ? { links: "Matches" } : STEPS;
  const step = known("step", steps);
  const views = Object.fromEntries(Object.entries(VIEWS).filter(([name]) => name !== "unmatched" || step === "links"));
  const place = { step, show: known("show", views), ...Object.fromEntries(FILTERS.map((name) => [name, parameters.get(name) ?? ""])) };
  const pages = new Pages(place, signal);
  await pages.first();
  // With nothing enriched, the matches are all that there is to review.
  if (!place.target && !pages.reply.isEnriched && pages.reply.matches.length) location.replace(addressOf({ ...place, target: pages.reply.matches[0].target }));

  const [tabs, summary, trouble, empty, count] = [h("div.row.filters"), h("span"), h("div"), h("div"), h("span")];
  const [state, remark] = [h("span.muted", { role: "status" }), h("span.muted", { role: "status" })];
  const { list, inHand, draw, turn, undo, acceptPage } = queue(pages, { onChange, trouble, signal });
  const button = (name, onclick) => h("button.small", { onclick }, name);
  const [previous, next] = [button("Previous", () => turn("previous")), button("Next", () => turn("next"))];
  const acceptAll = !facts.readOnly && ["unsure", "sure"].includes(place.show) && button("Accept the page", acceptPage);
  const title = place.show === "sure" ? `${steps[step]} in use` : `${VIEWS[place.show]} ${place.show === "unmatched" ? "names" : steps[step].toLowerCase()}`;
  const pager = h("div.row.pager", acceptAll, h("div.row", previous, next));
  const desk = h("div.review", card(title, { query: pages.reply.query, hint: [count, HINTS[place.show]] }, list, pager), inHand);

  function onChange(news) {
    const { reply, items } = pages;
    fill(summary, reply.isEnriched ? progress(reply, place) : "What enrichment proposed, least sure first.");
    fill(count, `${number(reply.total)} in this list${reply.following ? `, ${number(reply.following)} after this page` : ""}. `);
    fill(state, savingState());
    if (news !== undefined) fill(remark, news);
    previous.disabled = pages.isFirst;
    next.disabled = pages.isFirst && !reply.following && reply.total >= items.length;
    desk.hidden = !items.length;
    fill(empty, !items.length && nothing(reply, place));
  }

  function drawTabs() {
    fill(tabs, switcher("What to review", steps, "step", place), switcher("Which of them", views, "show", place));
  }

  let typing;
  const search = h("input", { type: "search", value: place.search, placeholder: "Search names", "aria-label": "Search these names" });
  search.oninput = () => {
    place.search = search.value;
    history.replaceState(null, "", addressOf(place));
    drawTabs();
    clearTimeout(typing);
    typing = setTimeout(() => turn("first"), TYPING_MILLISECONDS);
  };
  search.onkeydown = ({ key }) => ["Enter", "ArrowDown"].includes(key) && list.focus();
  const reviewer = h("input", { value: recall("reviewer"), oninput: () => remember("reviewer", reviewer.value.trim()) });
  const keys = h("div.keys", (facts.readOnly ? KEYS.slice(0, 1) : KEYS).map(([key, does]) => h("span", h("kbd", key), " ", does)));
  drawTabs();
  draw();
  return h(
    "div.stack",
    heading("Review", summary),
    tabs,
    h("div.row.narrowing", search, filters(pages.reply, place), !facts.readOnly && [h("label.row.muted", "Your name", reviewer), h("div.row.saving", remark, state, h("button", { onclick: undo }, "Undo"))]),
    trouble,
    desk,
    empty,
    keys,
  );
}
