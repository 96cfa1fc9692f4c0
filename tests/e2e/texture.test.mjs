// kiln texture, checked through the Basis transcoder.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { deflateSync } from 'node:zlib';
import * as ktx from 'ktx-parse';
import sharp from 'sharp';
import { Folder, diagnostic } from './support/command.mjs';
import {
    assertNear,
    bigEndian,
    checker,
    gradient,
    marble,
    paint,
    png,
    psnr,
    rawPng,
    solid,
    texel,
    texels,
} from './support/pictures.mjs';
import { range } from './support/reader.mjs';
import { Target, descriptor, encode, transcode } from './support/transcoder.mjs';

const ALPHA = [3];
const ripple = (x, y) => 128 + 127 * Math.sin(x / 7) * Math.cos(y / 9);
const assertAbove = (decibels, least) => assert.ok(decibels > least, `${decibels} dB is not above ${least}`);

test('the container is Zstandard UASTC, described as KHR_texture_basisu asks', () => {
    const linear = [ktx.KHR_DF_PRIMARIES_UNSPECIFIED, ktx.KHR_DF_TRANSFER_LINEAR];
    const spaces = { color: [ktx.KHR_DF_PRIMARIES_BT709, ktx.KHR_DF_TRANSFER_SRGB], normal: linear, data: linear };
    for (const [role, space] of Object.entries(spaces)) {
        const file = ktx.read(encode(png(gradient(16, 8)), role));
        const [{ colorModel, colorPrimaries, transferFunction, flags }] = file.dataFormatDescriptor;
        assert.deepEqual([file.vkFormat, file.supercompressionScheme], [0, ktx.KHR_SUPERCOMPRESSION_ZSTD]);
        assert.deepEqual([colorModel, flags, colorPrimaries, transferFunction], [ktx.KHR_DF_MODEL_UASTC, 0, ...space]);
        assert.match(file.keyValue.KTXwriter, /kiln/);
    }
});

test('the descriptor declares alpha only when there is some', () => {
    const channel = (picture) => descriptor(encode(png(picture))).samples[0].channelType & 15;
    assert.deepEqual([channel(marble(16)), channel(marble(16, ripple))], [0, 3]);
});

for (const [width, height] of [
    [1, 1],
    [2, 2],
    [211, 211],
    [681, 400],
    [64, 4],
]) {
    test(`${width}×${height} is resampled to multiples of 4, with a full chain, for every target`, () => {
        const bytes = encode(png(gradient(width, height)), 'data');
        const levels = transcode(bytes);
        const [top] = levels;
        assert.deepEqual([top.width % 4, top.height % 4], [0, 0]);
        assert.ok(Math.abs(top.width - width) < 4 && Math.abs(top.height - height) < 4);
        const chain = range(Math.floor(Math.log2(Math.max(top.width, top.height))) + 1);
        assert.deepEqual(
            levels.map((level) => [level.width, level.height]),
            chain.map((i) => [Math.max(top.width >> i, 1), Math.max(top.height >> i, 1)]),
        );
        assertNear(texel(levels.at(-1), 0, 0), [120, 120, 90], 2, 'the average');
        // One or two texels are too few to hold the gradient.
        if (width > 2) assertAbove(psnr(top, gradient(top.width, top.height)), 36);
        for (const target of [Target.ASTC, Target.BC7, Target.BC1, Target.BC3, Target.ETC2]) {
            assert.equal(transcode(bytes, target).length, chain.length);
        }
    });
}

test('resampling stretches the picture, where padding would leave it in place', () => {
    const wave = (width) =>
        paint(width, 4, (x) => Array(3).fill(128 + 100 * Math.cos((8 * Math.PI * (x + 0.5)) / width)));
    const [top] = transcode(encode(png(wave(42)), 'data'));
    assertAbove(psnr(top, wave(top.width)), 35);
});

