// --simplify, which reduces level 0 itself.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Vector3 } from 'three';
import { Model, modelOf } from './support/builder.mjs';
import { Folder, bake, codes, diagnostic } from './support/command.mjs';
import { EVERY_MESH, deviation, facesOf, openEdges, placed, primitivesOf, triangleOf } from './support/levels.mjs';
import { Asset } from './support/reader.mjs';
import { poser } from './support/rigs.mjs';
import { sphere } from './support/shapes.mjs';
import { TORUS_SIDE, TORUS_TRIANGLES, deformingTorus, torus } from './support/torus.mjs';

const BALL_TRIANGLES = 2208;
const ball = () => sphere(24);
const countOf = (asset, name = 'Thing') => facesOf(asset, name).length;
const distance = (a, b, place) => Math.max(deviation(a, b, place), deviation(b, a, place));

function assertAbout(actual, expected) {
    assert.ok(Math.abs(actual - expected) <= 0.02 * expected + 2, `${actual} is not about ${expected}`);
}

async function assertSettled(asset, ...options) {
    const again = await bake(asset.bytes, ...options);
    assert.ok(again.asset.bytes.equals(asset.bytes), 'a second bake changes the file');
    return again.report;
}

test('a ratio or a count leaves that many triangles, closed, and the report has them', async () => {
    for (const [request, expected] of [
        ['0.25', BALL_TRIANGLES / 4],
        ['400', 400],
    ]) {
        const { asset, report } = await bake(modelOf(ball()), '--simplify', request);
        const faces = facesOf(asset, 'Thing');
        assertAbout(faces.length, expected);
        assert.equal(openEdges(faces), 0);
        const [{ name, trianglesBefore, trianglesAfter }] = report.simplified;
        assert.deepEqual([name, trianglesBefore, trianglesAfter], ['Thing', BALL_TRIANGLES, faces.length]);
    }
});

test('a count that the model is within changes nothing', async () => {
    const { asset } = await bake(modelOf(ball()), '--simplify', '5000');
    assert.ok(asset.bytes.equals((await bake(modelOf(ball()))).asset.bytes));
});

test('a request that is neither a fraction nor a count is refused', () => {
    const folder = new Folder({ 'in.glb': modelOf(ball()) });
    for (const request of ['1', '2.5', '-1']) {
        const { status, stderr } = folder.run(['bake', 'in.glb', '-o', 'out.glb', '--simplify', request]);
        assert.notEqual(status, 0);
        assert.match(stderr, /--simplify takes/);
    }
});

test('fitted vertices bring the faces closer to a sphere than shared ones do', async () => {
    const meanGap = (faces) => {
        const gaps = faces.map((face) => Math.abs(1 - triangleOf(face).getMidpoint(new Vector3()).length()));
        return gaps.reduce((sum, gap) => sum + gap) / gaps.length;
    };
    const fitted = facesOf((await bake(modelOf(ball()), '--simplify', '0.2')).asset, 'Thing');
    const shared = facesOf((await bake(modelOf(ball()), '--lod', '0.2')).asset, 'Thing_LOD1');
    assertAbout(fitted.length, shared.length);
    assert.ok(meanGap(fitted) < 0.5 * meanGap(shared));
});

test('the result stays within --lod-error, and a note says that this stopped it', async () => {
    const model = modelOf(torus());
    for (const request of ['0.01', '1e-9']) {
        const { asset, report } = await bake(model, '--simplify', request, '--lod-error', '0.01');
        assert.ok(distance(facesOf(Asset.of(model), 'Thing'), facesOf(asset, 'Thing')) <= 0.01 * TORUS_SIDE);
        assert.match(diagnostic(report, 'LOD_STALLED').message, /would pass --lod-error/);
    }
});

test('the error holds far from the origin, where floats are coarse', async () => {
    for (const offset of [3e5, 6e5, 1.2e6]) {
        const model = modelOf(placed(torus(), 1, [offset, offset, offset]));
        const { asset, report } = await bake(model, '--simplify', '0.2');
        const measured = distance(facesOf(Asset.of(model), 'Thing'), facesOf(asset, 'Thing'));
        assert.ok(measured <= report.simplified[0].error * 1.001, `${measured} at ${offset}`);
    }
});

test('only the vertices that are drawn stay in the file, with tangents that suit their normals', async () => {
    const { asset } = await bake(modelOf(torus()), '--simplify', '0.25', '--no-optimize');
    const primitive = asset.primitive();
    assert.equal(asset.json.accessors.length, 5);
    assert.equal(new Set(asset.indices(primitive)).size, asset.vertexCount(primitive));
    for (const { NORMAL, TANGENT } of facesOf(asset, 'Thing').flat()) {
        assert.ok(Math.abs(new Vector3(...NORMAL).dot(new Vector3(...TANGENT))) < 1e-5);
    }
});

test('a skinned, morphed mesh of many materials stays closed and within the error in its poses', async () => {
    const model = deformingTorus();
    const { asset } = await bake(model, '--simplify', '0.25');
    const [before, after] = [Asset.of(model), asset].map((each) => facesOf(each, 'Thing'));
    assertAbout(after.length, TORUS_TRIANGLES / 4);
    const morphed = ({ POSITION, morph }) => new Vector3(...POSITION).add(new Vector3(...morph));
    for (const place of [poser(asset, 'Thing'), morphed]) {
        assert.equal(openEdges(after, place), 0);
        assert.ok(distance(before, after, place) <= 0.02 * TORUS_SIDE);
    }
});

