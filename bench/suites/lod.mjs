// How far levels and --simplify get, at what error and in what time, and how many joints --lod-bones folds.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { packGlb } from '../../tests/e2e/support/builder.mjs';
import { Asset } from '../../tests/e2e/support/reader.mjs';
import { bake } from '../lib/bake.mjs';
import { measure, race } from '../lib/measure.mjs';
import { findNativeGltfpack } from '../lib/programs.mjs';
import { asCost, asCount, asDecibels, asGain, asPercent, asRatio } from '../lib/report.mjs';
import { printNote, printTable, printTargets } from '../lib/report.mjs';
import { corpusModels, judge, judgeAll, sharedPath } from '../lib/shared.mjs';
import { geometricMean, highest, mean } from '../lib/statistics.mjs';

export const title = 'levels and --simplify, against gltfpack -si 0.2 -sp -se 0.02';
export const needsShared = true;

const OPTIONS = ['--lod', '0.2', '--lod-min-triangles', '0'];
const SIMPLIFYING = ['-si', '0.2', '-sp', '-se', '0.02'];
// So that the peer's error is that of simplifying alone.
const UNQUANTIZED = [...SIMPLIFYING, '-noq', '-kn', '-km', '-kv'];
const ERROR_LIMIT = 0.02;
const RATIO_GOAL = 0.25;
const MIN_ERROR = 0.00001;
const MAX_PSNR = 44;
const SCAN = 'sources/scans/ycb_mustard/006_mustard_bottle_textured.gltf';
const TIMED_MODEL = 'corpus/scans/ThreeGraces/graces-draco.glb';
const FINGER = /finger|thumb|pinky/i;

const modelName = ({ model }) => model.split('/')[2];

/** Writes the file with the last level of each chain in the place of its level 0. */
function writeLastLevel(path, output) {
  const { json, binaryChunk } = Asset.read(path);
  for (const node of json.nodes) {
    const ids = node.extensions?.MSFT_lod?.ids;
    if (ids) node.mesh = json.nodes[ids.at(-1)].mesh;
  }
  writeFileSync(output, packGlb(JSON.stringify(json), binaryChunk));
}

function measureLevels({ kiln, scratch }, plain) {
  const output = join(scratch, 'levels.glb');
  bake(kiln, plain, output, '--lod', '0.5,0.2', '--lod-min-triangles', '0');
  const { levels } = judge('lod', output);
  return { ratio: levels.at(-1)?.ratio ?? 1, maxError: highest([0, ...levels.map(({ maxError }) => maxError)]) };
}

/** kiln is asked for as many triangles as the peer has left. Where it keeps 2% more, the two are not compared. */
function measureBesidePeer({ kiln, scratch, native }, plain) {
  const [peer, chain, shared, fitted] = ['peer', 'chain', 'shared', 'fitted'].map((name) => join(scratch, `${name}.glb`));
  measure({ command: [...native.command, '-i', plain, '-o', peer, ...UNQUANTIZED], output: peer });
  const theirs = judge('pose', plain, peer);
  const [full, count] = theirs.triangles;
  bake(kiln, plain, chain, '--lod', `${count / full}`, '--lod-min-triangles', '0');
  writeLastLevel(chain, shared);
  bake(kiln, plain, fitted, '--simplify', `${count}`);
  const [sharedRatio, fittedRatio] = judgeAll('pose', [], [[plain, shared], [plain, fitted]]).map((ours) =>
    ours.triangles[1] <= 1.02 * count ? Math.max(ours.mean, MIN_ERROR) / Math.max(theirs.mean, MIN_ERROR) : undefined,
  );
  const [psnr, peerPsnr] = judgeAll('look', [], [[plain, fitted], [plain, peer]]).map((look) => Math.min(look.psnr, MAX_PSNR));
  return { peerRatio: count / full, sharedRatio, fittedRatio, psnr, peerPsnr, gain: fittedRatio && psnr - peerPsnr };
}

