// kiln's ETC1S encoder against basisu's at its library's defaults.
import { runContest } from '../lib/texture_contest.mjs';

export const title = 'one image to KTX2 with mips, against basisu in ETC1S';
export const needsShared = true;

const meanGain = { rgb: -0.2, luma: -0.2 };
const worstGain = { rgb: -1, luma: -1 };

export const run = (context) =>
  runContest(context, 'etc1s', [{ flags: ['--codec', 'etc1s'], speed: 6, size: 1.02, meanGain, worstGain }]);
