// The five options for small files against gltfpack -cc -kv, whose default bit depths are kiln's.
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { bake } from '../lib/bake.mjs';
import { race } from '../lib/measure.mjs';
import { findNativeGltfpack } from '../lib/programs.mjs';
import { asCount, asPercent, asRatio, asTime, printNote, printTable, printTargets } from '../lib/report.mjs';
import { judgeAll, readTable, sharedPath } from '../lib/shared.mjs';
import { compareLevels, readViews } from '../lib/silhouette.mjs';
import { geometricMean, highest } from '../lib/statistics.mjs';
import { lightmapModels, sizeOf } from './lightmap.mjs';

export const title = '--quantize --compress --merge --resample --prune, against gltfpack -cc -kv';
export const needsShared = true;

const PACK = ['--quantize', '--compress', '--merge', '--resample', '--prune'];
const ADDITIONS = ['--lod', '0.5,0.2', '--lightmap-uv', '--ktx2', '--max-size', '256'];
const POSE_SECONDS = '0.4';
// Of a view's silhouette area, and of its mean colour.
const VISIBLE_CHANGE = 0.02;

const isKit = ({ path }) => path.startsWith('kit/');
const isCompared = ({ path }) => /^(props|buildings|characters|scans)\//.test(path);
const nameOf = ({ path }) => path.split('/')[1];
const sum = (values) => values.reduce((total, value) => total + value, 0);
const scratchFile = ({ scratch }, { path }, ending) => join(scratch, `${path.replaceAll('/', '_')}.${ending}`);

function drawCalls({ scenes, scene = 0, nodes, meshes }) {
  let calls = 0;
  for (const pending = [...(scenes?.[scene]?.nodes ?? [])]; pending.length;) {
    const { mesh, children = [] } = nodes[pending.pop()];
    calls += meshes?.[mesh]?.primitives.length ?? 0;
    pending.push(...children);
  }
  return calls;
}

/** Of a GLB: its draw calls, and its bytes other than images, in all and as JSON and binary. */
function weigh(path) {
  const file = readFileSync(path);
  const json = file.readUInt32LE(12);
  const gltf = JSON.parse(file.toString('utf8', 20, 20 + json));
  // Equal images may have views of their own over the same bytes.
  const imageViews = gltf.images?.map(({ bufferView }) => gltf.bufferViews[bufferView]) ?? [];
  const bytes = file.length - sum([...new Map(imageViews.map((view) => [view.byteOffset, view.byteLength])).values()]);
  return { bytes, json, binary: bytes - json, calls: drawCalls(gltf) };
}

function bakeTo(bench, model, ending, input, ...options) {
  const output = scratchFile(bench, model, ending);
  bake(bench.kiln, input, output, ...options);
  return output;
}

function pack(bench, model) {
  // gltfpack cannot read Draco, so both tools start from the decoded file.
  const isDraco = model.extensionsUsed.includes('draco');
  const input = isDraco ? bakeTo(bench, model, 'plain.glb', model.source, '--no-optimize') : model.source;
  const [ours, theirs] = ['kiln.glb', 'gltfpack.glb'].map((ending) => scratchFile(bench, model, ending));
  const runs = race({
    ours: { command: [...bench.kiln.command, 'bake', '--no-cache', input, '-o', ours, ...PACK], output: ours },
    peer: bench.peer && { command: [...bench.peer.command, '-i', input, '-o', theirs, '-cc', '-kv'], output: theirs },
  });
  return {
    ...model,
    ours: { ...runs.ours, ...weigh(ours) },
    peer: runs.peer ? { ...runs.peer, ...weigh(theirs) } : {},
  };
}

const over = (figure) => (row) => row.ours[figure] / row.peer[figure];
const meanOver = (rows, figure) => geometricMean(rows.map(over(figure)));

function printModels(rows) {
  const both = (figure, format) => (row) => `${format(row.ours[figure])} / ${format(row.peer[figure])}`;
  printNote('Pairs are kiln / gltfpack. Bytes leave out the images.');
  printTable(rows, {
    Model: nameOf,
    JSON: both('json', asCount),
    Binary: both('binary', asCount),
    Size: (row) => asPercent(over('bytes')(row)),
    Time: both('seconds', asTime),
    Speed: (row) => asRatio(1 / over('seconds')(row)),
    'Draw calls': both('calls', asCount),
  });
  const [json, binary] = ['json', 'binary'].map((figure) => asPercent(meanOver(rows, figure)));
  printNote(`Size as geometric means: JSON ${json}, binary ${binary}.`);
}

function peerTargets(rows) {
  const compared = rows.filter(isCompared);
  const callTarget = (name, group) => ({
    name: `Draw calls, ${name}`,
    value: group.length && group[0].peer.calls ? sum(group.map(({ ours }) => ours.calls)) : NaN,
    atMost: group.length ? sum(group.map(({ peer }) => peer.calls)) : NaN,
    format: asCount,
  });
  return [
    { name: 'Size, geometric mean', value: meanOver(compared, 'bytes'), atMost: 1.05, format: asPercent },
    { name: 'Speed, geometric mean', value: 1 / meanOver(compared, 'seconds'), atLeast: 1, format: asRatio },
    callTarget(
      'LittlestTokyo',
      rows.filter((row) => nameOf(row) === 'LittlestTokyo'),
    ),
    callTarget('the kit', rows.filter(isKit)),
  ];
}

