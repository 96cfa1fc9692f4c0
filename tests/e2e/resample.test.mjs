// --resample, and clips under --quantize, judged by where three.js puts joints and vertices.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { AnimationMixer, LoopOnce, Quaternion, Vector3 } from 'three';
import { MeshoptDecoder } from 'three/addons/libs/meshopt_decoder.module.js';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { Model } from './support/builder.mjs';
import { Folder, bake, bakeUnvalidated, diagnostic } from './support/command.mjs';
import { Asset, range } from './support/reader.mjs';
import { turnAboutZ } from './support/rigs.mjs';

const TRIANGLE = { POSITION: [0, 0, 0, 1, 0, 0, 0, 1, 0] };
const TYPES = { translation: 'VEC3', rotation: 'VEC4', scale: 'VEC3', weights: 'SCALAR' };
const frames = (count) => range(count + 1).map((i) => i / count);

// Each track is [node, path, its value at a time, the sampler's other properties].
function addClip(model, times, tracks) {
    const input = model.bounded(times, 'SCALAR');
    const samplers = tracks.map(([, path, value, rest]) => ({
        input,
        output: model.accessor(times.flatMap(value), TYPES[path]),
        ...rest,
    }));
    const channels = tracks.map(([node, path], sampler) => ({ sampler, target: { node, path } }));
    return model.json.animations[model.add('animations', { samplers, channels })];
}

function things(count) {
    const model = new Model();
    model.json.animations = [];
    for (const i of range(count)) model.object(`Thing${i}`, TRIANGLE);
    return model;
}

const timesOf = (asset, clip) => {
    const { channels, samplers } = asset.json.animations[clip];
    return channels.map(({ sampler }) => asset.values(samplers[sampler].input));
};

