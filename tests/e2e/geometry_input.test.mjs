// Every way that glTF stores geometry.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { MeshoptEncoder } from 'meshoptimizer';
import { Mode, Model, boundsOf, dataUri, modelOf } from './support/builder.mjs';
import { Folder, bake, diagnostic, refuse } from './support/command.mjs';
import { DRACO, dracoModel } from './support/draco.mjs';
import { Asset, assertSameGeometry, range } from './support/reader.mjs';
import { addSkin } from './support/samples.mjs';
import { quad, shuffled, skinned, terrain, unwelded } from './support/shapes.mjs';

const MESHOPT = 'EXT_meshopt_compression';
await MeshoptEncoder.ready;

const place = (model, primitive) =>
    model.root({ name: 'Thing', mesh: model.add('meshes', { primitives: [primitive] }) });

async function assertBakesLike(model, expected = model) {
    for (const options of [[], ['--no-optimize']]) assertSameGeometry((await bake(model, ...options)).asset, expected);
}

test('interleaved attributes, with an offset and a gap', async () => {
    const { POSITION, TEXCOORD_0, indices } = shuffled(terrain(4));
    const vertex = (i) => [...POSITION.slice(3 * i, 3 * i + 3), NaN, ...TEXCOORD_0.slice(2 * i, 2 * i + 2)];
    const model = new Model();
    const bufferView = model.view(Float32Array.from([NaN, ...range(25).flatMap(vertex)]), { byteStride: 24 });
    const floats = { bufferView, componentType: 5126, count: 25 };
    const bounds = boundsOf(Float32Array.from(POSITION), 3);
    const attributes = {
        POSITION: model.add('accessors', { ...floats, byteOffset: 4, type: 'VEC3', ...bounds }),
        TEXCOORD_0: model.add('accessors', { ...floats, byteOffset: 20, type: 'VEC2' }),
    };
    place(model, { attributes, indices: model.accessor(Uint8Array.from(indices), 'SCALAR') });
    await assertBakesLike(model, modelOf({ POSITION, TEXCOORD_0, indices }));
});

test('sparse values over a view, and an accessor with no data at all', async () => {
    const model = modelOf(quad());
    const [{ attributes }] = model.json.meshes[0].primitives;
    Object.assign(model.json.accessors[attributes.POSITION], { sparse: model.sparse([2], [5, 6, 7]), max: [5, 6, 7] });
    attributes.TEXCOORD_1 = model.add('accessors', { componentType: 5126, count: 4, type: 'VEC2' });
    const POSITION = [0, 0, 0, 1, 0, 0, 5, 6, 7, 0, 1, 0];
    await assertBakesLike(model, modelOf({ ...quad(), POSITION, TEXCOORD_1: Array(8).fill(0) }));
});

test('quantised attributes keep their component types', async () => {
    const model = new Model();
    model.require('KHR_mesh_quantization');
    const padded = (array, componentType, type, properties) => {
        const bufferView = model.view(array, { byteStride: array.byteLength / 3 });
        return model.add('accessors', { bufferView, componentType, count: 3, type, ...properties });
    };
    const [normalized, bounds] = [{ normalized: true }, { min: [-300, 0, 0], max: [900, 700, 5] }];
    const attributes = {
        POSITION: padded(Int16Array.of(-300, 0, 0, 0, 900, 0, 5, 0, 0, 700, 0, 0), 5122, 'VEC3', bounds),
        NORMAL: padded(Int8Array.of(0, 0, 127, 0, 0, -127, 0, 0, 127, 0, 0, 0), 5120, 'VEC3', normalized),
        TEXCOORD_0: padded(Uint8Array.of(0, 0, 0, 0, 255, 0, 0, 0, 0, 255, 0, 0), 5121, 'VEC2', normalized),
        COLOR_0: padded(Uint16Array.of(1, 2, 3, 0, 4, 5, 6, 0, 7, 8, 65535, 0), 5123, 'VEC3', normalized),
    };
    place(model, { attributes, indices: model.accessor(Uint16Array.of(2, 0, 1), 'SCALAR') });
    await assertBakesLike(model);
    const { asset } = await bake(model);
    for (const [name, index] of Object.entries(attributes)) {
        const [before, after] = [model.json.accessors[index], asset.json.accessors[asset.primitive().attributes[name]]];
        assert.deepEqual([after.componentType, after.normalized], [before.componentType, before.normalized], name);
    }
    assert.deepEqual(asset.json.extensionsRequired, ['KHR_mesh_quantization']);
});

