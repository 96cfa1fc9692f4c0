// Lower levels read the texels of level 0.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertAtlas, lightmap, litFaces, strayFraction } from './support/atlas.mjs';
import { Model, modelOf } from './support/builder.mjs';
import { Folder, bake } from './support/command.mjs';
import { EVERY_MESH, areaOf, facesOf, grid, joined, levelsOf, placed } from './support/levels.mjs';
import { Asset } from './support/reader.mjs';
import { sphere } from './support/shapes.mjs';

const SIZE = 128;
const OPTIONS = lightmap(SIZE);
const LOD = ['--lod', '0.5,0.25', '--lod-error', '0.1', ...EVERY_MESH];
const SCOPES = ['file', 'mesh'].map((scope) => [...OPTIONS, '--lightmap-scope', scope]);
const [FINE, COARSE] = [sphere(10), sphere(6)];

function assertReads(level, full, reach = 0.25) {
    const fraction = strayFraction(level, full, SIZE, reach);
    assert.ok(fraction <= 0.02, `${fraction} of the level strays`);
}

// Both sides of a square, a thousandth apart, with the front at `z`.
const wall = (cells, z) =>
    joined([
        grid(cells, cells, (u, v) => ({ POSITION: [u, v, z] })),
        grid(cells, cells, (u, v) => ({ POSITION: [v, u, z - 0.001] })),
    ]);

// Adds STEM_LOD0 and STEM_LOD1 under a parent, linked by their names or by MSFT_lod.
function addChain(model, stem, meshes, { style, ...parent } = {}) {
    const levels = meshes.map((mesh, level) => model.add('nodes', { name: `${stem}_LOD${level}`, mesh }));
    if (style === 'msft') {
        model.use('MSFT_lod');
        model.json.nodes[levels[0]].extensions = { MSFT_lod: { ids: levels.splice(1) } };
    }
    model.root({ name: stem, children: levels, ...parent });
}

function chain(shapes, properties) {
    const model = new Model();
    addChain(model, 'Thing', shapes.map((shape, i) => model.mesh(`Mesh${i}`, shape)), properties);
    return model;
}

test('existing levels take no space', async () => {
    const alone = await bake(modelOf(FINE), ...OPTIONS);
    for (const style of ['names', 'msft']) {
        const model = chain([FINE, COARSE], { style });
        const { asset, report } = await bake(model, ...OPTIONS);
        assert.deepEqual(report.lightmap, alone.report.lightmap);
        assertReads(litFaces(asset, 'Thing_LOD1'), litFaces(asset, 'Thing_LOD0'));
    }
});

test('a level that crosses no seam keeps its triangles', async () => {
    const model = chain([wall(8, 0), wall(2, 0)]);
    const { asset } = await bake(model, ...OPTIONS);
    const [before, after] = [Asset.of(model), asset].map((file) => {
        const { indices, attributes } = file.primitive('Thing_LOD1');
        return file.triangles({ indices, attributes: { POSITION: attributes.POSITION } });
    });
    assert.deepEqual(after, before);
});

test('levels under transformed parents each read their own level 0', async () => {
    for (const style of ['names', 'msft']) {
        const model = new Model();
        const meshes = [model.mesh('Fine', FINE), model.mesh('Coarse', COARSE)];
        addChain(model, 'Far', meshes, { style, translation: [900, 0, 0], rotation: [0.6, 0, 0, 0.8] });
        addChain(model, 'Mirrored', meshes, { style, scale: [-1, 0.7, 1] });
        addChain(model, 'Inside', meshes, { style });
        for (const options of SCOPES) {
            const { asset } = await bake(model, ...options);
            const stems = ['Far', 'Mirrored', 'Inside'];
            for (const stem of stems) assertReads(litFaces(asset, `${stem}_LOD1`), litFaces(asset, `${stem}_LOD0`));
            if (options.includes('mesh')) assert.equal(asset.json.meshes.length, 2);
            else assertAtlas(litFaces(asset, ...stems.map((stem) => `${stem}_LOD0`)), SIZE);
        }
    }
});

test('levels under a parent that starts at scale 0 read level 0 once it has grown', async () => {
    const { asset } = await bake(chain([FINE, COARSE], { scale: [0, 0, 0] }), ...OPTIONS);
    delete asset.named('nodes', 'Thing').scale;
    assertReads(litFaces(asset, 'Thing_LOD1'), litFaces(asset, 'Thing_LOD0'));
});

test('each side of a thin wall keeps its own light', async () => {
    const { asset } = await bake(chain([wall(4, 0), wall(1, 0.01)]), ...OPTIONS);
    assertReads(litFaces(asset, 'Thing_LOD1'), litFaces(asset, 'Thing_LOD0'), 0.05);
});

test('a wall keeps its sides when only one level is mirrored', async () => {
    for (const mirrored of [0, 1]) {
        const model = chain([wall(4, 0), wall(1, 0)]);
        Object.assign(model.json.nodes[mirrored], { scale: [-1, 1, 1], translation: [1, 0, 0] });
        for (const options of SCOPES) {
            const { asset } = await bake(model, ...options);
            assertReads(litFaces(asset, 'Thing_LOD1'), litFaces(asset, 'Thing_LOD0'), 0.05);
        }
    }
});

