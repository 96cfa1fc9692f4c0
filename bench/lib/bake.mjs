// Runs kiln for its output rather than its speed.
import { spawnSync } from 'node:child_process';
import { BenchError } from './measure.mjs';

/** Bakes one file, and gives its entry in the JSON report. */
export function bake(kiln, input, output, ...options) {
  const command = [...kiln.command, 'bake', '--no-cache', input, '-o', output, '--json', ...options];
  const run = spawnSync(command[0], command.slice(1), { encoding: 'utf8', maxBuffer: Infinity });
  if (run.status === 0) return JSON.parse(run.stdout).files[0];
  const lastWords = run.error?.message ?? (run.stdout + run.stderr).trim().slice(-2000);
  throw new BenchError(`${command.join(' ')} failed (${run.signal ?? `exit ${run.status}`})\n${lastWords}`);
}
