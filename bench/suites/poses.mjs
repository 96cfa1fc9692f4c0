// The error of a character's level over its clips, against simplifying by position alone to as many triangles.
import { join, parse } from 'node:path';
import { bake } from '../lib/bake.mjs';
import { parametricGauge, surfaceGauge } from '../lib/poses/errors.mjs';
import { readCharacter, triangleCount } from '../lib/poses/parts.mjs';
import { simplifyByPosition } from '../lib/poses/position_only.mjs';
import { Surface } from '../lib/poses/surface.mjs';
import { asCount, asRatio, printNote, printTable, printTargets } from '../lib/report.mjs';
import { corpusModels, sharedPath } from '../lib/shared.mjs';
import { geometricMean } from '../lib/statistics.mjs';

export const title = 'error over the clips at --lod 0.2, against position-only simplification';
export const needsShared = true;

const VARIANTS = { kiln: [], '--lod-no-poses': ['--lod-no-poses'] };
const GAUGES = { Surface: surfaceGauge, Parametric: parametricGauge };
const STATISTICS = { maximum: 'maximum', p99: '99th percentile', rms: 'RMS' };
const POSES_PER_CHARACTER = 64;
const MIN_POSES_PER_CLIP = 4;
const REST = {};

function spreadPoses(clips) {
  const count = Math.max(MIN_POSES_PER_CLIP, Math.floor(POSES_PER_CHARACTER / clips.length));
  const fractions = Array.from({ length: count }, (_, i) => (i + 0.5) / count);
  return clips.flatMap(({ start, end }, clip) =>
    (end > start ? fractions : [0]).map((fraction) => ({ clip, time: start + (end - start) * fraction })),
  );
}

function bakeCharacter({ kiln, scratch, model }, ratio, options) {
  const output = join(scratch, 'character.glb');
  bake(kiln, sharedPath('corpus', model), output, '--lod', `${ratio}`, '--lod-min-triangles', '0', ...options);
  return readCharacter(output);
}

/** kiln's level of one mesh and its yardstick. Where the yardstick stops short, kiln is asked again for its count. */
function matchCounts(job, options, { full, level }, index) {
  const yardstick = simplifyByPosition(full, triangleCount(level));
  if (triangleCount(yardstick) <= triangleCount(level)) return { ours: level, yardstick };
  const ratio = triangleCount(yardstick) / triangleCount(full);
  const ours = ratio < 1 ? bakeCharacter(job, ratio, options).chains[index].level : full;
  return { ours, yardstick: { ...simplifyByPosition(full, triangleCount(ours)), method: 'raised' } };
}

/** Gives each gauge's reading at rest, and the highest value of each of its statistics over the poses. */
function measureLevel(fullParts, levelParts, poses) {
  const rigs = new Set([...fullParts, ...levelParts].map(({ rig }) => rig));
  for (const rig of rigs) rig.seek(REST);
  const [full, level] = [new Surface(fullParts), new Surface(levelParts)];
  const gauges = Object.entries(GAUGES).map(([name, make]) => ({ name, read: make(full, level), readings: [] }));
  for (const pose of [REST, ...poses]) {
    for (const rig of rigs) rig.seek(pose);
    for (const surface of [full, level]) surface.follow();
    for (const { read, readings } of gauges) readings.push(read());
  }
  const errors = gauges.map(({ name, readings: [rest, ...posed] }) => {
    const worst = Object.keys(STATISTICS).map((key) => [key, Math.max(...posed.map((reading) => reading[key]))]);
    return [name, { rest, worst: Object.fromEntries(worst) }];
  });
  return { triangles: triangleCount(...levelParts), ...Object.fromEntries(errors) };
}

