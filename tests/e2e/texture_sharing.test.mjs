// Equal images with equal settings are encoded once in a run.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Wrap } from './support/builder.mjs';
import { Folder, bake, diagnostic } from './support/command.mjs';
import { marble, png } from './support/pictures.mjs';
import { range } from './support/reader.mjs';
import { modelWithImages, quadWithImage } from './support/samples.mjs';

const IMAGE = png(marble(96, (x, y) => (5 * x + y * y) % 256));

function clamped(key) {
    const model = quadWithImage(IMAGE);
    model.json.textures[0].sampler = model.add('samplers', { [key]: Wrap.CLAMP });
    return model;
}

function impostor() {
    const model = quadWithImage(IMAGE);
    model.json.textures[0].extras = { kiln: { impostor: true } };
    return model;
}

// Each differs from all the others in one thing that changes the encoding.
const MODELS = [
    quadWithImage(IMAGE),
    quadWithImage(png(marble(96))),
    quadWithImage(IMAGE, { alphaMode: 'BLEND' }),
    quadWithImage(IMAGE, { alphaMode: 'MASK' }),
    quadWithImage(IMAGE, { alphaMode: 'MASK', alphaCutoff: 0.3 }),
    clamped('wrapS'),
    clamped('wrapT'),
    impostor(),
];
const COPIES = range(3);
const alone = [];
for (const model of MODELS) alone.push((await bake(model, '--ktx2')).asset.bytes);

for (const jobs of ['1', '6']) {
    test(`equal images are encoded once, to the bytes that each gets alone (--jobs ${jobs})`, () => {
        const folder = new Folder();
        MODELS.forEach((model, i) => COPIES.forEach((copy) => folder.write(`in/${i}-${copy}.glb`, model)));
        const reports = folder.reports(['bake', 'in', '-o', 'out', '--ktx2', '--jobs', jobs], 0);
        alone.forEach((bytes, i) => {
            const own = reports.filter(({ input }) => input.startsWith(`in/${i}-`));
            assert.deepEqual(own.map(({ textures }) => textures[0].reused).sort(), [0, 1, 1]);
            for (const { output } of own) assert.deepEqual(folder.read(output), bytes);
        });
    });
}

test('an image in three roles is encoded for each', async () => {
    const { report } = await bake(modelWithImages({ color: IMAGE, normal: IMAGE, data: IMAGE }), '--ktx2');
    assert.deepEqual(report.textures.map(({ role, reused }) => `${role} ${reused}`), ['color 0', 'normal 0', 'data 0']);
});

test('each file that holds the same broken image gets the warning', () => {
    const model = quadWithImage(IMAGE.subarray(0, 200));
    const folder = new Folder({ 'in/a.glb': model, 'in/b.glb': model });
    const reports = folder.reports(['bake', 'in', '-o', 'out', '--ktx2'], 0);
    const pointers = reports.map((report) => diagnostic(report, 'TEXTURE_UNDECODED').pointer);
    assert.deepEqual(pointers, ['/images/0', '/images/0']);
});
