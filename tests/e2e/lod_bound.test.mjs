// No point of a level is further from level 0 than --lod-error, and thin, layered and many-coloured shapes get there.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Vector3 } from 'three';
import { Model, modelOf } from './support/builder.mjs';
import { bake, codes } from './support/command.mjs';
import { areaOf, atRest, deviation, facesOf, grid, joined, noteOf, openEdges } from './support/levels.mjs';
import { EVERY_MESH, placed, primitivesOf, triangleOf } from './support/levels.mjs';
import { range } from './support/reader.mjs';
import { addRig, addTurn, poser } from './support/rigs.mjs';
import { sphere } from './support/shapes.mjs';

const BALL = sphere(24);
const bare = ({ POSITION, indices }) => ({ POSITION, indices });

// The faces with the middles of their edges for corners, which `deviation` then reaches too.
function withMiddles(faces, place) {
    const middle = (face, c) => ({ POSITION: place(face[c]).lerp(place(face[(c + 1) % 3]), 0.5).toArray() });
    return faces.flatMap((face) => [
        face.map((vertex) => ({ POSITION: place(vertex).toArray() })),
        range(3).map((c) => middle(face, c)),
    ]);
}

function distance(full, level, place = atRest) {
    const moved = (faces) => faces.map((face) => face.map((vertex) => ({ POSITION: place(vertex).toArray() })));
    return Math.max(
        deviation(withMiddles(full, place), moved(level)),
        deviation(withMiddles(level, place), moved(full)),
    );
}

function tube(sides, rings, radius, pointAt) {
    return grid(sides, rings, (u, v) => {
        const turn = 2 * Math.PI * (u % 1);
        return { POSITION: pointAt(v, radius * Math.cos(turn), radius * Math.sin(turn)) };
    });
}

test('the tips of thin poles stay, and the recorded error is the measured one', async () => {
    const pole = (i) => tube(4, 12, 0.004, (v, a, b) => [0.3 * Math.cos(i) + a, 0.9 + 3 * v, 0.3 * Math.sin(i) - b]);
    const { asset } = await bake(modelOf(joined([bare(sphere(20)), ...range(5).map(pole)])), '--lod', '0.2', ...EVERY_MESH);
    const measured = distance(facesOf(asset, 'Thing_LOD0'), facesOf(asset, 'Thing_LOD1'));
    const { error, ratio } = noteOf(asset, 'Thing_LOD1');
    assert.ok(ratio < 0.21 && error <= 0.02 * 4.9, `${ratio}, ${error}`);
    assert.ok(measured <= error && measured > 0.8 * error, `${measured} against ${error}`);
});

test('a net keeps every bar', async () => {
    const [cells, step, width] = [8, 0.05, 0.002];
    const along = (t) => (Math.floor(t / 2) - cells / 2) * step + (t % 2) * width;
    const size = 2 * cells + 1;
    const net = grid(size, size, (u, v) => ({ POSITION: [along(Math.round(u * size)), along(Math.round(v * size)), 1.5] }));
    const isHole = (cell) => (cell % size) % 2 && Math.floor(cell / size) % 2;
    net.indices = net.indices.filter((_, i) => !isHole(Math.floor(i / 6)));
    const { asset } = await bake(modelOf(joined([bare(sphere(48)), net])), '--lod', '0.3');
    const [full, level] = [0, 1].map((i) => facesOf(asset, `Thing_LOD${i}`).filter(([{ POSITION }]) => POSITION[2] > 1.2));
    assert.ok(level.length < full.length && distance(full, level) < step / 4, `${distance(full, level)}`);
});

test('the limit holds in the pose of a clip', async () => {
    const arm = tube(12, 60, 0.15, (v, a, b) => [a, 2 * v - 1, -b]);
    const lower = (i) => Math.round(64 * Math.min(Math.max(0.5 + arm.POSITION[3 * i + 1], 0), 1)) / 64;
    const vertices = range(arm.POSITION.length / 3);
    const model = new Model();
    const node = model.object('Thing', {
        ...arm,
        JOINTS_0: Uint8Array.from(vertices.flatMap((i) => [Number(lower(i) === 1), Number(lower(i) % 1 > 0), 0, 0])),
        WEIGHTS_0: vertices.flatMap((i) => (lower(i) % 1 ? [1 - lower(i), lower(i), 0, 0] : [1, 0, 0, 0])),
    });
    model.json.nodes[node].skin = addRig(model, [
        { name: 'Shoulder', at: [0, -1, 0] },
        { name: 'Elbow', at: [0, 0, 0], parent: 'Shoulder' },
    ]);
    addTurn(model, 'Elbow', 100);
    const bent = async (...options) => {
        const { asset } = await bake(model, '--lod', '0.02', '--lod-error', '0.005', ...EVERY_MESH, ...options);
        const [full, level] = [0, 1].map((i) => facesOf(asset, `Thing_LOD${i}`));
        return [distance(full, level, poser(asset, 'Thing_LOD1')), noteOf(asset, 'Thing_LOD1').error];
    };
    const [[measured, recorded], [unposed]] = [await bent(), await bent('--lod-no-poses')];
    assert.ok(measured <= recorded && recorded <= 0.01 && unposed > 0.02, `${[measured, recorded, unposed]}`);
});

