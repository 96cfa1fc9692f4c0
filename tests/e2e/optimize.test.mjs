// The default pass: welding, ordering, index width, and storing equal bytes once.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Mode, Model, modelOf } from './support/builder.mjs';
import { Folder, bake, diagnostic } from './support/command.mjs';
import { marble, png } from './support/pictures.mjs';
import { Asset, assertSameGeometry, range } from './support/reader.mjs';
import { quad, shuffled, skinned, terrain, triangle, unwelded } from './support/shapes.mjs';

const indexType = (asset) => asset.json.accessors[asset.primitive().indices].componentType;

// Vertices transformed per triangle, with a first-in first-out cache of 16.
function cacheMissRatio(indices) {
    const missed = [];
    for (const index of indices) if (!missed.slice(-16).includes(index)) missed.push(index);
    return missed.length / (indices.length / 3);
}

test('equal vertices are welded, and unused ones go', async () => {
    const spare = { POSITION: [9, 9, 9, ...triangle().POSITION], indices: [1, 2, 3] };
    for (const [shape, count] of [
        [unwelded(terrain(10)), 121],
        [spare, 3],
    ]) {
        const { asset } = await bake(modelOf(shape));
        assert.equal(asset.vertexCount(asset.primitive()), count);
        assertSameGeometry(asset, modelOf(shape));
    }
});

// Vertices 0 and 3 of an unwelded quad are the same corner.
const DIFFERENCES = {
    'the last bit of a position': (shape) => (shape.POSITION[9] = 2 ** -149),
    'a normal': (shape) => (shape.NORMAL[11] = -1),
    'a texture coordinate': (shape) => (shape.TEXCOORD_0[6] = 0.5),
    'a joint': (shape) => (shape.JOINTS_0[12] = 0),
    'a custom attribute': (shape) => (shape._ID = [0, 0, 0, 1, 0, 0]),
    'a morph target': (_, target) => (target[9] = 1),
};

for (const [what, change] of Object.entries(DIFFERENCES)) {
    test(`vertices that differ only in ${what} are not welded`, async () => {
        const [model, shape, target] = [new Model(), skinned(unwelded(quad())), Array(18).fill(0)];
        change(shape, target);
        model.object('Thing', shape, { targets: [{ POSITION: model.bounded(target, 'VEC3') }] });
        const { asset } = await bake(model);
        assert.equal(asset.vertexCount(asset.primitive()), 5);
        assertSameGeometry(asset, model);
    });
}

test('triangles with a repeated corner are dropped and reported; thin and doubled ones stay', async () => {
    const POSITION = [0, 0, 0, 1, 0, 0, 0, 1, 0, 2, 0, 0, 0, 0, 0];
    const kept = [0, 1, 2, 0, 1, 2, 2, 1, 0, 0, 1, 3];
    const { asset, report } = await bake(modelOf({ POSITION, indices: [0, 0, 1, ...kept, 1, 2, 1, 0, 4, 2] }));
    assertSameGeometry(asset, modelOf({ POSITION, indices: kept }));
    assert.deepEqual([report.optimize.trianglesBefore, report.optimize.trianglesAfter], [7, 4]);
    diagnostic(report, 'TRIANGLES_DROPPED');
});

test('a mesh with nothing but degenerate triangles stays valid', async () => {
    const { asset } = await bake(modelOf({ ...triangle(), indices: [0, 0, 1, 2, 2, 2] }));
    assert.equal(asset.json.meshes[asset.named('nodes', 'Thing').mesh].name, 'Thing');
});

test('triangles are ordered for the vertex cache, and vertices by first use', async () => {
    const model = modelOf(shuffled(terrain(30)));
    const { asset } = await bake(model);
    const indices = asset.indices(asset.primitive());
    assert.ok(cacheMissRatio(indices) < 0.8);
    assert.deepEqual([...new Set(indices)], range(31 * 31));
    assertSameGeometry(asset, model);
});

