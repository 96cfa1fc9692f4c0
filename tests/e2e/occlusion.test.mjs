// --vertex-ao, against closed forms.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Model, modelOf } from './support/builder.mjs';
import { Folder, bake, codes, diagnostic } from './support/command.mjs';
import { EVERY_MESH, grid } from './support/levels.mjs';
import { assertNear, paint, png } from './support/pictures.mjs';
import { Asset, range } from './support/reader.mjs';
import { DATA, PRECISE, disc, mean, probeModel, slab, verticesAt, verticesOf, wall } from './support/shading.mjs';
import { sphere } from './support/shapes.mjs';

const FULL_TINT = ['--vertex-ao', '--ao-strength', '1'];
const channel = (asset, node, index = 0) => verticesAt(asset, node).map(({ COLOR_0 }) => COLOR_0[index]);

function assertAll(values, expected, tolerance = 0.02) {
    assert.ok(values.length);
    assertNear(
        values,
        values.map(() => expected),
        tolerance,
        'the light',
    );
}

async function assertProbe(model, expected, ...options) {
    assertAll(channel((await bake(model, ...PRECISE, ...options)).asset, 'Probe'), expected);
}

function underRoof(material) {
    const model = probeModel();
    const checker = paint(64, 64, (x, y) => [0, 200, 0, ((x >> 1) + (y >> 1)) % 2 ? 255 : 0]);
    const baseColorTexture = { index: model.texture(png(checker)) };
    const index = model.add('materials', { pbrMetallicRoughness: { baseColorTexture }, ...material });
    model.object('Roof', slab(1, -1, -1), { material: index });
    return model;
}

// The form factor of a square of half-side 1 at height 1.
const ROOF_BLOCKS = (4 / Math.PI) * Math.SQRT1_2 * Math.atan(Math.SQRT1_2);

test('an open plane is fully lit, and so is an open wall or underside of a prop', async () => {
    assertAll(channel((await bake(modelOf(slab(0, -5, -5)), ...DATA)).asset, 'Thing'), 1, 0);
    for (const rotation of [
        [0, 0, Math.SQRT1_2, Math.SQRT1_2],
        [1, 0, 0, 0],
    ]) {
        const model = modelOf(slab(0, -5, -5));
        model.json.nodes[0].rotation = rotation;
        assertAll(channel((await bake(model, ...FULL_TINT)).asset, 'Thing'), 1, 0);
    }
});

test('a point below a disc sees h² / (h² + r²), at any scale and from either side of the disc', async () => {
    for (const [h, r, scale] of [
        [1, 1, 1],
        [2, 1, -1],
        [1, 3, 1],
        [0.1, 0.1, -1],
        [300, 200, 1],
    ]) {
        const model = probeModel();
        model.root({ mesh: model.mesh('Disc', disc(0, r)), translation: [0, h, 0], scale: [1, scale, 1] });
        await assertProbe(model, h ** 2 / (h ** 2 + r ** 2), ...(scale > 0 ? DATA : FULL_TINT));
    }
});

test('the foot of a very large wall sees half, whether the floor ends there or runs under it', async () => {
    const halves = {
        POSITION: [0, 0, 0, -1, 0, 1, 1, 0, 1, 1, 0, -1, -1, 0, -1],
        indices: [0, 1, 2, 0, 2, 3, 0, 3, 4, 0, 4, 1],
    };
    for (const floor of [slab(0, 0, -1, 1, 1), halves]) {
        const model = modelOf(floor);
        model.object('Wall', wall(1000));
        const { asset } = await bake(model, ...DATA, ...PRECISE);
        assertAll(
            verticesAt(asset, 'Thing')
                .filter(({ POSITION }) => POSITION[0] === 0)
                .map(({ COLOR_0 }) => COLOR_0[0]),
            0.5,
        );
    }
});

