// The programs that `register` is measured beside. Each takes two 8-bit grey images, and gives a matrix or null.

/** elastix's rigid defaults on four levels, with a similarity in place of the rigid motion. */
export async function elastix() {
  const { defaultParameterMapNode, elastixNode } = await import("@itk-wasm/elastix");
  const { parameterMap } = await defaultParameterMapNode("rigid", { numberOfResolutions: 4 });
  const settings = [{ ...parameterMap, Transform: ["SimilarityTransform"] }];
  const toItk = ({ width, height, data }) => ({
    imageType: { dimension: 2, componentType: "float32", pixelType: "Scalar", components: 1 },
    name: "image",
    origin: [0, 0],
    spacing: [1, 1],
    direction: Float64Array.of(1, 0, 0, 1),
    size: [width, height],
    metadata: new Map(),
    data: Float32Array.from(data),
  });
  return async (fixed, moving) => {
    // It throws when the images drift apart.
    const found = await elastixNode(settings, { fixed: toItk(fixed), moving: toItk(moving) }).catch(
      () => null,
    );
    if (!found) return null;
    const [{ TransformParameters, CenterOfRotationPoint }] = found.transformParameterObject;
    const [scale, angle, shiftX, shiftY] = TransformParameters.map(Number);
    const [x, y] = CenterOfRotationPoint.map(Number);
    const [cos, sin] = [scale * Math.cos(angle), scale * Math.sin(angle)];
    return [
      [cos, -sin, x + shiftX - cos * x + sin * y],
      [sin, cos, y + shiftY - sin * x - cos * y],
      [0, 0, 1],
    ];
  };
}

/** OpenCV.js: 2000 ORB keypoints, matched both ways, and an affine motion by RANSAC (it has no similarity fit). */
export async function openCv() {
  const cv = await (await import("@techstark/opencv-js")).default;
  return (fixed, moving) => {
    const owned = [];
    const own = (object) => (owned.push(object), object);
    const orb = own(new cv.ORB(2000));
    const [from, to] = [fixed, moving].map(({ width, height, data }) => {
      const [points, descriptions] = [own(new cv.KeyPointVector()), own(new cv.Mat())];
      const image = own(cv.matFromArray(height, width, cv.CV_8UC1, data));
      orb.detectAndCompute(image, own(new cv.Mat()), points, descriptions);
      return { points, descriptions };
    });
    try {
      if (from.points.size() < 3 || to.points.size() < 3) return null;
      const matches = own(new cv.DMatchVector());
      own(new cv.BFMatcher(cv.NORM_HAMMING, true)).match(from.descriptions, to.descriptions, matches);
      const links = Array.from({ length: matches.size() }, (_, k) => matches.get(k));
      const places = ({ points }, key) => {
        const flat = links.map((link) => points.get(link[key]).pt).flatMap(({ x, y }) => [x, y]);
        return own(cv.matFromArray(links.length, 1, cv.CV_32FC2, flat));
      };
      const fit = own(cv.estimateAffine2D(places(from, "queryIdx"), places(to, "trainIdx")));
      return fit.empty() ? null : [[...fit.data64F.slice(0, 3)], [...fit.data64F.slice(3)], [0, 0, 1]];
    } finally {
      for (const object of owned) object.delete();
    }
  };
}