test('data spread over a GLB chunk, a data URI and a file', async () => {
    const model = modelOf(quad());
    const moveOut = (view, uri) => {
        const { byteLength } = model.json.bufferViews[view];
        model.json.bufferViews[view] = { buffer: model.add('buffers', { uri, byteLength }), byteLength };
    };
    const original = Asset.of(model);
    moveOut(1, dataUri(original.view(1)));
    moveOut(2, 'tangents.bin');
    const { asset } = await new Folder({ 'in.glb': model, 'tangents.bin': original.view(2) }).bake('in.glb');
    assertSameGeometry(asset, modelOf(quad()));
    assert.equal(asset.json.buffers.length, 1);
});

const zigzag = () => ({ POSITION: range(6).flatMap((i) => [i >> 1, 1 - (i & 1), i * i]) });

for (const [name, mode] of Object.entries(Mode)) {
    test(`${name}, with and without indices`, async () => {
        const model = new Model();
        model.object('Bare', zigzag(), { mode });
        model.object('Indexed', { ...zigzag(), indices: [5, 3, 4, 0, 2, 1] }, { mode });
        await assertBakesLike(model);
        const modes = async (...options) =>
            (await bake(model, ...options)).asset.json.meshes.map(({ primitives }) => primitives[0].mode ?? 4);
        assert.deepEqual(await modes(), Array(2).fill(Math.min(mode, Mode.TRIANGLES)));
        assert.deepEqual(await modes('--no-optimize'), [mode, mode]);
    });
}

test('strips joined by repeated corners keep their winding', async () => {
    const POSITION = [...zigzag().POSITION, 9, 9, 9];
    const { asset } = await bake(modelOf({ POSITION, indices: [0, 1, 2, 2, 3, 3, 3, 4, 5, 6] }, { mode: Mode.STRIP }));
    assertSameGeometry(asset, modelOf({ POSITION, indices: [0, 1, 2, 3, 4, 5, 4, 6, 5] }));
});

test('repeated points and lines of no length stay', async () => {
    const model = new Model();
    for (const mode of [Mode.POINTS, Mode.LINES]) {
        model.object(`Mode ${mode}`, { POSITION: [0, 0, 0, 0, 0, 0, 1, 1, 1], indices: [0, 1, 2, 2, 2, 0] }, { mode });
    }
    await assertBakesLike(model);
});

// Moves a view to the fallback buffer, and stores its bytes compressed.
function compressView(model, index, bytes, { count, mode, filter }) {
    const byteStride = bytes.length / count;
    const packed = MeshoptEncoder.encodeGltfBuffer(bytes, count, byteStride, mode);
    const fallback = (model.json.buffers[1] ??= { byteLength: 0, extensions: { [MESHOPT]: { fallback: true } } });
    const extensions = { [MESHOPT]: { ...model.store(packed), byteStride, count, mode, filter } };
    model.json.bufferViews[index] = {
        buffer: 1,
        byteOffset: fallback.byteLength,
        byteLength: bytes.length,
        extensions,
    };
    fallback.byteLength += bytes.length;
    return packed;
}

function meshoptModel(shape, indexMode) {
    const model = modelOf(shape);
    const original = Asset.of(model);
    model.require(MESHOPT);
    for (const { bufferView, count, type } of model.json.accessors) {
        const mode = type === 'SCALAR' ? indexMode : 'ATTRIBUTES';
        compressView(model, bufferView, original.view(bufferView), { count, mode });
    }
    return model;
}

for (const indexMode of ['TRIANGLES', 'INDICES']) {
    test(`meshopt with indices as ${indexMode}`, async () => {
        const model = meshoptModel(terrain(8), indexMode);
        await assertBakesLike(model, modelOf(terrain(8)));
        assert.ok(!(await bake(model)).asset.bytes.includes(MESHOPT));
    });
}

test('meshopt positions get the bounds of what was decoded', async () => {
    const model = meshoptModel(quad(), 'TRIANGLES');
    model.json.accessors[0].max = [1.001, 0.999, 0];
    await assertBakesLike(model, modelOf(quad()));
});

test('damaged meshopt data is refused, naming its view', () => {
    const model = meshoptModel(terrain(8), 'TRIANGLES');
    model.json.bufferViews[1].extensions[MESHOPT].byteLength -= 9;
    assert.match(refuse(model, 'COMPRESSION_DAMAGED').pointer, /^\/bufferViews\/1/);
});

for (const sequential of [false, true]) {
    test(`Draco, ${sequential ? 'sequential' : 'edgebreaker'}`, async () => {
        const shape = skinned(terrain(8));
        const model = dracoModel(shape, { sequential });
        model.json.nodes[0].skin = addSkin(model);
        await assertBakesLike(model, modelOf(shape));
        assert.ok(!(await bake(model)).asset.bytes.includes(DRACO));
    });
}

