// The materials that kiln render draws, against values worked out from glTF's formulas and the manual's light.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import sharp from 'sharp';
import { Model } from './support/builder.mjs';
import { Folder } from './support/command.mjs';
import { assertNear, checker, paint, png, solid, texel } from './support/pictures.mjs';
import { sphere } from './support/shapes.mjs';
import { fromSrgb, toSrgb } from './support/srgb.mjs';

const { PI, LN2 } = Math;
const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const unit = (v) => v.map((value) => value / Math.hypot(...v));
const [KEY, FILL] = [unit([-0.35, 0.65, 0.67]), unit([0.85, 0, 0.5])];

function environment(d) {
    const sky = (35 * d[1] - 35 * d[1] ** 3 + 21 * d[1] ** 5 - 5 * d[1] ** 7) / 16;
    return 0.26 + 0.16 * sky + 0.9 * ((1 + dot(d, KEY)) / 2) ** 8 + 0.5 * ((1 + dot(d, FILL)) / 2) ** 8;
}

// Every square here faces the camera. This is the environment's mean over it, weighted by the cosine.
const AMBIENT = Array.from({ length: 4000 }, (_, i) => {
    const [radius, around] = [Math.sqrt((i + 0.5) / 4000), i * PI * (3 - Math.sqrt(5))];
    return environment([radius * Math.cos(around), radius * Math.sin(around), Math.sqrt(1 - radius ** 2)]) / 4000;
}).reduce((sum, value) => sum + value);
// `brdf` takes the light's cosine.
const direct = (brdf) => 1.4 * KEY[2] * brdf(KEY[2]) + 0.4 * FILL[2] * brdf(FILL[2]);

// At a roughness of 1 the distribution is 1 / pi, and one bounce returns 1 - ln 2 of the light.
function rough(diffuse, reflectance, occlusion = 1) {
    const meanFresnel = (20 * reflectance + 1) / 21;
    const specular = (reflectance * (1 - LN2)) / (1 - meanFresnel * LN2);
    const lobe = (cosine) => (reflectance * (1 + (reflectance * LN2) / (1 - LN2))) / (2 * PI * (1 + cosine));
    return occlusion * AMBIENT * (specular + diffuse * (1 - specular)) + direct((cosine) => ((1 - reflectance) * diffuse) / PI + lobe(cosine));
}

function toneMapped(radiance) {
    const least = Math.min(...radiance);
    const color = radiance.map((value) => value - (least < 0.08 ? least - 6.25 * least ** 2 : 0.04));
    const peak = Math.max(...color);
    if (peak <= 0.76) return color;
    const newPeak = 1 - 0.24 ** 2 / (peak - 0.52);
    const kept = 1 / (0.15 * (peak - newPeak) + 1);
    return color.map((value) => ((value * newPeak) / peak) * kept + newPeak * (1 - kept));
}
const shown = (radiance) => toneMapped(radiance).map(toSrgb);

const SIDE = 20;
const square = (z = 0, right = 1) => ({
    POSITION: [-1, -1, z, right, -1, z, right, 1, z, -1, 1, z],
    TEXCOORD_0: [0, 1, 1, 1, 1, 0, 0, 0],
    TEXCOORD_1: [1, 1, 0, 1, 0, 0, 1, 0],
    indices: [0, 1, 2, 0, 2, 3],
});

function add(model, shape, material) {
    model.use(...Object.keys(material.extensions ?? {}));
    return model.object('Thing', shape, { material: model.add('materials', material) });
}

async function render(model, ...options) {
    const folder = new Folder({ 'in.glb': model });
    folder.reports(['render', 'in.glb', '-o', 'out.png', '--yaw', '0', '--pitch', '0', '--size', `${SIDE}`, ...options], 0);
    return { width: SIDE, data: await sharp(folder.read('out.png')).ensureAlpha().raw().toBuffer() };
}
const halves = (picture) => [texel(picture, 5, 10), texel(picture, 14, 10)];

// `materialOf` is given a function from a picture to a textureInfo. Gives the colours of the left and right halves.
async function draw(materialOf, ...options) {
    const model = new Model();
    model.use('KHR_texture_transform');
    add(model, square(), materialOf((picture, info) => ({ index: model.texture(png(picture)), ...info })));
    return halves(await render(model, ...options));
}
const split = (left, right) => paint(16, 16, (x) => (x < 8 ? left : right));

