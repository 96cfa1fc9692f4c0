// --vertex-ao: a vertex stands for the visible surface around it, and glass passes light.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { BoxGeometry } from 'three';
import { Model, modelOf } from './support/builder.mjs';
import { bake } from './support/command.mjs';
import { grid, joined } from './support/levels.mjs';
import { assertNear, paint, png } from './support/pictures.mjs';
import { range } from './support/reader.mjs';
import { PRECISE, disc, mean, probeModel, slab, verticesAt } from './support/shading.mjs';

const FULL_TINT = ['--vertex-ao', '--ao-strength', '1'];
const lightAt = (asset, node) => verticesAt(asset, node).map(({ COLOR_0 }) => COLOR_0[0]);

async function assertLight(model, node, expected, tolerance, ...options) {
    const light = lightAt((await bake(model, ...FULL_TINT, ...options)).asset, node);
    assertNear(light, light.map(() => expected), tolerance, `the light on ${node}`);
}

// Faceted. Its faces come in the order +X, -X, +Y, -Y, +Z, -Z.
function box(size, centre, faces = range(6)) {
    const { attributes, index } = new BoxGeometry(...size).translate(...centre);
    return {
        POSITION: [...attributes.position.array],
        NORMAL: [...attributes.normal.array],
        indices: faces.flatMap((face) => [...index.array.slice(6 * face, 6 * face + 6)]),
    };
}

const BOTTOMLESS = [0, 1, 2, 4, 5];
const insideOut = ({ POSITION, NORMAL, indices }) => ({ POSITION, NORMAL: NORMAL.map((x) => -x), indices: [...indices].reverse() });

test('a floor of two triangles stays light when its corners are inside rocks', async () => {
    for (const doubleSided of [false, true]) {
        const model = modelOf(slab(0, -10, -10));
        const rocks = [-10, 10].flatMap((x) => [-10, 10].map((z) => box([1, 0.5, 1], [x, 0.2, z])));
        model.object('Rocks', joined(rocks), { material: model.add('materials', { doubleSided }) });
        await assertLight(model, 'Thing', 1, 0.05);
    }
});

test('surface inside a solid does not count, even if the solid has no bottom or overlaps another', async () => {
    const deck = (faces) => box([22, 0.1, 17], [0, 0.05, -2.5], faces);
    for (const cover of [deck(), deck(BOTTOMLESS), joined([deck(), box([8, 0.04, 8], [0, 0.06, -2])])]) {
        const model = modelOf(slab(0, -10, -10));
        model.object('Deck', cover);
        await assertLight(model, 'Thing', 1, 0.05);
    }
    const model = modelOf(box([1, 10, 1], [0, 5, 0], [0]));
    model.object('Sleeve', box([1.2, 7, 1.2], [0, 3.5, 0], BOTTOMLESS));
    await assertLight(model, 'Thing', 1, 0.1);
});

test('a card has no inside, so the floor under it is dark by the weight of each vertex there', async () => {
    // Beyond x = 50 lies half the weight of the vertex at x = 100, and an eighth of that of the others.
    for (const doubleSided of [false, true]) {
        const model = modelOf({ POSITION: [0, 0, 0, 0, 0, 100, 100, 0, 0], indices: [0, 1, 2] });
        model.object('Card', slab(0.2, 50, -10, 110, 110), { material: model.add('materials', { doubleSided }) });
        const { asset } = await bake(model, ...FULL_TINT, ...PRECISE);
        for (const { POSITION, COLOR_0 } of verticesAt(asset, 'Thing'))
            assertNear([COLOR_0[0]], [POSITION[0] ? 1 / 2 : 7 / 8], 0.05);
    }
});

test('vertices deep inside a solid take the light of the open surface, for the levels that stretch them', async () => {
    const model = modelOf(grid(20, 20, (u, v) => ({ POSITION: [20 * v - 10, 0, 20 * u - 10], NORMAL: [0, 1, 0] })));
    model.object('Deck', box([9, 0.1, 9], [0, 0.04, 0]));
    // The open surface next to the deck is a little shaded by it.
    await assertLight(model, 'Thing', 1, 0.3);
});

test('a smooth seam between meshes does not show, wherever their nodes put their origins', async () => {
    const model = new Model();
    model.object('West', slab(0, -4, -2, 0, 2));
    model.root({ name: 'East', mesh: model.mesh('East', slab(0, -2, -2)), translation: [2, 0, 0] });
    model.object('Roof', slab(0.3, -5, -5, 0, 5));
    const { asset } = await bake(model, ...FULL_TINT);
    const seam = (node, x) =>
        verticesAt(asset, node)
            .filter(({ POSITION }) => POSITION[0] === x)
            .sort((a, b) => a.POSITION[2] - b.POSITION[2])
            .map(({ COLOR_0 }) => COLOR_0[0]);
    assert.deepEqual(seam('West', 0), seam('East', -2));
    assertNear([mean(seam('West', 0))], [0.5], 0.1);
});

