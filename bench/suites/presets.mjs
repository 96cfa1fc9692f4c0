import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { bake } from '../lib/bake.mjs';
import { asCount, asDecibels, asRatio, printNote, printTable, printTargets } from '../lib/report.mjs';
import { judgeAll, readTable, sharedPath } from '../lib/shared.mjs';
import { geometricMean, lowest } from '../lib/statistics.mjs';

export const title = 'every preset on every model: valid, unchanged by a second bake, and alike in three.js';
export const needsShared = true;

// The plant preset shades the model on purpose, so its picture is not compared.
const COMPARED = ['prop', 'character', 'level', 'web'];
const PRESETS = [...COMPARED, 'hero', 'plant', 'prop+web', 'level+web', 'character+web', 'plant+web'];
const MIN_PSNR = 30;

const isReal = (model) => !model.startsWith('corpus/conformance/');
const digestOf = (path) => createHash('sha256').update(readFileSync(path)).digest('hex');
const flagsOf = (preset) => preset.split('+').flatMap((name) => ['--preset', name]);

function allModels() {
  const sources = existsSync(sharedPath('sources')) ? readdirSync(sharedPath('sources'), { recursive: true }) : [];
  return [
    ...readTable('corpus/MODELS.tsv').map(({ path }) => `corpus/${path}`),
    ...sources.filter((path) => /\.(glb|gltf)$/i.test(path)).map((path) => `sources/${path}`).sort(),
  ];
}

// A few conformance files require extensions that kiln refuses by name.
const loads = (kiln, model) => spawnSync(kiln.command[0], ['bake', sharedPath(model), '--dry-run']).status === 0;

function bakeTwice(kiln, model, preset, stem) {
  const [output, again] = [`${stem}.glb`, `${stem}.again.glb`];
  const { totals, diagnostics } = bake(kiln, sharedPath(model), output, ...flagsOf(preset));
  bake(kiln, output, again, ...flagsOf(preset));
  const digest = digestOf(output);
  const isStable = digest === digestOf(again);
  // The validator cannot see into compressed views, so it is given them decoded.
  if (preset.endsWith('web')) bake(kiln, output, again, '--no-optimize');
  const warnings = diagnostics.filter(({ severity }) => severity === 'warning').map(({ code }) => code);
  const validated = preset.endsWith('web') ? [output, again] : [output];
  return { model, preset, output, validated, digest, isStable, warnings, size: statSync(output).size / totals.bytesBefore };
}

function judgeValidity(models, bakes) {
  const wasValid = new Map(judgeAll('valid', [], models.map((model) => sharedPath(model))).map(({ ok }, i) => [models[i], ok]));
  const checked = bakes.filter(({ model }) => wasValid.get(model));
  const findings = judgeAll('valid', [], checked.flatMap(({ validated }) => validated));
  for (const row of checked) row.errors = findings.splice(0, row.validated.length).flatMap(({ codes, problem }) => codes ?? [problem]);
}

function judgeLooks(bakes) {
  const compared = bakes.filter(({ model, preset }) => isReal(model) && COMPARED.includes(preset));
  // Drawing is slow, and two presets often give a model the same bytes.
  const keyOf = ({ model, digest }) => `${model} ${digest}`;
  const distinct = [...new Map(compared.map((row) => [keyOf(row), row])).values()];
  const findings = judgeAll('look', [], distinct.map(({ model, output }) => [sharedPath(model), output]));
  const looks = new Map(findings.map(({ ok, psnr, worstPsnr }, i) => [keyOf(distinct[i]), { psnr: ok ? psnr : 0, worst: worstPsnr }]));
  for (const row of compared) Object.assign(row, looks.get(keyOf(row)));
  return compared;
}

function printFaults(heading, rows, detail) {
  if (rows.length) printNote(`${heading}:\n${rows.map((row) => `- ${row.model}, ${row.preset}${detail(row)}`).join('\n')}`);
}

export function run({ kiln, scratch, select }) {
  const models = select(allModels()).filter((model) => loads(kiln, model));
  const bakes = models.flatMap((model, i) => PRESETS.map((preset) => bakeTwice(kiln, model, preset, join(scratch, `${i}-${preset}`))));
  judgeValidity(models, bakes);
  const compared = judgeLooks(bakes).sort((a, b) => a.psnr - b.psnr);
  const [invalid, unstable] = [bakes.filter(({ errors }) => errors?.length), bakes.filter(({ isStable }) => !isStable)];
  const real = (preset) => bakes.filter((row) => row.preset === preset && isReal(row.model));

  printTable(PRESETS, {
    Preset: (preset) => preset,
    Models: () => asCount(models.length),
    'Real models': (preset) => asCount(real(preset).length),
    'With warnings': (preset) => asCount(real(preset).filter(({ warnings }) => warnings.length).length),
    'Size, of the input': (preset) => asRatio(geometricMean(real(preset).map(({ size }) => size))),
    'Lowest PSNR': (preset) => asDecibels(lowest(real(preset).map(({ psnr }) => psnr))),
  });
  printTable(compared.slice(0, 10), {
    'The ten lowest': ({ model }) => model,
    Preset: ({ preset }) => preset,
    PSNR: ({ psnr }) => asDecibels(psnr),
    'Worst 1%': ({ worst }) => asDecibels(worst),
  });
  printFaults('Made invalid', invalid, ({ errors }) => `: ${[...new Set(errors)].join(', ')}`);
  printFaults('Changed by a second bake', unstable, () => '');
  printTargets([
    { name: 'Valid inputs made invalid', value: invalid.length, atMost: 0, format: asCount },
    { name: 'Outputs that a second bake changes', value: unstable.length, atMost: 0, format: asCount },
    { name: 'Lowest PSNR of a real model', value: compared[0]?.psnr, atLeast: MIN_PSNR, format: asDecibels },
  ]);
}