test('half the blocked light returns through a checker, unless leaves are to be opaque', async () => {
    await assertProbe(underRoof({}), 1 - ROOF_BLOCKS, ...DATA);
    await assertProbe(underRoof({ alphaMode: 'MASK' }), 1 - ROOF_BLOCKS / 2, ...DATA);
    await assertProbe(underRoof({ alphaMode: 'BLEND' }), 1 - ROOF_BLOCKS / 2, ...FULL_TINT);
    await assertProbe(underRoof({ alphaMode: 'MASK' }), 1 - ROOF_BLOCKS, ...DATA, '--ao-opaque-leaves');
    const glass = { alphaMode: 'BLEND', pbrMetallicRoughness: { baseColorFactor: [1, 1, 1, 0.25] } };
    await assertProbe(underRoof(glass), 1 - ROOF_BLOCKS / 4, ...FULL_TINT);
});

test('leaves that are KTX2 already let the light through too', async () => {
    const { asset } = await bake(underRoof({ alphaMode: 'MASK' }), '--ktx2');
    await assertProbe(asset.bytes, 1 - ROOF_BLOCKS / 2, ...DATA);
});

test('rays end at --ao-distance', async () => {
    const model = probeModel();
    model.object('Roof', slab(1, -100, -100));
    await assertProbe(model, 1 / 4, ...DATA, '--ao-distance', '2', '--ao-bias', '0.001');
});

test('an asset inside a shell bakes dark, with a warning whose advice helps', async () => {
    const model = modelOf(sphere(12));
    model.root({ name: 'Dome', mesh: model.mesh('Dome', sphere(6)), scale: [3, 3, 3] });
    diagnostic((await bake(model, ...FULL_TINT)).report, 'AO_BURIED');
    assert.deepEqual(codes((await bake(model, ...FULL_TINT, '--ao-distance', '1')).report), []);
});

test('cavity counts near hits about the normal, on bark only', async () => {
    // Under a ceiling at a fraction s of the reach, the mean of 1 - distance / reach is (1 - s)².
    const model = probeModel();
    model.object('Roof', slab(0.2, -2, -2));
    model.object('Leaf', slab(0, 0.1, 0.1, 0.2, 0.2), { material: model.add('materials', { alphaMode: 'MASK' }) });
    const options = [...DATA, '--ao-bias', '0.001', '--cavity-rays', '256'];
    const { asset } = await bake(model, ...options);
    assertAll(channel(asset, 'Probe', 1), 1 - 0.75 ** 2);
    assertAll([...channel(asset, 'Leaf', 1), ...channel(asset, 'Probe', 2)], 1, 0);
    assertAll(channel((await bake(model, ...options, '--cavity', '0')).asset, 'Probe', 1), 1, 0);
});

test('a tint multiplies colours by its strength, with their morphs, and leaves alpha alone', async () => {
    const model = new Model();
    const colors = (color) => range(4).flatMap(() => color);
    const targets = [{ COLOR_0: model.accessor(colors([-0.5, 0, 0, 0.5]), 'VEC4') }];
    model.object('Probe', { ...slab(0, -0.001, -0.001), COLOR_0: colors([1, 0.5, 0.25, 0.3]) }, { targets });
    model.object('Disc', disc(1, 1));
    const { asset } = await bake(model, '--vertex-ao', ...PRECISE);
    assertNear(verticesAt(asset, 'Probe')[0].COLOR_0, [0.65, 0.325, 0.1625, 0.3], 0.01);
    assertNear(asset.elements(asset.primitive('Probe').targets[0].COLOR_0)[0], [-0.325, 0, 0, 0.5], 0.01);
});

test('a mesh gets the mean of its instances, whether nodes or thousands on the GPU', async () => {
    const model = probeModel();
    model.object('Disc', disc(1, 1));
    model.root({ mesh: 0, translation: [0, 2, 0] });
    await assertProbe(model, 0.75, ...DATA);

    const field = new Model();
    field.use('EXT_mesh_gpu_instancing');
    const TRANSLATION = field.accessor(
        range(1000).flatMap((i) => [(i % 40) * 100, 0, Math.floor(i / 40) * 100]),
        'VEC3',
    );
    const extensions = { EXT_mesh_gpu_instancing: { attributes: { TRANSLATION } } };
    field.root({ name: 'Probe', mesh: field.mesh('Probe', slab(0, -0.01, -0.01)), extensions });
    field.root({ mesh: field.mesh('Disc', disc(4, 4)), extensions });
    await assertProbe(field, 0.5, ...FULL_TINT);
});

