// How far levels get and at what error, how many joints --lod-bones folds, and how long two levels take.
import { join } from 'node:path';
import { Asset } from '../../tests/e2e/support/reader.mjs';
import { bake } from '../lib/bake.mjs';
import { race } from '../lib/measure.mjs';
import { findNativeGltfpack } from '../lib/programs.mjs';
import { asCost, asCount, asPercent, asRatio, printNote, printTable, printTargets } from '../lib/report.mjs';
import { corpusModels, judge, readTable, sharedPath } from '../lib/shared.mjs';
import { geometricMean, highest, lowest } from '../lib/statistics.mjs';

export const title = 'levels at --lod 0.2, against gltfpack -si 0.2';
export const needsShared = true;

const OPTIONS = ['--lod', '0.2', '--lod-min-triangles', '0'];
const GLTFPACK_OPTIONS = ['-noq', '-kn', '-km', '-si', '0.2', '-kv', '-se', '0.02'];
const RATIO_GOAL = 0.22;
const MIN_ERROR = 0.0001;
const TIMED_MODEL = 'scans/ThreeGraces/graces-draco.glb';
const FINGER = /finger|thumb|pinky/i;

const isCharacter = (model) => model.startsWith('characters/');
const modelName = ({ model }) => model.split('/')[1];

function measureLevel({ kiln, scratch }, model, baselines) {
  const output = join(scratch, 'level.glb');
  bake(kiln, sharedPath('corpus', model), output, ...OPTIONS);
  const { ratio, meanError } = judge('lod', output).levels[0] ?? { ratio: 1, meanError: 0 };
  const peers = baselines.filter((row) => row.model === model);
  const permissive = peers.find(({ setting }) => setting.endsWith('-sp'));
  const peerRatio = lowest(peers.map((row) => Number(row.ratio)));
  const goal = Math.max(RATIO_GOAL, peerRatio + (isCharacter(model) ? 0.1 : 0.02));
  const peerError = Number(permissive.meanError);
  const isCompared = !isCharacter(model) && Number(permissive.ratio) <= RATIO_GOAL;
  const errorRatio = isCompared ? Math.max(meanError, MIN_ERROR) / Math.max(peerError, MIN_ERROR) : undefined;
  return { model, ratio, peerRatio, goal, isShort: ratio > goal + 1e-9, meanError, peerError, errorRatio };
}

function benchLevels(context, models) {
  const baselines = readTable('baselines/lod.tsv');
  const rows = models.map((model) => measureLevel(context, model, baselines));
  printTable(rows, {
    Model: modelName,
    Triangles: ({ ratio }) => asPercent(ratio),
    "gltfpack's fewest": ({ peerRatio }) => asPercent(peerRatio),
    Goal: ({ goal }) => asPercent(goal),
    Reached: ({ isShort }) => (isShort ? '**no**' : 'yes'),
    'Mean error': ({ meanError }) => meanError.toExponential(2),
    'gltfpack -sp': ({ peerError }) => peerError.toExponential(2),
    'kiln / -sp': ({ errorRatio }) => asRatio(errorRatio),
  });
  printNote(
    `Errors are compared where -sp gets down to ${asPercent(RATIO_GOAL)}, characters aside; ` +
      `those under ${MIN_ERROR} count as ${MIN_ERROR}.`,
  );
  const short = rows.filter(({ isShort }) => isShort);
  const error = geometricMean(rows.flatMap(({ errorRatio }) => errorRatio ?? []));
  return [
    { name: 'Models short of their triangle goal', value: short.length, atMost: 0, format: asCount },
    { name: "Mean error over gltfpack -sp's, geometric mean", value: error, atMost: 1.1, format: asRatio },
  ];
}

/** A row for each skin of the input. One that the report leaves out was not folded. */
function measureSkins({ kiln, scratch }, model) {
  const input = sharedPath('corpus', model);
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
    Joints: ({ jointsBefore }) => jointsBefore,
    'With --lod-bones': ({ jointsAfter }) => jointsAfter,
    Kept: ({ kept }) => asPercent(kept),
  });
  const fractions = rows.filter(({ hasFingers }) => hasFingers).map(({ kept }) => kept);
  const value = fractions.length ? highest(fractions) : NaN;
  return [{ name: 'Joints kept, worst rig with fingers', value, atMost: 0.5, format: asPercent }];
}

function benchSpeed({ kiln, scratch }) {
  const native = findNativeGltfpack();
  const [input, output, peerOutput] = ['plain', 'kiln', 'native'].map((name) => join(scratch, `${name}.glb`));
  bake(kiln, sharedPath('corpus', TIMED_MODEL), input);
  const runs = race({
    ours: { command: [...kiln.command, 'bake', '--no-cache', input, '-o', output, '--lod', '0.5,0.2'], output },
    peer: native && {
      command: [...native.command, '-i', input, '-o', peerOutput, ...GLTFPACK_OPTIONS],
      output: peerOutput,
    },
  });
  printTable([{ model: TIMED_MODEL, ...runs }], {
    Decompressed: modelName,
    'kiln, two levels': ({ ours }) => asCost(ours),
    ...(native && { [`${native.name} (native), one level`]: ({ peer }) => asCost(peer) }),
  });
  const value = runs.ours.seconds / runs.peer?.seconds;
  return [{ name: "Time for two levels over native gltfpack's for one", value, atMost: 1.5, format: asRatio }];
}

export function run({ kiln, scratch, select }) {
  const models = select(corpusModels('props', 'buildings', 'characters', 'scans'));
  if (!models.length) return;
  const context = { kiln, scratch };
  printTargets([
    ...benchLevels(context, models),
    ...benchBones(context, models.filter(isCharacter)),
    ...(models.includes(TIMED_MODEL) ? benchSpeed(context) : []),
  ]);
}
