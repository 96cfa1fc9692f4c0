// The example recipes, which the README shows.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import validator from 'gltf-validator';
import { Folder, REPOSITORY } from './support/command.mjs';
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