test('a black and white checker averages to 188 as colour and 128 as data', () => {
    for (const [role, average] of [
        ['color', 188],
        ['data', 128],
    ]) {
        const [top, ...lower] = transcode(encode(png(checker(32)), role));
        assert.deepEqual(top.data, checker(32).data);
        for (const level of lower) {
            assertNear(texel(level, level.width >> 1, level.height >> 1), Array(3).fill(average), 1, role);
        }
    }
});

test('a flat normal stays (128, 128, 255) in every mip', () => {
    for (const level of transcode(encode(png(solid([128, 128, 255], 30)), 'normal'))) {
        for (const color of texels(level)) assert.deepEqual(color, [128, 128, 255, 255]);
    }
});

test('normal mips are renormalised, and data mips are not', () => {
    const ridges = png(paint(16, 16, (x) => [x % 2 ? 230 : 25, 128, 204]));
    assertNear(texel(transcode(encode(ridges, 'normal')).at(-1), 0, 0), [128, 128, 255], 1);
    assertNear(texel(transcode(encode(ridges, 'data')).at(-1), 0, 0), [128, 128, 204], 1);
});

test('colour and alpha survive, in RGBA and through the ETC hints', () => {
    const [opaque, translucent] = [marble(96), marble(96, ripple)];
    const [opaqueFile, translucentFile] = [opaque, translucent].map((picture) => encode(png(picture), 'data'));
    assertAbove(psnr(transcode(opaqueFile)[0], opaque), 40);
    assertAbove(psnr(transcode(opaqueFile, Target.ETC1)[0], opaque), 32);
    assert.equal(psnr(transcode(opaqueFile, Target.ETC2)[0], opaque, ALPHA), Infinity);
    for (const [target, color, alpha] of [
        [Target.RGBA, 35, 35],
        [Target.ETC2, 31, 34],
    ]) {
        const [top] = transcode(translucentFile, target);
        assertAbove(psnr(top, translucent), color);
        assertAbove(psnr(top, translucent, ALPHA), alpha);
    }
});

test('lower mips have real ETC hints too', () => {
    const bytes = encode(png(marble(96, ripple)), 'data');
    const [plain, etc] = [transcode(bytes), transcode(bytes, Target.ETC2)];
    for (const level of [1, 2]) {
        assertAbove(psnr(etc[level], plain[level]), 27);
        assertAbove(psnr(etc[level], plain[level], ALPHA), 30);
    }
});

test('solid blocks are exact in RGBA and close in ETC2', () => {
    const tiles = paint(64, 64, (x, y) => [17 * (x >> 2), 17 * (y >> 2), 255 - 17 * (x >> 2), 17 * (y >> 2)]);
    const bytes = encode(png(tiles), 'data');
    assert.deepEqual(transcode(bytes)[0].data, tiles.data);
    const [etc] = transcode(bytes, Target.ETC2);
    texels(tiles).forEach((color, i) => assertNear(texel(etc, i, 0), color, 8));
    assert.equal(psnr(etc, tiles, ALPHA), Infinity);
});

test('ICC, gAMA and sRGB chunks change no output byte', () => {
    const profile = Buffer.concat([Buffer.from('wide\0\0'), deflateSync(Buffer.alloc(200, 1))]);
    for (const role of ['color', 'data']) {
        const plain = encode(png(marble(16)), role);
        for (const chunk of [
            ['gAMA', bigEndian(100000)],
            ['sRGB', [0]],
            ['iCCP', profile],
        ]) {
            assert.deepEqual(encode(png(marble(16), [chunk]), role), plain, chunk[0]);
        }
    }
});

const assertEncodesAs = (file, picture) => assert.deepEqual(encode(file, 'data'), encode(png(picture), 'data'));

