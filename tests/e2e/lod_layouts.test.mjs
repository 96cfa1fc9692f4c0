// --lod-style, --lod-scope and the switch points.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Model, modelOf } from './support/builder.mjs';
import { Folder, bake, diagnostic } from './support/command.mjs';
import { facesOf, levelsOf, noteOf } from './support/levels.mjs';
import { Asset, range } from './support/reader.mjs';
import { addSkin } from './support/samples.mjs';
import { quad, skinned, sphere, terrain } from './support/shapes.mjs';
import { validationErrors } from './support/validator.mjs';

const BALL = sphere(24);
const LOD = ['--lod', '0.5,0.2'];
const FILES = [...LOD, '--lod-style', 'files'];
const STYLES = ['msft', 'names', 'files'];

const namesOf = (asset, indices = []) => indices.map((index) => asset.json.nodes[index].name);
const childrenOf = (asset, name) => namesOf(asset, asset.named('nodes', name).children);
const coverageOf = (asset, name = 'Thing_LOD0') => asset.named('nodes', name).extras.MSFT_screencoverage;
const contentsOf = (folder, below) => folder.files(below).map((name) => [name.slice(below.length), folder.read(name)]);

// A body with a turning wheel, and a plate too small for levels.
function cart() {
    const model = new Model();
    const wheel = model.add('nodes', { name: 'Wheel', mesh: model.mesh('Wheel', BALL), translation: [2, 0, 0] });
    const plate = model.add('nodes', { name: 'Plate', mesh: model.mesh('Plate', quad()) });
    model.root({ name: 'Body', mesh: model.mesh('Body', terrain(32)), children: [wheel, plate] });
    model.json.scenes[0].name = 'Cart';
    model.clip('Drive', { node: wheel, path: 'rotation' }, [0, 0, 0, 1, 0, 0, 1, 0], 'VEC4');
    return model;
}

test('each level records its number, ratio, triangles and error', async () => {
    const { asset, report } = await bake(modelOf(BALL), ...LOD);
    assert.equal(levelsOf(asset).length, 3);
    levelsOf(asset).forEach((name, level) => {
        const { version, lod } = asset.named('nodes', name).extras.kiln;
        assert.deepEqual(Object.keys(lod), ['level', 'ratio', 'triangles', 'error']);
        assert.deepEqual([version, lod.level, lod.triangles], [1, level, facesOf(asset, name).length]);
        assert.ok(Math.abs(lod.ratio - lod.triangles / 2208) < 1e-6);
        assert.ok(level ? Math.abs(lod.error / report.lods[level - 1].error - 1) < 1e-3 : lod.error === 0);
    });
});

test('the names style makes the levels siblings, without an extension', async () => {
    const { asset } = await bake(modelOf(BALL), ...LOD, '--lod-style', 'names');
    assert.deepEqual(childrenOf(asset, 'Thing'), ['Thing_LOD0', 'Thing_LOD1', 'Thing_LOD2']);
    assert.deepEqual(
        [asset.json.extensionsUsed, asset.named('nodes', 'Thing_LOD0').extensions],
        [undefined, undefined],
    );
    assert.equal(coverageOf(asset).length, 3);
});

for (const suffix of ['glb', 'gltf']) {
    test(`the files style writes a whole .${suffix} for each level, with nodes as in the input`, async () => {
        const model = cart();
        const folder = new Folder({ 'in.glb': model });
        const { asset: full, report } = await folder.bake('in.glb', FILES, `x.${suffix}`);
        const names = ['x', 'x_LOD1', 'x_LOD2'].map((stem) => `${stem}.${suffix}`);
        assert.deepEqual(
            report.levelFiles.map(({ output }) => output),
            names,
        );
        assert.deepEqual([full.json.scenes, full.geometry()], [model.json.scenes, Asset.of(model).geometry()]);
        const withoutMeshes = ({ nodes }) => nodes.map(({ mesh, ...rest }) => rest);
        for (const [level, ratio] of [0.5, 0.2].map((ratio, i) => [i + 1, ratio])) {
            const asset = Asset.read(folder.path(names[level]));
            assert.deepEqual(await validationErrors(asset), []);
            assert.deepEqual(withoutMeshes(asset.json), withoutMeshes(model.json));
            assert.deepEqual(asset.names('meshes').sort(), ['Body', 'Plate', 'Wheel']);
            assert.deepEqual(asset.json.animations[0].channels, model.json.animations[0].channels);
            const { lod } = asset.json.scenes[0].extras.kiln;
            const triangles = asset.names('nodes').flatMap((name) => facesOf(asset, name)).length;
            assert.deepEqual([lod.level, lod.triangles, lod.coverage.length], [level, triangles, 3]);
            assert.ok(Math.abs(lod.ratio - ratio) < 0.01 && lod.error > 0);
            const wheel = asset.primitive('Wheel');
            assert.equal(asset.vertexCount(wheel), new Set(asset.indices(wheel)).size);
        }
    });
}

