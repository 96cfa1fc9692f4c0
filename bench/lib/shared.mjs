// The corpus, the baselines and the judge, which live outside the repository.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { BenchError } from './measure.mjs';

const FOLDER = process.env.KILN_SHARED || fileURLToPath(new URL('../../../shared', import.meta.url));

export const sharedPath = (...parts) => resolve(FOLDER, ...parts);
export const hasShared = ['corpus', 'baselines', 'judge'].every((part) => existsSync(sharedPath(part)));

/** The rows of a tab-separated file, as objects of strings keyed by its first line. */
export function readTable(path) {
  const [headings, ...rows] = readFileSync(sharedPath(path), 'utf8')
    .trimEnd()
    .split('\n')
    .map((line) => line.split('\t'));
  return rows.map((cells) => Object.fromEntries(headings.map((heading, column) => [heading, cells[column]])));
}

/** Paths, relative to the corpus, of the models in these of its folders. */
export function corpusModels(...kinds) {
  return readTable('corpus/MODELS.tsv')
    .map((row) => row.path)
    .filter((path) => kinds.includes(path.split('/')[0]));
}

/** The judge's finding on one input. `ok: false` is a finding too; only a judge that gives none is a failure. */
export function judge(measure, ...args) {
  const run = spawnSync(sharedPath('judge/judge'), [measure, ...args], { encoding: 'utf8' });
  const finding = run.stdout?.split('\n').find((line) => line.startsWith('{'));
  if (!finding) throw new BenchError(`judge ${measure} ${args.join(' ')} failed\n${run.error?.message ?? run.stderr}`);
  return JSON.parse(finding);
}

/** The findings on many inputs from one start of the judge, in order. An input is a path, or a pair of them. */
export function judgeAll(measure, options, inputs) {
  if (!inputs.length) return [];
  const args = [measure, ...options, ...inputs.flat()];
  const run = spawnSync(sharedPath('judge/judge'), args, { encoding: 'utf8', maxBuffer: Infinity });
  const findings = run.stdout?.split('\n').filter((line) => line.startsWith('{')) ?? [];
  if (findings.length === inputs.length) return findings.map((line) => JSON.parse(line));
  throw new BenchError(`judge ${measure} gave ${findings.length} of ${inputs.length} findings\n${run.error?.message ?? run.stderr}`);
}
