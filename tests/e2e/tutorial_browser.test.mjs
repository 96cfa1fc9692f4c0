// Follows docs/tutorial.md: saves its files, runs its commands, and opens its page.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync, symlinkSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { test } from 'node:test';
import { inPage, launchBrowser } from './support/browser.mjs';
import { Folder, KILN, REPOSITORY, environment } from './support/command.mjs';

const TUTORIAL = readFileSync(join(REPOSITORY, 'docs/tutorial.md'), 'utf8');
const FILES = [...TUTORIAL.matchAll(/Save this as `(.*)`:\n\n```\w+\n([^]*?)```/g)].map(([, ...file]) => file);
const COMMANDS = [...TUTORIAL.matchAll(/```sh\n([^]*?)```/g)].map(([, text]) => text);

// Runs in the page. Gives what is drawn from where the camera starts, and from far away.
async function look() {
    const frame = Object.assign(document.createElement('iframe'), { width: 480, height: 270 });
    frame.srcdoc = await (await fetch('index.html')).text();
    await new Promise((loaded) => document.body.append(Object.assign(frame, { onload: loaded })));
    const { scene, camera, renderer, mixer } = await frame.contentWindow.eval("import('./main.js')");
    renderer.setAnimationLoop(null);
    const viewFrom = (z) => {
        camera.position.z = z;
        const drawn = new Set();
        scene.traverse((node) => node.isMesh && (node.onAfterRender = () => drawn.add(node)));
        renderer.render(scene, camera);
        const isDrawn = (model) => [...drawn].some(({ id }) => model.getObjectById(id));
        const models = scene.children.filter((child) => child.isGroup && isDrawn(child));
        const levels = scene.getObjectsByProperty('isLOD', true).map((lod) => lod.getCurrentLevel());
        return { models: models.length, levels, triangles: renderer.info.render.triangles };
    };
    const [near, far] = [camera.position.z, 1000].map(viewFrom);
    const sailsAt = (seconds) => mixer.setTime(seconds) && scene.getObjectByName('sails').quaternion.clone();
    return { near, far, turn: sailsAt(0).angleTo(sailsAt(1)) };
}

test('the tutorial leads from a folder of art to a running scene, and bakes only what changed', async (t) => {
    const folder = new Folder(Object.fromEntries(FILES));
    folder.write('main.js', `${folder.read('main.js')}export { scene, camera, renderer, mixer };`);

    // What `make demo` and `npm install` leave.
    const source = new Folder({ 'out/.keep': '' });
    execFileSync(join(dirname(KILN), 'kiln-sample'), [source.path('out/sample.glb')]);
    symlinkSync(join(REPOSITORY, 'examples'), source.path('examples'));
    symlinkSync(join(REPOSITORY, 'tests/node_modules'), folder.path('node_modules'));
    const { version } = JSON.parse(folder.read('node_modules/three/package.json'));
    assert.ok(TUTORIAL.includes(`three@${version}\n`));

    const env = environment({
        PATH: dirname(KILN) + delimiter + process.env.PATH,
        KILN_SOURCE: source.path(),
        KILN_CACHE_DIR: source.path('cache'),
    });
    const outputs = COMMANDS.filter((text) => !/^(make|npm|python3) /.test(text)).map((text) =>
        execFileSync('sh', ['-ec', text], { cwd: folder.path(), env, encoding: 'utf8', stdio: 'pipe' }),
    );
    assert.match(outputs.join(''), /note: KILN_PNG_HEAVY/);
    assert.deepEqual(outputs.at(-1).match(/\w+\.glb(?=.*\(cached\))/g), ['tree.glb', 'vase.glb', 'windmill.glb']);

    const browser = await launchBrowser();
    t.after(() => browser.close());
    const { near, far, turn } = await inPage(browser, folder, look);
    assert.deepEqual([near.models, far.models], [4, 4]);
    assert.deepEqual(far.levels, [2, 2, 2]);
    assert.ok(far.triangles < near.triangles, `${far.triangles} of ${near.triangles}`);
    assert.ok(turn > 0.1, `the sails turn by ${turn}`);
});
