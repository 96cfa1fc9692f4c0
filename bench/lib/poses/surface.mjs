// A character's parts as one surface that can be posed. A spot { triangle, u, v } is a point that moves with it.
import { Box3, Triangle, Vector3 } from '../packages.mjs';
import { withDistinctVertices } from './parts.mjs';
import { TriangleTree } from './triangle_tree.mjs';

// Multiples of these two fill the unit square evenly (Roberts' R2 sequence).
const STEPS = [0.7548776662466927, 0.5698402909980532];
const CORNERS = [[0, 0], [1, 0], [0, 1]];
const EDGE_MIDDLES = [[0.5, 0], [0.5, 0.5], [0, 0.5]];

export class Surface {
  #point = new Float64Array(3);

  /** The parts' rigs must be at rest. */
  constructor(parts) {
    let [vertexCount, triangleCount] = [0, 0];
    this.parts = parts.map(withDistinctVertices).map((part) => {
      const placed = { ...part, firstVertex: vertexCount, firstTriangle: triangleCount };
      vertexCount += part.vertices.length;
      triangleCount += part.indices.length / 3;
      return placed;
    });
    const shifted = ({ indices, firstVertex }) => indices.map((index) => firstVertex + index);
    this.indices = Uint32Array.from(this.parts.flatMap(shifted));
    this.positions = new Float64Array(3 * vertexCount);
    this.follow();
    this.tree = new TriangleTree(this.positions, this.indices);
  }

  /** Takes the pose that the rigs are in. */
  follow() {
    for (const part of this.parts) part.rig.place(part.node, part.vertices, this.positions, part.firstVertex);
    this.tree?.refit();
  }

  diagonal() {
    return new Box3().setFromArray(this.positions).getSize(new Vector3()).length();
  }

  /** Where a spot is now. The next call overwrites the result. */
  locate({ triangle, u, v }) {
    const { positions, indices } = this;
    for (let axis = 0; axis < 3; axis++) {
      this.#point[axis] =
        (1 - u - v) * positions[3 * indices[3 * triangle] + axis] +
        u * positions[3 * indices[3 * triangle + 1] + axis] +
        v * positions[3 * indices[3 * triangle + 2] + axis];
    }
    return this.#point;
  }

  #area(triangle) {
    const corner = (i) => new Vector3().fromArray(this.positions, 3 * this.indices[3 * triangle + i]);
    return new Triangle(corner(0), corner(1), corner(2)).getArea();
  }

  /** Spots spread evenly by area. */
  spread(count) {
    const areas = Array.from({ length: this.indices.length / 3 }, (_, triangle) => this.#area(triangle));
    const areaPerSpot = areas.reduce((sum, area) => sum + area) / count;
    const spots = [];
    let covered = 0;
    areas.forEach((area, triangle) => {
      for (covered += area; (spots.length + 0.5) * areaPerSpot < covered; ) {
        const [u, v] = STEPS.map((step) => (0.5 + step * spots.length) % 1);
        spots.push(u + v > 1 ? { triangle, u: 1 - u, v: 1 - v } : { triangle, u, v });
      }
    });
    return spots;
  }

  #distinctSpots(weights, keyOf) {
    const spots = new Map();
    this.indices.forEach((vertex, corner) => {
      const [triangle, side] = [Math.floor(corner / 3), corner % 3];
      const next = this.indices[3 * triangle + ((side + 1) % 3)];
      spots.set(keyOf(vertex, next), { triangle, u: weights[side][0], v: weights[side][1] });
    });
    return [...spots.values()];
  }

  corners() {
    return this.#distinctSpots(CORNERS, (vertex) => vertex);
  }

  edgeMiddles() {
    return this.#distinctSpots(EDGE_MIDDLES, (from, to) => `${Math.min(from, to)} ${Math.max(from, to)}`);
  }

  partOf({ triangle }) {
    return this.parts.findLastIndex(({ firstTriangle }) => firstTriangle <= triangle);
  }

  /** A function from a point to the nearest spot of one part, in the present pose. */
  finderWithin(part) {
    const { firstTriangle, indices } = this.parts[part];
    const corners = this.indices.slice(3 * firstTriangle, 3 * firstTriangle + indices.length);
    const tree = new TriangleTree(this.positions, corners);
    return (point) => {
      tree.distance(point, tree.nearest.triangle);
      return { triangle: firstTriangle + tree.nearest.triangle, u: tree.nearest.u, v: tree.nearest.v };
    };
  }
}
