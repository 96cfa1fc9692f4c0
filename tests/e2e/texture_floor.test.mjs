// The quality floor: each texture is measured against its source, where meshes sample it, and steps up until it is good.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import sharp from 'sharp';
import { Model, Wrap } from './support/builder.mjs';
import { Folder, bake, codes, convert, diagnostic } from './support/command.mjs';
import { assertNear, marble, noise, paint, png, psnr, solid, texel, texels } from './support/pictures.mjs';
import { range } from './support/reader.mjs';
import { quadWithImage, textureFiles } from './support/samples.mjs';
import { codecOf, transcode } from './support/transcoder.mjs';

const NEAREST = { magFilter: 9728, minFilter: 9728 };
const NEAREST_WITH_MIPS = { magFilter: 9728, minFilter: 9984 };
const LINEAR = { magFilter: 9729, minFilter: 9987 };

const isKtx2 = (file) => file.subarray(1, 4).toString() === 'KTX';

async function levelsOf(file) {
    if (isKtx2(file)) return transcode(file);
    const { data, info } = await sharp(file).ensureAlpha().raw().toBuffer({ resolveWithObject: true });
    return [{ width: info.width, height: info.height, data }];
}

// A square face for each rectangle [u0, v0, u1, v1] of the image. A fifth number is the face's side.
function faces(picture, sampler, rectangles, textureInfo) {
    const model = new Model();
    const index = model.texture(png(picture), { sampler: model.add('samplers', sampler) });
    const material = model.add('materials', { pbrMetallicRoughness: { baseColorTexture: { index, ...textureInfo } } });
    const shape = {
        POSITION: rectangles.flatMap(([, , , , side = 1], z) => [0, 0, z, side, 0, z, side, side, z, 0, side, z]),
        TEXCOORD_0: rectangles.flatMap(([u0, v0, u1, v1]) => [u0, v0, u1, v0, u1, v1, u0, v1]),
        indices: rectangles.flatMap((_, i) => [0, 1, 2, 0, 2, 3].map((corner) => 4 * i + corner)),
    };
    model.object('Faces', shape, { material });
    return model;
}

const centres = ({ width, height }) =>
    range(width * height).map((i) => [((i % width) + 0.5) / width, (Math.floor(i / width) + 0.5) / height]);
const lookups = (picture, sampler) =>
    faces(
        picture,
        sampler,
        centres(picture).map((uv) => [...uv, ...uv]),
    );
const at = (picture, [u, v]) => texel(picture, Math.floor(u * picture.width), Math.floor(v * picture.height));

async function bakeTwice(model, ...options) {
    const { asset, report } = await bake(model, ...options);
    assert.deepEqual((await bake(asset.bytes, ...options)).asset.bytes, asset.bytes, 'a second bake');
    const [file] = textureFiles(asset);
    assert.equal(asset.json.extensionsRequired?.includes('KHR_texture_basisu') ?? false, isKtx2(file));
    assert.ok(report.diagnostics.every(({ severity }) => severity === 'note'));
    return { asset, file, report, row: report.textures?.[0] };
}

for (const [what, picture, model] of [
    ['an 8×8 palette', noise(8, 8), (picture) => lookups(picture, NEAREST)],
    ['a 5×1 palette', noise(5, 1), (picture) => lookups(picture, NEAREST)],
    ['a 256×1 palette under a linear filter', noise(256, 1), (picture) => lookups(picture, LINEAR)],
    ['a 24×24 palette under a linear filter', noise(24, 24), (picture) => lookups(picture, LINEAR)],
    ['pixel art', noise(30, 18), (picture) => faces(picture, NEAREST_WITH_MIPS, [[0, 0, 1, 1]])],
    [
        'a lookup table',
        paint(256, 16, (x, y) => [(x % 16) * 17, y * 17, (x >> 4) * 17]),
        (picture) => faces(picture, LINEAR, [[0, 0, 1, 1]]),
    ],
]) {
    test(`every colour of ${what} stays within 3 levels`, async () => {
        for (const options of [
            ['--ktx2'],
            ['--preset', 'hero'],
            ['--preset', 'web'],
            ...['webp', 'jpeg', 'auto'].map((format) => ['--texture-format', format]),
        ]) {
            const [top] = await levelsOf((await bakeTwice(model(picture), ...options)).file);
            for (const uv of centres(picture)) assertNear(at(top, uv), at(picture, uv), 3, `${options} at ${uv}`);
        }
    });
}

test('each entry of a palette gets a block, and there are no mips where the sampler has none', async () => {
    const { file } = await bakeTwice(lookups(noise(8, 8), NEAREST), '--ktx2');
    assert.deepEqual(
        transcode(file).map(({ width, height }) => [width, height]),
        [[32, 32]],
    );
});