test('a pointer to the weights of a mesh reaches the mesh of each level file', async () => {
    const model = new Model();
    model.object('Thing', BALL, { targets: [{ POSITION: model.bounded(BALL.POSITION, 'VEC3') }] });
    model.json.meshes[0].weights = [0];
    model.use('KHR_animation_pointer');
    const extensions = { KHR_animation_pointer: { pointer: '/meshes/0/weights' } };
    model.clip('Breathe', { path: 'pointer', extensions }, [0, 0.5], 'SCALAR');
    const folder = new Folder({ 'in.glb': model });
    folder.reports(['bake', 'in.glb', '-o', 'x.glb', ...FILES], 0);
    for (const name of ['x.glb', 'x_LOD1.glb', 'x_LOD2.glb']) {
        const { meshes, animations } = Asset.read(folder.path(name)).json;
        assert.equal(meshes.length, 1);
        assert.deepEqual(animations[0].channels, model.json.animations[0].channels);
    }
});

test('levels that save too little of a whole file are neither written nor reported', () => {
    const model = modelOf(BALL);
    model.object('Ground', terrain(80));
    for (const layout of [FILES, [...LOD, '--lod-scope', 'asset']]) {
        const folder = new Folder({ 'in.glb': model });
        const [report] = folder.reports(['bake', 'in.glb', '-o', 'x.glb', ...layout, '--lod-skip', 'Ground'], 0);
        assert.deepEqual(folder.files(), ['in.glb', 'x.glb']);
        assert.deepEqual(Asset.read(folder.path('x.glb')).json.nodes, model.json.nodes);
        assert.match(diagnostic(report, 'LOD_STALLED').message, /whole asset is dropped/);
        assert.deepEqual(report.lods ?? [], []);
    }
});

for (const style of ['msft', 'names']) {
    test(`--lod-scope asset makes one animated chain in the ${style} style`, async () => {
        const { asset } = await bake(cart(), ...LOD, '--lod-scope', 'asset', '--lod-style', style);
        const chain = ['Cart_LOD0', 'Cart_LOD1', 'Cart_LOD2'];
        const listed = asset.json.nodes.flatMap(({ extensions }) => namesOf(asset, extensions?.MSFT_lod.ids));
        assert.deepEqual(namesOf(asset, asset.json.scenes[0].nodes), ['Cart']);
        assert.deepEqual(
            [childrenOf(asset, 'Cart'), listed],
            style === 'msft' ? [[chain[0]], chain.slice(1)] : [chain, []],
        );
        ['', '_LOD1', '_LOD2'].forEach((suffix, level) => {
            const [body, wheel, plate] = ['Body', 'Wheel', 'Plate'].map((name) => name + suffix);
            assert.deepEqual([childrenOf(asset, chain[level]), childrenOf(asset, body)], [[body], [wheel, plate]]);
            assert.deepEqual(asset.named('nodes', wheel).translation, [2, 0, 0]);
            assert.equal(asset.named('nodes', plate).mesh, asset.named('nodes', 'Plate').mesh);
            const triangles = [body, wheel, plate].flatMap((name) => facesOf(asset, name)).length;
            assert.equal(noteOf(asset, chain[level]).triangles, triangles);
            assert.ok(Math.abs(triangles / 4258 - [1, 0.5, 0.2][level]) < 0.01);
        });
        const [{ channels, samplers }] = asset.json.animations;
        assert.equal(samplers.length, 1);
        assert.deepEqual(
            channels.map(({ target }) => `${namesOf(asset, [target.node])} ${target.path}`),
            ['Wheel rotation', 'Wheel_LOD1 rotation', 'Wheel_LOD2 rotation'],
        );
    });
}

test('a skinned asset takes node scope, and says so', async () => {
    const model = modelOf(skinned(BALL));
    model.json.nodes[0].skin = addSkin(model);
    const { asset, report } = await bake(model, ...LOD, '--lod-scope', 'asset');
    assert.deepEqual(childrenOf(asset, 'Thing'), ['Thing_LOD0']);
    assert.match(diagnostic(report, 'LOD_SCOPE_CHANGED').message, /skin/);
});

test('a level switches where the error of the next is one pixel of 1080, and large things are culled later', async () => {
    const model = modelOf(BALL);
    model.root({ name: 'Dome', mesh: 0, scale: [6, 6, 6] });
    const { asset } = await bake(model, ...LOD);
    for (const [stem, size, cull] of [
        ['Thing', 2, 0.01],
        ['Dome', 12, 0.002],
    ]) {
        const coverage = coverageOf(asset, `${stem}_LOD0`);
        for (const level of [0, 1]) {
            const pixels = (noteOf(asset, `${stem}_LOD${level + 1}`).error / size) * coverage[level] * 1080;
            assert.ok(Math.abs(pixels - 1) < 0.05, `${pixels}`);
        }
        assert.deepEqual(coverage.slice(2), [cull]);
    }
});

