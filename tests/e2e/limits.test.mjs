// Limits are checked before allocating, and large scenes stay within them. A bake is held against the user's own.
import assert from 'node:assert/strict';
import { truncateSync } from 'node:fs';
import { test } from 'node:test';
import { Model, modelOf } from './support/builder.mjs';
import { Folder, bake, bakeUnvalidated, diagnostic, refuse } from './support/command.mjs';
import { gradient, png, rawPng } from './support/pictures.mjs';
import { range } from './support/reader.mjs';
import { quadWithImage } from './support/samples.mjs';
import { sphere, triangle } from './support/shapes.mjs';

const withMember = (member) => `{"asset":{"version":"2.0"},${member}}`;
const nested = (depth) => '['.repeat(depth) + ']'.repeat(depth);

test('JSON may nest 500 deep, and far deeper is refused', () => {
    assert.ok(bakeUnvalidated(withMember(`"extras":${nested(500)}`)).asset.bytes.includes(nested(500)));
    assert.match(refuse(withMember(`"extras":${nested(1e5)}`), 'LIMIT_EXCEEDED').message, /512/);
    assert.match(refuse(withMember(`"nodes":[{"extras":${nested(1e5)}}]`), 'LIMIT_EXCEEDED').message, /512/);
});

test('a file above 4 GiB is refused unread', () => {
    const folder = new Folder({ 'huge.glb': modelOf(triangle()) });
    truncateSync(folder.path('huge.glb'), 2 ** 32 + 4);
    const { status, stderr } = folder.run(['bake', 'huge.glb', '-o', 'out.glb']);
    assert.equal(status, 1);
    assert.match(stderr, /huge\.glb.*4 GiB/s);
});

test('more than 2^24 objects of a kind are refused', () => {
    assert.match(
        refuse(withMember(`"nodes":[${'{},'.repeat(2 ** 24)}{}]`), 'LIMIT_EXCEEDED').message,
        /nodes.*16777216/,
    );
});

test('a small file cannot ask for unbounded decoded data', () => {
    const zeros = new Model();
    const POSITION = zeros.add('accessors', { componentType: 5126, type: 'VEC3', count: 2 ** 30 });
    zeros.add('meshes', { primitives: [{ attributes: { POSITION } }] });
    assert.match(refuse(zeros, 'LIMIT_EXCEEDED').pointer, /^\/accessors\/0/);
});

test('a few bytes of meshopt data cannot claim gigabytes', () => {
    const model = modelOf(triangle());
    const [count, byteStride] = [2 ** 28, 12];
    const packed = { ...model.store(Buffer.alloc(64, 0xa0)), count, byteStride, mode: 'ATTRIBUTES' };
    const buffer = model.add('buffers', { byteLength: count * byteStride });
    model.require('EXT_meshopt_compression');
    model.json.bufferViews[0] = {
        buffer,
        byteLength: count * byteStride,
        extensions: { EXT_meshopt_compression: packed },
    };
    assert.match(refuse(model, 'COMPRESSION_DAMAGED').pointer, /^\/bufferViews\/0/);
});

test('an image above the size limit is not decoded', () => {
    const { report } = bakeUnvalidated(quadWithImage(rawPng({ width: 16385, height: 16385, rows: [] })), '--ktx2');
    assert.match(diagnostic(report, 'TEXTURE_UNDECODED').message, /16385.*16384/);
});

test('a hierarchy 100,000 deep needs no deep stack', () => {
    const [model, depth] = [modelOf(sphere(24)), 100_000];
    model.json.nodes = range(depth).map((i) => (i < depth - 1 ? { children: [i + 1] } : { name: 'Leaf', mesh: 0 }));
    const { asset } = bakeUnvalidated(model, '--lod', '0.5');
    assert.deepEqual(asset.json.nodes.slice(0, depth - 1), model.json.nodes.slice(0, -1));
    assert.deepEqual(asset.names('nodes').slice(depth - 1), ['Leaf', 'Leaf_LOD0', 'Leaf_LOD1']);
});

test('20,000 nodes, each with its own mesh, keep their own geometry', () => {
    const model = new Model();
    for (const i of range(20_000)) model.object(`Part ${i}`, triangle(i));
    const { asset } = bakeUnvalidated(model);
    const heights = asset.json.nodes.map(
        ({ mesh }) => asset.values(asset.json.meshes[mesh].primitives[0].attributes.POSITION)[2],
    );
    assert.deepEqual(heights, range(20_000));
});

const warnings = ({ report }) =>
    report.diagnostics.filter(({ severity, fixed }) => severity === 'warning' && !fixed).map(({ code }) => code);

test('a bake that breaks a budget is written, with one warning for each', async () => {
    const model = quadWithImage(png(gradient(64)));
    model.root({ mesh: 0 });
    const over = ['--max-triangles', '3', '--max-draw-calls', '1', '--max-texture-memory', '1000'];
    for (const options of [over, [...over, '--fix']]) {
        assert.deepEqual(warnings(await bake(model, ...options)), [
            'KILN_OVER_TRIANGLE_BUDGET',
            'KILN_OVER_DRAW_CALL_BUDGET',
            'KILN_OVER_TEXTURE_BUDGET',
        ]);
    }
    assert.deepEqual(warnings(await bake(model, '--max-triangles', '4', '--max-draw-calls', '2')), []);
});

test('it is the finished file that is held against the limits, and only on request', async () => {
    const wide = quadWithImage(png(gradient(2100, 8)));
    assert.deepEqual(warnings(await bake(wide)), []);
    assert.deepEqual(warnings(await bake(wide, '--profile', 'godot')), ['KILN_TEXTURE_TOO_LARGE']);
    assert.deepEqual(warnings(await bake(wide, '--profile', 'godot', '--fix')), []);

    const model = quadWithImage(png(gradient(64)));
    const budget = ['--max-texture-memory', '10k'];
    assert.deepEqual(warnings(await bake(model, ...budget)), ['KILN_OVER_TEXTURE_BUDGET']);
    assert.deepEqual(warnings(await bake(model, ...budget, '--ktx2')), []);
    assert.deepEqual(warnings(await bake(model, '--profile', 'unity', '--texture-format', 'webp')), [
        'KILN_IMAGE_FORMAT_UNSUPPORTED',
    ]);
});

test('a limit that --fix cannot meet is told once', async () => {
    const model = modelOf(triangle());
    model.json.meshes[0].primitives[0].targets = Array(257).fill({ POSITION: model.bounded(Array(9).fill(0), 'VEC3') });
    assert.deepEqual(warnings(await bake(model, '--fix')), ['KILN_TOO_MANY_MORPH_TARGETS']);
});
