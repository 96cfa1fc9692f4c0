// What --lod keeps of a surface, and where it stops.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Vector3 } from 'three';
import { Model, modelOf } from './support/builder.mjs';
import { bake, codes, diagnostic } from './support/command.mjs';
import { EVERY_MESH, areaOf, atRest, deviation, facesOf, grid, joined } from './support/levels.mjs';
import { levelsOf, noteOf, openEdges, placed, primitivesOf, triangleOf } from './support/levels.mjs';
import { range } from './support/reader.mjs';
import { seededRandom, sphere, terrain, unwelded } from './support/shapes.mjs';

const BALL = sphere(24);
const triangleCount = ({ indices }) => indices.length / 3;
const ripple = (x, y) => 0.03 * Math.sin(5 * x) * Math.cos(4 * y);

function assertReaches(faces, ratio, full) {
    assert.ok(faces.length <= 1.02 * ratio * full && faces.length > 0.8 * ratio * full, `${faces.length} of ${full}`);
}

function faceted(shape) {
    const { POSITION } = unwelded(shape);
    const corner = (i) => ({ POSITION: POSITION.slice(3 * i, 3 * i + 3) });
    const NORMAL = range(triangleCount(shape)).flatMap((t) => {
        const normal = triangleOf(range(3).map((c) => corner(3 * t + c))).getNormal(new Vector3());
        return [...normal, ...normal, ...normal];
    });
    return { POSITION, NORMAL };
}

test('a faceted sphere reaches a quarter, closed and still faceted', async () => {
    const { asset, report } = await bake(modelOf(faceted(sphere(36))), '--lod', '0.25');
    const faces = facesOf(asset, 'Thing_LOD1');
    assertReaches(faces, 0.25, 5040);
    assert.equal(openEdges(faces), 0);
    for (const face of faces) {
        const normal = triangleOf(face).getNormal(new Vector3());
        for (const { NORMAL } of face) assert.ok(normal.dot(new Vector3(...NORMAL)) > 0.999);
    }
    assert.deepEqual(codes(report), []);
});

test('a sphere cut into eight materials opens no cracks, and each keeps its octant', async () => {
    const octantOf = (points) =>
        range(3).reduce((bits, axis) => 2 * bits + (points.reduce((sum, point) => sum + point[axis], 0) > 0), 0);
    const triangles = range(triangleCount(BALL)).map((t) => BALL.indices.slice(3 * t, 3 * t + 3));
    const pointsOf = (corners) => corners.map((i) => BALL.POSITION.slice(3 * i, 3 * i + 3));
    const model = new Model();
    const primitives = range(8).map((octant) => {
        const indices = triangles.filter((corners) => octantOf(pointsOf(corners)) === octant).flat();
        return model.primitive({ ...BALL, indices }, { material: model.add('materials', { name: `M${octant}` }) });
    });
    model.root({ name: 'Thing', mesh: model.add('meshes', { primitives }) });
    const { asset } = await bake(model, '--lod', '0.5,0.25');
    for (const [level, ratio] of Object.entries({ Thing_LOD1: 0.5, Thing_LOD2: 0.25 })) {
        const faces = facesOf(asset, level);
        assertReaches(faces, ratio, triangles.length);
        assert.equal(openEdges(faces), 0);
        for (const face of faces) assert.equal(face[0].material, octantOf(face.map(({ POSITION }) => POSITION)));
    }
});

test('no triangle spans two UV islands', async () => {
    const island = (column, row) =>
        grid(12, 12, (u, v) => {
            const [x, y] = [(column + u) / 3, (row + v) / 3];
            return { POSITION: [x, y, ripple(x, y)], TEXCOORD_0: [(row + 0.9 * u) / 3, (column + 0.9 * v) / 3] };
        });
    const shape = joined(range(9).map((i) => island(i % 3, Math.floor(i / 3))));
    const faces = facesOf((await bake(modelOf(shape), '--lod', '0.1')).asset, 'Thing_LOD1');
    assertReaches(faces, 0.1, triangleCount(shape));
    const islandOf = ({ TEXCOORD_0 }) => `${TEXCOORD_0.map((value) => Math.floor(3 * value + 0.05))}`;
    for (const face of faces) assert.equal(new Set(face.map(islandOf)).size, 1);
    assert.equal(new Set(faces.flat().map(islandOf)).size, 9);
});

