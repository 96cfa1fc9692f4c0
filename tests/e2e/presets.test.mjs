// What every preset promises, over generated assets. KILN_SEEDS=FIRST,COUNT tries others.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { randomAsset } from './support/assets.mjs';
import { Folder } from './support/command.mjs';
import { Asset, range } from './support/reader.mjs';
import { validationErrors } from './support/validator.mjs';

const [FIRST, COUNT] = (process.env.KILN_SEEDS ?? '0,11').split(',').map(Number);
const FILES = range(COUNT).map((i) => `${FIRST + i}.glb`);
const folder = new Folder(Object.fromEntries(FILES.map((file) => [`in/${file}`, randomAsset(parseInt(file, 10))])));
const read = (path) => Asset.read(folder.path(path));

const KINDS = ['prop', 'level', 'character', 'hero', 'plant'];
// Small atlases and few rays keep the test quick.
const QUICK = { level: ['--lightmap-size', '256'], plant: ['--impostor-size', '16', '--ao-rays', '4'] };

function bakeFolder(input, output, presets, ...more) {
    const flags = presets.flatMap((preset) => ['--preset', preset, ...(QUICK[preset] ?? [])]);
    folder.reports(['bake', input, '-o', output, ...flags, ...more], 0);
}

const isHinted = ({ name }) => /^UCX_|[-_](col|colonly|navmesh|occ)$/.test(name ?? '');
const namesOf = (objects = []) => objects.map(({ name }) => name).sort();
const meshNodes = ({ json }) => json.nodes.filter(({ mesh }) => mesh !== undefined);
const lightCount = ({ json }) => json.nodes.filter(({ extensions }) => extensions?.KHR_lights_punctual).length;

// What a game looks up in a file.
const handlesOf = (asset) => ({
    hints: namesOf(meshNodes(asset).filter(isHinted)),
    clips: namesOf(asset.json.animations),
    lights: lightCount(asset),
});

test('the generated assets are valid', async () => {
    for (const file of FILES) assert.deepEqual(await validationErrors(read(`in/${file}`)), [], file);
});

for (const presets of [['web'], ...KINDS.flatMap((kind) => [[kind], [kind, 'web']])]) {
    const name = presets.join('+');
    test(`${name} gives valid files that keep their hints, clips and lights, and that it leaves alone`, async () => {
        bakeFolder('in', `${name}/once`, presets);
        bakeFolder(`${name}/once`, `${name}/twice`, presets);
        const changed = [];
        for (const file of FILES) {
            const [before, once, twice] = ['in', `${name}/once`, `${name}/twice`].map((at) => read(`${at}/${file}`));
            assert.deepEqual(await validationErrors(once), [], file);
            assert.deepEqual(handlesOf(once), handlesOf(before), file);
            if (!once.bytes.equals(twice.bytes)) changed.push(file);
        }
        assert.deepEqual(changed, [], 'a second bake changes these');
    });
}

// The validator cannot see into compressed views.
test('what web compresses is valid once it is decoded', async () => {
    for (const kind of KINDS) {
        bakeFolder(`${kind}+web/once`, `${kind}+web/decoded`, [], '--no-optimize');
        for (const file of FILES) {
            assert.deepEqual(await validationErrors(read(`${kind}+web/decoded/${file}`)), [], `${kind}: ${file}`);
        }
    }
});

test('web leaves each named node its mesh and its transform', () => {
    const placesOf = (asset) =>
        meshNodes(asset)
            .filter((node) => node.name)
            .map(({ name, translation = [0, 0, 0], rotation = [0, 0, 0, 1], scale = [1, 1, 1] }) => ({
                name,
                transform: [translation, rotation, scale],
            }));
    for (const file of FILES) assert.deepEqual(placesOf(read(`web/once/${file}`)), placesOf(read(`in/${file}`)), file);
});
