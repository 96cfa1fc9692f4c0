// --max-size, --pot and --texture-format.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import sharp from 'sharp';
import { bake, codes, convert, diagnostic } from './support/command.mjs';
import { assertNear, gradient, marble, png, psnr } from './support/pictures.mjs';
import { modelWithImages, quadWithImage, textureFiles } from './support/samples.mjs';
import { transcode } from './support/transcoder.mjs';

async function decode(file) {
    const { format, width, height } = await sharp(file).metadata();
    return { format, width, height, data: await sharp(file).ensureAlpha().raw().toBuffer() };
}

const webp = (picture) => sharp(png(picture)).webp({ lossless: true }).toBuffer();
const sizeOf = ({ width, height }) => [width, height];
const fade = (x, y) => 4 * (x + y);

for (const [before, options, after] of [
    [[4096, 16], [], [2048, 8]],
    [
        [16, 4096],
        ['--max-size', '4096'],
        [16, 4096],
    ],
    [
        [200, 100],
        ['--max-size', '64'],
        [64, 32],
    ],
    [
        [100, 100],
        ['--max-size', '50'],
        [48, 48],
    ],
    [
        [400, 4],
        ['--max-size', '16'],
        [16, 4],
    ],
    [[100, 40], ['--pot'], [128, 32]],
    [
        [100, 100],
        ['--pot', '--max-size', '100'],
        [64, 64],
    ],
]) {
    test(`KTX2 of ${before.join('×')} is ${after.join('×')} with [${options.join(' ')}]`, async () => {
        const image = png(gradient(...before));
        const { asset, report } = await bake(quadWithImage(image), '--ktx2', ...options);
        const [file] = textureFiles(asset);
        const [row] = report.textures;
        assert.deepEqual([sizeOf(transcode(file)[0]), sizeOf(row)], [after, after]);
        assert.deepEqual([row.widthBefore, row.heightBefore], before);
        assert.deepEqual(convert(image, ...options).bytes, file);
    });
}

test('without --ktx2 or --max-size, nothing is resized', async () => {
    const image = png(gradient(4096, 4));
    assert.deepEqual(textureFiles((await bake(quadWithImage(image))).asset), [image]);
    assert.deepEqual(sizeOf(await decode(convert(image, '--texture-format', 'jpeg').bytes)), [4096, 4]);
});

for (const [options, after] of [
    [
        ['--max-size', '50'],
        [50, 21],
    ],
    [['--pot'], [128, 32]],
]) {
    test(`${options[0]} alone keeps formats, and the bytes of images that fit`, async () => {
        const color = await sharp(png(gradient(100, 42)))
            .jpeg({ quality: 98 })
            .toBuffer();
        const model = modelWithImages({ color, normal: png(gradient(16)), data: png(gradient(100, 42)) });
        model.json.images[0].mimeType = 'image/jpeg';
        const { asset, report } = await bake(model, ...options);
        const files = textureFiles(asset);
        const [jpeg, , lossless] = await Promise.all(files.map(decode));
        assert.deepEqual([jpeg.format, lossless.format, files[1]], ['jpeg', 'png', png(gradient(16))]);
        for (const picture of [jpeg, lossless]) assert.ok(psnr(picture, gradient(...after)) > 33);
        assert.ok(diagnostic(report, 'TEXTURE_RESIZED').message.includes(options[0]));
        assert.deepEqual((await bake(asset.bytes, ...options)).asset.bytes, asset.bytes);
    });
}