test('an image that a sampler blends is not enlarged, but kept', async () => {
    const picture = noise(8, 8);
    const { file, report, row } = await bakeTwice(faces(picture, LINEAR, [[0, 0, 1, 1]]), '--ktx2');
    assert.deepEqual(file, png(picture));
    assert.deepEqual([row.codec, row.psnr, row.bytesAfter], ['png', 99, file.length]);
    assert.match(diagnostic(report, 'TEXTURE_KEPT').message, /quality floor/);
});

test('a kept image is converted under other options, and loses its mark', async () => {
    const { asset } = await bake(faces(noise(8, 8), LINEAR, [[0, 0, 1, 1]]), '--ktx2');
    const forced = (await bake(asset.bytes, '--ktx2', '--codec', 'uastc')).asset;
    assert.deepEqual(forced.json.textures, [{ sampler: 0, extensions: { KHR_texture_basisu: { source: 0 } } }]);
});

test('the mips of swatches do not bleed', () => {
    const colors = noise(4, 4);
    const swatches = paint(64, 64, (x, y) => texel(colors, x >> 4, y >> 4));
    for (const level of transcode(convert(png(swatches), '--codec', 'uastc').bytes).slice(0, 3)) {
        for (const uv of centres(level)) assertNear(at(level, uv), at(colors, uv), 0);
    }
});

test('shrinking what is sampled with NEAREST makes no new colour', async () => {
    const picture = noise(16, 16);
    const [top] = await levelsOf((await bakeTwice(lookups(picture, NEAREST), '--max-size', '8')).file);
    const known = new Set(texels(picture).map(String));
    assert.ok(top.width === 8 && texels(top).every((color) => known.has(String(color))));
});

// Grey, but for a corner of coloured noise that no block codec can hold.
const NOISE = noise(16, 16);
const SPOILED = paint(128, 128, (x, y) => (x < 16 && y < 16 ? texel(NOISE, x, y) : [120, 120, 120]));
const CLEAN = [0.25, 0.25, 0.95, 0.95];
const shifted = (offset) => ({ extensions: { KHR_texture_transform: { offset } } });

for (const [what, rectangles, isEncoded, sampler = {}, textureInfo] of [
    ['a bad region that nothing samples does not count', [CLEAN], true],
    ['a bad region counts though the mean is good', [[0, 0, 1, 1]], false],
    ['a bad region on a speck of the surface does not count', [CLEAN, [0, 0, 0.1, 0.1, 0.01]], true],
    ['a look-up weighs by its surface', [CLEAN, [0.05, 0.05, 0.05, 0.05, 0.3]], false],
    ['a texture transform moves what is sampled', [CLEAN], false, {}, shifted([-0.25, -0.25])],
    ['UVs repeat', [[1.01, 1.01, 1.4, 1.4]], false],
    ['UVs clamp', [[1.01, 0.01, 1.4, 0.9]], true, { wrapS: Wrap.CLAMP }],
    ['UVs mirror', [[1.6, 0.01, 1.99, 0.4]], false, { wrapS: Wrap.MIRROR }],
]) {
    test(what, async () => {
        const model = faces(SPOILED, sampler, rectangles, textureInfo);
        if (textureInfo) model.use('KHR_texture_transform');
        assert.equal(isKtx2((await bakeTwice(model, '--ktx2')).file), isEncoded);
    });
}

test('the materials of variants count', async () => {
    const model = faces(SPOILED, {}, [CLEAN]);
    model.use('KHR_texture_transform', 'KHR_materials_variants');
    model.json.extensions = { KHR_materials_variants: { variants: [{ name: 'Other' }] } };
    const baseColorTexture = { index: 0, ...shifted([-0.25, -0.25]) };
    const mappings = [{ material: model.add('materials', { pbrMetallicRoughness: { baseColorTexture } }), variants: [0] }];
    model.json.meshes[0].primitives[0].extensions = { KHR_materials_variants: { mappings } };
    assert.ok(!isKtx2((await bakeTwice(model, '--ktx2')).file));
});

// Red against blue within each block, which ETC1S cannot hold at all.
const STRIPES = paint(64, 64, (x, y) => (x % 3 ? [200, 30 + y, 40] : [30, 30 + y, 210]));

test('colour that ETC1S cannot hold takes UASTC, and the report has the measured figures', async () => {
    const { file, row } = await bakeTwice(faces(STRIPES, {}, [[0, 0, 1, 1]]), '--ktx2');
    const measured = psnr(transcode(file)[0], STRIPES);
    assert.equal(codecOf(file), 'uastc');
    assertNear([row.psnr, row.sampledPsnr], [measured, measured], 0.1, 'the PSNR');
    assert.ok(measured > 40 && row.worstPsnr <= row.sampledPsnr);
});

