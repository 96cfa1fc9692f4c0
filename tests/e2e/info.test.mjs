// `kiln info`, and what `kiln check` and a dry run print.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { Model, modelOf } from './support/builder.mjs';
import { Folder, REPOSITORY } from './support/command.mjs';
import { quad, triangle } from './support/shapes.mjs';

const info = (model) => new Folder({ 'in.glb': model }).reports(['info', 'in.glb'], 0)[0];
const printed = (model, ...args) => new Folder({ 'in.glb': model }).run([...args, 'in.glb']).stdout;

test('instances count, and a turned mesh has exact bounds', () => {
    const model = modelOf(triangle());
    model.root({ mesh: 0, translation: [0, 5, 0], rotation: [0, 0, Math.sin(Math.PI / 8), Math.cos(Math.PI / 8)] });
    const { asset, bounds } = info(model);
    assert.deepEqual([asset.triangles, asset.vertices, asset.drawCalls], [2, 6, 2]);
    assert.ok(Math.abs(bounds.maxY - 5 - Math.SQRT1_2) < 1e-6);
});

test('a skin is where its joints put it', () => {
    const model = new Model();
    const WEIGHTS_0 = [1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0];
    const mesh = model.mesh('Body', { ...triangle(), JOINTS_0: new Uint8Array(12), WEIGHTS_0 });
    const skin = model.add('skins', { joints: [model.root({ translation: [7, 0, 0] })] });
    model.root({ mesh, skin, translation: [100, 0, 0] });
    assert.equal(info(model).bounds.maxX, 8);
});

test('the parts sum to the size of the files, however they are stored', () => {
    const model = modelOf(quad());
    const files = {
        'a.glb': model.glb(),
        'b.gltf': model.gltf(),
        'c.gltf': model.gltf('c.bin'),
        'c.bin': model.binary(),
    };
    for (const names of [['a.glb'], ['b.gltf'], ['c.gltf', 'c.bin']]) {
        const [{ bytes }] = new Folder(files).reports(['info', names[0]], 0);
        const parts = Object.fromEntries(bytes.map((row) => [row.part, row.bytes]));
        assert.deepEqual([parts.vertices, parts.indices], [4 * 48, 6 * 4]);
        assert.equal(
            bytes.reduce((sum, row) => sum + row.bytes, 0),
            names.reduce((sum, name) => sum + files[name].length, 0),
        );
    }
});

test('deep and wide trees are cut short unless --verbose', () => {
    const model = new Model();
    model.root({ children: [1] });
    for (let i = 1; i < 10_000; i++) model.add('nodes', i < 9999 ? { children: [i + 1] } : { name: 'Tip' });
    for (let i = 0; i < 10_000; i++) model.root({});
    assert.ok(printed(model, 'info').split('\n').length < 60);
    assert.match(printed(model, 'info', '-v'), /\[9999\] Tip/);
});

test('names stay text, and keep to their columns', () => {
    const model = new Model();
    for (const name of ['a\x1b[2J\n\x7f\x9b\u202e\u200f', '漢'.repeat(500), 'x'.repeat(5000), 'é'])
        model.object(name, triangle());
    const text = printed(model, 'info');
    assert.doesNotMatch(text, /[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e\u200f\ufffd]/);
    const rows = text.split('\n').filter((line) => line.endsWith('POSITION'));
    const widths = rows.map((line) => line.replaceAll('漢', 'xx').length);
    assert.deepEqual(widths, Array(4).fill(widths[0]));
    assert.ok(widths[0] < 100);
});

test('check gives code, class, place and fix, cuts runs short, and counts', () => {
    const model = modelOf(triangle());
    for (let i = 0; i < 6; i++) model.texture(Buffer.from(`not an image ${i}`));
    const text = printed(model, 'check');
    assert.match(text, /^in.glb: .*\n {2}\w+: KILN_IMAGE_UNKNOWN \(blocking\)\n {4}\/images\/0/);
    assert.match(text, /and 3 more like it.*\n {4}fix: /);
    assert.match(text, /: 1 file .*; 6 are blocking\.$/m);
});

test('a dry run prints its plan, and no size after', () => {
    const text = printed(modelOf(quad()), 'bake', '--dry-run');
    assert.match(text, /^ {2}optimize:\n {4}\S[^]*nothing was written/m);
    assert.doesNotMatch(text, /nan|null/i);
});

test('every fix is listed, in a dry run too', () => {
    const model = modelOf(quad());
    for (let i = 0; i < 9; i++) model.root({ rotation: [0, 0, 0, 2] });
    const listed = (word, ...args) =>
        printed(model, 'bake', '--fix', ...args).match(RegExp(`^ {2}${word}, with loss: /nodes/.*_NOT_UNIT]$`, 'gm'));
    assert.equal(listed('fixed', '-o', 'out.glb').length, 9);
    assert.equal(listed('would fix', '--dry-run').length, 9);
});

test('sockets are listed from the top down, with their parents applied', () => {
    const model = modelOf(quad());
    const kiln = { socket: { kind: 'seat', direction: [0, 0, 1], data: { grip: 0.1 } } };
    const seat = model.add('nodes', { name: 'Saddle', translation: [0, 0, 1], extras: { kiln } });
    model.root({
        name: 'Mountain',
        translation: [0, 2, 0],
        rotation: [0, Math.SQRT1_2, 0, Math.SQRT1_2],
        children: [seat],
    });
    model.root({ name: 'WireAnchor', translation: [0, 3, 0] });
    model.add('nodes', { name: 'socket_in_no_scene' });
    assert.deepEqual(
        info(model).sockets.map((s) => [s.name, s.kind, s.x, s.y, s.z, s.offsetZ, s.directionX, s.data]),
        [
            ['WireAnchor', null, 0, 3, 0, 0, null, null],
            ['Saddle', 'seat', 1, 2, 0, 1, 1, '{"grip":0.1}'],
        ],
    );
    assert.match(printed(model, 'info'), /Sockets[^]*WireAnchor.*\n.*Saddle +seat/);
});

test('a socket beyond all numbers is reported', () => {
    const model = new Model();
    model.root({ scale: [1e30, 1, 1], children: [1] });
    for (let i = 1; i < 12; i++) model.add('nodes', { scale: [1e30, 1, 1], children: [i + 1] });
    model.add('nodes', { name: 'socket' });
    assert.match(info(model).diagnostics.find(({ code }) => code === 'KILN_SOCKETS_UNLISTED').message, /node 12 /);
});

test("a recipe's sockets are listed once each, whatever its levels", () => {
    const folder = new Folder();
    const recipe = join(REPOSITORY, 'examples/recipes/lamp.lua');
    const lod = ['--lod', '0.5', '--lod-min-triangles', '1'];
    for (const options of [[], lod, [...lod, '--lod-style', 'names']]) {
        folder.reports(['build', recipe, '-o', 'out.glb', ...options], 0);
        const [{ sockets, asset }] = folder.reports(['info', 'out.glb'], 0);
        assert.equal(asset.levels, options.length ? 2 : 1);
        assert.deepEqual(
            sockets.map(({ name, kind, y, directionY }) => [name, kind, +y.toFixed(4), directionY]),
            [
                ['cable', 'attach', 4.02, 1],
                ['light2', 'light', 2.77, -1],
                ['light1', 'light', 2.77, -1],
                ['sign', 'mount', 2.22, 0],
            ],
        );
    }
});
