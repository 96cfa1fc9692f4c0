// Whole-process wall time and peak memory.
import { spawnSync } from 'node:child_process';
import { existsSync, rmSync, statSync } from 'node:fs';
import { median } from './statistics.mjs';

const MAX_RUNS = 11;
const SECONDS_PER_COMMAND = 4;

// GNU time's clock ticks in hundredths, and Node's would count its own slow fork, so a shell reads the clock.
// It reports microseconds on descriptor 3; the locale decides which mark separates them from the seconds.
const STOPWATCH = `start=$EPOCHREALTIME; "$@" 3>&-; status=$?; end=$EPOCHREALTIME
echo $((\${end/[.,]/} - \${start/[.,]/})) >&3; exit $status`;

/** A failure that its message explains, with no need for a stack trace. */
export class BenchError extends Error {}

/** One run, which finds the disk as it is. Gives { seconds, cpuSeconds, megabytes, stdout }. */
export function measure({ command, output }) {
  const run = spawnSync('time', ['--quiet', '--format', '\n%M %U %S', 'bash', '-c', STOPWATCH, 'bench', ...command], {
    stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
    encoding: 'utf8',
    maxBuffer: Infinity,
  });
  if (run.error) throw new BenchError(`cannot run GNU time: ${run.error.message}`);
  const errorLines = run.stderr.trimEnd().split('\n');
  const [kibibytes, user, system] = errorLines.pop().split(' ').map(Number);
  if (run.status !== 0 || !existsSync(output)) {
    const problem = run.status === 0 ? 'wrote no output' : `failed (${run.signal ?? `exit ${run.status}`})`;
    const lastWords = (run.stdout + errorLines.join('\n')).trim().slice(-2000);
    throw new BenchError(`${command.join(' ')} ${problem}\n${lastWords}`);
  }
  const seconds = Number(run.output[3]) / 1e6;
  return { seconds, cpuSeconds: user + system, megabytes: (kibibytes * 1024) / 1e6, stdout: run.stdout };
}

/** A run with neither its `output` nor, if it names one, its `cache` folder there. */
function runOnce(job) {
  for (const path of [job.output, job.cache]) if (path) rmSync(path, { force: true, recursive: true });
  return measure(job);
}

function wantsAnotherRun(runs) {
  return runs.length < MAX_RUNS && runs.reduce((sum, run) => sum + run.seconds, 0) < SECONDS_PER_COMMAND;
}

function summarize(runs, output) {
  return {
    seconds: median(runs.map((run) => run.seconds)),
    megabytes: Math.max(...runs.map((run) => run.megabytes)),
    bytes: statSync(output).size,
    output,
  };
}

/**
 * Runs commands in turns, so that a change in the machine's load touches all alike; short ones get more turns.
 * Takes { name: { command, output } } and gives { name: { seconds, megabytes, bytes, output } }: the median time and
 * the highest peak. An entry that is undefined, such as an absent peer's, is left out.
 */
export function race(contenders) {
  const entries = Object.entries(contenders)
    .filter(([, job]) => job)
    .map(([name, job]) => ({ name, job, runs: [] }));
  for (let active = entries; active.length; active = active.filter(({ runs }) => wantsAnotherRun(runs))) {
    for (const { job, runs } of active) runs.push(runOnce(job));
  }
  return Object.fromEntries(entries.map(({ name, job, runs }) => [name, summarize(runs, job.output)]));
}
