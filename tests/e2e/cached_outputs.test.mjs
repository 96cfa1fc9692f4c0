// Whole outputs in the cache.
import assert from 'node:assert/strict';
import { linkSync, renameSync, rmSync, statSync, symlinkSync, utimesSync } from 'node:fs';
import { test } from 'node:test';
import { modelOf } from './support/builder.mjs';
import { Folder, codes, diagnostic } from './support/command.mjs';
import { contents, modelUsing, smallProject, solidPng } from './support/projects.mjs';
import { sphere, triangle } from './support/shapes.mjs';

const bake = (folder, line, status = 0) =>
    folder.reports(['bake', ...line.split(' ')], status, { env: { KILN_CACHE_DIR: folder.path('cache') } });
const hits = (folder, line) => bake(folder, line).map(({ cached }) => cached === true);
const timeless = (report) => ({ ...report, cached: null, totals: { ...report.totals, seconds: 0 } });

function ball() {
    const model = modelOf(sphere(32));
    model.object('UCX_Thing', triangle());
    model.object('Pebble', triangle());
    return new Folder({ 'in.glb': model });
}
const LEVELS = '--lod 0.5,0.25 --lod-min-triangles 10 --lod-style files';

test('a changed texture rebuilds only its users, even with the same size and time', () => {
    const folder = smallProject();
    const line = 'art -o out --ktx2';
    utimesSync(folder.path('art/shared.png'), 1000, 1000);
    assert.deepEqual(hits(folder, line), [false, false, false]);
    const before = statSync(folder.path('out/c.glb'));
    assert.deepEqual(hits(folder, line), [true, true, true]);
    folder.write('art/shared.png', solidPng(11));
    utimesSync(folder.path('art/shared.png'), 1000, 1000);
    assert.deepEqual(hits(folder, line), [false, false, true]);
    const after = statSync(folder.path('out/c.glb'));
    assert.deepEqual([after.ino, after.mtimeMs], [before.ino, before.mtimeMs]);
    bake(folder, 'art -o plain --ktx2 --no-cache');
    assert.deepEqual(contents(folder, 'out'), contents(folder, 'plain'));

    folder.write('art/shared.png', solidPng(10));
    const { stdout } = folder.run(['bake', ...line.split(' ')], { env: { KILN_CACHE_DIR: folder.path('cache') } });
    assert.match(stdout, /Done: 3 files.*; 3 cached/);
});

test('a hit restores every file and the report, in any folder', () => {
    const folder = ball();
    bake(folder, `in.glb -o first/m.gltf ${LEVELS}`);
    const [fresh] = bake(folder, `in.glb -o out/m.gltf ${LEVELS} --no-cache`);
    const expected = contents(folder, 'out');
    assert.equal(Object.keys(expected).length, 6);
    diagnostic(fresh, 'LOD_SKIPPED');
    rmSync(folder.path('out/m_LOD1.gltf'));
    folder.write('out/m.bin', Buffer.alloc(expected['m.bin'].length));
    const [hit] = bake(folder, `in.glb -o out/m.gltf ${LEVELS}`);
    assert.equal(hit.cached, true);
    assert.deepEqual(timeless(hit), timeless(fresh));
    assert.deepEqual(contents(folder, 'out'), expected);

    assert.deepEqual(hits(folder, `in.glb -o out/other.gltf ${LEVELS}`), [false]);
    folder.write('out/m_LOD3.gltf', '{}');
    diagnostic(bake(folder, `in.glb -o out/m.gltf ${LEVELS}`)[0], 'LOD_FILE_STALE');
    rmSync(folder.path('out/m_LOD3.gltf'));
    assert.deepEqual(codes(bake(folder, `in.glb -o out/m.gltf ${LEVELS}`)[0]), codes(fresh));
});

