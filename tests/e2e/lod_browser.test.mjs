// Runs the commands and snippets of docs/three.md, and renders the result.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { inPage, launchBrowser } from './support/browser.mjs';
import { Model, modelOf } from './support/builder.mjs';
import { Folder, REPOSITORY } from './support/command.mjs';
import { marble, png, solid } from './support/pictures.mjs';
import { addSkin } from './support/samples.mjs';
import { skinned, sphere } from './support/shapes.mjs';

const MANUAL = readFileSync(join(REPOSITORY, 'docs/three.md'), 'utf8');
const blocks = (language) =>
    [...MANUAL.matchAll(new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, 'gs'))].map(([, text]) => text);
const [PRELUDE, ...SNIPPETS] = blocks('js');
const COMMANDS = blocks('sh')
    .filter((line) => line.includes('statue.glb'))
    .map((line) => line.trim().split(' ').slice(1));

const BALL = sphere(24);
const PIXELS = 256;
const FOCAL_PIXELS = PIXELS / 2 / Math.tan(Math.PI / 6);
const browser = await launchBrowser();
after(() => browser.close());

// Runs in the page. Gives the triangles drawn and pixels covered from each distance.
async function look() {
    const THREE = await import('three');
    const { pixels, distances } = await (await fetch('views.json')).json();
    const [scene, camera] = [new THREE.Scene(), new THREE.PerspectiveCamera(60, 1, 0.01, 1000)];
    const renderer = new THREE.WebGLRenderer({ alpha: true });
    renderer.setSize(pixels, pixels);
    scene.overrideMaterial = new THREE.MeshBasicMaterial({ side: THREE.DoubleSide });
    Object.assign(globalThis, { scene, camera, renderer });
    await import('/snippet.js');
    return distances.map((distance) => {
        camera.position.z = distance;
        renderer.render(scene, camera);
        const [gl, colours] = [renderer.getContext(), new Uint8Array(4 * pixels * pixels)];
        gl.readPixels(0, 0, pixels, pixels, gl.RGBA, gl.UNSIGNED_BYTE, colours);
        const covered = colours.filter((value, i) => i % 4 === 0 && value > 0).length;
        return { triangles: renderer.info.render.triangles, covered };
    });
}

function skinnedBall() {
    const model = modelOf(skinned(BALL));
    model.json.nodes[0].skin = addSkin(model);
    return model;
}

for (const [what, section, model, options] of [
    ['one file', 0, modelOf(BALL), []],
    ['one file with asset scope', 0, modelOf(BALL), ['--lod-scope', 'asset']],
    ['one file with folded joints', 0, skinnedBall(), ['--lod-bones', '--lod-no-poses']],
    ['a file for each level', 1, modelOf(BALL), []],
]) {
    test(`three.js switches the levels of ${what} where their error is a pixel`, async () => {
        const folder = new Folder({ 'statue.glb': model, 'snippet.js': PRELUDE + SNIPPETS[section] });
        const [{ lods }] = folder.reports([...COMMANDS[section], ...options], 0);
        const distances = lods.flatMap(({ error }) => [0.98, 1.02].map((fraction) => fraction * error * FOCAL_PIXELS));
        folder.write('views.json', JSON.stringify({ pixels: PIXELS, distances }));
        const views = await inPage(browser, folder, look);
        assert.deepEqual(
            views.map(({ triangles }) => triangles),
            [BALL.indices.length / 3, lods[0].triangles, lods[0].triangles, lods[1].triangles],
        );
        views.forEach(({ covered }, i) => {
            // A unit sphere projects to a disc, which overflows the picture from close by.
            const radius = FOCAL_PIXELS / Math.sqrt(Math.max(distances[i] ** 2 - 1, 0));
            const least = Math.PI * Math.min(radius, PIXELS / 2) ** 2;
            assert.ok(covered > 0.95 * least && covered < 1.02 * Math.PI * radius ** 2, `${covered} for ${least}`);
        });
    });
}

// Runs in the page. Gives what each level draws, and how often textures were fetched and uploaded.
async function countTransfers() {
    const THREE = await import('three');
    const [scene, camera] = [new THREE.Scene(), new THREE.PerspectiveCamera(60, 1, 0.01, 1000)];
    const renderer = new THREE.WebGLRenderer();
    renderer.setSize(256, 256);
    const gl = renderer.getContext();
    const [fetched, uploaded] = [[], []];
    const [fetchUrl, upload] = [globalThis.fetch, gl.texSubImage2D.bind(gl)];
    globalThis.fetch = (request, ...rest) => (fetched.push(request.url ?? request), fetchUrl(request, ...rest));
    gl.texSubImage2D = (...args) => (args.at(-1).width && uploaded.push(args.at(-1).width), upload(...args));
    Object.assign(globalThis, { scene, camera, renderer });
    await import('/snippet.js');
    const views = scene.getObjectByProperty('isLOD', true).levels.map(({ distance }) => {
        camera.position.z = distance * 1.01;
        camera.lookAt(0, 0, -1);
        renderer.render(scene, camera);
        const view = { triangles: renderer.info.render.triangles, lights: 0, maps: [] };
        scene.traverseVisible(({ isLight, material }) => {
            view.lights += !!isLight;
            if (material) view.maps.push(material.map.image.width, material.emissiveMap.image.width);
        });
        return view;
    });
    return { views, uploaded, files: fetched.filter((url) => !url.startsWith('blob:')) };
}

for (const [what, section, options] of [
    ['the three profile', 0, ['--profile', 'three']],
    ['asset scope', 0, ['--lod-scope', 'asset']],
    ['a file for each level', 1, []],
]) {
    test(`three.js downloads and uploads each texture once, and keeps the light on, with ${what}`, async () => {
        const images = [png(marble(32)), png(solid([9, 9, 9], 16))];
        const model = new Model();
        const [color, glow] = images.map((image) => ({ index: model.texture(image) }));
        const pbrMetallicRoughness = { baseColorTexture: color };
        const material = model.add('materials', { pbrMetallicRoughness, emissiveTexture: glow });
        model.object('Thing', { ...BALL, TEXCOORD_0: BALL.POSITION.filter((_, i) => i % 3 < 2) }, { material });
        model.use('KHR_lights_punctual');
        model.json.extensions = { KHR_lights_punctual: { lights: [{ type: 'point' }] } };
        model.root({ name: 'Bulb', extensions: { KHR_lights_punctual: { light: 0 } } });
        const folder = new Folder({ 'statue.glb': model, 'snippet.js': PRELUDE + SNIPPETS[section] });
        const [{ lods, diagnostics }] = folder.reports([...COMMANDS[section], ...options], 0);
        assert.deepEqual(diagnostics, []);
        const { views, uploaded, files } = await inPage(browser, folder, countTransfers);
        const counts = [BALL.indices.length / 3, lods[0].triangles, lods[1].triangles];
        assert.deepEqual(views, counts.map((triangles) => ({ triangles, lights: 1, maps: [32, 16] })));
        assert.deepEqual(uploaded.sort(), [16, 32]);
        const downloads = files.map((url) => folder.read(url.slice(url.indexOf('out/'))));
        for (const image of images) assert.equal(downloads.filter((bytes) => bytes.includes(image)).length, 1);
    });
}