test('vertices and ACMR are reported per mesh and in total', async () => {
    const model = new Model();
    model.object('Soup', unwelded(terrain(10)));
    model.object('Jumble', shuffled(terrain(20)));
    const { asset, report } = await bake(model);
    const counts = (row) => [row.verticesBefore, row.verticesAfter, row.trianglesBefore, row.trianglesAfter];
    assert.deepEqual(
        report.meshes.map((row) => [row.mesh, row.name, ...counts(row)]),
        [
            [0, 'Soup', 600, 121, 200, 200],
            [1, 'Jumble', 441, 441, 800, 800],
        ],
    );
    assert.deepEqual(counts(report.optimize), [1041, 562, 1000, 1000]);
    for (const [key, from] of [
        ['acmrBefore', Asset.of(model)],
        ['acmrAfter', asset],
    ]) {
        const [soup, jumble] = ['Soup', 'Jumble'].map((name) => cacheMissRatio(from.indices(from.primitive(name))));
        const reported = [...report.meshes, report.optimize].map((row) => row[key]);
        [soup, jumble, 0.2 * soup + 0.8 * jumble].forEach((expected, i) => {
            assert.ok(Math.abs(reported[i] - expected) < 0.01, `${key}: ${reported[i]}, not ${expected}`);
        });
    }
});

const ribbon = (count) => ({
    POSITION: range(count).flatMap((i) => [i >> 1, i & 1, 0]),
    indices: range(count - 2).flatMap((i) => [i, i + 1, i + 2]),
});

for (const [count, type] of [
    [65535, 5123],
    [65536, 5125],
]) {
    test(`${count} vertices take ${type === 5123 ? 16 : 32}-bit indices`, async () => {
        const { asset } = await bake(modelOf(ribbon(count)));
        assert.equal(indexType(asset), type);
        assert.equal(new Set(asset.indices(asset.primitive())).size, count);
    });
}

test('index width is decided after welding, and is never 8 bits', async () => {
    assert.equal(indexType((await bake(modelOf(unwelded(terrain(105))))).asset), 5123);
    assert.equal(indexType((await bake(modelOf({ ...triangle(), indices: Uint8Array.of(0, 1, 2) }))).asset), 5123);
});

test('a line that reaches vertex 65535 does not write that index as 16 bits', async () => {
    const { asset } = await bake(modelOf({ ...ribbon(65536), indices: range(65536) }, { mode: Mode.LINE_STRIP }));
    assert.equal(indexType(asset), 5125);
});

test('triangle order is kept under BLEND, also when only a variant blends', async () => {
    const model = new Model();
    const material = model.add('materials', { alphaMode: 'BLEND' });
    model.use('KHR_materials_variants');
    model.json.extensions = { KHR_materials_variants: { variants: [{ name: 'Ghost' }] } };
    model.object('Solid', shuffled(terrain(8)));
    const [solid] = model.json.meshes[0].primitives;
    model.root({ name: 'Glass', mesh: model.add('meshes', { primitives: [{ ...solid, material }] }) });
    const extensions = { KHR_materials_variants: { mappings: [{ material, variants: [0] }] } };
    model.object('Haunted', unwelded(shuffled(terrain(9))), { extensions });
    const { asset } = await bake(model);
    const order = (from, name) => from.trianglesInOrder(from.primitive(name));
    assert.deepEqual(order(asset, 'Glass'), order(Asset.of(model), 'Glass'));
    assert.deepEqual(order(asset, 'Haunted'), order(Asset.of(model), 'Haunted'));
    assert.notDeepEqual(order(asset, 'Solid'), order(Asset.of(model), 'Solid'));
    assert.equal(asset.vertexCount(asset.primitive('Haunted')), 100);
});

test('equal accessors are stored once, and their meshes stay apart', async () => {
    const model = modelOf(terrain(10));
    const single = (await bake(model)).asset;
    model.object('Copy', terrain(10));
    const { asset } = await bake(model);
    assert.deepEqual(asset.names('meshes'), ['Thing', 'Copy']);
    assert.deepEqual(asset.primitive('Copy'), asset.primitive('Thing'));
    assert.equal(asset.binaryChunk.length, single.binaryChunk.length);
});

