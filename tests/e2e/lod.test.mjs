// --lod, in the msft layout.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Mode, Model, modelOf } from './support/builder.mjs';
import { bake, diagnostic } from './support/command.mjs';
import { facesOf, placed } from './support/levels.mjs';
import { Asset, range } from './support/reader.mjs';
import { addSkin } from './support/samples.mjs';
import { skinned, sphere, terrain } from './support/shapes.mjs';

const BALL = sphere(32);
const BALL_TRIANGLES = BALL.indices.length / 3;
const LOD = ['--lod', '0.5,0.2'];

const levelNames = (name) => range(3).map((level) => `${name}_LOD${level}`);
const levels = (asset, name = 'Thing') => levelNames(name).map((level) => asset.named('nodes', level));
const withLevels = (asset) => asset.names('nodes').flatMap((name) => name.match(/^(.*)_LOD1$/)?.[1] ?? []);
const animated = (asset, clip) => asset.named('animations', clip).channels.map(({ target }) => target);

test('a node keeps its name, transform and children, and hands its mesh to a chain', async () => {
    const model = modelOf(BALL);
    const own = { translation: [1, 2, 3], scale: [2, 2, 2], extras: { health: 5 } };
    Object.assign(model.json.nodes[0], own, { children: [model.add('nodes', { name: 'Socket' })] });
    const { asset } = await bake(model, ...LOD);
    const names = (indices) => indices.map((index) => asset.json.nodes[index].name);
    const { children, ...holder } = asset.json.nodes[0];
    assert.deepEqual(holder, { name: 'Thing', ...own });
    assert.deepEqual(names(children).sort(), ['Socket', 'Thing_LOD0']);
    assert.deepEqual(asset.names('nodes'), ['Thing', 'Socket', ...levelNames('Thing')]);
    assert.deepEqual(asset.json.scenes, model.json.scenes);

    const [first] = levels(asset);
    assert.deepEqual(names(first.extensions.MSFT_lod.ids), ['Thing_LOD1', 'Thing_LOD2']);
    const coverage = first.extras.MSFT_screencoverage;
    assert.equal(coverage.length, 3);
    assert.ok(
        coverage[0] <= 1 && coverage[0] > coverage[1] && coverage[1] > coverage[2] && coverage[2] >= 0,
        `${coverage}`,
    );
    for (const level of levels(asset)) {
        for (const key of ['translation', 'rotation', 'scale', 'matrix', 'children']) assert.ok(!(key in level), key);
    }
    assert.deepEqual(asset.json.extensionsUsed, ['MSFT_lod']);
    assert.equal(asset.json.extensionsRequired, undefined);
});

// By the divergence theorem; negative when the triangles face inwards.
function volume(asset, primitive) {
    const positions = asset.elements(primitive.attributes.POSITION);
    const corners = asset.indices(primitive).map((index) => positions[index]);
    const sixfold = range(corners.length / 3).map((i) => {
        const [a, b, c] = corners.slice(3 * i, 3 * i + 3);
        return (
            a[0] * (b[1] * c[2] - b[2] * c[1]) + a[1] * (b[2] * c[0] - b[0] * c[2]) + a[2] * (b[0] * c[1] - b[1] * c[0])
        );
    });
    return sixfold.reduce((sum, part) => sum + part) / 6;
}

test('levels reach their ratios, keep the shape and the material, and are reported', async () => {
    const model = modelOf(BALL, { material: 0 });
    model.add('materials', { name: 'Paint' });
    const { asset, report } = await bake(model, ...LOD);
    assert.deepEqual(asset.triangles(asset.primitive('Thing_LOD0')), Asset.of(model).geometry()[0][0]);
    for (const [level, ratio] of [
        [1, 0.5],
        [2, 0.2],
    ]) {
        const primitive = asset.primitive(`Thing_LOD${level}`);
        const indices = asset.indices(primitive);
        const reached = indices.length / 3 / BALL_TRIANGLES;
        assert.ok(reached <= ratio + 0.001 && reached > 0.9 * ratio, `level ${level} has ${reached}`);
        assert.ok(Math.abs(volume(asset, primitive) / ((4 / 3) * Math.PI) - 1) < 0.05);
        assert.equal(primitive.material, 0);
        assert.deepEqual(Object.keys(primitive.attributes).sort(), ['NORMAL', 'POSITION']);

        const row = report.lods.find((entry) => entry.level === level);
        assert.deepEqual([row.mesh, row.name, row.triangles], [0, 'Thing', indices.length / 3]);
        assert.ok(Math.abs(row.ratio - reached) < 0.005 && row.error > 0 && row.error < 0.1, JSON.stringify(row));
    }
});

