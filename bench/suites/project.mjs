import { readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join, relative } from 'node:path';
import { DISTINCT, planLevel, texture, writeModel } from '../lib/level.mjs';
import { measure } from '../lib/measure.mjs';
import { asCost, asCount, asMemory, asPercent, asTime, printTable, printTargets } from '../lib/report.mjs';

export const title = 'a level of 1,000 files that embed 3,500 textures, 300 of them distinct, with --ktx2';
export const needsShared = false;

const CHANGED_TEXTURE = 40;
const THREADS = Math.min(2, availableParallelism());

function bake({ kiln, scratch }, name, folder, ...options) {
  const [input, output] = [join(scratch, 'level'), join(scratch, folder)];
  const flags = ['-o', output, '--ktx2', '--json', '--jobs', `${THREADS}`, ...options];
  const command = ['env', `KILN_CACHE_DIR=${join(scratch, 'cache')}`, ...kiln.command, 'bake', input, ...flags];
  const result = measure({ command, output });
  const { files } = JSON.parse(result.stdout);
  const rebuilt = files.filter(({ cached }) => !cached);
  return {
    ...result,
    name,
    output,
    rebuilt: rebuilt.map((file) => relative(input, file.input)),
    encoded: rebuilt.flatMap(({ textures }) => textures).filter(({ reused }) => !reused).length,
  };
}

const countDifferent = (files, a, b) =>
  files.filter(({ name }) => !readFileSync(join(a.output, name)).equals(readFileSync(join(b.output, name)))).length;

const countUnmatched = (a, b) => a.filter((x) => !b.includes(x)).length + b.filter((x) => !a.includes(x)).length;

export async function run(context) {
  if (!context.select(['level']).length) return;
  const level = join(context.scratch, 'level');
  const files = planLevel();
  const images = [];
  for (let number = 0; number < DISTINCT; number++) images.push(await texture(number));
  for (const file of files) writeModel(level, file, images);

  const first = bake(context, 'Empty cache', 'out');
  const second = bake(context, 'Nothing changed', 'out');
  const users = files.filter(({ textures }) => textures.includes(CHANGED_TEXTURE));
  images[CHANGED_TEXTURE] = await texture(CHANGED_TEXTURE, DISTINCT);
  for (const file of users) writeModel(level, file, images);
  const changed = bake(context, 'One texture changed', 'out');
  const restored = bake(context, 'Into an empty folder', 'restored');
  const plain = bake(context, '--no-cache', 'plain', '--no-cache');

  printTable([first, second, changed, restored, plain], {
    Run: ({ name }) => name,
    kiln: asCost,
    CPU: ({ cpuSeconds }) => asTime(cpuSeconds),
    'Files baked': ({ rebuilt }) => asCount(rebuilt.length),
    'Distinct textures in them': ({ encoded }) => asCount(encoded),
  });
  const wronglyBaked = countUnmatched(
    changed.rebuilt,
    users.map(({ name }) => name),
  );
  const different = countDifferent(files, changed, plain) + countDifferent(files, restored, plain);
  printTargets([
    { name: 'Textures encoded', value: first.encoded, atLeast: DISTINCT, atMost: DISTINCT, format: asCount },
    {
      name: `Use of ${THREADS} cores`,
      value: first.cpuSeconds / first.seconds / THREADS,
      atLeast: 0.9,
      format: asPercent,
    },
    { name: 'Peak memory', value: first.megabytes, atMost: 1000, format: asMemory },
    { name: 'Second run, of the first', value: second.seconds / first.seconds, atMost: 0.03, format: asPercent },
    { name: 'Files wrongly baked or kept after the change', value: wronglyBaked, atMost: 0, format: asCount },
    { name: 'Files that differ without the cache', value: different, atMost: 0, format: asCount },
  ]);
}
