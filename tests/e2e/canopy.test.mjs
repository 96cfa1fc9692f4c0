// Wind weights and canopy normals, which depend on telling plants apart.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Vector3 } from 'three';
import { Model } from './support/builder.mjs';
import { bake, diagnostic } from './support/command.mjs';
import { EVERY_MESH, joined, placed, triangleOf, verticesOf } from './support/levels.mjs';
import { assertNear, solid } from './support/pictures.mjs';
import { addPlantMaterials, broadleaf, conifer, grass, palm, plantModel } from './support/plants.mjs';
import { Asset, range } from './support/reader.mjs';
import { DATA, mean, slab, verticesAt, wall } from './support/shading.mjs';
import { sphere } from './support/shapes.mjs';

const TREE = broadleaf({ cards: 150, size: 0.5 });
const QUICK = [...DATA, '--ao-rays', '1', '--cavity', '0'];
const SPHERE = ['--foliage', '--canopy', '1'];
const vector = (values) => new Vector3(...values);
const range3 = (shape, axis) => shape.POSITION.filter((_, i) => i % 3 === axis);
const middle = (shape) =>
    vector(range(3).map((axis) => (Math.min(...range3(shape, axis)) + Math.max(...range3(shape, axis))) / 2));
const CROWN = middle(TREE.leaves);
const TOP = Math.max(...range3(TREE.leaves, 1));

// The fraction of normals that point away from the nearest of `centres`.
function shareOutward(vertices, centres) {
    const isOutward = ({ POSITION, NORMAL }) => {
        const [away] = centres.map((centre) => vector(POSITION).sub(centre)).sort((a, b) => a.length() - b.length());
        return away.normalize().dot(vector(NORMAL)) > 0.99;
    };
    return mean(vertices.map(isOutward));
}

function assertWind(vertices, top, base = 0) {
    assertNear(
        vertices.map(({ COLOR_0 }) => COLOR_0[3]),
        vertices.map(({ POSITION }) => ((POSITION[1] - base) / (top - base)) ** 2),
        0.001,
        'the wind',
    );
}

function plantScene(shapes) {
    const model = new Model();
    const materials = addPlantMaterials(model, TREE.cutout);
    for (const [name, shape] of Object.entries(shapes))
        model.object(name, shape, { material: name.startsWith('Leaves') ? materials.leaves : materials.bark });
    return model;
}

test('each kind of plant is one plant, whose wind is the square of the height', async () => {
    for (const plant of [TREE, conifer({ cards: 60 }), palm({ rows: 3 }), grass({ cards: 60 })]) {
        const { asset, report } = await bake(plantModel(plant), ...QUICK);
        const vertices = [...verticesAt(asset, 'Plant'), ...verticesAt(asset, 'Plant', -1)];
        const heights = vertices.map(({ POSITION }) => POSITION[1]);
        assertWind(vertices, Math.max(...heights), Math.min(...heights));
        assert.equal(report.shading.plants, 1);
    }
});

test('authored wind is taken from the alpha of the colours', async () => {
    const COLOR_0 = range(TREE.leaves.POSITION.length / 3).flatMap(() => [1, 1, 1, 0.25]);
    for (const extras of [{ kiln: { wind: true } }, { lecodes: { wind: {} } }]) {
        const { asset } = await bake(
            plantModel({ ...TREE, leaves: { ...TREE.leaves, COLOR_0 } }, { extras }),
            ...QUICK,
        );
        for (const vertex of verticesAt(asset, 'Plant', -1)) assertNear([vertex.COLOR_0[3]], [0.25], 1e-4);
        assertWind(verticesAt(asset, 'Plant'), TOP);
    }
});

test('--canopy 1 shades the crown like a sphere, and keeps tangents across it', async () => {
    const TANGENT = range(TREE.leaves.POSITION.length / 3).flatMap((i) => [
        ...new Vector3(1, 2, 3).cross(vector(TREE.leaves.NORMAL.slice(3 * i, 3 * i + 3))).normalize(),
        1,
    ]);
    const model = plantModel({ ...TREE, leaves: { ...TREE.leaves, TANGENT } });
    const { asset } = await bake(model, ...SPHERE);
    const leaves = verticesAt(asset, 'Plant', -1);
    assert.equal(shareOutward(leaves, [CROWN]), 1);
    for (const { NORMAL, TANGENT } of leaves) assert.ok(Math.abs(vector(NORMAL).dot(vector(TANGENT))) < 1e-5);
    assert.deepEqual(asset.geometry()[0][0], Asset.of(model).geometry()[0][0]);
    const twice = await bake(asset.bytes, ...SPHERE);
    assert.deepEqual(twice.asset.bytes, asset.bytes);
    diagnostic(twice.report, 'CANOPY_SKIPPED');
});

