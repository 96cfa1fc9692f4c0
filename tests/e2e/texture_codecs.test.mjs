// Which codec a texture takes, and what ETC1S files hold.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as ktx from 'ktx-parse';
import { bake, convert } from './support/command.mjs';
import { assertNear, gradient, leaf, marble, noise, paint, png, psnr, solid, texel } from './support/pictures.mjs';
import { modelWithImages, quadWithImage, textureFiles } from './support/samples.mjs';
import { CODECS, Target, codecOf, descriptor, transcode } from './support/transcoder.mjs';

const ripple = (x, y) => 128 + 127 * Math.sin(x / 7) * Math.cos(y / 9);
const assertAbove = (decibels, least) => assert.ok(decibels > least, `${decibels} dB is not above ${least}`);

for (const [options, expected] of [
    [[], ['etc1s', 'uastc', 'uastc']],
    [['--codec', 'uastc'], Array(3).fill('uastc')],
    [['--codec', 'etc1s'], Array(3).fill('etc1s')],
]) {
    test(`${options.join(' ') || 'by default'}: colour, normals and data take ${expected.join(', ')}`, async () => {
        const images = { color: png(marble(16)), normal: png(solid([128, 128, 255])), data: png(gradient(16)) };
        const { asset, report } = await bake(modelWithImages(images), '--ktx2', ...options);
        assert.deepEqual(textureFiles(asset).map(codecOf), expected);
        Object.entries(images).forEach(([role, image], i) => {
            assert.equal(report.textures.find((row) => row.role === role).codec, expected[i]);
            assert.deepEqual(convert(image, '--role', role, ...options).bytes, textureFiles(asset)[i]);
        });
    });
}

for (const owner of ['kiln', 'lecodes']) {
    test(`a texture with extras.${owner}.impostor takes UASTC and keeps its size`, async () => {
        const model = quadWithImage(png(marble(48)));
        const extras = (model.json.textures[0].extras = { [owner]: { impostor: { frames: 4 } } });
        const { asset } = await bake(model, '--ktx2', '--codec', 'etc1s', '--max-size', '16', '--pot');
        const [file] = textureFiles(asset);
        assert.deepEqual([codecOf(file), transcode(file)[0].width], ['uastc', 48]);
        assert.deepEqual(asset.json.textures[0].extras, extras);
        const plain = await bake(model, '--texture-format', 'auto', '--max-size', '16');
        assert.deepEqual(textureFiles(plain.asset), [png(marble(48))]);
    });
}

test('the ETC1S container is BasisLZ, described as KHR_texture_basisu asks', () => {
    for (const [role, ...space] of [
        ['color', ktx.KHR_DF_PRIMARIES_BT709, ktx.KHR_DF_TRANSFER_SRGB],
        ['data', ktx.KHR_DF_PRIMARIES_UNSPECIFIED, ktx.KHR_DF_TRANSFER_LINEAR],
    ]) {
        const file = ktx.read(convert(png(marble(16, ripple)), '--role', role, '--codec', 'etc1s').bytes);
        const [{ colorModel, colorPrimaries, transferFunction, flags, ...layout }] = file.dataFormatDescriptor;
        assert.deepEqual([file.vkFormat, file.supercompressionScheme], [0, ktx.KHR_SUPERCOMPRESSION_BASISLZ]);
        assert.deepEqual([colorModel, flags, colorPrimaries, transferFunction], [ktx.KHR_DF_MODEL_ETC1S, 0, ...space]);
        assert.deepEqual(layout.texelBlockDimension, [3, 3, 0, 0]);
        assert.deepEqual(
            layout.samples.flatMap(({ channelType, bitOffset, bitLength }) => [channelType & 15, bitOffset, bitLength]),
            [0, 0, 63, 15, 64, 63],
        );
        assert.deepEqual([file.levels.length, file.globalData.imageDescs.length], [5, 5]);
        file.globalData.imageDescs.forEach((slices, i) => {
            const { levelData, uncompressedByteLength } = file.levels[i];
            assert.equal(uncompressedByteLength, 0);
            assert.equal(slices.rgbSliceByteLength + slices.alphaSliceByteLength, levelData.length);
        });
    }
});