test('an animated node keeps its animation, so levels follow it', async () => {
    const model = modelOf(BALL);
    model.clip('Hop', { node: 0, path: 'translation' }, [0, 0, 0, 0, 1, 0], 'VEC3');
    const { asset } = await bake(model, ...LOD);
    assert.deepEqual(animated(asset, 'Hop'), [{ node: 0, path: 'translation' }]);
    assert.deepEqual(asset.json.nodes[0].children, [asset.names('nodes').indexOf('Thing_LOD0')]);
});

test('every level of a skinned node has the skin, and its vertices their weights', async () => {
    const model = modelOf(skinned(BALL));
    model.json.nodes[0].skin = addSkin(model);
    const { asset } = await bake(model, ...LOD);
    assert.equal(asset.json.nodes[0].skin, undefined);
    assert.deepEqual(
        levels(asset).map(({ skin }) => skin),
        [0, 0, 0],
    );
    assert.deepEqual(
        asset.json.skins[0].joints.map((joint) => asset.names('nodes')[joint]),
        ['Hip', 'Tip'],
    );
    const { POSITION, JOINTS_0 } = asset.primitive('Thing_LOD2').attributes;
    const joints = asset.elements(JOINTS_0);
    asset.elements(POSITION).forEach(([, y], i) => Math.abs(y) > 0.1 && assert.equal(joints[i][0], y < 0 ? 0 : 1));
});

function morphedBall() {
    const model = new Model();
    model.object('Thing', BALL, { targets: [{ POSITION: model.bounded(BALL.POSITION, 'VEC3') }] });
    Object.assign(model.json.meshes[0], { weights: [0.25], extras: { targetNames: ['Swell'] } });
    model.json.nodes[0].weights = [0.75];
    return model;
}

test('every level of a morphed node has the targets, the weights and their animation', async () => {
    const model = morphedBall();
    model.clip('Breathe', { node: 0, path: 'weights' }, [0, 0.5], 'SCALAR');
    const { asset } = await bake(model, ...LOD);
    assert.equal(asset.json.nodes[0].weights, undefined);
    for (const { mesh, weights } of levels(asset)) {
        const {
            primitives: [{ attributes, targets }],
            ...rest
        } = asset.json.meshes[mesh];
        assert.deepEqual([weights, rest.weights, rest.extras.targetNames], [[0.75], [0.25], ['Swell']]);
        assert.deepEqual(asset.values(targets[0].POSITION), asset.values(attributes.POSITION));
    }
    const targets = animated(asset, 'Breathe').map(({ node, path }) => `${asset.names('nodes')[node]} ${path}`);
    assert.deepEqual(
        targets.sort(),
        levelNames('Thing').map((name) => `${name} weights`),
    );
});

test('weights animated through KHR_animation_pointer reach every level', async () => {
    const model = morphedBall();
    model.use('KHR_animation_pointer');
    const extensions = { KHR_animation_pointer: { pointer: '/nodes/0/weights' } };
    model.clip('Breathe', { path: 'pointer', extensions }, [0, 0.5], 'SCALAR');
    const { asset } = await bake(model, ...LOD);
    assert.deepEqual(
        animated(asset, 'Breathe')
            .map((target) => target.extensions.KHR_animation_pointer.pointer)
            .sort(),
        levelNames('Thing').map((name) => `/nodes/${asset.names('nodes').indexOf(name)}/weights`),
    );
});

