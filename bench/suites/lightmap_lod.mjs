// Whether levels read the right texels, when made in the same run and when made beforehand.
import { join } from 'node:path';
import { bake } from '../lib/bake.mjs';
import { asCount, printNote, printTable, printTargets } from '../lib/report.mjs';
import { judge, sharedPath } from '../lib/shared.mjs';
import { highest } from '../lib/statistics.mjs';
import { isKit, lightmapModels, modelName, sizeOf } from './lightmap.mjs';

export const title = '--lightmap-uv on the levels of --lod 0.5,0.2';
export const needsShared = true;

const LOD = ['--lod', '0.5,0.2'];

const asFraction = (value) => (Number.isFinite(value) ? value.toFixed(4) : '-');
const worst = (rows, name) => highest(rows.map((row) => row[name]));

function largestRatioChange(plain, lit) {
  const [before, after] = [plain, lit].map((file) => judge('lod', file).levels.map(({ ratio }) => ratio));
  if (before.length !== after.length) return 1;
  return highest([0, ...before.map((ratio, level) => Math.abs(ratio - after[level]))]);
}

/** Undefined for a model that gets no levels. */
function measure({ kiln, scratch }, model) {
  const [input, size] = [sharedPath('corpus', model), sizeOf(model)];
  const [plain, together, afterwards] = ['plain', 'together', 'afterwards'].map((name) => join(scratch, `${name}.glb`));
  const lightmap = ['--lightmap-uv', '--lightmap-size', size];
  if (!bake(kiln, input, plain, ...LOD).lods?.length) return undefined;
  bake(kiln, input, together, ...LOD, ...lightmap);
  bake(kiln, plain, afterwards, ...lightmap);
  const findings = [together, afterwards].map((file) => judge('atlas', '--size', size, file));
  const [sameRun, beforehand] = findings.map(({ lodStrays = [1] }) => highest([0, ...lodStrays]));
  const ratioChange = largestRatioChange(plain, together);
  return { model, ok: findings.every(({ ok }) => ok), sameRun, beforehand, ratioChange };
}

const kitRow = (rows) => ({
  model: `kit/kit, worst of ${rows.length}`,
  ok: rows.every(({ ok }) => ok),
  ...Object.fromEntries(['sameRun', 'beforehand', 'ratioChange'].map((name) => [name, worst(rows, name)])),
});

export function run({ kiln, scratch, select }) {
  const models = select(lightmapModels());
  const rows = models.flatMap((model) => measure({ kiln, scratch }, model) ?? []);
  printNote(`${rows.length} of ${models.length} models get levels. Strays are those of the worse level.`);
  if (!rows.length) return;
  const kit = rows.filter(isKit);
  printTable([...rows.filter((row) => !isKit(row)), ...(kit.length ? [kitRow(kit)] : [])], {
    Model: modelName,
    Guarantees: ({ ok }) => (ok ? 'hold' : '**fail**'),
    'Strays, same run': ({ sameRun }) => asFraction(sameRun),
    'Strays, made beforehand': ({ beforehand }) => asFraction(beforehand),
    'Change in ratio': ({ ratioChange }) => asFraction(ratioChange),
  });
  printTargets([
    { name: 'Models that fail a guarantee', value: rows.filter(({ ok }) => !ok).length, atMost: 0, format: asCount },
    { name: 'Strays with --lod in the same run', value: worst(rows, 'sameRun'), atMost: 0.005, format: asFraction },
    { name: 'Strays with levels made beforehand', value: worst(rows, 'beforehand'), atMost: 0.005, format: asFraction },
    { name: "Change in a level's ratio", value: worst(rows, 'ratioChange'), atMost: 0.03, format: asFraction },
  ]);
}