const LABELS = [{ name: 'A' }, { name: 'A' }, { name: 'B' }, { name: 'A', extras: { id: 1 } }];
const labelOf = ({ name, extras }) => (extras ? { name, extras } : { name });

test('equal accessors share bytes, and merge only if names and extras match', async () => {
    const model = new Model();
    for (const label of LABELS) {
        const POSITION = model.bounded(terrain(10).POSITION, 'VEC3', label);
        model.add('meshes', { primitives: [{ attributes: { POSITION }, mode: Mode.POINTS }] });
    }
    const { asset } = await bake(model);
    const positions = asset.json.meshes.map(({ primitives }) => primitives[0].attributes.POSITION);
    assert.deepEqual(
        positions.map((index) => labelOf(asset.json.accessors[index])),
        LABELS,
    );
    assert.equal(new Set(positions).size, 3);
    assert.ok(asset.binaryChunk.length < 2 * 121 * 12);
});

test('equal images share bytes, and merge only if names and extras match', async () => {
    const [model, image] = [new Model(), png(marble(32))];
    for (const label of LABELS) model.add('textures', { source: model.image(image, label) });
    const { asset } = await bake(model);
    assert.deepEqual(
        asset.json.textures.map(({ source }) => labelOf(asset.json.images[source])),
        LABELS,
    );
    assert.equal(asset.json.images.length, 3);
    asset.json.images.forEach((_, i) => assert.deepEqual(asset.image(i), image));
    assert.ok(asset.binaryChunk.length < 2 * image.length);
});

test('equal bytes with different meanings stay apart', async () => {
    const bytes = Uint8Array.from(range(12));
    const model = modelOf({ ...triangle(), COLOR_0: bytes, _RAW: bytes, _SIGNED: Int8Array.from(bytes) });
    model.json.accessors[1].normalized = true;
    model.clip('Slide', { node: 0, path: 'translation' }, [0, 0, 0, 1, 0, 0], 'VEC3');
    model.object('Line', { POSITION: [0, 0, 0, 1, 0, 0] }, { mode: Mode.LINES });
    const { asset } = await bake(model);
    const { COLOR_0, _RAW, _SIGNED } = asset.primitive().attributes;
    const formats = [COLOR_0, _RAW, _SIGNED].map((i) => asset.json.accessors[i]);
    assert.deepEqual(
        formats.map(({ componentType, normalized }) => [componentType, !!normalized]),
        [
            [5121, true],
            [5121, false],
            [5120, false],
        ],
    );
    assertSameGeometry(asset, model);
});

test('--no-optimize keeps meshes as read', async () => {
    const jumble = shuffled(terrain(6));
    const model = modelOf({ ...jumble, indices: [0, 0, 1, ...jumble.indices] });
    model.object('Soup', unwelded(quad()));
    const { asset, report } = await bake(model, '--no-optimize');
    const stored = (from) =>
        ['Thing', 'Soup'].map((name) => {
            const { attributes, indices } = from.primitive(name);
            return [from.values(attributes.POSITION), indices === undefined ? 'none' : from.values(indices)];
        });
    assert.deepEqual(stored(asset), stored(Asset.of(model)));
    assert.equal(indexType(asset), 5125);
    assert.equal(report.optimize, undefined);
});

test('a mesh that is ordered in blocks gives the same bytes on any threads, and again', () => {
    const folder = new Folder({ 'in.glb': modelOf(shuffled(terrain(260))) });
    for (const options of [[], ['--compress', '--quantize']]) {
        const run = (input, output, threads) =>
            folder.reports(['bake', input, '-o', output, '-j', threads, '--no-cache', ...options], 0)[0];
        assert.ok(run('in.glb', 'one.glb', '1').optimize.acmrAfter < (options.length ? 1 : 0.7));
        run('in.glb', 'three.glb', '3');
        run('one.glb', 'again.glb', '3');
        for (const name of ['three.glb', 'again.glb']) assert.ok(folder.read(name).equals(folder.read('one.glb')), name);
    }
});
