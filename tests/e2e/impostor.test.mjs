// Where an impostor goes in a file, and what its atlases hold.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import sharp from 'sharp';
import { Matrix4, Vector3 } from 'three';
import { Model, modelOf } from './support/builder.mjs';
import { bake, codes, diagnostic, Folder } from './support/command.mjs';
import { EVERY_MESH, placed } from './support/levels.mjs';
import { assertNear, paint, png, solid, texel, texels } from './support/pictures.mjs';
import { Asset, range } from './support/reader.mjs';
import { addSkin, everything } from './support/samples.mjs';
import { quad, skinned, sphere } from './support/shapes.mjs';
import { codecOf, transcode } from './support/transcoder.mjs';
import { validationErrors } from './support/validator.mjs';

const small = (kind = 'cards', size = 32) => ['--impostor', kind, '--impostor-size', `${size}`];
const LEVELS = ['--lod', '0.5', '--lod-error', '0.2', ...EVERY_MESH];
const BALL = sphere(10);
const isImpostor = ({ extras }) => extras?.kiln?.impostor;
const impostorOf = (asset) => asset.json.meshes.find(isImpostor);
const coverageOf = (asset, name = 'Asset_LOD0') => asset.named('nodes', name).extras.MSFT_screencoverage;
const namesAt = (asset, indices) => indices.map((index) => asset.json.nodes[index].name);
const listed = (asset, name = 'Asset_LOD0') => namesAt(asset, asset.named('nodes', name).extensions.MSFT_lod.ids);

function painted(model, name, shape, color) {
    const pbrMetallicRoughness = { baseColorFactor: [...color, 1], metallicFactor: 0, roughnessFactor: 0.4 };
    return model.object(name, shape, { material: model.add('materials', { name, pbrMetallicRoughness }) });
}

function balls(...names) {
    const model = new Model();
    names.forEach((name, i) => painted(model, name, placed(BALL, 1, [3 * i, 0, 0]), i ? [0, 0, 1] : [1, 0, 0]));
    return model;
}

async function atlasOf(asset, layer) {
    const bytes = asset.image(asset.named('textures', `Asset_Impostor_${layer}`).source);
    const { data, info } = await sharp(bytes).ensureAlpha().raw().toBuffer({ resolveWithObject: true });
    return { data, width: info.width, height: info.height };
}

function assertDescends(values, count) {
    assert.equal(values.length, count);
    assert.ok(values[0] <= 1 && values.every((value, i) => i === 0 || value < values[i - 1]), `${values}`);
}

for (const [what, options, last] of [
    ['alone', [], 1],
    ['after levels', LEVELS, 2],
    ['when the mesh is too small for levels', ['--lod', '0.5'], 1],
]) {
    const lower = range(last).map((i) => `Asset_LOD${i + 1}`);

    test(`an impostor ends a chain in MSFT_lod ${what}`, async () => {
        const { asset, report } = await bake(balls('Ball'), ...small(), ...options);
        assert.deepEqual(namesAt(asset, asset.json.scenes[0].nodes), ['Asset']);
        assert.deepEqual(namesAt(asset, asset.named('nodes', 'Asset').children), ['Asset_LOD0']);
        assert.deepEqual(listed(asset), lower);
        assertDescends(coverageOf(asset), last + 1);
        const notes = ['Asset_LOD0', ...lower].map((name) => asset.named('nodes', name).extras.kiln.lod);
        assert.ok(notes.every(({ level, error }, i) => level === i && (i === 0 || error > notes[i - 1].error)));
        assert.equal(notes[last].triangles, asset.indices(asset.primitive(lower.at(-1))).length / 3);
        assert.deepEqual([report.lods.at(-1).level, report.impostors[0].triangles], [last, notes[last].triangles]);
    });

    test(`an impostor ends a chain of names ${what}`, async () => {
        const { asset } = await bake(balls('Ball'), ...small(), ...options, '--lod-style', 'names');
        assert.deepEqual(namesAt(asset, asset.named('nodes', 'Asset').children), ['Asset_LOD0', ...lower]);
        assert.ok(isImpostor(asset.named('nodes', lower.at(-1))) && !asset.json.extensionsUsed);
    });

    test(`an impostor is the last file ${what}, and is in no other`, async () => {
        const folder = new Folder({ 'in.glb': balls('Ball') });
        await folder.bake('in.glb', [...small(), ...options, '--lod-style', 'files', '--ktx2']);
        const files = range(last + 1).map((i) => Asset.read(folder.path(i ? `out_LOD${i}.glb` : 'out.glb')));
        for (const [level, file] of files.entries()) {
            assert.deepEqual(await validationErrors(file), []);
            assert.deepEqual(file.names('materials'), [level === last ? 'Asset_Impostor' : 'Ball']);
            assert.deepEqual([file.names('meshes').length, file.names('images').length], [1, level === last ? 2 : 0]);
            assert.deepEqual(file.json.extensionsUsed, level === last ? ['KHR_texture_basisu'] : undefined);
            if (level) assertDescends(file.json.scenes[0].extras.kiln.lod.coverage, last + 1);
        }
        diagnostic((await folder.bake(`out_LOD${last}.glb`, small(), 'again.glb')).report, 'IMPOSTOR_SKIPPED');
    });
}

