// The package's functions. They are thin, and touch no DOM.

export { checkRule } from "./coursework.js";
export { createCrf } from "./crf.js";
export { createGraph, readGraph } from "./graph.js";
export { align, fitLandmarks, mapPoints, register } from "./align.js";
export { warp } from "./warp.js";
export { readImage, readImages } from "./images/read.js";
export { writeImage } from "./images/write.js";
export { init } from "./init.js";
export { loadSegmenter, trainSegmenter } from "./labelling.js";
export { createRace } from "./race.js";
export { segment } from "./segment.js";
export { registerStack, warpStack } from "./stack.js";
export { writeTransform } from "./write-transform.js";
export { study, tune } from "./study.js";
export { readTable } from "./table.js";

/** @typedef {import("#config").Config} Config */
/** @typedef {import("#config").Problem} Problem */
/** @typedef {import("#config").Optimizer} Optimizer */
/** @typedef {import("./race.js").Race} Race */
/** @typedef {import("./crf.js").Crf} Crf */
/** @typedef {import("./crf.js").CrfData} CrfData */
/** @typedef {import("./graph.js").Graph} Graph */
/** @typedef {import("#config").GraphSpec} GraphSpec */
/** @typedef {import("./labelling.js").Segmenter} Segmenter */
/** @typedef {import("./table.js").Table} Table */
/** @typedef {import("./types.js").Run} Run */
/** @typedef {import("./traces.js").Trace} Trace */
/** @typedef {import("./study.js").StudyResult} StudyResult */
/** @typedef {import("./types.js").Refusal} Refusal */
/** @typedef {import("./study.js").TuneResult} TuneResult */
/** @typedef {import("./align.js").Alignment} Alignment */
/** @typedef {import("./align.js").AlignOptions} AlignOptions */
/** @typedef {import("./align.js").Matrix} Matrix */
/** @typedef {import("./images/image.js").Image} Image */
/** @typedef {import("./images/image.js").ImageInput} ImageInput */
