// Sorts the bytes of WebAssembly code into streams by their role, and joins them again. Instructions repeat far more
// often than their operands do, so xz packs the streams a seventh smaller than it packs the code itself.
//
// A byte's role follows from the bytes before it alone. So any bytes come back exactly, and an instruction that is
// not listed here costs only a little compression.

// The roles.
const OPCODE = 0;
const SIMD_OPCODE = 1;
const ALIGNMENT = 2;
const OFFSET = 3;
const LOCAL = 4;
/** The first byte of an integer constant. */
const CONSTANT = 5;
/** Its other bytes. */
const DIGITS = 6;
/** Any other integer. */
const NUMBER = 7;
/** `FIXED + n` is a byte of a float or a vector that has `n` more after it. */
const FIXED = 8;
const ROLE_COUNT = FIXED + 16;

// The streams.
const MAIN = 0;
const OFFSETS = 1;
const CONSTANTS = 2;
const LOCALS = 3;
const streamOf = (/** @type {number} */ role) =>
  role === OFFSET ? OFFSETS : role === DIGITS ? CONSTANTS : MAIN;

// The main stream names a local variable as the last one used, as the one before it, or as the next in `LOCALS`.
const LAST = 0;
const BEFORE_LAST = 1;
const OTHER = 2;

/** An integer goes on for as long as its bytes have this bit. In the main stream, it sends a constant to `CONSTANTS`. */
const MORE = 0x80;

/**
 * The role of the byte that follows `byte`. The opcodes are those of the WebAssembly specification's binary format.
 * @param {number} role
 * @param {number} byte
 */
function nextRole(role, byte) {
  if (role === OPCODE) {
    if (byte >= 0x20 && byte <= 0x22) return LOCAL;
    if (byte >= 0x28 && byte <= 0x3e) return ALIGNMENT;
    if (byte === 0x41) return CONSTANT;
    if (byte === 0x43) return FIXED + 3;
    if (byte === 0x44) return FIXED + 7;
    if (byte === 0xfd) return SIMD_OPCODE;
    return [0x0c, 0x0d, 0x10, 0x42].includes(byte) ? NUMBER : OPCODE;
  }
  if (role >= FIXED) return role === FIXED ? OPCODE : role - 1;
  if (role === ALIGNMENT) return OFFSET;
  if (role === SIMD_OPCODE && byte <= 0x0d) return byte <= 0x0b ? ALIGNMENT : FIXED + 15;
  if (byte < MORE) return OPCODE;
  if (role === CONSTANT) return DIGITS;
  return role === SIMD_OPCODE || role === LOCAL ? NUMBER : role;
}

/** @param {Uint8Array} code */
export function splitCode(code) {
  /** @type {number[][]} */
  const streams = [[], [], [], []];
  let [role, last, beforeLast] = [OPCODE, 0, 0];
  for (const byte of code) {
    if (role === LOCAL) {
      const name = byte === last ? LAST : byte === beforeLast ? BEFORE_LAST : OTHER;
      streams[MAIN].push(name);
      if (name === OTHER) streams[LOCALS].push(byte);
      if (name !== LAST) [last, beforeLast] = [byte, last];
    } else if (role === CONSTANT && byte >= MORE) {
      streams[MAIN].push(MORE);
      streams[CONSTANTS].push(byte);
    } else streams[streamOf(role)].push(byte);
    role = nextRole(role, byte);
  }
  return streams.map((stream) => Uint8Array.from(stream));
}

/**
 * Undoes `splitCode`.
 * @param {Uint8Array} streams One after another.
 * @param {number[]} lengths The length of each.
 * @param {Uint8Array} code What to fill, of the length of the original.
 */
export function joinCode(streams, lengths, code) {
  let total = 0;
  const places = Int32Array.from(lengths, (length) => (total += length) - length);
  // The first picture waits for the loop, which is faster with a table.
  const next = new Uint8Array(256 * ROLE_COUNT).map((_, at) => nextRole(at >> 8, at & 255));
  for (let at = 0, role = OPCODE, last = 0, beforeLast = 0; at < code.length; at++) {
    let byte = streams[places[streamOf(role)]++];
    if (role === LOCAL) {
      if (byte !== LAST) {
        const local = byte === OTHER ? streams[places[LOCALS]++] : beforeLast;
        beforeLast = last;
        last = local;
      }
      byte = last;
    } else if (role === CONSTANT && byte === MORE) byte = streams[places[CONSTANTS]++];
    code[at] = byte;
    role = next[256 * role + byte];
  }
}
