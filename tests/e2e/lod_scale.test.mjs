// The errors and switch points of levels follow the largest scale that a node ever has.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Model } from './support/builder.mjs';
import { bake } from './support/command.mjs';
import { noteOf } from './support/levels.mjs';
import { addSkin } from './support/samples.mjs';
import { skinned, sphere } from './support/shapes.mjs';

const BALL = sphere(24);
const all = (scale) => [scale, scale, scale];

function nested(parentScale, childScale) {
    const model = new Model();
    const child = model.add('nodes', { name: 'Thing', mesh: model.mesh('Thing', BALL), scale: all(childScale) });
    return { model, child, parent: model.root({ name: 'Parent', children: [child], scale: all(parentScale) }) };
}

const scaleClip = (model, node, from, to) =>
    model.clip('Clip', { node, path: 'scale' }, [...all(from), ...all(to)], 'VEC3');

async function figuresOf(model, ...options) {
    const { asset } = await bake(model, '--lod', '0.3', ...options);
    const stem = options.includes('asset') ? 'Asset' : 'Thing';
    const figures = [
        noteOf(asset, `${stem}_LOD1`).error,
        ...asset.named('nodes', `${stem}_LOD0`).extras.MSFT_screencoverage,
    ];
    assert.ok(figures[0] > 0);
    return figures;
}

async function assertAlike(model, still, ...options) {
    const [actual, expected] = [await figuresOf(model, ...options), await figuresOf(still, ...options)];
    expected.forEach((value, i) => assert.ok(Math.abs(actual[i] / value - 1) < 1e-3, `${actual} is not ${expected}`));
}

for (const scope of ['node', 'asset']) {
    for (const rest of [0, 1]) {
        test(`a parent that grows from ${rest} counts at its largest in any clip, in ${scope} scope`, async () => {
            const { model, parent } = nested(rest, 2);
            scaleClip(model, parent, rest, 1.5);
            scaleClip(model, parent, 3, rest);
            await assertAlike(model, nested(3, 2).model, '--lod-scope', scope);
        });
    }
}

test('a child that undoes the growth of its parent keeps its size', async () => {
    const { model, parent, child } = nested(1, 1);
    const [samplers, channels] = [[], []];
    for (const [node, scale] of [
        [parent, 4],
        [child, 0.25],
    ]) {
        const output = model.accessor([...all(1), ...all(scale)], 'VEC3');
        const sampler = samplers.push({ input: model.bounded([0, 1], 'SCALAR'), output, interpolation: 'STEP' }) - 1;
        channels.push({ sampler, target: { node, path: 'scale' } });
    }
    model.add('animations', { samplers, channels });
    await assertAlike(model, nested(1, 1).model);
});

test('a parent and a child that separate clips show count together', async () => {
    const { model, parent, child } = nested(0, 0);
    scaleClip(model, parent, 0, 3);
    scaleClip(model, child, 0, 2);
    await assertAlike(model, nested(3, 2).model);
});

test('a skin whose root joint rests at scale 0 is posed and measured at its size in a clip', async () => {
    const rigged = (scale) => {
        const model = new Model();
        const skin = addSkin(model);
        const [hip] = model.json.skins[skin].joints;
        model.json.nodes[hip].scale = all(scale);
        model.root({ name: 'Thing', mesh: model.mesh('Thing', skinned(BALL)), skin });
        return { model, hip };
    };
    const { model, hip } = rigged(0);
    scaleClip(model, hip, 0, 4);
    await assertAlike(model, rigged(4).model);
});