test('a double-sided piece that faces away from the light is lit from its back, but a dark floor stays dark', async () => {
    const build = (shape, ...others) => {
        const model = new Model();
        model.object('Thing', shape, { material: model.add('materials', { doubleSided: true }) });
        for (const other of others) model.object('Other', other);
        return model;
    };
    await assertLight(build(insideOut(box([1, 1, 1], [0, 0, 0]))), 'Thing', 1, 0);
    await assertLight(build(insideOut(slab(0.1, -1, -1)), slab(0, -20, -20)), 'Thing', 1, 0);
    await assertLight(build(slab(0, -1, -1), slab(0.1, -20, -20)), 'Thing', 0, 0.01);
});

test('an outline or a sky dome lets the light in, and a tray that faces inwards still casts shade', async () => {
    for (const size of [2.1, 50]) {
        const model = modelOf(box([2, 2, 2], [0, 0, 0]));
        model.object('Shell', insideOut(box([size, size, size], [0, 0, 0])));
        await assertLight(model, 'Thing', 1, 0);
    }
    const model = probeModel();
    model.object('Tray', insideOut(box([2, 1, 2], [0, 0.5, 0], [0, 1, 4, 5])));
    // The form factor of the opening, a square of half-side 1 at height 1.
    await assertLight(model, 'Probe', (4 / Math.PI) * Math.SQRT1_2 * Math.atan(Math.SQRT1_2), 0.02, ...PRECISE);
});

// The disc stops half the probe's light, times `opacity`.
async function assertOpacity(opacity, materialOf, attributes = {}, ...options) {
    const model = probeModel();
    const shape = disc(1, 1);
    const count = shape.POSITION.length / 3;
    const constant = Object.entries({ TEXCOORD_0: [0.25, 0.5], ...attributes }).map(([name, value]) => [name, range(count).flatMap(() => value)]);
    const texture = (left, right = left) => ({ index: model.texture(png(paint(8, 8, (x) => (x < 4 ? left : right)))) });
    const material = materialOf(texture);
    for (const name in material.extensions) model.use(name);
    model.object('Pane', { ...shape, ...Object.fromEntries(constant) }, { material: model.add('materials', material) });
    await assertLight(model, 'Probe', 1 - opacity / 2, 0.02, ...PRECISE, ...options);
}

const glass = (transmission, surface) => ({
    pbrMetallicRoughness: { metallicFactor: 0, ...surface },
    extensions: { KHR_materials_transmission: { transmissionFactor: 1, ...transmission } },
});

test('glass passes light by its transmission and its colour, unless it is metal', async () => {
    const [BLACK, WHITE] = [[0, 0, 0, 255], [255, 255, 255, 255]];
    await assertOpacity(0, () => glass());
    await assertOpacity(1, () => glass(), {}, '--ao-opaque-leaves');
    await assertOpacity(0.75, () => glass({ transmissionFactor: 0.5 }, { baseColorFactor: [0.5, 0.5, 0.5, 0] }));
    await assertOpacity(0.5, (texture) => glass({}, { baseColorTexture: texture([188, 188, 188, 255]) }));
    await assertOpacity(1, () => glass({}, { metallicFactor: 1 }));
    await assertOpacity(0, (texture) => glass({}, { metallicFactor: 1, metallicRoughnessTexture: texture(BLACK, WHITE) }));
    const half = (texCoord) => (texture) => glass({ transmissionTexture: { ...texture(BLACK, WHITE), texCoord } });
    await assertOpacity(1, half(0), { TEXCOORD_1: [0.75, 0.5] });
    await assertOpacity(0, half(1), { TEXCOORD_1: [0.75, 0.5] });
});

test('vertex alpha passes light as a viewer draws it, unless it is a wind weight', async () => {
    const faint = { COLOR_0: [1, 1, 1, 0.4] };
    await assertOpacity(1, () => ({}), faint);
    await assertOpacity(0.4, () => ({ alphaMode: 'BLEND' }), faint);
    await assertOpacity(0, () => ({ alphaMode: 'MASK' }), faint);
    await assertOpacity(1, () => ({ alphaMode: 'MASK', alphaCutoff: 0.3 }), faint);
    await assertOpacity(1, () => ({ alphaMode: 'MASK', extras: { kiln: { wind: true } } }), faint);
});

test('shapes that an engine does not draw neither cast nor receive, and a drawn collider does both', async () => {
    const model = probeModel();
    const hidden = ['Floor-navmesh', 'Wall_OccOnly2', 'Crate$convcolonly', 'UBX_Crate_01', 'Guide-noimp'];
    hidden.forEach((name, i) => model.object(name, disc(0.1 + i / 10, 5)));
    model.object('Roof-col', disc(1, 1));
    const { asset } = await bake(model, ...FULL_TINT, ...PRECISE);
    assertNear([mean(lightAt(asset, 'Probe')), mean(lightAt(asset, 'Roof-col'))], [0.5, 1], 0.02);
    for (const name of hidden) assert.equal(asset.primitive(name).attributes.COLOR_0, undefined);
});