test('the file of an impostor keeps nothing else of a model that has everything', async () => {
    const folder = new Folder({ 'in.glb': everything() });
    const { asset } = await folder.bake('in.glb', [...small(), '--lod-style', 'files']);
    assert.deepEqual(asset.bytes, (await folder.bake('in.glb', [], 'plain.glb')).asset.bytes);
    const last = Asset.read(folder.path('out_LOD1.glb'));
    assert.deepEqual(await validationErrors(last), []);
    assert.ok(last.json.nodes.every(isImpostor) && !last.json.animations && !last.json.skins);
});

for (const style of ['msft', 'names']) {
    test(`an earlier ${style} chain is extended in its own style, once`, async () => {
        const first = await bake(balls('A', 'B'), ...LEVELS, '--lod-scope', 'asset', '--lod-style', style);
        const { asset } = await bake(first.asset.bytes, ...small());
        const levels = style === 'msft' ? listed(asset) : namesAt(asset, asset.named('nodes', 'Asset').children);
        assert.deepEqual(levels.slice(-2), ['Asset_LOD1', 'Asset_LOD2']);
        assertDescends(coverageOf(asset), 3);
        assert.equal(coverageOf(asset)[0], coverageOf(first.asset)[0]);
        const again = await bake(asset.bytes, ...small('strip'), ...LEVELS);
        assert.match(diagnostic(again.report, 'IMPOSTOR_SKIPPED').message, /has one already/);
        assert.deepEqual(again.asset.json, asset.json);
    });
}

test("the chain of a scene's only mesh takes an upright impostor, whatever its node's transform", async () => {
    const model = balls('Ball');
    Object.assign(model.json.nodes[0], { rotation: [0.6, 0, 0, 0.8], translation: [5, 6, 7], scale: [2, 2, 2] });
    const { asset } = await bake((await bake(model, ...LEVELS)).asset.bytes, ...small('strip'));
    assert.deepEqual(listed(asset, 'Ball_LOD0'), ['Ball_LOD1', 'Ball_LOD2']);
    const point = new Vector3(5, 6, 7).applyMatrix4(
        new Matrix4().fromArray(asset.named('nodes', 'Ball_LOD2').matrix),
    );
    assertNear([...point], [0, 0, 0], 1e-9);
    assertNear(isImpostor(impostorOf(asset)).center, [5, 6, 7], 0.01);
});

test('a skinned model gets one, and so does each scene', async () => {
    const model = modelOf(skinned(BALL));
    model.json.nodes[0].skin = addSkin(model);
    model.add('scenes', { name: 'Other', nodes: [model.add('nodes', { mesh: model.mesh('Plain', BALL) })] });
    const { asset } = await bake(model, ...small());
    assert.deepEqual([listed(asset), listed(asset, 'Other_LOD0')], [['Asset_LOD1'], ['Other_LOD1']]);
});

