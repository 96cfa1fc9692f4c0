// A part is a node's mesh with its primitives joined: { rig, node, vertices, indices }.
import { Asset } from '../../../tests/e2e/support/reader.mjs';
import { readElements, Rig } from './rig.mjs';

export const triangleCount = (...parts) => parts.reduce((sum, { indices }) => sum + indices.length / 3, 0);

function influencesOf(vertex, sets) {
  const all = sets.flatMap(({ joints, weights }) =>
    joints[vertex].map((joint, i) => ({ joint, weight: weights[vertex][i] })),
  );
  const total = all.reduce((sum, { weight }) => sum + weight, 0);
  if (!total) return [{ joint: 0, weight: 1 }];
  return all.filter(({ weight }) => weight).map(({ joint, weight }) => ({ joint, weight: weight / total }));
}

function readVertices(asset, { attributes, targets = [], material }, isSkinned) {
  const read = (accessor) => (accessor === undefined ? [] : readElements(asset, accessor));
  const sets = Object.keys(attributes)
    .filter((name) => isSkinned && name.startsWith('JOINTS_'))
    .map((name) => ({ joints: read(attributes[name]), weights: read(attributes[name.replace('JOINTS', 'WEIGHTS')]) }));
  const morphs = targets.map(({ POSITION }) => read(POSITION));
  const uvs = read(attributes.TEXCOORD_0);
  return read(attributes.POSITION).map((position, i) => ({
    position,
    offsets: morphs.map((offsets) => offsets[i] ?? [0, 0, 0]),
    influences: influencesOf(i, sets),
    paint: `${material} ${uvs[i]}`,
  }));
}

function readPart(asset, rig, node) {
  const { mesh, skin } = asset.json.nodes[node];
  let [vertices, indices] = [[], []];
  for (const primitive of asset.json.meshes[mesh].primitives.filter(({ mode = 4 }) => mode === 4)) {
    indices = indices.concat(asset.indices(primitive).map((index) => vertices.length + index));
    vertices = vertices.concat(readVertices(asset, primitive, skin !== undefined));
  }
  return { rig, node, vertices, indices };
}

/** The skinned or morphed meshes of a baked file, each as { full, level }. A mesh with no level stands for its own. */
export function readCharacter(path) {
  const asset = Asset.read(path);
  const rig = new Rig(asset);
  const { nodes, meshes } = asset.json;
  const levelsOf = (node) => node.extensions?.MSFT_lod?.ids ?? [];
  const levels = new Set(nodes.flatMap(levelsOf));
  const deforms = ({ mesh, skin }) => mesh !== undefined && (skin !== undefined || meshes[mesh].primitives[0].targets);
  const partOf = (node) => readPart(asset, rig, node);
  const chains = [...nodes.keys()]
    .filter((node) => deforms(nodes[node]) && !levels.has(node))
    .map((node) => ({ full: partOf(node), level: partOf(levelsOf(nodes[node])[0] ?? node) }));
  return { rig, chains };
}

/** The same part without its unused vertices, and with one vertex for all that move alike. */
export function withDistinctVertices(part) {
  const [slots, vertices] = [new Map(), []];
  const indices = part.indices.map((index) => {
    const { position, offsets, influences } = part.vertices[index];
    const key = JSON.stringify([position, offsets, influences]);
    if (!slots.has(key)) slots.set(key, vertices.push(part.vertices[index]) - 1);
    return slots.get(key);
  });
  return { ...part, vertices, indices };
}