for (const [what, alphaAt, alphaMode, hasAlpha] of [
    ['unused', ripple, 'OPAQUE', false],
    ['all opaque', () => 255, 'BLEND', false],
    ['all opaque and tested', () => 255, 'MASK', false],
    ['used', ripple, 'BLEND', true],
]) {
    test(`alpha that is ${what} gets ${hasAlpha ? 'a' : 'no'} slice`, async () => {
        const { asset, report } = await bake(quadWithImage(png(marble(16, alphaAt)), { alphaMode }), '--ktx2');
        const [file] = textureFiles(asset);
        assert.equal(descriptor(file).samples.length, hasAlpha ? 2 : 1);
        for (const slices of ktx.read(file).globalData.imageDescs) {
            assert.equal(slices.alphaSliceByteLength > 0, hasAlpha);
        }
        assert.equal(report.textures[0].gpuBytesAfter, (16 + 4 + 1 + 1 + 1) * (hasAlpha ? 16 : 8));
    });
}

// Each with the least PSNR that shows that it is the same picture. Those that are resampled can be painted at any size.
const PICTURES = {
    solid: [() => solid([200, 90, 30], 16), 33],
    black: [() => solid([0, 0, 0], 16), 40],
    white: [() => solid([255, 255, 255], 16), 40],
    '1×1': [(side = 1) => solid([10, 200, 90], side), 33],
    '2×2': [(side = 2) => solid([90, 10, 200, 77], side), 33],
    '211×211': [(side = 211) => gradient(side), 28],
    '681×400': [(width = 681) => gradient(width, 400), 28],
    grey: [() => paint(64, 32, (x, y) => Array(3).fill(ripple(x, y))), 22],
    translucent: [() => marble(64, ripple), 22],
    noise: [() => noise(64, 64), 10],
    'noise with alpha': [() => noise(32, 64, 4), 10],
};

for (const options of [
    ['--codec', 'uastc'],
    ...['1', '50', '100'].map((quality) => ['--codec', 'etc1s', '--etc1s-quality', quality]),
]) {
    for (const [what, [draw, least]] of Object.entries(PICTURES)) {
        test(`${what} transcodes at every level, to every target: ${options.join(' ')}`, () => {
            const { bytes } = convert(png(draw()), '--role', 'data', ...options);
            const [top, ...lower] = transcode(bytes);
            assert.equal(lower.length, Math.floor(Math.log2(Math.max(top.width, top.height))));
            assertAbove(psnr(top, draw(top.width)), least);
            assertAbove(psnr(top, draw(top.width), [3]), least);
            for (const target of [Target.ASTC, Target.BC7, Target.ETC2, Target.BC3]) {
                assert.equal(transcode(bytes, target).length, lower.length + 1);
            }
        });
    }
}

test('ETC1S colour is the same in ETC1 as in RGBA', () => {
    const { bytes } = convert(png(marble(64)));
    assert.deepEqual(transcode(bytes, Target.ETC1), transcode(bytes));
});

test('the smallest ETC1S mip holds the average', () => {
    const levels = transcode(convert(png(gradient(128)), '--role', 'data', '--codec', 'etc1s').bytes);
    assertNear(texel(levels.at(-1), 0, 0), [120, 120, 90], 8);
});

for (const codec of CODECS) {
    test(`the reported PSNR of ${codec} is that of the decoded top level`, () => {
        for (const picture of [marble(64), noise(32, 32), leaf([200, 20, 20])]) {
            const { bytes, report } = convert(png(picture), '--codec', codec);
            const decoded = Math.min(psnr(transcode(bytes)[0], picture), 99);
            assertNear([report.textures[0].psnr], [decoded], 0.011, 'the PSNR');
        }
    });
}

test('quality and size rise with --etc1s-quality', () => {
    const picture = marble(128);
    const files = ['1', '25', '50', '75', '100'].map(
        (step) => convert(png(picture), '--codec', 'etc1s', '--etc1s-quality', step).bytes,
    );
    files.slice(1).forEach((file, i) => {
        assertAbove(psnr(transcode(file)[0], picture), psnr(transcode(files[i])[0], picture));
        assert.ok(file.length > files[i].length);
    });
});