test('no triangle spans the fold of a mirrored island', async () => {
    const shape = grid(40, 30, (u, v) => ({
        POSITION: [u - 0.5, v, ripple(u, v)],
        TEXCOORD_0: [Math.abs(u - 0.5), v],
    }));
    const faces = facesOf((await bake(modelOf(shape), '--lod', '0.08')).asset, 'Thing_LOD1');
    assertReaches(faces, 0.08, triangleCount(shape));
    for (const face of faces) {
        const sides = face.map(({ POSITION: [x] }) => Math.sign(x));
        assert.ok(!(sides.includes(-1) && sides.includes(1)), JSON.stringify(face));
    }
});

const spot = (u, v) => Math.exp(-((u - 0.4) ** 2 + (v - 0.6) ** 2) / 0.01);
const SPOTTED = {
    COLOR_0: (u, v) => [spot(u, v), 0, 0],
    NORMAL: (u, v) => [Math.sin(spot(u, v)), 0, Math.cos(spot(u, v))],
    TEXCOORD_0: (u, v) => [u + 0.08 * spot(u, v), v],
};
for (const [name, valueAt] of Object.entries(SPOTTED)) {
    test(`a flat sheet keeps a spot that only ${name} shows`, async () => {
        const shape = grid(32, 32, (u, v) => ({ POSITION: [u, v, 0], [name]: valueAt(u, v) }));
        const { asset } = await bake(modelOf(shape), '--lod', '0.1');
        const lifted = (vertex) => {
            const [x, y] = vertex.POSITION;
            return new Vector3(x, y, name === 'TEXCOORD_0' ? vertex[name][0] - x : 0.08 * vertex[name][0]);
        };
        const lost = deviation(facesOf(asset, 'Thing_LOD0'), facesOf(asset, 'Thing_LOD1'), lifted);
        assert.ok(lost < 0.01, `${lost} of 0.08`);
    });
}

test('levels share the vertices of level 0, and cost little more than their indices', async () => {
    const plain = (await bake(modelOf(BALL))).asset;
    const { asset } = await bake(modelOf(BALL), '--lod', '0.5,0.2');
    const [full, ...lower] = levelsOf(asset).map((name) => asset.primitive(name));
    assert.equal(lower.length, 2);
    for (const { attributes } of lower) assert.deepEqual(attributes, full.attributes);
    const indexBytes = 2 * lower.flatMap((primitive) => asset.indices(primitive)).length;
    assert.ok(asset.binaryChunk.length <= plain.binaryChunk.length + indexBytes + 16);
});

test('small parts on a surface go and do not come back, and one that is far from any stays', async () => {
    const centres = range(41).map((i) => new Vector3(Math.cos(i), Math.sin(i), 0.8).setLength(i < 40 ? 1 : 1.3));
    const crumbs = centres.map((centre, i) => placed(sphere(3), 0.001 + 0.0001 * i, centre.toArray()));
    const { asset } = await bake(modelOf(joined([BALL, ...crumbs])), '--lod', '0.6,0.3,0.08');
    const crumbOf = (face) => centres.findIndex((centre) => face.every((vertex) => atRest(vertex).distanceTo(centre) < 0.01));
    const present = levelsOf(asset).map((name) => new Set(facesOf(asset, name).map(crumbOf)));
    assert.deepEqual([present.length, present[0].size, [...present[3]].sort()], [4, 42, [-1, 40]]);
    present.slice(1).forEach((crumbs, i) => crumbs.forEach((crumb) => assert.ok(present[i].has(crumb))));
});

test('a crown of many small leaves does not vanish', async () => {
    const random = seededRandom(3);
    const leaves = range(400).map(() => {
        const offset = range(3).map(() => random(1000) / 1000);
        return placed(terrain(2), 0.012, offset);
    });
    const { asset, report } = await bake(modelOf(joined(leaves)), '--lod', '0.5,0.05');
    const [full, ...lower] = levelsOf(asset).map((name) => areaOf(facesOf(asset, name)));
    assert.ok(lower.length > 0);
    for (const area of lower) assert.ok(area > 0.6 * full, `${area / full} of the area`);
    assert.match(diagnostic(report, 'LOD_STALLED').message, /small pieces|separate parts/);
});