// A tree of scaled joints under a scaled root, with a long rigid part, and a skinned part that morphs.
function randomRig(seed) {
    const random = () => (seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32;
    const vector = (size) => range(3).map(() => (random() - 0.5) * size);
    const wave = (size) => {
        const [pace, phase] = [1 + 5 * random(), 6 * random()];
        return (time) => size * Math.sin(pace * time + phase);
    };
    const model = things(0);
    const { json } = model;
    const joints = [model.root({ name: 'Joint0', scale: [3, 3, 3] })];
    for (const i of range(7)) {
        joints.push(model.add('nodes', { name: `Joint${i + 1}`, translation: vector(1) }));
        (json.nodes[random() < 0.8 ? i : i >> 1].children ??= []).push(i + 1);
    }
    json.nodes[7].mesh = model.mesh('Lance', { POSITION: range(3).flatMap(() => vector(6)) });
    const body = {
        POSITION: range(6).flatMap(() => vector(3)),
        JOINTS_0: Uint8Array.from(range(6).flatMap((i) => [i, i + 2, 0, 0])),
        WEIGHTS_0: range(6).flatMap(() => [0.75, 0.25, 0, 0]),
    };
    const targets = [
        {
            POSITION: model.bounded(
                range(6).flatMap(() => vector(0.1)),
                'VEC3',
            ),
        },
    ];
    const skin = model.add('skins', { joints });
    const skinned = model.root({ name: 'Body', mesh: model.mesh('Body', body, { targets }), skin });
    for (const interpolation of ['LINEAR', 'STEP']) {
        const tracks = joints.flatMap((node) => {
            const [angle, slide, swell] = [wave(0.6), wave(0.1), wave(0.1)];
            const axis = new Vector3(...vector(1)).normalize();
            const turn = (time) => {
                const sign = random() < 0.2 ? -1 : 1;
                const rotation = new Quaternion().setFromAxisAngle(axis, angle(time));
                return rotation.toArray().map((value) => value * sign);
            };
            return [
                [node, 'rotation', turn],
                [node, 'translation', (time) => [slide(time), 0.4, 0], { interpolation }],
                [node, 'scale', (time) => Array(3).fill((node ? 1 : 3) + (node % 3 ? 0 : swell(time)))],
            ];
        });
        addClip(model, frames(240), [...tracks, [skinned, 'weights', (time) => [time * time]]]);
    }
    return model;
}

// Every joint and vertex, at each key and between them, in each clip.
async function trace({ bytes }) {
    const loader = new GLTFLoader().setMeshoptDecoder(MeshoptDecoder);
    const { scene, animations } = await loader.parseAsync(new Uint8Array(bytes).buffer, '');
    const mixer = new AnimationMixer(scene);
    const points = [];
    for (const clip of animations) {
        mixer.stopAllAction().clipAction(clip).setLoop(LoopOnce).play();
        for (const step of range(480)) {
            mixer.update(step ? 1 / 480 : 1e-5);
            scene.updateMatrixWorld(true);
            scene.traverse((object) => {
                if (object.isBone) points.push(new Vector3().setFromMatrixPosition(object.matrixWorld));
                for (const i of range(object.geometry?.attributes.position.count ?? 0))
                    points.push(object.getVertexPosition(i, new Vector3()).applyMatrix4(object.matrixWorld));
            });
        }
    }
    return points;
}

async function drift(model, asset) {
    const [before, after] = [await trace(Asset.of(model)), await trace(asset)];
    assert.equal(after.length, before.length);
    return before.reduce((most, point, i) => Math.max(most, point.distanceTo(after[i])), 0);
}

for (const [seed, tolerance] of [
    [1, 0.02],
    [2, 0.2],
    [3, undefined],
]) {
    test(`random rig ${seed} stays within the reported bound, and that within the tolerance`, async () => {
        const model = randomRig(seed);
        const flags = tolerance ? ['--resample-error', `${tolerance}`] : [];
        const { asset, report } = await bake(model, '--resample', '--no-optimize', ...flags);
        const { error, keysBefore, keysAfter } = report.resample;
        const moved = await drift(model, asset);
        assert.ok(moved > error / 30 && moved <= error, `${moved} against ${error}`);
        assert.ok(error <= (tolerance ?? report.resample.tolerance));
        assert.ok(keysAfter < keysBefore * 0.7, `${keysAfter} of ${keysBefore} keys`);
    });
}

test('quantised clips stay within the reported bound, packed or not', async () => {
    const model = randomRig(4);
    for (const [limit, ...flags] of [[0.05], [0.05, '--compress'], [0.001, '--compress']]) {
        const options = ['--quantize', '--quantize-error', `${limit}`, '--no-optimize', '--skip', 'Body', ...flags];
        const { asset, report } = bakeUnvalidated(model, ...options);
        const { error, quantized } = report.quantizedClips;
        // The meshes are rounded too, by as much again.
        const moved = await drift(model, asset);
        assert.ok(moved > 0 && moved <= error + limit && error <= limit, `${moved} against ${error}`);
        assert.equal(quantized, flags.length ? 48 : 16);
        assert.equal(
            asset.json.accessors[asset.json.animations[0].samplers[0].output].componentType,
            limit > 0.01 ? 5122 : 5126,
        );
    }
});

test('morph weights become integers where they fit', async () => {
    const model = things(0);
    const targets = [{ POSITION: model.bounded([0, 0, 0.1, 0, 0, 0, 0, 0, 0], 'VEC3') }];
    const tracks = [1, -1, 2].map((end) => [
        model.object(`To${end}`, TRIANGLE, { targets }),
        'weights',
        (t) => [t * end],
    ]);
    addClip(model, frames(3), tracks);
    const { asset } = await bake(model, '--quantize', '--weight-bits', '8');
    const outputs = asset.json.animations[0].samplers.map(({ output }) => output);
    assert.deepEqual(
        outputs.map((output) => asset.values(output).at(-1)),
        [255, -32767, 2],
    );
});

test('a track goes only if it rests in every clip, and clips keep their length', async () => {
    const model = things(3);
    const rest = () => [0, 0, 0];
    addClip(model, frames(30), [
        [0, 'translation', (t) => [t, 0, 0]],
        [1, 'translation', rest],
        [2, 'translation', rest],
    ]);
    addClip(model, frames(30), [
        [0, 'translation', rest],
        [1, 'translation', rest],
        [2, 'translation', () => [1, 0, 0]],
    ]);
    addClip(
        model,
        [0.5, 1, 2],
        [
            [1, 'translation', rest],
            [1, 'rotation', () => [0, 0, 0, -1]],
        ],
    );
    const { asset, report } = await bake(model, '--resample');
    const nodes = asset.json.animations.map(({ channels }) => channels.map(({ target }) => target.node));
    assert.deepEqual(nodes, [[0, 2], [0, 2], [1]]);
    assert.deepEqual(
        range(3).map((clip) => timesOf(asset, clip)),
        [[[0, 1], [0]], [[0, 1], [0]], [[0.5, 2]]],
    );
    assert.match(diagnostic(report, 'TRACKS_REMOVED').message, /3 tracks/);
});

test('a whole turn keeps its way round, and a spline is still only if its tangents are', async () => {
    const model = things(3);
    const spline = (slope) => () => [slope, 0, 0, 1, 2, 3, slope, 0, 0];
    const cubic = { interpolation: 'CUBICSPLINE' };
    addClip(model, frames(64), [
        [0, 'rotation', (t) => turnAboutZ(360 * t)],
        [1, 'translation', spline(0), cubic],
        [2, 'translation', spline(5), cubic],
    ]);
    const { asset } = await bake(model, '--resample', '--no-optimize');
    assert.deepEqual(
        timesOf(asset, 0).map(({ length }) => length),
        [5, 1, 65],
    );
    assert.ok((await drift(model, asset)) < 1e-5);
});

test('a shared sampler is thinned for each channel, and equal ones are stored once', async () => {
    const model = things(3);
    const wobble = (t) => [t, 0.01 * Math.sin(40 * t), 0];
    const { channels } = addClip(
        model,
        frames(100),
        range(2).map((node) => [node, 'translation', wobble]),
    );
    channels.push({ sampler: 0, target: { node: 2, path: 'translation' } });
    const { asset } = await bake(model, '--resample', '--resample-error', '0.05', '--skip', 'Thing2');
    assert.deepEqual(
        timesOf(asset, 0).map(({ length }) => length),
        [2, 2, 101],
    );
    assert.equal(asset.json.animations[0].samplers.length, 2);
});

test('a few spare keys do not pay for another list of times', async () => {
    const model = things(2);
    const zigzag = (flat) => (_, i) => [i < flat ? 0 : i % 2, 0, 0];
    addClip(model, frames(20), [
        [0, 'translation', zigzag(0)],
        [1, 'translation', zigzag(4)],
    ]);
    const { asset } = await bake(model, '--resample');
    assert.equal(new Set(asset.json.animations[0].samplers.map(({ input }) => input)).size, 1);
});

test('pointers to a transform are thinned, and others are left alone', async () => {
    const model = things(1);
    model.use('KHR_animation_pointer');
    model.add('materials', { emissiveFactor: [1, 0, 0] });
    const { channels } = addClip(
        model,
        frames(30),
        range(2).map(() => [0, 'translation', (t) => [t, 0, 0]]),
    );
    ['/nodes/0/translation', '/materials/0/emissiveFactor'].forEach((pointer, i) => {
        channels[i].target = { path: 'pointer', extensions: { KHR_animation_pointer: { pointer } } };
    });
    const { asset } = await bake(model, '--resample');
    assert.deepEqual(
        timesOf(asset, 0).map(({ length }) => length),
        [2, 31],
    );
});

test('a second bake changes no key, nor does the number of threads', async () => {
    const folder = new Folder({ 'in.glb': randomRig(5) });
    const once = await folder.bake('in.glb', ['--resample'], 'once.glb');
    const alone = await folder.bake('in.glb', ['--resample', '--jobs', '1']);
    const twice = await folder.bake('once.glb', ['--resample']);
    assert.ok(alone.asset.bytes.equals(once.asset.bytes));
    assert.deepEqual(timesOf(twice.asset, 0), timesOf(once.asset, 0));
    const [{ plan }] = folder.reports(['bake', 'in.glb', '-o', 'dry.glb', '--resample', '--dry-run'], 0);
    assert.ok(plan.some(({ pass }) => pass === 'resample'));
});

test('bad keys and unknown extensions are noted and left alone', () => {
    for (const [cause, middle] of [
        [/not valid/, NaN],
        [/unknown extension/, 0],
    ]) {
        const model = things(1);
        if (middle === 0) model.use('ACME_events');
        addClip(model, frames(30), [[0, 'translation', (_, i) => [i === 9 ? middle : 0, 0, 0]]]);
        const { asset, report } = bakeUnvalidated(model, '--resample');
        assert.match(diagnostic(report, 'CLIPS_SKIPPED').message, cause);
        assert.equal(timesOf(asset, 0)[0].length, 31);
    }
});
