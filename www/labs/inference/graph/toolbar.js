// Chooses the graph, and what is asked of it.

import { html, nothing } from "lit";
import { choices, filePicker, select } from "../../../ui/views/parts.js";
import { openFile, openGraph, openTask, taskOf } from "./actions.js";

/** @import { Race } from "../../../ui/app.js" */

const TASKS = [
  ["infer", "Probabilities"],
  ["decode", "Best state"],
  ["learn", "Learn tables"],
];

/** @param {Race} race */
export function toolbar({ app, config, setup }) {
  const isEditing = app.panel === "tables";
  const tables = html`<button
    aria-pressed=${isEditing}
    @click=${() => app.choose({ panel: isEditing ? otherPanel(app) : "tables" })}
  >
    ${app.canSet("graph") ? "Edit" : "Tables"}
  </button>`;
  if (!app.shows("data")) return html`<div class="row toolbar">${tables}</div>`;
  const { allowed } = setup.problemSheet.find(({ key }) => key === "graph") ?? {};
  const examples = allowed?.type === "choice" ? allowed.options.map(({ key, label }) => [key, label]) : [];
  const { graph } = /** @type {{ graph: unknown }} */ (config.problem);
  const chosen = typeof graph === "string" ? graph : "";
  const choose = async (/** @type {string} */ key) => {
    await openGraph(app, key);
    if (key.startsWith("new")) app.choose({ panel: "tables" });
  };
  return html`<div class="row toolbar">
    ${select("Graph", chosen ? examples : [["", "Your own graph"], ...examples], chosen, choose)}
    ${filePicker("Open…", ([file]) => openFile(app, file), { accept: ".bif,.uai,.gz,.json,.csv,.tsv" })}
    ${tables}
    ${app.canSet("task") ? choices("What is asked", TASKS, taskOf(config.problem), (task) => openTask(app, /** @type {any} */ (task))) : nothing}
  </div>`;
}

/** The panel that shows when the tables are put away. @param {Race["app"]} app */
const otherPanel = ({ lesson }) => (lesson?.panel && lesson.panel !== "tables" ? lesson.panel : "curves");
