// Generates a level: many small models that embed the same few textures over and over.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Model } from '../../tests/e2e/support/builder.mjs';
import { seededRandom, terrain } from '../../tests/e2e/support/shapes.mjs';
import { sharp } from './packages.mjs';

export const [FILES, EMBEDDED, DISTINCT] = [1000, 3500, 300];
const SIDES = [512, 384, 512, 512, 256, 512, 512];
const SLOTS = [
  (index) => ({ pbrMetallicRoughness: { baseColorTexture: { index } } }),
  (index) => ({ normalTexture: { index } }),
  (index) => ({ pbrMetallicRoughness: { metallicRoughnessTexture: { index } } }),
];
const range = (count) => Array.from({ length: count }, (_, i) => i);

function uniform(seed) {
  const below = seededRandom(seed);
  return () => below(2 ** 32) / 2 ** 32;
}

/** Octaves of value noise, from blotches down to grain, with a mean of 0. */
function relief(side, random) {
  const heights = new Float32Array(side * side);
  for (let cells = 4, strength = 1; cells <= side; cells *= 3, strength *= 0.55) {
    const grid = Float32Array.from({ length: (cells + 1) ** 2 }, () => strength * (random() - 0.5));
    for (let i = 0; i < heights.length; i++) {
      const x = ((i % side) * cells) / side;
      const y = (Math.floor(i / side) * cells) / side;
      const at = Math.floor(y) * (cells + 1) + Math.floor(x);
      const u = x - Math.floor(x);
      const above = grid[at] + u * (grid[at + 1] - grid[at]);
      const below = grid[at + cells + 1] + u * (grid[at + cells + 2] - grid[at + cells + 1]);
      heights[i] += above + (y - Math.floor(y)) * (below - above);
    }
  }
  return heights;
}

/** Weathered masonry, as the colour, normal or roughness map that the texture's number calls for. */
export function texture(number, seed = number) {
  const random = uniform(seed + 1);
  const side = SIDES[number % SIDES.length];
  const [heights, stains] = [relief(side, random), relief(side, random)];
  const course = side / (4 << (number % 2));
  for (let i = 0; i < heights.length; i++) {
    const y = Math.floor(i / side);
    if (y % course < 3 || ((i % side) + Math.floor(y / course) * course) % (2 * course) < 3) heights[i] -= 0.5;
  }
  const tint = range(3).map(() => 90 + 90 * random());
  const slope = (i, step) => 4 * (heights[i] - heights[(i + step) % heights.length]);
  const channelAt = [
    (i, c) => tint[c] * (1 + 0.6 * heights[i]) + 40 * (c - 1) * stains[i],
    (i, c) => {
      const x = slope(i, 1);
      const y = slope(i, side);
      return 128 + (127 * (c === 0 ? x : c === 1 ? y : 1)) / Math.sqrt(x * x + y * y + 1);
    },
    (i, c) => (c === 0 ? 220 + 60 * heights[i] : c === 1 ? 150 + 120 * stains[i] : 0),
  ][number % SLOTS.length];
  const data = new Uint8ClampedArray(3 * heights.length);
  for (let i = 0; i < heights.length; i++) for (let c = 0; c < 3; c++) data[3 * i + c] = channelAt(i, c);
  const picture = sharp(data, { raw: { width: side, height: side, channels: 3 } });
  return (number % 5 ? picture.jpeg({ quality: 90 }) : picture.png()).toBuffer();
}

/** Each file is { name, textures }, with the numbers of three or four. Every texture is used, and a few very often. */
export function planLevel() {
  const random = uniform(7);
  const files = range(FILES).map((i) => ({ name: `zone${i % 10}/prop${i}.glb`, textures: [] }));
  for (let use = 0; use < EMBEDDED; use++) {
    const { textures } = files[use % FILES];
    let number = use;
    while (number >= DISTINCT || textures.includes(number)) number = Math.floor(DISTINCT * random() ** 2);
    textures.push(number);
  }
  return files;
}

export function writeModel(folder, { name, textures }, images) {
  const model = new Model();
  const primitives = textures.map((number) => {
    const material = model.add('materials', SLOTS[number % SLOTS.length](model.texture(images[number])));
    return model.primitive(terrain(4 + (number % 13)), { material });
  });
  model.json.scenes[0].nodes = [model.add('nodes', { name, mesh: model.add('meshes', { primitives }) })];
  mkdirSync(dirname(join(folder, name)), { recursive: true });
  writeFileSync(join(folder, name), model.glb());
}
