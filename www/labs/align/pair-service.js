// In a worker: the user's two images at full size. It aligns them, draws any part of them, and saves the result.

import { transfer } from "comlink";
import { align, fitLandmarks, mapPoints } from "../../api/align.js";
import { BlobSink } from "../../api/images/host.js";
import { alphaOf, withPlacementOf } from "../../api/images/image.js";
import { readFirstPage } from "../../api/images/read.js";
import { bindings } from "../../api/init.js";
import { createRace } from "../../api/race.js";
import { warp } from "../../api/warp.js";
import { stemOf } from "../../formats/names.js";
import { alignedFile, isTable, movedPoints, withStack } from "./files.js";

/** @import { Alignment, Matrix } from "../../api/align.js" */
/** @import { Image } from "../../api/images/image.js" */
/** @import { Named } from "./worker-link.js" */
/** @import { Region, State } from "./state.js" */

/** @typedef {(Named | null)[]} Files The fixed image's, then the moving one's. */
/** @typedef {{ id: number, name: string, image: Image, preview: import("#wasm").PreviewHandle }} Held */
/** @typedef {Awaited<ReturnType<PairService["describe"]>>} Facts */

/**
 * @typedef {object} Found
 * @property {Alignment} result
 * @property {string} [words] With a match: the motion in a sentence.
 * @property {{ matrix: Matrix, phrases: string }[]} guesses With no match: the motions to choose from, or the best.
 * @property {number[][][]} grid With a bend: the lines of a square grid, as the bend leaves them in the fixed image.
 */

/** Correlation can align a pair whose 1 − r is under this at the answer. Others need mutual information. */
const CORRELATES = 0.6;
/** The longer side of a thumbnail, in pixels. */
const THUMBNAIL_SIDE = 240;
/** That of the pictures on which landmarks are marked. */
const OVERVIEW_SIDE = 1280;
/** The cells along the longer side of the bent grid, and the points along each cell. */
const [GRID_CELLS, GRID_POINTS] = [16, 6];

export class PairService {
  /** @type {(Held | undefined)[]} */
  #held = [];

  /**
   * Reads a file, and keeps it for one side.
   * @param {Named} file
   * @param {number} side
   */
  async describe(file, side) {
    const { name, image, preview } = await this.#load(file, side);
    const { width, height, channels, bitDepth, pageCount, metadata } = image;
    const bands = channels - Number(alphaOf(image) !== null);
    const isColour = bands === 3 && metadata?.isRgb !== false;
    const isMap = Boolean(metadata?.placement?.geoTags);
    return {
      name,
      width,
      height,
      bands,
      isColour,
      isMap,
      bitDepth: metadata?.storedBits ?? bitDepth,
      pageCount,
      thumbnail: preview.thumbnail(THUMBNAIL_SIDE).picture,
    };
  }

  /**
   * @param {Files} files
   * @param {Pick<State, "model" | "start" | "startBend" | "isForced"> & { region: Region | null }} options
   * @param {(done: number) => void} report
   * @returns {Promise<Found>}
   */
  async align(files, { model, start, startBend, isForced, region }, report) {
    const [{ image: fixed }, { image: moving }] = await this.#both(files);
    const { width, height } = fixed;
    const unchecked = (/** @type {Matrix} */ matrix, /** @type {unknown} */ bend = null) =>
      /** @type {Alignment} */ (bindings().resultOfMatrix({ matrix, bend }, width, height));
    const onProgress = (/** @type {number} */ done) => void report(done);
    const result =
      start && isForced
        ? withPlacementOf(fixed, unchecked(start, startBend), moving)
        : align(fixed, moving, {
            model,
            start,
            onProgress,
            ...(region && { mask: maskOf(region, fixed) }),
          });
    const matrices = result.candidates.length > 1 ? result.candidates : result.best ? [result.best] : [];
    const guesses = result.matrix
      ? []
      : matrices.map((matrix) => ({ matrix, phrases: bindings().motionInWords(unchecked(matrix))[0] }));
    const words = result.matrix ? bindings().motionInWords(result)[1] : undefined;
    return { result, words, guesses, grid: result.bend ? bentGrid(result) : [] };
  }

  /**
   * @param {Files} files
   * @param {number[]} placement The moving image's shift from the fixed one's centre, its turn and its scale.
   * @returns {Promise<Matrix>}
   */
  async placed(files, [x, y, degrees, scale]) {
    const [fixed, moving] = await this.#both(files);
    return fixed.preview.placed(moving.preview, x, y, degrees, scale);
  }

  /**
   * The placement by hand that is nearest to `matrix`.
   * @param {Files} files
   * @param {Matrix} matrix
   */
  async placementOf(files, matrix) {
    const [fixed, moving] = await this.#both(files);
    return Array.from(fixed.preview.placementOf(moving.preview, matrix), (one) => Number(one.toPrecision(5)));
  }

