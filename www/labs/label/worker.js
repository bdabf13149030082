// What the labeller runs in a worker. Each call is short, so the page can drop work that a new stroke has outdated.

import { canReadBlobs, hostFile } from "../../api/images/host.js";
import { readFirstPage } from "../../api/images/read.js";
import { bindings, compiled } from "../../api/init.js";
import { fileKey } from "./pairing.js";

/** @import { ArchiveHandle, CacheHandle, MasksHandle, PlanesHandle, SegmenterHandle, LabelImageHandle, TrainingHandle, Viewed } from "#wasm" */
/** @import { Entry, Source } from "./state.js" */

/** The same strokes always give the same model, so Undo brings back the picture as it was. */
const SEED = 1;
/** Training answers the page after about this many milliseconds, so that its curve moves. */
const TRAINING_MS = 30;
const IS_MODEL = /\.model$/i;

/**
 * Opens a file as the engine takes it.
 * @param {File} file
 */
async function hosted(file) {
  const source = canReadBlobs ? file : new Uint8Array(await file.arrayBuffer());
  const host = { ...hostFile(source), name: file.name };
  const handle = new (bindings().FileHandle)(host);
  try {
    return { host, isImage: handle.isFrame(), needsBrowser: handle.browserFormat() !== undefined };
  } finally {
    handle.free();
  }
}

/** @param {File} file */
const readModel = async (file) => new (bindings().SegmenterHandle)(new Uint8Array(await file.arrayBuffer()));

class Session {
  /** @type {Map<string, LabelImageHandle>} The images that are painted, and the one that shows. */
  #images = new Map();
  /** @type {{ key: string, planes: PlanesHandle } | undefined} The last file, whose pages may be many. */
  #open;
  /** @type {{ ids: string[], handle: MasksHandle, labelCount: number } | undefined} */
  #masks;
  /** @type {TrainingHandle | undefined} */
  #training;
  /** @type {SegmenterHandle | undefined} */
  #model;
  /** @type {ArchiveHandle | undefined} */
  #archive;
  /** @type {CacheHandle | undefined} */
  #cache;

  /**
   * What a file is: so many images, a model with these names, or neither. Throws if it is damaged.
   * @param {File} file
   * @returns {Promise<{ planes: number, names?: string[] }>}
   */
  async inspect(file) {
    if (IS_MODEL.test(file.name)) {
      const model = await readModel(file).catch((cause) => {
        throw new Error(`Cannot read ${file.name}: ${cause.message}`, { cause });
      });
      const names = model.names();
      model.free();
      return { planes: 0, names };
    }
    const { host, isImage, needsBrowser } = await hosted(file);
    if (!isImage || needsBrowser) return { planes: Number(isImage) };
    const handle = new (bindings().PlanesHandle)(host);
    const planes = handle.count();
    handle.free();
    return { planes };
  }

