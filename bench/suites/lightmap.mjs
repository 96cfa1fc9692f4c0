// The guarantees, quality and speed of --lightmap-uv.
import { join } from 'node:path';
import { race } from '../lib/measure.mjs';
import { asCost, asCount, asRatio, printNote, printTable, printTargets } from '../lib/report.mjs';
import { corpusModels, judge, readTable, sharedPath } from '../lib/shared.mjs';
import { geometricMean, highest, lowest, mean } from '../lib/statistics.mjs';

export const title = '--lightmap-uv, against xatlas';
export const needsShared = true;

const SIZES = { props: 1024, plants: 1024, kit: 1024, buildings: 2048, scans: 2048 };
const TIMES_WASM = process.env.XATLAS_WASM === '1';

export const lightmapModels = () => corpusModels(...Object.keys(SIZES));
export const sizeOf = (model) => String(SIZES[model.split('/')[0]]);
export const isKit = ({ model }) => model.startsWith('kit/');
export const modelName = ({ model }) => model.split('/')[1];

const asFigure = (value) => (Number.isFinite(value) ? value.toFixed(3) : '-');

function faultsOf(found) {
  const { outside, overlapTexels, gutter, unlitCharts, collapsedArea, primitivesWithoutUv1, error } = found;
  return JSON.stringify({ outside, overlapTexels, gutter, unlitCharts, collapsedArea, primitivesWithoutUv1, error });
}

function measure({ kiln, scratch }, model, peer) {
  const [input, output, size] = [sharedPath('corpus', model), join(scratch, 'lit.glb'), sizeOf(model)];
  const command = [
    ...kiln.command,
    'bake',
    '--no-cache',
    input,
    '-o',
    output,
    '--lightmap-uv',
    '--lightmap-size',
    size,
  ];
  const { cost } = race({ cost: { command, output } });
  const found = judge('atlas', '--size', size, output);
  if (!found.ok) printNote(`${model} fails: ${faultsOf(found)}`);
  return {
    ...found,
    model,
    cost,
    efficiencyRatio: found.efficiency / peer?.efficiency,
    seamsRatio: found.seams / peer?.seams,
    recordedSpeed: peer?.nativeSeconds / cost.seconds,
    wasmSpeed: peer && TIMES_WASM ? judge('xatlas', '--size', size, input).seconds / cost.seconds : NaN,
    hasPeer: Boolean(peer),
  };
}

function kitRow(rows) {
  const column = (name) => rows.map((row) => row[name]);
  return {
    model: `kit/kit, ${rows.length} models`,
    ok: rows.every(({ ok }) => ok),
    charts: Math.round(mean(column('charts'))),
    coverage: mean(column('coverage')),
    stretch: highest(column('stretch')),
    efficiency: mean(column('efficiency')),
    cost: {
      seconds: mean(rows.map(({ cost }) => cost.seconds)),
      megabytes: highest(rows.map(({ cost }) => cost.megabytes)),
    },
  };
}

function printModels(rows) {
  const kit = rows.filter(isKit);
  printTable([...rows.filter((row) => !isKit(row)), ...(kit.length ? [kitRow(kit)] : [])], {
    Model: modelName,
    Guarantees: ({ ok }) => (ok ? 'hold' : '**fail**'),
    Charts: ({ charts }) => asCount(charts),
    Coverage: ({ coverage }) => asFigure(coverage),
    Stretch: ({ stretch }) => asFigure(stretch),
    Efficiency: ({ efficiency }) => asFigure(efficiency),
    'Efficiency / xatlas': ({ efficiencyRatio }) => asRatio(efficiencyRatio),
    'Seams / xatlas': ({ seamsRatio }) => asRatio(seamsRatio),
    kiln: ({ cost }) => asCost(cost),
    'Speed, native (recorded)': ({ recordedSpeed }) => asRatio(recordedSpeed),
    ...(TIMES_WASM && { 'Speed, WebAssembly': ({ wasmSpeed }) => asRatio(wasmSpeed) }),
  });
  if (kit.length) printNote("The kit's row has its means, and its highest stretch and memory.");
  printNote("Native xatlas's times were recorded in another run, so those ratios are only a guide.");
  if (!TIMES_WASM) printNote('XATLAS_WASM=1 times its WebAssembly build in this run, which takes minutes.');
}

function targets(rows) {
  const compared = rows.filter(({ hasPeer }) => hasPeer);
  const over = (summary, name) => ({
    value: compared.length ? summary(compared.map((row) => row[name])) : NaN,
    format: asRatio,
  });
  const stretch = highest(rows.map((row) => row.stretch));
  return [
    { name: 'Models that fail a guarantee', value: rows.filter(({ ok }) => !ok).length, atMost: 0, format: asCount },
    { name: "Efficiency over xatlas's, geometric mean", ...over(geometricMean, 'efficiencyRatio'), atLeast: 1.1 },
    { name: "Efficiency over xatlas's, worst model", ...over(lowest, 'efficiencyRatio'), atLeast: 0.95 },
    { name: "Seams over xatlas's, geometric mean", ...over(geometricMean, 'seamsRatio'), atMost: 1 },
    { name: 'Stretch, worst model', value: stretch, atMost: 1.05, format: asFigure },
    { name: 'Speed against WebAssembly, geometric mean', ...over(geometricMean, 'wasmSpeed'), atLeast: 11 },
    { name: 'Speed against native (recorded), geometric mean', ...over(geometricMean, 'recordedSpeed'), atLeast: 5 },
    { name: 'Speed against native (recorded), worst model', ...over(lowest, 'recordedSpeed'), atLeast: 1 },
  ];
}

export function run({ kiln, scratch, select }) {
  const peers = new Map(readTable('baselines/xatlas.tsv').map((row) => [row.model, row]));
  const rows = select(lightmapModels()).map((model) => measure({ kiln, scratch }, model, peers.get(model)));
  if (!rows.length) return;
  printModels(rows);
  printTargets(targets(rows));
}
