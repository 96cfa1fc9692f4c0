// What --quantize must keep, beyond the size of its errors: seams, layers, look-ups, shades and smooth motion.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Matrix4, Quaternion, Vector3 } from 'three';
import { Model, modelOf } from './support/builder.mjs';
import { Folder, bake, diagnostic } from './support/command.mjs';
import { primitivesOf, verticesOf } from './support/levels.mjs';
import { paint, png } from './support/pictures.mjs';
import { range } from './support/reader.mjs';
import { addRig, poser, turnAboutZ } from './support/rigs.mjs';
import { quad, seededRandom, sphere, terrain } from './support/shapes.mjs';

const IN_ORDER = ['--quantize', '--no-optimize'];
const NEAREST = 9728;
const [BYTE, UNSIGNED_BYTE, SHORT, FLOAT] = [5120, 5121, 5122, 5126];

const vectors = (values) => range(values.length / 3).map((i) => new Vector3().fromArray(values, 3 * i));
const moved = (shape, matrix) => ({
    ...shape,
    POSITION: vectors(shape.POSITION).flatMap((point) => point.applyMatrix4(matrix).toArray()),
});
const box = (scale, place = [0, 0, 0]) => new Matrix4().makeScale(...scale).setPosition(...place);
const tilt = new Matrix4().makeRotationAxis(new Vector3(1, 2, 3).normalize(), 0.7);
const attribute = (asset, name) => asset.json.meshes[0].primitives[0].attributes[name];

function worldPoints(asset, name, primitive = 0) {
    const { mesh, matrix = new Matrix4().elements } = asset.named('nodes', name);
    const points = vectors(asset.values(asset.json.meshes[mesh].primitives[primitive].attributes.POSITION));
    return points.map((point) => point.applyMatrix4(new Matrix4().fromArray(matrix)));
}

// The output decoded, as compression must not change what these tests look at.
async function packed(model, ...options) {
    const { asset } = await bake(model, ...IN_ORDER, '--compress', ...options);
    return (await bake(asset.bytes, '--no-optimize')).asset;
}

test('points that coincide in the world still do, under any transforms', async () => {
    const model = new Model();
    const small = moved(sphere(6), box([3.3, 3.3, 3.3]));
    // The same points, with others far away that make its grid coarser.
    const large = { ...small, POSITION: small.POSITION.map((value, i) => (i < 6 ? value * 30 : value)) };
    model.object('Small', small);
    const matrices = { Same: new Matrix4(), Moved: box([1, 1, 1], [0.3, 7.1, 0]), Turned: tilt.clone().scale(new Vector3(2, -3, 1)) };
    for (const [name, matrix] of Object.entries(matrices)) {
        model.root({ name, matrix: matrix.elements, mesh: model.mesh(name, moved(large, matrix.clone().invert())) });
    }
    const asset = await packed(model);
    const own = worldPoints(asset, 'Small');
    for (const name of Object.keys(matrices)) {
        const gaps = worldPoints(asset, name).map((point, i) => (i < 2 ? 0 : point.distanceTo(own[i])));
        assert.ok(Math.max(...gaps) < 5e-6, `${name} is ${Math.max(...gaps)} away`);
    }
});

test('a seam between skinned meshes stays closed in a pose, whatever their sizes and orders of joints', async () => {
    // The last vertex is a triangle's own, and lies `reach` from the joints.
    const part = (reach, joints, weights) => ({
        POSITION: [0, 0.5, 0, 0.5, 0.5, 0, 0, reach, 0.25],
        JOINTS_0: Uint8Array.from(range(3).flatMap(() => [...joints, 0, 0])),
        WEIGHTS_0: [0.5, 0.5, 0, 0, ...weights, 0, 0, 0.5, 0.5, 0, 0],
    });
    for (const reach of [0.75, 8]) {
        const model = new Model();
        const skin = addRig(model, [
            { name: 'Spine', at: [0, 0, 0] },
            { name: 'Neck', at: [0, 0.125, 0], parent: 'Spine' },
        ]);
        model.root({ name: 'Head', skin, mesh: model.mesh('Head', part(0.75, [0, 1], [0.31, 0.69])) });
        model.root({ name: 'Body', skin, mesh: model.mesh('Body', part(-reach, [1, 0], [0.69, 0.31])) });
        const asset = await packed(model);
        const [head, body] = ['Head', 'Body'].map((name) =>
            verticesOf(asset, primitivesOf(asset, name)[0]).map(poser(asset, name, { Neck: turnAboutZ(90) })),
        );
        for (const i of [0, 1]) assert.ok(head[i].distanceTo(body[i]) < 1e-7, `vertex ${i}, reach ${reach}`);
    }
});

