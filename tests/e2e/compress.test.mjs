// --compress, read back with three.js's meshopt decoder.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Vector3 } from 'three';
import { MeshoptDecoder } from 'three/addons/libs/meshopt_decoder.module.js';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { Mode, Model, modelOf } from './support/builder.mjs';
import { Folder, bake, codes, diagnostic } from './support/command.mjs';
import { Asset, assertSameGeometry, range } from './support/reader.mjs';
import { addSkin } from './support/samples.mjs';
import { seededRandom, shuffled, skinned, sphere, terrain, triangle } from './support/shapes.mjs';
import { Unpacked } from './support/unpacked.mjs';

const MESHOPT = 'EXT_meshopt_compression';
await MeshoptDecoder.ready;

async function compress(model, options = [], output = 'out.glb') {
    const folder = new Folder({ 'in.glb': model });
    const { asset, report } = await folder.bake('in.glb', ['--compress', ...options], output);
    return { asset: new Unpacked(asset.bytes, asset.folder), report, folder };
}

function addClip(model, node, path, output, keys, interpolation) {
    const samplers = [{ input: model.bounded(range(keys), 'SCALAR'), output, interpolation }];
    model.add('animations', { samplers, channels: [{ sampler: 0, target: { node, path } }] });
}

// Enough of each kind of data to be worth packing, some of it in elements that are not whole words.
function richModel() {
    const [model, shape] = [new Model(), skinned(terrain(20))];
    const count = shape.POSITION.length / 3;
    const sparse = model.sparse(
        range(400),
        range(400).flatMap((i) => [0, 0, i % 2]),
    );
    const bump = { componentType: 5126, type: 'VEC3', count, min: [0, 0, 0], max: [0, 0, 1], sparse };
    const mesh = model.mesh('Body', shape, { targets: [{ POSITION: model.add('accessors', bump) }] });
    const body = model.root({ name: 'Body', mesh, skin: addSkin(model) });
    const places = range(300).flatMap((i) => [i, 0, 0]);
    const attributes = {
        TRANSLATION: model.accessor(places, 'VEC3'),
        _TINT: model.accessor(new Uint8Array(900).fill(7), 'VEC3'),
    };
    model.use('EXT_mesh_gpu_instancing');
    const tile = model.mesh('Tile', triangle());
    const tiles = model.root({ name: 'Tiles', mesh: tile, extensions: { EXT_mesh_gpu_instancing: { attributes } } });
    const weights = Uint8Array.from(range(1001), (i) => i >> 4);
    addClip(model, body, 'weights', model.accessor(weights, 'SCALAR', { normalized: true }), 1001);
    addClip(model, tiles, 'translation', model.accessor(places, 'VEC3'), 100, 'CUBICSPLINE');
    return model;
}

const otherData = (asset) => [
    asset.json.animations.map(({ samplers: [{ input, output }] }) => [asset.values(input), asset.values(output)]),
    Object.values(asset.named('nodes', 'Tiles').extensions.EXT_mesh_gpu_instancing.attributes).map((i) =>
        asset.values(i),
    ),
    asset.values(asset.json.skins[0].inverseBindMatrices),
];

for (const output of ['out.glb', 'out.gltf']) {
    test(`${output} loses nothing, to three.js's decoder or to kiln's`, async () => {
        const model = richModel();
        const { asset, report, folder } = await compress(model, [], output);
        assert.deepEqual(asset.json.extensionsRequired, [MESHOPT]);
        assert.equal(asset.packing(asset.primitive('Body').indices).mode, 'TRIANGLES');
        assert.ok(asset.json.animations.every(({ samplers }) => asset.packing(samplers[0].output)));
        const [{ views, bytesBefore, bytesAfter }] = report.compression;
        assert.equal(views, asset.json.bufferViews.filter(({ extensions }) => extensions).length);
        assert.ok(bytesAfter < bytesBefore / 2);
        folder.reports(['check', output], 0);
        const again = await folder.bake(output, [], 'plain.glb');
        assert.match(diagnostic(again.report, 'COMPRESSION_UNDONE').message, /EXT_meshopt_compression/);
        for (const read of [asset, again.asset]) {
            assertSameGeometry(read, model);
            assert.deepEqual(otherData(read), otherData(Asset.of(model)));
        }
        assert.ok(
            !codes((await folder.bake(output, ['--compress'], 'b.glb')).report).includes('KILN_COMPRESSION_UNDONE'),
        );
    });
}

