// --merge, judged by the triangles that each scene draws in the world.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Matrix3, Matrix4, Quaternion, Vector3 } from 'three';
import { Model } from './support/builder.mjs';
import { bake, diagnostic } from './support/command.mjs';
import { Asset, range } from './support/reader.mjs';
import { seededRandom, sphere, triangle, unwelded } from './support/shapes.mjs';

const drawCalls = ({ json }) => json.nodes.flatMap(({ mesh }) => json.meshes[mesh]?.primitives ?? []).length;

// When posed, each animated node is at its last key.
function localMatrix(asset, index, isPosed) {
    const node = { translation: [0, 0, 0], rotation: [0, 0, 0, 1], scale: [1, 1, 1], ...asset.json.nodes[index] };
    for (const { channels, samplers } of isPosed ? (asset.json.animations ?? []) : []) {
        const { target } = channels[0];
        if (target.node === index) node[target.path] = asset.elements(samplers[0].output).at(-1);
    }
    const { translation, rotation, scale } = node;
    return new Matrix4().compose(new Vector3(...translation), new Quaternion(...rotation), new Vector3(...scale));
}

// Each triangle as its material and its corners' values, in the order that faces outwards.
function trianglesOf(asset, primitive, world) {
    const sign = Math.sign(world.determinant());
    const read = (name) => (name in primitive.attributes ? asset.elements(primitive.attributes[name]) : []);
    const [normals, tangents] = [read('NORMAL'), read('TANGENT')];
    const vertices = read('POSITION').map((point, i) => [
        ...new Vector3(...point).applyMatrix4(world),
        ...(normals[i] ? new Vector3(...normals[i]).applyNormalMatrix(new Matrix3().getNormalMatrix(world)) : []),
        ...(tangents[i] ? [...new Vector3(...tangents[i]).transformDirection(world), tangents[i][3] * sign] : []),
    ]);
    const indices = asset.indices(primitive);
    return range(indices.length / 3).map((t) => ({
        material: primitive.material,
        corners: (sign > 0 ? [0, 1, 2] : [0, 2, 1]).map((c) => vertices[indices[3 * t + c]]),
    }));
}

function worldTriangles(asset, scene, isPosed) {
    const below = (index, parent) => {
        const { mesh, children = [] } = asset.json.nodes[index];
        const world = parent.clone().multiply(localMatrix(asset, index, isPosed));
        const own = (asset.json.meshes[mesh]?.primitives ?? []).flatMap((part) => trianglesOf(asset, part, world));
        return [...own, ...children.flatMap((child) => below(child, world))];
    };
    return (scene.nodes ?? []).flatMap((root) => below(root, new Matrix4()));
}

function assertSameWorld(asset, model, tolerance = 1e-4) {
    const near = (a, b) => a.length === b.length && a.every((value, i) => Math.abs(value - b[i]) <= tolerance);
    const same = (a, b) =>
        a.material === b.material &&
        range(3).some((turn) => a.corners.every((corner, c) => near(corner, b.corners[(c + turn) % 3])));
    for (const isPosed of [false, true]) {
        model.json.scenes.forEach((scene, s) => {
            const left = worldTriangles(asset, asset.json.scenes[s], isPosed);
            for (const wanted of worldTriangles(Asset.of(model), scene, isPosed)) {
                const at = left.findIndex((found) => same(wanted, found));
                assert.ok(at >= 0, `missing ${JSON.stringify(wanted)}`);
                left.splice(at, 1);
            }
            assert.deepEqual(left, []);
        });
    }
}

function randomModel(seed) {
    const next = seededRandom(seed);
    const random = () => next(2 ** 24) / 2 ** 24;
    const pick = (count) => Math.floor(random() * count);
    const numbers = (count) => range(count).map(() => random() * 2 - 1);
    const unit = () => new Vector3(...numbers(3)).normalize().toArray();
    const turn = () => new Quaternion(...numbers(4)).normalize().toArray();
    const shape = () => ({
        POSITION: numbers(15),
        NORMAL: range(5).flatMap(unit),
        ...(pick(2) && { TANGENT: range(5).flatMap(() => [...unit(), pick(2) * 2 - 1]) }),
        indices: [0, 1, 3, 3, 1, 4],
    });
    const model = new Model();
    model.json.materials = [{}, { doubleSided: true }, { alphaMode: 'BLEND' }];
    model.json.scenes = [{ nodes: [] }, { nodes: [] }];
    model.json.meshes = range(12).map(() => ({
        primitives: range(1 + pick(3)).map(() => model.primitive(shape(), { material: pick(3) })),
    }));
    for (const n of range(50)) {
        const scale = range(3).map(() => (0.6 + random()) * (pick(4) ? 1 : -1));
        const mesh = n < 12 ? n : pick(12);
        model.add('nodes', { name: `N${n}`, mesh, translation: numbers(3), rotation: turn(), scale });
        (n < 3 ? model.json.scenes[n % 2].nodes : (model.json.nodes[pick(n)].children ??= [])).push(n);
        if (!pick(8)) model.clip(`C${n}`, { node: n, path: 'rotation' }, [...turn(), ...turn()], 'VEC4');
    }
    return model;
}

