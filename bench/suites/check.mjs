// kiln check and --fix over the corpus, against the Khronos validator.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { race } from '../lib/measure.mjs';
import { asCost, asCount, asRatio, printNote, printTargets } from '../lib/report.mjs';
import { judge, readTable, sharedPath } from '../lib/shared.mjs';

export const title = 'kiln check and --fix on the whole corpus, against the Khronos validator';
export const needsShared = true;

const VALIDATOR = fileURLToPath(new URL('../peers/validator.mjs', import.meta.url));
// What the validator cannot see: KTX2 images, chains of levels, and what compression hides.
const UNSEEN = /KTX2|IMAGE_MISPLACED|IMAGE_INVALID|LOD_CHAIN/;

function reports(kiln, ...args) {
  const run = spawnSync(kiln.command[0], [...args, '--json'], { encoding: 'utf8', maxBuffer: Infinity });
  return JSON.parse(run.stdout).files;
}

const isFixable = (finding) => ['lossless', 'lossy'].includes(finding.class);
const formatErrors = (report) =>
  report.diagnostics.filter(({ area, severity }) => area === 'format' && severity === 'error');

function examine({ kiln, scratch }, model, index) {
  const [input, output] = [sharedPath('corpus', model.path), join(scratch, `${index}.glb`)];
  const [[before], [fixed]] = [
    reports(kiln, 'check', input),
    reports(kiln, 'bake', '--no-cache', input, '-o', output, '--fix'),
  ];
  const isFaulty = model['validator errors'] !== '0';
  const isCompressed = /draco|meshopt/.test(model.extensionsUsed);
  return {
    path: model.path,
    missed: isFaulty && before.ok,
    falseAlarm: !isFaulty && !isCompressed && fixed.ok && formatErrors(before).some(({ code }) => !UNSEEN.test(code)),
    refused: !fixed.ok,
    invalid: fixed.ok && !judge('valid', output).ok,
    left: fixed.ok && reports(kiln, 'check', output)[0].diagnostics.some(isFixable),
    changed: fixed.ok && !before.diagnostics.some(isFixable) && !judge('same', input, output).ok,
  };
}

function timeBoth({ kiln, scratch }, inputs) {
  const [ours, theirs] = [join(scratch, 'ours.json'), join(scratch, 'theirs.json')];
  const intoFile = (output) => ['sh', '-c', '"$@" > "$0" || test $? = 1', output];
  return race({
    ours: { command: [...intoFile(ours), ...kiln.command, 'check', '--json', ...inputs], output: ours },
    theirs: { command: [...intoFile(theirs), process.execPath, VALIDATOR, ...inputs], output: theirs },
  });
}

function speedOver(setup, models) {
  const inputs = models.map(({ path }) => sharedPath('corpus', path));
  const { ours, theirs } = timeBoth(setup, inputs);
  printNote(`${models.length} models in one process: kiln ${asCost(ours)}; the validator ${asCost(theirs)}.`);
  return theirs.seconds / ours.seconds;
}

export function run({ select, ...setup }) {
  const all = readTable('corpus/MODELS.tsv');
  const chosen = select(all.map(({ path }) => path));
  const models = all.filter(({ path }) => chosen.includes(path));
  const speed = speedOver(setup, models);
  // kiln decodes Draco geometry to check it, and the validator does not.
  const speedWithoutDraco = speedOver(
    setup,
    models.filter(({ extensionsUsed }) => !/draco/.test(extensionsUsed)),
  );
  const rows = models.map((model, i) => examine(setup, model, i));
  const count = (name, key, atMost = 0) => {
    const paths = rows.filter((row) => row[key]).map(({ path }) => path);
    if (paths.length) printNote(`${name}: ${paths.join(', ')}`);
    return { name, value: paths.length, atMost, format: asCount };
  };
  printTargets([
    { name: 'Speed', value: speed, atLeast: 10, format: asRatio },
    { name: 'Speed on the models without Draco', value: speedWithoutDraco, atLeast: 10, format: asRatio },
    count('Faulty models that pass', 'missed'),
    count('Sound, uncompressed models with a format error that the validator could see', 'falseAlarm'),
    count('Refused', 'refused', 2),
    count('Invalid after --fix', 'invalid'),
    count('With something fixable left', 'left'),
    count('Changed with nothing to fix', 'changed'),
  ]);
}
