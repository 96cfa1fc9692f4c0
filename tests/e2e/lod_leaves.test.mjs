// Leaf cards under --lod --foliage.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Box3, Matrix4, Quaternion, Triangle, Vector3 } from 'three';
import { Model } from './support/builder.mjs';
import { Folder, bake, codes, diagnostic } from './support/command.mjs';
import { EVERY_MESH, areaOf, atRest, facesOf, joined, levelsOf, noteOf, placed } from './support/levels.mjs';
import { primitivesOf, triangleOf, verticesOf } from './support/levels.mjs';
import { GREEN, solid } from './support/pictures.mjs';
import { addPlantMaterials, broadleaf, bush, conifer, grass, palm, plantModel, sprigModel } from './support/plants.mjs';
import { Asset, range } from './support/reader.mjs';
import { skinned, sphere } from './support/shapes.mjs';

const LEAF_MATERIAL = 1;
const thin = (model, ratios = '0.25', ...options) =>
    bake(model, '--foliage', '--lod', ratios, ...EVERY_MESH, ...options);
const leavesOf = (asset, level, stem = 'Plant') =>
    facesOf(asset, `${stem}_LOD${level}`).filter(([{ material }]) => material === LEAF_MATERIAL);
const boundsOf = (faces) => new Box3().setFromPoints(faces.flat().map(atRest));
const near = (value, goal, tolerance) => assert.ok(Math.abs(value - goal) <= tolerance, `${value} is not ${goal}`);

function groupBy(items, keyOf) {
    const groups = new Map(items.map((item) => [keyOf(item), []]));
    for (const item of items) groups.get(keyOf(item)).push(item);
    return groups;
}

// Numbers the sheets in an attribute, so that they can be known in any level.
function numbered(plant, verticesEach = 4) {
    const _SHEET = range(plant.leaves.POSITION.length / 3).map((vertex) => Math.floor(vertex / verticesEach));
    return { ...plant, leaves: { ...plant.leaves, _SHEET } };
}
const sheetsOf = (faces) => groupBy(faces, ([{ _SHEET }]) => _SHEET[0]);

// The area of the faces' cut-outs as seen along a level direction, by a plain scan of each triangle.
function silhouette(faces, cutout, angle, step) {
    const covered = new Set();
    const project = ({ POSITION: [x, y, z] }) => [(x * Math.cos(angle) + z * Math.sin(angle)) / step, y / step];
    for (const face of faces) {
        const [a, b, c] = face.map(project);
        const side = (p, q, x, y) => (q[0] - p[0]) * (y - p[1]) - (q[1] - p[1]) * (x - p[0]);
        const whole = side(a, b, ...c);
        for (let y = Math.ceil(Math.min(a[1], b[1], c[1])); y <= Math.max(a[1], b[1], c[1]); y++) {
            for (let x = Math.ceil(Math.min(a[0], b[0], c[0])); x <= Math.max(a[0], b[0], c[0]); x++) {
                const weights = [side(b, c, x, y) / whole, side(c, a, x, y) / whole, side(a, b, x, y) / whole];
                if (!weights.every((weight) => weight >= 0)) continue;
                const uv = (i) => face.reduce((sum, { TEXCOORD_0 }, k) => sum + TEXCOORD_0[i] * weights[k], 0);
                const [u, v] = [0, 1].map((i) => Math.min(Math.floor(uv(i) * cutout.width), cutout.width - 1));
                if (cutout.data[4 * (v * cutout.width + u) + 3] > 127) covered.add(y * 65536 + x);
            }
        }
    }
    return covered.size;
}

function assertSameLook(full, level, cutout, reach = 0.026) {
    const bounds = boundsOf(full);
    const size = Math.max(...bounds.getSize(new Vector3()));
    for (const angle of [0, Math.PI / 2]) {
        near(silhouette(level, cutout, angle, size / 100) / silhouette(full, cutout, angle, size / 100), 1, 0.1);
    }
    assert.ok(bounds.expandByScalar(size * reach).containsBox(boundsOf(level)));
}