// What a stock viewer shades each side of each leaf triangle with: it culls backs, or negates their normals.
function sidesOf(asset, primitive) {
    const [positions, normals] = ['POSITION', 'NORMAL'].map((name) => asset.elements(primitive.attributes[name]));
    const indices = asset.indices(primitive);
    const byCentre = new Map();
    for (const t of range(indices.length / 3)) {
        const corners = range(3).map((c) => indices[3 * t + c]);
        const key = corners.map((i) => positions[i].join()).sort().join();
        const front = triangleOf(corners.map((i) => ({ POSITION: positions[i] }))).getNormal(new Vector3());
        const normal = corners.reduce((sum, i) => sum.add(vector(normals[i])), new Vector3()).normalize();
        const sides = [{ front, normal }];
        if (asset.json.materials[primitive.material].doubleSided)
            sides.push({ front: front.clone().negate(), normal: normal.clone().negate() });
        byCentre.set(key, [...(byCentre.get(key) ?? []), ...sides]);
    }
    return [...byCentre.values()];
}

function assertLitAlike(asset, primitive) {
    for (const sides of sidesOf(asset, primitive)) {
        assert.equal(sides.length, 2);
        assertNear([sides[0].front.dot(sides[1].front), sides[0].normal.dot(sides[1].normal)], [-1, 1], 1e-4);
        assert.ok(sides[0].normal.y > -0.1, `a leaf faces the ground: ${sides[0].normal.y}`);
    }
}

test('a stock viewer lights both sides of a leaf alike, and none from the ground, at every level', async () => {
    const options = ['--foliage', '--canopy', '0.6', '--lod', '0.3', '--lod-error', '0.1', ...EVERY_MESH];
    for (const [plant, alphaMode] of [[TREE, 'MASK'], [conifer({ cards: 60 }), 'BLEND']]) {
        const { asset } = await bake(plantModel(plant, { alphaMode }), ...options);
        for (const { primitives } of asset.json.meshes) assertLitAlike(asset, primitives.at(-1));
        assert.deepEqual([asset.json.meshes.length, asset.json.materials.length], [2, 2]);
        assert.deepEqual((await bake(asset.bytes, ...options)).asset.bytes, asset.bytes);
    }
});

test('blended leaves are stored from back to front, as seen from the side that each faces', async () => {
    const { asset } = await bake(plantModel(TREE, { alphaMode: 'BLEND' }), '--foliage', '--canopy', '0.6');
    const leaves = asset.json.meshes[0].primitives[1];
    const [vertices, indices] = [verticesOf(asset, { attributes: leaves.attributes }), asset.indices(leaves)];
    const heights = range(indices.length / 3).map((t) => {
        const [a, b, c] = range(3).map((i) => vector(vertices[indices[3 * t + i]].POSITION));
        return b.sub(a).cross(c.sub(a)).normalize().dot(a.sub(CROWN));
    });
    assert.ok(heights[0] < -0.5 && heights.every((height, t) => t === 0 || height > heights[t - 1] - 1e-3));
});

test('the material of bent leaves gets rougher, in every variant, and what else uses it keeps the old one', async () => {
    const model = plantModel(TREE);
    const leaves = model.json.materials[1];
    leaves.pbrMetallicRoughness.roughnessFactor = 0.5;
    const autumn = model.add('materials', { ...structuredClone(leaves), name: 'Autumn' });
    model.use('KHR_materials_variants');
    model.json.extensions = { KHR_materials_variants: { variants: [{ name: 'Autumn' }] } };
    model.json.meshes[0].primitives[1].extensions = {
        KHR_materials_variants: { mappings: [{ material: autumn, variants: [0] }] },
    };
    model.object('Sign', slab(0, 5, 5, 6, 6), { material: 1 });
    const { asset } = await bake(model, '--foliage', '--canopy', '0.6', '--skip', 'Sign');
    const bent = asset.json.meshes[0].primitives[1];
    const summary = (index) => {
        const { name, doubleSided, pbrMetallicRoughness } = asset.json.materials[index];
        return [name, doubleSided ?? false, +pbrMetallicRoughness.roughnessFactor.toFixed(6)];
    };
    assertLitAlike(asset, bent);
    assert.deepEqual(summary(bent.material), ['Leaves', false, 0.8]);
    assert.deepEqual(summary(bent.extensions.KHR_materials_variants.mappings[0].material), ['Autumn', false, 0.8]);
    assert.deepEqual(summary(asset.primitive('Sign').material), ['Leaves', true, 0.5]);
});

test('the foliage layout keeps cards double-sided, and turns them to face outwards', async () => {
    const { asset } = await bake(plantModel(TREE), ...QUICK, '--canopy', '1');
    const sides = sidesOf(asset, asset.json.meshes[0].primitives[1]);
    assert.equal(sides.length, 300);
    for (const [{ front, normal }, ...others] of sides) assert.ok(others.length === 1 && front.dot(normal) > -1e-5);
});

