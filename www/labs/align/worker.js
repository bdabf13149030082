// What the aligner runs in a worker.

import { bindings, compiled } from "../../api/init.js";
import { areFrames } from "./files.js";
import { PairService } from "./pair-service.js";
import { sampleFiles } from "./samples.js";
import { StackService } from "./stack-service.js";

export const choices = () => bindings().alignChoices();

export class Service {
  #pair = new PairService();
  #stack = new StackService();
  /** @type {Promise<unknown>} */
  #queue = Promise.resolve();

  start = compiled;
  sample = sampleFiles;
  areFrames = areFrames;

  /**
   * Calls a method of the pair. Reading is asynchronous, so calls take turns: none sees the images half replaced.
   * @template {Exclude<keyof PairService, "free">} Name
   * @param {Name} name
   * @param {Parameters<PairService[Name]>} args
   * @returns {ReturnType<PairService[Name]>}
   */
  pair(name, ...args) {
    return this.#inTurn(this.#pair, name, args);
  }

  /**
   * The same for the stack.
   * @template {Exclude<keyof StackService, "free">} Name
   * @param {Name} name
   * @param {Parameters<StackService[Name]>} args
   * @returns {ReturnType<StackService[Name]>}
   */
  stack(name, ...args) {
    return this.#inTurn(this.#stack, name, args);
  }

  /**
   * A placement by hand and a start, for the same two images once they have changed roles.
   * @param {number[]} placement
   * @param {import("../../api/align.js").Matrix | null} start
   */
  swapped([x, y, degrees, scale], start) {
    const back = bindings().swappedPlacement(x, y, degrees, scale);
    const placement = [back.x, back.y, back.degrees, back.scale].map((one) => Number(one.toPrecision(5)));
    return { placement, start: start && bindings().inverseMatrix(start) };
  }

  free() {
    this.#pair.free();
    this.#stack.free();
  }

  /** @type {(target: any, name: string, args: unknown[]) => any} */
  #inTurn(target, name, args) {
    const result = this.#queue.then(() => target[name](...args));
    this.#queue = result.catch(() => {});
    return result;
  }
}
