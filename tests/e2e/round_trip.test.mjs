// A plain bake changes storage only.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Model, modelOf, packGlb } from './support/builder.mjs';
import { Folder, bake, diagnostic } from './support/command.mjs';
import { png, solid } from './support/pictures.mjs';
import { Asset, assertSameGeometry, range } from './support/reader.mjs';
import { everything, quadWithImage } from './support/samples.mjs';
import { quad, seededRandom, shuffled, terrain, triangle } from './support/shapes.mjs';

const LISTS = [
    'accessors',
    'animations',
    'buffers',
    'bufferViews',
    'cameras',
    'images',
    'materials',
    'meshes',
    'nodes',
    'samplers',
    'scenes',
    'skins',
    'textures',
];

test('every kind of object keeps its properties', async () => {
    const model = everything();
    const { asset } = await bake(model);
    const original = Asset.of(model);
    for (const key of ['scene', 'scenes', 'cameras', 'materials', 'samplers', 'textures', 'extensions']) {
        assert.deepEqual(asset.json[key], model.json[key], key);
    }
    const followed = (from) => {
        const [{ samplers, channels }] = from.json.animations;
        const [{ inverseBindMatrices, ...skin }] = from.json.skins;
        return {
            nodes: from.json.nodes.filter(({ name }) => name !== 'Tiles'),
            skin: [skin, from.values(inverseBindMatrices)],
            clip: [channels, from.values(samplers[0].input), from.values(samplers[0].output)],
            weights: from.json.meshes[0].weights,
            image: from.image(0),
            extensions: [...from.json.extensionsUsed].sort(),
        };
    };
    assert.deepEqual(followed(asset), followed(original));
    assertSameGeometry(asset, model);
});

for (const options of [[], ['--no-optimize']]) {
    test(`names and extras stay on every kind of object (${options[0] ?? 'optimised'})`, async () => {
        const model = everything();
        for (const list of LISTS) {
            model.json[list].forEach((object, i) =>
                Object.assign(object, { name: `${list} ${i}`, extras: { list, i } }),
            );
        }
        const inner = ({ meshes, animations: [clip], materials: [{ pbrMetallicRoughness }], cameras, ...root }) => [
            root.asset,
            meshes[0].primitives[0],
            clip.samplers[0],
            clip.channels[0],
            clip.channels[0].target,
            pbrMetallicRoughness,
            pbrMetallicRoughness.baseColorTexture,
            cameras[0].perspective,
            root.extensions.KHR_lights_punctual.lights[0],
        ];
        inner(model.json).forEach((object, i) => (object.extras = { inner: i }));
        model.json.extras = { text: 'é\n"\u0000😀', empty: {}, none: [], nested: [null, true, { a: [1.5] }] };

        const { asset } = await bake(model, ...options);
        // An optimised mesh has new views, so only a bake without that pass can keep their labels.
        for (const list of LISTS.filter((name) => name !== 'bufferViews' || options.length)) {
            for (const { name, extras } of model.json[list]) assert.deepEqual(asset.named(list, name).extras, extras);
        }
        const extrasOf = (json) => [json, ...inner(json)].map(({ extras }) => extras);
        assert.deepEqual(extrasOf(asset.json), extrasOf(model.json));
    });
}

test('extras need not be objects', async () => {
    const model = new Model();
    for (const extras of ['text', 7, [1, 2], false]) model.root({ extras });
    assert.deepEqual((await bake(model)).asset.json.nodes, model.json.nodes);
});

test('unused objects keep their order and names, and only unused data goes', async () => {
    const model = new Model();
    model.accessor([1, 2, 3], 'VEC3', { name: 'Stray' });
    model.view(Buffer.from('nothing refers to this'));
    model.add('nodes', { name: 'Outside every scene' });
    model.root({});
    model.mesh('Spare', triangle(5));
    model.add('materials', { name: 'Unused' });
    model.add('materials', {});
    model.add('cameras', { name: 'Idle', type: 'orthographic', orthographic: { xmag: 1, ymag: 1, znear: 0, zfar: 9 } });
    model.image(png(solid([1, 2, 3])), { name: 'Loose' });
    model.texture(png(solid([4, 5, 6])), { name: 'Unsampled' });
    model.add('samplers', { name: 'Idle' });
    model.json.scene = model.add('scenes', { name: 'Second' });
    model.object('Thing', quad());

    const { asset, report } = await bake(model);
    for (const list of ['nodes', 'meshes', 'materials', 'cameras', 'images', 'textures', 'samplers', 'scenes']) {
        assert.deepEqual(asset.names(list), Asset.of(model).names(list), list);
    }
    assert.equal(asset.json.scene, 1);
    assertSameGeometry(asset, model);
    assert.ok(!asset.names('accessors').includes('Stray'));
    assert.ok(!asset.bytes.includes('nothing refers to this'));
    diagnostic(report, 'UNUSED_DATA_REMOVED');
});

test('attributes that no material samples stay', async () => {
    const model = modelOf({ ...quad(), TEXCOORD_1: range(8), COLOR_0: range(12).map((i) => i / 16), _HEAT: range(4) });
    assertSameGeometry((await bake(model)).asset, model);
});

test('a number that no pass touched parses to the same double', async () => {
    const random = seededRandom(1);
    const drawn = new Float64Array(Uint32Array.from(range(2000), () => random(2 ** 32)).buffer);
    const everyday = range(1000).map(() => (random(2 ** 32) / 7) * 10 ** (random(20) - 16));
    const model = new Model();
    model.root({ translation: [6378137.123456789, -4510731.000000001, 0.1 + 0.2], scale: [1e-7, 1 / 3, 1 + 2 ** -52] });
    model.root({ matrix: [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 1215107.7612304366, -4736682.902037748, 1e21, 1] });
    model.add('materials', { pbrMetallicRoughness: { roughnessFactor: Math.fround(0.1), metallicFactor: 0.1 } });
    model.json.extras = [5e-324, Number.MAX_VALUE, 2 ** 53, 2 ** 64, ...everyday, ...drawn.filter(Number.isFinite)];
    const { asset } = await bake(model);
    for (const key of ['nodes', 'materials', 'extras']) assert.deepEqual(asset.json[key], model.json[key]);
});

