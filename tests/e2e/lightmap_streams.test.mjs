// What --lightmap-uv carries across a seam, what it skips, and what becomes of other UV sets.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertAtlas, cube, lightmap, litFaces } from './support/atlas.mjs';
import { Mode, Model, modelOf } from './support/builder.mjs';
import { bake, codes, diagnostic } from './support/command.mjs';
import { png, solid } from './support/pictures.mjs';
import { Asset, range } from './support/reader.mjs';
import { addSkin } from './support/samples.mjs';
import { quad, skinned, sphere, unwelded } from './support/shapes.mjs';

const OPTIONS = lightmap(128);
const BALL = sphere(5);
const COUNT = BALL.POSITION.length / 3;

const uvSet = (seed) => range(2 * COUNT).map((i) => ((i * seed) % 61) / 64);
const setsOf = ({ attributes }) => Object.keys(attributes).filter((name) => name.startsWith('TEXCOORD')).length;
const reasonsOf = ({ diagnostics }) =>
    diagnostics.flatMap(({ code, message }) => (code === 'KILN_LIGHTMAP_SKIPPED' ? message : [])).join('\n');

// The triangles with their positions and one UV set, whatever its number.
function mapping(asset, node, set) {
    const { attributes, indices, targets } = asset.primitive(node);
    const pick = (streams) => ({ UV: streams[`TEXCOORD_${set}`] });
    const { POSITION } = attributes;
    return asset.triangles({ indices, attributes: { POSITION, ...pick(attributes) }, targets: targets?.map(pick) });
}

function withoutLightmap(primitive) {
    const { TEXCOORD_1, ...attributes } = primitive.attributes;
    return { ...primitive, attributes };
}

function sampling(model, name, textureInfo) {
    const index = model.json.textures ? 0 : model.texture(png(solid([9, 9, 9])));
    return model.add('materials', { name, occlusionTexture: { index, ...textureInfo } });
}

test('split vertices carry every attribute and morph target in its own type', async () => {
    const model = modelOf({
        ...BALL,
        TEXCOORD_0: Uint16Array.from(range(2 * COUNT), (i) => 700 * i),
        COLOR_0: Uint8Array.from(range(4 * COUNT)),
        _WEAR: Int16Array.from(range(2 * COUNT), (i) => -i),
    });
    const [before] = model.json.meshes[0].primitives;
    for (const name of ['TEXCOORD_0', 'COLOR_0']) model.json.accessors[before.attributes[name]].normalized = true;
    const dent = { componentType: 5126, type: 'VEC3', count: COUNT, min: [0, 0, 0], max: [1, 0, 2] };
    before.targets = [
        { POSITION: model.add('accessors', { ...dent, sparse: model.sparse([0, 17], [0, 0, 2, 1, 0, 0]) }) },
        { POSITION: model.bounded(BALL.POSITION.map((value) => value / 2), 'VEC3') },
    ];
    const formats = ({ json }, { attributes }) =>
        Object.keys(before.attributes).map((name) => {
            const { componentType, type, normalized } = json.accessors[attributes[name]];
            return [name, componentType, type, normalized];
        });
    for (const options of [[], ['--no-optimize']]) {
        const { asset } = await bake(model, ...OPTIONS, ...options);
        const after = asset.primitive();
        assert.ok(asset.vertexCount(after) > COUNT);
        assert.deepEqual(asset.triangles(withoutLightmap(after)), Asset.of(model).triangles(before));
        assert.deepEqual(formats(asset, after), formats(model, before));
        const { sparse, bufferView } = asset.json.accessors[after.targets[0].POSITION];
        assert.ok(sparse.count >= 2 && bufferView === undefined);
    }
});

test('indices widen when the split vertices outnumber them', async () => {
    const ball = sphere(11);
    const model = modelOf({ ...ball, indices: Uint8Array.from([...ball.indices, ...[...ball.indices].reverse()]) });
    const { asset } = await bake(model, ...lightmap(256), '--no-optimize');
    const after = asset.primitive();
    assert.ok(asset.vertexCount(after) > 256);
    assert.equal(asset.json.accessors[after.indices].componentType, 5123);
    assertAtlas(litFaces(asset, 'Thing'), 256);
});