test('tiles of different sizes in different files still meet, and their insides are rounded', async () => {
    const tile = async (width, from) => {
        const shape = moved(terrain(8), box([width, 50.7, 0], [from, 0, 0]));
        shape.POSITION = vectors(shape.POSITION).flatMap(({ x, y }) => [x, y, Math.sin(y) + Math.cos(x)]);
        return [worldPoints(await packed(modelOf(shape)), 'Thing'), vectors(shape.POSITION)];
    };
    const [[west, given], [east]] = [await tile(20.25, 0), await tile(170.1, 20.25)];
    for (const row of range(9)) assert.deepEqual(west[row * 9 + 8], east[row * 9]);
    assert.ok(west.some((point, i) => point.distanceTo(given[i]) > 1e-4));
});

test('a mesh with too many instances to search stays as it is', async () => {
    const model = new Model();
    model.use('EXT_mesh_gpu_instancing');
    const attributes = { TRANSLATION: model.accessor(range(3000).flatMap((i) => [i * 3, 0, 0]), 'VEC3') };
    model.root({ mesh: model.mesh('Ball', sphere(20)), extensions: { EXT_mesh_gpu_instancing: { attributes } } });
    const { report } = await bake(model, '--quantize');
    assert.equal(report.quantized[0].positions, 'kept');
    assert.match(diagnostic(report, 'QUANTIZE_KEPT').message, /instances/);
});

// A closed box, so that none of its points is the border of a tile.
function slab(size, place) {
    const POSITION = range(8).flatMap((i) => [i & 1, (i >> 1) & 1, i >> 2]);
    const faces = [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];
    return moved({ POSITION, indices: faces.flatMap(([a, b, c, d]) => [a, b, c, a, c, d]) }, box(size, place));
}

test('close layers keep their order and half their gap, in one mesh or several, level or tilted', async () => {
    const random = seededRandom(3);
    for (const turn of [new Matrix4(), tilt]) {
        for (const isOneMesh of [true, false]) {
            const gap = 0.0002 * (1 + random(5));
            const top = 0.3 + random(1000) / 1000;
            const shapes = [
                slab([61, 13, 20], [0, 0, top - 20]),
                slab([20, 6, 0.1], [20.1, 3.1, top + gap - 0.1]),
                slab([9, 2, 0.2], [22.3, 4.3, top + 2 * gap - 0.2]),
            ].map((shape) => moved(shape, turn));
            const model = new Model();
            if (isOneMesh) {
                const primitives = shapes.map((shape) => model.primitive(shape));
                model.root({ name: 'Hall', mesh: model.add('meshes', { primitives }) });
            } else {
                shapes.forEach((shape, i) => model.object(`Layer${i}`, shape));
            }
            const asset = await packed(model);
            const normal = new Vector3(0, 0, 1).applyMatrix4(turn);
            const heights = range(3).map((i) =>
                (isOneMesh ? worldPoints(asset, 'Hall', i) : worldPoints(asset, `Layer${i}`)).slice(4).map((point) => point.dot(normal)),
            );
            for (const i of [1, 2]) assert.ok(Math.min(...heights[i]) - Math.max(...heights[i - 1]) >= gap * 0.49);
        }
    }
});

test('colours stay within one level of sRGB, and bright ones in bytes', async () => {
    const toSrgb = (x) => 255 * (x <= 0.0031308 ? 12.92 * x : 1.055 * x ** (1 / 2.4) - 0.055);
    for (const [low, high] of [[0, 0.02], [0.2, 1]]) {
        const shape = terrain(9);
        shape.COLOR_0 = shape.POSITION.map((_, i, all) => low + ((high - low) * i) / all.length);
        const asset = await packed(modelOf(shape));
        const inBytes = asset.json.accessors[attribute(asset, 'COLOR_0')].componentType === UNSIGNED_BYTE;
        assert.equal(inBytes, low > 0);
        asset.values(attribute(asset, 'COLOR_0')).forEach((value, i) => {
            assert.ok(Math.abs(toSrgb(value / (inBytes ? 255 : 65535)) - toSrgb(shape.COLOR_0[i])) <= 1);
        });
    }
});

test('UVs follow the size of their texture, and palettes and NEAREST keep their texels', async () => {
    const random = seededRandom(11);
    const cases = [[4096, 68, 1 / 8], [200, 1, 1 / 256], [100, 100, 0, NEAREST]];
    for (const [width, height, texels, magFilter] of cases) {
        const model = new Model();
        const sampler = model.add('samplers', { magFilter });
        const index = model.texture(png(paint(width, height, () => [9, 9, 9])), { sampler });
        const shape = terrain(9);
        shape.TEXCOORD_0 = shape.TEXCOORD_0.map(() => Math.fround(random(1e6) / 1e6));
        model.object('Thing', shape, { material: model.add('materials', { emissiveTexture: { index } }) });
        const asset = await packed(model);
        const errors = asset.values(attribute(asset, 'TEXCOORD_0')).map((u, i) => Math.abs(u - shape.TEXCOORD_0[i]));
        assert.ok(Math.max(...errors) * width <= texels, `${width} by ${height}`);
    }
});