test('--lod-coverage takes one more value, which goes when the impostor is skipped', async () => {
    const given = (values) => ['--lod-coverage', values, ...small()];
    assert.deepEqual(coverageOf((await bake(balls('A'), ...given('0.3,0'))).asset), [0.3, 0]);
    assert.deepEqual(coverageOf((await bake(balls('A'), ...LEVELS, ...given('0.5,0.3,0.1'))).asset), [0.5, 0.3, 0.1]);
    assert.deepEqual(coverageOf((await bake(balls('A'), '--lod', '0.5', ...given('0.5,0.3,0.1'))).asset), [0.3, 0.1]);
    const model = balls('A', 'B');
    model.add('scenes', { nodes: [0, 1] });
    const { asset, report } = await bake(model, ...LEVELS, ...given('0.5,0.3,0.1'));
    assert.match(diagnostic(report, 'IMPOSTOR_SKIPPED').message, /separate chains/);
    assert.deepEqual(coverageOf(asset, 'A_LOD0'), [0.5, 0.1]);
});

test('an MSFT_lod level can be shown before its textures arrive, as Babylon.js needs', async () => {
    const moved = balls('Ball');
    moved.json.nodes[0].translation = [1, 2, 3];
    for (const input of [balls('Ball'), (await bake(moved, ...LEVELS)).asset.bytes]) {
        const { asset } = await bake(input, ...small());
        const level = asset.json.nodes.find(isImpostor);
        assert.ok(isImpostor(asset.json.meshes[level.mesh]) && !level.children);
        const { ids } = asset.json.materials.find(isImpostor).extensions.MSFT_lod;
        const { name, ...lowest } = asset.json.materials[ids.at(-1)];
        assert.deepEqual(lowest, { pbrMetallicRoughness: { baseColorFactor: [0, 0, 0, 0] }, alphaMode: 'MASK' });
    }
});

function textured(material, ...colors) {
    const model = modelOf(quad(), { material: 0 });
    model.add('materials', material);
    for (const color of colors) model.texture(png(solid(color, 8)));
    return model;
}

for (const stored of [[], ['--ktx2'], ['--ktx2', '--codec', 'etc1s'], ['--texture-format', 'webp'], ['--texture-format', 'jpeg']]) {
    test(`roughness, metalness and emission are read from images stored with "${stored.join(' ')}"`, async () => {
        const pbrMetallicRoughness = { metallicRoughnessTexture: { index: 0 } };
        const material = { pbrMetallicRoughness, emissiveFactor: [1, 0.5, 1], emissiveTexture: { index: 1 } };
        const first = await bake(textured(material, [0, 64, 38], [188, 188, 0]), ...stored);
        const made = (await bake(first.asset.bytes, ...small())).asset.json.materials.find(isImpostor);
        const { roughnessFactor, metallicFactor } = made.pbrMetallicRoughness;
        assertNear([roughnessFactor, metallicFactor, ...made.emissiveFactor], [0.25, 0.15, 0.5, 0.25, 0], 0.025);
    });
}

test("a texture's mean is taken through its own UV set, transform and wrap mode", async () => {
    const shape = { ...quad(), TEXCOORD_1: quad().TEXCOORD_0, TEXCOORD_0: quad().TEXCOORD_0.map(() => 0) };
    const model = modelOf(shape, { material: 0 });
    const halves = paint(64, 4, (x) => [0, x < 32 ? 0 : 255, 0, 255]);
    const index = model.texture(png(halves));
    model.json.textures[index].sampler = model.add('samplers', { wrapS: 33071 });
    const extensions = { KHR_texture_transform: { scale: [2, 1], texCoord: 1 } };
    model.json.extensionsUsed = Object.keys(extensions);
    model.add('materials', { pbrMetallicRoughness: { metallicRoughnessTexture: { index, extensions } } });
    const made = (await bake(model, ...small())).asset.json.materials.find(isImpostor);
    assertNear([made.pbrMetallicRoughness.roughnessFactor], [0.75], 0.03);
});

test("a chain that the profile's engine would not load gets no impostor", async () => {
    const instanced = balls('Ball');
    const attributes = { TRANSLATION: instanced.accessor(new Float32Array([0, 0, 0, 3, 0, 0]), 'VEC3') };
    instanced.json.nodes[0].extensions = { EXT_mesh_gpu_instancing: { attributes } };
    instanced.use('EXT_mesh_gpu_instancing');
    const folder = new Folder({
        'chain.glb': (await bake(balls('Ball'), ...LEVELS)).asset.bytes,
        'instanced.glb': instanced,
        'strict.json': '{"version": 1, "maxLevels": 2, "instancedLevels": false}',
        'loose.json': '{"version": 1, "maxLevels": 3}',
    });
    for (const [input, reason] of [
        ['chain.glb', /as many levels/],
        ['instanced.glb', /GPU instances/],
    ]) {
        const { asset, report } = await folder.bake(input, [...small(), '--profile', 'strict.json']);
        assert.match(diagnostic(report, 'IMPOSTOR_SKIPPED').message, reason);
        assert.ok(!impostorOf(asset));
        assert.ok(impostorOf((await folder.bake(input, [...small(), '--profile', 'loose.json'])).asset));
    }
});

