// --dry-run.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Folder, codes, diagnostic } from './support/command.mjs';
import { broadleaf, plantModel } from './support/plants.mjs';
import { triangle } from './support/shapes.mjs';

const EVERYTHING =
    '--lod 0.5,0.2 --lod-min-triangles 100 --lightmap-uv --lightmap-preview atlas.png --foliage --vertex-ao --impostor --impostor-size 16 --ktx2 --scale 2 --fix'.split(
        ' ',
    );

function garden() {
    const model = plantModel(broadleaf({ cards: 50 }));
    model.object('Pebble', triangle());
    model.object('UCX_Plant', triangle());
    return new Folder({ 'in.glb': model });
}

test('lists the steps of each pass, and writes nothing', () => {
    const folder = garden();
    const [{ plan }] = folder.reports(
        ['bake', 'in.glb', '-o', 'new/out.glb', '--dry-run', '--report', 'page.html', ...EVERYTHING],
        0,
    );
    assert.deepEqual(
        [...new Set(plan.map(({ pass }) => pass))],
        ['scale', 'lod', 'lightmap', 'shade', 'impostor', 'textures', 'optimize'],
    );
    const named = (pass) => [
        ...new Set(plan.filter((step) => step.pass === pass && step.name).map(({ name }) => name)),
    ];
    assert.deepEqual(
        [named('lod'), named('lightmap'), named('shade')],
        [['Plant'], ['Plant', 'Pebble'], ['Plant', 'Pebble']],
    );
    assert.deepEqual(folder.files(), ['in.glb']);
});

test('gives the reasons for skipping that the real bake gives, and needs no output', () => {
    const folder = garden();
    const [dry] = folder.reports(['bake', 'in.glb', '-o', 'out.glb', '--dry-run', ...EVERYTHING], 0);
    const [real] = folder.reports(['bake', 'in.glb', '-o', 'out.glb', ...EVERYTHING], 0);
    const skips = (report) => [...new Set(codes(report).filter((code) => code.endsWith('_SKIPPED')))];
    assert.deepEqual(skips(dry), skips(real));
    assert.deepEqual(diagnostic(dry, 'LOD_SKIPPED'), diagnostic(real, 'LOD_SKIPPED'));
    assert.match(folder.run(['bake', 'in.glb', '--dry-run', '--ktx2']).stdout, /encode 64x64 texels of colour in KTX2/);
});
