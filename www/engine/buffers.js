// The memory of a frame's curves and pictures, which is most of what crosses from the worker.
//
// A race sends up to sixty frames a second. Left to the garbage collector, they would make it sweep the page's whole
// heap several times a second. So the curves are handed over uncopied, and a frame is freed once it is replaced.

/** @import { Frame } from "./session.js" */

/** @type {(array: ArrayBufferView) => ArrayBuffer} */
const bufferOf = ({ buffer }) => /** @type {ArrayBuffer} */ (buffer);

/** @type {(frame: Frame) => ArrayBuffer[]} */
export const curveBuffers = ({ traces }) =>
  traces.flatMap((trace) => Object.values(trace).flat()).map(bufferOf);

/**
 * Empties the curves and pictures of a frame that is no longer shown. An older browser leaves them to the garbage
 * collector.
 * @param {Frame} frame
 */
export function freeFrame(frame) {
  const pixels = Object.values(frame.view ?? {})
    .map((part) => part?.data)
    .filter(ArrayBuffer.isView);
  for (const buffer of [...curveBuffers(frame), ...pixels.map(bufferOf)]) buffer.transfer?.(0);
}
