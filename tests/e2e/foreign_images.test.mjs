// BMP, TGA, GIF and PSD textures, written here from the formats' layouts and read back by libvips.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import sharp from 'sharp';
import { Folder, bakeUnvalidated, codes, convert, diagnostic } from './support/command.mjs';
import { paint, png, texel, texels } from './support/pictures.mjs';
import { range } from './support/reader.mjs';
import { texturedQuad, textureFiles } from './support/samples.mjs';

const OPAQUE = paint(7, 5, (x, y) => [30 * x, 50 * y, 200, 255]);
const CLEAR = paint(7, 5, (x, y) => [30 * x, 50 * y, 200, 255 - 9 * x]);

// Each field is its size in bytes and its value.
function fields(order, ...list) {
    return Buffer.concat(
        list.map(([size, value]) => {
            const bytes = Buffer.alloc(size);
            bytes[`writeInt${order}`](value, 0, size);
            return bytes;
        }),
    );
}

function rows(picture, channels, fromTop, alignment = 1) {
    const lines = range(picture.height).map((y) => {
        const line = range(picture.width).flatMap((x) => channels.map((c) => texel(picture, x, y)[c]));
        return Buffer.from([...line, ...Array(-line.length & (alignment - 1)).fill(0)]);
    });
    return Buffer.concat(fromTop ? lines : lines.reverse());
}

function bmp(picture, { fromTop = false, width = picture.width, height = picture.height } = {}) {
    const data = rows(picture, [2, 1, 0], fromTop, 4);
    const file = fields('LE', [4, 54 + data.length], [4, 0], [4, 54]);
    const info = fields('LE', [4, 40], [4, width], [4, fromTop ? -height : height], [2, 1], [2, 24]);
    return Buffer.concat([Buffer.from('BM'), file, info, Buffer.alloc(24), data]);
}

function tga(picture, runLength) {
    const data = rows(picture, [2, 1, 0, 3], false);
    const size = fields('LE', [2, picture.width], [2, picture.height], [1, 32], [1, 8]);
    const packet = runLength ? [picture.width * picture.height - 1] : [];
    return Buffer.from([0, 0, runLength ? 10 : 2, ...Buffer.alloc(9), ...size, ...packet, ...data]);
}

function psd(picture) {
    const header = fields('BE', [2, 1], [6, 0], [2, 3], [4, picture.height], [4, picture.width], [2, 8], [2, 3]);
    const planes = range(3).map((c) => rows(picture, [c], true));
    return Buffer.concat([Buffer.from('8BPS'), header, Buffer.alloc(14), ...planes]);
}

const TWO_COLORS = paint(7, 5, (x, y) => (x > y ? [255, 0, 0, 255] : [0, 0, 255, 255]));
const gif = await sharp(png(TWO_COLORS)).gif().toBuffer();
const inView = (bytes) => texturedQuad((model) => ({ bufferView: model.view(bytes), mimeType: 'image/bmp' }));
const decoded = async (bytes) => texels({ width: 7, data: await sharp(bytes).ensureAlpha().raw().toBuffer() });

for (const [name, bytes, picture] of [
    ['a BMP', bmp(OPAQUE), OPAQUE],
    ['a BMP stored from the top', bmp(OPAQUE, { fromTop: true }), OPAQUE],
    ['a TGA', tga(CLEAR), CLEAR],
    ['a TGA in packets', tga(CLEAR, true), CLEAR],
    ['a GIF', gif, TWO_COLORS],
    ['a PSD', psd(OPAQUE), OPAQUE],
]) {
    test(`${name} becomes a PNG of the same texels`, async () => {
        const folder = new Folder({
            'models/in.gltf': texturedQuad(() => ({ uri: '../maps/a.image' })).gltf(),
            'maps/a.image': bytes,
            'in.glb': inView(bytes),
        });
        for (const input of ['models/in.gltf', 'in.glb']) {
            const { asset, report } = await folder.bake(input);
            assert.deepEqual(codes(report), ['KILN_IMAGE_CONVERTED']);
            assert.equal(asset.json.images[0].mimeType, 'image/png');
            assert.deepEqual(await decoded(textureFiles(asset)[0]), texels(picture));
        }
    });
}

test('passes and `kiln texture` see the image, and a check reports it', async () => {
    const folder = new Folder({ 'tga.glb': inView(tga(CLEAR)), 'png.glb': inView(png(CLEAR)) });
    const encoded = async (input) => textureFiles((await folder.bake(input, ['--ktx2', '--codec', 'uastc'])).asset);
    assert.deepEqual(await encoded('tga.glb'), await encoded('png.glb'));
    assert.deepEqual(convert(tga(CLEAR)).bytes, convert(png(CLEAR)).bytes);
    assert.equal(diagnostic(folder.reports(['check', 'tga.glb'], 1)[0], 'IMAGE_FOREIGN').severity, 'error');
    assert.equal(diagnostic((await folder.bake('tga.glb', ['--fix'])).report, 'IMAGE_FOREIGN').fixed, true);
});

test('an image that is cut short, or states a false size, is not made up', () => {
    for (const [bytes, cause] of [
        [bmp(OPAQUE).subarray(0, -20), /cut short/],
        [tga(CLEAR).subarray(0, -2), /cut short/],
        [psd(OPAQUE).subarray(0, -2), /cut short/],
        [bmp(OPAQUE, { width: 16000, height: 16000 }), /cannot hold/],
    ]) {
        const { asset, report } = bakeUnvalidated(inView(bytes));
        assert.match(diagnostic(report, 'IMAGE_INVALID').message, cause);
        assert.deepEqual(Buffer.from(textureFiles(asset)[0]), bytes);
    }
});
