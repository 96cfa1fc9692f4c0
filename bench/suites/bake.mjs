// A bake with no options against gltfpack, told to keep nodes, materials and extras and not to quantise.
import { join, parse } from 'node:path';
import { race } from '../lib/measure.mjs';
import { findDebianGltfpack, findNativeGltfpack } from '../lib/programs.mjs';
import { asCost, asCount, asPercent, asRatio, printNote, printTable, printTargets } from '../lib/report.mjs';
import { corpusModels, judge, sharedPath } from '../lib/shared.mjs';
import { geometricMean, lowest } from '../lib/statistics.mjs';

export const title = 'a plain bake of each prop, against gltfpack -noq -kn -km -ke';
export const needsShared = true;

function gltfpackJob(gltfpack, input, output) {
  return { command: [...gltfpack.command, '-i', input, '-o', output, '-noq', '-kn', '-km', '-ke'], output };
}

function measureModel({ kiln, debian, native, scratch }, model) {
  const input = sharedPath('corpus', model);
  const output = join(scratch, 'kiln.glb');
  const runs = race({
    ours: { command: [...kiln.command, 'bake', '--no-cache', input, '-o', output], output },
    debian: debian && gltfpackJob(debian, input, join(scratch, 'debian.glb')),
    native: native && gltfpackJob(native, input, join(scratch, 'native.glb')),
  });
  return { model, ...runs, isSame: judge('same', input, output).ok, isValid: judge('valid', output).ok };
}

const speedOver = (peer) => (row) => row[peer]?.seconds / row.ours.seconds;

function peerColumns(peer, label) {
  return {
    [label]: (row) => asCost(row[peer]),
    [`Speed, ${peer}`]: (row) => asRatio(speedOver(peer)(row)),
    [`Size, ${peer}`]: (row) => asPercent(row.ours.bytes / row[peer].bytes),
  };
}

function printModels(rows, { debian, native }) {
  printTable(rows, {
    Model: ({ model }) => parse(model).name,
    kiln: ({ ours }) => asCost(ours),
    ...(debian && peerColumns('debian', `${debian.name} (debian)`)),
    ...(native && peerColumns('native', `${native.name} (native)`)),
    Same: ({ isSame }) => (isSame ? 'yes' : 'no'),
    Valid: ({ isValid }) => (isValid ? 'yes' : 'no'),
  });
  const nativeSpeed = geometricMean(rows.map(speedOver('native')));
  if (native) printNote(`Speed over ${native.name}, geometric mean: ${asRatio(nativeSpeed)}.`);
}

function targets(rows) {
  const speeds = rows.map(speedOver('debian'));
  const faulty = rows.filter(({ isSame, isValid }) => !isSame || !isValid);
  return [
    { name: "Speed over Debian's, geometric mean", value: geometricMean(speeds), atLeast: 1, format: asRatio },
    { name: "Speed over Debian's, worst model", value: lowest(speeds), atLeast: 1, format: asRatio },
    { name: 'Outputs changed or invalid', value: faulty.length, atMost: 0, format: asCount },
  ];
}

export function run({ kiln, scratch, select }) {
  const models = select(corpusModels('props'));
  if (!models.length) return;
  const peers = { debian: findDebianGltfpack(), native: findNativeGltfpack() };
  const rows = models.map((model) => measureModel({ kiln, scratch, ...peers }, model));
  printModels(rows, peers);
  printTargets(targets(rows));
}
