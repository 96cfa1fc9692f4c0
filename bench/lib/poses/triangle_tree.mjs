// Finds the nearest point of a surface whose vertices move.

// An edge of no length gives NaN, which counts as its start.
const clampToEdge = (fraction) => (fraction > 0 ? (fraction < 1 ? fraction : 1) : 0);

// Written without branches, which the search cannot predict.
const gapTo = (value, low, high) => (Math.abs(low - value) + Math.abs(value - high) - (high - low)) / 2;

/** A tree of boxes over triangles. It is split once, for the positions it is made with; `refit` follows them after. */
export class TriangleTree {
  /** What the last search found: a triangle, the weights of its second and third corners, and the squared distance. */
  nearest = { triangle: 0, u: 0.5, v: 0.5, squared: Infinity };
  #stack = new Int32Array(64);

  constructor(positions, indices) {
    const count = indices.length / 3;
    this.positions = positions;
    this.indices = indices;
    this.boxes = new Float64Array(6 * (2 * count - 1));
    // A branch's first child follows it, and its link is the second. A leaf's link is its triangle, complemented.
    this.links = new Int32Array(2 * count - 1);
    const centre = (triangle, axis) =>
      [0, 1, 2].reduce((sum, corner) => sum + positions[3 * indices[3 * triangle + corner] + axis], 0);
    const centres = [0, 1, 2].map((axis) => Float64Array.from({ length: count }, (_, i) => centre(i, axis)));
    this.#split(0, [...Array(count).keys()], centres);
    this.refit();
  }

  #split(node, triangles, centres) {
    if (triangles.length === 1) {
      this.links[node] = ~triangles[0];
      return;
    }
    const extents = centres.map((along) => {
      const values = triangles.map((triangle) => along[triangle]);
      return values.reduce((a, b) => Math.max(a, b)) - values.reduce((a, b) => Math.min(a, b));
    });
    const along = centres[extents.indexOf(Math.max(...extents))];
    triangles.sort((a, b) => along[a] - along[b]);
    const half = triangles.length >> 1;
    this.links[node] = node + 2 * half;
    this.#split(node + 1, triangles.slice(0, half), centres);
    this.#split(node + 2 * half, triangles.slice(half), centres);
  }

  refit() {
    const { boxes, links, positions, indices } = this;
    for (let node = links.length - 1; node >= 0; node--) {
      const link = links[node];
      for (let axis = 0, low = 6 * node; axis < 3; axis++, low++) {
        if (link < 0) {
          const a = positions[3 * indices[3 * ~link] + axis];
          const b = positions[3 * indices[3 * ~link + 1] + axis];
          const c = positions[3 * indices[3 * ~link + 2] + axis];
          boxes[low] = Math.min(a, b, c);
          boxes[low + 3] = Math.max(a, b, c);
        } else {
          boxes[low] = Math.min(boxes[low + 6], boxes[6 * link + axis]);
          boxes[low + 3] = Math.max(boxes[low + 9], boxes[6 * link + axis + 3]);
        }
      }
    }
  }

  /** The distance to `point`. A good `guess` at the triangle saves time; one within `enough` ends the search. */
  distance(point, guess, enough = 0) {
    const { nearest, links, boxes } = this;
    const x = point[0], y = point[1], z = point[2];
    const stack = this.#stack;
    nearest.squared = Infinity;
    this.#tryTriangle(point, guess);
    stack[0] = 0;
    for (let depth = 1; depth && nearest.squared > enough * enough; ) {
      const node = stack[--depth];
      const gapX = gapTo(x, boxes[6 * node], boxes[6 * node + 3]);
      const gapY = gapTo(y, boxes[6 * node + 1], boxes[6 * node + 4]);
      const gapZ = gapTo(z, boxes[6 * node + 2], boxes[6 * node + 5]);
      if (gapX * gapX + gapY * gapY + gapZ * gapZ >= nearest.squared) continue;
      if (links[node] >= 0) {
        stack[depth++] = links[node];
        stack[depth++] = node + 1;
      } else if (~links[node] !== guess) this.#tryTriangle(point, ~links[node]);
    }
    return Math.sqrt(nearest.squared);
  }

  #tryTriangle(point, triangle) {
    const { positions, indices } = this;
    // Dot products among the edges from the first corner, b and c, and the way from it to the point, p.
    let bb = 0, bc = 0, cc = 0, pb = 0, pc = 0, pp = 0;
    for (let axis = 0; axis < 3; axis++) {
      const origin = positions[3 * indices[3 * triangle] + axis];
      const b = positions[3 * indices[3 * triangle + 1] + axis] - origin;
      const c = positions[3 * indices[3 * triangle + 2] + axis] - origin;
      const p = point[axis] - origin;
      bb += b * b, bc += b * c, cc += c * c, pb += p * b, pc += p * c, pp += p * p;
    }
    const products = { bb, bc, cc, pb, pc, pp };
    const determinant = bb * cc - bc * bc;
    const u = (cc * pb - bc * pc) / determinant;
    const v = (bb * pc - bc * pb) / determinant;
    if (u >= 0 && v >= 0 && u + v <= 1) return this.#offer(triangle, products, u, v);
    const alongThird = clampToEdge((pc - pb + bb - bc) / (bb - 2 * bc + cc));
    this.#offer(triangle, products, clampToEdge(pb / bb), 0);
    this.#offer(triangle, products, 0, clampToEdge(pc / cc));
    this.#offer(triangle, products, 1 - alongThird, alongThird);
  }

  #offer(triangle, { bb, bc, cc, pb, pc, pp }, u, v) {
    const { nearest } = this;
    const squared = pp - 2 * (u * pb + v * pc) + u * u * bb + 2 * u * v * bc + v * v * cc;
    if (squared >= nearest.squared) return;
    nearest.triangle = triangle;
    nearest.u = u;
    nearest.v = v;
    nearest.squared = Math.max(0, squared);
  }
}
