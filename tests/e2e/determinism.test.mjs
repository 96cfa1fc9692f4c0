// The same input and options give the same bytes on any thread count and SIMD level.
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { test } from 'node:test';
import { Folder } from './support/command.mjs';
import { gradient, marble, noise, png } from './support/pictures.mjs';
import { range } from './support/reader.mjs';
import { everything, quadWithImage } from './support/samples.mjs';
import { shuffled, sphere, terrain, unwelded } from './support/shapes.mjs';

const SETTINGS = [
    { jobs: 1 },
    { jobs: 2 },
    { jobs: 7 },
    { jobs: 2, env: { KILN_SIMD: 'baseline' } },
    { jobs: 2, env: { LC_ALL: 'de_DE.UTF-8', TZ: 'Asia/Tokyo' } },
];

const NOISE = png(noise(70, 50, 4));

function busyModel() {
    const model = everything();
    const material = model.add('materials', {
        alphaMode: 'BLEND',
        pbrMetallicRoughness: { baseColorTexture: { index: model.texture(png(marble(211, (x, y) => (x * y) % 256))) } },
        normalTexture: { index: model.texture(png(gradient(96, 130))) },
        occlusionTexture: { index: model.texture(NOISE) },
    });
    model.object('Ground', unwelded(terrain(40)), { material });
    for (const i of range(4)) model.object(`Ball ${i}`, shuffled(sphere(24 + i)));
    for (const i of range(600)) model.object(`Tile ${i}`, terrain(1 + (i % 3), 1 + (i % 5)));
    return model;
}

// `command(output)` gives the arguments that write below the folder `output`.
function assertRepeatable(files, command) {
    const folder = new Folder(files);
    const results = SETTINGS.map(({ jobs, env }, i) => {
        const reports = folder.reports([...command(`out${i}`), '--jobs', `${jobs}`], 0, { env });
        return {
            digests: folder
                .files(`out${i}`)
                .map((path) => createHash('sha256').update(folder.read(path)).digest('hex')),
            // Which file comes to a shared image first is a matter of timing; how often it is encoded is not.
            reused: reports.flatMap(({ textures = [] }) => textures).filter(({ reused }) => reused).length,
            reports: reports.map(({ output, totals, textures, ...rest }) => ({
                ...rest,
                textures: textures?.map(({ reused, ...row }) => row),
            })),
        };
    });
    assert.ok(results[0].digests.length > 0);
    results.forEach((result, i) => assert.deepEqual(result, results[0], JSON.stringify(SETTINGS[i])));
}

test('a folder baked with every pass', () => {
    const files = { 'in/busy.glb': busyModel(), 'in/small.glb': everything(), 'in/noise.glb': quadWithImage(NOISE) };
    assertRepeatable(files, (output) => ['bake', 'in', '-o', output, '--lod', '0.5,0.2', '--ktx2']);
});

test('a .gltf and its resources', () => {
    assertRepeatable({ 'in.glb': busyModel() }, (output) => ['bake', 'in.glb', '-o', `${output}/model.gltf`]);
});

for (const role of ['color', 'normal', 'data']) {
    for (const codec of ['etc1s', 'uastc']) {
        test(`a ${role} texture in ${codec}`, () => {
            const command = ['texture', 'in.png', '--role', role, '--codec', codec];
            assertRepeatable({ 'in.png': NOISE }, (output) => [...command, '-o', `${output}/a.ktx2`]);
        });
    }
}

test('an ETC1S cutout large enough to be shared between threads', () => {
    const files = { 'in.png': png(marble(388, (x, y) => 128 + 127 * Math.sin(x / 5) * Math.cos(y / 7))) };
    assertRepeatable(files, (output) => ['texture', 'in.png', '-o', `${output}/a.ktx2`, '--alpha-cutoff', '0.4']);
});
