// What the runtime library's space saves over testing each object.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { BenchError } from '../lib/measure.mjs';
import { asRatio, printNote, printTable, printTargets } from '../lib/report.mjs';
import { median } from '../lib/statistics.mjs';

export const title = 'a raycast among 100,000 objects, against testing each';
export const needsShared = false;

const RUNS = 3;
const SCENES = ['even', 'clustered', 'mixed', 'sorted', 'far', 'moving'];
const COLUMNS = ['nearestLoop', 'nearest', 'allLoop', 'all', 'placing', 'moving', 'hits'];

const asMicroseconds = (seconds) => (seconds ? `${(seconds * 1e6).toFixed(1)} µs` : '');

function measure(program, name) {
  const runs = Array.from({ length: RUNS }, () =>
    execFileSync(program, [name], { encoding: 'utf8' }).split(' ').map(Number),
  );
  return { name, ...Object.fromEntries(COLUMNS.map((key, column) => [key, median(runs.map((run) => run[column]))])) };
}

export function run({ kiln }) {
  const program = join(dirname(kiln.command[0]), 'tests/raycast-speed');
  if (!existsSync(program)) throw new BenchError(`there is no ${program}; build the target raycast-speed`);
  const rows = SCENES.map((name) => measure(program, name));
  printNote('Processor time a call. Rays are endless and nearly level. The loop rejects by bounding sphere first.');
  printTable(rows, {
    Scene: ({ name }) => name,
    'Hits a ray': ({ hits }) => hits.toFixed(1),
    'Nearest, loop': ({ nearestLoop }) => asMicroseconds(nearestLoop),
    Nearest: ({ nearest }) => asMicroseconds(nearest),
    'All, loop': ({ allLoop }) => asMicroseconds(allLoop),
    All: ({ all }) => asMicroseconds(all),
    Place: ({ placing }) => asMicroseconds(placing),
    Move: ({ moving }) => asMicroseconds(moving),
  });
  printTargets(
    rows.flatMap((row) =>
      ['nearest', 'all'].map((query) => ({
        name: `${row.name}, ${query}: faster than the loop`,
        value: row[`${query}Loop`] / row[query],
        atLeast: 50,
        format: asRatio,
      })),
    ),
  );
}