// A root for each of `nodes`, with a triangle of its own.
function row(nodes, primitive) {
    const model = new Model();
    nodes.forEach((node, i) => model.root({ mesh: model.mesh(undefined, triangle(i), primitive), ...node }));
    return model;
}

test('random hierarchies draw the same triangles with fewer calls, and merge no further', async () => {
    for (const seed of [1, 2, 3, 4]) {
        const model = randomModel(seed);
        const { asset } = await bake(model, '--merge');
        assertSameWorld(asset, model);
        assert.ok(drawCalls(asset) < drawCalls(model));
        assert.deepEqual(asset.names('nodes').slice(0, 50), Asset.of(model).names('nodes'));
        assert.equal(new Set(asset.json.nodes.flatMap(({ mesh }) => mesh ?? [])).size, asset.json.meshes.length);
        assert.equal((await bake(asset.bytes, '--merge')).report.merge.primitivesAfter, 0);
    }
});

test('nodes that a game or a pass looks for keep their meshes', async () => {
    const held = ['Door', 'Skipped', 'UCX_Wall', 'SOCKET_Gun', 'Rock_LOD0', 'Rock_LOD1'].map((name) => ({ name }));
    const model = row([...held, { extras: { id: 1 } }, {}, {}]);
    model.mesh('Spare', triangle(20));
    const { asset, report } = await bake(model, '--merge', '--keep', 'Door', '--skip', 'Skipped');
    const drawing = asset.json.nodes.map(({ mesh }) => mesh !== undefined);
    assert.deepEqual(drawing, [...Array(7).fill(true), false, false, true]);
    assert.deepEqual(report.merge, { primitivesBefore: 2, primitivesAfter: 1 });
    assert.ok(asset.named('meshes', 'Spare'));
    diagnostic(report, 'MERGE_SKIPPED');
});

test("a socket's mesh merges and leaves an empty node, and what hangs from a socket stays below it", async () => {
    const model = row([{ name: 'Wall' }, { name: 'wire1', translation: [1, 2, 3] }]);
    const part = (name, z) => model.add('nodes', { name, mesh: model.mesh(undefined, triangle(z)) });
    const pivot = model.add('nodes', { children: [part('wire2_Plastic_0', 2)], translation: [0, 1, 0] });
    model.root({ name: 'wire2', children: [pivot], translation: [4, 0, 0] });
    model.root({ name: 'gun_socket', children: [part('Stock', 3), part('Barrel', 4)], translation: [0, 0, 7] });
    const { asset, report } = await bake(model, '--merge', '--prune');
    assertSameWorld(asset, model);
    assert.equal(drawCalls(asset), 2);
    assert.deepEqual(asset.named('nodes', 'wire1'), { name: 'wire1', translation: [1, 2, 3] });
    assert.deepEqual(asset.named('nodes', 'wire2_Plastic_0'), { name: 'wire2_Plastic_0' });
    assert.deepEqual(
        asset.named('nodes', 'gun_socket').children.map((child) => asset.json.nodes[child].name),
        ['Merged2'],
    );
    assert.deepEqual(
        report.mergedNodes.map(({ name, into }) => `${name} ${into}`),
        ['Wall Merged1', 'wire1 Merged1', 'wire2_Plastic_0 Merged1', 'Stock Merged2', 'Barrel Merged2'],
    );
    assert.deepEqual((await bake(asset.bytes, '--merge', '--prune')).asset.bytes, asset.bytes);
});