test('transparent texels do not raise the mean of those that show', () => {
    const picture = paint(256, 64, (x, y) => (x < 64 ? texel(STRIPES, x, y) : [0, 0, 0, 0]));
    const [row] = convert(png(picture), '--codec', 'uastc').report.textures;
    assertNear([row.psnr - row.sampledPsnr], [10 * Math.log10(4)], 0.1, 'the gap between the PSNRs');
});

test('a near miss takes larger codebooks', () => {
    const image = png(marble(128));
    assert.deepEqual(convert(image).bytes, convert(image, '--codec', 'etc1s', '--etc1s-quality', '100').bytes);
});

test('an explicit codec is obeyed, with a warning below the floor', async () => {
    for (const model of [quadWithImage(png(STRIPES)), lookups(noise(8, 8), NEAREST)]) {
        const { asset, report } = await bake(model, '--ktx2', '--codec', 'etc1s');
        assert.equal(codecOf(textureFiles(asset)[0]), 'etc1s');
        assert.equal(diagnostic(report, 'TEXTURE_BELOW_FLOOR').severity, 'warning');
    }
    assert.ok(!codes(convert(png(STRIPES), '--codec', 'uastc').report).includes('TEXTURE_BELOW_FLOOR'));
});

test('rounding a size to whole blocks counts as a loss', () => {
    assert.ok(convert(png(noise(5, 1)), '--codec', 'uastc').report.textures[0].psnr < 25);
});

test('compact starts every role from ETC1S, and keeps a source that is much smaller', async () => {
    const options = ['--ktx2', '--codec', 'compact'];
    const model = quadWithImage(png(solid([128, 128, 255], 64)));
    model.json.materials[0] = { normalTexture: { index: 0 } };
    assert.equal(codecOf((await bakeTwice(model, ...options)).file), 'etc1s');

    const jpeg = await sharp(png(marble(256)))
        .jpeg({ quality: 20 })
        .toBuffer();
    const small = quadWithImage(jpeg);
    small.json.images[0].mimeType = 'image/jpeg';
    const { file, report } = await bakeTwice(small, ...options);
    assert.deepEqual(file, jpeg);
    assert.match(diagnostic(report, 'TEXTURE_KEPT').message, /larger download/);
});

test('normals take ETC1S only where it is all but exact', () => {
    const image = png(paint(64, 64, (x, y) => [128 + 20 * Math.sin(x / 5), 128 + 20 * Math.sin(y / 6), 250]));
    const [forced] = convert(image, '--role', 'normal', '--codec', 'etc1s').report.textures;
    assert.ok(forced.sampledPsnr > 33 && forced.worstPsnr > 24, 'ETC1S reaches the floor of other codecs');
    assert.equal(codecOf(convert(image, '--role', 'normal', '--codec', 'compact').bytes), 'uastc');
});

test('compact weighs KTX2 against the resized image, where that is larger than the source', async () => {
    const bumps = paint(512, 512, (x, y) => [128 + 40 * Math.sin(x / 9 + y / 31), 128 + 40 * Math.sin(y / 7 + x / 23), 240]);
    const model = quadWithImage(await sharp(png(bumps)).jpeg({ quality: 15 }).toBuffer());
    model.json.images[0].mimeType = 'image/jpeg';
    model.json.materials[0] = { normalTexture: { index: 0 } };
    const { file } = await bakeTwice(model, '--ktx2', '--codec', 'compact', '--max-size', '256');
    const [resized] = textureFiles((await bake(model, '--max-size', '256')).asset);
    assert.ok(isKtx2(file) && file.length < resized.length);
});

test('files that sample a shared image in different places still share one file', () => {
    const folder = new Folder({
        'in/a.glb': faces(SPOILED, {}, [CLEAN]),
        'in/b.glb': faces(SPOILED, {}, [[0, 0, 0.1, 0.1]]),
    });
    folder.reports(['bake', 'in', '-o', 'out', '--ktx2', '--shared-textures', 'out/tex'], 0);
    assert.equal(folder.files('out/tex').length, 1);
});

test('KTX2 input obeys --max-size and --texture-format', async () => {
    const color = [10, 200, 90, 255];
    const { asset } = await bake(quadWithImage(png(solid(color, 16))), '--ktx2', '--codec', 'uastc');
    for (const [options, side, staysKtx2] of [
        [['--max-size', '4'], 4, true],
        [['--ktx2', '--max-size', '8'], 8, true],
        [['--max-size', '2'], 2, false],
        [['--texture-format', 'png'], 16, false],
        [['--texture-format', 'webp', '--max-size', '8'], 8, false],
    ]) {
        const { file } = await bakeTwice(asset.bytes, ...options);
        const [top] = await levelsOf(file);
        assert.deepEqual([top.width, isKtx2(file)], [side, staysKtx2]);
        for (const actual of texels(top)) assertNear(actual, color, 3);
    }
});