const COLOR = [0.6, 0.3, 0.1];
const matte = (color) => ({ baseColorFactor: [...color, 1], metallicFactor: 0 });
const DIELECTRIC = shown(COLOR.map((value) => rough(value, 0.04)));
const METAL = shown(COLOR.map((value) => rough(0, value)));
const NO_SPECULAR = { KHR_materials_specular: { specularFactor: 0 } };

test('a dielectric, a rough metal and a mirror have the colours that the formulas give', async () => {
    const baseColorFactor = [...COLOR, 1];
    assertNear((await draw(() => ({ pbrMetallicRoughness: matte(COLOR) })))[0], DIELECTRIC, 1);
    assertNear((await draw(() => ({ pbrMetallicRoughness: { baseColorFactor } })))[0], METAL, 1);
    const [mirror] = await draw(() => ({ pbrMetallicRoughness: { baseColorFactor, roughnessFactor: 0 } }));
    assertNear(mirror, shown(COLOR.map((value) => value * environment([0, 0, 1]))), 1);
});

test('the index of refraction and the specular colour set the reflectance', async () => {
    const extensions = { KHR_materials_ior: { ior: 2 }, KHR_materials_specular: { specularColorFactor: [4.5, 1, 0] } };
    const [color] = await draw(() => ({ pbrMetallicRoughness: matte([0, 0, 0]), extensions }));
    assertNear(color, shown([0.5, 1 / 9, 0].map((reflectance) => rough(0, reflectance))), 1);
});

test('emission is sRGB, is scaled by its strength, and is tone mapped', async () => {
    for (const emissiveStrength of [1, 6, 3e38]) {
        const [color] = await draw((map) => ({
            pbrMetallicRoughness: matte([0, 0, 0]),
            emissiveFactor: [1, 0.5, 1],
            emissiveTexture: map(solid([200, 128, 60])),
            extensions: { ...NO_SPECULAR, KHR_materials_emissive_strength: { emissiveStrength } },
        }));
        assertNear(color, shown([fromSrgb(200), fromSrgb(128) / 2, fromSrgb(60)].map((value) => value * emissiveStrength)), 1);
    }
});

test('occlusion dims the environment and not the directional lights', async () => {
    const [dark, open] = await draw((map) => ({
        pbrMetallicRoughness: matte(COLOR),
        occlusionTexture: map(split([0, 255, 255], [255, 0, 0]), { strength: 0.75 }),
    }));
    assertNear(dark, shown(COLOR.map((value) => rough(value, 0.04, 0.25))), 1);
    assertNear(open, DIELECTRIC, 1);
});

test('the mips of a data texture are not averaged as sRGB, even when it is a colour too', async () => {
    const [color] = await draw((map) => {
        const info = map(checker(256));
        return { pbrMetallicRoughness: { ...matte(COLOR), baseColorTexture: info }, occlusionTexture: info };
    });
    assertNear(color, shown(COLOR.map((value) => rough(value / 2, 0.04, 0.5))), 1.5);
});

test('each slot has its own UV set and transform', async () => {
    const moved = { extensions: { KHR_texture_transform: { offset: [0.5, 0] } } };
    for (const [info, isSwapped] of [[{}, false], [{ texCoord: 1 }, true], [moved, true], [{ texCoord: 1, ...moved }, false]]) {
        const colors = await draw((map) => ({
            pbrMetallicRoughness: {
                baseColorFactor: [...COLOR, 1],
                baseColorTexture: map(solid([255, 255, 255])),
                metallicRoughnessTexture: map(split([0, 255, 0], [0, 255, 255]), info),
            },
        }));
        assertNear(colors[Number(isSwapped)], DIELECTRIC, 1);
        assertNear(colors[Number(!isSwapped)], METAL, 1);
    }
});

test('specular-glossiness overrides metalness, and an unlit material ignores all light', async () => {
    const [dull, mirror] = await draw((map) => ({
        extensions: {
            KHR_materials_pbrSpecularGlossiness: {
                diffuseFactor: [0, 0, 0, 1],
                specularFactor: COLOR,
                specularGlossinessTexture: map(split([255, 255, 255, 0], [188, 188, 188, 255])),
            },
        },
    }));
    assertNear(dull, METAL, 1);
    assertNear(mirror, shown(COLOR.map((value) => value * fromSrgb(188) * environment([0, 0, 1]))), 1);
    const extensions = { KHR_materials_unlit: {}, KHR_materials_transmission: { transmissionFactor: 1 } };
    const [unlit] = await draw(() => ({ pbrMetallicRoughness: matte(COLOR), emissiveFactor: [1, 1, 1], extensions }));
    assertNear(unlit, COLOR.map(toSrgb), 1);
});