test('large repeated shapes, scaled volumes and files with unknown extensions stay', async () => {
    const repeated = new Model();
    for (const x of [0, 3]) repeated.root({ mesh: repeated.mesh(undefined, sphere(12)), translation: [x, 0, 0] });
    const glass = row([{}, { scale: [2, 2, 2] }], { material: 0 });
    glass.use('KHR_materials_volume');
    glass.add('materials', { extensions: { KHR_materials_volume: { thicknessFactor: 1 } } });
    const unknown = row([{}, {}]);
    unknown.use('ACME_doors');
    unknown.json.extensions = { ACME_doors: { node: 1 } };
    for (const model of [repeated, glass, unknown]) {
        const { asset, report } = await bake(model, '--merge');
        assert.equal(drawCalls(asset), 2);
        diagnostic(report, 'MERGE_SKIPPED');
    }
});

test('a second bake merges nothing that later passes made mergeable', async () => {
    const repeated = new Model();
    const mesh = repeated.mesh(undefined, sphere(12));
    for (const x of [0, 3, 6]) repeated.root({ mesh, translation: [x, 0, 0] });
    const unweldedCopies = new Model();
    for (const x of [0, 3]) unweldedCopies.root({ mesh: unweldedCopies.mesh(undefined, unwelded(sphere(4))), translation: [x, 0, 0] });
    const mixed = new Model();
    const primitives = [triangle(0), { ...triangle(1), TEXCOORD_0: [0, 0, 1, 0, 0, 1] }];
    mixed.root({ mesh: mixed.add('meshes', { primitives: primitives.map((shape) => mixed.primitive(shape)) }) });
    for (const model of [repeated, unweldedCopies, mixed]) {
        const options = ['--prune', '--merge', '--lightmap-uv', '--lightmap-size', '256'];
        const { asset } = await bake(model, ...options);
        assert.equal(drawCalls(asset), drawCalls(model));
        const again = (await bake(asset.bytes, ...options)).asset;
        assert.deepEqual(again.json, asset.json);
        assert.ok(again.bytes.equals(asset.bytes));
    }
    assert.equal((await bake(repeated, '--merge')).asset.json.meshes[0].extras, undefined);
});

test('parts far from the origin and from each other keep their precision', async () => {
    const model = row([6e6, 6e6, -3e6, -3e6].map((x, i) => ({ translation: [x + i * 0.123, 0, 0] })));
    const { asset } = await bake(model, '--merge');
    assert.equal(drawCalls(asset), 2);
    assertSameWorld(asset, model, 1e-6);
});

test('quantised positions merge with floats', async () => {
    const model = row([{ scale: [0.01, 0.01, 0.01] }, {}]);
    model.require('KHR_mesh_quantization');
    const bufferView = model.view(Int16Array.of(0, 0, 0, 0, 300, 0, 0, 0, 0, -200, 0, 0), { byteStride: 8 });
    const stored = { bufferView, componentType: 5122, count: 3, type: 'VEC3', min: [0, -200, 0], max: [300, 0, 0] };
    model.json.meshes[0].primitives[0].attributes.POSITION = model.add('accessors', stored);
    const { asset } = await bake(model, '--merge');
    assert.equal(drawCalls(asset), 1);
    assertSameWorld(asset, model);
});

test('the primitives of a morphed mesh join unless extras tell them apart', async () => {
    const model = new Model();
    const primitives = [{}, {}, { extras: { id: 1 } }].map((properties, i) => {
        const targets = [{ POSITION: model.bounded(triangle(i + 5).POSITION, 'VEC3') }];
        return model.primitive(triangle(i), { targets, ...properties });
    });
    model.root({ mesh: model.add('meshes', { primitives }) });
    const { asset } = await bake(model, '--merge');
    const [a, b, c] = Asset.of(model).geometry()[0];
    assert.deepEqual(asset.geometry(), [[[...a, ...b].sort(), c]]);
});

// Node 0 and its two children, beside two other roots. Each draws a triangle.
function family(properties) {
    const model = row([{ name: 'Held', translation: [1, 2, 3], children: [3, 4], ...properties }, {}, {}]);
    for (const i of [3, 4]) model.add('nodes', { mesh: model.mesh(undefined, triangle(i)), translation: [0, i, 0] });
    return model;
}

