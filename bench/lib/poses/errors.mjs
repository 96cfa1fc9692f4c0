// How far a level lies from level 0, pose by pose, as a fraction of level 0's diagonal at rest.

const SPOTS_PER_SIDE = 2000;

function summarize(distances, diagonal, peak = 0) {
  distances.sort();
  return {
    maximum: Math.max(peak, distances.at(-1)) / diagonal,
    p99: distances[Math.floor(0.99 * distances.length)] / diagonal,
    rms: Math.sqrt(distances.reduce((sum, distance) => sum + distance * distance, 0) / distances.length) / diagonal,
  };
}

/** A probe is a spot of one surface, with the triangle of the other that was last found nearest. */
const probesOf = (spots, from, to) => spots.map((spot) => ({ spot, from, tree: to.tree, guess: 0 }));

function distanceOf(probe, enough) {
  const distance = probe.tree.distance(probe.from.locate(probe.spot), probe.guess, enough);
  probe.guess = probe.tree.nearest.triangle;
  return distance;
}

/** Made with both surfaces at rest; gives a function that measures them in their present pose. */
export function surfaceGauge(full, level) {
  const diagonal = full.diagonal();
  const bothWays = (ofFull, ofLevel) => [...probesOf(ofFull, full, level), ...probesOf(ofLevel, level, full)];
  const even = bothWays(full.spread(SPOTS_PER_SIDE), level.spread(SPOTS_PER_SIDE));
  // The distance tends to peak at these, which an even spread misses. They count for the maximum alone.
  const extremes = bothWays(full.corners(), level.edgeMiddles());
  return () => {
    const distances = new Float64Array(even.map((probe) => distanceOf(probe, 0)));
    let peak = distances.reduce((a, b) => Math.max(a, b));
    for (const probe of extremes) peak = Math.max(peak, distanceOf(probe, peak));
    return summarize(distances, diagonal, peak);
  };
}

/** Likewise, for each vertex of level 0 against the spot of its mesh's level that is nearest at rest. */
export function parametricGauge(full, level) {
  const diagonal = full.diagonal();
  const finders = level.parts.map((_, part) => level.finderWithin(part));
  const pairs = full.corners().map((spot) => ({ spot, match: finders[full.partOf(spot)](full.locate(spot)) }));
  const gap = ({ spot, match }) => {
    const [a, b] = [full.locate(spot), level.locate(match)];
    return Math.sqrt((a[0] - b[0]) ** 2 + (a[1] - b[1]) ** 2 + (a[2] - b[2]) ** 2);
  };
  return () => summarize(new Float64Array(pairs.map(gap)), diagonal);
}