function benchLevels(context, models) {
  const plain = join(context.scratch, 'plain.glb');
  const rows = models.map((model) => {
    bake(context.kiln, sharedPath(model), plain);
    return { model, ...measureLevels(context, plain), ...(context.native && measureBesidePeer(context, plain)) };
  });
  printTable(rows, {
    Model: modelName,
    'Level for 20%': ({ ratio }) => asPercent(ratio),
    'Greatest error': ({ maxError }) => asPercent(maxError),
    "gltfpack's triangles": ({ peerRatio }) => asPercent(peerRatio),
    'Mean error, shared': ({ sharedRatio }) => asRatio(sharedRatio),
    '--simplify': ({ fittedRatio }) => asRatio(fittedRatio),
    'Its PSNR': ({ psnr }) => asDecibels(psnr),
    "gltfpack's": ({ peerPsnr }) => asDecibels(peerPsnr),
  });
  printNote(
    `Mean errors are kiln's over gltfpack's at equal triangles. Those under ${MIN_ERROR} of the diagonal count as ` +
      `that, and PSNR counts up to ${MAX_PSNR} dB.`,
  );
  const all = (key) => rows.flatMap((row) => row[key] ?? []);
  const reached = rows.filter(({ ratio }) => ratio <= RATIO_GOAL).length / rows.length;
  return [
    { name: 'Greatest error of any level', value: highest(all('maxError')), atMost: ERROR_LIMIT, format: asPercent },
    { name: `Models that reach ${asPercent(RATIO_GOAL)}`, value: reached, atLeast: 0.9, format: asPercent },
    { name: 'Mean error, shared vertices', value: geometricMean(all('sharedRatio')), atMost: 0.9, format: asRatio },
    { name: 'Mean error, --simplify', value: geometricMean(all('fittedRatio')), atMost: 0.7, format: asRatio },
    { name: 'PSNR of --simplify over the peer', value: mean(all('gain')), atLeast: 1, format: asGain },
  ];
}

/** A row for each skin of the input. One that the report leaves out was not folded. */
function measureSkins({ kiln, scratch }, model) {
  const input = sharedPath(model);
  const { skins: folded = [] } = bake(kiln, input, join(scratch, 'bones.glb'), ...OPTIONS, '--lod-bones');
  const { skins = [], nodes } = Asset.read(input).json;
  return skins.map(({ joints }, skin) => {
    const reported = folded.find((row) => row.skin === skin);
    const { jointsBefore = joints.length, jointsAfter = joints.length } = reported ?? {};
    const hasFingers = joints.some((joint) => FINGER.test(nodes[joint].name ?? ''));
    return { model, skin, hasFingers, jointsBefore, jointsAfter, kept: jointsAfter / jointsBefore };
  });
}

function benchBones(context, characters) {
  const rows = characters.flatMap((model) => measureSkins(context, model));
  if (!rows.length) return [];
  printTable(rows, {
    Character: modelName,
    Skin: ({ skin }) => skin,
    Fingers: ({ hasFingers }) => (hasFingers ? 'yes' : 'no'),
    Joints: ({ jointsBefore }) => asCount(jointsBefore),
    'With --lod-bones': ({ jointsAfter }) => jointsAfter,
    Kept: ({ kept }) => asPercent(kept),
  });
  const fractions = rows.filter(({ hasFingers }) => hasFingers).map(({ kept }) => kept);
  const value = fractions.length ? highest(fractions) : NaN;
  return [{ name: 'Joints kept, worst rig with fingers', value, atMost: 0.5, format: asPercent }];
}

function benchSpeed({ kiln, scratch, native }) {
  const [input, output, peerOutput] = ['plain', 'kiln', 'native'].map((name) => join(scratch, `${name}.glb`));
  bake(kiln, sharedPath(TIMED_MODEL), input);
  const peerWith = (options) => native && { command: [...native.command, '-i', input, '-o', peerOutput, ...options], output: peerOutput };
  const runs = race({
    ours: { command: [...kiln.command, 'bake', '--no-cache', input, '-o', output, '--lod', '0.5,0.2'], output },
    peer: peerWith(SIMPLIFYING),
    unquantized: peerWith(UNQUANTIZED),
  });
  printTable([{ model: TIMED_MODEL, ...runs }], {
    Decompressed: modelName,
    'kiln, two levels': ({ ours }) => asCost(ours),
    ...(native && {
      [`${native.name}, one level`]: ({ peer }) => asCost(peer),
      'The same with -noq -kn -km -kv': ({ unquantized }) => asCost(unquantized),
    }),
  });
  const value = runs.peer?.seconds / runs.ours.seconds;
  return [{ name: "Speed of two levels over native gltfpack's for one", value, atLeast: 2, format: asRatio }];
}

export function run({ kiln, scratch, select }) {
  const corpus = corpusModels('props', 'buildings', 'characters', 'scans').map((model) => `corpus/${model}`);
  const models = select([...corpus, SCAN]);
  if (!models.length) return;
  const context = { kiln, scratch, native: findNativeGltfpack() };
  printTargets([
    ...benchLevels(context, models),
    ...benchBones(context, models.filter((model) => model.includes('/characters/'))),
    ...(models.includes(TIMED_MODEL) ? benchSpeed(context) : []),
  ]);
}