// The leaves that these nodes and their descendants draw, in the scene's space. No node has a parent with a transform.
function leavesBelow(asset, nodes) {
    const vector = (values) => new Vector3(...values);
    const compose = (at = [0, 0, 0], turn = [0, 0, 0, 1], size = [1, 1, 1]) =>
        new Matrix4().compose(vector(at), new Quaternion(...turn), vector(size));
    return nodes.flatMap(({ mesh, children = [], translation, rotation, scale, extensions }) => {
        const streams = Object.values(extensions?.EXT_mesh_gpu_instancing?.attributes ?? {});
        const [at, turn, size] = streams.map((accessor) => asset.elements(accessor));
        const matrices = at?.map((_, i) => compose(at[i], turn[i], size[i])) ?? [compose(translation, rotation, scale)];
        const primitives = asset.json.meshes[mesh]?.primitives.filter(({ material }) => material === LEAF_MATERIAL);
        const own = (primitives ?? []).flatMap((primitive) => {
            const [vertices, indices] = [verticesOf(asset, primitive), asset.indices(primitive)];
            return matrices.flatMap((matrix) => {
                const moved = vertices.map((v) => ({ ...v, POSITION: atRest(v).applyMatrix4(matrix).toArray() }));
                return range(indices.length / 3).map((t) => range(3).map((c) => moved[indices[3 * t + c]]));
            });
        });
        const below = children.map((child) => asset.json.nodes[child]);
        return [...own, ...leavesBelow(asset, below)];
    });
}
const leavesOfAsset = (asset, level) => leavesBelow(asset, [asset.named('nodes', `Asset_LOD${level}`)]);
const AS_ONE = ['--lod-scope', 'asset'];

test('levels nest, and keep the coverage and bounds of the crown', async () => {
    const plant = numbered(broadleaf());
    const { asset, report } = await thin(plantModel(plant), '0.5,0.25');
    const levels = range(3).map((level) => leavesOf(asset, level));
    assert.deepEqual(codes(report), []);
    for (const level of [1, 2]) {
        near(noteOf(asset, `Plant_LOD${level}`).ratio, 0.5 ** level, 0.01);
        assertSameLook(levels[0], levels[level], plant.cutout);
        const before = sheetsOf(levels[level - 1]);
        for (const [sheet, faces] of sheetsOf(levels[level])) assert.ok(before.has(sheet) && faces.length === 2);
    }
    const [first, second] = asset.named('nodes', 'Plant_LOD0').extras.MSFT_screencoverage;
    assert.ok(first < 0.5 && second < first && second > 0.03, `switches at ${first} and ${second}`);
});

test('cards go evenly round the crown, and hidden ones first', async () => {
    const { asset } = await thin(plantModel(numbered(broadleaf({ cards: 2000, size: 0.5 }))));
    const kept = sheetsOf(leavesOf(asset, 1));
    const cards = [...sheetsOf(leavesOf(asset, 0))].map(([sheet, faces]) => ({
        isKept: kept.has(sheet),
        at: boundsOf(faces).getCenter(new Vector3()).sub(new Vector3(0, 4, 0)),
    }));
    const fraction = (some) => some.filter(({ isKept }) => isKept).length / some.length;
    assert.ok(fraction(cards.filter(({ at }) => at.length() < 1.2)) < 0.1);
    const quarters = groupBy(cards, ({ at }) => `${at.x > 0} ${at.z > 0}`);
    for (const quarter of quarters.values()) near(fraction(quarter), 0.25, 0.05);
});

for (const pairing of ['crossed', 'backed']) {
    test(`${pairing} cards go or stay together, and grow alike`, async () => {
        const { asset } = await thin(plantModel(numbered(broadleaf({ cards: 300, [pairing]: true }))));
        const kept = sheetsOf(leavesOf(asset, 1));
        near(kept.size, 150, 10);
        for (const [sheet, faces] of kept) near(areaOf(kept.get(sheet ^ 1)) / areaOf(faces), 1, 0.15);
    });
}