test('quantised Draco positions get the bounds of what was decoded', async () => {
    const shape = terrain(7);
    const { asset } = await bake(dracoModel(shape, { sequential: true, positionBits: 8 }), '--no-optimize');
    const positions = asset.elements(asset.primitive().attributes.POSITION);
    const corners = asset.indices(asset.primitive()).flatMap((index) => positions[index]);
    unwelded(shape).POSITION.forEach((value, i) => assert.ok(Math.abs(corners[i] - value) <= 1 / 255));
});

const hiddenFaults = (report) => report.diagnostics.filter(({ code }) => code === 'KILN_HIDDEN_FAULT');
const checkErrors = (model) => {
    const [report] = JSON.parse(new Folder({ 'in.glb': model }).run(['check', 'in.glb', '--json']).stdout).files;
    return report.diagnostics.filter(({ severity }) => severity === 'error').map(({ code }) => code);
};
const each = (...element) => range(4).flatMap(() => element);

function skinnedDraco(attributes) {
    const model = dracoModel({ ...skinned(quad()), ...attributes }, { sequential: true });
    model.json.nodes[0].skin = addSkin(model);
    return model;
}

function assertEach(asset, name, expected) {
    for (const element of asset.elements(asset.primitive().attributes[name]))
        expected.forEach((value, c) => assert.ok(Math.abs(element[c] - value) < 1e-6, `${name} is ${element}`));
}

test('what rounding did to Draco data is repaired, and is no finding', async () => {
    const model = skinnedDraco({
        NORMAL: each(0, 0.612, 0.816),
        TANGENT: each(0.98, 0, 0, -0.9995),
        COLOR_0: each(1.001, 0.5, -0.001),
        JOINTS_0: Uint8Array.from(each(0, 1, 0, 0)),
        WEIGHTS_0: each(0.75, 0.255, 0.015, 0),
    });
    const { asset, report } = await bake(model);
    assert.deepEqual(report.diagnostics.filter(({ severity }) => severity !== 'note'), []);
    assert.deepEqual(hiddenFaults(report), []);
    assertEach(asset, 'NORMAL', [0, 0.6, 0.8]);
    assertEach(asset, 'TANGENT', [1, 0, 0, -1]);
    assertEach(asset, 'COLOR_0', [1, 0.5, 0]);
    assertEach(asset, 'WEIGHTS_0', [0.75, 0.25, 0, 0]);
    assert.deepEqual(checkErrors(model), []);
});

test("an author's faults that Draco hid are repaired with a note, and a check reports them", async () => {
    const model = skinnedDraco({
        NORMAL: each(0, 0, 0),
        TANGENT: each(0.0002, 0.0002, 0.0002, 1),
        JOINTS_0: Uint8Array.from(each(0, 1, 0, 0)),
        WEIGHTS_0: each(0.9, 0.6, 0, 0),
    });
    const { asset, report } = await bake(model);
    assert.deepEqual(hiddenFaults(report).map(({ severity }) => severity), ['note', 'note', 'note']);
    assertEach(asset, 'NORMAL', [0, 0, 1]);
    assertEach(asset, 'TANGENT', [1, 0, 0, 1]);
    assertEach(asset, 'WEIGHTS_0', [0.6, 0.4, 0, 0]);
    assert.deepEqual(checkErrors(model), ['KILN_VECTOR_NOT_UNIT', 'KILN_VECTOR_NOT_UNIT', 'KILN_WEIGHTS_INVALID']);
    await bake(model, '--fix');
});

test("what meshopt's exponential filter did to normals and rotations is repaired", async () => {
    const model = modelOf({ ...quad(), NORMAL: each(0, 0, 1) });
    model.clip('Turn', { node: 0, path: 'rotation' }, [0, 0, 0, 1, 0, 0, 0, 1], 'VEC4');
    model.require(MESHOPT);
    const round = (accessor, element) => {
        const { bufferView, count } = model.json.accessors[accessor];
        const values = Float32Array.from(range(count).flatMap(() => element));
        const bytes = MeshoptEncoder.encodeFilterExp(values, count, 4 * element.length, 5);
        compressView(model, bufferView, bytes, { count, mode: 'ATTRIBUTES', filter: 'EXPONENTIAL' });
    };
    round(model.json.meshes[0].primitives[0].attributes.NORMAL, [0, Math.SQRT1_2, Math.SQRT1_2]);
    round(model.json.animations[0].samplers[0].output, [0, Math.SQRT1_2, 0, Math.SQRT1_2]);
    const { asset, report } = await bake(model);
    assertEach(asset, 'NORMAL', [0, Math.SQRT1_2, Math.SQRT1_2]);
    assert.deepEqual(hiddenFaults(report), []);
});