// The held node draws what it drew, its children's triangles stay below it, and the other roots' stay outside.
async function bakeFamily(model) {
    const { asset, report } = await bake(model, '--merge', '--prune');
    const held = asset.named('nodes', 'Held');
    assertSameWorld(asset, model);
    assert.equal(drawCalls(asset), 3);
    assert.deepEqual(asset.geometry()[held.mesh], Asset.of(model).geometry()[0]);
    const below = held.children.flatMap((child) => asset.geometry()[asset.json.nodes[child].mesh] ?? []);
    assert.deepEqual(
        below.map(({ length }) => length),
        [2],
    );
    diagnostic(report, 'MERGE_SKIPPED');
    return { asset, held };
}

test('a node that a pointer animates keeps its mesh and what hangs from it', async () => {
    const model = family();
    model.use('KHR_animation_pointer');
    const extensions = { KHR_animation_pointer: { pointer: '/nodes/0/translation' } };
    model.clip('Slide', { path: 'pointer', extensions }, [1, 2, 3, 4, 5, 6], 'VEC3');
    const { asset, held } = await bakeFamily(model);
    const { pointer } = asset.json.animations[0].channels[0].target.extensions.KHR_animation_pointer;
    assert.equal(pointer, `/nodes/${asset.json.nodes.indexOf(held)}/translation`);
});

test('what a node hides stays hidden', async () => {
    const extensions = { KHR_node_visibility: { visible: false } };
    const model = family({ extensions });
    model.use('KHR_node_visibility');
    assert.deepEqual((await bakeFamily(model)).held.extensions, extensions);
});

test('an instanced node keeps its mesh, and its children are not instanced', async () => {
    const model = family();
    model.use('EXT_mesh_gpu_instancing');
    const attributes = { TRANSLATION: model.accessor([0, 0, 0, 5, 0, 0], 'VEC3') };
    model.json.nodes[0].extensions = { EXT_mesh_gpu_instancing: { attributes } };
    const { asset, held } = await bakeFamily(model);
    assert.deepEqual(
        asset.json.nodes.filter(({ extensions }) => extensions),
        [held],
    );
    const { TRANSLATION } = held.extensions.EXT_mesh_gpu_instancing.attributes;
    assert.deepEqual(asset.elements(TRANSLATION).flat(), [0, 0, 0, 5, 0, 0]);
});

test('skinned nodes and joints keep their meshes', async () => {
    const model = family();
    const skin = model.add('skins', { joints: [0] });
    for (const i of [5, 6]) {
        const mesh = model.mesh(undefined, triangle(i));
        const joints = { bufferView: model.view(new Uint8Array(12)), componentType: 5121, count: 3, type: 'VEC4' };
        Object.assign(model.json.meshes[mesh].primitives[0].attributes, {
            JOINTS_0: model.add('accessors', joints),
            WEIGHTS_0: model.accessor(
                range(3).flatMap(() => [1, 0, 0, 0]),
                'VEC4',
            ),
        });
        model.root({ mesh, skin });
    }
    const { asset } = await bake(model, '--merge', '--prune');
    assertSameWorld(asset, model);
    assert.equal(drawCalls(asset), 5);
    assert.equal(asset.json.nodes.filter((node) => 'skin' in node && 'mesh' in node).length, 2);
    const joint = asset.json.nodes[asset.json.skins[0].joints[0]];
    assert.deepEqual([joint.name, 'mesh' in joint, joint.children.length], ['Held', true, 1]);
});

test('with --resample, a node whose tracks never leave the rest pose merges', async () => {
    const model = row([{ translation: [1, 2, 3] }, {}, {}]);
    model.clip('Still', { node: 0, path: 'translation' }, [1, 2, 3, 1, 2, 3], 'VEC3');
    const [clip] = model.json.animations;
    clip.samplers.push({ input: clip.samplers[0].input, output: model.accessor([0, 0, 0, 0, 1, 0], 'VEC3') });
    clip.channels.push({ sampler: 1, target: { node: 2, path: 'translation' } });
    assert.equal(drawCalls((await bake(model, '--merge')).asset), 3);
    assert.equal(drawCalls((await bake(model, '--merge', '--resample')).asset), 2);
    assert.equal((await bake(model, '--resample', '--prune')).report.prune.accessors, 0);
});

test('--prune removes the nodes that merging emptied, and the nameless groups that held them', async () => {
    const model = row([{ name: 'A' }, { name: 'B' }]);
    const child = model.add('nodes', { name: 'C', mesh: model.mesh(undefined, triangle(2)) });
    model.root({ children: [child] });
    const { asset } = await bake(model, '--merge', '--prune');
    assertSameWorld(asset, model);
    assert.deepEqual(asset.names('nodes'), ['Merged1']);
});
