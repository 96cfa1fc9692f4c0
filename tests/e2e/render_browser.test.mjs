// Draws a ball of each kind of material with kiln render, and with three.js under the light that the manual states.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import sharp from 'sharp';
import { launchBrowser } from './support/browser.mjs';
import { Model } from './support/builder.mjs';
import { Folder } from './support/command.mjs';
import { gradient, paint, png } from './support/pictures.mjs';
import { sphere } from './support/shapes.mjs';
import { drawInThree, modelPsnr } from './support/studio.mjs';

const browser = await launchBrowser();
after(() => browser.close());

const [COLUMNS, CELL] = [3, 64];
const surface = (color, metallicFactor, roughnessFactor) => ({
    pbrMetallicRoughness: { baseColorFactor: [...color, 1], metallicFactor, roughnessFactor },
});
const ripples = paint(32, 32, (x, y) => [128 + 50 * Math.sin((x * Math.PI) / 8), 128 + 50 * Math.sin((y * Math.PI) / 8), 240]);

// `map` gives a textureInfo for a picture.
const materials = (map) => ({
    plastic: surface([0.7, 0.1, 0.1], 0, 0.4),
    gold: surface([1, 0.77, 0.34], 1, 0.25),
    'rough metal': surface([0.5, 0.6, 0.8], 1, 0.7),
    textured: {
        pbrMetallicRoughness: { baseColorTexture: map(gradient(32)), metallicRoughnessTexture: map(gradient(32)) },
        normalTexture: map(ripples),
        occlusionTexture: map(gradient(32)),
    },
    emissive: { ...surface([0.2, 0.2, 0.2], 0, 1), emissiveFactor: [1, 0.6, 0.2], emissiveTexture: map(gradient(32)) },
    coated: {
        ...surface([0.05, 0.1, 0.4], 1, 0.6),
        extensions: { KHR_materials_clearcoat: { clearcoatFactor: 1, clearcoatRoughnessFactor: 0.2 } },
    },
    velvet: {
        ...surface([0.05, 0.02, 0.02], 0, 1),
        extensions: { KHR_materials_sheen: { sheenColorFactor: [1, 0.1, 0.3], sheenRoughnessFactor: 0.6 } },
    },
    iridescent: {
        ...surface([0.2, 0.2, 0.2], 1, 0.4),
        extensions: { KHR_materials_iridescence: { iridescenceFactor: 1, iridescenceIor: 1.8 } },
    },
    glass: { ...surface([0.5, 0.9, 0.6], 0, 0.2), extensions: { KHR_materials_transmission: { transmissionFactor: 1 } } },
});

test('each kind of material looks as it does in three.js', async () => {
    const model = new Model();
    const ball = sphere(16);
    ball.TEXCOORD_0 = ball.POSITION.filter((_, i) => i % 3 < 2).map((value, i) => 0.5 + (i % 2 ? -value : value) / 2);
    const kinds = Object.entries(materials((picture) => ({ index: model.texture(png(picture)) })));
    kinds.forEach(([name, material], i) => {
        model.use(...Object.keys(material.extensions ?? {}));
        const node = model.object(name, ball, { material: model.add('materials', material) });
        // At this spacing each ball lies in the middle of its own cell of the picture.
        model.json.nodes[node].translation = [(i % COLUMNS) / 0.35, -Math.floor(i / COLUMNS) / 0.35, 0];
    });
    const folder = new Folder({ 'in.glb': model });
    const side = COLUMNS * CELL;
    folder.reports(['render', 'in.glb', '-o', 'out.png', '--yaw', '0', '--pitch', '0', '--size', `${side}`], 0);
    const { supersampled } = await drawInThree(browser, folder.path(), 'in.glb', { side, yaw: 0, pitch: 0 });
    for (const [i, [name]] of kinds.entries()) {
        const cell = { left: (i % COLUMNS) * CELL, top: Math.floor(i / COLUMNS) * CELL, width: CELL, height: CELL };
        const cut = (file) => sharp(file).extract(cell).toBuffer();
        const psnr = await modelPsnr(await cut(folder.read('out.png')), await cut(supersampled));
        assert.ok(psnr >= 28, `the ${name} ball is at ${psnr} dB`);
    }
});
