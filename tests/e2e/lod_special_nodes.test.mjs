// Levels of detail leave lights, cameras, colliders and the nodes that extensions name working.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Matrix4, Quaternion, Vector3 } from 'three';
import { Model, modelOf } from './support/builder.mjs';
import { Folder, bake, diagnostic } from './support/command.mjs';
import { facesOf, levelsOf } from './support/levels.mjs';
import { Asset, range } from './support/reader.mjs';
import { quad, sphere } from './support/shapes.mjs';
import { validationErrors } from './support/validator.mjs';

const BALL = sphere(24);
const TRIANGLES = BALL.indices.length / 3;
const LOD = ['--lod', '0.5,0.2'];
const FILES = [...LOD, '--lod-style', 'files'];
const ONE_FILE = ['msft', 'names'].flatMap((style) =>
    ['node', 'asset'].map((scope) => ['--lod-style', style, '--lod-scope', scope]),
);
const HINT = /\$col|[-_](col|colonly|rigid|noimp)[\d_. ]*$|^(UCX|SOCKET)_/i;
const LIGHT = { KHR_lights_punctual: { light: 0 } };

const indexOf = ({ json }, name) => json.nodes.findIndex((node) => node.name === name);
const hintsOf = ({ json }) => [...json.nodes, ...json.meshes].map(({ name }) => name).filter((name) => HINT.test(name));

// The node and those above it, from the top down.
function lineage({ json }, index) {
    const parent = json.nodes.findIndex(({ children }) => children?.includes(index));
    return parent < 0 ? [index] : [...lineage({ json }, parent), index];
}

// Where the node is at the end of the clips.
function finalMatrix(asset, index) {
    const channels = (asset.json.animations ?? []).flatMap(({ channels, samplers }) =>
        channels.map(({ target, sampler }) => ({ ...target, last: asset.elements(samplers[sampler].output).at(-1) })),
    );
    const matrices = lineage(asset, index).map((node) => {
        const value = (path, rest) =>
            channels.find((channel) => channel.node === node && channel.path === path)?.last ??
            asset.json.nodes[node][path] ??
            rest;
        return new Matrix4().compose(
            new Vector3(...value('translation', [0, 0, 0])),
            new Quaternion(...value('rotation', [0, 0, 0, 1])),
            new Vector3(...value('scale', [1, 1, 1])),
        );
    });
    return matrices.reduce((above, own) => above.multiply(own)).elements;
}

// A lamp whose arm swings, and carries the shade and a bulb that flickers.
function lamp() {
    const model = new Model();
    model.use('KHR_lights_punctual', 'KHR_animation_pointer');
    model.json.extensions = { KHR_lights_punctual: { lights: [{ type: 'point' }] } };
    const camera = model.add('cameras', { type: 'perspective', perspective: { yfov: 1, znear: 0.1 } });
    const add = (node) => model.add('nodes', node);
    const bulb = add({ name: 'Bulb', translation: [0, 1, 0], extensions: LIGHT });
    const shade = add({ name: 'Shade', mesh: model.mesh('Shade', BALL), scale: [2, 2, 2], children: [bulb] });
    const arm = add({ name: 'Arm', children: [shade, add({ name: 'SOCKET_Hook' })] });
    const hull = add({ name: 'hull-colonly', mesh: model.mesh('Hull', BALL) });
    const box = add({ name: 'UCX_Crate', mesh: model.mesh('Box', quad()) });
    model.root({ name: 'Lamp', translation: [5, 0, 0], children: [arm, hull, box, add({ name: 'Eye', camera })] });
    model.clip('Swing', { node: arm, path: 'rotation' }, [0, 0, 0, 1, 0, 0, 1, 0], 'VEC4');
    for (const pointer of ['/extensions/KHR_lights_punctual/lights/0/intensity', '/cameras/0/perspective/yfov']) {
        model.clip(pointer, { path: 'pointer', extensions: { KHR_animation_pointer: { pointer } } }, [1, 2], 'SCALAR');
    }
    return model;
}

for (const layout of ONE_FILE) {
    test(`lights, cameras and colliders exist once, outside every level, under ${layout.join(' ')}`, async () => {
        const before = Asset.of(lamp());
        const { asset, report } = await bake(before.bytes, ...LOD, ...layout);
        assert.deepEqual([report.lods.length, hintsOf(asset)], [2, hintsOf(before)]);
        const { nodes, scenes } = asset.json;
        assert.equal(nodes.filter(({ extensions }) => extensions?.KHR_lights_punctual).length, 1);
        assert.equal(nodes.filter(({ camera }) => camera !== undefined).length, 1);
        assert.equal(levelsOf(asset, layout.includes('asset') ? 'Asset' : 'Shade').length, 3);
        for (const name of ['Bulb', 'Eye', 'hull-colonly', 'UCX_Crate', 'SOCKET_Hook']) {
            const above = lineage(asset, indexOf(asset, name));
            assert.ok(scenes[0].nodes.includes(above[0]), name);
            assert.ok(!above.some((node) => nodes[node].extras?.kiln?.lod), name);
            assert.deepEqual(finalMatrix(asset, above.at(-1)), finalMatrix(before, indexOf(before, name)), name);
        }
        assert.equal(facesOf(asset, 'hull-colonly').length, TRIANGLES);
    });
}

