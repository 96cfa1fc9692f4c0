// Faults that a bake refuses, or keeps and reports.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Model, dataUri, modelOf } from './support/builder.mjs';
import { Folder, bake, bakeUnvalidated, diagnostic, refuse } from './support/command.mjs';
import { png, solid } from './support/pictures.mjs';
import { quad, triangle } from './support/shapes.mjs';

function morphing() {
    const model = modelOf(triangle());
    model.json.meshes[0].primitives[0].targets = [{ POSITION: model.bounded(Array(9).fill(1), 'VEC3') }];
    return model;
}

test('morph weights must match the targets', () => {
    const spoilers = {
        '/meshes/0': (model) => (model.json.meshes[0].weights = [0, 1]),
        '/nodes/0': (model) => (model.json.nodes[0].weights = [0, 1]),
        '/animations/0': (model) => model.clip('Smile', { node: 0, path: 'weights' }, [0, 0, 1, 1], 'SCALAR'),
    };
    for (const [pointer, spoil] of Object.entries(spoilers)) {
        const model = morphing();
        spoil(model);
        assert.equal(refuse(model, 'DATA_INCONSISTENT').pointer, pointer);
    }
});

test('a scene that lists a child is kept, with a warning', () => {
    const model = modelOf(quad());
    model.root({ children: [0] });
    const { asset, report } = bakeUnvalidated(model);
    assert.deepEqual(asset.json.scenes[0].nodes, [0, 1]);
    assert.match(diagnostic(report, 'SCENE_ROOTS_INVALID').message, /node 0/);
});

test('corners that make no whole triangle are dropped with a note', async () => {
    const { asset, report } = await bake(modelOf({ ...quad(), indices: [0, 1, 2, 2, 3] }));
    assert.equal(asset.json.accessors[asset.json.meshes[0].primitives[0].indices].count, 3);
    assert.equal(diagnostic(report, 'TRIANGLES_DROPPED').pointer, '/meshes/0');
});

test('millions of vertices that are stored nowhere are refused', () => {
    const model = new Model();
    const POSITION = model.add('accessors', { componentType: 5126, type: 'VEC3', count: 30e6 });
    model.add('meshes', { primitives: [{ attributes: { POSITION } }] });
    refuse(model, 'LIMIT_EXCEEDED');
});

test('a KTX2 image in a core source gains no validator error, and is reported', async () => {
    const folder = new Folder({ 'a.png': png(solid([9, 9, 9])) });
    folder.reports(['texture', 'a.png', '-o', 'a.ktx2'], 0);
    const model = modelOf(quad(), { material: 0 });
    model.add('materials', { emissiveTexture: { index: model.add('textures', { source: 0 }) } });
    model.add('images', { uri: 'a.ktx2' });
    folder.write('in.gltf', model.gltf());
    const { asset, report } = await folder.bake('in.gltf');
    assert.deepEqual(asset.json.images, [{ uri: dataUri(folder.read('a.ktx2'), 'image/ktx2') }]);
    assert.equal(diagnostic(report, 'IMAGE_MISPLACED').pointer, '/images/0');
});

test('a second buffer loses its name, with a note', async () => {
    const model = modelOf(quad());
    model.json.buffers[0].name = 'Geometry';
    model.add('buffers', { name: 'Spare', byteLength: 4, uri: dataUri(Buffer.alloc(4)) });
    const { asset, report } = await bake(model);
    assert.equal(diagnostic(report, 'BUFFERS_MERGED').pointer, '/buffers/1');
    assert.deepEqual(
        asset.json.buffers.map(({ name }) => name),
        ['Geometry'],
    );
});

test('--fix leaves a matrix that is too large to take apart, and says so', () => {
    const model = modelOf(quad());
    model.json.nodes[0].matrix = [2, 0, 0, 0, 0, 2, 0, 0, 0, -1e300, 2, 0, 1, 2, 6, 1];
    const { asset, report } = bakeUnvalidated(model, '--fix');
    assert.equal(diagnostic(report, 'MATRIX_NOT_TRS').class, 'blocking');
    assert.deepEqual(asset.json.nodes[0].matrix, model.json.nodes[0].matrix);
});

test('a transform that baking would make overflow is refused, not written as null', () => {
    const model = modelOf(quad());
    model.json.nodes[0].translation = [1.7e308, 0, 0];
    assert.equal(refuse(model, 'SCALE_OVERFLOWS', '--scale', '10').pointer, '/nodes/0');
});
