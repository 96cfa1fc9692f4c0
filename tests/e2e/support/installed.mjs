// Installs the build under test into a temporary prefix, and then moves it.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { renameSync } from 'node:fs';
import { dirname } from 'node:path';
import { Folder, KILN } from './command.mjs';

export const BUILD = dirname(KILN);
export const folder = new Folder();
export const PREFIX = folder.path('moved/kiln');

// Returns what the program printed. It must succeed.
export function run(program, args = [], env = {}) {
    const result = spawnSync(program, args, {
        cwd: folder.path(),
        env: { ...process.env, KILN_CACHE_DIR: folder.path('cache'), ...env },
        encoding: 'utf8',
        timeout: 300_000,
    });
    assert.ifError(result.error);
    assert.equal(result.status, 0, `${program} ${args.join(' ')}\n${result.stdout}${result.stderr}`);
    return result.stdout + result.stderr;
}

// Everything is in this component. Naming it spares the manifest of a real install.
run('cmake', ['--install', BUILD, '--component', 'Unspecified', '--prefix', folder.path('first')], { DESTDIR: '' });
run('mkdir', ['moved']);
renameSync(folder.path('first'), PREFIX);

export const FILES = folder.files('moved').map((path) => folder.path(path));

// The full path of the one installed file that ends so.
export function installed(ending) {
    const found = FILES.filter((path) => path.endsWith(`/${ending}`));
    assert.equal(found.length, 1, ending);
    return found[0];
}
