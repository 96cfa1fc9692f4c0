// Rate-distortion UASTC against the setting that gltfpack gives basisu.
import { runContest } from '../lib/texture_contest.mjs';

export const title = 'one image to KTX2 with mips, against basisu at UASTC level 1 with RDO';
export const needsShared = true;

export const run = (context) =>
  runContest(context, 'uastc-1-rdo', [
    { flags: ['--codec', 'uastc', '--uastc-rdo', '1'], speed: 8, size: 1, meanGain: { rgb: 0 } },
  ]);
