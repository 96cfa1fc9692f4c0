// The page that --report writes, as a browser shows it.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { launchBrowser } from './support/browser.mjs';
import { Model, modelOf } from './support/builder.mjs';
import { Folder } from './support/command.mjs';
import { sphere, terrain, triangle } from './support/shapes.mjs';

const browser = await launchBrowser();
after(() => browser.close());
const page = await browser.newPage();
const trouble = [];
page.on('request', (request) => /^data:|\/r\.html$/.test(request.url()) || trouble.push(request.url()));
page.on('pageerror', (error) => trouble.push(error.message));
page.on('console', (message) => trouble.push(message.text()));

// Runs the command with --report, and then `action` on its page, which must log and request nothing.
async function visit(files, args, status, action) {
    const folder = new Folder(files);
    const reports = folder.reports([...args, '--report', 'r.html'], status);
    await page.goto(pathToFileURL(folder.path('r.html')).href);
    await action(reports, folder);
    assert.deepEqual(trouble.splice(0), []);
}

const texts = (selector) => page.$$eval(selector, (all) => all.map((each) => each.textContent));
const click = (selector, text = '') =>
    page.$$eval(selector, (all, part) => all.find((each) => each.textContent.includes(part)).click(), text);

// For each square panel of the first such picture, the fraction of its pixels that differ from the top right corner's.
const inked = (selector) =>
    page.$eval(selector, async (image) => {
        await image.decode();
        const side = image.naturalHeight;
        const context = new OffscreenCanvas(image.naturalWidth, side).getContext('2d', { willReadFrequently: true });
        context.drawImage(image, 0, 0);
        return Array.from({ length: image.naturalWidth / side }, (_, panel) => {
            const { data } = context.getImageData(panel * side, 0, side, side);
            const differs = (at) => [0, 1, 2].some((c) => Math.abs(data[at + c] - data[side * 4 - 4 + c]) > 24);
            return data.filter((_, at) => at % 4 === 0 && differs(at)).length / side ** 2;
        });
    });

test('rows sort, filter and open, by keyboard too', async () => {
    const files = { 'in/a.glb': modelOf(terrain(3)), 'in/b.glb': modelOf(terrain(10)), 'in/c.glb': 'no model' };
    await visit(files, ['check', 'in'], 1, async (reports) => {
        assert.deepEqual(await texts('.asset:first-child :is(.name, .badge)'), ['c.glb', 'failed']);
        await click('th button', 'Triangles');
        assert.deepEqual(await texts('.name'), ['b.glb', 'a.glb', 'c.glb']);
        assert.deepEqual(await texts('.asset > :nth-last-child(3)'), ['200', '18', '–']);
        await click('th button', 'Triangles');
        assert.deepEqual(await texts('.name'), ['a.glb', 'b.glb', 'c.glb']);
        assert.deepEqual(await texts('.details'), []);

        await page.focus('.asset button');
        for (const key of ['ArrowDown', 'ArrowDown', 'Enter']) await page.keyboard.press(key);
        const [details] = await texts('.details');
        const [{ code, message, fix }] = reports[2].diagnostics;
        for (const part of [code, message, fix, 'blocking']) assert.ok(details.includes(part), part);

        await page.keyboard.type('/not_gltf');
        assert.deepEqual(await texts('.name'), ['c.glb']);
        await page.fill('#search', '');
        await page.selectOption('#status', 'failed');
        assert.deepEqual(await texts('#shown'), ['1 of 3 assets']);
    });
});