test('black cloth shows its sheen', async () => {
    const [color] = await draw(() => ({
        pbrMetallicRoughness: matte([0, 0, 0]),
        extensions: { ...NO_SPECULAR, KHR_materials_sheen: { sheenColorFactor: [1, 0, 0], sheenRoughnessFactor: 1 } },
    }));
    // The half vector's sine is the root of (1 - cosine) / 2, and the lobe's integral is the root of 2, over 10.
    const sheen = (AMBIENT * Math.SQRT2) / 10 + direct((cosine) => (3 * Math.sqrt((1 - cosine) / 2)) / (8 * PI));
    assertNear(color, shown([sheen, 0, 0]), 1);
    assert.ok(color[0] > 90);
});

test('a clear coat mirrors the environment along its own normal', async () => {
    const [flat, leaning] = await draw((map) => ({
        pbrMetallicRoughness: matte([0, 0, 0]),
        emissiveFactor: [0.1, 0.1, 0.1],
        extensions: {
            ...NO_SPECULAR,
            KHR_materials_clearcoat: { clearcoatFactor: 1, clearcoatNormalTexture: map(split([128, 128, 255], [128, 37, 218])) },
        },
    }));
    const coated = (fresnel, direction) => shown(Array(3).fill(0.1 * (1 - fresnel) + fresnel * environment(direction)));
    assertNear(flat, coated(0.04, [0, 0, 1]), 1);
    assertNear(leaning, coated(0.04 + 0.96 * (1 - Math.SQRT1_2) ** 5, [0, -1, 0]), 1);
});

// A pane before a yellow wall, which hides the left half of the background.
function glazed(roughnessFactor, extensions) {
    const model = new Model();
    add(model, square(0.1), {
        pbrMetallicRoughness: { ...matte(COLOR), roughnessFactor },
        extensions: { ...NO_SPECULAR, KHR_materials_transmission: { transmissionFactor: 1 }, ...extensions },
    });
    add(model, square(0, 0), { pbrMetallicRoughness: matte([1, 1, 0]), extensions: { KHR_materials_unlit: {} } });
    return model;
}
const tinted = (behind) => COLOR.map((value, c) => toSrgb(value * behind[c]));

test('glass tints what is behind it, and rough glass hides it', async () => {
    const [wall, open] = halves(await render(glazed(0), '--background', '00ffff'));
    assertNear(wall, [...tinted([1, 1, 0]), 255], 1);
    assertNear(open, [...tinted([0, 1, 1]), 255], 1);
    const clear = 0.04 / 1.04;
    const [frosted] = halves(await render(glazed(1), '--background', '00ffff'));
    assertNear(frosted, tinted([clear, 1, 1 - clear]), 1);
    const alphas = halves(await render(glazed(0), '--background', 'transparent')).map((color) => color[3]);
    assertNear(alphas, [255, 255 * (1 - Math.min(...COLOR))], 1);
    assertNear(halves(await render(glazed(0), '--show', 'ao'))[1], [255, 255, 255, 255], 0);
});

test('two panes tint twice', async () => {
    const model = glazed(0);
    add(model, square(0.2), model.json.materials[0]);
    assertNear(halves(await render(model, '--background', 'white'))[1], tinted(COLOR), 1);
});

test("a volume absorbs by Beer's law, in the world's units", async () => {
    const volume = { thicknessFactor: 0.5, attenuationDistance: 2, attenuationColor: [0.5, 1, 0.8] };
    const model = glazed(0, { KHR_materials_volume: volume });
    model.json.nodes.forEach((node) => (node.scale = [8, 8, 8]));
    assertNear(halves(await render(model, '--background', 'white'))[1], tinted([0.25, 1, 0.64]), 1);
});

test('threads do not change the bytes of layered materials', () => {
    const model = glazed(0.2, { KHR_materials_clearcoat: { clearcoatFactor: 1 } });
    add(model, sphere(12), { doubleSided: true, ...model.json.materials[0] });
    const folder = new Folder({ 'in.glb': model });
    for (const jobs of ['1', '3']) folder.reports(['render', 'in.glb', '-o', `${jobs}.png`, '--size', '100', '-j', jobs], 0);
    assert.deepEqual(folder.read('1.png'), folder.read('3.png'));
});
