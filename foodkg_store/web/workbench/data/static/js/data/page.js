// Data: add files, train, enrich, and download.

import { call, forgetFunctions } from "../lib/api.js";
import { h, fill } from "../lib/dom.js";
import { facts } from "../lib/facts.js";
import { setTitle } from "../lib/router.js";
import { emptyState, heading, problem } from "../parts/notices.js";
import { graphCard, matchCard, modelCard, tableCard } from "./holdings.js";
import { jobWatcher } from "./job.js";
import { steps } from "./steps.js";
import { uploader } from "./upload.js";

function introduction(isEmpty) {
  if (facts.readOnly) return heading("Data", "This server is read-only: you can explore, query and download, but change nothing.");
  if (isEmpty) return heading("Welcome to FoodKG Store", "The store is empty. Start with a vocabulary, then add a table of your own to link to it.");
  return heading("Data", "From a spreadsheet to a linked, classified graph in three steps.");
}

export default async function dataPage(_, signal) {
  setTitle("Data");
  const [head, progress, held, modelPlace, trouble] = [h("div.stack"), h("div"), h("div.stack"), h("div"), h("div")];
  const jobs = jobWatcher((job) => (job?.state === "running" ? drawModels() : refresh(job).catch(fail)), signal);
  const { zone, place } = facts.readOnly ? {} : uploader(jobs, () => overview.tables, signal);
  const fail = (error) => fill(trouble, problem(error));
  // The models' states come late. What was ticked or has failed by then must not go with the old cards.
  const [offline, modelTrouble] = [h("input", { type: "checkbox" }), h("div")];
  let overview, models;

  function drawModels() {
    if (!facts.readOnly) fill(progress, steps(overview, models?.find(({ name }) => name === "vectors"), jobs, { zone, trouble, offline }));
    fill(modelPlace, overview.hasData && modelCard(models, jobs, overview.isTrained, modelTrouble));
  }

  async function refresh(job) {
    forgetFunctions();
    overview = await call("overview", { signal });
    const isEmpty = !overview.hasData;
    fill(trouble);
    fill(head, introduction(isEmpty), isEmpty && facts.readOnly && emptyState("data", "The store is empty", "Nothing was loaded into this server's data folder."));
    fill(held, tableCard(overview, jobs), matchCard(overview), graphCard(overview, jobs));
    if (job?.kind === "train") models = undefined;
    drawModels();
    // Telling whether a model is out of date means reading the whole vocabulary, so the page does not wait for it.
    call("models", { signal }).then((found) => ((models = found), drawModels()), fail);
  }

  await refresh();
  jobs.resume();
  return h("div.stack", head, trouble, progress, jobs.element, place, h("div.columns", held, modelPlace));
}