  /**
   * Reads the masks of some entries, and gives how many labels they need. Throws if they are not masks of those images.
   * @param {Entry[]} entries
   */
  async checkMasks(entries) {
    await this.#readMasks(entries);
    for (const entry of entries.filter(({ mask }) => mask)) (await this.#painted(entry)).image.forgetLabels();
    return this.#masks?.labelCount ?? 0;
  }

  /**
   * Makes an entry the one that shows, and gives its size.
   * @param {Entry} shown
   * @param {Entry[]} painted
   */
  async show(shown, painted) {
    const kept = new Set([shown, ...painted].map(({ id }) => id));
    for (const [id, image] of this.#images) if (!kept.has(id)) (image.free(), this.#images.delete(id));
    await this.#readMasks(painted);
    const [width, height, bands] = (await this.#painted(shown)).image.shape();
    return { id: shown.id, width, height, bands, colours: bindings().labelColours() };
  }

  /**
   * Begins to train if two labels are painted, or takes a saved model if none is. Gives the labels that are painted.
   * @param {Entry[]} painted
   * @param {File | null} saved
   */
  async begin(painted, saved) {
    this.#training?.free();
    this.#training = undefined;
    this.#setModel(undefined);
    await this.#readMasks(painted);
    const used = [];
    for (const entry of painted) used.push({ entry, ...(await this.#painted(entry)) });
    const labels = [...new Set(used.flatMap(({ present }) => [...present]))];
    if (labels.length >= 2) {
      const examples = used.filter(({ present }) => present.length > 0);
      const odd = examples.find(({ image }) => image.shape()[2] !== examples[0].image.shape()[2]);
      if (odd) {
        const [one, other] = [examples[0], odd].map(
          ({ entry, image }) => `${entry.path} has ${image.shape()[2]}`,
        );
        throw new Error(`Painted images must have the same count of bands, but ${one} and ${other}.`);
      }
      const all = new (bindings().PaintedHandle)();
      for (const { image } of examples) all.add(image);
      this.#training = all.train(SEED, this.#features);
    } else if (saved && labels.length === 0) this.#setModel(await readModel(saved));
    else for (const image of this.#images.values()) image.forgetLabels();
    return { labels, isTraining: this.#training !== undefined, hasModel: this.#model !== undefined };
  }

  /** Trains a little further. There is a new model at the draft, and at the end. */
  train() {
    const training = /** @type {TrainingHandle} */ (this.#training);
    const end = performance.now() + TRAINING_MS;
    const reports = [];
    let progress;
    do if ((progress = training.advance())) reports.push(progress);
    while (progress && !training.hasDraft() && performance.now() < end);
    const isNew = !progress || training.hasDraft();
    if (isNew) this.#setModel(training.model());
    if (!progress) (training.free(), (this.#training = undefined));
    return { reports, isTraining: progress !== undefined, isNew };
  }

  /** @type {(id: string, x: number, y: number) => void} */
  startLabelling(id, x, y) {
    this.#images.get(id)?.startLabelling(this.#trained, x, y);
  }

  /** Gives how many tiles are left. @param {string} id */
  labelTile(id) {
    return this.#images.get(id)?.labelTile(this.#trained, this.#features) ?? 0;
  }

  /**
   * @param {string} id
   * @param {Parameters<LabelImageHandle["picture"]>[0]} layer
   * @param {Viewed} viewed
   */
  picture(id, layer, viewed) {
    const pixels = this.#images.get(id)?.picture(layer, viewed);
    return pixels && createImageBitmap(pixels);
  }

  /** @param {Source} source */
  doubt(source) {
    return this.#using(source, (image) => image.doubt(this.#trained));
  }

  beginArchive() {
    this.#archive?.free();
    this.#archive = bindings().ArchiveHandle.create();
  }

  /** @param {Source} source */
  addLabels(source) {
    return this.#using(source, (image) => this.#archive?.label(image, this.#trained));
  }

  /** @type {(name: string, stem: string | undefined) => void} With no stem, the file is left out. */
  endFile(name, stem) {
    this.#archive?.endFile(name, stem);
  }

  /** @type {(entry: Entry, stem: string) => Promise<void>} */
  async addPaint(entry, stem) {
    this.#archive?.addPaint(stem, (await this.#painted(entry)).image);
  }

  /** @type {(name: string, blob: Blob) => Promise<void>} */
  async addFile(name, blob) {
    this.#archive?.add(name, new Uint8Array(await blob.arrayBuffer()));
  }

  /** @param {string[]} names */
  table(names) {
    this.#trained.rename(names);
    return this.#archive?.table(this.#trained) ?? "";
  }

  /** @param {string[]} names */
  savedModel(names) {
    this.#trained.rename(names);
    return new Blob([/** @type {Uint8Array<ArrayBuffer>} */ (this.#trained.save())], {
      type: "application/json",
    });
  }

  endArchive() {
    return new Blob([/** @type {Uint8Array<ArrayBuffer>} */ (this.#archive?.finish())], {
      type: "application/zip",
    });
  }

  free() {
    const handles = [this.#open?.planes, this.#masks?.handle, this.#training, this.#model, this.#archive];
    for (const handle of [...this.#images.values(), ...handles, this.#cache]) handle?.free();
  }

  get #features() {
    return (this.#cache ??= bindings().CacheHandle.create());
  }

  get #trained() {
    if (!this.#model) throw new Error("Paint at least two labels first.");
    return this.#model;
  }

  /** @param {SegmenterHandle | undefined} model */
  #setModel(model) {
    this.#model?.free();
    this.#model = model;
  }

  /** The caller frees it. @param {Source} source */
  async #read(source) {
    const { file, plane } = source;
    if (plane === 0 || this.#open?.key !== fileKey(source)) {
      const { host, needsBrowser } = await hosted(file);
      if (needsBrowser) return new (bindings().LabelImageHandle)(await readFirstPage(file, "colour"));
      const planes = new (bindings().PlanesHandle)(host);
      this.#open?.planes.free();
      this.#open = { key: fileKey(source), planes };
    }
    return this.#open.planes.read(plane);
  }

  /**
   * @template Result
   * @param {Source} source
   * @param {(image: LabelImageHandle) => Result} work
   */
  async #using(source, work) {
    const image = await this.#read(source);
    try {
      return work(image);
    } finally {
      image.free();
    }
  }

  /** An entry's image with its mask and its strokes, and the labels that those have. @param {Entry} entry */
  async #painted(entry) {
    const image = this.#images.get(entry.id) ?? (await this.#read(entry));
    this.#images.set(entry.id, image);
    if (entry.mask && this.#masks) image.useMask(this.#masks.handle, this.#masks.ids.indexOf(entry.mask.id));
    else image.forgetMask();
    return { image, present: image.paint(entry.strokes) };
  }

  /** @param {Entry[]} entries */
  async #readMasks(entries) {
    const masks = entries.flatMap(({ mask }) => mask ?? []);
    const ids = masks.map(({ id }) => id);
    if (String(ids) === String(this.#masks?.ids)) return;
    this.#masks?.handle.free();
    const read = (this.#masks = { ids: ["unread"], handle: new (bindings().MasksHandle)(), labelCount: 0 });
    for (const mask of masks) await this.#using(mask, (image) => read.handle.add(mask.path, image));
    Object.assign(read, { labelCount: read.handle.read(), ids });
  }
}

/** @typedef {{ [Name in keyof Session]: Session[Name] }} Calls */

export class Service {
  #session = new Session();
  /** @type {Promise<unknown>} */
  #queue = Promise.resolve();

  start = compiled;

  /**
   * Calls a method of the session. Reading is asynchronous, so calls take turns.
   * @param {keyof Calls} name
   * @param {unknown[]} args
   */
  call(name, args) {
    const result = this.#queue.then(() => Reflect.apply(this.#session[name], this.#session, args));
    this.#queue = result.catch(() => {});
    return result;
  }

  free() {
    this.#session.free();
  }
}
