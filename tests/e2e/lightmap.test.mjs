// The layout that --lightmap-uv makes, its options, and what it records.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import sharp from 'sharp';
import { assertAtlas, cube, densitySpread, lightmap, litFaces, sharedBlocks } from './support/atlas.mjs';
import { Model, modelOf } from './support/builder.mjs';
import { Folder, bake, codes, diagnostic, refuse } from './support/command.mjs';
import { grid, joined, placed } from './support/levels.mjs';
import { Asset, range } from './support/reader.mjs';
import { quad, sphere, terrain, triangle } from './support/shapes.mjs';

const FIGURES = ['size', 'charts', 'coverage', 'texelsPerMetre', 'verticesBefore', 'verticesAfter'];

const crates = (count) => joined(range(count).map((i) => placed(cube(), 1 + (i % 5) / 7, [3 * i, 0, 0])));
const figuresOf = (record) => Object.fromEntries(FIGURES.map((name) => [name, record[name]]));
const assertClose = (actual, expected, fraction) =>
    assert.ok(Math.abs(actual / expected - 1) <= fraction, `${actual} is not within ${fraction} of ${expected}`);

function yard(unit = 1) {
    const model = new Model();
    model.object('Ball', placed(sphere(6), unit, [0, 0, 0]));
    model.object('Ground', placed(terrain(5), 4 * unit, [0, 0, 0]));
    model.object('Crates', placed(crates(3), unit, [0, 0, 0]));
    return model;
}
const yardFaces = (asset) => litFaces(asset, 'Ball', 'Ground', 'Crates');

// One mesh, placed by each of the transforms as Copy0, Copy1 and so on.
function copies(shape, transforms) {
    const model = new Model();
    const mesh = model.mesh('Shape', shape);
    transforms.forEach((transform, i) => model.root({ name: `Copy${i}`, mesh, ...transform }));
    return model;
}
const copyFaces = (asset) => litFaces(asset, ...asset.names('nodes'));

test('the guarantees hold at any size, padding and effort', async () => {
    for (const [size, padding, effort] of [[128, 4, 1], [101, 1, 2], [200, 9, 3], [64, 0, 2]]) {
        const options = lightmap(size, '--lightmap-padding', `${padding}`, '--lightmap-effort', `${effort}`);
        const { asset, report } = await bake(yard(), ...options);
        assertAtlas(yardFaces(asset), size, padding);
        assert.equal(report.lightmap.size, size);
    }
});

test('the default is 1024 texels with 4 between charts', async () => {
    const { asset } = await bake(modelOf(cube()), '--lightmap-uv');
    const { size, padding, scope } = asset.json.extras.kiln.lightmap;
    assert.deepEqual([size, padding, scope], [1024, 4, 'file']);
});

test('the report and the extras give the figures that the file shows', async () => {
    const { asset, report } = await bake(yard(), ...lightmap(128), '--no-optimize');
    const found = assertAtlas(yardFaces(asset), 128);
    const vertices = (file) => file.json.meshes.reduce((sum, mesh) => sum + file.vertexCount(mesh.primitives[0]), 0);
    assert.deepEqual(figuresOf(asset.json.extras.kiln.lightmap), report.lightmap);
    assert.equal(report.lightmap.charts, found.charts);
    assertClose(report.lightmap.coverage, found.coverage, 0.001);
    assertClose(report.lightmap.texelsPerMetre, found.texelsPerMetre, 0.03);
    assert.equal(report.lightmap.verticesBefore, vertices(Asset.of(yard())));
    assert.equal(report.lightmap.verticesAfter, vertices(asset));
});

test('a density picks the least power of two that gives it', async () => {
    const { asset, report } = await bake(yard(), '--lightmap-uv', '--lightmap-density', '12');
    const { size } = report.lightmap;
    assert.ok(Number.isInteger(Math.log2(size)));
    assert.ok(assertAtlas(yardFaces(asset), size).texelsPerMetre >= 12 * 0.97);
    assert.ok((await bake(yard(), ...lightmap(size / 2))).report.lightmap.texelsPerMetre < 12);
    refuse(yard(), 'LIGHTMAP_TOO_SMALL', '--lightmap-uv', '--lightmap-density', '1e6');
});