test('strips, fans and lists without indices keep their triangles', async () => {
    const model = modelOf(unwelded(cube()));
    model.object('Strip', { ...quad(), indices: [0, 1, 3, 2] }, { mode: Mode.STRIP });
    model.object('Fan', { ...quad(), indices: [0, 1, 2, 3] }, { mode: Mode.FAN });
    const [source, { asset }] = [Asset.of(model), await bake(model, ...OPTIONS)];
    assertAtlas(litFaces(asset, 'Thing', 'Strip', 'Fan'), 128);
    for (const name of ['Thing', 'Strip', 'Fan']) {
        const after = withoutLightmap(asset.primitive(name));
        assert.deepEqual(asset.triangles(after), source.triangles(source.primitive(name)));
    }
});

function menagerie() {
    const model = modelOf(cube());
    model.root({ name: 'Actor', mesh: model.mesh('Actor', skinned(BALL)), skin: addSkin(model) });
    model.use('EXT_mesh_gpu_instancing');
    const instancing = { attributes: { TRANSLATION: model.accessor([0, 0, 0, 3, 0, 0], 'VEC3') } };
    model.root({ name: 'Crowd', mesh: model.mesh('Crowd', BALL), extensions: { EXT_mesh_gpu_instancing: instancing } });
    model.object('Wire', { POSITION: quad().POSITION }, { mode: Mode.LINE_LOOP });
    model.json.meshes[0].primitives.push(model.primitive({ POSITION: quad().POSITION }, { mode: Mode.POINTS }));
    return model;
}

test('skinned meshes, GPU instances, points and lines are skipped with a reason', async () => {
    const [source, { asset, report }] = [Asset.of(menagerie()), await bake(menagerie(), ...OPTIONS)];
    assertAtlas(litFaces(asset, 'Thing'), 128);
    for (const name of ['Actor', 'Crowd', 'Wire']) {
        assert.deepEqual(asset.drawn(asset.primitive(name)), source.drawn(source.primitive(name)));
    }
    assert.deepEqual(asset.geometry()[0][1], source.geometry()[0][1]);
    for (const reason of [/skinned/, /GPU instances/, /node .*points or lines/, /primitive .*points or lines/]) {
        assert.match(reasonsOf(report), reason);
    }
});

test('mesh scope takes GPU instances', async () => {
    const { asset, report } = await bake(menagerie(), ...OPTIONS, '--lightmap-scope', 'mesh');
    assertAtlas(litFaces(asset, 'Crowd'), 128);
    assert.doesNotMatch(reasonsOf(report), /GPU instances/);
});

test('in mesh scope, a density holds for the largest GPU instance', async () => {
    const model = modelOf(cube());
    model.use('EXT_mesh_gpu_instancing');
    const attributes = { SCALE: model.accessor([1, 1, 1, 8, 8, 8], 'VEC3') };
    model.json.nodes[0].extensions = { EXT_mesh_gpu_instancing: { attributes } };
    const { asset, report } = await bake(model, '--lightmap-uv', '--lightmap-scope', 'mesh', '--lightmap-density', '4');
    assert.ok(assertAtlas(litFaces(asset, 'Thing'), report.lightmap.size).texelsPerMetre / 8 >= 4 * 0.97);
});

test('--skip leaves a node alone, even where another draws its mesh', async () => {
    const model = modelOf(cube());
    model.root({ name: 'Glass', mesh: 0 });
    for (const scope of ['file', 'mesh']) {
        const { asset, report } = await bake(model, ...OPTIONS, '--skip', 'Gl*', '--lightmap-scope', scope);
        assertAtlas(litFaces(asset, 'Thing'), 128);
        assert.deepEqual(asset.drawn(asset.primitive('Glass')), Asset.of(model).geometry()[0][0]);
        assert.match(reasonsOf(report), /--skip/);
    }
    const { asset, report } = await bake(model, ...OPTIONS, '--skip', '*');
    assert.deepEqual([setsOf(asset.primitive()), report.lightmap], [1, undefined]);
});

test('a mesh without UVs gets TEXCOORD_0 too', async () => {
    const { asset } = await bake(modelOf(BALL), ...OPTIONS);
    assert.deepEqual(mapping(asset, 'Thing', 0), mapping(asset, 'Thing', 1));
    assertAtlas(litFaces(asset, 'Thing'), 128);
});

