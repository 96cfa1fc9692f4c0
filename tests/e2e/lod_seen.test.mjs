// Borders that stay put, and triangles that go where they are seen.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Model, modelOf } from './support/builder.mjs';
import { bake } from './support/command.mjs';
import { EVERY_MESH, facesOf, grid, joined, placed } from './support/levels.mjs';
import { paint, png } from './support/pictures.mjs';
import { range } from './support/reader.mjs';
import { addSkin } from './support/samples.mjs';
import { sphere } from './support/shapes.mjs';

const LOD = ['--lod', '0.2', '--lod-error', '0.2', ...EVERY_MESH];
const SIDE = 24;
const height = (x, z) => 0.1 * Math.sin(5 * x) * Math.cos(7 * z);
const hills = (offset) => grid(SIDE, SIDE, (u, v) => ({ POSITION: [offset + u, height(offset + u, v), v] }));
// The same, turned so that no side lies in a face of its box. Its UVs tell where each vertex came from.
const turned = (offset) =>
    grid(SIDE, SIDE, (u, v) => ({
        POSITION: [0.8 * (offset + u) + 0.6 * v, height(offset + u, v), 0.8 * v - 0.6 * (offset + u)],
        TEXCOORD_0: [u, v],
    }));

const levelOf = async (model, name, ...options) =>
    facesOf((await bake(model, ...LOD, ...options)).asset, `${name}_LOD1`);
const pointsWhere = (faces, keep) =>
    new Set(
        faces
            .flat()
            .filter(keep)
            .map(({ POSITION }) => `${POSITION}`),
    ).size;
const facesWhere = (faces, keep) => faces.filter((face) => face.every(({ POSITION }) => keep(POSITION))).length;
const pointsOf = ({ POSITION }) => range(POSITION.length / 3).map((i) => POSITION.slice(3 * i, 3 * i + 3));

test('a tile keeps every vertex of its four sides', async () => {
    const faces = await levelOf(modelOf(hills(0)), 'Thing');
    const isOnSide = ({ POSITION: [x, , z] }) => x === 0 || x === 1 || z === 0 || z === 1;
    assert.equal(pointsWhere(faces, isOnSide), 4 * SIDE);
    assert.ok(faces.length <= 0.22 * 2 * SIDE * SIDE);
});

test('a border stays where it meets another mesh, and everywhere with --lod-lock-borders', async () => {
    const model = new Model();
    model.object('West', turned(0));
    model.object('East', turned(1));
    const along = (faces, u) => pointsWhere(faces, ({ TEXCOORD_0 }) => TEXCOORD_0[0] === u);
    const [west, east] = [await levelOf(model, 'West'), await levelOf(model, 'East')];
    assert.deepEqual([along(west, 1), along(east, 0)], [SIDE + 1, SIDE + 1]);
    assert.ok(along(west, 0) < SIDE && along(east, 1) < SIDE);
    assert.equal(along(await levelOf(model, 'West', '--lod-lock-borders'), 0), SIDE + 1);
});

test('--lod-importance moves triangles to the painted half, or away from it', async () => {
    const ball = sphere(32);
    const upperFraction = async (value) => {
        const model = modelOf({ ...ball, _PAINT: pointsOf(ball).map(([, y]) => (y > 0 ? value : 0)) });
        const faces = await levelOf(model, 'Thing', '--lod-importance', '_PAINT');
        return facesWhere(faces, ([, y]) => y > -1e-6) / faces.length;
    };
    assert.ok((await upperFraction(1)) > 0.7);
    assert.ok((await upperFraction(-1)) < 0.3);
});

test('a ball on a joint named Hand keeps more triangles than its twin', async () => {
    const balls = joined([placed(sphere(24), 1, [0, -2, 0]), placed(sphere(24), 1, [0, 2, 0])]);
    const model = new Model();
    const skin = addSkin(model);
    model.json.nodes[model.json.skins[skin].joints[1]].name = 'Hand';
    const JOINTS_0 = Uint8Array.from(pointsOf(balls).flatMap(([, y]) => [y > 0 ? 1 : 0, 0, 0, 0]));
    const WEIGHTS_0 = pointsOf(balls).flatMap(() => [1, 0, 0, 0]);
    model.root({ name: 'Thing', mesh: model.mesh('Thing', { ...balls, JOINTS_0, WEIGHTS_0 }), skin });
    const faces = await levelOf(model, 'Thing');
    assert.ok(facesWhere(faces, ([, y]) => y > 0) > 1.3 * facesWhere(faces, ([, y]) => y < 0));
});

test('a ball inside another loses more triangles than its twin outside', async () => {
    const ball = (radius, x) => placed(sphere(24), radius, [x, 0, 0]);
    const faces = await levelOf(modelOf(joined([ball(0.8, 0), ball(0.5, 0), ball(0.5, 2)])), 'Thing');
    const inner = facesWhere(faces, (point) => Math.hypot(...point) < 0.6);
    assert.ok(inner < 0.7 * facesWhere(faces, ([x]) => x > 1));
});

test('uneven UVs keep their triangles only under a texture with detail', async () => {
    const bend = (t, other) => t + 0.01 * Math.sin(20 * t) * Math.sin(20 * other);
    const sheet = grid(48, 48, (u, v) => ({ POSITION: [u, v, 0], TEXCOORD_0: [bend(u, v), bend(v, u)] }));
    const model = modelOf(sheet, { material: 0 });
    const halves = paint(64, 64, (x, y) => (x < 32 ? [128, 128, 128] : Array(3).fill(((x + y) % 2) * 255)));
    model.add('materials', { pbrMetallicRoughness: { baseColorTexture: { index: model.texture(png(halves)) } } });
    const faces = await levelOf(model, 'Thing');
    assert.ok(facesWhere(faces, ([x]) => x > 0.5) > 1.5 * facesWhere(faces, ([x]) => x < 0.5));
});