test('block alignment keeps charts out of the blocks of others', async () => {
    const options = lightmap(126, '--lightmap-padding', '1');
    const [loose, aligned] = [await bake(yard(), ...options), await bake(yard(), ...options, '--lightmap-block-align')];
    assert.ok(sharedBlocks(yardFaces(loose.asset), 126) > 0);
    assert.equal(sharedBlocks(yardFaces(aligned.asset), 126), 0);
    assertAtlas(yardFaces(aligned.asset), 126, 1);
});

test('when the charts cannot fit, the error names a size that does', async () => {
    const shards = joined(range(150).map(triangle));
    for (const [shape, ...options] of [[shards], [shards, '--lightmap-block-align'], [crates(20)], [sphere(8)]]) {
        const { message } = refuse(modelOf(shape), 'LIGHTMAP_TOO_SMALL', ...lightmap(8, ...options));
        const size = Number(message.match(/--lightmap-size (\d+)/)[1]);
        assert.ok(size <= 256, message);
        assertAtlas(litFaces((await bake(modelOf(shape), ...lightmap(size, ...options))).asset, 'Thing'), size);
    }
});

test('an atlas grows from its least size until the charts have room, and says so', async () => {
    const atLeast = (size) => ['--lightmap-uv', '--lightmap-min-size', `${size}`];
    // With their gutters, 150 specks need 13 rows of 5 texels, and the atlas must be twice as wide as that.
    const shards = modelOf(joined(range(150).map(triangle)));
    const grown = await bake(shards, ...atLeast(16));
    assert.equal(grown.report.lightmap.size, 256);
    assert.match(diagnostic(grown.report, 'LIGHTMAP_ENLARGED').message, /256 texels a side.* 150 charts.* 16$/);
    assertAtlas(litFaces(grown.asset, 'Thing'), 256);
    assert.ok((await bake(grown.asset.bytes, ...atLeast(16))).asset.bytes.equals(grown.asset.bytes));
    for (const [options, size] of [[atLeast(256), 256], [lightmap(128), 128]]) {
        const { report } = await bake(shards, ...options);
        assert.deepEqual([report.lightmap.size, codes(report).includes('KILN_LIGHTMAP_ENLARGED')], [size, false]);
    }
});

test('options out of range are usage errors', () => {
    const folder = new Folder({ 'in.glb': modelOf(quad()) });
    const wrong = ['size 0', 'size 99999', 'density 0', 'density nan', 'effort 4', 'padding 999', 'preview a.jpg'];
    for (const option of [...wrong, 'scope node', 'size 64 --lightmap-density 4']) {
        const args = ['bake', 'in.glb', '-o', 'out.glb', '--lightmap-uv', ...`--lightmap-${option}`.split(' ')];
        assert.equal(folder.run(args).status, 2, option);
    }
    assert.deepEqual(folder.files(), ['in.glb']);
});

test('density is even in the world under uneven, mirrored and sheared transforms', async () => {
    const side = (i) => ({ ...cube(), indices: cube().indices.slice(6 * i, 6 * i + 6) });
    const cards = joined(range(6).map((i) => placed(side(i), 1, [2 * i, 0, 0])));
    const model = copies(cards, [{ scale: [10, 1, 1] }, { scale: [-2, 2, 2] }, { scale: [1, -3, 2] }, {}]);
    const turned = model.add('nodes', { name: 'Turned', mesh: 0, rotation: [0, 0, Math.sin(0.4), Math.cos(0.4)] });
    model.json.nodes[0].children = [turned];
    const faces = copyFaces((await bake(model, ...lightmap(256))).asset);
    assertAtlas(faces, 256);
    assert.ok(densitySpread(faces) < 1.15, `${densitySpread(faces)}`);
});

test('a cube scaled (10, 1, 1) has even density, whatever its fraction of the atlas', async () => {
    for (const neighbour of [1, 3, 5, 8]) {
        const model = copies(cube(), [{ scale: [10, 1, 1] }, { scale: Array(3).fill(neighbour) }]);
        const spread = densitySpread(litFaces((await bake(model, ...lightmap(256))).asset, 'Copy0'));
        assert.ok(spread < 1.15, `${spread} beside a cube of ${neighbour}`);
    }
});

test('a scale that is huge on one axis does not hide the other two', async () => {
    const model = copies(quad(), [{ scale: [1, 1, 200] }, { scale: [2, 0.5, 200] }, { scale: [0.5, 2, 200] }]);
    const spread = densitySpread(copyFaces((await bake(model, ...lightmap(128))).asset));
    assert.ok(spread < 1.1, `${spread}`);
});

