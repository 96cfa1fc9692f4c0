// The example recipes, which the README shows, and the example game.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import validator from 'gltf-validator';
import { Folder, KILN, REPOSITORY } from './support/command.mjs';
import { Asset } from './support/reader.mjs';

const SHOWN = {
    lamp: ({ extensionsUsed }) =>
        ['KHR_lights_punctual', 'KHR_materials_emissive_strength'].every((name) => extensionsUsed.includes(name)),
    windmill: ({ nodes, animations }) =>
        animations.at(-1).name === 'run' && nodes.some(({ extensions }) => extensions?.MSFT_lod?.ids.length === 2),
    house: ({ images }) => images.length === 3,
    tree: ({ materials }) => materials.some(({ alphaMode }) => alphaMode === 'MASK'),
};

for (const [name, showsItsFeature] of Object.entries(SHOWN)) {
    test(`the ${name} builds without a warning from kiln or the validator`, async () => {
        const folder = new Folder();
        const recipe = join(REPOSITORY, 'examples/recipes', `${name}.lua`);
        const [report] = folder.reports(['build', recipe, '-o', 'out.glb', '--animations'], 0);
        assert.deepEqual(
            report.diagnostics.filter(({ severity }) => severity !== 'note'),
            [],
        );
        const { issues } = await validator.validateBytes(new Uint8Array(folder.read('out.glb')));
        assert.deepEqual(
            issues.messages.filter(({ severity }) => severity <= 1),
            [],
        );
        assert.ok(showsItsFeature(Asset.read(folder.path('out.glb')).json));
    });
}

test('the skirmish runs on the lamp, through a fight, a level, a save and a load', () => {
    const folder = new Folder();
    folder.reports(['build', join(REPOSITORY, 'examples/recipes/lamp.lua'), '-o', 'lamp.glb', '--sheet', 'none'], 0);
    const game = join(dirname(KILN), 'kiln-skirmish');
    const story = execFileSync(game, ['lamp.glb', 'save.json'], { cwd: folder.path(), encoding: 'utf8' });
    // The cable's socket is 0.22 + 3.6 + 0.2 m up; three bites cost 9 of 30 health, and a point adds 5.
    assert.match(
        story,
        /turns 90 degrees.*4 sockets, at 4\.02 m[^]*for 12[^]*for 12[^]*for 6[^]*level 2, with 26 of 35/,
    );
    assert.equal(JSON.parse(folder.read('save.json')).entities.length, 2);
});
