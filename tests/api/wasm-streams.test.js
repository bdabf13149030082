// The packing of the engine's code. Whatever is split must come back byte for byte.

import assert from "node:assert/strict";
import { test } from "node:test";
import { joinCode, splitCode } from "../../www/api/wasm-streams.js";

test("any bytes come back exactly, whether or not they are code", () => {
  let state = 1;
  const random = () => (state = (Math.imul(state, 1664525) + 1013904223) >>> 0) >>> 24;
  // Half of the bytes are ones that begin or end an operand, so that every role meets every kind of byte.
  const telling = [0x00, 0x01, 0x02, 0x0c, 0x20, 0x22, 0x28, 0x41, 0x44, 0x80, 0xfd];
  for (const length of [0, 1, 2, 3, 100, 50_000]) {
    const code = Uint8Array.from({ length }, () =>
      random() < 128 ? telling[random() % telling.length] : random(),
    );
    const [streams, joined] = [splitCode(code), new Uint8Array(length)];
    joinCode(
      Buffer.concat(streams),
      streams.map((stream) => stream.length),
      joined,
    );
    assert.deepEqual(joined, code);
  }
});