test('a TEXCOORD_1 that nothing samples moves to a free set, and only once', async () => {
    const model = modelOf({ ...BALL, TEXCOORD_0: uvSet(3), TEXCOORD_1: uvSet(5), TEXCOORD_2: uvSet(7) });
    const first = await bake(model, ...OPTIONS);
    diagnostic(first.report, 'UV_SET_MOVED');
    const second = await bake(first.asset.bytes, ...lightmap(96));
    diagnostic(second.report, 'UV_SET_REPLACED');
    for (const [{ asset }, size] of [[first, 128], [second, 96]]) {
        assert.equal(setsOf(asset.primitive()), 4);
        assert.deepEqual(mapping(asset, 'Thing', 3), mapping(Asset.of(model), 'Thing', 1));
        assert.deepEqual(mapping(asset, 'Thing', 2), mapping(Asset.of(model), 'Thing', 2));
        assertAtlas(litFaces(asset, 'Thing'), size);
    }
});

test('a mesh that an earlier bake skipped does not lose its own TEXCOORD_1 to the next', async () => {
    const model = modelOf(cube());
    model.object('Late', { ...BALL, TEXCOORD_0: uvSet(3), TEXCOORD_1: uvSet(5) });
    const { asset } = await bake((await bake(model, ...OPTIONS, '--skip', 'Late')).asset.bytes, ...OPTIONS);
    assertAtlas(litFaces(asset, 'Thing', 'Late'), 128);
    assert.deepEqual(mapping(asset, 'Late', 2), mapping(Asset.of(model), 'Late', 1));
    assert.equal(setsOf(asset.primitive('Thing')), 2);
});

test('a sampled TEXCOORD_1 moves with its morph, and the material follows', async () => {
    const model = new Model();
    const targets = [{ TEXCOORD_1: model.accessor(uvSet(7), 'VEC2') }];
    const material = sampling(model, 'Shade', { texCoord: 1 });
    model.object('Thing', { ...BALL, TEXCOORD_0: uvSet(3), TEXCOORD_1: uvSet(5) }, { material, targets });
    const { asset, report } = await bake(model, ...OPTIONS);
    assert.equal(asset.json.materials[0].occlusionTexture.texCoord, 2);
    assert.deepEqual(mapping(asset, 'Thing', 2), mapping(Asset.of(model), 'Thing', 1));
    assert.ok(asset.values(asset.primitive().targets[0].TEXCOORD_1).every((offset) => offset === 0));
    assertAtlas(litFaces(asset, 'Thing'), 128);
    diagnostic(report, 'UV_SET_MOVED');

    const again = await bake(asset.bytes, ...lightmap(96));
    assert.deepEqual(mapping(again.asset, 'Thing', 2), mapping(asset, 'Thing', 2));
    assert.ok(!codes(again.report).includes('KILN_UV_SET_MOVED'));
});

test('variants and KHR_texture_transform follow the moved set', async () => {
    const model = new Model();
    model.use('KHR_materials_variants', 'KHR_texture_transform');
    model.json.extensions = { KHR_materials_variants: { variants: [{ name: 'Worn' }] } };
    const material = sampling(model, 'Plain', {});
    const worn = sampling(model, 'Worn', { extensions: { KHR_texture_transform: { texCoord: 1, scale: [2, 2] } } });
    const extensions = { KHR_materials_variants: { mappings: [{ material: worn, variants: [0] }] } };
    model.object('Thing', { ...BALL, TEXCOORD_0: uvSet(3), TEXCOORD_1: uvSet(5) }, { material, extensions });
    const { asset } = await bake(model, ...OPTIONS);
    const [plain, moved] = asset.json.materials.map(({ occlusionTexture }) => occlusionTexture);
    assert.deepEqual([plain.texCoord ?? 0, moved.texCoord ?? 0], [0, 0]);
    assert.deepEqual(moved.extensions.KHR_texture_transform, { texCoord: 2, scale: [2, 2] });
    assert.deepEqual(mapping(asset, 'Thing', 2), mapping(Asset.of(model), 'Thing', 1));
});

test('every user of a moved material finds its UVs, whether skipped or short of sets', async () => {
    const model = new Model();
    const material = sampling(model, 'Shade', { texCoord: 1 });
    const twoSets = (seed) => ({ ...BALL, TEXCOORD_0: uvSet(3), TEXCOORD_1: uvSet(seed) });
    model.object('Thing', twoSets(5), { material });
    model.object('Rich', { ...twoSets(7), TEXCOORD_2: uvSet(11) }, { material });
    model.object('Skipped', twoSets(13), { material });
    const [source, { asset }] = [Asset.of(model), await bake(model, ...OPTIONS, '--skip', 'Skipped')];
    const { texCoord } = asset.json.materials[0].occlusionTexture;
    for (const name of ['Thing', 'Rich', 'Skipped']) {
        assert.deepEqual(mapping(asset, name, texCoord), mapping(source, name, 1));
    }
    assert.deepEqual(mapping(asset, 'Rich', 2), mapping(source, 'Rich', 2));
});

