// AVIF and HEIC, which only a browser's own decoder reads.

/** The side of the one small canvas that the pixels pass through. Phones refuse a huge one. */
const TILE = 1024;

/**
 * The file's pixels as RGBA in sRGB.
 * @param {Blob} file
 * @param {string} format
 */
export async function decodeInBrowser(file, format) {
  const bitmap = await createImageBitmap(file).catch((cause) => {
    const name = file instanceof File ? JSON.stringify(file.name) : "the file";
    const reason =
      format === "HEIC"
        ? "this browser cannot read HEIC; save it as a JPEG"
        : `it is an incomplete or damaged ${format} file`;
    throw new Error(`Cannot read ${name}: ${reason}`, { cause });
  });
  const { width, height } = bitmap;
  const canvas = new OffscreenCanvas(Math.min(TILE, width), Math.min(TILE, height));
  const context = /** @type {OffscreenCanvasRenderingContext2D} */ (
    canvas.getContext("2d", { willReadFrequently: true })
  );
  context.globalCompositeOperation = "copy";
  const data = new Uint8Array(4 * width * height);
  for (let top = 0; top < height; top += TILE) {
    for (let left = 0; left < width; left += TILE) {
      const [across, down] = [Math.min(TILE, width - left), Math.min(TILE, height - top)];
      context.drawImage(bitmap, left, top, across, down, 0, 0, across, down);
      const tile = context.getImageData(0, 0, across, down).data;
      for (let y = 0; y < down; y++)
        data.set(tile.subarray(4 * y * across, 4 * (y + 1) * across), 4 * ((top + y) * width + left));
    }
  }
  bitmap.close();
  return { width, height, channels: 4, data };
}
