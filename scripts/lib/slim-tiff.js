// Keeps geotiff's large decoders out of the bundles. www/api/images refuses those compressions, or brings its
// own decoder.

/** @type {import("esbuild").Plugin} */
export const slimTiff = {
  name: "slim-tiff",
  setup(build) {
    const filter = /geotiff.dist-module.compression.(deflate|lzw|lerc|zstd|webimage)\.js$/;
    build.onLoad({ filter }, () => ({ contents: "export default null; export const zstd = null;" }));
  },
};
