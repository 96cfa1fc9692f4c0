// Whether thinned crowns and impostors look like level 0, as the judge draws them.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { broadleaf, bush, conifer, grass, palm, plantModel, sprigModel } from '../../tests/e2e/support/plants.mjs';
import { Asset } from '../../tests/e2e/support/reader.mjs';
import { bake } from '../lib/bake.mjs';
import { asPercent, printNote, printTable, printTargets } from '../lib/report.mjs';
import { corpusModels, judge, sharedPath } from '../lib/shared.mjs';
import { compareLevels, drawLevel } from '../lib/silhouette.mjs';
import { highest } from '../lib/statistics.mjs';

export const title = 'leaf levels at --foliage --lod 0.25, and --impostor cards';
export const needsShared = true;

const OPTIONS = ['--foliage', '--lod', '0.25', '--lod-min-triangles', '0', '--lod-scope', 'asset'];
const RATIO_GOAL = 0.3;
// Tried in turn, for a trunk that stalls.
const ERRORS = ['0.02', '0.05', '0.1'];
const LAST_LEVEL = 99;

const GENERATED = {
  'generated/broadleaf': () => broadleaf(),
  'generated/crossed': () => broadleaf({ cards: 200, crossed: true }),
  'generated/sparse': () => broadleaf({ cards: 500, size: 0.2 }),
  'generated/large': () => broadleaf({ cards: 100_000 }),
  'generated/conifer': conifer,
  'generated/palm': palm,
  'generated/grass': grass,
  'generated/bush': () => bush({ cards: 20 }),
  'generated/fronds': () => bush({ cards: 5, columns: 2, rows: 4 }),
};
const SPRIGS = {
  'generated/leaf-meshes': { as: 'meshes' },
  'generated/twig-nodes': { as: 'nodes', count: 100, cards: 5, twigs: true },
};

const plantName = ({ model }) => model.split('/')[1];
const asChanges = (changes) => changes.map((change) => `${change > 0 ? '+' : ''}${asPercent(change)}`).join(' ');

function inputOf(model, scratch) {
  if (!GENERATED[model] && !SPRIGS[model]) return sharedPath('corpus', model);
  const path = join(scratch, 'generated.glb');
  writeFileSync(path, (SPRIGS[model] ? sprigModel(SPRIGS[model]) : plantModel(GENERATED[model]())).glb());
  return path;
}

/** Gives the fraction of triangles reached, and the --lod-error that it took. */
function bakeLeaves(kiln, input, output) {
  let result;
  for (const error of ERRORS) {
    bake(kiln, input, output, ...OPTIONS, '--lod-error', error);
    result = { error, ratio: judge('lod', output).levels[0]?.ratio ?? 1 };
    if (result.ratio <= RATIO_GOAL) break;
  }
  return result;
}

/** The plant's size in pixels, on a screen 1080 high, at which its first level takes over. */
function switchPixels(file) {
  const { nodes } = Asset.read(file).json;
  const [fraction] = nodes.flatMap(({ extras }) => extras?.MSFT_screencoverage ?? []);
  return fraction * 1080;
}

async function measurePlant({ kiln, scratch }, model) {
  const input = inputOf(model, scratch);
  const [output, picture] = ['plant.glb', 'plant.png'].map((name) => join(scratch, name));
  const { error, ratio } = bakeLeaves(kiln, input, output);
  const full = await drawLevel(output, 0, picture);
  const leaves = { ...compareLevels(full, await drawLevel(output, 1, picture)), ratio, pixels: switchPixels(output) };
  bake(kiln, input, output, '--foliage', '--impostor', 'cards');
  const impostor = compareLevels(full, await drawLevel(output, LAST_LEVEL, picture));
  return { model, error, leaves, impostor };
}

export async function run({ kiln, scratch, select }) {
  const rows = [];
  for (const model of select([...corpusModels('plants'), ...Object.keys({ ...GENERATED, ...SPRIGS })])) {
    rows.push(await measurePlant({ kiln, scratch }, model));
  }
  if (!rows.length) return;
  printTable(rows, {
    Plant: plantName,
    '--lod-error': ({ error }) => error,
    Triangles: ({ leaves }) => asPercent(leaves.ratio),
    Silhouette: ({ leaves }) => asChanges(leaves.areas),
    'Switches at': ({ leaves }) => `${leaves.pixels.toFixed(0)} px`,
    "Impostor's triangles": ({ impostor }) => asPercent(impostor.ratio),
    'Its silhouette': ({ impostor }) => asChanges(impostor.areas),
    'Its worst channel': ({ impostor }) => asPercent(impostor.worstColor),
  });
  printNote("Silhouettes are changes from level 0's area, in each of four views.");
  const target = (name, figure, atMost) => ({ name, value: highest(rows.map(figure)), atMost, format: asPercent });
  printTargets([
    target('Triangles kept, worst plant', ({ leaves }) => leaves.ratio, RATIO_GOAL),
    target("Change in a level's silhouette, worst view", ({ leaves }) => leaves.worstArea, 0.1),
    target("Change in an impostor's silhouette, worst view", ({ impostor }) => impostor.worstArea, 0.15),
    target("Change in a channel's mean on an impostor, worst view", ({ impostor }) => impostor.worstColor, 0.1),
  ]);
}
