// What scene export costs over the copy that any exporter must make.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { BenchError } from '../lib/measure.mjs';
import { asRatio, asTime, printNote, printTable, printTargets } from '../lib/report.mjs';
import { median } from '../lib/statistics.mjs';

export const title = 'exporting a million triangles to memory, against copying their bytes';
export const needsShared = false;

const RUNS = 5;

function measure(program, hand, layout) {
  const runs = Array.from({ length: RUNS }, () =>
    execFileSync(program, [hand, layout], { encoding: 'utf8' }).split(' ').map(Number),
  );
  const [copying, , exporting, processor] = [0, 1, 2, 3].map((column) => median(runs.map((run) => run[column])));
  return { name: `${hand}-handed, ${layout}`, copying, exporting, processor };
}

export function run({ kiln }) {
  const program = join(dirname(kiln.command[0]), 'tests/export-speed');
  if (!existsSync(program)) throw new BenchError(`there is no ${program}; build the target export-speed`);
  const rows = ['right', 'left'].flatMap((hand) =>
    ['packed', 'interleaved'].map((layout) => measure(program, hand, layout)),
  );
  printNote('Positions, normals, UVs and 32-bit indices: 28 MB. Both are timed inside one process, once it is warm.');
  printTable(rows, {
    Input: ({ name }) => name,
    'malloc and memcpy': ({ copying }) => asTime(copying),
    Export: ({ exporting }) => asTime(exporting),
    'Export, processor time': ({ processor }) => asTime(processor),
  });
  printTargets(
    rows.map(({ name, copying, exporting }) => ({
      name: `${name}: over the copy`,
      value: exporting / copying,
      atMost: 3,
      format: asRatio,
    })),
  );
}
