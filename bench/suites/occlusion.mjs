// How much of Embree's speed a bake of vertex occlusion keeps.
import { execFileSync } from 'node:child_process';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { bytesOf, modelOf } from '../../tests/e2e/support/builder.mjs';
import { broadleaf } from '../../tests/e2e/support/plants.mjs';
import { Asset } from '../../tests/e2e/support/reader.mjs';
import { mean, verticesAt } from '../../tests/e2e/support/shading.mjs';
import { bake } from '../lib/bake.mjs';
import { asPercent, asRatio, printNote, printTable, printTargets } from '../lib/report.mjs';
import { median } from '../lib/statistics.mjs';

export const title = 'vertex occlusion on generated opaque scenes, against a bare Embree loop over the same rays';
export const needsShared = false;

const RUNS = 5;
const fromRoot = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

function hills(side) {
  const shape = { POSITION: [], NORMAL: [], indices: [] };
  for (let i = 0; i < side * side; i++) {
    const [x, z] = [(i % side) / 10, Math.floor(i / side) / 10];
    const normal = [-3 * Math.cos(x) * Math.sin(z), 1, -3 * Math.sin(x) * Math.cos(z)];
    shape.POSITION.push(x, 3 * Math.sin(x) * Math.sin(z), z);
    shape.NORMAL.push(...normal.map((value) => value / Math.hypot(...normal)));
    if (i % side && i >= side) shape.indices.push(i, i - side, i - 1, i - 1, i - side, i - side - 1);
  }
  return shape;
}

function crown(cards) {
  const { POSITION, NORMAL, indices } = broadleaf({ cards, size: 4 / Math.sqrt(cards) }).leaves;
  return { POSITION: POSITION.map((value) => 2 * value), NORMAL, indices };
}

function buildLoop(scratch) {
  const program = join(scratch, 'embree_loop');
  const library = existsSync('/usr/include/embree4') ? '-lembree4' : '-lembree3';
  const source = fromRoot('bench/peers/embree_loop.c');
  execFileSync('cc', ['-O3', '-I', fromRoot('src'), source, '-o', program, library, '-lm']);
  return program;
}

function measure({ kiln, scratch, loop }, name, shape) {
  const [input, output] = [join(scratch, 'in.glb'), join(scratch, 'out.glb')];
  writeFileSync(input, modelOf(shape).glb());
  const counts = Uint32Array.of(shape.POSITION.length / 3, shape.indices.length / 3);
  const arrays = [
    counts,
    Float32Array.from(shape.POSITION),
    Float32Array.from(shape.NORMAL),
    Uint32Array.from(shape.indices),
  ];
  const baked = (jobs) => {
    const { shading } = bake(kiln, input, output, '--vertex-ao', '--ao-strength', '1', '--jobs', jobs);
    return shading.rays / shading.seconds;
  };
  const runs = Array.from({ length: RUNS }, () => {
    const [bare, escaped] = execFileSync(loop, { input: Buffer.concat(arrays.map(bytesOf)), encoding: 'utf8' })
      .split(' ')
      .map(Number);
    return { bare, escaped, one: baked('1'), two: baked('2') };
  });
  const [bare, one, two] = ['bare', 'one', 'two'].map((key) => median(runs.map((run) => run[key])));
  const light = mean(verticesAt(Asset.read(output), 'Thing').map(({ COLOR_0 }) => COLOR_0[0]));
  return { name, bare, one, two, light, escaped: runs[0].escaped };
}

export function run({ kiln, scratch }) {
  const setup = { kiln, scratch, loop: buildLoop(scratch) };
  const rows = [
    measure(setup, 'Hills, 320,000 triangles', hills(401)),
    measure(setup, 'Crown, 60,000 triangles', crown(30_000)),
  ];
  const asMillions = (rays) => (rays / 1e6).toFixed(2);
  printNote("Millions of rays a second. kiln's time is its whole pass, building the tree included; the loop's is not.");
  printTable(rows, {
    Scene: ({ name }) => name,
    Loop: ({ bare }) => asMillions(bare),
    'kiln, one thread': ({ one }) => asMillions(one),
    'kiln, two': ({ two }) => asMillions(two),
    'Light: loop, kiln': ({ escaped, light }) => `${escaped.toFixed(3)}, ${light.toFixed(3)}`,
  });
  printTargets(
    rows.flatMap(({ name, bare, one, two }) => [
      { name: `${name}: of the loop's speed`, value: one / bare, atLeast: 0.8, format: asPercent },
      { name: `${name}: two threads over one`, value: two / one, atLeast: 1.8, format: asRatio },
    ]),
  );
}