const UNITY = [...OPTIONS, '--profile', 'unity'];

test('where materials sample two sets only, one on TEXCOORD_1 alone moves to TEXCOORD_0', async () => {
    const model = new Model();
    const targets = [{ TEXCOORD_0: model.accessor(uvSet(11), 'VEC2'), TEXCOORD_1: model.accessor(uvSet(7), 'VEC2') }];
    const material = sampling(model, 'Shade', { texCoord: 1 });
    model.object('Thing', { ...BALL, TEXCOORD_0: uvSet(3), TEXCOORD_1: uvSet(5) }, { material, targets });
    const { asset } = await bake(model, ...UNITY);
    assert.equal(asset.json.materials[0].occlusionTexture.texCoord, 0);
    assert.deepEqual(mapping(asset, 'Thing', 0), mapping(Asset.of(model), 'Thing', 1));
    assert.deepEqual(mapping(asset, 'Thing', 2), mapping(Asset.of(model), 'Thing', 0));
    assertAtlas(litFaces(asset, 'Thing'), 128);
});

test('a material on both of two sets gives one up if they are equal, and otherwise keeps them', async () => {
    const model = new Model();
    for (const [name, seed] of [['Equal', 3], ['Distinct', 5]]) {
        const material = sampling(model, name, { texCoord: 1 });
        model.json.materials[material].emissiveTexture = { index: 0 };
        model.object(name, { ...BALL, TEXCOORD_0: uvSet(3), TEXCOORD_1: uvSet(seed) }, { material });
    }
    const unlimited = (await bake(model, ...OPTIONS)).asset;
    for (const input of [model, unlimited.bytes]) {
        const { asset, report } = await bake(input, ...UNITY);
        assert.deepEqual(asset.json.materials.map(({ occlusionTexture }) => occlusionTexture.texCoord), [0, 1]);
        assertAtlas(litFaces(asset, 'Equal'), 128);
        assert.deepEqual(mapping(asset, 'Equal', 0), mapping(Asset.of(model), 'Equal', 1));
        for (const set of [0, 1]) {
            assert.deepEqual(mapping(asset, 'Distinct', set), mapping(Asset.of(model), 'Distinct', set));
        }
        assert.equal(diagnostic(report, 'UV_SETS_FULL').pointer, '/meshes/1');
        assert.ok((await bake(asset.bytes, ...UNITY)).asset.bytes.equals(asset.bytes));
    }
});

test('what an engine does not draw takes no texels, and a drawn collider does', async () => {
    const model = modelOf(cube());
    const hidden = ['Wall-colonly', 'Floor-navmesh', 'Hill-occonly', 'UCX_Thing_01'];
    for (const name of [...hidden, 'Crate-col']) model.root({ name, mesh: 0 });
    const { asset, report } = await bake(model, ...OPTIONS);
    const { coverage } = assertAtlas(litFaces(asset, 'Thing', 'Crate-col'), 128);
    assert.ok(Math.abs(coverage - report.lightmap.coverage) < 0.001);
    for (const name of hidden) assert.deepEqual(asset.drawn(asset.primitive(name)), Asset.of(model).geometry()[0][0]);
});

test("an animation pointer to a mesh's weights moves every copy of it", async () => {
    const model = new Model();
    const targets = [{ POSITION: model.bounded(BALL.POSITION, 'VEC3') }];
    model.object('Thing', BALL, { targets });
    model.json.meshes[0].weights = [0];
    model.root({ name: 'Twin', mesh: 0 });
    model.use('KHR_animation_pointer');
    const extensions = { KHR_animation_pointer: { pointer: '/meshes/0/weights' } };
    model.clip('Swell', { path: 'pointer', extensions }, [0, 1], 'SCALAR');
    const { json } = (await bake(model, ...OPTIONS)).asset;
    assert.deepEqual(
        json.animations[0].channels.map(({ target }) => target.extensions.KHR_animation_pointer.pointer),
        json.nodes.map(({ mesh }) => `/meshes/${mesh}/weights`),
    );
});