// An 8×8 PNG; `samplesAt(x, y)` gives the samples of one texel.
function packedPng(depth, colorType, samplesAt, chunks) {
    const bits = (y) => range(8).flatMap((x) => samplesAt(x, y).map((value) => value.toString(2).padStart(depth, '0')));
    const rows = range(8).map((y) =>
        bits(y)
            .join('')
            .match(/.{8}/g)
            .map((byte) => parseInt(byte, 2)),
    );
    return rawPng({ width: 8, height: 8, depth, colorType, rows, chunks });
}

for (const depth of [1, 2, 4, 8]) {
    test(`PNG with a ${depth}-bit palette and a short tRNS`, () => {
        const palette = range(2 ** depth).map((i) => [i, 255 - i, (i * 90) % 256]);
        const entry = (x, y) => (x + 29 * y) % palette.length;
        const file = packedPng(depth, 3, (x, y) => [entry(x, y)], [
            ['PLTE', palette.flat()],
            ['tRNS', [70]],
        ]);
        assertEncodesAs(
            file,
            paint(8, 8, (x, y) => [...palette[entry(x, y)], entry(x, y) ? 255 : 70]),
        );
    });
}

test('PNG in grey, grey with alpha, 16 bits and interlaced', async () => {
    assertEncodesAs(
        packedPng(8, 0, (x) => [30 * x]),
        paint(8, 8, (x) => [30 * x, 30 * x, 30 * x]),
    );
    assertEncodesAs(
        packedPng(8, 4, (x, y) => [30 * x, 30 * y]),
        paint(8, 8, (x, y) => [30 * x, 30 * x, 30 * x, 30 * y]),
    );
    assertEncodesAs(
        packedPng(16, 2, (x, y) => [257 * x, 257 * 30 * y, 65535]),
        paint(8, 8, (x, y) => [x, 30 * y, 255]),
    );
    assertEncodesAs(
        await sharp(png(marble(20)))
            .png({ progressive: true })
            .toBuffer(),
        marble(20),
    );
});

const JPEGS = {
    baseline: (image) => image.jpeg({ quality: 95 }),
    progressive: (image) => image.jpeg({ quality: 95, progressive: true }),
    grey: (image) => image.toColourspace('b-w').jpeg({ quality: 95 }),
    'Exif only': (image) => image.withExif({ IFD0: { Software: 'test' } }).jpeg({ quality: 95 }),
};

for (const [kind, save] of Object.entries(JPEGS)) {
    test(`${kind} JPEG`, async () => {
        const file = await save(sharp(png(marble(32))).removeAlpha()).toBuffer();
        const data = await sharp(file).toColourspace('srgb').ensureAlpha().raw().toBuffer();
        assertAbove(psnr(transcode(encode(file))[0], { width: 32, height: 32, data }), 38);
    });
}

test('CMYK JPEG is converted or refused by name', async () => {
    const file = await sharp(png(solid([200, 40, 40])))
        .removeAlpha()
        .toColourspace('cmyk')
        .jpeg()
        .toBuffer();
    const folder = new Folder({ 'in.jpg': file });
    const { status, stderr } = folder.run(['texture', 'in.jpg', '-o', 'out.ktx2', '--role', 'color']);
    if (status === 0) assertNear(texel(transcode(folder.read('out.ktx2'))[0], 4, 4), [200, 40, 40], 50);
    else assert.match(stderr, /CMYK/);
});

const UNREADABLE = {
    text: ['not an image at all', /./],
    'a cut PNG': [png(marble(32)).subarray(0, 300), /./],
    'a PNG that claims 100000×100000': [rawPng({ width: 1e5, height: 1e5, rows: [] }), /100000.*16384/],
};

for (const [what, [content, cause]] of Object.entries(UNREADABLE)) {
    test(`${what} is refused, and nothing is written`, () => {
        const folder = new Folder({ 'in.png': content });
        const [report] = folder.reports(['texture', 'in.png', '-o', 'out.ktx2', '--role', 'color'], 1);
        assert.match(diagnostic(report, 'IMAGE_UNREADABLE').message, cause);
        assert.deepEqual(folder.files(), ['in.png']);
    });
}
