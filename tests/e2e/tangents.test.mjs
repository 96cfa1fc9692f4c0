// The tangents that --fix generates, against three.js's MikkTSpace module.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as mikk from 'three/examples/jsm/libs/mikktspace.module.js';
import { modelOf } from './support/builder.mjs';
import { bake, diagnostic } from './support/command.mjs';
import { range } from './support/reader.mjs';
import { seededRandom, sphere, terrain, unwelded } from './support/shapes.mjs';

await mikk.ready;

// The UVs are uneven, and mirrored about x = 0.3.
function mapped({ POSITION, NORMAL, indices }) {
    const random = seededRandom(7);
    const TEXCOORD_0 = range(POSITION.length / 3).flatMap((v) => [
        Math.abs(POSITION[v * 3] - 0.3) + random(500) / 1e4,
        POSITION[v * 3 + 1] + POSITION[v * 3 + 2] * 0.7 + random(500) / 1e4,
    ]);
    return { POSITION, ...(NORMAL && { NORMAL }), TEXCOORD_0, indices };
}

function normalMapped(shape) {
    const model = modelOf(shape, { material: 0 });
    model.add('materials', { normalTexture: { index: model.add('textures', {}) } });
    return model;
}

function atCorners(asset, accessor, width) {
    const values = asset.values(accessor);
    return Float32Array.from(
        [...asset.indices(asset.primitive())].flatMap((v) => range(width).map((c) => values[v * width + c])),
    );
}

function assertClose(actual, expected) {
    assert.equal(actual.length, expected.length);
    actual.forEach((value, i) =>
        assert.ok(Math.abs(value - expected[i]) < 1e-3, `${i}: ${value} is not ${expected[i]}`),
    );
}

const ball = mapped(sphere(10));
const SHAPES = {
    'a sphere': ball,
    'unwelded triangles': { ...unwelded(ball), indices: range(ball.indices.length) },
    'a part of the vertices': { ...ball, indices: ball.indices.slice(150, 210) },
    'ground without normals': mapped({ ...terrain(6), NORMAL: undefined }),
};

for (const [name, shape] of Object.entries(SHAPES)) {
    test(`the tangents of ${name} are MikkTSpace's`, async () => {
        const { asset } = await bake(normalMapped(shape), '--fix', '--no-optimize');
        const { POSITION, NORMAL, TEXCOORD_0, TANGENT } = asset.primitive().attributes;
        const positions = atCorners(asset, POSITION, 3);
        assertClose(
            positions,
            [...shape.indices].flatMap((v) => range(3).map((c) => shape.POSITION[v * 3 + c])),
        );
        const expected = mikk.generateTangents(positions, atCorners(asset, NORMAL, 3), atCorners(asset, TEXCOORD_0, 2));
        // In glTF v runs down, which turns the sign.
        assertClose(
            atCorners(asset, TANGENT, 4),
            expected.map((value, i) => (i % 4 === 3 ? -value : value)),
        );
    });
}

test('generated normals follow a morph target', async () => {
    const model = normalMapped({
        POSITION: [0, 0, 0, 1, 0, 0, 0, 1, 0],
        TEXCOORD_0: [0, 1, 1, 1, 0, 0],
        indices: [0, 1, 2],
    });
    model.json.meshes[0].primitives[0].targets = [{ POSITION: model.bounded([0, 0, 0, 0, 0, 0, 0, -1, 1], 'VEC3') }];
    const { asset } = await bake(model, '--fix', '--no-optimize');
    assertClose(atCorners(asset, asset.primitive().targets[0].NORMAL, 3), [0, -1, -1, 0, -1, -1, 0, -1, -1]);
});

test('a morph target follows the vertices that are split', async () => {
    const model = normalMapped(ball);
    model.json.meshes[0].primitives[0].targets = [{ POSITION: model.bounded([...ball.POSITION], 'VEC3') }];
    const { asset } = await bake(model, '--fix', '--no-optimize');
    const { attributes, targets } = asset.primitive();
    assert.ok(asset.values(attributes.POSITION).length > ball.POSITION.length);
    assert.deepEqual(asset.values(targets[0].POSITION), asset.values(attributes.POSITION));
});

test('anisotropy needs tangents even without a texture', async () => {
    const model = modelOf(ball, { material: 0 });
    model.use('KHR_materials_anisotropy');
    model.add('materials', { extensions: { KHR_materials_anisotropy: { anisotropyStrength: 1 } } });
    const { asset, report } = await bake(model, '--fix');
    assert.equal(diagnostic(report, 'TANGENTS_LEFT_TO_ENGINE').message, 'it has no tangents, which material 0 needs');
    assert.ok('TANGENT' in asset.primitive().attributes);
});