for (const [format, expected] of Object.entries({
    png: ['png', 'png', 'png'],
    jpeg: ['jpeg', 'jpeg', 'jpeg'],
    webp: ['webp', 'webp', 'webp'],
    auto: ['jpeg', 'png', 'png'],
})) {
    const options = ['--texture-format', format];

    test(`--texture-format ${format} gives ${expected.join(', ')}, and a second run changes nothing`, async () => {
        const pictures = [marble(32), gradient(32), gradient(30, 18)];
        const save = format === 'png' ? webp : png;
        const [color, normal, data] = await Promise.all(pictures.map((picture) => save(picture)));
        const { asset, report } = await bake(modelWithImages({ color, normal, data }), ...options);
        assert.equal(asset.json.images.length, 3);
        assert.deepEqual(asset.json.extensionsRequired, format === 'webp' ? ['EXT_texture_webp'] : undefined);
        for (const [i, role] of ['color', 'normal', 'data'].entries()) {
            const decoded = await decode(textureFiles(asset)[i]);
            const decibels = Math.min(psnr(decoded, pictures[i]), 99);
            assert.equal(decoded.format, expected[i]);
            assert.ok(decibels >= (expected[i] === 'png' || (format === 'webp' && i) ? 99 : 33), `${decibels} dB`);
            const row = report.textures.find((entry) => entry.role === role);
            if (row) assertNear([row.psnr], [decibels], 0.1, 'the PSNR');
            else assert.deepEqual(textureFiles(asset)[i], png(pictures[i]));
        }
        assert.deepEqual((await bake(asset.bytes, ...options)).asset.bytes, asset.bytes);
    });

    test(`--texture-format ${format} never drops alpha`, async () => {
        const picture = marble(32, fade);
        const image = await webp(picture);
        const files = ['color', 'normal', 'data'].map((role) => convert(image, '--role', role, ...options).bytes);
        for (const alphaMode of ['OPAQUE', 'MASK', 'BLEND']) {
            const model = quadWithImage(format === 'webp' ? png(picture) : image, { alphaMode });
            files.push(...textureFiles((await bake(model, ...options)).asset));
        }
        for (const file of files) assert.equal(psnr(await decode(file), picture, [3]), Infinity);
    });
}

test('--texture-format jpeg says so when alpha keeps an image PNG', async () => {
    const model = quadWithImage(png(marble(32, fade)), { alphaMode: 'BLEND' });
    const { report } = await bake(model, '--texture-format', 'jpeg');
    assert.match(diagnostic(report, 'TEXTURE_KEPT').message, /alpha/);
    diagnostic(convert(png(marble(32, fade)), '--texture-format', 'jpeg').report, 'TEXTURE_KEPT');
    assert.deepEqual(codes((await bake(quadWithImage(png(marble(32))), '--texture-format', 'jpeg')).report), []);
});

test('--max-size alone keeps alpha that no material uses', async () => {
    const image = png(marble(32, () => 100));
    const { asset } = await bake(modelWithImages({ color: image, normal: image, data: image }), '--max-size', '16');
    const expected = marble(16, () => 100);
    for (const file of textureFiles(asset)) assert.equal(psnr(await decode(file), expected, [3]), Infinity);
});

test('a JPEG normal map that is resized is not put through JPEG again', async () => {
    const normal = await sharp(png(gradient(32)))
        .jpeg()
        .toBuffer();
    const model = modelWithImages({ color: png(gradient(8)), normal });
    model.json.images[1].mimeType = 'image/jpeg';
    const { asset } = await bake(model, '--max-size', '16');
    assert.equal((await decode(textureFiles(asset)[1])).format, 'png');
});

test('a WebP is encoded in place of its fallback, with a note', async () => {
    const picture = marble(32);
    const model = quadWithImage(png(gradient(32)));
    const webp = await sharp(png(picture)).webp({ lossless: true }).toBuffer();
    model.use('EXT_texture_webp');
    model.json.textures[0].extensions = { EXT_texture_webp: { source: model.image(webp, { mimeType: 'image/webp' }) } };
    const { asset, report } = await bake(model, '--texture-format', 'png');
    assert.equal(diagnostic(report, 'FALLBACK_DROPPED').pointer, '/textures/0');
    assert.equal(asset.json.images.length, 1);
    assert.ok(psnr(await decode(textureFiles(asset)[0]), picture) >= 99);
});