test('lower levels, other scenes, collision shapes and skipped nodes cast no shade', async () => {
    const model = probeModel();
    model.object('Rock_LOD0', slab(-1, 5, 5, 6, 6));
    model.object('Rock_LOD1', disc(1, 1));
    model.object('UCX_Rock', disc(1.1, 1));
    model.object('Cloud', disc(1.2, 1));
    model.root({ name: 'CloudProbe', mesh: 0 });
    model.add('scenes', {
        nodes: [model.add('nodes', { name: 'Elsewhere', mesh: model.mesh('Other', disc(1.3, 1)) })],
    });
    const { asset, report } = await bake(model, ...FULL_TINT, '--skip', 'Cloud*');
    for (const node of ['Probe', 'Rock_LOD1', 'Elsewhere']) assertAll(channel(asset, node), 1, 0);
    for (const node of ['UCX_Rock', 'Cloud', 'CloudProbe'])
        assert.equal(asset.primitive(node).attributes.COLOR_0, undefined);
    assert.match(diagnostic(report, 'AO_SKIPPED').message, /3 nodes/);
});

test('a level that lies just inside level 0 is lit as its surface is', async () => {
    const model = new Model();
    model.object('Ball_LOD0', sphere(16));
    model.root({ name: 'Ball_LOD1', mesh: model.mesh('Small', sphere(6)), scale: [0.97, 0.97, 0.97] });
    assert.ok(mean(channel((await bake(model, ...FULL_TINT)).asset, 'Ball_LOD1')) > 0.98);
});

test('levels made in the same run receive shade in every style, and go on sharing vertices', async () => {
    const model = modelOf(sphere(16));
    model.object('Roof', slab(1.5, -50, -50));
    const options = [...FULL_TINT, '--lod', '0.3', '--lod-error', '0.1', ...EVERY_MESH];
    const assertShaded = (vertices) =>
        vertices.forEach(({ NORMAL, COLOR_0 }) => assertNear([COLOR_0[0]], [(1 - NORMAL[1]) / 2], 0.1));
    const { asset } = await bake(model, ...options);
    assertShaded(verticesAt(asset, 'Thing_LOD1'));
    assert.deepEqual(asset.primitive('Thing_LOD1').attributes, asset.primitive('Thing_LOD0').attributes);
    const folder = new Folder({ 'in.glb': model });
    await folder.bake('in.glb', [...options, '--lod-style', 'files']);
    assertShaded(verticesAt(Asset.read(folder.path('out_LOD1.glb')), 'Thing'));
});

test('a skinned mesh is shaded where its joints put it', async () => {
    const model = new Model();
    const JOINTS_0 = new Uint8Array(16);
    const mesh = model.mesh('Probe', {
        ...slab(0, -0.001, -0.001),
        JOINTS_0,
        WEIGHTS_0: range(4).flatMap(() => [1, 0, 0, 0]),
    });
    model.root({
        name: 'Probe',
        mesh,
        skin: model.add('skins', { joints: [model.root({ translation: [10, 0, 0] })] }),
    });
    model.root({ mesh: model.mesh('Disc', disc(1, 1)), translation: [10, 0, 0] });
    await assertProbe(model, 0.5, ...FULL_TINT);
});

