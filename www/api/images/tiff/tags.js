// The numbers that TIFF 6.0, GeoTIFF and GDAL give to tags and to their values.

export const TAG = /** @type {const} */ ({
  subfileType: 254,
  width: 256,
  height: 257,
  bitsPerSample: 258,
  compression: 259,
  photometric: 262,
  fillOrder: 266,
  description: 270,
  stripOffsets: 273,
  orientation: 274,
  samplesPerPixel: 277,
  rowsPerStrip: 278,
  stripByteCounts: 279,
  xResolution: 282,
  yResolution: 283,
  planarConfiguration: 284,
  resolutionUnit: 296,
  predictor: 317,
  colourMap: 320,
  tileWidth: 322,
  tileHeight: 323,
  tileOffsets: 324,
  tileByteCounts: 325,
  subDirectories: 330,
  extraSamples: 338,
  sampleFormat: 339,
  jpegTables: 347,
  subsampling: 530,
  imageDepth: 32997,
  profile: 34675,
  gdalMetadata: 42112,
  gdalNoData: 42113,
  dngVersion: 50706,
});

/** Pixel scale, tie points, transformation, the three lists of keys, and rational polynomial coefficients. */
export const GEO_TAGS = [33550, 33922, 34264, 34735, 34736, 34737, 50844];

export const TYPE = { ascii: 2, short: 3, long: 4, rational: 5, bytes: 7 };

/**
 * For each type of tag: the DataView method's name, the bytes in a number, and the numbers in one value.
 * @type {Record<number, [kind: string, size: number, parts: number]>}
 */
export const TYPE_LAYOUT = {
  1: ["Uint8", 1, 1],
  2: ["Uint8", 1, 1],
  3: ["Uint16", 2, 1],
  4: ["Uint32", 4, 1],
  5: ["Uint32", 4, 2],
  6: ["Int8", 1, 1],
  7: ["Uint8", 1, 1],
  8: ["Int16", 2, 1],
  9: ["Int32", 4, 1],
  10: ["Int32", 4, 2],
  11: ["Float32", 4, 1],
  12: ["Float64", 8, 1],
  13: ["Uint32", 4, 1],
  16: ["BigUint64", 8, 1],
  17: ["BigInt64", 8, 1],
  18: ["BigUint64", 8, 1],
};

export const PHOTOMETRIC = { whiteIsZero: 0, grey: 1, rgb: 2, palette: 3, mask: 4, cmyk: 5, yCbCr: 6 };
export const FORMAT = { unsigned: 1, signed: 2, float: 3 };
export const EXTRA_SAMPLE = { other: 0, premultipliedAlpha: 1, alpha: 2 };

/** The values of `resolutionUnit`. */
export const UNITS = [undefined, undefined, "inch", "cm"];
