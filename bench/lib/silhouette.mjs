// Compares levels as the judge draws them: four views side by side on a plain background.
import { BenchError } from './measure.mjs';
import { sharp } from './packages.mjs';
import { judge } from './shared.mjs';

const VIEWS = 4;
const BACKGROUND = [0x80, 0x90, 0xa0];
// A pixel belongs to the silhouette when some channel is further than this from the background's.
const MIN_CONTRAST = 12;

/** For each view of a picture by the judge: the silhouette's `area` in pixels, and its `mean` red, green and blue. */
export async function readViews(picture) {
  const { data, info } = await sharp(picture).removeAlpha().raw().toBuffer({ resolveWithObject: true });
  const views = Array.from({ length: VIEWS }, () => ({ area: 0, sum: [0, 0, 0] }));
  for (let pixel = 0; pixel < info.width * info.height; pixel++) {
    if (BACKGROUND.every((value, c) => Math.abs(data[pixel * 3 + c] - value) <= MIN_CONTRAST)) continue;
    const view = views[Math.floor(((pixel % info.width) * VIEWS) / info.width)];
    view.area++;
    for (let c = 0; c < 3; c++) view.sum[c] += data[pixel * 3 + c];
  }
  return views.map(({ area, sum }) => ({ area, mean: sum.map((total) => total / area) }));
}

/**
 * Draws a level into `picture`, and gives its `views` and the `triangles` drawn, of which those that are blended and
 * two-sided count twice. A level past the last is the last.
 */
export async function drawLevel(file, level, picture) {
  const { ok, trianglesDrawn, problems } = judge('render', '--level', String(level), file, picture);
  if (!ok) throw new BenchError(`the judge cannot draw ${file}: ${problems}`);
  return { triangles: trianglesDrawn, views: await readViews(picture) };
}

/** Of two drawn levels: the fraction of triangles, each view's change in area, and the worst in area and colour. */
export function compareLevels(full, level) {
  const worst = (changes) => Math.max(...changes.map(Math.abs));
  const areas = full.views.map(({ area }, view) => level.views[view].area / area - 1);
  const colors = full.views.flatMap(({ mean }, view) => mean.map((value, c) => level.views[view].mean[c] / value - 1));
  return { ratio: level.triangles / full.triangles, areas, worstArea: worst(areas), worstColor: worst(colors) };
}