function measureVariant(job, options) {
  const { rig, chains } = bakeCharacter(job, 0.2, options);
  if (!rig.clips.length || !chains.length) return undefined;
  const poses = spreadPoses(rig.clips);
  const fullParts = chains.map(({ full }) => full);
  const pairs = chains.map((chain, index) => matchCounts(job, options, chain, index));
  const measure = (side) => measureLevel(fullParts, pairs.map((pair) => pair[side]), poses);
  return {
    poses: poses.length,
    triangles: triangleCount(...fullParts),
    methods: pairs.map(({ yardstick }) => yardstick.method),
    ours: measure('ours'),
    yardstick: measure('yardstick'),
  };
}

function measureModel(job) {
  const variants = Object.entries(VARIANTS).map(([name, options]) => [name, measureVariant(job, options)]);
  return { name: parse(job.model).name, ...Object.fromEntries(variants) };
}

const perVariant = (cell) => Object.fromEntries(Object.keys(VARIANTS).map((name) => [name, (row) => cell(row, name)]));
const ratioOf = ({ ours, yardstick }, pick) => pick(ours) / pick(yardstick);
const meanRatio = (rows, variant, pick) => geometricMean(rows.map((row) => ratioOf(row[variant], pick)));

function describeCounts({ ours, yardstick, methods }) {
  const tally = [...new Set(methods)].sort().map((name) => `${methods.filter((m) => m === name).length} ${name}`);
  return `${asCount(ours.triangles)} / ${asCount(yardstick.triangles)} (${tally.join(', ')})`;
}

function printCounts(rows) {
  printNote(
    'Triangles of the skinned and morphed meshes: kiln / position-only. Each bake is matched at its own count ' +
      "per mesh, by meshoptimizer's plain mode; else by its permissive mode, with UV seams protected; else kiln's " +
      'ratio is raised to what that reaches.',
  );
  printTable(rows, {
    Character: ({ name }) => name,
    Poses: ({ kiln }) => kiln.poses,
    'Level 0': ({ kiln }) => asCount(kiln.triangles),
    ...perVariant((row, variant) => describeCounts(row[variant])),
  });
}

function printErrors(rows, gauge) {
  const percent = (fraction) => (100 * fraction).toFixed(3);
  const worst = Object.entries(STATISTICS).map(([key, label]) => [label, (level) => level[gauge].worst[key]]);
  const lines = [...worst, ['maximum at rest', (level) => level[gauge].rest.maximum]].flatMap(([label, pick]) => {
    const describe = (result) =>
      `${percent(pick(result.ours))} / ${percent(pick(result.yardstick))} = ${asRatio(ratioOf(result, pick))}`;
    return [
      ...rows.map((row) => ({ label, name: row.name, cell: (variant) => describe(row[variant]) })),
      { label, name: 'geometric mean', cell: (variant) => asRatio(meanRatio(rows, variant, pick)) },
    ];
  });
  printTable(lines, {
    [`${gauge} error`]: ({ label }) => label,
    Character: ({ name }) => name,
    ...perVariant(({ cell }, variant) => cell(variant)),
  });
}

export function run({ kiln, scratch, select }) {
  const rows = select(corpusModels('characters'))
    .map((model) => measureModel({ kiln, scratch, model }))
    .filter((row) => row.kiln);
  if (!rows.length) return;
  printCounts(rows);
  printNote(
    'Errors are in percent of the diagonal, kiln / position-only, each statistic in the pose that is worst for it. ' +
      'Surface error is the two-sided distance between the posed surfaces. Parametric error follows each vertex of ' +
      'level 0 and the point of the level nearest to it at rest, and so sees sliding too.',
  );
  for (const gauge of Object.keys(GAUGES)) printErrors(rows, gauge);
  printTargets(
    Object.keys(STATISTICS).map((statistic) => ({
      name: `Worst pose's surface error (${statistic}) over position-only's, geometric mean`,
      value: meanRatio(rows, 'kiln', (level) => level.Surface.worst[statistic]),
      atMost: statistic === 'rms' ? 0.6 : 0.75,
      format: asRatio,
    })),
  );
}