test('the layout does not depend on the unit', async () => {
    const uvsAt = async (unit) => yardFaces((await bake(yard(unit), ...lightmap(128))).asset).map(({ uvs }) => uvs);
    const expected = await uvsAt(1);
    for (const unit of [2 ** -14, 2 ** 14]) assert.deepEqual(await uvsAt(unit), expected);
});

test('a spiral ramp and back-to-back faces do not overlap', async () => {
    const around = (u, v) => [(1 + v) * Math.cos(19 * u), (1 + v) * Math.sin(19 * u), 0.3 * u];
    const model = modelOf(grid(60, 2, (u, v) => ({ POSITION: around(u, v) })));
    model.object('Leaf', { ...quad(), indices: [0, 1, 2, 0, 2, 3, 2, 1, 0, 3, 2, 0] });
    assertAtlas(copyFaces((await bake(model, ...lightmap(128))).asset), 128);
});

test('triangles without area get UVs inside the square', async () => {
    const flat = { POSITION: [0, 0, 0, 1, 0, 0, 2, 0, 0], indices: [0, 1, 2] };
    for (const shape of [flat, joined([flat, triangle()])]) {
        const faces = litFaces((await bake(modelOf(shape), ...lightmap(32), '--no-optimize')).asset, 'Thing');
        assert.equal(faces.length, shape.indices.length / 3);
        assert.ok(faces.every(({ uvs }) => uvs.flat().every((value) => value >= 0 && value <= 1)));
    }
});

test('each instance gets texels of its own, and shares the other streams', async () => {
    const model = copies(sphere(5), [{}, { translation: [3, 0, 0], rotation: [0, 1, 0, 0] }, { scale: [2, 2, 2] }]);
    for (const options of [[], ['--no-optimize']]) {
        const { asset } = await bake(model, ...lightmap(128), ...options);
        assertAtlas(copyFaces(asset), 128);
        const primitives = asset.names('nodes').map((name) => asset.primitive(name));
        const distinct = (name) => new Set(primitives.map((p) => p.attributes[name] ?? p[name])).size;
        assert.deepEqual(['POSITION', 'NORMAL', 'indices', 'TEXCOORD_1'].map(distinct), [1, 1, 1, 3]);
    }
});

test('instances of nearly the same proportions share their vertices, at nearly one density', async () => {
    const model = copies(quad(), range(40).map((i) => ({ scale: [1.01 + i / 200, 1, 1] })));
    const { asset } = await bake(model, ...lightmap(256), '--no-optimize');
    const shapes = new Set(asset.json.meshes.map(({ primitives }) => primitives[0].attributes.POSITION));
    assert.ok(shapes.size <= 5, `${shapes.size}`);
    assert.ok(densitySpread(copyFaces(asset)) < 1.13);
});

test('mesh scope gives each mesh a square, and keeps instancing', async () => {
    const model = copies(cube(), [{}, { scale: [3, 3, 3] }]);
    model.object('Ball', sphere(5));
    const { asset, report } = await bake(model, ...lightmap(64, '--lightmap-scope', 'mesh'));
    assert.deepEqual(asset.json.nodes.map(({ mesh }) => mesh), [0, 0, 1]);
    ['Copy1', 'Ball'].forEach((name, mesh) => {
        const found = assertAtlas(litFaces(asset, name), 64);
        assert.ok(found.coverage > 0.25);
        assertClose(report.lightmaps[mesh].texelsPerMetre, found.texelsPerMetre, 0.05);
        assert.deepEqual(asset.json.meshes[mesh].extras.kiln.lightmap, figuresOf(report.lightmaps[mesh]));
    });
});

test('a bake in file scope drops the records that mesh scope left', async () => {
    const first = await bake(yard(), ...lightmap(64, '--lightmap-scope', 'mesh'));
    const { asset } = await bake(first.asset.bytes, ...lightmap(128));
    assertAtlas(yardFaces(asset), 128);
    assert.ok(asset.json.meshes.every(({ extras }) => !extras?.kiln?.lightmap));
});

