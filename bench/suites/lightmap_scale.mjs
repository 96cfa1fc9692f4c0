// How --lightmap-uv copes with ten times the triangles. LIGHTMAP_TRIANGLES lowers the larger count for a quick look.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { modelOf } from '../../tests/e2e/support/builder.mjs';
import { seededRandom, sphere, terrain } from '../../tests/e2e/support/shapes.mjs';
import { race } from '../lib/measure.mjs';
import { asCost, asCount, asMemory, asRatio, printNote, printTable, printTargets } from '../lib/report.mjs';

export const title = '--lightmap-uv on generated meshes of two sizes';
export const needsShared = false;

const MANY = Number(process.env.LIGHTMAP_TRIANGLES) || 1_000_000;
const FEW = MANY / 10;
const TEXELS_PER_TRIANGLE = 40;
const BOX_FACES = [
  [0, 2, 3, 1],
  [4, 5, 7, 6],
  [0, 1, 5, 4],
  [2, 6, 7, 3],
  [0, 4, 6, 2],
  [1, 3, 7, 5],
];

function looseBoxes(triangles) {
  const random = seededRandom(1);
  const shape = { POSITION: [], indices: [] };
  for (let box = 0; box < triangles / 12; box++) {
    const origin = [box % 64, (box >> 6) % 64, box >> 12];
    const sides = origin.map(() => 0.2 + random(600) / 1000);
    for (let corner = 0; corner < 8; corner++) {
      shape.POSITION.push(...origin.map((start, axis) => start + ((corner >> axis) & 1) * sides[axis]));
    }
    for (const [a, b, c, d] of BOX_FACES) shape.indices.push(...[a, b, c, a, c, d].map((corner) => 8 * box + corner));
  }
  return shape;
}

/** Three triangles in ten are fins, each a third face on an edge of the ground. */
function finnedGround(triangles) {
  const random = seededRandom(2);
  const side = Math.round(Math.sqrt(0.35 * triangles));
  const { POSITION, indices } = terrain(side);
  for (let fin = 0; fin < 0.3 * triangles; fin++) {
    const first = 3 * random(2 * side * side);
    const [from, to] = [indices[first], indices[first + 1]];
    const [x, y, z] = POSITION.slice(3 * from, 3 * from + 3);
    indices.push(from, to, POSITION.length / 3);
    POSITION.push(x + random(100) / 200 / side, y, z + 1 / side);
  }
  return { POSITION, indices };
}

const SHAPES = {
  'dense sphere': (triangles) => sphere(Math.round(Math.sqrt(triangles / 4))),
  'loose parts': looseBoxes,
  'non-manifold': finnedGround,
};

function job({ kiln, scratch }, name, triangles) {
  const [input, output] = ['in', 'out'].map((stem) => join(scratch, `${stem}-${triangles}.glb`));
  writeFileSync(input, modelOf(SHAPES[name](triangles)).glb());
  const size = String(4 * Math.ceil(Math.sqrt(TEXELS_PER_TRIANGLE * triangles) / 4));
  return {
    command: [...kiln.command, 'bake', '--no-cache', input, '-o', output, '--lightmap-uv', '--lightmap-size', size],
    output,
  };
}

const growth = ({ few, many }) => many.seconds / few.seconds;

export function run(context) {
  const rows = context
    .select(Object.keys(SHAPES))
    .map((name) => ({ name, ...race({ few: job(context, name, FEW), many: job(context, name, MANY) }) }));
  if (!rows.length) return;
  printTable(rows, {
    Mesh: ({ name }) => name,
    [`${asCount(FEW)} triangles`]: ({ few }) => asCost(few),
    [`${asCount(MANY)} triangles`]: ({ many }) => asCost(many),
    Growth: (row) => asRatio(growth(row)),
  });
  printNote(`The atlas grows too: it has ${TEXELS_PER_TRIANGLE} texels for each triangle.`);
  printTargets(
    rows.flatMap((row) => [
      { name: `Time for 10 times the triangles, ${row.name}`, value: growth(row), atMost: 15, format: asRatio },
      { name: `Peak memory, ${row.name}`, value: row.many.megabytes, atMost: 1000, format: asMemory },
    ]),
  );
}