test('levels made in the same run read level 0, with the surfaces of a run without a lightmap', async () => {
    const plain = await bake(modelOf(FINE), ...LOD);
    for (const style of ['msft', 'names']) {
        for (const options of SCOPES) {
            const { asset } = await bake(modelOf(FINE), ...LOD, '--lod-style', style, ...options);
            assert.deepEqual(levelsOf(asset), ['Thing_LOD0', 'Thing_LOD1', 'Thing_LOD2']);
            const full = litFaces(asset, 'Thing_LOD0');
            assertAtlas(full, SIZE);
            for (const name of levelsOf(asset).slice(1)) {
                const level = litFaces(asset, name);
                assertReads(level, full);
                const [before, after] = [plain.asset, asset].map((file) => facesOf(file, name));
                assert.ok(Math.abs(areaOf(after) - areaOf(before)) < 1e-4);
            }
        }
    }
});

function pair() {
    const model = modelOf(FINE);
    model.root({ name: 'Twin', mesh: 0, translation: [3, 0, 0] });
    return model;
}

test('levels in files of their own read level 0', async () => {
    for (const options of SCOPES) {
        const folder = new Folder({ 'in.glb': pair() });
        folder.reports(['bake', 'in.glb', '-o', 'out/lit.glb', ...LOD, '--lod-style', 'files', ...options], 0);
        const [full, ...levels] = folder.files('out').map((name) => Asset.read(folder.path(name)));
        assert.equal(levels.length, 2);
        for (const level of levels) {
            for (const name of ['Thing', 'Twin']) assertReads(litFaces(level, name), litFaces(full, name));
        }
    }
});

test('levels of a whole scene read level 0', async () => {
    for (const options of SCOPES) {
        const { asset } = await bake(pair(), ...LOD, '--lod-scope', 'asset', ...options);
        const { nodes } = asset.json;
        nodes.forEach((node, index) => (node.name = `${index}`));
        const drawn = ({ name, mesh, children = [] }) => [
            ...(mesh === undefined ? [] : litFaces(asset, name)),
            ...children.flatMap((child) => drawn(nodes[child])),
        ];
        const head = nodes.find(({ extensions }) => extensions?.MSFT_lod);
        const { ids } = head.extensions.MSFT_lod;
        assert.equal(ids.length, 2);
        for (const id of ids) assertReads(drawn(nodes[id]), drawn(head));
    }
});

test('a second run with levels changes nothing', async () => {
    for (const options of SCOPES) {
        const first = await bake(pair(), ...LOD, ...options);
        const second = await bake(first.asset.bytes, ...LOD, ...options);
        assert.ok(second.asset.bytes.equals(first.asset.bytes));
    }
});

test('levels added to a file that has its lightmap are projected', async () => {
    const lit = await bake(modelOf(FINE), ...OPTIONS);
    const { asset, report } = await bake(lit.asset.bytes, ...LOD, ...OPTIONS);
    assert.ok(report.lightmap);
    assertReads(litFaces(asset, 'Thing_LOD2'), litFaces(asset, 'Thing_LOD0'));
    assert.ok((await bake(lit.asset.bytes, ...LOD, '--lod-style', 'files', ...OPTIONS)).report.lightmap);
});

test('a level without UVs, put beside a level 0 that has its lightmap, gets them', async () => {
    const { asset } = await bake(chain([FINE]), ...OPTIONS);
    const edited = new Model();
    edited.store(asset.binaryChunk);
    edited.json = asset.json;
    const level = edited.add('nodes', { name: 'Thing_LOD1', mesh: edited.mesh('Coarse', COARSE) });
    asset.named('nodes', 'Thing').children.push(level);
    const again = await bake(edited, ...OPTIONS);
    assertReads(litFaces(again.asset, 'Thing_LOD1'), litFaces(again.asset, 'Thing_LOD0'));
});

test("in mesh scope, a lower level records the size of its level 0's atlas", async () => {
    const model = new Model();
    model.object('Small', sphere(12));
    model.object('Large', placed(sphere(12), 4, [9, 0, 0]));
    const folder = new Folder({ 'in.glb': model });
    const options = ['--lightmap-uv', '--lightmap-scope', 'mesh', '--lightmap-density', '10', '--lod', '0.5'];
    options.push('--lod-error', '0.2', '--lod-min-triangles', '0');
    const sizesIn = (asset, suffix = '') =>
        ['Small', 'Large'].map((name) => asset.json.meshes[asset.named('nodes', name + suffix).mesh].extras.kiln.lightmap.size);
    const { asset } = await folder.bake('in.glb', options);
    assert.deepEqual([sizesIn(asset, '_LOD0'), sizesIn(asset, '_LOD1')], [[64, 256], [64, 256]]);
    await folder.bake('in.glb', [...options, '--lod-style', 'files']);
    assert.deepEqual(sizesIn(Asset.read(folder.path('out_LOD1.glb'))), [64, 256]);
});