test('every level of an instanced node has the instances; a light stays on the node', async () => {
    const model = modelOf(BALL);
    model.use('EXT_mesh_gpu_instancing', 'KHR_lights_punctual');
    model.json.extensions = { KHR_lights_punctual: { lights: [{ type: 'point' }] } };
    const attributes = { TRANSLATION: model.accessor([0, 0, 0, 5, 0, 0], 'VEC3') };
    model.json.nodes[0].extensions = { EXT_mesh_gpu_instancing: { attributes }, KHR_lights_punctual: { light: 0 } };
    const { asset } = await bake(model, ...LOD);
    assert.deepEqual(asset.json.nodes[0].extensions, { KHR_lights_punctual: { light: 0 } });
    for (const { extensions } of levels(asset)) {
        assert.deepEqual(asset.values(extensions.EXT_mesh_gpu_instancing.attributes.TRANSLATION), [0, 0, 0, 5, 0, 0]);
        assert.equal(extensions.KHR_lights_punctual, undefined);
    }
});

test('three nodes that share a mesh share its levels', async () => {
    const model = modelOf(BALL);
    for (const name of ['Second', 'Third']) model.root({ name, mesh: 0 });
    const { asset } = await bake(model, ...LOD);
    assert.equal(asset.json.meshes.length, 3);
    for (const name of ['Thing', 'Second', 'Third']) {
        assert.deepEqual(
            levels(asset, name).map(({ mesh }) => mesh),
            [0, 1, 2],
        );
    }
});

test('points and lines are whole in every level', async () => {
    const model = modelOf(BALL);
    const others = [Mode.POINTS, Mode.LINE_STRIP].map((mode) => model.primitive({ POSITION: range(30) }, { mode }));
    model.json.meshes[0].primitives.push(...others);
    const { asset } = await bake(model, ...LOD);
    for (const { mesh } of levels(asset)) {
        assert.deepEqual(asset.geometry()[mesh].slice(1), Asset.of(model).geometry()[0].slice(1));
    }
});

test('levels are made with --no-optimize too, and level 0 stays as read', async () => {
    const { asset } = await bake(modelOf(BALL), ...LOD, '--no-optimize');
    assert.deepEqual(asset.indices(asset.primitive('Thing_LOD0')), BALL.indices);
    assert.ok(asset.indices(asset.primitive('Thing_LOD2')).length <= 0.201 * BALL.indices.length);
});

test('a second run adds nothing', async () => {
    const options = [...LOD, '--lod-min-triangles', '10'];
    const first = (await bake(modelOf(BALL), ...options)).asset;
    const { asset, report } = await bake(first.bytes, ...options);
    assert.deepEqual(asset.json.nodes, first.json.nodes);
    assert.deepEqual(asset.geometry(), first.geometry());
    diagnostic(report, 'LOD_SKIPPED');
});

for (const names of [
    ['Rock_LOD0', 'Rock_LOD1'],
    ['rock_lod0', 'rock_Lod1'],
    ['Rock', 'Rock_LOD1'],
]) {
    test(`the siblings ${names.join(' and ')} already are levels`, async () => {
        const model = new Model();
        const children = names.map((name, i) => model.add('nodes', { name, mesh: model.mesh(name, sphere(32 - i)) }));
        model.root({ name: 'Group', children });
        assert.deepEqual((await bake(model, ...LOD)).asset.json.nodes, model.json.nodes);
    });
}

test('an asset that draws under 2000 triangles gets no levels, unless --lod-min-triangles says otherwise', async () => {
    const under = modelOf(terrain(27, 37));
    under.root({ name: 'UCX_Thing', mesh: 0 });
    const { asset, report } = await bake(under, ...LOD);
    assert.deepEqual(asset.json.nodes, under.json.nodes);
    assert.match(JSON.stringify(report.diagnostics), /the asset draws fewer triangles than --lod-min-triangles/);
    assert.deepEqual(withLevels((await bake(under, ...LOD, '--lod-min-triangles', '1998')).asset), ['Thing']);
    const exactly = modelOf(terrain(25, 40));
    assert.deepEqual(withLevels((await bake(exactly, ...LOD)).asset), ['Thing']);
    assert.deepEqual(withLevels((await bake(exactly, ...LOD, '--lod-min-triangles', '2001')).asset), []);
});

