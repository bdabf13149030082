// Seeded pairs that are hard to align, each with one of the troubles that real images have.
//
// A pair is two views of a scene. The moving view shows the scene as it is, and the fixed view shows it through the
// true motion, so the truth is exact and owes nothing to the code under test.

import { decode } from "fast-png";
import { readFileSync } from "node:fs";
import { apply, draw, landscape, randoms, similarity } from "./pictures.js";

/** One of the repository's sample images, stretched to shades of up to 255. */
function sample(name) {
  const { width, height, data } = decode(readFileSync(new URL(`../../assets/${name}.png`, import.meta.url)));
  const shades = Float32Array.from(data);
  const bright = shades.toSorted()[Math.floor(0.99 * shades.length)];
  return { width, height, data: shades.map((shade) => Math.min(250, (250 * shade) / bright)) };
}

const [DISTRICTS, GRAIN, LETTERING] = [landscape(12, 11), landscape(13, 3), landscape(7, 2)];

/** The pictures that may be shipped: a satellite image, and two that are drawn from formulas. */
export const PICTURES = [
  sample("landsat7-band7"),
  draw({ width: 350, height: 350 }, landscape(11, 5)),
  draw({ width: 350, height: 350 }, (x, y) => 40 * Math.floor(DISTRICTS(x, y) / 30) + 0.1 * GRAIN(x, y) - 40),
];

/** A picture as a function of the offset from its centre, by Catmull-Rom interpolation. */
function sceneOf({ width, height, data }) {
  const within = (at, length) => Math.max(0, Math.min(length - 1, at));
  const cubic = (at, value) => {
    const [k, t] = [Math.floor(at), at - Math.floor(at)];
    const [a, b, c, d] = [value(k - 1), value(k), value(k + 1), value(k + 2)];
    return b + 0.5 * t * (c - a + t * (2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a)));
  };
  return (x, y) =>
    cubic(y + height / 2, (j) =>
      cubic(x + width / 2, (i) => data[within(j, height) * width + within(i, width)]),
    );
}

const bell = (x, y, radius) => Math.exp(-(x * x + y * y) / (2 * radius * radius));
const linear =
  (a, b, c, d, tiltX = 0, tiltY = 0) =>
  (x, y) =>
    apply(
      [
        [a, b, 0],
        [c, d, 0],
        [tiltX, tiltY, 1],
      ],
      x,
      y,
    );
const chain = (first, second) => (x, y) => second(...first(x, y));

/**
 * Each kind gives any of: the `motion` of offsets from the centre, another `scene`, what the camera does to both
 * views (`camera`) or to one (`fixed`, `moving`), the standard deviation of the `noise`, and `isUnrelated`.
 */
const KINDS = {
  perspective: ({ between, turn, side }) => ({
    motion: chain(linear(1, 0.1, 0, 0.9, between(-0.5, 0.5) / side, between(-0.5, 0.5) / side), turn(30)),
  }),
  tilt: ({ between, turn }) => ({
    motion: chain(turn(180), chain(linear(1, 0, 0, 1 / between(2, 3)), turn(180))),
  }),
  mirror: ({ turn }) => ({ motion: chain(linear(-1, 0, 0, 1), turn(180)) }),
  zoom: ({ between, turn }) => ({ motion: turn(180, 1 / between(2, 3)) }),
  modality: ({ turn }) => ({
    motion: turn(15),
    moving: (shade) => 128 + 100 * Math.cos(shade / 35),
    noise: 6,
  }),
  noise: ({ turn }) => ({ motion: turn(180), noise: 25 }),
  aperture: ({ drift, side }) => ({
    motion: drift(10, 25),
    camera: (shade, x, y) => (Math.hypot(x, y) < 0.48 * side ? 150 + 0.2 * shade : 0),
  }),
  "hot pixels": ({ drift, spots }) => {
    const [stars, hot] = [spots(25, 1.5, 1.5), spots(70, 0.6, 0.6)];
    return {
      motion: drift(),
      scene: (x, y) => 20 + 130 * stars(x, y),
      camera: (shade, x, y) => shade + 400 * hot(x, y),
    };
  },
  "few cells": ({ drift, spots, pattern }) => {
    const cells = spots(10, 4, 7);
    return {
      motion: drift(),
      scene: (x, y) => 190 - 70 * cells(x, y),
      camera: (shade, x, y) => shade + 5 * pattern(x, y),
    };
  },
  dust: ({ drift, spots, side }) => {
    const specks = spots(25, 1.5, 4);
    const light = (x, y) => bell(x, y, 0.7 * side) * (1 - Math.min(0.5, 2 * specks(x, y)));
    return { motion: drift(), camera: (shade, x, y) => (140 + 0.15 * shade) * light(x, y), noise: 1 };
  },
  "gain pattern": ({ drift, pattern }) => ({
    motion: drift(),
    camera: (shade, x, y) => (80 + 0.25 * shade) * (1 + 0.05 * pattern(x, y) + 0.05 * pattern(x, 0.25)),
  }),
  "no data": ({ drift, side }) => {
    const isMissing = (x, y) => (y + 0.2 * x + side) % 22 < 5 || Math.abs(x - 0.2 * y) > 0.38 * side;
    return { motion: drift(), camera: (shade, x, y) => (isMissing(x, y) ? -Infinity : shade) };
  },
  grid: ({ drift, side }) => ({
    motion: drift(),
    camera: (shade, x, y) => ((x + side) % 20 < 1 || (y + side) % 20 < 1 ? 230 : 40 + 0.4 * shade),
  }),
  watermark: ({ drift }) => ({ motion: drift(), camera: watermarked }),
  "small drift": (tools) => ({ ...KINDS.dust(tools), motion: tools.drift(2, 3, 0) }),
  tripod: ({ between, side, other }) => {
    const [reach, left, top] = [between(0.12, 0.24), between(-0.2, 0.1), between(-0.2, 0.1)].map(
      (k) => k * side,
    );
    const subject = (dx, dy) => (shade, x, y) =>
      Math.max(Math.abs(x - left - dx), Math.abs(y - top - dy)) < reach ? other(x - dx, y - dy) : shade;
    return { fixed: subject(0, 0), moving: subject(between(5, 20), between(-20, 20)) };
  },
  relit: ({ side }) => ({ moving: (shade, x) => 255 * (shade / 255) ** 2 * (0.7 + x / side) || 0, noise: 4 }),
  "still, other modality": (tools) => ({ ...KINDS.modality(tools), motion: undefined }),
  "still, noisy": () => ({ noise: 25 }),
  bend: ({ between, side }) => {
    const wave = (phase) => (along) => 0.025 * side * Math.sin(phase + (7 * along) / side);
    const [across, down] = [wave(between(0, 6)), wave(between(0, 6))];
    return { motion: (x, y) => [x + across(y + 0.4 * x), y + down(x - 0.3 * y)], isBent: true };
  },
  lens: ({ between, side, drift }) => {
    const strength = between(0.25, 0.45) / side ** 2;
    const barrel = (x, y) => [x, y].map((offset) => offset * (1 - strength * (x * x + y * y)));
    return { motion: chain(barrel, drift(0, 5)), isBent: true };
  },
  unrelated: () => ({ isUnrelated: true }),
  "unrelated, one aperture": (tools) => ({ ...KINDS.aperture(tools), isUnrelated: true }),
  "unrelated, one gain pattern": (tools) => ({ ...KINDS["gain pattern"](tools), isUnrelated: true }),
  "unrelated, one watermark": () => ({ camera: watermarked, isUnrelated: true }),
};

