// kiln render.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import sharp from 'sharp';
import { Model, modelOf } from './support/builder.mjs';
import { Folder, diagnostic } from './support/command.mjs';
import { assertNear, paint, png, solid, texel, texels } from './support/pictures.mjs';
import { sphere } from './support/shapes.mjs';

const SIDE = 40;
const FRONT = ['--yaw', '0', '--pitch', '0', '--size', `${SIDE}`, '--background', 'transparent'];
const [RED, GREEN, BLUE] = [0, 1, 2].map((channel) => [0, 1, 2, 3].map((c) => (c === channel || c === 3 ? 255 : 0)));

const each = (values) => [0, 1, 2, 3].flatMap(() => values);
const square = (half = 1, z = 0) => ({
    POSITION: [-half, -half, z, half, -half, z, half, half, z, -half, half, z],
    TEXCOORD_0: [0, 1, 1, 1, 1, 0, 0, 0],
    indices: [0, 1, 2, 0, 2, 3],
});

function unlit(model, pbrMetallicRoughness, properties) {
    model.use('KHR_materials_unlit');
    const extensions = { KHR_materials_unlit: {} };
    return { material: model.add('materials', { pbrMetallicRoughness, extensions, ...properties }) };
}
const plain = (model, color) => unlit(model, { baseColorFactor: color.map((byte) => byte / 255) });

async function draw(folder, input, ...options) {
    const [report] = folder.reports(['render', input, '-o', 'out.png', ...FRONT, ...options], 0);
    const { data, info } = await sharp(folder.read('out.png')).ensureAlpha().raw().toBuffer({ resolveWithObject: true });
    assert.deepEqual(report.picture, { width: info.width, height: info.height });
    return { width: info.width, height: info.height, data, report };
}
const render = (model, ...options) => draw(new Folder({ 'in.glb': model }), 'in.glb', ...options);
const middle = (picture) => texel(picture, SIDE / 2, SIDE / 2);
const area = (picture) => texels(picture).reduce((sum, color) => sum + color[3] / 255, 0);

function refusal(folder, code, input, ...options) {
    const before = folder.files();
    const [report] = folder.reports(['render', input, '-o', 'refused.png', ...options], 1);
    assert.deepEqual(folder.files(), before);
    return diagnostic(report, code).message;
}

test('a model is centred, fills nine tenths of the picture, and may stand far from the origin', async () => {
    const model = modelOf(square());
    model.json.nodes[0].translation = [4e8, -3e7, 1e9];
    const picture = await render(model, '--size', '60x40');
    assertNear([area(picture)], [36 * 36], 0.01);
    assert.deepEqual([11, 12, 47, 48].map((x) => texel(picture, x, 20)[3]), [0, 255, 255, 0]);
    assertNear([area(await render(model, '--yaw', '60'))], [36 * 18], 1);
    assertNear([area(await render(model, '--pitch', '-60'))], [36 * 18], 1);
    assert.equal(area(await render(model, '--yaw', '180')), 0);
});

test('textures are drawn upright, also from KTX2', async () => {
    const model = new Model();
    const index = model.texture(png(paint(32, 32, (x, y) => (y >= 16 ? BLUE : x < 16 ? RED : GREEN))));
    model.object('Flag', square(), unlit(model, { baseColorTexture: { index } }));
    const folder = new Folder({ 'in.glb': model });
    for (const codec of ['uastc', 'etc1s']) folder.reports(['bake', 'in.glb', '-o', `${codec}.glb`, '--ktx2', '--codec', codec], 0);
    for (const input of ['in.glb', 'uastc.glb', 'etc1s.glb']) {
        const picture = await draw(folder, input);
        assertNear([...texel(picture, 10, 10), ...texel(picture, 30, 10), ...texel(picture, 10, 30)], [...RED, ...GREEN, ...BLUE], 12);
    }
});

test('glass is blended over the background in linear light', async () => {
    const model = new Model();
    model.object('Pane', square(), unlit(model, { baseColorFactor: [1, 0, 0, 0.5] }, { alphaMode: 'BLEND' }));
    assertNear(middle(await render(model)), [255, 0, 0, 128], 1);
    const picture = await render(model, '--background', '#0000ff');
    assertNear(middle(picture), [188, 0, 188, 255], 1);
    assert.deepEqual(texel(picture, 0, 0), BLUE);
});

