// What the shell asks of a lab. Each folder of www/labs gives one or more, and www/labs/index.js lists them.

/** @import { App, Race } from "./app.js" */

/**
 * @typedef {object} Panel A way to look at a race, beside its picture.
 * @property {string} name
 * @property {(race: Race) => unknown} render
 * @property {(race: Race) => boolean} [isOffered] Whether the workbench has a tab for it. It does by default.
 * @property {Record<string, unknown>} [view] Options that it needs of the engine's view, while it shows.
 * @property {boolean} [isStill] Whether it stays the same while the race plays.
 * @property {boolean} [showsResult] Whether it would give a prediction away, as every still one does.
 * @property {boolean} [isTall] Whether it needs a lesson's whole height, so that the controls go under the picture.
 */

/**
 * @typedef {object} Lab
 * @property {string} key The `kind` of its problem, or the name of its page in the address.
 * @property {string} [name] That of its page, if it has one.
 * @property {string} [style] Its CSS.
 * @property {(race: Race) => unknown} [stage] Draws its picture of a race, to fill a box that the shell sizes.
 * @property {(app: App, theme: import("./draw/palette.js").Theme) => unknown} [page] Stands in place of the race.
 * @property {boolean} [isForInstructors] Whether its page is reached from Teach and Share, and not from the header.
 * @property {Record<string, unknown>} [view] The usual options of its `scene` and `view` in the engine.
 * @property {string[]} [controls] The settings that show when no lesson names any.
 * @property {(problem: any, isOffered: (key: string) => boolean) => string[]} [subject] The settings that say what
 *   the data are. A lesson's words go when one changes, unless the lesson offers a control for it.
 * @property {Record<string, Panel>} [panels]
 * @property {Record<string, { title: string, render: (race: Race) => unknown }>} [drawers]
 * @property {Record<string, (race: Race, entry: import("../api/types.js").Entry) => unknown>} [fields] Controls of
 *   its own, by the key of the setting, in place of the usual ones.
 * @property {(race: Race, racer: number, indices: number[]) => string[]} [shownWeights] Some of a run's `weights` as
 *   text, for a problem that has them.
 * @property {(race: Race) => unknown} [inside] What it adds to the look inside a step.
 * @property {(problem: any) => boolean} [hasOwnImages] Whether a problem holds pixels that no link may carry.
 * @property {(app: App) => boolean} [hasUnsavedWork] Whether its page holds something that the user made, and no file does.
 * @property {(app: App, files: File[]) => unknown} [receive] Takes files that are dropped or pasted on it.
 * @property {boolean} [receivesOtherFiles] Whether it also takes the files that the open lab does not.
 * @property {boolean} [receivesExperiments] Whether it also takes saved experiments and lessons, which otherwise open.
 */

export {};