test('cut-outs that are no crown are shaded as a prop is, and keep their normals', async () => {
    const balls = joined(range(6).map((i) => placed(sphere(6), 1, [3 * i, 0, 0])));
    const fence = joined(range(6).map((i) => placed(wall(1), 1, [0, 0, 3 * i])));
    const cutouts = (shape) => ({ ...shape, TEXCOORD_0: range((shape.POSITION.length / 3) * 2).map(() => 0.5) });
    const scenes = [
        { Leaves: cutouts(balls) },
        { Leaves: cutouts(fence) },
        { Leaves: placed(TREE.leaves, 0.1, [0, 20, 0]), House: placed(sphere(6), 10, [0, 0, 0]) },
    ];
    for (const shapes of scenes) {
        const { asset, report } = await bake(plantScene(shapes), '--foliage', '--canopy', '0.6', '--vertex-ao');
        assert.deepEqual(asset.bytes, (await bake(plantScene(shapes), '--vertex-ao')).asset.bytes);
        assert.equal(report.shading.plants, 0);
    }
});

test('the foliage layout bends by 0.6, from the outer side of each card, with or without normals', async () => {
    const { NORMAL, ...bare } = TREE.leaves;
    for (const leaves of [TREE.leaves, bare]) {
        const { asset } = await bake(plantModel({ ...TREE, leaves }), ...QUICK, '--no-optimize');
        asset.elements(asset.json.meshes[0].primitives[1].attributes.NORMAL).forEach((bent, i) => {
            const [own, away] = [
                vector(NORMAL.slice(3 * i, 3 * i + 3)),
                vector(bare.POSITION.slice(3 * i, 3 * i + 3))
                    .sub(CROWN)
                    .normalize(),
            ];
            assertNear(
                bent,
                own
                    .multiplyScalar(0.4 * Math.sign(own.dot(away)))
                    .addScaledVector(away, 0.6)
                    .normalize()
                    .toArray(),
                1e-3,
            );
        });
    }
});

test('only the leaves of a plant are bent: MASK, BLEND with alpha, or named', async () => {
    const isBent = async (model, ...options) =>
        shareOutward(verticesAt((await bake(model, ...options)).asset, 'Plant', -1), [CROWN]) === 1;
    assert.equal(await isBent(plantModel(TREE), '--vertex-ao', '--ao-rays', '1'), false);
    assert.equal(await isBent(plantModel(TREE), ...QUICK, '--canopy', '0'), false);
    assert.equal(await isBent(plantModel(TREE, { alphaMode: 'BLEND' }), ...SPHERE), true);
    assert.equal(
        await isBent(plantModel({ ...TREE, cutout: solid([0, 99, 0]) }, { alphaMode: 'BLEND' }), ...SPHERE),
        false,
    );
    assert.equal(await isBent(plantModel(TREE, { alphaMode: 'OPAQUE' }), ...SPHERE, '--leaves', 'Leav*'), true);
});

test('trees in one mesh have their own crowns and heights, up a slope and over a ground', async () => {
    const spots = [
        [1, [0, 0, 0]],
        [0.5, [4.5, 1, 0]],
        [1, [0, 2, 6]],
    ];
    const all = (shape) => joined(spots.map(([scale, offset]) => placed(shape, scale, offset)));
    const model = plantScene({ Leaves: all(TREE.leaves), Bark: all(TREE.bark), Ground: slab(0, -20, -20) });
    const { asset, report } = await bake(model, ...QUICK, '--canopy', '1');
    const leaves = verticesAt(asset, 'Leaves');
    assert.equal(report.shading.plants, 3);
    assert.ok(
        shareOutward(
            leaves,
            spots.map(([scale, offset]) => CROWN.clone().multiplyScalar(scale).add(vector(offset))),
        ) > 0.99,
    );
    assertWind(
        leaves.filter(({ POSITION }) => POSITION[0] > 3),
        1 + TOP / 2,
        1,
    );
    assert.ok(verticesAt(asset, 'Ground').every(({ COLOR_0 }) => COLOR_0[3] === 0));
});

test('bushes without bark are told apart by their gaps, or by their nodes where they touch', async () => {
    const at = (x) => placed(TREE.leaves, 1, [x, 0, 0]);
    const moved = (x) => CROWN.clone().setX(CROWN.x + x);
    const merged = await bake(plantScene({ Leaves: joined([at(0), at(8)]) }), ...SPHERE);
    assert.equal(shareOutward(verticesAt(merged.asset, 'Leaves'), [CROWN, moved(8)]), 1);
    const touching = await bake(plantScene({ Leaves: at(0), LeavesToo: at(3.5) }), ...SPHERE);
    assert.equal(shareOutward(verticesAt(touching.asset, 'LeavesToo'), [moved(3.5)]), 1);
});