test('negative zero and 64-bit integers keep their values', async () => {
    const { asset } = await bake(packGlb('{"asset":{"version":"2.0"},"extras":[-0,-0.0,9007199254740993]}'));
    assert.deepEqual(asset.json.extras.slice(0, 2), [-0, -0]);
    assert.ok(asset.bytes.includes('9007199254740993'));
});

test('a sparse morph target stays sparse when vertices move', async () => {
    const model = new Model();
    const sparse = model.sparse([3, 50, 120], [0, 0, 1, 0, 0, 2, 0, 0, 3]);
    const bump = { componentType: 5126, type: 'VEC3', count: 121, min: [0, 0, 0], max: [0, 0, 3], sparse };
    model.object('Thing', shuffled(terrain(10)), { targets: [{ POSITION: model.add('accessors', bump) }] });
    const { asset } = await bake(model);
    const target = asset.json.accessors[asset.primitive().targets[0].POSITION];
    assert.equal(target.bufferView, undefined);
    assert.equal(target.sparse.count, 3);
    assertSameGeometry(asset, model);
});

test('meshes that share geometry still share it', async () => {
    const model = new Model();
    const primitive = model.primitive(shuffled(terrain(10)));
    for (const name of ['Red', 'Blue']) {
        const material = model.add('materials', { name });
        model.root({ name, mesh: model.add('meshes', { name, primitives: [{ ...primitive, material }] }) });
    }
    model.root({ name: 'Red again', mesh: 0 });
    const { asset } = await bake(model);
    assert.deepEqual(asset.json.nodes, model.json.nodes);
    assert.deepEqual(asset.primitive('Blue'), { ...asset.primitive('Red'), material: 1 });
    assertSameGeometry(asset, model);
});

test('primitives that index one vertex array do not each get a copy of it', async () => {
    const model = new Model();
    const { indices, ...vertices } = shuffled(terrain(12));
    const { attributes } = model.primitive(vertices);
    const quarter = (i) => Uint16Array.from(indices.slice((i * indices.length) / 4, ((i + 1) * indices.length) / 4));
    const primitives = range(4).map((i) => ({ attributes, indices: model.accessor(quarter(i), 'SCALAR') }));
    model.root({ mesh: model.add('meshes', { primitives }) });
    const { asset } = await bake(model);
    assert.ok(asset.binaryChunk.length <= model.binary().length);
    assertSameGeometry(asset, model);
});

test('a node with a negative scale keeps it, and its winding', async () => {
    const model = modelOf(quad());
    model.json.nodes[0].scale = [-1, 1, 1];
    const { asset } = await bake(model);
    assert.deepEqual(asset.json.nodes, model.json.nodes);
    assertSameGeometry(asset, model);
});

test('an empty asset is one scene, with no buffer, no BIN chunk and no empty arrays', async () => {
    const sloppy = { asset: { version: '2.0' }, scene: 0, scenes: [{ nodes: [] }], nodes: [], extensionsUsed: [] };
    for (const input of [new Model(), packGlb(JSON.stringify(sloppy))]) {
        const { asset } = await bake(input, '--lod', '0.5', '--ktx2');
        assert.deepEqual(Object.keys(asset.json).sort(), ['asset', 'scene', 'scenes']);
        assert.deepEqual(asset.json.scenes, [{}]);
        assert.equal(asset.binaryChunk, undefined);
    }
});

test('baking an output again changes nothing', async () => {
    const { asset } = await bake(everything());
    const again = (await bake(asset.bytes)).asset;
    assert.deepEqual(again.json, asset.json);
    assert.deepEqual(again.binaryChunk, asset.binaryChunk);
});

test('.gltf output is JSON with its resources beside it, under any name', async () => {
    const model = everything();
    const folder = new Folder({ 'in.glb': model });
    const { asset } = await folder.bake('in.glb', [], 'new/100% a#b ü.gltf');
    assert.equal(asset.bytes.toString('utf8', 0, 1), '{');
    assertSameGeometry(asset, model);
    assert.deepEqual(asset.image(0), Asset.of(model).image(0));
    assert.deepEqual(
        folder.files().filter((path) => !path.startsWith('new/')),
        ['in.glb'],
    );
    assertSameGeometry((await folder.bake('new/100% a#b ü.gltf')).asset, model);
});

test('image names neither steer nor confuse the files of a .gltf', async () => {
    const names = ['../escaped', 'same', 'same', 'SAME', 'a/b', 'model.bin', ''];
    const images = names.map((_, i) => png(solid([i, 0, 0])));
    const model = quadWithImage(png(solid([9, 9, 9])));
    const indices = names.map((name, i) => model.image(images[i], { name }));
    const folder = new Folder({ 'in.glb': model });
    const { asset } = await folder.bake('in.glb', [], 'new/model.gltf');
    assert.deepEqual(
        indices.map((index) => asset.image(index)),
        images,
    );
    assert.deepEqual(
        folder.files().filter((path) => !path.startsWith('new/')),
        ['in.glb'],
    );
});

test('an empty asset as .gltf is one file', async () => {
    const folder = new Folder({ 'in.glb': new Model() });
    await folder.bake('in.glb', [], 'out.gltf');
    assert.deepEqual(folder.files(), ['in.glb', 'out.gltf']);
});
