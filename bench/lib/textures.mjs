// What every texture suite needs: the images, basisu's settings, and the quality of a KTX2 file.
import { createRequire } from 'node:module';
import { extname, join } from 'node:path';
import { BenchError } from './measure.mjs';
import { judge, readTable, sharedPath } from './shared.mjs';

// Past this no difference can be seen, and one nearly lossless image would decide an average.
export const PSNR_CEILING = 55;

/** Keyed by the names in baselines/textures.tsv. */
const BASISU_SETTINGS = {
  'uastc-2': ['-uastc', '-uastc_level', '2', '-ktx2_zstandard_level', '18'],
  'uastc-1-rdo': '-uastc -uastc_level 1 -uastc_rdo_l 0.4 -uastc_rdo_d 1024 -ktx2_zstandard_level 9'.split(' '),
  etc1s: ['-etc1s', '-comp_level', '2', '-q', '128'],
};

function recordedFigures({ bytes, rgb, luma, alpha, etc2Rgb }) {
  return { bytes: Number(bytes), rgb: Number(rgb), luma: Number(luma), alpha: Number(alpha), etc2: Number(etc2Rgb) };
}

/** A map from each image's path in the corpus to its role and what basisu is recorded to reach with this setting. */
export function baselineImages(setting) {
  const rows = readTable('baselines/textures.tsv').filter((row) => row.setting === setting);
  return new Map(rows.map((row) => [row.image, { role: row.role, recorded: recordedFigures(row) }]));
}

function loadSharp() {
  try {
    return createRequire(new URL('../../tests/package.json', import.meta.url))('sharp');
  } catch (error) {
    if (error.code !== 'MODULE_NOT_FOUND') throw error;
    throw new BenchError('sharp is not installed; run scripts/setup.sh bench');
  }
}

/** A corpus image as a PNG file. JPEG decoders differ, and both encoders must see the same texels. */
export async function asPng(image, scratch) {
  const path = sharedPath('corpus', image);
  if (extname(path).toLowerCase() === '.png') return path;
  const copy = join(scratch, `${image.replaceAll('/', '-')}.png`);
  await loadSharp()(path, { ignoreIcc: true }).png().toFile(copy);
  return copy;
}

export function basisuJob(basisu, { setting, source, role, output }) {
  const flags = ['-ktx2', '-mipmap', ...BASISU_SETTINGS[setting], ...(role === 'color' ? [] : ['-linear'])];
  return { command: [...basisu.command, ...flags, source, '-output_file', output], output };
}

/** PSNR of the top level, in the form of a baseline's `recorded`. */
export function textureQuality(source, ktx2) {
  const finding = judge('texture', source, ktx2);
  if (!finding.ok) throw new BenchError(`cannot measure ${ktx2} against ${source}: ${finding.problem}`);
  return { ...finding.psnr, etc2: finding.asEtc2.rgb };
}

/** By how many dB kiln is better in one measure. */
export function psnrGain(ours, theirs, measure) {
  return Math.min(ours[measure], PSNR_CEILING) - Math.min(theirs[measure], PSNR_CEILING);
}
