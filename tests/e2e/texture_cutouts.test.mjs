// Mips of images with opacity, as they are after decoding.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { bake, convert } from './support/command.mjs';
import { GREEN, assertNear, leaf, marble, noise, paint, png, texel, texels } from './support/pictures.mjs';
import { quadWithImage, textureFiles } from './support/samples.mjs';
import { CODECS, transcode } from './support/transcoder.mjs';

const SIDE = 128;
const LEAVES = texels(noise(120, 1));
const SHAPES = {
    disc: (x, y) => (Math.hypot(x - 60, y - 67) < 41 ? 255 : 0),
    grass: (x, y) => ((x + 6 * Math.sin(y / 17) + 20) % 11 < 1.8 ? 255 : 0),
    fence: (x, y) => (x % 8 === 0 || y % 8 === 0 ? 255 : 0),
    clouds: (x, y) => 128 + 127 * Math.sin(x / 7) * Math.cos(y / 9),
    glow: (x, y) => Math.max(255 - 3 * Math.hypot(x - 64, y - 64), 0),
    foliage: (x, y) => (LEAVES.some(([u, v]) => Math.hypot(x - u / 2, y - v / 2) < 4) ? 255 : 0),
};

function percentPassing({ data }, cutoff) {
    let passing = 0;
    for (let at = 3; at < data.length; at += 4) passing += data[at] / 255 >= cutoff;
    return (400 * passing) / data.length;
}

function assertCoverage(file, source, cutoff) {
    const fractions = transcode(file)
        .filter(({ width }) => width >= 16)
        .map((level) => percentPassing(level, cutoff));
    for (const reference of [fractions[0], percentPassing(source, cutoff)]) {
        assertNear(fractions, Array(fractions.length).fill(reference), 2, `the fraction that passes ${cutoff}`);
    }
}

for (const codec of CODECS) {
    for (const [shape, alphaAt] of Object.entries(SHAPES)) {
        test(`${codec} holds the coverage of ${shape} down to 16×16`, () => {
            const picture = marble(SIDE, alphaAt);
            for (const cutoff of [0.02, 0.1, 0.3, 0.5, 0.75, 0.95, 1]) {
                const { bytes } = convert(png(picture), '--codec', codec, '--alpha-cutoff', `${cutoff}`);
                assertCoverage(bytes, picture, cutoff);
            }
        });
    }

    for (const alphaMode of ['MASK', 'BLEND']) {
        test(`a green leaf on transparent black stays green in every mip (${codec}, ${alphaMode})`, async () => {
            const model = quadWithImage(png(leaf([0, 0, 0, 0])), { alphaMode });
            const levels = transcode(textureFiles((await bake(model, '--ktx2', '--codec', codec)).asset)[0]);
            // Invisible texels count too, since filtering mixes them in.
            levels.forEach((level, i) => {
                for (const color of texels(level)) assertNear(color, GREEN, 12, `a texel of level ${i}`);
            });
            assert.deepEqual([texel(levels[0], 0, 0)[3], texel(levels[0], 30, 33)[3]], [0, 255]);
        });
    }
}

test("a bake holds the material's cutoff, allowing for its alpha factor", async () => {
    const picture = marble(SIDE, SHAPES.grass);
    for (const [alphaCutoff, factor, effective] of [
        [undefined, 1, 0.5],
        [0.8, 1, 0.8],
        [0.35, 0.5, 0.7],
    ]) {
        const model = quadWithImage(png(picture), { alphaMode: 'MASK', alphaCutoff });
        model.json.materials[0].pbrMetallicRoughness.baseColorFactor = [1, 1, 1, factor];
        assertCoverage(textureFiles((await bake(model, '--ktx2')).asset)[0], picture, effective);
    }
});

test('each material keeps its coverage when one image is tested at several cutoffs', async () => {
    const picture = marble(SIDE, (x, y) => 255 * (0.5 + 0.5 * Math.sin(x / 1.7) * Math.cos(y / 2.3)) ** 2);
    const model = quadWithImage(png(picture), { alphaMode: 'MASK', alphaCutoff: 0.1 });
    const material = model.add('materials', { ...model.json.materials[0], alphaCutoff: 0.9 });
    const [primitive] = model.json.meshes[0].primitives;
    const COLOR_0 = model.accessor(Array(4).fill([1, 1, 1, 0.25]).flat(), 'VEC4');
    model.json.meshes[0].primitives.push(
        { ...primitive, material },
        { ...primitive, attributes: { ...primitive.attributes, COLOR_0 } },
    );
    const files = textureFiles((await bake(model, '--ktx2')).asset);
    assert.equal(files.length, 1);
    for (const cutoff of [0.1, 0.4, 0.9]) assertCoverage(files[0], picture, cutoff);
});

for (const codec of CODECS) {
    test(`${codec} mips keep a soft edge`, () => {
        const { bytes } = convert(png(marble(SIDE, SHAPES.disc)), '--codec', codec, '--alpha-cutoff', '0.5');
        for (const level of transcode(bytes).slice(1, 4)) {
            const soft = texels(level).filter(([, , , alpha]) => alpha > 20 && alpha < 235).length;
            assert.ok(soft > level.width, `${soft} soft texels at ${level.width}×${level.height}`);
        }
    });
}

test('a mip that holds its coverage is the plain average of the source', () => {
    const bar = paint(SIDE, SIDE, (x, y) => [...GREEN.slice(0, 3), x >= 32 && x < 96 ? (y < 64 ? 255 : 200) : 0]);
    const [, mip] = transcode(convert(png(bar), '--codec', 'uastc', '--alpha-cutoff', '0.5').bytes);
    const alphas = [14, 15, 16, 17, 32].map((x) => texel(mip, x, 48)[3]);
    assertNear(alphas, [0, 0, 200, 200, 200], 2, 'alpha');
});

test('coverage is held when the top level is resized', () => {
    const picture = marble(SIDE, SHAPES.grass);
    assertCoverage(convert(png(picture), '--alpha-cutoff', '0.5', '--max-size', '64').bytes, picture, 0.5);
});

test('a blended material keeps soft mips when a tested one has the same texture', async () => {
    const image = png(marble(SIDE, SHAPES.clouds));
    const model = quadWithImage(image, { alphaMode: 'MASK' });
    model.add('materials', { alphaMode: 'BLEND', pbrMetallicRoughness: { baseColorTexture: { index: 0 } } });
    const { asset } = await bake(model, '--ktx2');
    const files = asset.json.materials.map((m) => textureFiles(asset)[m.pbrMetallicRoughness.baseColorTexture.index]);
    assert.deepEqual(files, [convert(image, '--alpha-cutoff', '0.5').bytes, convert(image).bytes]);
});

test('without a cutoff, alpha is averaged', () => {
    const levels = transcode(convert(png(marble(SIDE, SHAPES.fence)), '--codec', 'uastc').bytes);
    assertNear([texel(levels.at(-1), 0, 0)[3]], [(255 * 15) / 64], 2, 'alpha');
});

test('--wrap decides whether one edge reaches the other', () => {
    const edges = png(paint(32, 32, (x, y) => Array(3).fill(x === 31 || y === 31 ? 255 : 0)));
    for (const wrap of ['repeat', 'clamp', 'mirror']) {
        const [, level] = transcode(convert(edges, '--codec', 'uastc', '--wrap', wrap).bytes);
        for (const [red] of [texel(level, 0, 8), texel(level, 8, 0)]) assert.equal(red > 30, wrap === 'repeat', wrap);
    }
});
