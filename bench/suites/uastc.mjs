// kiln's UASTC encoder against basisu's usual setting for shipping.
import { runContest } from '../lib/texture_contest.mjs';

export const title = 'one image to KTX2 with mips, against basisu at UASTC level 2';
export const needsShared = true;

const UASTC = ['--codec', 'uastc'];

export const run = (context) =>
  runContest(context, 'uastc-2', [
    { flags: UASTC, speed: 20, size: 1.05, meanGain: { rgb: -0.3 }, worstGain: { rgb: -1, alpha: -1.5, etc2: -1.5 } },
    { flags: [...UASTC, '--uastc-effort', '3'], speed: 3, size: 1.05, meanGain: { rgb: 0 } },
  ]);