  /** Both images, large enough to mark landmarks on. @param {Files} files */
  async overviews(files) {
    return (await this.#both(files)).map(({ preview }) => preview.thumbnail(OVERVIEW_SIDE).picture);
  }

  /**
   * @param {Files} files
   * @param {Pick<State, "model" | "landmarks">} marked
   */
  async fit(files, { model, landmarks }) {
    const [fixed, moving] = await this.#both(files);
    return fitLandmarks(fixed.image, moving.image, landmarks, { model });
  }

  /**
   * The pictures are large, so they reach the page as bitmaps, which it draws with no copying.
   * @param {Files} files
   * @param {Alignment | Matrix | { byHand: number[] }} motion
   * @param {number[]} window See `PreviewHandle.compare`.
   */
  async compare(files, motion, window) {
    const [fixed, moving] = await this.#both(files);
    const shown = "byHand" in motion ? await this.placed(files, motion.byHand) : motion;
    const pictures = fixed.preview.compare(moving.preview, shown, Float64Array.from(window));
    const bitmaps = {
      fixed: await createImageBitmap(pictures.fixed),
      moving: await createImageBitmap(pictures.moving),
      difference: await createImageBitmap(pictures.difference),
    };
    return transfer(bitmaps, Object.values(bitmaps));
  }

  /**
   * The moving image on the fixed one's pixels, with all that its file held, and so with all its pages.
   * @param {Files} files
   * @param {Alignment} result
   * @param {boolean} expand
   */
  async alignedImage(files, result, expand) {
    const [, { name, image }] = await this.#both(files);
    if (image.pageCount || image.missingPages)
      return this.carryOver(files, result, expand, /** @type {Named} */ (files[1]).file);
    const aligned = warp(image, result, { keepType: true, expand });
    return alignedFile({ name }, (sink) => bindings().writeImage(aligned, sink));
  }

  /**
   * Moves a table of the moving image's points, or every page of another file of its size, such as a mask.
   * @param {Files} files
   * @param {Alignment} result
   * @param {boolean} expand
   * @param {File} file
   */
  async carryOver(files, result, expand, file) {
    const [, { image: moving }] = await this.#both(files);
    const motion = onCanvas(result, moving, expand);
    if (isTable(file))
      return movedPoints(file, (...table) => bindings().movePoints(...table, motion, moving));
    return withStack([file], (stack) =>
      alignedFile(file, (sink) => stack.saveOnto(motion, moving, sink, () => {})),
    );
  }

  /**
   * @param {Files} files
   * @param {Alignment} result
   * @param {boolean} expand
   * @param {"json" | "itk" | "map"} format
   */
  async transformFile(files, result, expand, format) {
    const held = await this.#both(files);
    const [fixed, moving] = held.map(({ name, image: { width, height } }) => ({ name, width, height }));
    const [motion, sink] = [onCanvas(result, held[1].image, expand), new BlobSink()];
    const notes = { ...motion, fixed, moving };
    const { name, type } = bindings().writeTransform(motion, { format }, notes, stemOf(moving.name), sink);
    return { name, blob: sink.blob(type) };
  }

  /**
   * The pair as a problem to race on, which starts a few pixels from `matrix`.
   * @param {Files} files
   * @param {Matrix} matrix
   * @returns {Promise<import("#config").Problem>}
   */
  async problem(files, matrix) {
    const [first, second] = await this.#both(files);
    const { fixed, moving, model, found, start } = first.preview.forRace(second.preview, matrix);
    const problem = /** @type {const} */ ({ kind: "registration", images: { fixed, moving }, model });
    const trial = createRace({ problem: { ...problem, start: found }, optimizers: [{ kind: "sgd" }] });
    const [{ value }] = trial.measure();
    trial.free();
    return { ...problem, start, measure: value < CORRELATES ? "correlation" : "mutualInformation" };
  }

  free() {
    for (const held of this.#held.splice(0)) held?.preview.free();
  }

  /** @param {Files} files */
  async #both([fixed, moving]) {
    if (!fixed || !moving) throw new Error("Give two images first.");
    return [await this.#load(fixed, 0), await this.#load(moving, 1)];
  }

  /**
   * At most two images are held, so the one on that side goes before another is read.
   * @param {Named} file
   * @param {number} side
   */
  async #load({ id, file }, side) {
    if (this.#held[1 - side]?.id === id) this.#held = [this.#held[1], this.#held[0]];
    const known = this.#held[side];
    if (known?.id === id) return known;
    known?.preview.free();
    this.#held[side] = undefined;
    const image = await readFirstPage(file, "stored");
    return (this.#held[side] = {
      id,
      name: file.name,
      image,
      preview: new (bindings().PreviewHandle)(image),
    });
  }
}

/**
 * The motion onto the canvas of the saved image. Every other saved file goes by it too, so that they all agree.
 * @param {Alignment} result
 * @param {Image} moving
 * @param {boolean} expand
 * @returns {Alignment}
 */
const onCanvas = (result, moving, expand) => (expand ? bindings().expandedResult(result, moving) : result);

/**
 * @param {Region} region
 * @param {{ width: number, height: number }} image
 */
function maskOf({ box, isIgnored }, { width, height }) {
  const [left, top, right, bottom] = box.map((share, at) => Math.round(share * (at % 2 ? height : width)));
  const data = new Uint8Array(width * height).fill(Number(isIgnored));
  for (let y = top; y < bottom; y++) data.fill(Number(!isIgnored), y * width + left, y * width + right);
  return { width, height, data };
}

/** @param {Alignment} result */
function bentGrid(result) {
  const sides = [result.width, result.height];
  const spacing = Math.max(...sides) / GRID_CELLS;
  const ticks = (/** @type {number} */ axis, /** @type {number} */ step) =>
    Array.from({ length: Math.floor(sides[axis] / step) + 1 }, (_, k) => k * step - 0.5);
  // prettier-ignore
  const bendAlone = /** @type {Alignment} */ ({ ...result, matrix: [[1, 0, 0], [0, 1, 0], [0, 0, 1]] });
  return [0, 1].flatMap((axis) =>
    ticks(axis, spacing).map((at) => {
      const line = ticks(1 - axis, spacing / GRID_POINTS).map((along) =>
        axis === 0 ? [at, along] : [along, at],
      );
      return mapPoints(bendAlone, line, { inverse: true });
    }),
  );
}