test('grass grows wider, not taller', async () => {
    const plant = { ...numbered(grass({ rows: 1 })), cutout: solid(GREEN) };
    const { asset } = await thin(plantModel(plant));
    const [full, level] = [0, 1].map((i) => leavesOf(asset, i));
    const before = sheetsOf(full);
    const height = (faces) => boundsOf(faces).getSize(new Vector3()).y;
    for (const [sheet, faces] of sheetsOf(level)) near(height(faces) / height(before.get(sheet)), 1, 0.1);
    assertSameLook(full, level, plant.cutout);
});

test('blades that plain mips would thicken grow more than those whose mips keep their coverage', async () => {
    const model = plantModel(grass({ rows: 1 }));
    const [plain, kept] = [await thin(model), await thin(model, '0.25', '--ktx2')];
    assert.ok(areaOf(leavesOf(plain.asset, 1)) > 1.1 * areaOf(leavesOf(kept.asset, 1)));
});

test('finely divided fronds that touch at their stems are all kept, with fewer triangles', async () => {
    const plant = numbered(palm(), 5 * 17);
    const { asset } = await thin(plantModel(plant));
    near(noteOf(asset, 'Plant_LOD1').ratio, 0.25, 0.01);
    assert.equal(sheetsOf(leavesOf(asset, 1)).size, 16);
    assertSameLook(leavesOf(asset, 0), leavesOf(asset, 1), plant.cutout);
});

test('a dense and a sparse plant in one mesh each keep their own coverage', async () => {
    const [dense, sparse] = [broadleaf({ size: 0.8 }), broadleaf({ size: 0.25, seed: 5 })];
    const leaves = joined([dense.leaves, placed(sparse.leaves, 1, [20, 0, 0])]);
    const { asset } = await thin(plantModel({ leaves, cutout: dense.cutout }));
    for (const isSparse of [false, true]) {
        const isOwn = ([{ POSITION }]) => POSITION[0] > 10 === isSparse;
        const [full, level] = [0, 1].map((i) => leavesOf(asset, i).filter(isOwn));
        assertSameLook(full, level, dense.cutout);
    }
});

test('shells and limbs of the leaves\' material are simplified, not thinned', async () => {
    const { bark, cutout } = broadleaf();
    const shells = range(8).map((i) => placed(sphere(10), 1, [3 * i, 0, 0]));
    const limbs = range(8).map((i) => placed(bark, 1, [i, 0, 0]));
    for (const pieces of [shells, limbs]) {
        const leaves = joined(pieces);
        leaves.TEXCOORD_0 ??= Array((leaves.POSITION.length / 3) * 2).fill(0.5);
        const model = plantModel({ leaves, cutout });
        const { asset } = await thin(model);
        const pointsOf = (level) => new Set(leavesOf(asset, level).flatMap((face) => face.map((v) => `${v.POSITION}`)));
        const [full, kept] = [pointsOf(0), pointsOf(1)];
        assert.ok(kept.size < full.size && [...kept].every((point) => full.has(point)));
        for (const { POSITION } of pieces) {
            const stored = Float32Array.from(POSITION);
            assert.ok(range(stored.length / 3).some((v) => kept.has(`${stored.subarray(3 * v, 3 * v + 3)}`)));
        }
    }
});

test('without --foliage no vertex moves', async () => {
    const { asset } = await bake(plantModel(palm()), '--lod', '0.25', ...EVERY_MESH);
    const [full, level] = [0, 1].map((i) => primitivesOf(asset, `Plant_LOD${i}`).at(-1).attributes.POSITION);
    assert.equal(level, full);
});

test('a crown of too few cards stalls rather than going bare', async () => {
    const { leaves, cutout } = broadleaf({ cards: 40, size: 0.15 });
    const { asset, report } = await thin(plantModel({ leaves, cutout }), '0.02');
    assert.match(diagnostic(report, 'LOD_STALLED').message, /could not cover its crown/);
    near(areaOf(leavesOf(asset, 1)) / areaOf(leavesOf(asset, 0)), 1, 0.35);
});