test('a model that can be seen through gets a blended impostor of its opacity, and one with a window does not', async () => {
    const glass = { alphaMode: 'BLEND', pbrMetallicRoughness: { baseColorFactor: [1, 1, 1, 0.4] } };
    const translucent = modelOf(BALL, { material: 0 });
    translucent.add('materials', glass);
    const { asset } = await bake(translucent, ...small('strip'));
    const { alphaMode, alphaCutoff } = asset.json.materials.find(isImpostor);
    assert.deepEqual([alphaMode, alphaCutoff], ['BLEND', undefined]);
    assert.equal(texel(await atlasOf(asset, 'Albedo'), 16, 16)[3], 0.4 * 255);

    const house = balls('Wall');
    house.object('Window', placed(BALL, 0.3, [0, 0, 0.8]), { material: house.add('materials', glass) });
    assert.equal((await bake(house, ...small())).asset.json.materials.find(isImpostor).alphaMode, 'MASK');
});

test("lights, cameras and colliders stay outside the impostor's chain", async () => {
    const model = balls('Ball', 'Ball-colonly');
    const camera = model.add('cameras', { type: 'perspective', perspective: { yfov: 1, znear: 0.1 } });
    model.json.nodes[0].children = [model.add('nodes', { name: 'Eye', camera })];
    const { asset } = await bake(model, ...small());
    const below = ({ name, children = [] }) => [name, ...children.flatMap((child) => below(asset.json.nodes[child]))];
    const [all, switched] = ['Asset', 'Asset_LOD0'].map((name) => below(asset.named('nodes', name)));
    for (const name of ['Eye', 'Ball-colonly']) {
        assert.deepEqual([all.filter((each) => each === name).length, switched.includes(name)], [1, false]);
    }
});

test('a scene with nothing to show says so', async () => {
    const clear = modelOf(quad(), { material: 0 });
    clear.add('materials', { alphaMode: 'MASK', pbrMetallicRoughness: { baseColorFactor: [1, 1, 1, 0] } });
    for (const model of [clear, balls('UCX_Ball'), new Model()]) {
        const { asset, report } = await bake(model, ...small());
        assert.deepEqual(codes(report), ['KILN_IMPOSTOR_SKIPPED']);
        assert.deepEqual(asset.names('nodes'), Asset.of(model).names('nodes'));
    }
});

test('skipped and collision nodes stay out, and colour is spread over every texel', async () => {
    const { asset } = await bake(balls('Ball', 'UCX_Ball', 'Way-navmesh', 'Wall_occonly', 'Helper'), ...small(), '--skip', 'Help*');
    for (const [red, green, blue] of texels(await atlasOf(asset, 'Albedo'))) assert.ok(red > 220 && green + blue < 40);
    const { alphaMode, doubleSided, pbrMetallicRoughness: pbr } = asset.named('materials', 'Asset_Impostor');
    assert.deepEqual([alphaMode, doubleSided, pbr.metallicFactor, pbr.roughnessFactor], ['MASK', undefined, 0, 0.4]);
});

test("a ball's frames hold a disc and a ball's normals", async () => {
    const { asset } = await bake(modelOf(sphere(24)), ...small('octahedral', 64), '--impostor-frames', '3');
    const { side, center, ...layout } = isImpostor(asset.json.textures[1]);
    assert.deepEqual(layout, { version: 1, kind: 'octahedral', frames: 9, columns: 3, rows: 3, size: 64 });
    const [albedo, normals] = [await atlasOf(asset, 'Albedo'), await atlasOf(asset, 'Normal')];
    for (const i of range(192 * 192)) {
        const [u, v] = [i % 192, Math.floor(i / 192)];
        const [x, y] = [((u % 64) + 0.5 - 32) * (side / 64), (32 - (v % 64) - 0.5) * (side / 64)];
        const radius = Math.hypot(x, y);
        if (Math.abs(radius - 1) > 0.04) assert.equal(texel(albedo, u, v)[3], radius < 1 ? 255 : 0);
        const expected = [x, y, Math.sqrt(1 - radius ** 2)].map((value) => 127.5 * (value + 1));
        if (radius < 0.9) assertNear(texel(normals, u, v).slice(0, 3), expected, 4);
    }
});

