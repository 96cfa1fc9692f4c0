// A run that is cut short leaves only whole outputs, and the next one carries on.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, watch } from 'node:fs';
import { test } from 'node:test';
import { Folder, KILN, diagnostic, environment } from './support/command.mjs';
import { marble, png } from './support/pictures.mjs';
import { range } from './support/reader.mjs';
import { quadWithImage } from './support/samples.mjs';

const picture = (i) => png(marble(96, (x, y) => (x * y + i) % 256));
const INPUTS = Object.fromEntries(range(12).map((i) => [`in/${i}.glb`, quadWithImage(picture(i))]));
const BAKE = ['bake', 'in', '-o', 'out', '--ktx2', '--shared-textures', 'out/tex'];
const cacheIn = (folder) => ({ KILN_CACHE_DIR: folder.path('cache') });

const whole = new Folder(INPUTS);
whole.reports([...BAKE, '--no-cache'], 0);

function assertCarriesOn(folder) {
    for (const name of folder.files('out')) assert.deepEqual(folder.read(name), whole.read(name));
    folder.reports(BAKE, 0, { env: cacheIn(folder) });
    assert.deepEqual(folder.files('out'), whole.files('out'));
    for (const name of whole.files('out')) assert.deepEqual(folder.read(name), whole.read(name));
}

for (const [signal, ending] of [
    ['SIGINT', [130, null]],
    ['SIGTERM', [143, null]],
    ['SIGKILL', [null, 'SIGKILL']],
]) {
    test(`${signal} after the first output`, async () => {
        const folder = new Folder(INPUTS);
        mkdirSync(folder.path('out'));
        const watcher = watch(folder.path('out'));
        // Nothing reads the report, which is made too long for a pipe, so the command cannot end before the signal.
        const absent = range(1000).map((i) => `${'absent'.repeat(30)}${i}.glb`);
        const child = spawn(KILN, [...BAKE, ...absent, '-j1', '--json'], {
            cwd: folder.path(),
            env: environment(cacheIn(folder)),
            stdio: ['ignore', 'pipe', 'ignore'],
        });
        watcher.on('change', (_, name) => {
            if (name.endsWith('.glb') && !child.killed) child.kill(signal);
        });
        const result = await once(child, 'exit');
        watcher.close();
        assert.deepEqual(result, ending);
        assertCarriesOn(folder);
    });
}

test('a disk that fills up', () => {
    const folder = new Folder(INPUTS);
    const wrapper = ['sh', '-c', 'ulimit -f 1; exec "$@"', 'sh'];
    for (const report of folder.reports(BAKE, 1, { wrapper, env: cacheIn(folder) })) {
        diagnostic(report, 'FILE_UNWRITABLE');
    }
    assert.deepEqual(folder.files('out'), []);
    assertCarriesOn(folder);
});

test('a memory limit that nothing fits changes no byte', () => {
    const folder = new Folder(INPUTS);
    folder.reports([...BAKE, '--no-cache', '--memory-limit', '1KB', '-j4'], 0);
    for (const name of whole.files('out')) assert.deepEqual(folder.read(name), whole.read(name));
});
