// A bake with textures against gltfpack, which gives each role the same codec.
import { join, parse } from 'node:path';
import { race } from '../lib/measure.mjs';
import { findTextureGltfpack } from '../lib/programs.mjs';
import { asCost, asRatio, printTable, printTargets } from '../lib/report.mjs';
import { corpusModels, sharedPath } from '../lib/shared.mjs';
import { geometricMean } from '../lib/statistics.mjs';

export const title = 'a bake of each prop with --ktx2, against gltfpack -tc -tu normal,attrib';
export const needsShared = true;

function measureModel({ kiln, gltfpack, scratch }, model) {
  const input = sharedPath('corpus', model);
  const [ours, theirs] = [join(scratch, 'kiln.glb'), join(scratch, 'gltfpack.glb')];
  const flags = ['-i', input, '-o', theirs, '-tc', '-tu', 'normal,attrib'];
  const runs = race({
    ours: { command: [...kiln.command, 'bake', '--no-cache', input, '-o', ours, '--ktx2'], output: ours },
    theirs: gltfpack && { command: [...gltfpack.command, ...flags], output: theirs },
  });
  return { model, theirs: {}, ...runs };
}

const speed = ({ ours, theirs }) => theirs.seconds / ours.seconds;

export function run({ kiln, scratch, select }) {
  const models = select(corpusModels('props'));
  if (!models.length) return;
  const gltfpack = findTextureGltfpack();
  const rows = models.map((model) => measureModel({ kiln, gltfpack, scratch }, model));
  printTable(rows, {
    Model: ({ model }) => parse(model).name,
    kiln: ({ ours }) => asCost(ours),
    gltfpack: ({ theirs }) => asCost(theirs),
    Speed: (row) => asRatio(speed(row)),
  });
  const total = (side) => rows.reduce((sum, row) => sum + row[side].seconds, 0);
  printTargets([
    { name: 'Speed, geometric mean', value: geometricMean(rows.map(speed)), atLeast: 8, format: asRatio },
    { name: 'Speed, all together', value: total('theirs') / total('ours'), atLeast: 8, format: asRatio },
  ]);
}
