import { spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { inPage, launchBrowser } from '../../tests/e2e/support/browser.mjs';
import { BenchError } from '../lib/measure.mjs';
import { asCount, asRatio, printTable, printTargets } from '../lib/report.mjs';
import { corpusModels, sharedPath } from '../lib/shared.mjs';

export const title = "a web game's kiln.json: the size of the download, and loading it as the three.js page says";
export const needsShared = true;

const PRESET_OF_FOLDER = { props: 'prop', scans: 'prop', buildings: 'level', characters: 'character', plants: 'plant' };
const total = (rows, key) => rows.reduce((sum, row) => sum + row[key], 0);

function bakeProject(kiln, scratch, models) {
  for (const folder of new Set(models.map(dirname))) {
    mkdirSync(join(scratch, 'art', dirname(folder)), { recursive: true });
    symlinkSync(sharedPath('corpus', folder), join(scratch, 'art', folder));
  }
  const folders = [...new Set(models.map((model) => model.split('/')[0]))];
  const rules = folders.map((folder) => ({ match: `art/${folder}`, preset: PRESET_OF_FOLDER[folder] }));
  const project = { inputs: ['art'], output: 'out', defaults: { preset: 'web', profile: 'three' }, rules };
  writeFileSync(join(scratch, 'kiln.json'), JSON.stringify(project));
  const run = spawnSync(kiln.command[0], ['bake', '--no-cache', '--json'], { cwd: scratch, encoding: 'utf8', maxBuffer: Infinity });
  if (run.status !== 0) throw new BenchError(`kiln bake failed\n${(run.stdout + run.stderr).slice(-2000)}`);
  return JSON.parse(run.stdout).files.map(({ input, output, totals, diagnostics }) => ({
    model: input.slice('art/'.length),
    output,
    before: totals.bytesBefore,
    after: totals.bytesAfter,
    warnings: diagnostics.filter(({ severity }) => severity !== 'note').map(({ code }) => code),
  }));
}

// The page's set-up and its first snippet, with the two decoders that its table asks for.
function loaderScript(output) {
  const manual = readFileSync(new URL('../../docs/three.md', import.meta.url), 'utf8');
  const [prelude, snippet] = [...manual.matchAll(/```js\n(.*?)```/gs)].map(([, text]) => text);
  const decoders = [...manual.matchAll(/`(loader\.set\w+\(.*?\))`/g)].map(([, call]) => `${call};`);
  return [
    "import { KTX2Loader } from 'three/addons/loaders/KTX2Loader.js';",
    "import { MeshoptDecoder } from 'three/addons/libs/meshopt_decoder.module.js';",
    "const path = '/three/examples/jsm/libs/basis/';",
    prelude,
    ...decoders,
    snippet.replace('out/statue.glb', output),
  ].join('\n');
}

// Runs in the page.
async function loadAndDraw() {
  const THREE = await import('three');
  const errors = [];
  console.error = (...words) => errors.push(words.join(' '));
  const [scene, camera, renderer] = [new THREE.Scene(), new THREE.PerspectiveCamera(), new THREE.WebGLRenderer()];
  Object.assign(globalThis, { scene, camera, renderer });
  await import('/load.js');
  scene.traverse((object) => (object.frustumCulled = false));
  renderer.render(scene, camera);
  return errors.length ? 0 : renderer.info.render.triangles;
}

export async function run({ kiln, scratch, select }) {
  const rows = bakeProject(kiln, scratch, select(corpusModels(...Object.keys(PRESET_OF_FOLDER))));
  const browser = await launchBrowser();
  try {
    for (const row of rows) {
      writeFileSync(join(scratch, 'load.js'), loaderScript(row.output));
      row.drawn = await inPage(browser, { path: () => scratch }, loadAndDraw);
    }
  } finally {
    await browser.close();
  }
  printTable(rows, {
    Model: ({ model }) => model,
    'Bytes in': ({ before }) => asCount(before),
    'Bytes out': ({ after }) => asCount(after),
    Size: ({ before, after }) => asRatio(after / before),
    'Triangles drawn': ({ drawn }) => asCount(drawn),
    Warnings: ({ warnings }) => [...new Set(warnings)].join(', '),
  });
  const leastShrunk = rows.toSorted((a, b) => b.after / b.before - a.after / a.before).slice(0, 10);
  printTargets([
    { name: 'Size of all', value: total(rows, 'after') / total(rows, 'before'), atMost: 1, format: asRatio },
    { name: 'Size of the ten that shrink least', value: total(leastShrunk, 'after') / total(leastShrunk, 'before'), atMost: 1, format: asRatio },
    { name: 'Models with a warning', value: rows.filter(({ warnings }) => warnings.length).length, atMost: 0, format: asCount },
    { name: 'Models that three.js does not draw', value: rows.filter(({ drawn }) => !drawn).length, atMost: 0, format: asCount },
  ]);
}
