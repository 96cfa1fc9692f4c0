// Draws impostors in three.js, with the example's shader where they need it, beside the model that they stand for.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { inPage, launchBrowser } from './support/browser.mjs';
import { Model } from './support/builder.mjs';
import { Folder, REPOSITORY } from './support/command.mjs';
import { joined, placed } from './support/levels.mjs';
import { broadleaf, grass, plantModel } from './support/plants.mjs';
import { sphere } from './support/shapes.mjs';

const browser = await launchBrowser();
after(() => browser.close());

// Runs in the page. For each view, compares the last level's picture with that of level 0.
async function compare() {
    const THREE = await import('three');
    const { GLTFLoader } = await import('three/addons/loaders/GLTFLoader.js');
    const { enableImpostors } = await import('/impostor.js');
    const SIDE = 96;
    const renderer = new THREE.WebGLRenderer({ alpha: true });
    renderer.setSize(SIDE, SIDE);
    const sun = new THREE.DirectionalLight(0xffffff, 2);
    sun.position.set(2, 2, 1);
    const lights = [sun, new THREE.AmbientLight(0xffffff, 0.8)];
    const draw = (object, camera) => {
        renderer.render(new THREE.Scene().add(object, ...lights), camera);
        const [gl, pixels] = [renderer.getContext(), new Uint8Array(4 * SIDE * SIDE)];
        gl.readPixels(0, 0, SIDE, SIDE, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
        return pixels;
    };
    const measure = (pictures) => {
        const sums = { areas: [0, 0], colors: [[0, 0, 0], [0, 0, 0]], shared: 0, difference: 0 };
        for (let at = 0; at < pictures[0].length; at += 4) {
            const isShared = pictures.every((picture) => picture[at + 3]);
            sums.shared += isShared;
            for (const i of [0, 1]) sums.areas[i] += pictures[i][at + 3] / 255;
            for (const c of [0, 1, 2]) {
                for (const i of [0, 1]) sums.colors[i][c] += pictures[i][at + c];
                if (isShared) sums.difference += Math.abs(pictures[0][at + c] - pictures[1][at + c]);
            }
        }
        const area = sums.areas[1] / sums.areas[0];
        const colors = sums.colors.map((color, i) => color.map((sum) => sum / sums.areas[i]));
        return { area, colors, overlap: sums.shared / Math.max(...sums.areas), difference: sums.difference / sums.shared / 3 };
    };
    const { views, isInstanced } = await (await fetch('views.json')).json();
    const [full, last] = await Promise.all(['out.glb', 'out_LOD1.glb'].map(async (url) => (await new GLTFLoader().loadAsync(url)).scene));
    let impostor = enableImpostors(last);
    if (isInstanced) {
        const matrix = new THREE.Matrix4().makeRotationY(1).scale(new THREE.Vector3(2, 2, 2)).setPosition(3, 1, 0);
        full.applyMatrix4(new THREE.Matrix4().makeScale(-1, 1, 1).multiply(matrix));
        impostor = new THREE.InstancedMesh(last.children[0].geometry, last.children[0].material, 1);
        impostor.setMatrixAt(0, matrix);
        impostor.scale.x = -1;
    }
    const { center, radius } = new THREE.Box3().setFromObject(full, true).getBoundingSphere(new THREE.Sphere());
    return views.map(([around, above]) => {
        const camera = new THREE.PerspectiveCamera(6, 1, radius, 40 * radius);
        camera.position.setFromSphericalCoords(18 * radius, ((90 - above) * Math.PI) / 180, (around * Math.PI) / 180).add(center);
        camera.lookAt(center);
        return measure([draw(full, camera), draw(impostor, camera)]);
    });
}

async function looks(model, options, views, isInstanced) {
    const folder = new Folder({
        'in.glb': model,
        'impostor.js': readFileSync(join(REPOSITORY, 'examples/three/impostor.js')),
        'views.json': JSON.stringify({ views, isInstanced }),
    });
    folder.reports(['bake', 'in.glb', '-o', 'out.glb', '--lod-style', 'files', '--impostor', ...options], 0);
    return inPage(browser, folder, compare);
}

// No two sides look alike, so a frame that is mirrored or out of place shows.
function molecule() {
    const model = new Model();
    for (const [radius, place, color] of [
        [1, [5, 2, 0], [0.8, 0.8, 0.8]],
        [0.6, [6.2, 2, 0], [0.9, 0.1, 0.1]],
        [0.5, [5, 3.2, 0.3], [0.1, 0.9, 0.1]],
        [0.5, [4.7, 1.6, 1.1], [0.1, 0.1, 0.9]],
    ]) {
        const pbrMetallicRoughness = { baseColorFactor: [...color, 1], metallicFactor: 0 };
        model.object('Atom', placed(sphere(12), radius, place), { material: model.add('materials', { pbrMetallicRoughness }) });
    }
    return model;
}

const LEVEL = [0, 50, 100, 195, 290, 350].map((around) => [around, 0]);
const RAISED = [[20, 15], [130, 40], [230, 65], [310, 88]];

for (const [kind, views, isInstanced] of [
    ['strip', LEVEL, false],
    ['octahedral', [...LEVEL, ...RAISED], false],
    ['octahedral', RAISED, true],
]) {
    test(`the shader draws ${isInstanced ? 'a mirrored instance of ' : ''}the ${kind} impostor as the model`, async () => {
        for (const look of await looks(molecule(), [kind, '--impostor-size', '64'], views, isInstanced)) {
            assert.ok(look.overlap > 0.88 && look.difference < 16, JSON.stringify(look));
        }
    });
}

const TRANSLUCENT = {
    alphaMode: 'BLEND',
    pbrMetallicRoughness: { baseColorTexture: { index: 0 }, baseColorFactor: [1, 1, 1, 0.4], metallicFactor: 0 },
};

for (const [what, model] of [
    ['a sparse crown', plantModel(broadleaf({ cards: 300, size: 0.35 }))],
    ['a blended crown', plantModel(broadleaf({ cards: 300, size: 0.7, seed: 5 }), TRANSLUCENT)],
    ['a clump of grass', plantModel(grass({ cards: 150, seed: 6 }))],
    ['a solid prop', molecule()],
]) {
    test(`cards have the area and the colour of ${what} from all round`, async () => {
        const views = LEVEL.map(([around], i) => [around, 8 + 3 * i]);
        for (const look of await looks(model, ['cards', '--impostor-size', '128'], views)) {
            const [own, cards] = look.colors;
            assert.ok(Math.abs(look.area - 1) < 0.15, JSON.stringify(look));
            own.forEach((mean, c) => assert.ok(Math.abs(cards[c] - mean) < 0.1 * mean + 3, JSON.stringify(look)));
        }
    });
}

// A viewer draws the dark inner ball over the light outer one, as it comes later in the primitive.
function nestedBalls() {
    const ball = (radius, grey) => {
        const shape = placed(sphere(12), radius, [0, 1, 0]);
        return { ...shape, COLOR_0: shape.POSITION.map(() => grey) };
    };
    const model = new Model();
    const pbrMetallicRoughness = { baseColorFactor: [1, 1, 1, 0.7], metallicFactor: 0 };
    const material = model.add('materials', { alphaMode: 'BLEND', pbrMetallicRoughness });
    model.object('Balls', joined([ball(1, 0.6), ball(0.95, 0.15)]), { material });
    return model;
}

test('cards have the colour that a viewer gives to blended surfaces that are stored out of order', async () => {
    for (const { colors } of await looks(nestedBalls(), ['cards', '--impostor-size', '64'], [[0, 8], [100, 15]])) {
        assert.ok(Math.abs(colors[1][1] / colors[0][1] - 1) < 0.1, JSON.stringify(colors));
    }
});