/** Names each model whose finding is not fine, and gives the target that there be none. */
function faultTarget(name, models, findings, isFine = ({ ok }) => ok) {
  const faults = models.flatMap((model, i) => (isFine(findings[i], model) ? [] : [[model, findings[i]]]));
  for (const [{ path }, finding] of faults) printNote(`${name}: ${path}: ${JSON.stringify(finding).slice(0, 400)}`);
  return { name, value: models.length ? faults.length : NaN, atMost: 0, format: asCount };
}

const hasNoNewErrors = ({ errors }, model) => errors <= model.errors;

// Compression can hide an input's faults from the validator, so those of the decoded input count as its own.
function withErrors(bench, models) {
  const packed = models.filter(({ extensionsUsed }) => /draco|meshopt/.test(extensionsUsed));
  const files = packed.map((model) => bakeTo(bench, model, 'plain.glb', model.source, '--no-optimize'));
  const hidden = new Map(judgeAll('valid', [], files).map(({ errors }, i) => [packed[i], errors]));
  return models.map((model) => ({
    ...model,
    errors: Math.max(parseInt(model['validator errors'], 10), hidden.get(model) ?? 0),
  }));
}

// A few conformance files are there to be refused.
function isReadable(bench, model) {
  const [program, ...start] = bench.kiln.command;
  if (!model.path.startsWith('conformance/') || spawnSync(program, [...start, 'info', model.source]).status === 0)
    return true;
  printNote(`Leaving out ${model.path}, which kiln does not read.`);
  return false;
}

// The validator cannot read compressed data, so it also gets each file decoded.
function validityTarget(bench, name, models, files) {
  const decoded = files.map((file, i) => bakeTo(bench, models[i], 'decoded.glb', file, '--no-optimize'));
  return faultTarget(name, [...models, ...models], judgeAll('valid', [], [...files, ...decoded]), hasNoNewErrors);
}

function losslessTarget(bench, models) {
  const pairs = models.map((model) => [model.source, bakeTo(bench, model, 'same.glb', model.source, '--compress')]);
  return faultTarget('Changed by --compress alone', models, judgeAll('same', [], pairs));
}

function atlasTarget(bench, models) {
  const lit = models.filter(({ path }) => lightmapModels().includes(path));
  const groups = [...new Set(lit.map(({ path }) => sizeOf(path)))].map((size) => {
    const group = lit.filter(({ path }) => sizeOf(path) === size);
    const options = ['--lightmap-uv', '--lightmap-size', size, '--quantize'];
    const files = group.map((model) => bakeTo(bench, model, 'lit.glb', model.source, ...options));
    return { group, findings: judgeAll('atlas', ['--size', size], files) };
  });
  const [ordered, findings] = ['group', 'findings'].map((key) => groups.flatMap((entry) => entry[key]));
  return faultTarget('Faulty atlases after --quantize', ordered, findings);
}

async function lookTarget(bench, name, rows, options) {
  const jobs = rows.flatMap((row) => [
    [row.source, scratchFile(bench, row, 'before.png')],
    [row.ours.output, scratchFile(bench, row, 'after.png')],
  ]);
  const drawn = judgeAll('render', options, jobs);
  const findings = [];
  for (let i = 0; i < jobs.length; i += 2) {
    const failure = [drawn[i], drawn[i + 1]].find(({ ok }) => !ok);
    const read = async (job) => ({ views: await readViews(job[1]) });
    const { worstArea, worstColor } = failure ?? compareLevels(await read(jobs[i]), await read(jobs[i + 1]));
    findings.push(failure ?? { ok: highest([worstArea, worstColor]) <= VISIBLE_CHANGE, worstArea, worstColor });
  }
  return faultTarget(name, rows, findings);
}

export async function run({ kiln, scratch, select }) {
  const table = new Map(readTable('corpus/MODELS.tsv').map((row) => [row.path, row]));
  const chosen = select([...table.keys()]).map((path) => ({ ...table.get(path), source: sharedPath('corpus', path) }));
  const bench = { kiln, scratch, peer: findNativeGltfpack() };
  const models = withErrors(
    bench,
    chosen.filter((model) => isReadable(bench, model)),
  );
  const rows = models.filter((model) => isCompared(model) || isKit(model)).map((model) => pack(bench, model));
  const compared = rows.filter(isCompared);
  if (compared.length) printModels(compared);
  printTargets(peerTargets(rows));

  const bakeAll = (group, ...options) =>
    group.map((model) => bakeTo(bench, model, 'all.glb', model.source, ...options));
  printTargets([
    losslessTarget(bench, models),
    validityTarget(bench, 'Invalid', models, bakeAll(models, ...PACK)),
    validityTarget(
      bench,
      'Invalid with levels, lightmaps and KTX2',
      compared,
      bakeAll(compared, ...PACK, ...ADDITIONS),
    ),
    atlasTarget(bench, models),
    await lookTarget(bench, 'Look different', compared, []),
    await lookTarget(
      bench,
      'Look different, posed',
      compared.filter(({ skins }) => skins > 0),
      ['--time', POSE_SECONDS],
    ),
  ]);
}
