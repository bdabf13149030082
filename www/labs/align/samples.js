// In a worker: the samples, which are the registration lab's images under a known motion, as files.

import { writeImage } from "../../api/images/write.js";
import { bindings } from "../../api/init.js";

/** @type {Record<string, number[]>} For each of the lab's pairs: a shift, a turn and a scale. */
const MOTIONS = { satellite: [14, -9, 118, 1.25], twoDates: [-18, 12, -35, 1.1], brain: [10, 16, 52, 0.85] };
const MOVIE_FRAMES = 40;

/**
 * @param {object} problem
 * @param {number} [seed]
 */
function picturesOf(problem, seed = 1) {
  const race = new (bindings().RaceHandle)({
    seed,
    problem: { kind: "registration", ...problem },
    optimizers: [{ kind: "sgd" }],
  });
  const { fixed, moving } = /** @type {import("#wasm").RegistrationScene} */ (race.scene({}));
  race.free();
  return [fixed, moving];
}

/** @param {string} key One of the lab's pairs, or "movie". */
export async function sampleFiles(key) {
  if (key !== "movie") {
    const files = picturesOf({ images: key, truth: MOTIONS[key] }).map(
      async (picture, side) =>
        new File([(await writeImage(picture)).bytes], `${key}-${["fixed", "moving"][side]}.png`),
    );
    return Promise.all(files);
  }
  const frames = Array.from({ length: MOVIE_FRAMES }, (_, at) => {
    const truth = [at / 3 + 2 * Math.sin(at * at), 6 * Math.sin(at / 7) + 1.5 * Math.sin(at ** 3), 0, 1];
    const [, { width, height, data }] = picturesOf({ images: "brain", truth, snr: 1 }, at);
    return {
      width,
      height,
      data: Uint8Array.from({ length: width * height }, (_, pixel) => data[4 * pixel]),
    };
  });
  return [new File([(await writeImage(frames)).bytes], "noisy-movie.tif")];
}