test('lights, cameras, colliders and hints are only in the file of level 0', async () => {
    const model = lamp();
    model.object('Body-col', BALL);
    model.root({ name: 'Guide-noimp', children: [model.add('nodes', { name: 'Ruler', mesh: 0 })] });
    const folder = new Folder({ 'in.glb': model });
    const { asset: full } = await folder.bake('in.glb', FILES, 'x.glb');
    assert.deepEqual([full.json.nodes, full.json.animations.length], [model.json.nodes, 3]);
    for (const [level, ratio] of [0.5, 0.2].entries()) {
        const asset = Asset.read(folder.path(`x_LOD${level + 1}.glb`));
        const { nodes, cameras, extensions, animations } = asset.json;
        assert.deepEqual(await validationErrors(asset), []);
        assert.deepEqual([hintsOf(asset), cameras, extensions], [[], undefined, undefined]);
        assert.deepEqual([nodes.length, animations.map(({ name }) => name)], [model.json.nodes.length, ['Swing']]);
        const drawn = nodes.filter(({ mesh }) => mesh !== undefined).map(({ name }) => name);
        assert.deepEqual(drawn, ['Shade', 'Body']);
        for (const name of drawn) assert.ok(Math.abs(facesOf(asset, name).length / TRIANGLES - ratio) < 0.01);
    }
});

test('a physics body and the mesh of its shape are only in the file of level 0', async () => {
    const model = modelOf(BALL);
    model.use('OMI_physics_body', 'OMI_physics_shape');
    const shapes = [{ type: 'trimesh', trimesh: { mesh: model.mesh('Hull', quad()) } }];
    model.json.extensions = { OMI_physics_shape: { shapes } };
    model.json.nodes[0].extensions = { OMI_physics_body: { collider: { shape: 0 } } };
    const folder = new Folder({ 'in.glb': model });
    const { asset } = await folder.bake('in.glb', FILES, 'x.glb');
    assert.deepEqual([asset.json.nodes, asset.json.extensions], [model.json.nodes, model.json.extensions]);
    const { nodes, meshes, extensions, extensionsUsed } = Asset.read(folder.path('x_LOD1.glb')).json;
    assert.deepEqual([nodes, meshes.length], [[{ name: 'Thing', mesh: 0 }], 1]);
    assert.deepEqual([extensions, extensionsUsed], [undefined, undefined]);
});

for (const layout of ONE_FILE) {
    test(`a hinted node keeps its mesh, and no level repeats the hint, under ${layout.join(' ')}`, async () => {
        const model = modelOf(BALL);
        const hinted = ['Body-col', 'Door$col frame', 'Wall_COL.001', 'crate-rigid', 'Rock', 'Far-col'];
        for (const name of hinted) model.object(name, BALL);
        model.json.nodes.at(-1).translation = [9, 0, 0];
        model.object('UCX_Rock_01', quad());
        const { asset } = await bake(model, ...LOD, ...layout);
        assert.deepEqual(hintsOf(asset).sort(), hintsOf(model).sort());
        for (const name of hinted) assert.equal(facesOf(asset, name).length, TRIANGLES, name);
        assert.equal(levelsOf(asset).length, 3);
        // A body moves away from its levels, and loaders disagree on the transform of a lower level.
        const chained = hinted.filter((name) => asset.named('nodes', name).extensions?.MSFT_lod.ids.length === 2);
        const still = ['Body-col', 'Door$col frame', 'Wall_COL.001', 'Rock'];
        assert.deepEqual(chained, layout.includes('msft') ? still : []);
    });
}

test('a node that an opaque extension may name keeps its mesh, and has levels where they can follow it', async () => {
    const model = modelOf(BALL);
    model.object('Face', BALL, { targets: [{ POSITION: model.bounded(BALL.POSITION, 'VEC3') }] });
    model.use('ACME_avatar');
    model.json.extensions = { ACME_avatar: { blink: { node: 1, index: 0 }, body: 0 } };
    const { asset, report } = await bake(model, '--preset', 'character');
    assert.deepEqual(asset.json.nodes[1], model.json.nodes[1]);
    assert.deepEqual([asset.json.nodes[0].mesh, asset.json.nodes[0].extensions.MSFT_lod.ids], [0, [2, 3]]);
    assert.match(diagnostic(report, 'LOD_SKIPPED').message, /that very node/);

    const folder = new Folder({ 'in.glb': model });
    await folder.bake('in.glb', FILES, 'x.glb');
    const level = Asset.read(folder.path('x_LOD1.glb'));
    assert.deepEqual([level.json.extensions, indexOf(level, 'Face')], [model.json.extensions, 1]);
    assert.ok(facesOf(level, 'Face').length < 0.55 * TRIANGLES);
});

