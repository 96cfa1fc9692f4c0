// The triangles of a lower level are cut where they span seams of the lightmap.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Triangle, Vector3 } from 'three';
import { lightmap, litFaces, strayFraction } from './support/atlas.mjs';
import { Model, modelOf } from './support/builder.mjs';
import { Folder, bake } from './support/command.mjs';
import { EVERY_MESH, areaOf, facesOf, grid, joined, noteOf, openEdges } from './support/levels.mjs';
import { Asset, range } from './support/reader.mjs';
import { sphere } from './support/shapes.mjs';

const SIZE = 256;
const OPTIONS = lightmap(SIZE);
const LOD = ['--lod', '0.1', '--lod-error', '0.3', ...EVERY_MESH];

// A floor of 5 by 1 m. Level 0 is five tiles that do not touch, and so five charts.
const tiles = (cells) =>
    joined(range(5).map((i) => grid(cells, cells, (u, v) => ({ POSITION: [i + 0.999 * u, v, 0] }))));
const strip = (from, to, vertexAt = () => ({})) =>
    grid(3, 1, (u, v) => {
        const [x, y] = [5 * u, from + (to - from) * v];
        return { POSITION: [x, y, 0], ...vertexAt(x, y) };
    });

function floor(primitivesOf, full = tiles(12)) {
    const model = new Model();
    const meshes = [model.mesh('Full', full), model.add('meshes', { primitives: primitivesOf(model) })];
    const children = meshes.map((mesh, level) => model.add('nodes', { name: `Thing_LOD${level}`, mesh }));
    model.root({ name: 'Thing', children });
    return model;
}

const twoStrips = (model) => [model.primitive(strip(0, 0.5)), model.primitive(strip(0.5, 1))];

// Each face as 4 to the power of `depth` smaller ones, as strayFraction looks only at their middles.
function quartered(faces, depth) {
    const parts = faces.flatMap(({ place: { a, b, c }, front, uvs }) => {
        const corners = [a, b, c].map((point, i) => [...point.toArray(), ...uvs[i]]);
        const middles = corners.map((from, i) => from.map((value, k) => (value + corners[(i + 1) % 3][k]) / 2));
        return [middles, ...corners.map((corner, i) => [corner, middles[i], middles[(i + 2) % 3]])].map((part) => ({
            place: new Triangle(...part.map((corner) => new Vector3(...corner))),
            front,
            uvs: part.map((corner) => corner.slice(3)),
        }));
    });
    return depth > 1 ? quartered(parts, depth - 1) : parts;
}

function assertReads(asset) {
    const level = quartered(litFaces(asset, 'Thing_LOD1'), 3);
    const fraction = strayFraction(level, litFaces(asset, 'Thing_LOD0'), SIZE, 0.15);
    assert.ok(fraction <= 0.005, `${fraction} of the level strays`);
}

function assertClose(actual, expected, tolerance = 1e-5) {
    assert.ok(
        actual.every((value, i) => Math.abs(value - expected[i]) <= tolerance),
        `${actual} is not ${expected}`,
    );
}

test('a level across seams is cut until it reads its own light, and keeps its border', async () => {
    const model = floor(twoStrips);
    const { asset } = await bake(model, ...OPTIONS);
    assertReads(asset);
    const [before, after] = [Asset.of(model), asset].map((file) => facesOf(file, 'Thing_LOD1'));
    assert.ok(after.length > before.length);
    assert.equal(openEdges(after), openEdges(before));
    assertClose([areaOf(after)], [5]);
});

test('a lone triangle is cut from the inside', async () => {
    const lone = { POSITION: [0.3, 0, 0, 1.7, 0, 0, 0.5, 1, 0], indices: [0, 1, 2] };
    const { asset } = await bake(floor((model) => [model.primitive(lone)], tiles(12)), ...OPTIONS);
    assertReads(asset);
    assert.equal(openEdges(facesOf(asset, 'Thing_LOD1')), 3);
});

test('both sides of a sheet are cut at the same points', async () => {
    const front = strip(0, 1);
    const back = { ...front, indices: [...front.indices].reverse() };
    const { asset } = await bake(floor((model) => [model.primitive(front), model.primitive(back)]), ...OPTIONS);
    const faces = facesOf(asset, 'Thing_LOD1');
    assert.ok(faces.length > 12);
    assert.equal(openEdges(faces), 0);
});

