// --ktx2: what a material's use of an image decides.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import sharp from 'sharp';
import { Model, Wrap } from './support/builder.mjs';
import { bake, bakeUnvalidated, diagnostic } from './support/command.mjs';
import { assertNear, checker, gradient, leaf, marble, paint, png, psnr, solid, texel } from './support/pictures.mjs';
import { assertSameGeometry } from './support/reader.mjs';
import { quadWithImage } from './support/samples.mjs';
import { isSrgb, transcode } from './support/transcoder.mjs';

const BASISU = 'KHR_texture_basisu';
const UASTC = ['--ktx2', '--codec', 'uastc'];
const sourceOf = (asset, texture) => asset.json.textures[texture].extensions[BASISU].source;
const ktx2Of = (asset, texture = 0) => asset.image(sourceOf(asset, texture));
const levelsOf = async (model) => transcode(ktx2Of((await bake(model, ...UASTC)).asset));

// Puts a texture in a slot such as "normalTexture" or "KHR_materials_sheen/sheenColorTexture".
function addMaterial(model, slot, index) {
    const [group, key] = slot.split('/');
    const holder = { [group]: key ? { [key]: { index } } : { index } };
    if (group.startsWith('KHR_')) model.use(group);
    return model.add('materials', group.startsWith('KHR_') ? { extensions: holder } : holder);
}

function textureIn(asset, material, slot) {
    const { extensions, ...core } = asset.json.materials[material];
    return slot.split('/').reduce((holder, key) => holder[key], { ...core, ...extensions }).index;
}

test('an image is replaced by KTX2 under a required KHR_texture_basisu, and reported', async () => {
    const image = png(marble(64));
    const model = quadWithImage(image);
    Object.assign(model.json.images[0], { name: 'Marble', extras: { author: 'Ada' } });
    const { asset, report } = await bake(model, ...UASTC);
    assert.deepEqual(asset.json.textures, [{ extensions: { [BASISU]: { source: 0 } } }]);
    assert.deepEqual(
        asset.json.images.map(({ bufferView, ...rest }) => rest),
        [{ name: 'Marble', extras: { author: 'Ada' }, mimeType: 'image/ktx2' }],
    );
    assert.deepEqual([asset.json.extensionsUsed, asset.json.extensionsRequired], [[BASISU], [BASISU]]);
    assert.ok(psnr(transcode(asset.image(0))[0], marble(64)) > 38);
    // PSNR has tests of its own.
    assert.deepEqual(report.textures, [
        {
            image: 0,
            name: 'Marble',
            role: 'color',
            codec: 'uastc',
            width: 64,
            height: 64,
            bytesBefore: image.length,
            bytesAfter: asset.image(0).length,
            widthBefore: 64,
            heightBefore: 64,
            gpuBytesBefore: 4 * (4096 + 1024 + 256 + 64 + 16 + 4 + 1),
            gpuBytesAfter: 16 * (256 + 64 + 16 + 4 + 1 + 1 + 1),
            psnr: report.textures[0].psnr,
            reused: 0,
            sampledPsnr: report.textures[0].sampledPsnr,
            worstPsnr: report.textures[0].worstPsnr,
        },
    ]);
    assertSameGeometry(asset, model);
});

const SLOTS = {
    'pbrMetallicRoughness/baseColorTexture': 'color',
    'pbrMetallicRoughness/metallicRoughnessTexture': 'data',
    emissiveTexture: 'color',
    normalTexture: 'normal',
    occlusionTexture: 'data',
    'KHR_materials_anisotropy/anisotropyTexture': 'data',
    'KHR_materials_clearcoat/clearcoatTexture': 'data',
    'KHR_materials_clearcoat/clearcoatNormalTexture': 'normal',
    'KHR_materials_iridescence/iridescenceThicknessTexture': 'data',
    'KHR_materials_pbrSpecularGlossiness/diffuseTexture': 'color',
    'KHR_materials_pbrSpecularGlossiness/specularGlossinessTexture': 'color',
    'KHR_materials_sheen/sheenColorTexture': 'color',
    'KHR_materials_sheen/sheenRoughnessTexture': 'data',
    'KHR_materials_specular/specularColorTexture': 'color',
    'KHR_materials_specular/specularTexture': 'data',
    'KHR_materials_transmission/transmissionTexture': 'data',
    'KHR_materials_volume/thicknessTexture': 'data',
};

test('the slot alone decides the role, in extensions too', async () => {
    const model = new Model();
    Object.keys(SLOTS).forEach((slot, i) => {
        const source = model.image(png(solid([128, 120 + i, 255])), { name: `normal_albedo_${i}` });
        addMaterial(model, slot, model.add('textures', { source }));
    });
    const { asset, report } = await bake(model, ...UASTC);
    Object.entries(SLOTS).forEach(([slot, role], i) => {
        assert.equal(isSrgb(ktx2Of(asset, textureIn(asset, i, slot))), role === 'color', slot);
        assert.equal(report.textures.find(({ name }) => name === `normal_albedo_${i}`).role, role, slot);
    });
});