test('a count is for all that is drawn, and the larger mesh gets more of it', async () => {
    const model = new Model();
    model.object('Large', ball());
    const small = model.mesh('Small', placed(ball(), 0.3, [0, 0, 0]));
    model.root({ name: 'Left', mesh: small, translation: [-2, 0, 0] });
    model.root({ name: 'Right', mesh: small, translation: [2, 0, 0] });
    const { asset } = await bake(model, '--simplify', '1500');
    assertAbout(countOf(asset, 'Large') + 2 * countOf(asset, 'Left'), 1500);
    assert.ok(countOf(asset, 'Large') > 2 * countOf(asset, 'Left'));
    assert.equal(asset.json.meshes.length, 2);
});

test('colliders, skipped nodes and chains of levels keep their triangles', async () => {
    const kept = ['UCX_Thing', 'Sign', 'Rock_LOD0', 'Rock_LOD1'];
    const model = modelOf(ball());
    kept.forEach((name, i) => model.object(name, placed(ball(), 1 - i / 10, [3, 0, 0])));
    const { asset } = await bake(model, '--simplify', '0.75', '--lod-skip', 'Sign');
    for (const name of kept) assert.equal(countOf(asset, name), BALL_TRIANGLES, name);
    assertAbout(countOf(asset), BALL_TRIANGLES / 4);
});

test('--lod works from the result, on any number of threads, and a second bake changes nothing', async () => {
    const options = ['--simplify', '0.5', '--lod', '0.5', ...EVERY_MESH];
    const { asset } = await bake(deformingTorus(), ...options, '-j', '1');
    assertAbout(countOf(asset, 'Thing_LOD0'), TORUS_TRIANGLES / 2);
    assertAbout(countOf(asset, 'Thing_LOD1'), TORUS_TRIANGLES / 4);
    assert.ok((await bake(deformingTorus(), ...options, '-j', '7')).asset.bytes.equals(asset.bytes));
    assert.match(diagnostic(await assertSettled(asset, ...options), 'LOD_SKIPPED').message, /same --simplify/);
});

test('a quantised file is simplified within the error', async () => {
    const { asset: input } = await bake(modelOf(torus()), '--quantize');
    const { asset, report } = await bake(input.bytes, '--simplify', '0.25', '--quantize');
    const [primitive] = asset.json.meshes[0].primitives;
    assertAbout(asset.indices(primitive).length / 3, TORUS_TRIANGLES / 4);
    assert.ok(report.simplified[0].error <= 0.0201 * TORUS_SIDE);
    assert.notEqual(asset.json.accessors[primitive.attributes.NORMAL].componentType, 5126);
    await assertSettled(asset, '--simplify', '0.25', '--quantize');
});

test('--prune removes the material of a primitive that is simplified away', async () => {
    const model = modelOf(ball(), { material: 0 });
    model.json.materials = [{ name: 'Skin' }, { name: 'Speck', emissiveFactor: [1, 0, 0] }];
    model.json.meshes[0].primitives.push(model.primitive(placed(sphere(3), 0.001, [1, 0, 0]), { material: 1 }));
    const { asset, report } = await bake(model, '--simplify', '0.2', '--prune');
    assert.equal(primitivesOf(asset, 'Thing').length, 1);
    assert.deepEqual(asset.names('materials'), ['Skin']);
    assert.equal(report.prune.materials, 1);
    await assertSettled(asset, '--simplify', '0.2', '--prune');
});

test('--lightmap-uv unwraps a simplified mesh again', async () => {
    const unwrap = ['--lightmap-uv', '--lightmap-size', '256', '--lightmap-effort', '1'];
    const { asset: input } = await bake(modelOf(torus()), ...unwrap);
    const { asset, report } = await bake(input.bytes, '--simplify', '0.2', ...unwrap);
    assert.ok(!codes(report).includes('KILN_LIGHTMAP_SKIPPED'));
    assert.ok(asset.json.extras.kiln.lightmap.verticesAfter < input.json.extras.kiln.lightmap.verticesAfter / 2);
    await assertSettled(asset, '--simplify', '0.2', ...unwrap);
});

test('a dry run lists the step, also under --prune, and writes nothing', () => {
    const folder = new Folder({ 'in.glb': modelOf(ball()) });
    for (const more of [[], ['--prune']]) {
        const options = ['--simplify', '500', '--dry-run', ...more];
        const [{ plan }] = folder.reports(['bake', 'in.glb', '-o', 'out.glb', ...options], 0);
        assert.equal(plan.find(({ pass }) => pass === 'simplify').action, 'from 2208 triangles to about 500');
    }
    assert.deepEqual(folder.files(), ['in.glb']);
});

test('the cache tells requests apart', () => {
    const folder = new Folder({ 'in.glb': modelOf(ball()) });
    const env = { KILN_CACHE_DIR: folder.path('cache') };
    for (const count of [600, 400, 600]) {
        const [report] = folder.reports(['bake', 'in.glb', '-o', 'out.glb', '--simplify', `${count}`], 0, { env });
        assertAbout(countOf(Asset.read(folder.path('out.glb'))), count);
        assertAbout(report.simplified[0].trianglesAfter, count);
    }
});
