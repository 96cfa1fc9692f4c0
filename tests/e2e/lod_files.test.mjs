// The images that level files share, the files of earlier bakes, and second bakes.
import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { test } from 'node:test';
import { Model, modelOf } from './support/builder.mjs';
import { Folder, codes, diagnostic } from './support/command.mjs';
import { marble, png, solid } from './support/pictures.mjs';
import { Asset } from './support/reader.mjs';
import { sphere, terrain } from './support/shapes.mjs';
import { validationErrors } from './support/validator.mjs';

const FILES = ['--lod', '0.5,0.2', '--lod-style', 'files'];
const MARBLE = png(marble(32));
const CACHE = { env: { KILN_CACHE_DIR: 'cache' } };

function statue(image = MARBLE) {
    const model = new Model();
    const pbrMetallicRoughness = { baseColorTexture: { index: model.texture(image) } };
    model.json.bufferViews[0].name = 'Marble';
    const ball = { ...sphere(24), TEXCOORD_0: sphere(24).POSITION.filter((_, i) => i % 3 < 2) };
    model.object('Thing', ball, { material: model.add('materials', { pbrMetallicRoughness }) });
    return model;
}

const run = (folder, options, output = 'out/x.glb', environment) =>
    folder.reports(['bake', 'in.glb', '-o', output, ...options], 0, environment)[0];
const contents = (folder, below) => folder.files(below).map((name) => [name.slice(below.length), folder.read(name)]);
const stale = ({ diagnostics }) =>
    diagnostics.filter(({ code }) => code === 'KILN_LOD_FILE_STALE').map(({ message }) => message.split(' ')[0]);
const imageOf = (folder) => folder.files('out').find((name) => name.endsWith('.png'));

for (const suffix of ['glb', 'gltf']) {
    test(`the .${suffix} files of all levels refer to one file for each image`, async () => {
        const folder = new Folder({ 'in.glb': statue() });
        const report = run(folder, FILES, `out/old statue.${suffix}`);
        const holders = folder.files('out').filter((name) => folder.read(name).includes(MARBLE));
        assert.equal(holders.length, 1);
        assert.equal(report.levelFiles.length, 3);
        for (const { output } of report.levelFiles) {
            const asset = Asset.read(folder.path(output));
            assert.deepEqual(await validationErrors(asset), []);
            assert.deepEqual(asset.json.images.map(({ uri }) => `out/${decodeURIComponent(uri)}`), holders);
        }
        const sum = (sizes) => sizes.reduce((a, b) => a + b);
        assert.equal(
            sum(report.levelFiles.map(({ bytes }) => bytes)),
            sum(folder.files('out').map((name) => folder.read(name).length)),
        );
    });

    test(`a bake removes the .${suffix} levels and their parts that it no longer writes`, () => {
        const folder = new Folder({ 'in.glb': statue() });
        const fewer = ['--lod', '0.5', '--lod-style', 'files'];
        const impostor = [...FILES, '--impostor', 'cards', '--impostor-size', '16'];
        const bakes = [impostor, FILES, fewer, [...FILES, '--ktx2'], ['--lod', '0.5'], FILES, ['--lod', 'none']];
        bakes.forEach((options, i) => {
            const report = run(folder, options, `out/x.${suffix}`);
            run(folder, options, `fresh${i}/x.${suffix}`);
            // A .gltf names its own images by number, and those of level 0 carry no seal.
            const parts = (below) => contents(folder, below).filter(([name]) => !/^\/x_\d/.test(name));
            assert.deepEqual(parts('out'), parts(`fresh${i}`));
            assert.deepEqual(stale(report), []);
            assert.equal(codes(report).includes('KILN_LOD_FILE_REMOVED'), i !== 0 && i !== 5);
        });
    });
}

test('stale levels go on a cache hit, and after the cache was emptied', () => {
    const folder = new Folder({ 'in.glb': statue() });
    for (const isHit of [false, true, true, false]) {
        run(folder, FILES, 'out/x.glb', CACHE);
        assert.equal(folder.files('out').length, 4);
        if (!isHit) rmSync(folder.path('cache'), { recursive: true });
        const report = run(folder, ['--lod', 'none'], 'out/x.glb', CACHE);
        assert.deepEqual([!!report.cached, folder.files('out')], [isHit, ['out/x.glb']]);
        diagnostic(report, 'LOD_FILE_REMOVED');
    }
    assert.deepEqual(codes(run(folder, ['--lod', 'none'], 'out/x.glb', CACHE)), []);
});

test('a changed level stays with its images, as does a foreign one, and each is named', () => {
    const folder = new Folder({ 'in.glb': statue(), 'out/x_LOD5.glb': modelOf(sphere(4)) });
    run(folder, FILES, 'other/y.glb');
    assert.deepEqual(stale(run(folder, FILES)), ['out/x_LOD5.glb']);
    const changed = folder.read('out/x_LOD2.glb');
    changed[changed.length - 9] ^= 1;
    folder.write('out/x_LOD2.glb', changed);
    folder.write('out/x_LOD3.glb', folder.read('other/y_LOD1.glb'));
    const before = folder.files('out');
    run(folder, ['--dry-run']);
    assert.deepEqual(folder.files('out'), before);
    const report = run(folder, ['--lod', 'none']);
    assert.deepEqual(stale(report), ['out/x_LOD2.glb', 'out/x_LOD3.glb', 'out/x_LOD5.glb']);
    assert.deepEqual(folder.files('out'), before.filter((name) => name !== 'out/x_LOD1.glb'));
});