test('the views show normals, lightmap UVs and edges', async () => {
    const model = modelOf({ ...square(), TEXCOORD_1: [0, 0, 1 / 16, 0, 1 / 16, 1 / 16, 0, 1 / 16] });
    assertNear(middle(await render(model, '--show', 'normals')), [128, 128, 255], 1);
    const checker = await render(model, '--show', 'lightmap');
    assert.ok(texel(checker, 10, 30)[2] > texel(checker, 30, 30)[2] + 50);
    const wires = await render(model, '--show', 'wireframe');
    assert.ok(texel(wires, 20, 19)[0] < 80 && texel(wires, 10, 10)[0] > 180);
});

test('foliage data shows as occlusion, and neither tints nor cuts', async () => {
    for (const attribute of ['COLOR_0', '_FOLIAGE']) {
        const model = new Model();
        const extras = { kiln: { version: 1, ao: { layout: 'foliage', attribute } } };
        const material = unlit(model, {}, { alphaMode: 'MASK' });
        model.object('Leaf', { ...square(), [attribute]: each([0.5, 0.5, 1, 0]) }, { ...material, extras });
        assert.deepEqual(middle(await render(model)), [255, 255, 255, 255]);
        assert.deepEqual(middle(await render(model, '--show', 'ao')), [137, 137, 137, 255]);
    }
    const tinted = modelOf({ ...square(), COLOR_0: each([0.5, 0.5, 0.5]) });
    assertNear(middle(await render(tinted, '--show', 'ao')), [188, 188, 188, 255], 1);
});

test('levels are drawn alike in every style', async () => {
    const folder = new Folder({ 'in.glb': modelOf(sphere(12)) });
    let first;
    for (const style of ['msft', 'names', 'files']) {
        const input = `${style}.glb`;
        const levels = ['--lod', '0.5,0.2', '--lod-min-triangles', '0', '--lod-error', '0.3', '--lod-style', style];
        const [{ lods }] = folder.reports(['bake', 'in.glb', '-o', input, ...levels], 0);
        const all = await draw(folder, input, '--lod', 'all');
        assert.deepEqual(all.report.drawn.map(({ triangles }) => triangles), [528, ...lods.map(({ triangles }) => triangles)]);
        assert.equal(all.width, 3 * SIDE);
        first ??= all;
        // The vertices of a level file are moved a little.
        if (style === 'files') assertNear([area(all) / area(first)], [1], 0.05);
        else assert.deepEqual(all.data, first.data);
        const last = await draw(folder, input, '--lod', '2');
        assert.deepEqual(last.report.drawn, [all.report.drawn[2]]);
        assert.deepEqual(paint(SIDE, 1, (x) => texel(all, 2 * SIDE + x, 25)), paint(SIDE, 1, (x) => texel(last, x, 25)));
        assert.match(refusal(folder, 'NOT_IN_FILE', input, '--lod', '3'), /levels 0 to 2/);
    }
    folder.write('files_LOD1.glb', 'not a model');
    assert.match(refusal(folder, 'FILE_UNREADABLE', 'files.glb', '--lod', 'all'), /files_LOD1\.glb/);
});

test('a level is framed as level 0 is', async () => {
    const model = new Model();
    model.object('Thing_LOD0', square(1));
    model.object('Thing_LOD1', square(0.5));
    assertNear([area(await render(model, '--lod', '1'))], [18 * 18], 0.01);
});

// A red square of side 1 before a green one of side 4, which fixes the frame at 9 pixels a metre.
function stage(shape = {}) {
    const model = new Model();
    model.object('Actor', { ...square(0.5, 0.1), ...shape }, plain(model, RED));
    model.object('Backdrop', square(2), plain(model, GREEN));
    return model;
}

function actorAt(picture) {
    const reds = texels(picture).map(([red], i) => [red > 187, i]).filter(([isRed]) => isRed);
    const mean = (part) => reds.reduce((sum, [, i]) => sum + part(i) + 0.5 - SIDE / 2, 0) / reds.length / 9;
    return [mean((i) => i % SIDE), -mean((i) => Math.floor(i / SIDE))];
}

