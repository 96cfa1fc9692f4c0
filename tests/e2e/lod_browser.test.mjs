// Runs the commands and snippets of docs/three.md, and renders the result.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { inPage, launchBrowser } from './support/browser.mjs';
import { modelOf } from './support/builder.mjs';
import { Folder, REPOSITORY } from './support/command.mjs';
import { addSkin } from './support/samples.mjs';
import { skinned, sphere } from './support/shapes.mjs';

const MANUAL = readFileSync(join(REPOSITORY, 'docs/three.md'), 'utf8');
const blocks = (language) =>
    [...MANUAL.matchAll(new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, 'gs'))].map(([, text]) => text);
const [PRELUDE, ...SNIPPETS] = blocks('js');
const COMMANDS = blocks('sh').map((line) => line.trim().split(' ').slice(1));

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
        const distances = lods.flatMap(({ error }) => [0.98, 1.02].map((share) => share * error * FOCAL_PIXELS));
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