function watermarked(shade, x, y) {
  return LETTERING((x + 900) % 70, (y + 900) % 50) > 150 && (y + 900) % 50 < 22 ? 0.5 * shade + 127 : shade;
}

export const HARD_KINDS = Object.keys(KINDS);

/** What the kinds are made with. */
function toolsOf(random, side, other) {
  const between = (low, high) => low + (high - low) * random();
  const normal = () => Math.sqrt(-2 * Math.log(random())) * Math.cos(2 * Math.PI * random());
  const moved = (pose) => (x, y) => apply(similarity({ width: 1, height: 1 }, pose), x, y);
  const turn = (most, scale = 1) =>
    moved({ degrees: between(-most, most), scale, shift: [between(-8, 8), between(-8, 8)] });
  const drift = (least = 5, most = 16, degrees = 2) => {
    const [length, way] = [between(least, most), between(0, 2 * Math.PI)];
    return moved({
      degrees: between(-degrees, degrees),
      shift: [length * Math.cos(way), length * Math.sin(way)],
    });
  };
  const spots = (count, smallest, largest) => {
    const place = () => between(-0.45, 0.45) * side;
    const all = Array.from({ length: count }, () => [
      place(),
      place(),
      between(smallest, largest),
      between(0.5, 1),
    ]);
    const light = (x, y, [u, v, radius, peak]) =>
      Math.abs(x - u) < 4 * radius ? peak * bell(x - u, y - v, radius) : 0;
    return (x, y) => all.reduce((sum, spot) => sum + light(x, y, spot), 0);
  };
  const gains = Float32Array.from({ length: side * side }, normal);
  const pattern = (x, y) => gains[Math.floor(y + side / 2) * side + Math.floor(x + side / 2)];
  return { between, normal, turn, drift, spots, pattern, side, other };
}

/**
 * One pair of 8-bit images. Each of its `points` is [xFixed, yFixed, xMoving, yMoving]; an unrelated pair has none.
 * @param {string} kind One of `HARD_KINDS`.
 * @param {number} seed
 */
export function hardPair(kind, seed, pictures = PICTURES) {
  const [picture, other] = [seed, seed + 1].map((k) => pictures[k % pictures.length]);
  const side = Math.round(0.66 * Math.min(picture.width, picture.height));
  const tools = toolsOf(randoms(1000 * seed + HARD_KINDS.indexOf(kind)), side, sceneOf(other));
  const plan = KINDS[kind](tools);
  const {
    motion = (x, y) => [x, y],
    scene = sceneOf(picture),
    noise = 2,
    isUnrelated,
    isBent = false,
  } = plan;
  const middle = (side - 1) / 2;
  const view = (seen, ...changes) =>
    draw({ width: side, height: side }, (column, row) => {
      const [x, y] = [column - middle, row - middle];
      const shade = changes.reduce((shade, change) => change?.(shade, x, y) ?? shade, seen(x, y));
      return Math.max(0, Math.min(255, Math.round(shade + noise * tools.normal())));
    });
  const fixed = view((x, y) => scene(...motion(x, y)), plan.fixed, plan.camera);
  const moving = view(isUnrelated ? tools.other : scene, plan.moving, plan.camera);
  const points = Array.from({ length: isUnrelated ? 0 : 81 }, (_, k) => {
    const from = [k % 9, Math.floor(k / 9)].map((index) => ((index - 4) * side) / 10);
    return [...from, ...motion(...from)].map((offset) => offset + middle);
  }).filter((point) => point.every((at) => at >= 0 && at < side));
  return { id: `${kind} ${seed}`, kind, fixed, moving, points, isBent };
}