test('a tree placed many times, turned and scaled, is shaded as one alone is', async () => {
    for (const count of [3, 40]) {
        const model = plantModel(TREE);
        for (const i of range(count)) {
            const turn = [0, Math.sin(i * 0.785398163), 0, Math.cos(i * 0.785398163)];
            model.root({
                mesh: 0,
                translation: [(i % 7) * 4 + 4, i / 10, Math.floor(i / 7) * 4],
                rotation: turn,
                scale: Array(3).fill(1 + (i % 3) / 10),
            });
        }
        const { asset, report } = await bake(model, ...QUICK, '--canopy', '1');
        assert.equal(report.shading.plants, count + 1);
        assert.equal(shareOutward(verticesAt(asset, 'Plant', -1), [CROWN]), 1);
        assertWind(verticesAt(asset, 'Plant', -1), TOP);
    }
});

test('a plant whose leaves are a node each has one crown, under a root that turns Z up into Y up', async () => {
    const model = new Model();
    const { leaves: material } = addPlantMaterials(model, TREE.cutout);
    const children = range(150).map((i) => {
        const card = Object.fromEntries(
            ['POSITION', 'NORMAL'].map((name) => [name, TREE.leaves[name].slice(12 * i, 12 * i + 12)]),
        );
        return model.add('nodes', {
            name: `Leaf${i}`,
            mesh: model.mesh(
                'Leaf',
                { ...card, TEXCOORD_0: [0, 0, 1, 0, 0, 1, 1, 1], indices: [0, 1, 3, 0, 3, 2] },
                { material },
            ),
        });
    });
    model.root({ children, rotation: [-Math.SQRT1_2, 0, 0, Math.SQRT1_2] });
    const { asset } = await bake(model, ...SPHERE);
    assert.equal(
        shareOutward(
            range(150).flatMap((i) => verticesAt(asset, `Leaf${i}`)),
            [CROWN],
        ),
        1,
    );
});

test('thinned levels get the crown of level 0', async () => {
    const { asset } = await bake(plantModel(TREE), ...SPHERE, '--lod', '0.3', '--lod-error', '0.1', ...EVERY_MESH);
    assert.equal(shareOutward(verticesAt(asset, 'Plant_LOD1', -1), [CROWN]), 1);
});

test('a plant of any size gets the same sky and wind', async () => {
    const dataAt = async (scale) => {
        const model = plantModel(TREE);
        model.json.nodes[0].scale = Array(3).fill(scale);
        const { asset } = await bake(model, ...DATA, '--ao-rays', '8', '--ao-bias', String(0.01 * scale));
        return verticesAt(asset, 'Plant', -1).flatMap(({ COLOR_0 }) => COLOR_0);
    };
    const expected = await dataAt(1);
    for (const scale of [2 ** -60, 2 ** 46, 2 ** 100]) assertNear(await dataAt(scale), expected, 0.001, `at ${scale}`);
});

test('each tuft of a long verge beside a tree is a plant', async () => {
    const model = plantModel(TREE);
    const mesh = model.mesh('Tuft', grass({ cards: 8, rows: 1 }).leaves, { material: 1 });
    for (const i of range(3000)) model.root({ mesh, translation: [0, 0, 10 + 2 * i] });
    const { report } = await bake(model, ...SPHERE);
    assert.equal(report.shading.plants, 3001);
});

test('a wood of many copies gets the same sky, whatever the unit of its vertices', async () => {
    const skyAt = async (unit) => {
        const inUnit = (shape) => ({ ...shape, POSITION: shape.POSITION.map((value) => value * unit) });
        const model = plantModel({ ...TREE, bark: inUnit(TREE.bark), leaves: inUnit(TREE.leaves) });
        for (const i of range(300)) model.root({ mesh: 0, translation: [(i + 1) * 5 * unit, 0, 0] });
        const { asset } = await bake(model, ...QUICK, '--ao-bias', String(0.01 * unit));
        return verticesAt(asset, 'Plant', -1).map(({ COLOR_0 }) => COLOR_0[0]);
    };
    const expected = await skyAt(1);
    for (const unit of [2 ** -50, 2 ** 46]) assertNear(await skyAt(unit), expected, 0.001, `at ${unit}`);
});

test('a copy that is squashed almost flat, among many, stops no bake', async () => {
    const model = plantModel(TREE);
    for (const i of range(300)) model.root({ mesh: 0, translation: [i * 5, 4, 0], scale: [1, i % 9 ? 1 : 1e-25, 1] });
    const { asset } = await bake(model, ...DATA, '--ao-rays', '1', '--cavity-rays', '1');
    assert.ok(mean(verticesAt(asset, 'Plant', -1).map(({ COLOR_0 }) => COLOR_0[0])) < 0.9);
});
