// Generates a GLB with many objects and little geometry, so that baking it measures the cost per object.
import { writeFileSync } from 'node:fs';

const FLOAT = 5126;
const UNSIGNED_SHORT = 5123;
const ARRAY_BUFFER = 34962;
const ELEMENT_ARRAY_BUFFER = 34963;

const CORNERS = [[1, 0, 0], [-1, 0, 0], [0, 1, 0], [0, -1, 0], [0, 0, 1], [0, 0, -1]];
const FACES = [[0, 2, 4], [2, 1, 4], [1, 3, 4], [3, 0, 4], [2, 0, 5], [1, 2, 5], [3, 1, 5], [0, 3, 5]];

/** Marsaglia's xorshift, giving numbers in [0, 1). */
function seededRandom(state) {
  return () => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 0) / 2 ** 32;
  };
}

function shuffled(items, random) {
  return items
    .map((item) => ({ item, key: random() }))
    .sort((a, b) => a.key - b.key)
    .map(({ item }) => item);
}

/** An octahedron with its corners moved and its faces shuffled, so that meshes do not merge as equals. */
function octahedron(random) {
  const positions = CORNERS.map((corner) => corner.map((value) => Math.fround(value + 0.4 * (random() - 0.5))));
  const normals = positions.map((position) => position.map((value) => value / Math.hypot(...position)));
  return { positions, normals, indices: shuffled(FACES, random).flat() };
}

/** Gives each accessor a buffer view of its own, as most exporters do. */
function addAccessor(scene, array, target, accessor) {
  const { accessors, bufferViews, buffers } = scene.json;
  bufferViews.push({ buffer: 0, byteOffset: buffers[0].byteLength, byteLength: array.byteLength, target });
  buffers[0].byteLength += array.byteLength;
  scene.chunks.push(Buffer.from(array.buffer));
  return accessors.push({ bufferView: bufferViews.length - 1, ...accessor }) - 1;
}

function addVectors(scene, vectors, bounds) {
  const accessor = { componentType: FLOAT, count: vectors.length, type: 'VEC3', ...bounds };
  return addAccessor(scene, new Float32Array(vectors.flat()), ARRAY_BUFFER, accessor);
}

function addObject(scene, index, { positions, normals, indices }) {
  const extreme = (pick) => [0, 1, 2].map((axis) => pick(...positions.map((position) => position[axis])));
  const indexAccessor = { componentType: UNSIGNED_SHORT, count: indices.length, type: 'SCALAR' };
  const primitive = {
    attributes: {
      POSITION: addVectors(scene, positions, { min: extreme(Math.min), max: extreme(Math.max) }),
      NORMAL: addVectors(scene, normals),
    },
    indices: addAccessor(scene, new Uint16Array(indices), ELEMENT_ARRAY_BUFFER, indexAccessor),
  };
  const translation = [3 * (index % 300), 0, 3 * Math.floor(index / 300)];
  scene.json.meshes.push({ name: `Mesh${index}`, primitives: [primitive] });
  scene.json.nodes.push({ name: `Node${index}`, mesh: index, translation });
  scene.json.scenes[0].nodes.push(index);
}

function words(...values) {
  const bytes = Buffer.alloc(4 * values.length);
  values.forEach((value, index) => bytes.writeUInt32LE(value, 4 * index));
  return bytes;
}

function packGlb({ json, chunks }) {
  const unpadded = JSON.stringify(json);
  const text = Buffer.from(unpadded.padEnd(4 * Math.ceil(unpadded.length / 4)));
  const binary = Buffer.concat(chunks);
  const chunk = (type, bytes) => [words(bytes.length), Buffer.from(type), bytes];
  const header = [Buffer.from('glTF'), words(2, 28 + text.length + binary.length)];
  return Buffer.concat([...header, ...chunk('JSON', text), ...chunk('BIN\0', binary)]);
}

/** Writes `count` nodes, each with its own mesh and three accessors. The same count gives the same scene. */
export function writeScene(path, count) {
  const lists = { nodes: [], meshes: [], accessors: [], bufferViews: [], buffers: [{ byteLength: 0 }] };
  const scene = { json: { asset: { version: '2.0' }, scene: 0, scenes: [{ nodes: [] }], ...lists }, chunks: [] };
  const random = seededRandom(0x2545f491);
  for (let index = 0; index < count; index++) addObject(scene, index, octahedron(random));
  writeFileSync(path, packGlb(scene));
}
