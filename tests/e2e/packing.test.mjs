// --quantize, --compress, --merge, --resample and --prune together, and with the other passes.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Model, modelOf } from './support/builder.mjs';
import { Folder, REPOSITORY, bake, bakeUnvalidated, diagnostic } from './support/command.mjs';
import { EVERY_MESH } from './support/levels.mjs';
import { gradient, png } from './support/pictures.mjs';
import { Asset } from './support/reader.mjs';
import { turnAboutZ } from './support/rigs.mjs';
import { quad, shuffled, sphere, terrain } from './support/shapes.mjs';
import { validationErrors } from './support/validator.mjs';

const ALL = ['--quantize', '--compress', '--merge', '--resample', '--prune'];
const MESHOPT = 'EXT_meshopt_compression';

function yard() {
    const model = new Model();
    const baseColorTexture = { index: model.texture(png(gradient(8))) };
    const material = model.add('materials', { pbrMetallicRoughness: { baseColorTexture } });
    for (const x of [0, 2])
        model.root({ mesh: model.mesh(`Plot${x}`, terrain(8 + x), { material }), translation: [x, 0, 0] });
    const node = model.object('Gate', sphere(16));
    model.clip('Swing', { node, path: 'rotation' }, [...turnAboutZ(0), ...turnAboutZ(70)], 'VEC4');
    model.mesh('Unused', quad());
    return model;
}

async function assertSound(folder, files) {
    for (const file of files) {
        const asset = Asset.read(folder.path(file));
        assert.deepEqual(await validationErrors(asset), [], file);
        assert.ok(asset.json.extensionsRequired.includes(MESHOPT), file);
    }
    folder.reports(['check', ...files], 0);
}

test('all five combine with levels, a lightmap and KTX2, in every style', async () => {
    for (const style of ['msft', 'names', 'files']) {
        const folder = new Folder({ 'in.glb': yard() });
        const others = [
            '--lod',
            '0.5',
            ...EVERY_MESH,
            '--lod-style',
            style,
            '--lightmap-uv',
            '--lightmap-size',
            '64',
            '--ktx2',
        ];
        const { asset } = await folder.bake('in.glb', [...ALL, ...others]);
        await assertSound(folder, style === 'files' ? ['out.glb', 'out_LOD1.glb'] : ['out.glb']);
        for (const name of ['KHR_mesh_quantization', 'KHR_texture_basisu'])
            assert.ok(asset.json.extensionsRequired.includes(name), name);
        assert.equal(asset.json.meshes.length, style === 'files' ? 2 : 4);
        assert.ok(asset.json.meshes.every(({ primitives }) => 'TEXCOORD_1' in primitives[0].attributes));
        assert.deepEqual(asset.names('animations'), ['Swing']);
    }
});

test("each of a recipe's level files declares how it is stored, and so does an impostor's", async () => {
    const folder = new Folder();
    const recipe = `${REPOSITORY}/examples/recipes/windmill.lua`;
    folder.reports(['build', recipe, '-o', 'out.glb', '--animations', '--lod-style', 'files', '--impostor', ...ALL], 0);
    assert.equal(folder.files().length, 4);
    await assertSound(folder, folder.files());
});

test('compressing a compressed file keeps its filters', async () => {
    const streams = ({ json }) =>
        json.bufferViews
            .flatMap(({ extensions }) => extensions?.[MESHOPT] ?? [])
            .map(({ filter, count }) => `${filter} ${count}`)
            .sort();
    const { asset } = await bake(yard(), ...ALL);
    assert.match(streams(asset).join(), /EXPONENTIAL.*OCTAHEDRAL/);
    for (const options of [ALL, ['--compress']])
        assert.deepEqual(streams((await bake(asset.bytes, ...options)).asset), streams(asset));
});

test("an index into an unknown extension's own list holds on to no accessor, and any other number does", async () => {
    for (const [key, kept] of [
        ['shape', 0],
        ['hull', 1],
    ]) {
        const model = modelOf(shuffled(terrain(6)));
        model.use('ACME_body', 'ACME_shape');
        model.json.extensions = { ACME_shape: { shapes: [{ type: 'box' }] } };
        model.root({ extensions: { ACME_body: { [key]: 0 } } });
        const { asset } = await bake(model, '--quantize');
        assert.equal(asset.json.accessors.length, model.json.accessors.length + kept, key);
    }
});

test('an attribute that is not finite stays floats, with a note', () => {
    const shape = quad();
    shape.TEXCOORD_0[0] = Infinity;
    const { report } = bakeUnvalidated(modelOf(shape), '--quantize');
    assert.match(diagnostic(report, 'QUANTIZE_KEPT').message, /TEXCOORD_0.*not finite/);
});
