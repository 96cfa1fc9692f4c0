// Whether the runtime's per-tick calls cost the same in a large world as in a small one.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { BenchError } from '../lib/measure.mjs';
import { asRatio, printNote, printTable, printTargets } from '../lib/report.mjs';
import { median } from '../lib/statistics.mjs';

export const title = 'a pose write and an intent, among 1,000 and among 100,000 entities';
export const needsShared = false;

const RUNS = 7;

function measure(program, order) {
  const once = (count) => execFileSync(program, [count, order], { encoding: 'utf8' }).split(' ').map(Number);
  const runs = Array.from({ length: RUNS }, () => ({ few: once('1000'), many: once('100000') }));
  return ['pose write', 'intent'].map((call, column) => ({
    name: `${call}, ${order}`,
    order,
    few: median(runs.map(({ few }) => few[column])),
    many: median(runs.map(({ many }) => many[column])),
  }));
}

export function run({ kiln }) {
  const program = join(dirname(kiln.command[0]), 'tests/tick-speed');
  if (!existsSync(program)) throw new BenchError(`there is no ${program}; build the target tick-speed`);
  const rows = ['listed', 'shuffled'].flatMap((order) => measure(program, order));
  printNote('A tick visits every entity: in the order listed, as a game does, or shuffled, which misses the cache.');
  printTable(rows, {
    Call: ({ name }) => name,
    '1,000': ({ few }) => `${few.toFixed(1)} ns`,
    '100,000': ({ many }) => `${many.toFixed(1)} ns`,
  });
  printTargets(
    rows
      .filter(({ order }) => order === 'listed')
      .map(({ name, few, many }) => ({ name, value: many / few, atMost: 2, format: asRatio })),
  );
}