test('three.js loads it', async () => {
    const { asset } = await compress(richModel());
    const loader = new GLTFLoader().setMeshoptDecoder(MeshoptDecoder);
    const { scene, animations } = await loader.parseAsync(Uint8Array.from(asset.bytes).buffer, '');
    const { index, attributes } = scene.getObjectByName('Body').geometry;
    assert.equal(index.count, 20 * 20 * 6);
    assert.deepEqual([...attributes.position.array], asset.values(asset.primitive('Body').attributes.POSITION));
    assert.equal(animations.length, 2);
});

test('triangles that repeat a corner survive, and indices that lines share keep their order', async () => {
    const [model, random] = [new Model(), seededRandom(3)];
    const scattered = () => ({ ...terrain(4), indices: range(1800).map(() => Math.floor(random() * 9)) });
    model.object('Thing', scattered());
    const shared = model.primitive(scattered());
    model.root({ name: 'Wire', mesh: model.add('meshes', { primitives: [shared, { ...shared, mode: Mode.LINES }] }) });
    const { asset } = await compress(model, ['--no-optimize']);
    assert.equal(asset.packing(asset.primitive().indices).mode, 'TRIANGLES');
    assert.equal(asset.packing(asset.primitive('Wire').indices).mode, 'INDICES');
    assertSameGeometry(asset, model);
});

test('triangles are ordered for size, unless they blend', async () => {
    const model = modelOf(shuffled(terrain(20)));
    model.object('Glass', shuffled(terrain(21)), { material: model.add('materials', { alphaMode: 'BLEND' }) });
    const { asset } = await compress(model);
    const order = (read) => read.trianglesInOrder(read.primitive('Glass'));
    assert.deepEqual(order(asset), order(Asset.of(model)));
    const grid = (await compress(modelOf(shuffled(terrain(40))))).asset;
    const { byteLength, count } = grid.packing(grid.primitive().indices);
    assert.ok(byteLength < (count / 3) * 1.2, `${byteLength} bytes`);
});

test('what an opaque extension may count on stays as it is', async () => {
    const model = new Model();
    model.use('ACME_faces');
    const payload = Buffer.alloc(1000, 5);
    const bufferView = model.view(payload);
    model.object('Thing', shuffled(terrain(20)), { extensions: { ACME_faces: { bufferView } } });
    const [{ asset }, before] = [await compress(model), Asset.of(model)];
    assert.equal(asset.packing(asset.primitive().indices).mode, 'INDICES');
    assert.deepEqual(asset.corners(asset.primitive()), before.corners(before.primitive()));
    assert.equal(asset.json.bufferViews[bufferView].extensions, undefined);
    assert.deepEqual(asset.view(bufferView), payload);
});

test('many meshes share a few views, and a view keeps its name and extras', async () => {
    const model = new Model();
    for (const i of range(12)) model.object(`Part${i}`, terrain(8 + i));
    Object.assign(model.json.bufferViews.at(-1), { name: 'Last', extras: { tag: 1 } });
    const { asset } = await compress(model);
    assert.ok(asset.json.bufferViews.length <= 4);
    const { extras, extensions } = asset.named('bufferViews', 'Last');
    assert.deepEqual([extras, Object.keys(extensions)], [{ tag: 1 }, [MESHOPT]]);
    assertSameGeometry(asset, model);
});