test('the sides of a two-sided sheet reach the ratio together', async () => {
    const side = (sign) =>
        grid(40, 30, (u, v) => {
            const [x, y] = [u * (1 + 0.2 * Math.sin(3 * v)), v * (1 + 0.2 * Math.sin(3 * u))];
            return { POSITION: [x + 0.3 * y * y, y + 0.3 * x * x, 0.1 * Math.sin(6 * u) * Math.cos(4 * v)], NORMAL: [0, 0, sign] };
        });
    const back = side(-1);
    back.indices.reverse();
    const { asset, report } = await bake(modelOf(joined([side(1), back])), '--lod', '0.5,0.2');
    assert.deepEqual(codes(report), []);
    const faces = facesOf(asset, 'Thing_LOD2');
    assert.ok(faces.length <= 0.2 * 4800);
    const facing = (sign) =>
        faces
            .filter((face) => face.every(({ NORMAL }) => NORMAL[2] === sign))
            .map((face) => `${face.map(({ POSITION }) => `${POSITION}`).sort()}`);
    assert.equal(facing(1).length, faces.length / 2);
    assert.deepEqual(facing(1).sort(), facing(-1).sort());
});

// A ball whose every quad has a colour of its own from a palette, or a material of its own from several.
function patchwork(attributesOf) {
    const quads = range(BALL.indices.length / 6);
    return quads.map((quad) => {
        const corners = BALL.indices.slice(6 * quad, 6 * quad + 6);
        const POSITION = corners.flatMap((i) => BALL.POSITION.slice(3 * i, 3 * i + 3));
        return { POSITION, NORMAL: POSITION, indices: range(6), ...attributesOf(quad) };
    });
}

test('seams at every edge do not stall a level, which still shares its vertices', async () => {
    const shape = joined(patchwork((quad) => ({ TEXCOORD_0: range(6).flatMap(() => [quad / 2048, 0.5]) })));
    const { asset, report } = await bake(modelOf(shape), '--lod', '0.25');
    assert.deepEqual(codes(report), []);
    const [full, level] = [0, 1].map((i) => facesOf(asset, `Thing_LOD${i}`));
    assert.ok(level.length <= 0.25 * full.length);
    assert.equal(openEdges(level), 0);
    for (const face of level) assert.equal(new Set(face.map(({ TEXCOORD_0 }) => `${TEXCOORD_0}`)).size, 1);
    assert.deepEqual(primitivesOf(asset, 'Thing_LOD1')[0].attributes, primitivesOf(asset, 'Thing_LOD0')[0].attributes);
    assert.equal(full.length, shape.indices.length / 3);
    assert.ok(Math.abs(areaOf(full) / areaOf(level) - 1) < 0.05);
});

test('nor do material borders', async () => {
    const quads = patchwork(() => ({}));
    const model = new Model();
    const primitives = range(5).map((i) =>
        model.primitive(joined(quads.filter((_, quad) => quad % 5 === i)), { material: model.add('materials', { name: `M${i}` }) }),
    );
    model.root({ name: 'Thing', mesh: model.add('meshes', { primitives }) });
    const level = facesOf((await bake(model, '--lod', '0.25')).asset, 'Thing_LOD1');
    assert.ok(level.length <= 0.25 * quads.length * 2);
    assert.equal(openEdges(level), 0);
    for (const face of level) assert.ok(triangleOf(face).getNormal(new Vector3()).dot(atRest(face[0])) > 0.5);
});

test("a part's limit follows the asset's size, up to four times its own", async () => {
    for (const [other, size] of [[1, 4.2], [50, 8]]) {
        const model = modelOf(BALL);
        model.object('Other', placed(BALL, other, [1.2 + other, 0, 0]));
        const { asset } = await bake(model, '--lod', '0.001', '--lod-error', '0.005');
        const { error } = noteOf(asset, 'Thing_LOD1');
        assert.ok(error <= 0.005 * size * 1.001 && error > 0.003 * size, `${error} of ${0.005 * size}`);
    }
});

test('a mesh with a negligible share of the triangles is not made the worst of its level', async () => {
    const model = modelOf(sphere(120));
    model.object('Room', placed(sphere(6), 3, [0, 0, 0]));
    const { asset, report } = await bake(model, '--lod', '0.5');
    assert.deepEqual(codes(report), []);
    assert.deepEqual(asset.names('nodes').filter((name) => name.startsWith('Room')), ['Room']);
});