test('derived switch points descend within 0..1, for levels without error and with much', async () => {
    const flat = { ...terrain(32), POSITION: terrain(32).POSITION.map((value, i) => (i % 3 === 2 ? 0 : value)) };
    for (const shape of [flat, BALL]) {
        const coverage = coverageOf((await bake(modelOf(shape), '--lod', '0.5,0.2,0.005', '--lod-error', '1')).asset);
        assert.ok(coverage.length === 4 && coverage[0] <= 1, `${coverage}`);
        assert.ok(coverage[0] > coverage[1] && coverage[1] > coverage[2], `${coverage}`);
        assert.ok(coverage[3] > 0 && coverage[3] <= coverage[2] / 2, `${coverage}`);
    }
});

for (const [what, ratios, given, written] of [
    ['is written as given', '0.5,0.2', '0.6,0.3,0', [0.6, 0.3, 0]],
    ['loses the value of a dropped level', '0.5,0.45,0.2', '0.6,0.4,0.3,0.02', [0.6, 0.4, 0.02]],
    ['keeps the cull threshold when the last level is dropped', '0.5,0.45', '0.6,0.3,0.02', [0.6, 0.02]],
    ['limits the levels of --lod auto', 'auto', '0.6,0.3,0.02', [0.6, 0.3, 0.02]],
]) {
    test(`--lod-coverage ${what}`, async () => {
        const { asset } = await bake(modelOf(BALL), '--lod', ratios, '--lod-coverage', given);
        assert.deepEqual([coverageOf(asset), levelsOf(asset).length], [written, written.length]);
    });
}

test('--lod-coverage takes a value for each level, descending within 0..1', () => {
    const folder = new Folder({ 'in.glb': modelOf(BALL) });
    for (const values of ['0.5,0.2', '0.5,0.2,0.1,0', '0.2,0.5,0', '0.5,0.5,0', '2,0.5,0', '0.5,0.2,-1', '0.5,nan,0']) {
        const { status, stderr } = folder.run(['bake', 'in.glb', '-o', 'x.glb', ...LOD, '--lod-coverage', values]);
        assert.equal(status, 2, values);
        assert.match(stderr, /--lod-coverage/);
    }
    assert.deepEqual(folder.files(), ['in.glb']);
});

test('the summary says which engines switch on the layout', () => {
    const folder = new Folder({ 'in.glb': modelOf(BALL) });
    for (const [style, says] of Object.entries({ msft: /UnityGLTF.*Blender shows them all/, names: /by name/, files: /THREE\.LOD/ })) {
        assert.match(folder.run(['bake', 'in.glb', '-o', `${style}.glb`, ...LOD, '--lod-style', style]).stdout, says);
    }
});

for (const [style, scope] of [...STYLES.map((style) => [style, 'node']), ['msft', 'asset'], ['names', 'asset']]) {
    const options = [...LOD, '--lod-style', style, '--lod-scope', scope, '--lod-min-triangles', '10'];

    test(`a second run, in any style, adds nothing to a folder in the ${style} style with ${scope} scope`, () => {
        const folder = new Folder({ 'in/x.glb': cart() });
        folder.reports(['bake', 'in', '-o', 'first', ...options], 0);
        const outline = (below) =>
            contentsOf(folder, below).map(([name, bytes]) => {
                const { json } = new Asset(bytes);
                return [name, json.nodes, json.scenes, json.meshes.length, json.animations[0].channels];
            });
        assert.equal(folder.files('first').length, style === 'files' ? 3 : 1);
        for (const again of STYLES) {
            const changed = options.map((word) => (word === style ? again : word));
            const reports = folder.reports(['bake', 'first', '-o', again, ...changed], 0);
            assert.deepEqual(outline(again), outline('first'));
            for (const report of reports) diagnostic(report, 'LOD_SKIPPED');
        }
    });
}

test('a level file on its own gets no levels', async () => {
    const folder = new Folder({ 'in.glb': modelOf(BALL) });
    await folder.bake('in.glb', FILES, 'x.glb');
    const { asset } = await bake(folder.read('x_LOD1.glb'), ...LOD, '--lod-min-triangles', '10');
    assert.deepEqual(asset.names('nodes'), ['Thing']);
});

test('every style gives the same bytes on any number of threads', () => {
    const model = cart();
    for (const i of range(3)) {
        const node = model.object(`Figure${i}`, skinned(sphere(23 + i)));
        model.json.nodes[node].skin = addSkin(model);
    }
    const folder = new Folder({ 'in/x.glb': model });
    for (const style of STYLES) {
        const [one, many] = ['1', '5'].map((jobs) => {
            const options = [...LOD, '--lod-bones', '--lod-style', style, '--jobs', jobs];
            assert.equal(folder.reports(['bake', 'in', '-o', style + jobs, ...options], 0)[0].skins.length, 3);
            return contentsOf(folder, style + jobs);
        });
        assert.deepEqual(many, one);
    }
});