test('a file too small to gain needs no decoder, and its JSON drops what goes without saying', async () => {
    const model = new Model();
    const pbrMetallicRoughness = { metallicFactor: 1, roughnessFactor: 0.5 };
    const material = model.add('materials', { alphaMode: 'OPAQUE', emissiveFactor: [0, 0, 0], pbrMetallicRoughness });
    const node = model.object('Thing', triangle(0.1), { material });
    Object.assign(model.json.nodes[node], { scale: [1, 1, 1], translation: [Math.fround(0.1), 0, 0] });
    model.json.meshes[0].primitives[0].attributes.TEXCOORD_0 = model.bounded([0, 0, 1, 0, 0, 1], 'VEC2');
    const { asset } = await bake(model, '--compress');
    assert.equal(asset.json.extensionsUsed, undefined);
    assert.deepEqual(asset.json.materials, [{ pbrMetallicRoughness: { roughnessFactor: 0.5 } }]);
    assert.deepEqual(asset.json.nodes, [{ name: 'Thing', mesh: 0, translation: [Math.fround(0.1), 0, 0] }]);
    const { POSITION, TEXCOORD_0 } = asset.primitive().attributes;
    assert.deepEqual(asset.json.accessors[POSITION].max, [1, 1, 0.1]);
    assert.equal(asset.json.accessors[TEXCOORD_0].max, undefined);
});

test('each level file is packed, with the same bytes on any number of threads', async () => {
    const options = ['--lod', '0.5', '--lod-min-triangles', '0', '--lod-error', '0.5', '--lod-style', 'files'];
    const runs = [];
    for (const jobs of ['1', '4']) runs.push(await compress(modelOf(terrain(30)), [...options, '--jobs', jobs]));
    for (const name of ['out.glb', 'out_LOD1.glb']) {
        const level = new Unpacked(runs[0].folder.read(name));
        assert.ok(level.packing(level.primitive().indices));
        assert.ok(level.indices(level.primitive()).every((index) => index < level.vertexCount(level.primitive())));
        assert.deepEqual(level.bytes, runs[1].folder.read(name));
    }
});

test('a dry run lists the step', () => {
    const [report] = new Folder({ 'in.glb': richModel() }).reports(
        ['bake', 'in.glb', '-o', 'o.glb', '--compress', '--dry-run'],
        0,
    );
    assert.equal(report.plan.at(-1).pass, 'compress');
});

test('filtered normals decode to what they were, in level files too', async () => {
    const options = ['--quantize', '--lod', '0.5', '--lod-style', 'files'];
    const { folder } = await compress(modelOf(sphere(24)), options);
    for (const name of ['out.glb', 'out_LOD1.glb']) {
        const level = new Unpacked(folder.read(name));
        const { POSITION, NORMAL } = level.json.meshes[0].primitives[0].attributes;
        assert.equal(level.packing(NORMAL).filter, 'OCTAHEDRAL');
        const { min, max } = level.json.accessors[POSITION];
        const normals = level.elements(NORMAL);
        level.elements(POSITION).forEach((position, i) => {
            const outward = new Vector3(...position.map((value, k) => value - (min[k] + max[k]) / 2));
            assert.ok(outward.angleTo(new Vector3(...normals[i])) < 0.05);
        });
    }
});

test('triangle lists that differ only in their first corners are stored once', async () => {
    const model = new Model();
    const shape = terrain(12);
    const turned = shape.indices.map((_, i) => shape.indices[i - (i % 3) + ((i + 1) % 3)]);
    // Blending keeps the order of the triangles.
    const material = model.add('materials', { alphaMode: 'BLEND' });
    const first = model.primitive(shape, { material });
    const second = { ...first, indices: model.primitive({ ...shape, indices: turned }).indices };
    model.root({ mesh: model.add('meshes', { primitives: [first, second] }) });
    const folder = new Folder({ 'in.glb': model });
    const once = (await folder.bake('in.glb', ['--compress'])).asset;
    const [a, b] = once.json.meshes[0].primitives;
    assert.equal(a.indices, b.indices);
    assert.ok(once.bytes.equals((await folder.bake('out.glb', ['--compress'], 'twice.glb')).asset.bytes));
});