test('a morph that shrinks each leaf to a point still does, and skin weights stay', async () => {
    const { leaves, cutout } = numbered(broadleaf({ cards: 200 }));
    const model = plantModel({ leaves: skinned(placed(leaves, 1, [0, -4, 0])), cutout });
    const toStems = leaves.POSITION.map((value, i) => leaves.POSITION[i - (i % 12) + (i % 3)] - value);
    model.json.meshes[0].primitives[0].targets = [{ POSITION: model.bounded(toStems, 'VEC3') }];
    const joints = [model.add('nodes', {}), model.add('nodes', {})];
    model.root({ children: joints });
    model.json.nodes[0].skin = model.add('skins', { joints });
    const { asset } = await thin(model, '0.25', '--lod-bones');
    const before = sheetsOf(leavesOf(asset, 0));
    const morphed = (vertex) => atRest(vertex).add(new Vector3(...vertex.morph));
    const bindings = (faces) => new Set(faces.flat().map(({ TEXCOORD_0, JOINTS_0 }) => `${TEXCOORD_0} ${JOINTS_0}`));
    const kept = sheetsOf(leavesOf(asset, 1));
    near(kept.size, 50, 3);
    for (const [sheet, faces] of kept) {
        for (const face of faces) assert.ok(triangleOf(face, morphed).getArea() < 0.01 * triangleOf(face).getArea());
        assert.deepEqual(bindings(faces), bindings(before.get(sheet)));
    }
});

test('quantised leaves in two primitives keep their place', async () => {
    const model = new Model();
    model.require('KHR_mesh_quantization');
    const halves = [1, 2].map((seed) => broadleaf({ cards: 300, seed }));
    const { leaves: material } = addPlantMaterials(model, halves[0].cutout);
    const primitives = halves.map(({ leaves }) => {
        const primitive = model.primitive(leaves, { material });
        const steps = leaves.POSITION.map((value) => Math.round(value * 1000));
        const padded = Int16Array.from(steps.flatMap((value, i) => (i % 3 === 2 ? [value, 0] : [value])));
        const accessor = model.json.accessors[(primitive.attributes.POSITION = model.bounded(steps, 'VEC3'))];
        Object.assign(accessor, { componentType: 5122, bufferView: model.view(padded, { byteStride: 8 }) });
        return primitive;
    });
    model.root({ name: 'Plant', scale: [0.001, 0.001, 0.001], mesh: model.add('meshes', { primitives }) });
    const { asset } = await thin(model);
    assert.equal(primitivesOf(asset, 'Plant_LOD1').length, 2);
    assertSameLook(leavesOf(asset, 0), leavesOf(asset, 1), halves[0].cutout);
    assert.ok(noteOf(asset, 'Plant_LOD1').error < 0.3);
});

test('every layout, a lightmap and any number of threads give the same leaves', async () => {
    const folder = new Folder({ 'in.glb': plantModel(broadleaf({ cards: 200 })) });
    const common = ['--foliage', '--lod', '0.25', ...EVERY_MESH];
    const run = async (...options) => (await folder.bake('in.glb', [...common, ...options])).asset;
    const points = (faces) => [...new Set(faces.flat().map(({ POSITION }) => `${POSITION}`))].sort();
    const plain = await run('-j', '1');
    const expected = points(facesOf(plain, 'Plant_LOD1'));
    assert.ok((await run('-j', '4')).bytes.equals(plain.bytes));
    for (const options of [['--lod-style', 'names'], ['--lod-scope', 'asset']]) {
        assert.deepEqual(points(facesOf(await run(...options), 'Plant_LOD1')), expected);
    }
    // A lightmap may cut cards, which adds points.
    const lit = new Set(points(facesOf(await run('--lightmap-uv'), 'Plant_LOD1')));
    assert.ok(expected.every((point) => lit.has(point)));
    await run('--lod-style', 'files');
    assert.deepEqual(points(facesOf(Asset.read(folder.path('out_LOD1.glb')), 'Plant')), expected);
});