test('a changed image stays, and an unchanged one goes when the source has another', () => {
    const folder = new Folder({ 'in.glb': statue() });
    run(folder, FILES);
    folder.write('in.glb', statue(png(solid([9, 9, 9]))));
    run(folder, FILES);
    assert.equal(folder.files('out').length, 4);
    const image = imageOf(folder);
    folder.write(image, MARBLE);
    assert.deepEqual([stale(run(folder, [])), folder.files('out')], [[image], [image, 'out/x.glb']]);
});

test('level files that are baked one by one do not remove each other, and an input is never removed', () => {
    const folder = new Folder({ 'in.glb': statue() });
    run(folder, FILES);
    for (const name of ['x_LOD2', 'x_LOD1', 'x']) {
        const [report] = folder.reports(['bake', `out/${name}.glb`, '-o', 'again', ...FILES], 0);
        assert.deepEqual(stale(report), []);
    }
    assert.deepEqual(contents(folder, 'again'), contents(folder, 'out'));
    folder.reports(['bake', 'out/x_LOD1.glb', '-o', 'out/x.glb'], 0);
    assert.deepEqual(Asset.read(folder.path('out/x_LOD1.glb')).image(0), MARBLE);
    assert.ok(folder.read('out/x.glb').includes(MARBLE));
});

const WEB = ['--prune', '--resample', '--quantize', '--compress', '--ktx2', '--codec', 'compact'];
for (const preset of ['prop', 'character', 'hero', 'plant']) {
    test(`a second bake with --preset ${preset} changes no byte of any file, in any style`, () => {
        const model = statue();
        model.use('KHR_lights_punctual');
        model.json.extensions = { KHR_lights_punctual: { lights: [{ type: 'point' }] } };
        model.root({ translation: [0, 3, 0], extensions: { KHR_lights_punctual: { light: 0 } } });
        model.object('Hull-colonly', terrain(4), { material: model.add('materials', { name: 'Invisible' }) });
        const folder = new Folder({ 'in.glb': model });
        const small = preset === 'plant' ? ['--impostor-size', '16', '--ao-rays', '4'] : [];
        for (const style of ['msft', 'names', 'files']) {
            for (const web of [[], WEB]) {
                const options = ['--preset', preset, '--lod-style', style, ...small, ...web];
                const first = `${style}${web.length}`;
                assert.ok(run(folder, options, `${first}/x.glb`).lods.length);
                folder.reports(['bake', first, '-o', `${first}-again`, ...options], 0);
                assert.deepEqual(contents(folder, `${first}-again`), contents(folder, first), `${options}`);
                folder.reports(['bake', `${first}/x.glb`, '-o', `${first}/y.glb`, ...options], 0);
                assert.deepEqual(folder.read(`${first}/y.glb`), folder.read(`${first}/x.glb`), `${options}`);
            }
        }
    });
}

test('each level file is stored as if baked alone, where only lower levels are quantised or a level is tiny', () => {
    const model = new Model();
    model.object('Body-col', sphere(24));
    const folder = new Folder({ 'in.glb': model });
    const options = ['--lod', '0.5,0.02', '--lod-error', '1', '--lod-style', 'files', ...WEB];
    assert.equal(run(folder, options).levelFiles.length, 3);
    folder.reports(['bake', 'out', '-o', 'again', ...options], 0);
    assert.deepEqual(contents(folder, 'again'), contents(folder, 'out'));
});

test('a mesh whose levels were all dropped is tried again only with other options', () => {
    const folder = new Folder({ 'in.glb': statue() });
    const strict = ['--lod', '0.5', '--lod-error', '0.00001'];
    assert.match(diagnostic(run(folder, strict, 'x.glb'), 'LOD_STALLED').message, /dropped/);
    const [again] = folder.reports(['bake', 'x.glb', '-o', 'y.glb', ...strict], 0);
    assert.match(diagnostic(again, 'LOD_SKIPPED').message, /earlier bake/);
    assert.deepEqual(folder.read('y.glb'), folder.read('x.glb'));
    assert.equal(folder.reports(['bake', 'x.glb', '-o', 'z.glb', '--lod', '0.5'], 0)[0].lods.length, 1);
});

test('the file of level 0 gets new levels under other options', () => {
    const folder = new Folder({ 'in.glb': statue() });
    run(folder, FILES);
    const again = (output, ...options) => folder.reports(['bake', 'out/x.glb', '-o', output, ...options], 0)[0];
    assert.equal(again('fewer/y.glb', '--lod', '0.3', '--lod-style', 'files').levelFiles.length, 2);
    assert.equal(again('whole/y.glb', '--lod', '0.5,0.2').lods.length, 2);
    assert.deepEqual([folder.files('fewer').length, folder.files('whole')], [3, ['whole/y.glb']]);
});
