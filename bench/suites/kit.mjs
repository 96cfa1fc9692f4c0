import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { measure, race } from '../lib/measure.mjs';
import { findTextureGltfpack } from '../lib/programs.mjs';
import { asCost, asCount, asRatio, printTable, printTargets } from '../lib/report.mjs';
import { corpusModels, sharedPath } from '../lib/shared.mjs';

export const title = 'a kit that shares a texture, with --ktx2 from an empty cache, against gltfpack -tc on each file';
export const needsShared = true;

// The peer is slow, so each file gets one run.
function packEach(gltfpack, inputs, folder) {
  mkdirSync(folder);
  const runs = inputs.map((input, index) => {
    const output = join(folder, `${index}.glb`);
    return measure({ command: [...gltfpack.command, '-i', input, '-o', output, '-tc'], output });
  });
  return {
    seconds: runs.reduce((sum, run) => sum + run.seconds, 0),
    megabytes: Math.max(...runs.map((run) => run.megabytes)),
  };
}

export function run({ kiln, scratch, select }) {
  const inputs = select(corpusModels('kit')).map((model) => sharedPath('corpus', model));
  if (!inputs.length) return;
  const gltfpack = findTextureGltfpack();
  const [output, cache] = [join(scratch, 'kiln'), join(scratch, 'cache')];
  const command = ['env', `KILN_CACHE_DIR=${cache}`, ...kiln.command, 'bake', ...inputs, '-o', output, '--ktx2'];
  const { ours } = race({ ours: { command, output, cache } });
  const theirs = gltfpack ? packEach(gltfpack, inputs, join(scratch, 'gltfpack')) : {};
  printTable([inputs], {
    Files: ({ length }) => asCount(length),
    kiln: () => asCost(ours),
    gltfpack: () => asCost(theirs),
  });
  printTargets([{ name: 'Speed', value: theirs.seconds / ours.seconds, atLeast: 50, format: asRatio }]);
}
