// Plays a file's clips, and moves vertices by its skins and morph targets.
import { Matrix4, Quaternion, Vector3 } from '../packages.mjs';

const NORMALIZED_UNITS = { 5120: 127, 5121: 255, 5122: 32767, 5123: 65535 };

/** An accessor's elements, with normalised integers made fractions. */
export function readElements(asset, index) {
  const { normalized, componentType } = asset.json.accessors[index];
  const toFraction = (value) => Math.max(value / NORMALIZED_UNITS[componentType], -1);
  return asset.elements(index).map((element) => (normalized ? element.map(toFraction) : element));
}

function readClip(asset, { channels, samplers }) {
  const tracks = channels.map(({ sampler, target }) => {
    const { input, output, interpolation } = samplers[sampler];
    return { ...target, interpolation, times: asset.values(input), values: readElements(asset, output).flat() };
  });
  return {
    tracks: tracks.filter(({ node }) => node !== undefined),
    start: Math.min(...tracks.map(({ times }) => times[0])),
    end: Math.max(...tracks.map(({ times }) => times.at(-1))),
  };
}

function sampleTrack({ path, interpolation, times, values }, time) {
  const isCubic = interpolation === 'CUBICSPLINE';
  const width = values.length / times.length / (isCubic ? 3 : 1);
  const element = (index) => values.slice(index * width, (index + 1) * width);
  const valueAt = (key) => element(isCubic ? 3 * key + 1 : key);
  const key = times.findLastIndex((keyTime) => keyTime <= time);
  if (key < 0 || key === times.length - 1 || interpolation === 'STEP') return valueAt(Math.max(key, 0));
  const [from, to, span] = [valueAt(key), valueAt(key + 1), times[key + 1] - times[key]];
  const t = (time - times[key]) / span;
  if (isCubic) {
    const [leaving, arriving, eased] = [element(3 * key + 2), element(3 * key + 3), t * t * (3 - 2 * t)];
    const swing = (i) => span * t * (1 - t) * ((1 - t) * leaving[i] - t * arriving[i]);
    return from.map((value, i) => value + (to[i] - value) * eased + swing(i));
  }
  if (path === 'rotation') return new Quaternion(...from).slerp(new Quaternion(...to), t).toArray();
  return from.map((value, i) => value + (to[i] - value) * t);
}

function localMatrix({ matrix, translation = [0, 0, 0], rotation = [0, 0, 0, 1], scale = [1, 1, 1] }) {
  if (matrix) return new Matrix4().fromArray(matrix);
  const turn = new Quaternion(...rotation).normalize();
  return new Matrix4().compose(new Vector3(...translation), turn, new Vector3(...scale));
}

export class Rig {
  #parents = [];
  #inverseBinds;
  #nodes;
  #worlds;

  constructor(asset) {
    const { nodes, skins = [], animations = [] } = asset.json;
    this.json = asset.json;
    this.clips = animations.map((animation) => readClip(asset, animation));
    nodes.forEach(({ children }, parent) => children?.forEach((child) => (this.#parents[child] = parent)));
    // A level outside the scene stands where its level 0 does.
    nodes.forEach(({ extensions }, first) => {
      for (const level of extensions?.MSFT_lod?.ids ?? []) this.#parents[level] = this.#parents[first];
    });
    this.#inverseBinds = skins.map(({ joints, inverseBindMatrices }) =>
      inverseBindMatrices === undefined
        ? joints.map(() => new Matrix4())
        : asset.elements(inverseBindMatrices).map((numbers) => new Matrix4().fromArray(numbers)),
    );
  }

  /** Takes the pose of a clip at a time; with no clip, the rest pose. */
  seek({ clip, time }) {
    this.#nodes = this.json.nodes.map((node) => ({ ...node }));
    this.#worlds = [];
    for (const track of this.clips[clip]?.tracks ?? []) this.#nodes[track.node][track.path] = sampleTrack(track, time);
  }

  #world(node) {
    if (node === undefined) return new Matrix4();
    return (this.#worlds[node] ??= localMatrix(this.#nodes[node]).premultiply(this.#world(this.#parents[node])));
  }

  #jointMatrices(node) {
    const { skin } = this.#nodes[node];
    if (skin === undefined) return [this.#world(node)];
    const inverseBinds = this.#inverseBinds[skin];
    return this.json.skins[skin].joints.map((joint, i) => this.#world(joint).clone().multiply(inverseBinds[i]));
  }

  /** Writes the world positions of a node's vertices to `positions`, from vertex `first` on. */
  place(node, vertices, positions, first) {
    const matrices = this.#jointMatrices(node);
    const morphWeights = this.#nodes[node].weights ?? this.json.meshes[this.#nodes[node].mesh].weights ?? [];
    const [morphed, moved, sum] = [new Vector3(), new Vector3(), new Vector3()];
    vertices.forEach(({ position, offsets, influences }, i) => {
      morphed.fromArray(position);
      morphWeights.forEach((weight, target) => morphed.addScaledVector(moved.fromArray(offsets[target]), weight));
      sum.set(0, 0, 0);
      for (const { joint, weight } of influences) {
        sum.addScaledVector(moved.copy(morphed).applyMatrix4(matrices[joint]), weight);
      }
      sum.toArray(positions, 3 * (first + i));
    });
  }
}