// A stream of version 2.2 that ends soon after its counts.
function falseDraco(header, declared) {
    const model = dracoModel(quad());
    const stream = Buffer.concat([Buffer.from('DRACO\x02\x02'), Buffer.from(header), Buffer.alloc(100)]);
    model.json.meshes[0].primitives[0].extensions[DRACO].bufferView = model.view(stream);
    for (const accessor of declared ? model.json.accessors : []) accessor.count = declared;
    return model;
}
const FIFTY_MILLION = [0x80, 0xe1, 0xeb, 0x17];
const METADATA = [0, 1, 1, 0x6b, 1, 0x76, 0];
for (const [kind, header] of Object.entries({
    'a point cloud': [0, 0, 0, 0, 0x80, 0xf0, 0xfa, 0x02],
    'a k-d tree of points': [0, 1, 0, 0, 0x80, 0xf0, 0xfa, 0x02],
    'a sequential mesh': [1, 0, 0, 0, 1, ...FIFTY_MILLION],
    'an Edgebreaker mesh': [1, 1, 0, 0, 0, 3, ...FIFTY_MILLION],
    'a mesh coded by valence': [1, 1, 0, 0, 2, ...FIFTY_MILLION, ...FIFTY_MILLION],
    'a mesh with metadata': [1, 1, 0, 0x80, ...METADATA, 0, 3, ...FIFTY_MILLION],
})) {
    test(`a false count in the Draco header of ${kind} is refused before decoding`, () => {
        assert.match(refuse(falseDraco(header), 'COMPRESSION_DAMAGED').message, /claims .*50000000 .*its accessors/);
        assert.match(refuse(falseDraco(header, 150e6), 'COMPRESSION_DAMAGED').message, /bytes cannot hold/);
    });
}

test('Draco data loads when its accessors have the counts from before compression', async () => {
    const shape = terrain(4);
    const model = dracoModel(shape);
    for (const accessor of model.json.accessors) accessor.count -= 3;
    await assertBakesLike(model, modelOf(shape));
});

function withEmptyPrimitives() {
    const model = modelOf(quad());
    const none = (type, componentType) => model.add('accessors', { bufferView: 0, count: 0, type, componentType });
    const empty = { attributes: { POSITION: none('VEC3', 5126) }, indices: none('SCALAR', 5123) };
    const [whole] = model.json.meshes[0].primitives;
    model.json.meshes = [{ primitives: [empty] }, { name: 'Whole', primitives: [{ ...whole, indices: empty.indices }, whole] }];
    model.json.nodes[0].mesh = 1;
    model.root({ name: 'Gone', mesh: 0, translation: [1, 2, 3] });
    return model;
}

test('primitives of no vertices or indices are left out, and their nodes stay', async () => {
    const { asset, report } = await bake(withEmptyPrimitives());
    assert.deepEqual(asset.json.nodes, [{ name: 'Thing', mesh: 0 }, { name: 'Gone', translation: [1, 2, 3] }]);
    assert.deepEqual(asset.json.meshes.map(({ name, primitives }) => [name, primitives.length]), [['Whole', 1]]);
    assertSameGeometry(asset, modelOf(quad()));
    assert.match(diagnostic(report, 'UNUSED_DATA_REMOVED').message, /primitive 0/);
    assert.deepEqual([...new Set(checkErrors(withEmptyPrimitives()))], ['KILN_ENTRY_EMPTY']);
});

test('an emptied mesh keeps its place for an unknown extension, or for a clip of its morph weights', async () => {
    const frozen = withEmptyPrimitives();
    frozen.use('ACME_thing');
    frozen.view(new Uint8Array(0));
    assert.equal((await bake(frozen)).asset.json.meshes[1].name, 'Whole');

    const morphed = withEmptyPrimitives();
    const [primitive] = morphed.json.meshes[0].primitives;
    primitive.targets = [primitive.attributes];
    morphed.clip('Smile', { node: 1, path: 'weights' }, [0, 1], 'SCALAR');
    for (const options of [[], ['--preset', 'character'], ['--preset', 'web']])
        assert.equal((await bake(morphed, ...options)).asset.json.meshes.length, 2);
});

test('an accessor of no elements is refused where something needs it', () => {
    const model = modelOf(quad());
    model.json.accessors[1].count = 0;
    assert.equal(refuse(model, 'PROPERTY_INVALID').pointer, '/accessors/1/count');
});

test('damaged Draco data is refused, naming its mesh', () => {
    const model = dracoModel(terrain(8));
    model.json.bufferViews[0].byteLength = 40;
    assert.match(refuse(model, 'COMPRESSION_DAMAGED').pointer, /^\/meshes\/0/);
});
