// Real models, from the folder `corpus` in KILN_SHARED.
import assert from 'node:assert/strict';
import { existsSync, statSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { test } from 'node:test';
import { Folder, REPOSITORY, codes } from './support/command.mjs';
import { Asset } from './support/reader.mjs';
import { transcode } from './support/transcoder.mjs';
import { validationErrors } from './support/validator.mjs';

const CORPUS = resolve(process.env.KILN_SHARED ?? join(REPOSITORY, '../shared'), 'corpus');
const skip = !existsSync(CORPUS) && `there is no corpus at ${CORPUS}; set KILN_SHARED`;

async function assertNoNewErrors(asset, report) {
    const errors = await validationErrors(asset);
    if (errors.length === 0) return;
    const codeOf = (error) => error.split(' ')[0];
    const known = (await validationErrors(Asset.read(report.input))).map(codeOf);
    assert.deepEqual(
        errors.filter((error) => !known.includes(codeOf(error))),
        [],
        report.input,
    );
}

test('every model bakes with its objects and no new fault, but for two that are refused', { skip }, async () => {
    const folder = new Folder();
    // One at a time, because the corpus holds some models as both .glb and .gltf.
    const inputs = folder
        .files(CORPUS)
        .filter((path) => /\.(glb|gltf)$/i.test(path))
        .map((path) => folder.path(path));
    const refused = {};
    for (const input of inputs) {
        const [report] = JSON.parse(folder.run(['bake', input, '-o', 'out.glb', '--json']).stdout).files;
        if (!report.ok) {
            refused[basename(input)] = codes(report);
            continue;
        }
        const [before, after] = [Asset.read(input), Asset.read(folder.path('out.glb'))];
        for (const list of ['nodes', 'meshes', 'materials', 'skins', 'animations', 'cameras', 'scenes']) {
            assert.deepEqual(after.names(list), before.names(list), `${list} of ${input}`);
        }
        await assertNoNewErrors(after, report);
    }
    assert.deepEqual(refused, {
        'Compatibility_04.gltf': ['KILN_VERSION_UNSUPPORTED'],
        'Compatibility_05.gltf': ['KILN_EXTENSION_REQUIRED'],
    });
});

test('a prop gets levels and textures that transcode', { skip }, async () => {
    const folder = new Folder();
    const input = join(CORPUS, 'props/SheenChair/SheenChair.gltf');
    const { asset, report } = await folder.bake(input, ['--lod', '0.5,0.2', '--ktx2']);
    assert.ok(report.lods.some(({ level }) => level === 2));
    assert.equal(report.totals.bytesAfter, statSync(folder.path('out.glb')).size);
    for (const { extensions } of asset.json.textures) {
        const { width, height } = transcode(asset.image(extensions.KHR_texture_basisu.source)).at(-1);
        assert.deepEqual([width, height], [1, 1]);
    }
});