test('a hit restores the preview of a lightmap', () => {
    const folder = ball();
    const line = 'in.glb -o out/m.glb --lightmap-uv --lightmap-preview atlas.png';
    bake(folder, line);
    const preview = folder.read('atlas.png');
    rmSync(folder.path('atlas.png'));
    assert.deepEqual(hits(folder, line), [true]);
    assert.deepEqual(folder.read('atlas.png'), preview);
});

test('other settings miss, and a profile counts by its content', () => {
    const folder = ball();
    folder.write('p.json', '{"version": 1, "maxSize": 64}');
    for (const flags of ['', ' --scale 2', ' --quantize', ' --lod 0.5', ' --lod 0.4', ' --fix', ' --profile p.json'])
        assert.deepEqual(hits(folder, `in.glb -o out.glb${flags}`), [false], flags);
    folder.write('q.json', '{"version": 1, "maxSize": 64}');
    assert.deepEqual(hits(folder, 'in.glb -o out.glb --profile q.json'), [true]);
    folder.write('p.json', '{"version": 1, "maxSize": 32}');
    assert.deepEqual(hits(folder, 'in.glb -o out.glb --profile p.json'), [false]);
});

test('a dry run writes nothing, and a page is drawn in full', () => {
    const folder = ball();
    bake(folder, 'in.glb -o out/m.glb --report cold.html');
    bake(folder, 'in.glb -o out/m.glb');
    bake(folder, 'in.glb -o out/m.glb --report warm.html');
    assert.deepEqual(folder.read('warm.html'), folder.read('cold.html'));
    rmSync(folder.path('out/m.glb'));
    assert.ok(bake(folder, 'in.glb -o out/m.glb --dry-run')[0].plan);
    assert.deepEqual(folder.files('out'), []);
});

test('what would be refused without the cache is refused with it', () => {
    const folder = new Folder({ 'x/art/a.gltf': modelUsing('t.png'), 'x/art/t.png': solidPng(1) });
    const line = 'x/art/a.gltf -o out/m.gltf';
    bake(folder, line);
    rmSync(folder.path('out/m_0.png'));
    linkSync(folder.path('x/art/t.png'), folder.path('out/m_0.png'));
    diagnostic(bake(folder, line, 1)[0], 'OUTPUT_IS_INPUT');
    rmSync(folder.path('out/m_0.png'));
    assert.deepEqual(hits(folder, line), [true]);

    renameSync(folder.path('x/art/t.png'), folder.path('far.png'));
    diagnostic(bake(folder, line, 1)[0], 'RESOURCE_MISSING');
    symlinkSync(folder.path('far.png'), folder.path('x/art/t.png'));
    assert.deepEqual(hits(folder, `${line} --root .`), [true]);
    diagnostic(bake(folder, line, 1)[0], 'URI_REFUSED');
});

test('a hit restores shared textures, whichever model wrote them first', () => {
    const folder = smallProject();
    bake(folder, 'art -o out --shared-textures out/textures -j 1');
    const expected = contents(folder, 'out');
    for (const name of ['a', 'b']) {
        rmSync(folder.path('out'), { recursive: true });
        assert.deepEqual(hits(folder, `art/${name}.gltf -o out --shared-textures out/textures`), [true]);
        const restored = Object.entries(contents(folder, 'out'));
        assert.equal(restored.length, 2);
        for (const [path, bytes] of restored) assert.deepEqual(bytes, expected[path]);
    }
});

test('a plain bake keeps no copy of a large output, and still skips it while it is right', () => {
    const folder = new Folder({ 'in.glb': modelOf(sphere(64)) });
    const line = 'in.glb -o out.glb';
    bake(folder, line);
    const output = folder.read('out.glb');
    assert.ok(folder.files('cache').every((name) => folder.read(name).length < output.length / 10));
    assert.deepEqual(hits(folder, line), [true]);
    folder.write('out.glb', Buffer.alloc(output.length));
    assert.deepEqual(hits(folder, line), [false]);
    assert.deepEqual(folder.read('out.glb'), output);
});
