// Whether compiling takes time in proportion to the number of parts.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { race } from '../lib/measure.mjs';
import { asCost, asCount, asRatio, printTable, printTargets } from '../lib/report.mjs';

export const title = 'generated recipes of many parts, at three sizes';
export const needsShared = false;

const COUNTS = [1000, 10_000, 100_000];

const RECIPE = `
local count, chained, moving = param("count", 1), param("chained", false), param("moving", false)
local cube = shape.box { size = 1 }
return { version = 1, build = function(asset)
  for i = 0, count - 1 do
    asset:part {
      name = "p" .. i,
      parent = chained and i > 0 and "p" .. i - 1 or nil,
      at = chained and { 1, 0, 0 } or { i % 100, i // 100, 0 },
      shape = cube,
      sway = moving and { degrees = 1 + i / count, hz = 1 + i % 3 } or nil,
    }
  end
end }`;

const CASES = {
  merged: [],
  'a chain, merged': ['--set', 'chained=true'],
  'a chain, every part kept': ['--set', 'chained=true', '--keep-parts'],
  'each with its own motion': ['--set', 'moving=true', '--animations'],
};

export function run({ kiln, scratch }) {
  const recipe = join(scratch, 'parts.lua');
  writeFileSync(recipe, RECIPE);
  const rows = Object.entries(CASES).map(([name, options]) => {
    const job = (count) => {
      const output = join(scratch, `parts-${count}.glb`);
      return {
        command: [...kiln.command, 'build', '--no-cache', recipe, '-o', output, '--set', `count=${count}`, ...options],
        output,
      };
    };
    return { name, ...race(Object.fromEntries(COUNTS.map((count) => [count, job(count)]))) };
  });
  printTable(rows, {
    Parts: ({ name }) => name,
    ...Object.fromEntries(COUNTS.map((count) => [`${asCount(count)} parts`, (row) => asCost(row[count])])),
  });
  printTargets(
    COUNTS.slice(1).flatMap((count) =>
      rows.map((row) => ({
        name: `${asCount(count)} parts over a tenth of them: ${row.name}`,
        value: row[count].seconds / row[count / 10].seconds,
        atMost: 12,
        format: asRatio,
      })),
    ),
  );
}
