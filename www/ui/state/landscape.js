// The map of the objective over two parameters, filled in row by row.

/**
 * @typedef {object} Drawn
 * @property {import("../../engine/pictures.js").Picture} picture
 * @property {import("../../engine/session.js").Window} window
 * @property {number} lowest
 * @property {number} highest
 * @property {number} iteration When the other parameters were taken.
 */

export class Landscape {
  axes = [0, 1];
  isOneSample = false;
  /** @type {Drawn | undefined} */
  map;
  /** The share that is done, while it is being drawn. @type {number | undefined} */
  progress;
  error = "";

  #changed;
  /** What the map is of, or is being drawn of. @type {unknown[]} */
  #subject = [];

  /** @param {() => void} changed */
  constructor(changed) {
    this.#changed = changed;
  }

  /**
   * Draws the map if what it is of has changed. While a race plays, only the paths move.
   * @param {import("./lab.js").Lab} lab
   */
  refresh(lab) {
    const { setup, player } = lab;
    if (!setup || !player.frame || player.frame.time !== player.time) return;
    if (this.axes.some((axis) => axis >= setup.about.params.length)) this.axes = [0, 1];
    const subject = [setup, this.axes, this.isOneSample, player.view.racer, player.isPlaying || player.time];
    const sameUntil = player.isPlaying && this.map ? 4 : 5;
    if (subject.slice(0, sameUntil).every((part, index) => part === this.#subject[index])) return;
    this.#subject = subject;
    this.#draw(lab, subject, setup.about.costlyObjective);
  }

  forget() {
    this.#subject = [];
    this.map = this.progress = undefined;
  }

  /**
   * @param {import("./lab.js").Lab} lab
   * @param {unknown[]} subject
   * @param {boolean} isCostly
   */
  async #draw(lab, subject, isCostly) {
    const { axes, isOneSample } = this;
    const { racer } = lab.player.view;
    const iteration = lab.player.frame?.runs[racer].iteration ?? 0;
    const size = isOneSample ? (isCostly ? 33 : 129) : isCostly ? 13 : 57;
    const heights = new Float32Array(size * size);
    const isCurrent = () => subject === this.#subject;
    try {
      const window = await lab.call((session) => session.window(axes));
      for (let row = 0; row < size && isCurrent();) {
        [this.progress, this.error] = [row / size, ""];
        this.#changed();
        const rows = await lab.call((session) =>
          session.landscapeRows({ racer, window, isOneSample, size }, row),
        );
        for (const values of rows) heights.set(values, size * row++);
      }
      if (!isCurrent()) return;
      const picture = await lab.call((session) => session.contourMap(heights, size));
      const known = heights.filter(Number.isFinite).sort();
      if (known.length === 0)
        throw new Error("This racer's objective has no value here, so there is no map to draw.");
      if (isCurrent())
        this.map = { picture, window, lowest: known[0], highest: known[known.length - 1], iteration };
    } catch (error) {
      if (isCurrent()) [this.map, this.error] = [undefined, /** @type {Error} */ (error).message];
    }
    if (isCurrent()) this.progress = undefined;
    this.#changed();
  }
}