test('the normals of a glossy surface get more bits', async () => {
    for (const [roughnessFactor, type, degrees] of [[0.8, BYTE, 1.2], [0.05, SHORT, 0.3]]) {
        const model = new Model();
        const material = model.add('materials', { pbrMetallicRoughness: { roughnessFactor } });
        model.object('Thing', sphere(12), { material });
        const asset = await packed(model);
        assert.equal(asset.json.accessors[attribute(asset, 'NORMAL')].componentType, type);
        const given = vectors(sphere(12).NORMAL);
        const turns = vectors(asset.values(attribute(asset, 'NORMAL'))).map((normal, i) => normal.angleTo(given[i]));
        assert.ok((Math.max(...turns) * 180) / Math.PI < degrees);
    }
});

const KEYS = range(121).map((key) => key / 30);

function animated(size, path, valueAt) {
    const model = new Model();
    const targets = [{ POSITION: model.bounded(quad().POSITION, 'VEC3') }];
    const node = model.object('Thing', moved(quad(), box([size, size, size])), { targets });
    const type = { weights: 'SCALAR', rotation: 'VEC4' }[path] ?? 'VEC3';
    const values = KEYS.flatMap((time) => valueAt(Math.sin(time * 2)));
    const samplers = [{ input: model.bounded(KEYS, 'SCALAR'), output: model.accessor(values, type) }];
    model.add('animations', { samplers, channels: [{ sampler: 0, target: { node, path } }] });
    return model;
}

function keysOf(asset) {
    const { output } = asset.json.animations[0].samplers[0];
    const full = { 5121: 255, 5122: 32767, 5123: 65535 }[asset.json.accessors[output].componentType] ?? 1;
    return asset.elements(output).map((key) => [...key].map((value) => value / full));
}

test('a small motion is as smooth as a large one, wherever it is', async () => {
    const angleOf = (q) => (2 * Math.asin(new Quaternion(...q).normalize().z) * 180) / Math.PI;
    const motions = [
        ['translation', (s) => [200, 300 + 0.01 * s, 0], ([, y]) => (y - 300) / 0.01],
        ['rotation', (s) => turnAboutZ(20 + 0.3 * s), (q) => (angleOf(q) - 20) / 0.3],
        ['scale', (s) => [1, 1 + 0.001 * s, 50], ([, y]) => (y - 1) / 0.001],
        ['weights', (s) => [0.5 + 0.02 * s], ([weight]) => (weight - 0.5) / 0.02],
    ];
    for (const [path, valueAt, phaseOf] of motions) {
        const keys = keysOf(await packed(animated(1, path, valueAt)));
        const worst = Math.max(...keys.map((key, i) => Math.abs(phaseOf(key) - Math.sin(KEYS[i] * 2))));
        assert.ok(worst <= 1 / 60, `${path} is off by ${worst} of its swing`);
    }
});

test('resampling keeps the small motion of a large thing', async () => {
    const { asset } = await bake(animated(100, 'translation', (s) => [0, 0.01 * s, 0]), '--resample');
    const heights = keysOf(asset).map(([, y]) => y);
    assert.ok(Math.max(...heights) > 0.0096 && Math.min(...heights) < -0.0096);
});

test('morph keys stay floats for an engine that reads no others', async () => {
    const model = animated(1, 'weights', (s) => [0.5 + 0.5 * s]);
    const folder = new Folder({ 'in.glb': model, 'engine.json': JSON.stringify({ quantizedMorphKeys: false, extensions: ['KHR_mesh_quantization'] }) });
    for (const [type, ...options] of [[UNSIGNED_BYTE], [FLOAT, '--profile', 'engine.json']]) {
        const { json } = (await folder.bake('in.glb', ['--quantize', '--quantize-error', '1', ...options])).asset;
        assert.equal(json.accessors[json.animations[0].samplers[0].output].componentType, type);
    }
});

test("a clip for another file's mesh keeps its tracks, even beside a prop", async () => {
    for (const [hasProp, hasSkin] of [[false, false], [true, true], [true, false]]) {
        const model = new Model();
        addRig(model, [{ name: 'Hip', at: [0, 1, 0] }, { name: 'Knee', at: [0, 0.5, 0], parent: 'Hip' }, { name: 'Neck', at: [0, 1.5, 0], parent: 'Hip' }]);
        const [hip, knee, neck] = ['Hip', 'Knee', 'Neck'].map((name) => model.json.nodes.findIndex((node) => node.name === name));
        if (hasProp) model.json.nodes[knee].children = [model.add('nodes', { mesh: model.mesh('Pad', quad()) })];
        if (!hasSkin) delete model.json.skins;
        model.clip('Sit', { node: hip, path: 'translation' }, [0, 1, 0, 0, 2, 0], 'VEC3');
        const [{ samplers, channels }] = model.json.animations;
        samplers.push({ input: samplers[0].input, output: model.accessor([0, 0, 0, 1, 0, 0, 0, 1], 'VEC4') });
        for (const node of [knee, neck]) channels.push({ sampler: 1, target: { node, path: 'rotation' } });
        const { asset } = await bake(model, '--resample');
        assert.deepEqual(asset.json.animations[0].channels.map(({ target }) => target), channels.map(({ target }) => target));
    }
});
