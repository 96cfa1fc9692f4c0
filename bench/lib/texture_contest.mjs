// Races `kiln texture` against one setting of basisu on each baseline image.
import { join, parse } from 'node:path';
import { race } from './measure.mjs';
import { findBasisu } from './programs.mjs';
import { asCost, asDecibels, asGain, asPercent, asRatio, printNote, printTable, printTargets } from './report.mjs';
import { geometricMean, lowest, mean } from './statistics.mjs';
import { asPng, baselineImages, basisuJob, PSNR_CEILING, psnrGain, textureQuality } from './textures.mjs';

/** One row for each candidate. */
async function measureImage({ kiln, basisu, scratch, setting, candidates }, image, { role, recorded }) {
  const source = await asPng(image, scratch);
  const job = ({ flags }, index) => {
    const output = join(scratch, `kiln${index}.ktx2`);
    return {
      command: [...kiln.command, 'texture', '--no-cache', source, '-o', output, '--role', role, ...flags],
      output,
    };
  };
  const runs = race({
    ...candidates.map(job),
    theirs: basisu && basisuJob(basisu, { setting, source, role, output: join(scratch, 'basisu.ktx2') }),
  });
  const withQuality = (run) => ({ ...run, ...textureQuality(source, run.output) });
  const theirs = basisu ? withQuality(runs.theirs) : recorded;
  return candidates.map((_, index) => ({ image, role, ours: withQuality(runs[index]), theirs }));
}

const speed = ({ ours, theirs }) => theirs.seconds / ours.seconds;
const size = ({ ours, theirs }) => ours.bytes / theirs.bytes;
const gain = (measure) => (row) => psnrGain(row.ours, row.theirs, measure);
const psnrCell = (measure) => (row) => `${asDecibels(row.ours[measure])} (${asGain(gain(measure)(row))})`;

function printImages(rows) {
  printTable(rows, {
    Image: ({ image }) => parse(image).name,
    Role: ({ role }) => role,
    kiln: ({ ours }) => asCost(ours),
    basisu: ({ theirs }) => asCost(theirs),
    Speed: (row) => asRatio(speed(row)),
    RGB: psnrCell('rgb'),
    Luma: psnrCell('luma'),
    Alpha: psnrCell('alpha'),
    ETC2: psnrCell('etc2'),
    Size: (row) => asPercent(size(row)),
  });
}

function targets(rows, goals) {
  const gains = (name, statistic, limits = {}) =>
    Object.entries(limits).map(([measure, atLeast]) => {
      return { name: `${measure} gain, ${name}`, value: statistic(rows.map(gain(measure))), atLeast, format: asGain };
    });
  return [
    { name: 'Speed, geometric mean', value: geometricMean(rows.map(speed)), atLeast: goals.speed, format: asRatio },
    ...gains('mean', mean, goals.meanGain),
    ...gains('worst image', lowest, goals.worstGain),
    { name: 'Size, geometric mean', value: geometricMean(rows.map(size)), atMost: goals.size, format: asPercent },
  ];
}

/** A candidate is { flags, speed, size, meanGain, worstGain }; the last two map a measure to its least gain in dB. */
export async function runContest({ kiln, scratch, select }, setting, candidates) {
  const baselines = baselineImages(setting);
  const images = select([...baselines.keys()]);
  if (!images.length) return;
  const basisu = findBasisu();
  printNote(basisu ? `The peer is ${basisu.name}.` : 'Its quality and bytes come from the baselines instead.');
  printNote(`Quality is kiln's PSNR in dB, then its gain over basisu, counting both up to ${PSNR_CEILING}.`);
  const contest = { kiln, basisu, scratch, setting, candidates };
  const results = [];
  for (const image of images) results.push(await measureImage(contest, image, baselines.get(image)));
  candidates.forEach((candidate, index) => {
    const rows = results.map((result) => result[index]);
    printNote(`With \`${candidate.flags.join(' ')}\`:`);
    printImages(rows);
    printTargets(targets(rows, candidate));
  });
}