function singleRoot(hasMesh) {
    const model = new Model();
    model.use('GODOT_single_root');
    const targets = [{ POSITION: model.bounded(BALL.POSITION, 'VEC3') }];
    model.root({ name: 'Tree', children: [1], ...(hasMesh && { mesh: model.mesh('Crown', BALL, { targets }) }) });
    model.add('nodes', { name: 'Trunk', mesh: model.mesh('Trunk', BALL), translation: [0, -2, 0] });
    if (hasMesh) model.clip('Grow', { node: 0, path: 'weights' }, [0, 0.1], 'SCALAR');
    return model;
}

const IMPOSTOR = ['--impostor', 'cards', '--impostor-size', '16'];
for (const hasMesh of [false, true]) {
    test(`the root of GODOT_single_root stays node 0, ${hasMesh ? 'with' : 'without'} a mesh`, async () => {
        const folder = new Folder({ 'in.glb': singleRoot(hasMesh) });
        const styles = ['msft', 'names', 'files'].map((style) => ['--lod-style', style]);
        const layouts = [
            ...ONE_FILE.map((layout) => [...LOD, ...layout]),
            ...styles.flatMap((style) => [IMPOSTOR, [...LOD, ...IMPOSTOR]].map((more) => [...style, ...more])),
        ];
        for (const [i, layout] of layouts.entries()) {
            const { report } = await folder.bake('in.glb', [...layout, '--quantize'], `${i}/x.glb`);
            assert.equal(report.impostors?.length, layout.includes('--impostor') ? 1 : undefined);
            assert.ok(report.lods.length);
            for (const file of folder.files(`${i}`)) {
                const { scene, scenes, nodes, extensionsUsed, animations } = Asset.read(folder.path(file)).json;
                if (file.endsWith('/x.glb')) assert.ok(extensionsUsed.includes('GODOT_single_root'));
                if (!extensionsUsed?.includes('GODOT_single_root')) continue;
                assert.deepEqual([scene, scenes.map((each) => each.nodes), nodes[0].name], [0, [[0]], 'Tree'], file);
                assert.ok(!['translation', 'rotation', 'scale', 'matrix'].some((key) => key in nodes[0]));
                const crowns = range(nodes.length).filter((node) => /^Tree/.test(nodes[node].name));
                const morphed = crowns.filter((node) => 'mesh' in nodes[node] && !nodes[node].extras?.kiln.impostor);
                const animated = animations?.[0].channels.map(({ target }) => target.node) ?? [];
                assert.deepEqual(animated.sort(), morphed.sort());
            }
        }
    });
}

test('under the unity profile a node with GPU instances heads no chain', async () => {
    const model = modelOf(BALL);
    model.use('EXT_mesh_gpu_instancing');
    const attributes = { TRANSLATION: model.accessor([0, 0, 0, 3, 0, 0], 'VEC3') };
    model.root({ name: 'Rocks', mesh: 0, extensions: { EXT_mesh_gpu_instancing: { attributes } } });
    assert.equal(levelsOf((await bake(model, ...LOD)).asset, 'Rocks').length, 3);
    const { asset, report } = await bake(model, ...LOD, '--profile', 'unity');
    assert.deepEqual([levelsOf(asset).length, levelsOf(asset, 'Rocks')], [3, []]);
    assert.equal(facesOf(asset, 'Rocks').length, TRIANGLES);
    assert.match(diagnostic(report, 'LOD_SKIPPED').message, /GPU instances/);
});

test('under the unity profile a chain has at most eight levels, with level 0 and an impostor', async () => {
    const halves = range(8).map((i) => 0.5 ** (i + 1));
    const lengthOf = async (...options) => {
        const { asset } = await bake(modelOf(sphere(100)), '--lod-error', '1', ...options);
        const head = asset.json.nodes.find(({ extensions }) => extensions?.MSFT_lod);
        assert.equal(head.extras.MSFT_screencoverage.length, head.extensions.MSFT_lod.ids.length + 1);
        return head.extras.MSFT_screencoverage.length;
    };
    assert.equal(await lengthOf('--lod', `${halves}`), 9);
    for (const options of [[`${halves}`], ['auto'], [`${halves}`, ...IMPOSTOR]]) {
        assert.equal(await lengthOf('--profile', 'unity', '--lod', ...options), 8);
    }
});