test('--lod auto halves a crown for as long as it stays covered', async () => {
    const plant = broadleaf({ cards: 2000 });
    const { asset } = await thin(plantModel({ ...plant, bark: undefined }), 'auto');
    const last = levelsOf(asset, 'Plant').length - 1;
    assert.ok(last >= 4);
    assertSameLook(leavesOf(asset, 0), leavesOf(asset, last), plant.cutout);
});

test('leaves that are wholly clear, or lie in one plane, still get a level', async () => {
    const plant = broadleaf({ cards: 200 });
    const flat = { ...plant.leaves, POSITION: plant.leaves.POSITION.map((value, i) => (i % 3 === 1 ? 0 : value)) };
    for (const model of [plantModel(plant, { alphaCutoff: 2 }), plantModel({ ...plant, leaves: flat })]) {
        near(noteOf((await thin(model)).asset, 'Plant_LOD1').ratio, 0.25, 0.05);
    }
});

// ---- A bush of a few leaves ----

for (const shape of [{ cards: 4, columns: 2, rows: 4 }, { cards: 6, columns: 2, rows: 4 }, { cards: 20 }]) {
    test(`a bush of ${shape.cards} ${shape.rows ? 'divided' : 'plain'} leaves reaches its ratio`, async () => {
        const plant = bush(shape);
        const { asset, report } = await thin(plantModel(plant));
        assert.deepEqual(codes(report), []);
        near(noteOf(asset, 'Plant_LOD1').ratio, 0.25, 0.02);
        assertSameLook(leavesOf(asset, 0), leavesOf(asset, 1), plant.cutout);
    });
}

test('a bush of plain leaves keeps enough of them to be seen from every side', async () => {
    const plant = bush({ cards: 6 });
    const { asset, report } = await thin(plantModel(plant));
    assert.match(diagnostic(report, 'LOD_STALLED').message, /could not cover its crown/);
    assert.ok(leavesOf(asset, 1).length >= 6);
});

for (const isApart of [false, true]) {
    test(`leaves make up for a core that stalls, in ${isApart ? 'another' : 'the same'} mesh`, async () => {
        const { leaves, cutout } = broadleaf({ cards: 800 });
        const core = placed(sphere(8), 1.5, [0, 4, 0]);
        const model = plantModel({ leaves, cutout, bark: isApart ? undefined : core });
        if (isApart) model.object('Core', core);
        const { asset } = await thin(model, '0.25', ...AS_ONE, '--lod-error', '0.001');
        near(noteOf(asset, 'Asset_LOD1').ratio, 0.25, 0.015);
        assertSameLook(leavesOfAsset(asset, 0), leavesOfAsset(asset, 1), cutout);
    });
}

// ---- A crown of several meshes or instances ----

for (const as of ['meshes', 'nodes', 'instances']) {
    for (const sprigs of [{ count: 200 }, { count: 80, cards: 4, twigs: true }]) {
        test(`${sprigs.twigs ? 'twigs' : 'leaves'} that are separate ${as} are thinned as one crown`, async () => {
            const { asset, report } = await thin(sprigModel({ as, ...sprigs }), '0.5,0.25', ...AS_ONE);
            const levels = range(3).map((level) => leavesOfAsset(asset, level));
            for (const level of [1, 2]) {
                // The triangles that twigs lose go to more leaves.
                if (!sprigs.twigs) near(levels[level].length / levels[0].length, 0.5 ** level, 0.005);
                near(noteOf(asset, `Asset_LOD${level}`).ratio, 0.5 ** level, 0.04);
                assertSameLook(levels[0], levels[level], broadleaf().cutout, as === 'meshes' ? 0.04 : 0.1);
            }
            assert.ok(!report.diagnostics.some(({ message }) => /crown/.test(message)));
            // The trunk and the sprig, at three levels.
            if (as !== 'meshes') assert.equal(asset.json.meshes.length, 6);
        });
    }

    test(`level files and any number of threads give the same crown of ${as}`, async () => {
        const folder = new Folder({ 'in.glb': sprigModel({ as, count: 60 }) });
        const common = ['--foliage', '--lod', '0.25', ...EVERY_MESH];
        const run = async (...options) => (await folder.bake('in.glb', [...common, ...options])).asset;
        const points = (faces) => [...new Set(faces.flat().map(({ POSITION }) => `${POSITION}`))].sort();
        const whole = await run(...AS_ONE, '-j', '1');
        assert.ok((await run(...AS_ONE, '-j', '4')).bytes.equals(whole.bytes));
        await run('--lod-style', 'files', '--vertex-ao', '--ao-rays', '1');
        const file = Asset.read(folder.path('out_LOD1.glb'));
        assert.deepEqual(points(leavesBelow(file, file.json.nodes)), points(leavesOfAsset(whole, 1)));
    });
}

