// The reader's own CRF data: a painted shape, or images with their masks; and a new image to label.

/** The side of a painted shape, in pixels. */
export const SIDE = 32;

export class TrainingData {
  /** The label of each painted pixel. It is replaced on each stroke. */
  shape = new Uint8Array(SIDE * SIDE).fill(1);
  brush = 0;
  /** Where the keyboard paints. */
  cursor = [SIDE / 2, SIDE / 2];
  /** @type {{ images: File[], masks: File[] }} */
  files = { images: [], masks: [] };
  /** @type {{ data: unknown, palette: number[][] } | undefined} What was last read from them. */
  loaded;
  /** @type {(Awaited<ReturnType<typeof import("./worker.js").labelFile>> & { name: string }) | undefined} */
  labelled;
  isBusy = false;
  error = "";

  #app;
  #changed;

  /** @param {import("../../ui/app.js").App} app */
  constructor(app) {
    this.#app = app;
    this.#changed = app.changed;
  }

  /** The masks' value for each label, while their data is the one in use. */
  get palette() {
    const problem = this.#app.experiment.config.problem;
    return problem?.kind === "crf" && problem.data === this.loaded?.data ? this.loaded?.palette : undefined;
  }

  /**
   * Moves the brush, and paints along the way if it is down.
   * @param {number[]} to
   * @param {boolean} isDown
   */
  moveBrush(to, isDown) {
    const [from, within] = [
      this.cursor,
      (/** @type {number} */ at) => Math.max(0, Math.min(SIDE - 1, Math.floor(at))),
    ];
    this.cursor = to.map(within);
    if (isDown) this.shape = this.shape.slice();
    for (let part = 0; isDown && part <= SIDE; part++) {
      const [x, y] = from.map((at, axis) => Math.round(at + ((this.cursor[axis] - at) * part) / SIDE));
      for (const row of [y - 1, y, y + 1].map(within))
        this.shape.fill(this.brush, row * SIDE + within(x - 1), row * SIDE + within(x + 1) + 1);
    }
    this.#changed();
  }

  /** @param {Partial<Pick<TrainingData, "brush" | "shape">>} choices */
  choose(choices) {
    Object.assign(this, choices);
    this.#changed();
  }

  useShape() {
    return this.#attempt(async () => {
      if (new Set(this.shape).size < 2)
        throw new Error("Paint something first: with one label there is nothing to learn.");
      await this.#use({ data: { width: SIDE, height: SIDE, shape: [...this.shape] } });
    });
  }

  /**
   * Takes the images or the masks, and trains on them once both are there.
   * @param {"images" | "masks"} role
   * @param {File[]} files
   */
  pick(role, files) {
    const { images, masks } = (this.files = { ...this.files, [role]: files });
    return this.#attempt(async () => {
      if (images.length === 0 || masks.length === 0) return;
      const loaded = await this.#app.runner.call(
        (session) => session.ask("crf", "readTrainingData", images, masks),
        false,
      );
      if (await this.#use({ data: loaded.data, heldOut: undefined })) this.loaded = loaded;
    });
  }

  /** @param {File} file */
  label(file) {
    return this.#attempt(async () => {
      const [{ config, player }, { racer }] = [this.#app.runner, this.#app.choices];
      if (config?.problem.kind !== "crf") return;
      if (player.frame?.runs[racer].iteration === 0)
        throw new Error("This racer has learnt nothing yet. Press Play first.");
      // In a drawn data set, a pixel is its label plus noise.
      const isLoaded = typeof config.problem.data === "object" && "observed" in config.problem.data;
      const job = {
        racer,
        file,
        white: isLoaded ? 1 : (config.problem.labelCount ?? 2) - 1,
        palette: this.palette,
      };
      this.labelled = {
        ...(await this.#app.runner.call((session) => session.ask("crf", "labelFile", job), false)),
        name: file.name,
      };
    });
  }

  /** @param {Record<string, unknown>} set */
  #use(set) {
    this.labelled = undefined;
    return this.#app.set(set, { time: 0 });
  }

  /** @param {() => Promise<void>} work */
  async #attempt(work) {
    [this.isBusy, this.error] = [true, ""];
    this.#changed();
    await work().catch((error) => (this.error = error.message));
    this.isBusy = false;
    this.#changed();
  }
}