test('new vertices interpolate attributes, skin weights and morph targets, and copy identifiers', async () => {
    // The two long sides name their joints in opposite orders.
    const vertexAt = (x, y) => ({
        NORMAL: y ? [0, 0.6, 0.8] : [0, -0.6, 0.8],
        TANGENT: [1, 0, 0, -1],
        TEXCOORD_0: [x / 5, y],
        COLOR_0: [y, x / 5, 0.5],
        WEIGHTS_0: y ? [0.25, 0.75, 0, 0] : [1, 0, 0, 0],
        _BATCHID: [y ? 9 : 2],
    });
    const model = floor((into) => {
        const shape = strip(0, 1, vertexAt);
        const offsets = shape.POSITION.map((_, i) => (i % 3 === 2 ? shape.POSITION[i - 2] : 0));
        const primitive = into.primitive(shape, { targets: [{ POSITION: into.bounded(offsets, 'VEC3') }] });
        const joints = range(8).flatMap((i) => (i < 4 ? [1, 0, 0, 0] : [2, 1, 0, 0]));
        primitive.attributes.JOINTS_0 = into.accessor(Uint8Array.from(joints), 'VEC4');
        return [primitive];
    });
    const { asset } = await bake(model, ...OPTIONS);
    const vertices = facesOf(asset, 'Thing_LOD1').flat();
    assert.ok(vertices.some(({ POSITION: [, y] }) => y > 0 && y < 1));
    for (const vertex of vertices) {
        const [x, y] = vertex.POSITION;
        assertClose(vertex.NORMAL, new Vector3(0, 1.2 * y - 0.6, 0.8).normalize().toArray());
        assertClose(vertex.TANGENT, [1, 0, 0, -1]);
        assertClose(vertex.TEXCOORD_0, [x / 5, y]);
        assertClose(vertex.COLOR_0, [y, x / 5, 0.5]);
        assertClose(vertex.morph, [0, 0, x]);
        const weightOf = (joint) => vertex.WEIGHTS_0.reduce((sum, w, i) => sum + w * (vertex.JOINTS_0[i] === joint), 0);
        assertClose([weightOf(1), weightOf(2)], [1 - y / 4, y / 4]);
        assert.ok([2, 9].includes(Number(vertex._BATCHID)));
    }
});

test('new vertices between integer positions are not rounded', async () => {
    const model = floor((into) => {
        const positions = Int16Array.from([0, 0, 0, 0, 2, 0, 0, 0, 2, 1, 0, 0, 0, 1, 0, 0]);
        const bufferView = into.view(positions, { byteStride: 8 });
        const bounds = { min: [0, 0, 0], max: [2, 1, 0] };
        const POSITION = into.add('accessors', { bufferView, componentType: 5122, count: 4, type: 'VEC3', ...bounds });
        return [{ attributes: { POSITION }, indices: into.accessor(Uint16Array.of(0, 1, 2, 0, 2, 3), 'SCALAR') }];
    });
    model.require('KHR_mesh_quantization');
    const { asset } = await bake(model, ...OPTIONS);
    assertReads(asset);
    assert.ok(facesOf(asset, 'Thing_LOD1').some((face) => face.some(({ POSITION: [x] }) => !Number.isInteger(x))));
});

test('the records and the report count the triangles that cuts add', async () => {
    const folder = new Folder({ 'in.glb': modelOf(sphere(16)) });
    const plain = await folder.bake('in.glb', LOD);
    const full = facesOf(plain.asset, 'Thing_LOD0').length;
    const assertCounts = (record, level) => {
        assert.ok(level.length > noteOf(plain.asset, 'Thing_LOD1').triangles);
        assert.equal(record.triangles, level.length);
        assertClose([record.ratio], [level.length / full]);
    };
    for (const scope of ['file', 'mesh']) {
        const options = [...OPTIONS, '--lightmap-scope', scope];
        const { asset, report } = await folder.bake('in.glb', [...LOD, ...options]);
        for (const record of [noteOf(asset, 'Thing_LOD1'), report.lods[0]]) {
            assertCounts(record, facesOf(asset, 'Thing_LOD1'));
        }

        const afterwards = await bake(plain.asset.bytes, ...options);
        assertCounts(noteOf(afterwards.asset, 'Thing_LOD1'), facesOf(afterwards.asset, 'Thing_LOD1'));

        const whole = await folder.bake('in.glb', [...LOD, ...options, '--lod-scope', 'asset']);
        assertCounts(noteOf(whole.asset, 'Asset_LOD1'), facesOf(whole.asset, 'Thing_LOD1'));

        await folder.bake('in.glb', [...LOD, ...options, '--lod-style', 'files']);
        const file = Asset.read(folder.path('out_LOD1.glb'));
        assertCounts(file.json.scenes[0].extras.kiln.lod, facesOf(file, 'Thing'));
    }
});

test('a second bake of a cut level changes nothing', async () => {
    for (const options of [OPTIONS, [...OPTIONS, '--quantize']]) {
        const first = await bake(floor(twoStrips), ...options);
        const second = await bake(first.asset.bytes, ...options);
        assert.ok(second.asset.bytes.equals(first.asset.bytes));
    }
});

test('a level on a chart that misses the centres of texels reads a lit surface nearby', async () => {
    const plate = grid(8, 8, (u, v) => ({ POSITION: [u, v, 0] }));
    const wire = (cells, y) => grid(cells, 1, (u, v) => ({ POSITION: [u, y + 0.02 * u * u + v / 5000, 0.01] }));
    const wires = (cells) => joined(range(8).map((i) => wire(cells, 0.1 * (i + 1))));
    const model = floor((into) => [into.primitive(wires(8))], joined([plate, wires(16)]));
    const { asset, report } = await bake(model, ...lightmap(1024));
    const level = quartered(litFaces(asset, 'Thing_LOD1'), 2);
    const fraction = strayFraction(level, litFaces(asset, 'Thing_LOD0'), 1024, 0.05);
    assert.ok(fraction <= 0.005, `${fraction} of the level strays`);
    assert.ok(!report.diagnostics.some(({ code }) => code === 'KILN_LIGHTMAP_LEVEL_STRAYS'));
});

test('a level is not cut past the triangles of level 0, and a warning says that it strays', async () => {
    const { asset, report } = await bake(floor((model) => [model.primitive(strip(0, 1))], tiles(1)), ...OPTIONS);
    assert.equal(facesOf(asset, 'Thing_LOD1').length, 10);
    assert.ok(report.diagnostics.some(({ code }) => code === 'KILN_LIGHTMAP_LEVEL_STRAYS'));
});