test('the chains of a crown switch, and are culled, at one distance', async () => {
    const { asset } = await thin(sprigModel({ as: 'nodes', count: 100 }));
    const distances = ['Trunk', ...range(100).map((i) => `Sprig${i}`)].map((name) => {
        const scale = asset.named('nodes', name).scale?.[0] ?? 1;
        const size = scale * Math.max(...boundsOf(facesOf(asset, `${name}_LOD0`)).getSize(new Vector3()));
        return asset.named('nodes', `${name}_LOD0`).extras.MSFT_screencoverage.map((fraction) => size / fraction);
    });
    for (const distance of distances) for (const i of [0, 1]) near(distance[i] / distances[0][i], 1, 0.001);
    const isDrawn = (i) => asset.named('nodes', `Sprig${i}_LOD1`).mesh !== undefined;
    assert.equal(range(100).filter(isDrawn).length, 25);
});

test('a crown that is split over meshes, one with the trunk, keeps its coverage as a whole', async () => {
    const parts = range(3).map((seed) => broadleaf({ cards: 200, size: 0.7, seed: seed + 1 }));
    const model = plantModel(parts[0]);
    for (const i of [1, 2]) {
        const node = model.object(`Part${i}`, placed(parts[i].leaves, 10, [0, 0, 0]), { material: LEAF_MATERIAL });
        model.json.nodes[node].scale = [i === 1 ? 0.1 : -0.1, 0.1, 0.1];
    }
    const { asset } = await thin(model, '0.25', ...AS_ONE);
    near(noteOf(asset, 'Asset_LOD1').ratio, 0.25, 0.01);
    assertSameLook(leavesOfAsset(asset, 0), leavesOfAsset(asset, 1), parts[0].cutout, 0.04);
});

test('flat-shaded leaves of several meshes get the normals of their new faces', async () => {
    const model = plantModel({ cutout: palm().cutout, bark: palm().bark });
    for (const seed of [1, 2]) {
        const { POSITION, indices } = palm({ cards: 4, rows: 8, seed }).leaves;
        const corners = indices.map((index) => new Vector3().fromArray(POSITION, 3 * index));
        const normalAt = (i) => new Triangle(...corners.slice(i - (i % 3))).getNormal(new Vector3());
        const shape = {
            POSITION: corners.flatMap((corner) => corner.toArray()),
            NORMAL: corners.flatMap((_, i) => normalAt(i).toArray()),
            TEXCOORD_0: corners.flatMap(() => [0.5, 0.5]),
        };
        model.object(`Part${seed}`, shape, { material: LEAF_MATERIAL });
    }
    const { asset } = await thin(model);
    for (const face of [1, 2].flatMap((seed) => facesOf(asset, `Part${seed}_LOD1`))) {
        near(triangleOf(face).getNormal(new Vector3()).dot(new Vector3(...face[0].NORMAL)), 1, 0.02);
    }
});

