// kiln's UASTC encoder against basisu's usual setting for shipping.
import { join, parse } from 'node:path';
import { race } from '../lib/measure.mjs';
import { findBasisu } from '../lib/programs.mjs';
import { asCost, asDecibels, asGain, asPercent, asRatio, printNote, printTable, printTargets } from '../lib/report.mjs';
import { geometricMean, lowest, mean } from '../lib/statistics.mjs';
import { asPng, baselineImages, basisuJob, PSNR_CEILING, psnrGain, textureQuality } from '../lib/textures.mjs';

export const title = 'one image to KTX2 with mips, against basisu at UASTC level 2';
export const needsShared = true;

const SETTING = 'uastc-2';

async function measureImage({ kiln, basisu, scratch }, image, { role, recorded }) {
  const source = await asPng(image, scratch);
  const output = join(scratch, 'kiln.ktx2');
  const runs = race({
    ours: { command: [...kiln.command, 'texture', source, '-o', output, '--role', role, '--codec', 'uastc'], output },
    theirs: basisu && basisuJob(basisu, { setting: SETTING, source, role, output: join(scratch, 'basisu.ktx2') }),
  });
  const withQuality = (run) => ({ ...run, ...textureQuality(source, run.output) });
  return { image, role, ours: withQuality(runs.ours), theirs: basisu ? withQuality(runs.theirs) : recorded };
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
    Alpha: psnrCell('alpha'),
    ETC2: psnrCell('etc2'),
    Size: (row) => asPercent(size(row)),
  });
  printNote(`Quality is kiln's PSNR in dB, then its gain over basisu, counting both up to ${PSNR_CEILING}.`);
}

function targets(rows) {
  const gains = (measure) => rows.map(gain(measure));
  return [
    { name: 'Speed, geometric mean', value: geometricMean(rows.map(speed)), atLeast: 10, format: asRatio },
    { name: 'RGB gain, mean', value: mean(gains('rgb')), atLeast: -0.5, format: asGain },
    { name: 'RGB gain, worst image', value: lowest(gains('rgb')), atLeast: -1.5, format: asGain },
    { name: 'Alpha gain, worst image', value: lowest(gains('alpha')), atLeast: -1.5, format: asGain },
    { name: 'ETC2 gain, worst image', value: lowest(gains('etc2')), atLeast: -1.5, format: asGain },
    { name: 'Size, geometric mean', value: geometricMean(rows.map(size)), atMost: 1.05, format: asPercent },
  ];
}

export async function run({ kiln, scratch, select }) {
  const baselines = baselineImages(SETTING);
  const images = select([...baselines.keys()]);
  if (!images.length) return;
  const basisu = findBasisu();
  printNote(basisu ? `The peer is ${basisu.name}.` : 'Its quality and bytes come from the baselines instead.');
  const rows = [];
  for (const image of images) rows.push(await measureImage({ kiln, basisu, scratch }, image, baselines.get(image)));
  printImages(rows);
  printTargets(targets(rows));
}