test('neither moving the asset nor the number of threads changes the bake, and a grid does not band', async () => {
    const build = (translation) => {
        const model = new Model();
        const children = [grid(24, 24, (u, v) => ({ POSITION: [v, 0, u] })), slab(40, -1e4, -1e4, 1e4, 25)].map(
            (shape, i) => model.add('nodes', { name: `Part${i}`, mesh: model.mesh('Part', shape) }),
        );
        model.root({ children, translation });
        return model;
    };
    const [here, alone, there] = await Promise.all(
        [
            [[0, 0, 0], 4],
            [[0, 0, 0], 1],
            [[4e6, 100, -3e6], 2],
        ].map(([at, jobs]) => bake(build(at), ...DATA, '--jobs', `${jobs}`)),
    );
    assert.deepEqual(alone.asset.bytes, here.asset.bytes);
    assertNear(channel(there.asset, 'Part0'), channel(here.asset, 'Part0'), 1e-4);
    // Every vertex sees nearly the same sky, so that equal rays would give all one value, and its error.
    assert.ok(new Set(channel(here.asset, 'Part0')).size > 1);
    assertAll([mean(channel(here.asset, 'Part0'))], (1 - 24.5 / Math.hypot(24.5, 40)) / 2, 0.004);
});

test('baking again changes nothing, and says so', async () => {
    for (const options of [['--vertex-ao'], DATA]) {
        const once = await bake(underRoof({ alphaMode: 'MASK' }), ...options);
        const twice = await bake(once.asset.bytes, ...options);
        assert.deepEqual(twice.asset.bytes, once.asset.bytes);
        assert.match(diagnostic(twice.report, 'AO_SKIPPED').message, /2 primitives.*already/);
    }
});

test('foliage data goes to the attribute asked for, and replacing one is reported', async () => {
    const model = modelOf({ ...slab(0, -1, -1), COLOR_0: range(4).flatMap(() => [1, 0, 0]) });
    const plain = await bake(model, ...DATA);
    assert.deepEqual(codes(plain.report).sort(), ['KILN_ATTRIBUTE_REPLACED', 'KILN_COLORS_ARE_DATA', 'KILN_NO_LEAVES']);
    for (const name of ['_FOLIAGE', 'COLOR_2']) {
        const { asset } = await bake(model, ...DATA, '--ao-attribute', name);
        const [vertex] = verticesOf(asset, asset.primitive());
        assert.deepEqual(
            [vertex.COLOR_0, vertex[name]],
            [
                [1, 0, 0],
                [1, 1, 1, 0],
            ],
        );
        assert.deepEqual(asset.primitive().extras.kiln, { version: 1, ao: { layout: 'foliage', attribute: name } });
    }
});

test('senseless values are wrong usage', () => {
    const folder = new Folder({ 'in.glb': probeModel() });
    const cases = [
        '--ao-rays 0',
        '--cavity-rays 0',
        '--ao-rays 1000000',
        '--cavity -1',
        '--ao-bias -1',
        '--ao-distance 0',
        '--ao-strength 2',
        '--ao-bias 2 --ao-distance 1',
        '--foliage --canopy -1',
        '--canopy 0.5',
        '--leaves x',
        '--ao-attribute _X',
        '--ao-layout foliage --ao-attribute NORMAL',
    ];
    for (const options of cases) {
        const { status, stderr } = folder.run([
            'bake',
            'in.glb',
            '-o',
            'out.glb',
            '--vertex-ao',
            ...options.split(' '),
        ]);
        assert.equal(status, 2, options);
        assert.ok(stderr.includes(options.split(' ').at(-2)), stderr);
    }
});

test('each of many scenes is baked with its own nodes alone', async () => {
    const model = new Model();
    const roof = model.add('nodes', { mesh: model.mesh('Roof', slab(1, -1000, -1000)) });
    model.json.scenes = Array.from({ length: 200 }, (_, i) => {
        const probe = model.add('nodes', { name: `Probe${i}`, mesh: model.mesh('Probe', slab(0, -1, -1)) });
        return { nodes: [model.add('nodes', { children: [probe] }), ...(i % 2 ? [roof] : [])] };
    });
    const { asset } = await bake(model, ...DATA, '--ao-rays', '4', '--cavity', '0');
    for (let i = 0; i < 200; i++) assert.equal(verticesAt(asset, `Probe${i}`)[0].COLOR_0[0], i % 2 ? 0 : 1);
});
