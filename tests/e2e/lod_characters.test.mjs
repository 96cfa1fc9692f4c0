// The error of a level counts poses and morphs.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Vector3 } from 'three';
import { Model } from './support/builder.mjs';
import { bake } from './support/command.mjs';
import { atRest, deviation, facesOf, grid, joined } from './support/levels.mjs';
import { addRig, addTurn, poser, turnAboutZ } from './support/rigs.mjs';

const ARM = [
    { name: 'Shoulder', at: [0, -1, 0] },
    { name: 'Elbow', at: [0, 0, 0], parent: 'Shoulder' },
];

function armOf(shape) {
    const model = new Model();
    const node = model.object('Thing', { ...shape, JOINTS_0: Uint8Array.from(shape.JOINTS_0) });
    model.json.nodes[node].skin = addRig(model, ARM);
    return model;
}

const bound = (lower) => ({ JOINTS_0: [lower < 1 ? 0 : 1, lower > 0 && lower < 1 ? 1 : 0, 0, 0], ...skin(lower) });
const skin = (lower) => ({ WEIGHTS_0: lower > 0 && lower < 1 ? [1 - lower, lower, 0, 0] : [1, 0, 0, 0] });

// Straight, two metres long, and 0.2 thick.
const TUBE = grid(16, 80, (u, v) => {
    const [turn, y] = [2 * Math.PI * (u % 1), 2 * v - 1];
    const lower = Math.round(64 * Math.min(Math.max(0.5 + y / 0.3, 0), 1)) / 64;
    return { POSITION: [0.1 * Math.cos(turn), y, -0.1 * Math.sin(turn)], ...bound(lower) };
});

async function bentTube(model, ...options) {
    const { asset } = await bake(model, '--lod', '0.1', ...options);
    const [full, level] = [facesOf(asset, 'Thing_LOD0'), facesOf(asset, 'Thing_LOD1')];
    assert.ok(level.length <= 0.11 * full.length, `${level.length} triangles`);
    return deviation(full, level, poser(asset, 'Thing_LOD1', { Elbow: turnAboutZ(90) }));
}

for (const hasClip of [true, false]) {
    test(`a straight tube ${hasClip ? 'with a clip' : 'without clips'} keeps its elbow`, async () => {
        const model = armOf(TUBE);
        if (hasClip) addTurn(model, 'Elbow', 90);
        const [posed, unposed] = [await bentTube(model), await bentTube(model, '--lod-no-poses')];
        assert.ok(posed < 0.02 && posed < 0.75 * unposed, `${posed}, and ${unposed} without poses`);
    });
}

test('vertices that coincide but differ in weights are not welded', async () => {
    const half = (lower) => grid(24, 24, (u, v) => ({ POSITION: [u, v - 1 + lower, 0], ...bound(lower) }));
    const model = armOf(joined([half(0), half(1)]));
    addTurn(model, 'Elbow', 90);
    for (const options of [[], ['--lod-no-poses']]) {
        const faces = facesOf((await bake(model, '--lod', '0.1', ...options)).asset, 'Thing_LOD1');
        assert.ok(faces.length <= 0.11 * 2304);
        for (const face of faces) {
            const side = Number(face.reduce((sum, { POSITION }) => sum + POSITION[1], 0) > 0);
            for (const { JOINTS_0 } of face) assert.equal(JOINTS_0[0], side);
        }
    }
});

function morphing({ morph, ...shape }) {
    const model = new Model();
    model.object('Thing', shape, { targets: [{ POSITION: model.bounded(morph, 'VEC3') }] });
    return model;
}

const morphed = (vertex) => atRest(vertex).add(new Vector3(...vertex.morph));

test('a flat grid keeps the bump that its morph target raises', async () => {
    const bump = (u, v) => 0.2 * Math.exp(-((u - 0.4) ** 2 + (v - 0.6) ** 2) / 0.01);
    const model = morphing(grid(32, 32, (u, v) => ({ POSITION: [u, v, 0], morph: [0, 0, bump(u, v)] })));
    const lost = async (...options) => {
        const { asset } = await bake(model, '--lod', '0.1', ...options);
        assert.ok(facesOf(asset, 'Thing_LOD1').length <= 0.11 * 2048);
        return deviation(facesOf(asset, 'Thing_LOD0'), facesOf(asset, 'Thing_LOD1'), morphed);
    };
    const [counted, ignored] = [await lost(), await lost('--lod-no-poses')];
    assert.ok(counted < 0.015 && counted < ignored / 2, `${counted}, and ${ignored} without morphs`);
});

test('lips that touch at rest still part', async () => {
    const lip = (side) => grid(24, 24, (u, v) => ({ POSITION: [u, v - 1 + side, 0], morph: [0, 0.2 * side, 0] }));
    const faces = facesOf((await bake(morphing(joined([lip(0), lip(1)])), '--lod', '0.1')).asset, 'Thing_LOD1');
    assert.ok(faces.length <= 0.11 * 2304);
    for (const face of faces) assert.equal(new Set(face.map(({ morph }) => morph[1])).size, 1);
});