test('long file names wrap between their words', async () => {
    const words = ['Texture', 'Transform', 'Interpolation', 'Multi', 'Test_', 'aluminium_', 'bracket.glb'];
    const name = words.join('');
    await visit({ [name]: modelOf(triangle()) }, ['bake', name, '-o', 'b.glb'], 0, async () => {
        const usual = page.viewportSize();
        for (const width of [800, 1440, usual.width]) {
            await page.setViewportSize({ ...usual, width });
            const tops = await page.$eval('.name', (shown) =>
                [...shown.childNodes].flatMap((node) =>
                    Array.from({ length: node.length ?? 0 }, (_, i) => {
                        const letter = new Range();
                        letter.setStart(node, i);
                        letter.setEnd(node, i + 1);
                        return letter.getBoundingClientRect().top;
                    }),
                ),
            );
            assert.ok(tops.at(-1) > tops[0]);
            for (const word of words) assert.equal(new Set(tops.splice(0, word.length)).size, 1, `${word} at ${width}`);
        }
    });
});

for (const style of ['msft', 'files']) {
    test(`a bake in the ${style} style shows its figures, levels, impostor and atlas`, async () => {
        const options = [
            '--lod',
            '0.5',
            '--lod-style',
            style,
            '--lightmap-uv',
            '--impostor',
            'cards',
            '--impostor-size',
            '32',
            '--lod-min-triangles',
            '10',
            '--lod-error',
            '0.2',
        ];
        await visit({ 'a.glb': modelOf(sphere(12)) }, ['bake', 'a.glb', '-o', 'b.glb', ...options], 0, async () => {
            await click('.asset');
            const triangles = (await texts('.levels small')).map((text) => parseInt(text));
            assert.equal(triangles.length, 3);
            assert.ok(triangles[0] > triangles[1] && triangles[1] > triangles[2], `${triangles}`);
            assert.deepEqual(
                (await inked('.level')).map((fraction) => fraction > 0.2),
                [true, true, true],
            );
            assert.ok((await inked('.atlases img'))[0] > 0.2);
            assert.ok((await texts('.figures tr')).includes('Levels13+200%'));
        });
    });
}

test('meshes whose lightmaps overlap get an atlas each, under names that stay text', async () => {
    const hostile = '</script><!--<img src=x onerror=alert(1)>\u202e\u001b\u0085';
    const model = new Model();
    const shape = { ...triangle(), TEXCOORD_0: [0, 0, 1, 0, 0, 1], TEXCOORD_1: [0, 0, 0.5, 0, 0, 1] };
    for (const name of [hostile, 'plain']) model.object(name, shape);
    model.use(hostile);
    const name = '<img src=x onerror=alert(1)>\u202e.glb';
    await visit({ [name]: model }, ['bake', name, '-o', 'b.glb'], 0, async () => {
        await click('.asset');
        assert.deepEqual(await texts('.name'), ['<img src=x onerror=alert(1)>\\u202e.glb']);
        const spelled = '</script><!--<img src=x onerror=alert(1)>\\u202e\\u001b\\u0085';
        assert.deepEqual(await texts('.atlases small'), [spelled, 'plain']);
        assert.ok(Math.abs((await inked('.atlases img'))[0] - 0.25) < 0.02);
        assert.match((await texts('.findings'))[0], /<\/script>/);
        assert.doesNotMatch((await texts('#assets > tbody'))[0], /[\p{Cc}\p{Bidi_Control}]/u);
        assert.deepEqual(await texts('img:not([src^="data:"])'), []);
    });
});

test('a thousand assets get a row each, and no details until one is opened', async () => {
    const empty = new Model().glb();
    const files = Object.fromEntries(
        Array.from({ length: 1000 }, (_, i) => [`in/${i}.glb`, i % 100 ? empty : modelOf(terrain(1 + i / 100))]),
    );
    await visit(files, ['bake', 'in', '-o', 'out'], 0, async () => {
        await click('th button', 'Triangles');
        const names = await texts('.name');
        assert.deepEqual([names.length, ...names.slice(0, 2)], [1000, '900.glb', '800.glb']);
        assert.deepEqual(await texts('img, .details'), []);
        await click('.asset');
        assert.deepEqual(await texts('.levels small'), ['200 triangles']);
    });
});