test('the preview draws the charts where they lie', async () => {
    const folder = new Folder({ 'in.glb': yard() });
    const { asset, report } = await folder.bake('in.glb', lightmap(128, '--lightmap-preview', 'atlas.png'));
    const picture = sharp(folder.read('atlas.png')).ensureAlpha();
    const { data, info } = await picture.raw().toBuffer({ resolveWithObject: true });
    assert.deepEqual([info.width, info.height], [128, 128]);
    const isDrawn = (texel) => data[4 * texel + 3] > 0;
    assertClose(range(128 * 128).filter(isDrawn).length / 128 ** 2, report.lightmap.coverage, 0.1);
    for (const { uvs } of litFaces(asset, 'Crates')) {
        const [x, y] = [0, 1].map((i) => Math.floor((128 * (uvs[0][i] + uvs[1][i] + uvs[2][i])) / 3));
        assert.ok(isDrawn(y * 128 + x));
    }
    folder.write('blocked', '');
    folder.refuse('in.glb', 'FILE_UNWRITABLE', lightmap(128, '--lightmap-preview', 'blocked/atlas.png'));
});

test('one preview cannot serve several inputs', () => {
    const folder = new Folder({ 'a.glb': yard(), 'b.glb': modelOf(cube()) });
    const options = lightmap(128, '--lightmap-preview', 'atlas.png');
    assert.equal(folder.run(['bake', 'a.glb', 'b.glb', '-o', 'out/', ...options]).status, 2);
    assert.deepEqual(folder.files(), ['a.glb', 'b.glb']);
});

test('a second run changes nothing, unless its settings differ', async () => {
    const first = await bake(yard(), ...lightmap(128));
    const second = await bake(first.asset.bytes, ...lightmap(128));
    assert.ok(second.asset.bytes.equals(first.asset.bytes));
    diagnostic(second.report, 'LIGHTMAP_SKIPPED');
    const wider = await bake(first.asset.bytes, ...lightmap(128, '--lightmap-padding', '7'));
    assertAtlas(yardFaces(wider.asset), 128, 7);
});

test('a copy placed after the first run gets texels in the second', async () => {
    const { asset } = await bake(copies(cube(), [{}]), ...lightmap(64));
    const edited = new Model();
    edited.store(asset.binaryChunk);
    edited.json = asset.json;
    edited.root({ name: 'Copy1', mesh: 0, translation: [2, 0, 0] });
    assertAtlas(copyFaces((await bake(edited, ...lightmap(64))).asset), 64);
});

test('a node that is scaled or reshaped after the first run is unwrapped again, and a moved one is not', async () => {
    const { asset } = await bake(copies(quad(), [{}, { translation: [2, 0, 0] }]), ...lightmap(256));
    const bakeEdited = (edit) => {
        const edited = new Model();
        edited.store(asset.binaryChunk);
        edited.json = structuredClone(asset.json);
        edit(edited.json.nodes[0], edited);
        return bake(edited, ...lightmap(256));
    };
    const reshape = (node, model) => {
        const POSITION = asset.json.accessors[asset.json.meshes[node.mesh].primitives[0].attributes.POSITION];
        const { byteOffset = 0, byteStride = 12 } = asset.json.bufferViews[POSITION.bufferView];
        const first = byteOffset + (POSITION.byteOffset ?? 0);
        const larger = range(3 * POSITION.count).map(
            (i) => 3 * asset.binaryChunk.readFloatLE(first + Math.floor(i / 3) * byteStride + 4 * (i % 3)),
        );
        model.json.meshes[node.mesh].primitives[0].attributes.POSITION = model.bounded(larger, 'VEC3');
    };
    for (const edit of [(node) => (node.scale = [20, 20, 20]), (node) => (node.scale = [3, 1, 1]), reshape]) {
        const again = await bakeEdited(edit);
        diagnostic(again.report, 'UV_SET_REPLACED');
        assert.ok(densitySpread(copyFaces(again.asset)) < 1.15);
        assert.ok(!('TEXCOORD_2' in again.asset.primitive('Copy0').attributes));
    }
    const moved = await bakeEdited((node) => Object.assign(node, { translation: [0, 9, 0], rotation: [0, 0.6, 0, 0.8] }));
    diagnostic(moved.report, 'LIGHTMAP_SKIPPED');
});

test('the bytes are the same on any number of threads', () => {
    const model = yard();
    model.object('Dense', sphere(24));
    const folder = new Folder({ 'in.glb': model });
    for (const scope of ['file', 'mesh']) {
        const [one, five] = ['1', '5'].map((jobs) => {
            const options = lightmap(128, '--lightmap-scope', scope, '--lod', '0.3', '--jobs', jobs);
            folder.reports(['bake', 'in.glb', '-o', 'out.glb', ...options], 0);
            return folder.read('out.glb');
        });
        assert.ok(one.equals(five), scope);
    }
});
