// What happens when the machine lacks something.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { modelOf } from './support/builder.mjs';
import { Folder, diagnostic } from './support/command.mjs';
import { rawPng } from './support/pictures.mjs';
import { triangle } from './support/shapes.mjs';

test('without Embree only the jobs that need it fail', () => {
    const folder = new Folder({ 'in.glb': modelOf(triangle()), 'lib/libembree3.so.3': '', 'lib/libembree4.so.4': '' });
    const options = { env: { LD_LIBRARY_PATH: folder.path('lib') } };
    folder.reports(['bake', 'in.glb', '-o', 'plain.glb'], 0, options);
    diagnostic(folder.reports(['bake', 'in.glb', '-o', 'shaded.glb', '--vertex-ao'], 1, options)[0], 'LIBRARY_MISSING');
    assert.ok(!folder.files().includes('shaded.glb'));
});

// The sanitizers reserve terabytes of addresses, and so cannot start under a limit.
test('running out of memory is an error, and leaves no output', { skip: 'ASAN_OPTIONS' in process.env }, () => {
    const side = 16384;
    const folder = new Folder({
        'in.png': rawPng({
            width: side,
            height: side,
            depth: 1,
            colorType: 0,
            rows: Array(side).fill(Buffer.alloc(side / 8)),
        }),
    });
    const wrapper = ['sh', '-c', 'ulimit -v 500000; exec "$@"', 'sh'];
    diagnostic(folder.reports(['texture', 'in.png', '-o', 'out.ktx2', '-j1'], 1, { wrapper })[0], 'OUT_OF_MEMORY');
    assert.deepEqual(folder.files(), ['in.png']);
});
