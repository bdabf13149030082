// Sorts the bytes of WebAssembly code into streams by their role, and joins them again. Instructions repeat far more
// often than their operands do, so xz packs the streams a seventh smaller than it packs the code itself.
//
// A byte's role follows from the bytes before it alone. So any bytes come back exactly, and an instruction that is
// not listed here costs only a little compression.

/**
 * The roles. `CONSTANT` is the first byte of an integer constant, and `DIGITS` are its other bytes. `NUMBER` is any
 * other integer. `FIXED + n` is in a float that has `n` more bytes after it.
 */
const [OPCODE, SIMD_OPCODE, NUMBER, ALIGNMENT, OFFSET, LOCAL, CONSTANT, DIGITS, FIXED] = Array(9).keys();
const ROLE_COUNT = FIXED + 16;

const [MAIN, OFFSETS, CONSTANTS, LOCALS] = Array(4).keys();
const STREAM_OF = Object.assign(new Uint8Array(ROLE_COUNT), { [OFFSET]: OFFSETS, [DIGITS]: CONSTANTS });

/** The main stream names a local variable as the last one used, as the one before it, or as the next in `LOCALS`. */
const [LAST, BEFORE_LAST, OTHER] = [0, 1, 2];
/** An integer goes on for as long as its bytes have this bit. In the main stream, it sends a constant to `CONSTANTS`. */
const MORE = 0x80;

/**
 * The role of the byte that follows `byte`. The opcodes are those of the WebAssembly specification's binary format.
 * @param {number} role
 * @param {number} byte
 */
function nextRole(role, byte) {
  if (role === OPCODE) {
    if ([0x0c, 0x0d, 0x10, 0x42].includes(byte)) return NUMBER;
    if (byte >= 0x20 && byte <= 0x22) return LOCAL;
    if (byte >= 0x28 && byte <= 0x3e) return ALIGNMENT;
    return { 0x41: CONSTANT, 0x43: FIXED + 3, 0x44: FIXED + 7, 0xfd: SIMD_OPCODE }[byte] ?? OPCODE;
  }
  if (role >= FIXED) return role === FIXED ? OPCODE : role - 1;
  if (role === ALIGNMENT) return OFFSET;
  if (role === SIMD_OPCODE && byte <= 0x0d) return byte <= 0x0b ? ALIGNMENT : FIXED + 15;
  if (byte < MORE) return OPCODE;
  return { [SIMD_OPCODE]: NUMBER, [LOCAL]: NUMBER, [CONSTANT]: DIGITS }[role] ?? role;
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
    } else streams[STREAM_OF[role]].push(byte);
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
    let byte = streams[places[STREAM_OF[role]]++];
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