test('no whole plant, and no panel of a fence, is taken for a leaf', async () => {
    const rows = [
        { plant: bush({ cards: 20 }), gap: 1, turn: 1 },
        { plant: bush({ cards: 2 }), gap: 30, turn: 1 },
        { plant: bush({ cards: 1 }), gap: 0.5, turn: 0 },
    ];
    for (const { plant, gap, turn } of rows) {
        const model = plantModel(plant);
        for (let i = 1; i < 12; i++) {
            const rotation = [0, Math.sin(i * turn), 0, Math.cos(i * turn)];
            model.root({ mesh: 0, translation: [i * gap, 0, 0], rotation });
        }
        const { asset } = await thin(model);
        for (const { extras, mesh } of asset.json.nodes) assert.ok(!extras?.kiln?.lod || mesh !== undefined);
    }
});

// ---- Switch points ----

const switchesOf = (asset, stem) => asset.named('nodes', `${stem}_LOD0`).extras.MSFT_screencoverage;
// In metres, with a vertical field of view of 60 degrees.
const distanceOf = (size, fraction) => size / fraction / (2 * Math.tan(Math.PI / 6));

test('an 8 m tree switches at tens of metres, and later where more of it changes', async () => {
    const distances = [];
    for (const ratio of ['0.5', '0.25', '0.1']) {
        const { asset } = await thin(plantModel(conifer()), ratio);
        const size = boundsOf(facesOf(asset, 'Plant_LOD0')).getSize(new Vector3()).y;
        const [fraction] = switchesOf(asset, 'Plant');
        near((noteOf(asset, 'Plant_LOD1').visibleError * 1080 * fraction) / size, 1, 0.001);
        distances.push(distanceOf(size, fraction));
    }
    assert.ok(distances[0] < distances[1] && distances[1] < distances[2], `${distances}`);
    assert.ok(distances[1] > 20 && distances[1] < 70, `${distances}`);
});

test('bark that the leaves hide does not delay the switch, but its error is recorded', async () => {
    const plant = broadleaf({ cards: 2000, size: 0.5 });
    const bakeWith = async (core) => {
        const model = plantModel(plant);
        if (core) model.object('Core', core);
        return (await thin(model, '0.25', ...AS_ONE, '--lod-error', '0.5', '--impostor')).asset;
    };
    const [without, within] = [await bakeWith(), await bakeWith(placed(sphere(6), 1.2, [0, 4, 0]))];
    const { error, visibleError } = noteOf(within, 'Asset_LOD1');
    assert.ok(error > 2 * visibleError, `${error} and ${visibleError}`);
    for (const i of [0, 1]) near(switchesOf(within, 'Asset')[i] / switchesOf(without, 'Asset')[i], 1, 0.2);
});

test('trees in a wood switch as one alone does, by their own size', async () => {
    const plant = conifer();
    const alone = noteOf((await thin(plantModel(plant))).asset, 'Plant_LOD1').visibleError;
    const instanced = plantModel(plant);
    instanced.root({ name: 'Tall', mesh: 0, translation: [300, 0, 0], scale: [2, 2, 2] });
    near(noteOf((await thin(instanced)).asset, 'Tall_LOD1').visibleError / alone, 2, 0.01);
    const row = (shape) => joined(range(3).map((i) => placed(shape, 1, [150 * i, 0, 0])));
    const merged = plantModel({ ...plant, bark: row(plant.bark), leaves: row(plant.leaves) });
    near(noteOf((await thin(merged)).asset, 'Plant_LOD1').visibleError / alone, 1, 0.3);
});

test('cards that miss the shape of a plant take over later than pictures that face the camera', async () => {
    const model = plantModel(bush({ cards: 6 }));
    const cards = await bake(model, '--foliage', '--impostor', 'cards');
    const strip = await bake(model, '--foliage', '--impostor', 'strip');
    near(switchesOf(strip.asset, 'Asset')[0] * 1080, 128, 1);
    assert.ok(switchesOf(cards.asset, 'Asset')[0] * 1080 < 64);
});