for (const sharing of ['one texture', 'two textures']) {
    test(`one image used as colour and as data through ${sharing} is encoded twice`, async () => {
        const model = new Model();
        const first = model.texture(png(checker(16)), { sampler: model.add('samplers', { magFilter: 9728 }) });
        const second = sharing === 'one texture' ? first : model.add('textures', { ...model.json.textures[first] });
        model.add('materials', {
            emissiveTexture: { index: first },
            occlusionTexture: { index: second, strength: 0.5 },
        });
        const { asset } = await bake(model, ...UASTC);
        assert.equal(asset.json.images.length, 2);
        for (const [slot, average] of [
            ['emissiveTexture', 188],
            ['occlusionTexture', 128],
        ]) {
            const texture = textureIn(asset, 0, slot);
            assertNear(texel(transcode(ktx2Of(asset, texture)).at(-1), 0, 0), Array(3).fill(average), 1, slot);
            assert.equal(asset.json.textures[texture].sampler, 0);
        }
        assert.equal(asset.json.materials[0].occlusionTexture.strength, 0.5);
    });
}

test('occlusion and metal-roughness in one image stay one image', async () => {
    const model = new Model();
    const index = model.texture(png(gradient(16)));
    addMaterial(model, 'occlusionTexture', index);
    addMaterial(model, 'pbrMetallicRoughness/metallicRoughnessTexture', model.add('textures', { source: 0 }));
    const { asset } = await bake(model, ...UASTC);
    assert.equal(asset.json.images.length, 1);
    assert.deepEqual([sourceOf(asset, 0), sourceOf(asset, 1)], [0, 0]);
});

test('a resized image is reported', async () => {
    const { asset, report } = await bake(quadWithImage(png(gradient(13, 18))), ...UASTC);
    const [{ width, height }] = transcode(ktx2Of(asset));
    assert.deepEqual([width % 4, height % 4], [0, 0]);
    assert.deepEqual([report.textures[0].width, report.textures[0].height], [width, height]);
    assert.equal(diagnostic(report, 'TEXTURE_RESIZED').pointer, '/images/0');
});

test('under an OPAQUE material, colour beneath zero alpha is kept', async () => {
    const levels = await levelsOf(quadWithImage(png(leaf([200, 20, 20, 0]))));
    for (const level of levels.slice(0, 3)) assertNear(texel(level, 0, 0), [200, 20, 20], 6);
    assert.ok(texel(levels.at(-1), 0, 0)[0] > 150);
});

test('alpha that holds data is kept, and does not weight the colour', async () => {
    const model = new Model();
    const stripes = paint(16, 16, (x) => (x % 2 ? [255, 255, 255, 0] : [0, 0, 0, 200]));
    addMaterial(model, 'KHR_materials_pbrSpecularGlossiness/specularGlossinessTexture', model.texture(png(stripes)));
    assertNear(texel((await levelsOf(model)).at(-1), 0, 0), [188, 188, 188, 100], 2);
});

test('filters follow wrapS and wrapT separately', async () => {
    // Light along the right and bottom edges reaches the opposite ones only by wrapping.
    const edges = png(paint(32, 32, (x, y) => Array(3).fill(x === 31 || y === 31 ? 255 : 0)));
    for (const [wrapS, wrapT] of [
        [Wrap.REPEAT, Wrap.CLAMP],
        [Wrap.MIRROR, Wrap.REPEAT],
    ]) {
        const model = quadWithImage(edges);
        model.json.textures[0].sampler = model.add('samplers', { wrapS, wrapT });
        const [, level] = await levelsOf(model);
        const lit = [texel(level, 0, 8), texel(level, 8, 0)].map(([red]) => red > 30);
        assert.deepEqual(lit, [wrapS === Wrap.REPEAT, wrapT === Wrap.REPEAT]);
    }
});

test('a WebP texture passes through a plain bake, and --ktx2 replaces it and its extension', async () => {
    const webp = await sharp(png(marble(32)))
        .webp({ lossless: true })
        .toBuffer();
    const model = quadWithImage(webp);
    model.require('EXT_texture_webp');
    model.json.images[0].mimeType = 'image/webp';
    model.json.textures = [{ extensions: { EXT_texture_webp: { source: 0 } } }];
    const plain = (await bake(model)).asset;
    assert.deepEqual([plain.json.textures, plain.image(0)], [model.json.textures, webp]);
    const { asset } = await bake(model, ...UASTC);
    assert.doesNotMatch(JSON.stringify(asset.json), /webp/);
    assert.ok(psnr(transcode(ktx2Of(asset))[0], marble(32)) > 38);
});

test('KTX2 input is kept byte for byte, so a second run adds nothing', async () => {
    const first = (await bake(quadWithImage(png(marble(32))), ...UASTC)).asset;
    for (const options of [[], ['--ktx2'], UASTC]) {
        const { asset } = await bake(first.bytes, ...options);
        assert.deepEqual(asset.json, first.json);
        assert.deepEqual(asset.image(0), first.image(0));
    }
});

test('an image that no material uses has no role, and is kept', async () => {
    const model = quadWithImage(png(gradient(8)));
    const spare = model.texture(png(checker(8)));
    const { asset, report } = await bake(model, ...UASTC);
    assert.deepEqual(asset.image(asset.json.textures[spare].source), png(checker(8)));
    diagnostic(report, 'TEXTURE_KEPT');
});

test('an image that cannot be decoded is kept with a warning, and the others are encoded', () => {
    const broken = png(marble(32)).subarray(0, 200);
    const model = quadWithImage(broken);
    addMaterial(model, 'emissiveTexture', model.texture(png(gradient(8))));
    const { asset, report } = bakeUnvalidated(model, ...UASTC);
    assert.equal(diagnostic(report, 'TEXTURE_UNDECODED').pointer, '/images/0');
    assert.deepEqual(asset.image(asset.json.textures[0].source), broken);
    assert.equal(transcode(ktx2Of(asset, 1)).length, 4);
});
