// The yardstick: meshoptimizer, shown positions alone and given no bound on the error.
import { MeshoptSimplifier } from '../packages.mjs';

await MeshoptSimplifier.ready;

const UNBOUNDED = 1e30;
const PROTECT = 2;

/** Flags the vertices that share a position with one of another UV or material. */
function protectSeams(vertices, positions) {
  const twins = MeshoptSimplifier.generatePositionRemap(positions, 3);
  return Uint8Array.from(vertices, ({ paint }, i) => (paint === vertices[twins[i]].paint ? 0 : PROTECT));
}

/** A part with at most `triangles`, unless seams forbid it even in permissive mode. Its `method` says which ran. */
export function simplifyByPosition(part, triangles) {
  const positions = Float32Array.from(part.vertices.flatMap(({ position }) => position));
  const mesh = [Uint32Array.from(part.indices), positions, 3];
  const goal = [3 * triangles, UNBOUNDED];
  const [plain] = MeshoptSimplifier.simplify(...mesh, ...goal);
  if (plain.length <= 3 * triangles) return { ...part, indices: [...plain], method: 'plain' };
  const noAttributes = [new Float32Array(), 0, []];
  const seams = protectSeams(part.vertices, positions);
  const [loose] = MeshoptSimplifier.simplifyWithAttributes(...mesh, ...noAttributes, seams, ...goal, ['Permissive']);
  return { ...part, indices: [...loose], method: 'permissive' };
}