test('small meshes get levels when the asset draws enough triangles, and a tiny one is not tried', async () => {
    const model = modelOf(sphere(12));
    const copies = range(3).map((i) => `Copy${i}`);
    for (const [i, name] of copies.entries()) model.root({ name, mesh: 0, translation: [3 * i + 3, 0, 0] });
    model.object('Tiny', terrain(2, 3));
    const { asset, report } = await bake(model, '--lod', '0.5', '--lod-error', '0.1');
    assert.deepEqual(withLevels(asset), ['Thing', ...copies]);
    assert.match(diagnostic(report, 'LOD_SKIPPED').message, /^1 node .*too few triangles/);
});

test('the stalls of many meshes are summed up', async () => {
    const model = new Model();
    for (const i of range(30)) model.object(`Ball${i}`, sphere(i === 17 ? 14 : 10));
    const { report } = await bake(model, '--lod', '0.2', '--lod-error', '0.00001');
    const notes = report.diagnostics.filter(({ code }) => code === 'KILN_LOD_STALLED');
    assert.equal(notes.length, 5);
    assert.match(JSON.stringify(notes[0]), /Ball17/);
    assert.match(notes[4].message, /also stalls on 26 smaller meshes/);
});

test('--skip and the names of collision meshes keep nodes out', async () => {
    const model = modelOf(BALL);
    const skipped = ['UCX_Thing', 'Wall-colonly', 'Rock-convcolonly', 'Hero_Face', 'Sky'];
    for (const name of skipped) model.root({ name, mesh: 0 });
    assert.deepEqual(withLevels((await bake(model, ...LOD)).asset), ['Thing', 'Hero_Face', 'Sky']);
    const { asset } = await bake(model, ...LOD, '--skip', 'Hero_*', '--skip', 'S?y');
    assert.deepEqual(withLevels(asset), ['Thing']);
    for (const name of skipped) assert.deepEqual(asset.named('nodes', name), { name, mesh: 0 });
});

test('a ratio that cannot be reached is a note', async () => {
    const { report } = await bake(modelOf(BALL), '--lod', '0.05', '--lod-error', '0.0001');
    assert.equal(diagnostic(report, 'LOD_STALLED').severity, 'note');
});

test('a level that starts from a stalled one gives the same reason', async () => {
    const { report } = await bake(modelOf(BALL), '--lod', '0.1,0.05,0.02', '--lod-error', '0.0001');
    const notes = report.diagnostics.filter(({ code }) => code === 'KILN_LOD_STALLED');
    assert.equal(notes.length, 3);
    for (const { message } of notes) assert.match(message, /would pass --lod-error/);
});

test('--lod-importance warns of an attribute that no mesh has', async () => {
    const model = modelOf({ ...BALL, _PAINT: range(BALL.POSITION.length / 3).fill(0) });
    const { report } = await bake(model, ...LOD, '--lod-importance', '_PIANT');
    assert.equal(diagnostic(report, 'LOD_IMPORTANCE_MISSING').severity, 'warning');
    const painted = await bake(model, ...LOD, '--prune', '--merge', '--lod-importance', '_PAINT');
    assert.doesNotMatch(JSON.stringify(painted.report.diagnostics), /IMPORTANCE/);
});

test('--lod auto gives levels to a model of many small meshes', async () => {
    const model = new Model();
    for (let i = 0; i < 20; i++) model.object(`Bead${i}`, placed(sphere(6), 1 + i / 100, [3 * i, 0, 0]));
    const { asset } = await bake(model, '--lod', 'auto');
    assert.equal(facesOf(asset, 'Bead7_LOD0').length, 120);
    assert.ok(facesOf(asset, 'Bead7_LOD1').length <= 66);
});

test('a morph target that enlarges a curved mesh does not stall it far below --lod-error', async () => {
    const ball = sphere(24);
    const model = new Model();
    model.object('Thing', ball, { targets: [{ POSITION: model.bounded(ball.POSITION, 'VEC3') }] });
    const { asset } = await bake(model, '--lod', '0.4');
    assert.ok(asset.named('nodes', 'Thing_LOD1').extras.kiln.lod.ratio < 0.42);
});