test('--lod-error bounds the error, which is recorded in metres', async () => {
    const counts = [];
    for (const bound of [0.004, 0.02]) {
        const model = modelOf(BALL);
        model.json.nodes[0].scale = [5, 5, 5];
        const { asset, report } = await bake(model, '--lod', '0.005', '--lod-error', `${bound}`);
        const { error, triangles } = noteOf(asset, 'Thing_LOD1');
        const measured = 5 * deviation(facesOf(asset, 'Thing_LOD0'), facesOf(asset, 'Thing_LOD1'));
        assert.ok(error <= 10 * bound * 1.001, `${error}`);
        assert.ok(measured <= error && measured > 0.8 * error, `${measured} against ${error}`);
        assert.match(diagnostic(report, 'LOD_STALLED').message, /--lod-error/);
        counts.push(triangles);
    }
    assert.ok(counts[0] > 2 * counts[1], `${counts}`);
});

test('--lod auto halves until the error or the triangle count says stop', async () => {
    const ratiosOf = async (shape, ...options) => {
        const { asset, report } = await bake(modelOf(shape), '--lod', 'auto', ...options);
        assert.deepEqual(codes(report), []);
        return levelsOf(asset).map((name) => facesOf(asset, name).length / triangleCount(shape));
    };
    const loose = await ratiosOf(BALL, '--lod-error', '1');
    assert.ok(loose.length >= 5 && loose.at(-1) * triangleCount(BALL) >= 32, `${loose}`);
    loose.forEach((ratio, level) => assert.ok(Math.abs(ratio * 2 ** level - 1) < 0.1, `${loose}`));
    const tight = await ratiosOf(BALL, '--lod-error', '0.005');
    assert.ok(tight.length > 1 && tight.length < loose.length, `${tight}`);
});

test('a level that keeps over 85% of the one before is dropped, and smaller ratios are still tried', async () => {
    const { asset, report } = await bake(modelOf(BALL), '--lod', '0.9,0.5,0.45,0.2');
    const ratios = levelsOf(asset).map((name) => noteOf(asset, name).ratio.toFixed(1));
    assert.deepEqual(levelsOf(asset), ['Thing_LOD0', 'Thing_LOD1', 'Thing_LOD2']);
    assert.deepEqual(ratios, ['1.0', '0.5', '0.2']);
    assert.deepEqual(codes(report), ['KILN_LOD_STALLED', 'KILN_LOD_STALLED']);
    for (const { message } of report.diagnostics) assert.match(message, /dropped.*85%.*too close/);
});

test('a mesh whose every level is dropped stays as it was', async () => {
    const model = modelOf(BALL);
    const { asset, report } = await bake(model, '--lod', '0.5', '--lod-error', '0.00001');
    assert.deepEqual([asset.json.nodes, asset.json.extensionsUsed], [model.json.nodes, undefined]);
    assert.match(diagnostic(report, 'LOD_STALLED').message, /dropped.*--lod-error/);
});

test('--lod-skip exempts nodes and those below from this pass only', async () => {
    const model = modelOf(BALL);
    const face = model.add('nodes', { name: 'Face', mesh: model.mesh('Face', unwelded(sphere(25))) });
    model.root({ name: 'Hero', children: [face] });
    model.root({ name: 'Sky', mesh: 0 });
    const { asset, report } = await bake(model, '--lod', '0.5', '--lod-skip', 'H*o', '--lod-skip', 'Sky');
    assert.deepEqual(asset.names('nodes'), ['Thing', 'Face', 'Hero', 'Sky', 'Thing_LOD0', 'Thing_LOD1']);
    assert.equal(asset.vertexCount(asset.primitive('Face')), sphere(25).POSITION.length / 3);
    assert.match(diagnostic(report, 'LOD_SKIPPED').message, /^2 nodes.*--lod-skip/);
});

test('meshes without area, or of one triangle, get no empty level', async () => {
    const model = new Model();
    model.object(
        'Dot',
        grid(6, 6, () => ({ POSITION: [1, 1, 1] })),
    );
    model.object(
        'Line',
        grid(6, 6, (u, v) => ({ POSITION: [u + v, 0, 0] })),
    );
    model.object('One', { POSITION: [0, 0, 0, 1, 0, 0, 0, 1, 0] });
    const { asset } = await bake(model, '--lod', '0.5,0.01', ...EVERY_MESH);
    assert.equal(primitivesOf(asset, 'One').length, 1);
    for (const { name, mesh } of asset.json.nodes) assert.ok(mesh === undefined || facesOf(asset, name).length > 0);
});