test('clips move nodes', async () => {
    const model = stage();
    model.clip('1', { node: 0, path: 'translation' }, [-1, 0, 0, 1, 0, 0], 'VEC3');
    model.clip('Rise', { node: 0, path: 'translation' }, [0, 0, 0, 0, 1, 0], 'VEC3');
    const cases = [
        [[], [0, 0]],
        [['--time', '0'], [-1, 0]],
        [['--clip', '1', '--time', '0.75'], [0.5, 0]],
        [['--time', '9', '--clip', 'Rise'], [0, 1]],
        [['--clip', '0'], [-1, 0]],
    ];
    for (const [options, expected] of cases) assertNear(actorAt(await render(model, ...options)), expected, 0.06, `${options}`);
    assert.match(refusal(new Folder({ 'in.glb': model }), 'NOT_IN_FILE', 'in.glb', '--clip', 'Run'), /0 "1", 1 "Rise"/);
    assert.match(refusal(new Folder({ 'in.glb': stage() }), 'NOT_IN_FILE', 'in.glb', '--time', '1'), /has none/);
});

test('a joint turns its skin at an even rate', async () => {
    const model = stage({ WEIGHTS_0: each([1, 0, 0, 0]), JOINTS_0: Uint8Array.from(each([0, 0, 0, 0])) });
    const hand = model.add('nodes', { translation: [1.25, 0, 0] });
    const arm = model.root({ children: [hand] });
    model.json.nodes[0].skin = model.add('skins', { joints: [hand] });
    model.clip('Swing', { node: arm, path: 'rotation' }, [0, 0, 0, 1, 0, 0, 1, 0], 'VEC4');
    assertNear(actorAt(await render(model, '--time', '0.25')), [1.25 * Math.SQRT1_2, 1.25 * Math.SQRT1_2], 0.05);
});

test('clips set morph weights, plainly or by pointer', async () => {
    const pointer = (path) => ({ path: 'pointer', extensions: { KHR_animation_pointer: { pointer: path } } });
    const both = [0, 0, 0, 0, 2, -1, 0, 0];
    const cases = [
        [{ node: 0, path: 'weights' }, both],
        [pointer('/nodes/0/weights'), both],
        [pointer('/meshes/0/weights'), both],
        [pointer('/nodes/0/weights/1'), [0, -1]],
    ];
    for (const [target, values] of cases) {
        const model = stage();
        const moves = [[1, 0, 0], [0, 1, 0], [0, 0, 1], [0, 0, 1]];
        model.json.meshes[0].primitives[0].targets = moves.map((move) => ({ POSITION: model.bounded(each(move), 'VEC3') }));
        model.json.meshes[0].weights = [1, 0, 0, 0];
        model.use('KHR_animation_pointer');
        model.clip('Morph', target, values, 'SCALAR');
        assertNear(actorAt(await render(model, '--time', '0.5')), [1, -0.5], 0.06, JSON.stringify(target));
    }
});

test('an empty scene is a blank picture and a warning', async () => {
    const picture = await render(new Model(), '--background', 'ff000080');
    assert.equal(diagnostic(picture.report, 'NOTHING_TO_DRAW').severity, 'warning');
    assert.deepEqual(picture.data, solid([255, 0, 0, 128], SIDE).data);
});

test("the model's own texture is not overwritten", () => {
    const model = modelOf(square());
    const image = png(solid(RED));
    model.add('images', { uri: 'bark.png' });
    const folder = new Folder({ 'in.gltf': model.gltf(), 'bark.png': image });
    diagnostic(folder.reports(['render', 'in.gltf', '-o', './bark.png'], 1)[0], 'OUTPUT_IS_INPUT');
    assert.deepEqual(folder.read('bark.png'), image);
    refusal(folder, 'FILE_UNREADABLE', 'absent.glb');
});

test('bad values are wrong usage', () => {
    const folder = new Folder({ 'in.glb': modelOf(square()) });
    const wrong = '--size=0 --size=4x --size=20000 --pitch=91 --yaw=nan --time=-1 --lod=0.5 --show=depth --background=fff --output=in.glb';
    for (const option of wrong.split(' ')) {
        assert.equal(folder.run(['render', 'in.glb', '-o', 'out.png', option]).status, 2, option);
    }
    assert.deepEqual(folder.files(), ['in.glb']);
});

test('threads do not change the bytes', () => {
    const folder = new Folder({ 'in.glb': modelOf(sphere(40)) });
    for (const jobs of ['1', '3']) folder.reports(['render', 'in.glb', '-o', `${jobs}.png`, '--size', '150', '-j', jobs], 0);
    assert.deepEqual(folder.read('1.png'), folder.read('3.png'));
});
