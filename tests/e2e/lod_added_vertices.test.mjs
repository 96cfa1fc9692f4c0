// Where a seam has moved, a level adds vertices to level 0's accessors. Level 0 does not draw them.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Mode, modelOf } from './support/builder.mjs';
import { Folder, bake, codes } from './support/command.mjs';
import { EVERY_MESH, facesOf, openEdges, primitivesOf, verticesOf } from './support/levels.mjs';
import { Asset } from './support/reader.mjs';
import { unwelded } from './support/shapes.mjs';
import { bulgeAt, deformingTorus, tipWeightAt, torus } from './support/torus.mjs';

const LOD = ['--lod', '0.08', '--lod-error', '0.1', ...EVERY_MESH];

// The vertices that level 1 draws from level 0's accessors, and that level 0 does not.
function addedVertices(asset) {
    const added = primitivesOf(asset, 'Thing_LOD1').flatMap((level) => {
        const full = primitivesOf(asset, 'Thing_LOD0').find(({ material }) => material === level.material);
        assert.deepEqual(level.attributes, full.attributes);
        const [drawn, own] = [full, level].map((primitive) => new Set(asset.indices(primitive)));
        return verticesOf(asset, level).filter((_, i) => own.has(i) && !drawn.has(i));
    });
    assert.ok(added.length > 0, 'no seam has moved');
    return added;
}

test('level 0 draws what it did, with indices or without', async () => {
    for (const model of [modelOf(torus()), modelOf(unwelded(torus())), deformingTorus()]) {
        for (const options of [[], ['--no-optimize']]) {
            const { asset } = await bake(model, ...LOD, ...options);
            addedVertices(asset);
            const drawn = primitivesOf(asset, 'Thing_LOD0').map((primitive) => asset.drawn(primitive));
            assert.deepEqual(drawn, Asset.of(model).geometry()[0]);
            assert.equal(openEdges(facesOf(asset, 'Thing_LOD1')), 0);
        }
    }
});

test('points over the same accessors do not draw them', async () => {
    const model = modelOf(torus());
    const { primitives } = model.json.meshes[0];
    primitives.push({ attributes: primitives[0].attributes, mode: Mode.POINTS });
    const { asset } = await bake(model, ...LOD);
    for (const name of ['Thing_LOD0', 'Thing_LOD1']) {
        assert.deepEqual(asset.drawn(primitivesOf(asset, name)[1]), Asset.of(model).geometry()[0][1]);
    }
});

test('they have the skin weights and morph offsets of the place that they moved to', async () => {
    const { asset } = await bake(deformingTorus(), ...LOD);
    for (const { POSITION, WEIGHTS_0, morph } of addedVertices(asset)) {
        assert.ok(Math.abs(WEIGHTS_0[1] - tipWeightAt(POSITION)) < 1e-5);
        assert.ok(Math.abs(morph[2] - bulgeAt(POSITION)) < 1e-5);
    }
});

test('they get the occlusion of the place that they moved to', async () => {
    const { asset } = await bake(modelOf(torus()), ...LOD, '--vertex-ao', '--ao-rays', '256');
    const { componentType } = asset.json.accessors[asset.primitive('Thing_LOD0').attributes.COLOR_0];
    const white = { 5121: 255, 5123: 65535, 5126: 1 }[componentType];
    const full = facesOf(asset, 'Thing_LOD0').flat();
    for (const { POSITION, COLOR_0 } of addedVertices(asset)) {
        const [expected] = full.find((vertex) => `${vertex.POSITION}` === `${POSITION}`).COLOR_0;
        assert.ok(Math.abs(COLOR_0[0] - expected) < 0.1 * white, `${COLOR_0[0]} beside ${expected}`);
    }
});

for (const options of [
    [],
    ['--quantize', '--prune', '--merge'],
    ['--vertex-ao'],
    ['--lightmap-uv', '--lightmap-size', '256', '--lightmap-effort', '1'],
]) {
    test(`a check finds nothing new, and a second bake changes nothing, with [${options.join(' ')}]`, async () => {
        const folder = new Folder({ 'in.glb': modelOf(torus()) });
        const findings = (file) => codes(JSON.parse(folder.run(['check', file, '--json']).stdout).files[0]);
        await folder.bake('in.glb', options, 'plain.glb');
        const { asset } = await folder.bake('in.glb', [...LOD, ...options]);
        assert.deepEqual(findings('out.glb'), findings('plain.glb'));
        assert.ok((await folder.bake('out.glb', [...LOD, ...options], 'again.glb')).asset.bytes.equals(asset.bytes));
    });
}