test('vertex colours are part of the albedo, unless they hold the foliage layout', async () => {
    const shape = { ...BALL, COLOR_0: BALL.POSITION.map((_, i) => (i % 3 ? 1 : 0)) };
    const extras = { kiln: { version: 1, ao: { layout: 'foliage', attribute: 'COLOR_0' } } };
    for (const [properties, red] of [
        [{}, 0],
        [{ extras }, 255],
    ]) {
        const { asset } = await bake(modelOf(shape, properties), ...small('strip'));
        assert.deepEqual(texel(await atlasOf(asset, 'Albedo'), 16, 16), [red, 255, 255, 255]);
    }
});

test('the KTX2 mips of a frame take nothing from its neighbours', async () => {
    const model = new Model();
    const back = { ...quad(), NORMAL: quad().NORMAL.map((value) => -value), indices: [0, 2, 1, 0, 3, 2] };
    painted(model, 'Front', quad(), [1, 0, 0]);
    painted(model, 'Back', back, [0, 0, 1]);
    const { asset } = await bake(model, ...small('strip', 64), '--impostor-frames', '2', '--ktx2');
    const bytes = asset.image(asset.json.textures[0].extensions.KHR_texture_basisu.source);
    assert.equal(codecOf(bytes), 'uastc');
    for (const mip of transcode(bytes).filter(({ width }) => width >= 2)) {
        texels(mip).forEach((color, i) =>
            assertNear(color.slice(0, 3), i % mip.width < mip.width / 2 ? [255, 0, 0] : [0, 0, 255], 8),
        );
    }
});

test('a lightmap leaves the impostor alone, and is not made again for it', async () => {
    const lightmap = ['--lightmap-uv', '--lightmap-size', '64'];
    const lit = await bake((await bake(balls('Ball'), ...small())).asset.bytes, ...lightmap);
    assert.ok('TEXCOORD_1' in lit.asset.primitive('Ball').attributes);
    assert.ok(!('TEXCOORD_1' in lit.asset.primitive('Asset_LOD1').attributes));
    const { asset } = await bake(balls('Ball'), ...small(), ...lightmap);
    assert.deepEqual((await bake(asset.bytes, ...lightmap)).asset.json, asset.json);
});

test('any number of threads gives the same bytes', async () => {
    const [one, four] = await Promise.all(['1', '4'].map((jobs) => bake(balls('A', 'B'), ...small(), '--jobs', jobs)));
    assert.deepEqual(one.asset.bytes, four.asset.bytes);
});

for (const [options, message] of [
    ['--impostor-frames 8', /needs --impostor/],
    ['--impostor-size 64', /needs --impostor/],
    ['--impostor cards --impostor-frames 5', /in pairs/],
    ['--impostor octahedral --impostor-frames 1', /2 to 32/],
    ['--impostor strip --impostor-size 4', /8 to 2048/],
    ['--impostor strip --impostor-size 2048', /24576x2048/],
    ['--impostor octahedral --impostor-size 1024', /12288x12288/],
    ['--impostor cards --lod 0.5 --lod-coverage 0.5,0.1', /and the impostor included: 3/],
]) {
    test(`${options} is wrong usage`, () => {
        const { status, stderr } = new Folder({ 'in.glb': balls('A') }).run([
            'bake',
            'in.glb',
            '-o',
            'out.glb',
            ...options.split(' '),
        ]);
        assert.equal(status, 2);
        assert.match(stderr, message);
    });
}

test('inputs that are named as levels of one model get no impostor file, which would overwrite one of them', () => {
    const folder = new Folder({
        'in/x.glb': modelOf(sphere(8)),
        'in/x_LOD1.glb': modelOf(sphere(4)),
    });
    for (const report of folder.reports(['bake', 'in', '-o', 'out', '--impostor', '--lod-style', 'files'], 0))
        diagnostic(report, 'LOD_SKIPPED');
    assert.deepEqual(folder.files('out'), ['out/x.glb', 'out/x_LOD1.glb']);
});
