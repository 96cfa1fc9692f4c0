// Whether `kiln render` draws materials as three.js does under the same light.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { launchBrowser } from '../../tests/e2e/support/browser.mjs';
import { drawInThree, modelPsnr } from '../../tests/e2e/support/studio.mjs';
import { bake } from '../lib/bake.mjs';
import { BenchError } from '../lib/measure.mjs';
import { asDecibels, printNote, printTable, printTargets } from '../lib/report.mjs';
import { corpusModels, sharedPath } from '../lib/shared.mjs';
import { lowest } from '../lib/statistics.mjs';

export const title = 'kiln render against three.js, under the studio light';
export const needsShared = true;

const SIDE = 512;

async function measureProp({ kiln, scratch, browser }, model) {
  const [input, picture] = ['prop.glb', 'prop.png'].map((name) => join(scratch, name));
  bake(kiln, sharedPath('corpus', model), input);
  const [program, ...args] = [...kiln.command, 'render', input, '-o', picture, '--size', String(SIDE)];
  const { status, stderr } = spawnSync(program, args, { encoding: 'utf8' });
  if (status !== 0) throw new BenchError(`kiln cannot draw ${model}\n${stderr}`);
  const { canvas, supersampled } = await drawInThree(browser, scratch, 'prop.glb', { side: SIDE });
  return { model, canvas: await modelPsnr(picture, canvas), supersampled: await modelPsnr(picture, supersampled) };
}

export async function run({ kiln, scratch, select }) {
  const models = select(corpusModels('props'));
  if (!models.length) return;
  const browser = await launchBrowser();
  const rows = [];
  try {
    for (const model of models) rows.push(await measureProp({ kiln, scratch, browser }, model));
  } finally {
    await browser.close();
  }
  printTable(rows, {
    Prop: ({ model }) => model.split('/')[1],
    'PSNR to a plain canvas': ({ canvas }) => asDecibels(canvas),
    'PSNR to a supersampled one': ({ supersampled }) => asDecibels(supersampled),
  });
  printNote(`Pictures are ${SIDE} pixels a side, from the default camera. Only the pixels that show the model count.`);
  const target = (name, figure) => ({ name, value: lowest(rows.map(figure)), atLeast: 28, format: asDecibels });
  printTargets([
    target('PSNR to a plain canvas, worst prop', ({ canvas }) => canvas),
    target('PSNR to a supersampled canvas, worst prop', ({ supersampled }) => supersampled),
  ]);
}
