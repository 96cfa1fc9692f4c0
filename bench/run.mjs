// Measures kiln beside its peers and prints Markdown. A missed target is a result; only a failure gives exit 1.
//
// A suite is a file in suites/ that exports `title`, `needsShared`, and `run({ kiln, scratch, select })`:
// the command under test, an empty folder that is removed afterwards, and a function that applies --match to names.
import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { availableParallelism, cpus, tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { parseArgs } from 'node:util';
import { BenchError } from './lib/measure.mjs';
import { findKiln } from './lib/programs.mjs';
import { printHeading, printNote } from './lib/report.mjs';
import { hasShared, sharedPath } from './lib/shared.mjs';

const SUITE_FOLDER = new URL('suites/', import.meta.url);
const SUITES = readdirSync(SUITE_FOLDER)
  .filter((file) => file.endsWith('.mjs'))
  .map((file) => basename(file, '.mjs'))
  .sort();

const USAGE = `usage: node bench/run.mjs [SUITE,...] [--match TEXT]

  SUITE            ${SUITES.join(', ')} (default: all)
  --match TEXT     only the corpus files whose path contains TEXT; may be repeated

  KILN             the command to measure (default: build/kiln)
  KILN_SHARED      the folder with corpus/, baselines/ and judge/ (default: ../shared)
  BASISU           basisu
  GLTFPACK         gltfpack 0.x, as Debian ships it
  GLTFPACK_NATIVE  a native build of gltfpack 1.x
  GLTFPACK_BASISU  the same, built with Basis Universal
  GLTF_TRANSFORM   a folder whose node_modules holds @gltf-transform/core and extensions

A peer whose variable is unset is looked for on the PATH, and skipped if absent.`;

function readArguments() {
  const options = { match: { type: 'string', multiple: true, default: [] }, help: { type: 'boolean', short: 'h' } };
  try {
    const { values, positionals } = parseArgs({ options, allowPositionals: true });
    const chosen = positionals.flatMap((list) => list.split(',')).filter(Boolean);
    const unknown = chosen.find((name) => !SUITES.includes(name));
    if (unknown) throw new Error(`there is no suite named '${unknown}'`);
    return { ...values, suites: chosen.length ? chosen : SUITES };
  } catch (error) {
    console.error(`bench: ${error.message}\n\n${USAGE}`);
    process.exit(2);
  }
}

function selectMatching(names, texts) {
  if (!texts.length) return names;
  const kept = names.filter((name) => texts.some((text) => name.includes(text)));
  printNote(`--match keeps ${kept.length} of ${names.length} inputs, and the targets count only those.`);
  return kept;
}

async function runSuite(name, kiln, match) {
  const suite = await import(new URL(`${name}.mjs`, SUITE_FOLDER));
  printHeading(`${name}: ${suite.title}`);
  if (suite.needsShared && !hasShared) {
    printNote(`Skipped: ${sharedPath()} has no corpus, baselines and judge; set KILN_SHARED.`);
    return;
  }
  const scratch = mkdtempSync(join(tmpdir(), `kiln-bench-${name}-`));
  try {
    await suite.run({ kiln, scratch, select: (names) => selectMatching(names, match) });
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

function reportFailure(error) {
  console.error(`bench: ${error instanceof BenchError ? error.message : error.stack}`);
  process.exitCode = 1;
}

async function main() {
  const { suites, match, help } = readArguments();
  if (help) return console.log(USAGE);
  const kiln = findKiln();
  printNote(`${kiln.name}; ${availableParallelism()} cores of ${cpus()[0]?.model ?? 'an unknown processor'}.`);
  printNote('Wall time and peak memory are of the whole process. Speed is peer / kiln; size is kiln / peer.');
  for (const name of suites) await runSuite(name, kiln, match).catch(reportFailure);
}

await main().catch(reportFailure);
