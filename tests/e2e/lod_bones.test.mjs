// --lod-bones.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Mode, Model } from './support/builder.mjs';
import { Folder, bake } from './support/command.mjs';
import { EVERY_MESH, facesOf, joined, placed, primitivesOf, verticesOf } from './support/levels.mjs';
import { Asset, range } from './support/reader.mjs';
import { addRig, addTurn, influencesOf, poser } from './support/rigs.mjs';
import { seededRandom, sphere } from './support/shapes.mjs';

const BONES = ['--lod', '0.6,0.3', '--lod-error', '0.2', '--lod-bones', ...EVERY_MESH];

// Paths such as "Hips/Spine" name joints from a root down. A joint is half a metre from its parent.
function jointsAlong(paths) {
    const joints = new Map();
    for (const path of paths) {
        path.split('/').forEach((name, depth, names) => {
            const parent = names[depth - 1];
            const at = [0.5 * Math.cos(joints.size), 0.5 * Math.sin(joints.size), 0];
            if (!joints.has(name)) {
                joints.set(name, { name, parent, at: at.map((value, i) => value + (joints.get(parent)?.at[i] ?? 0)) });
            }
        });
    }
    return [...joints.values()];
}

// A ball around each joint, by default so large that only a name can make the joint fold.
function figure(joints) {
    const balls = joints.map(({ at, radius = 0.5 }, joint) => {
        const vertices = range(sphere(6).POSITION.length / 3);
        const JOINTS_0 = vertices.flatMap(() => [joint, 0, 0, 0]);
        return { ...placed(sphere(6), radius, at), JOINTS_0, WEIGHTS_0: vertices.flatMap(() => [1, 0, 0, 0]) };
    });
    const shape = joined(balls);
    return rigged({ ...shape, JOINTS_0: Uint8Array.from(shape.JOINTS_0) }, joints);
}

function rigged(shape, joints) {
    const model = new Model();
    const node = model.object('Thing', shape);
    model.json.nodes[node].skin = addRig(model, joints);
    return model;
}

const jointNames = (asset, node) =>
    asset.json.skins[asset.named('nodes', node).skin].joints.map((joint) => asset.json.nodes[joint].name);

// Joints that should fold are marked with a minus.
const RIGS = {
    Mixamo: [
        'Hips/Spine/Head/-HeadTop_End',
        'Spine/LeftForeArm/LeftHand/-LeftHandThumb1/-LeftHandThumb2',
        ...['Index', 'Middle', 'Ring', 'Pinky'].map((finger) => `LeftHand/-LeftHand${finger}1`),
        'Hips/LeftFoot/-LeftToeBase/-LeftToe_End',
        'LeftForeArm/-LeftForeArmRoll',
    ].map((path) => path.replace(/\w+/g, 'mixamorig:$&')),
    Unreal: [
        'pelvis/spine_01/upperarm_l/lowerarm_l/hand_l/-index_metacarpal_l/-index_01_l',
        ...['thumb', 'middle', 'ring', 'pinky'].map((finger) => `hand_l/-${finger}_01_l`),
        'upperarm_l/-upperarm_twist_01_l',
        'pelvis/calf_r/foot_r/-ball_r',
    ],
    Unity: [
        'Hips/Chest/LeftLowerArm/LeftHand/-LeftIndexProximal/-LeftIndexDistal',
        'LeftHand/-Left Little Intermediate',
        'LeftHand/-Left Thumb Proximal',
        'Hips/RightFoot/-RightToes',
    ],
    Rigify: [
        'DEF-spine/DEF-spine.001/DEF-upper_arm.L/-DEF-upper_arm.L.001/DEF-hand.L/-DEF-palm.01.L/-DEF-f_index.01.L',
        'DEF-hand.L/-DEF-f_ring.02.L',
        'DEF-hand.L/-DEF-thumb.01.L',
        'DEF-spine/DEF-foot.R/-DEF-toe.R',
    ],
    'look-alike': [
        ...['Spring', 'Controller', 'Steering', 'SpineMiddle', 'Bend', 'NoseRing', 'Tiptoe'].map(
            (name) => `Root/${name}`,
        ),
        'Root/Finger:Arm',
        'Root/Twist|Leg',
        'Root/-Armature|Finger01',
    ],
    sideless: ['Base/Mid/Top', 'Base/Ball', 'Base/Ring', 'Base/Bone_Middle/Bone_Upper', 'Base/-Thumb'],
};
for (const [kind, paths] of Object.entries(RIGS)) {
    test(`${kind} names say which joints fold`, async () => {
        const joints = jointsAlong(paths.map((path) => path.replace(/(^|\/)-/g, '$1')));
        const all = joints.map(({ name }) => name);
        const kept = all.filter((name) => !paths.some((path) => path.split('/').includes(`-${name}`)));
        const { asset, report } = await bake(figure(joints), ...BONES);
        assert.deepEqual(jointNames(asset, 'Thing_LOD2'), kept);
        assert.deepEqual([jointNames(asset, 'Thing_LOD0'), jointNames(asset, 'Thing_LOD1')], [all, all]);
        assert.deepEqual(report.skins, [{ skin: 0, name: 'Rig', jointsBefore: all.length, jointsAfter: kept.length }]);
    });
}

test('where names say nothing, joints that move little fold', async () => {
    const joints = jointsAlong(['b0/b1/b2', 'b0/b3', 'b0/b4']);
    for (const small of [2, 4]) joints[small].radius = 0.02;
    const model = figure(joints);
    model.clip('Slide', { node: 5, path: 'translation' }, [...joints[4].at, 0, 0, 2], 'VEC3');
    assert.deepEqual(jointNames((await bake(model, ...BONES)).asset, 'Thing_LOD2'), ['b0', 'b1', 'b3', 'b4']);
});

const HAND = jointsAlong(['Hips/Arm/ArmTwist/Hand/Thumb1/Thumb2', 'Hand/rig:Finger1/rig:Finger2', 'Hips/Leg']);

test('--lod-bones-keep protects joints, with or without their prefix', async () => {
    const { asset } = await bake(figure(HAND), ...BONES, '--lod-bones-keep', '*Twist', '--lod-bones-keep', 'Finger2');
    assert.deepEqual(jointNames(asset, 'Thing_LOD2'), ['Hips', 'Arm', 'ArmTwist', 'Hand', 'rig:Finger2', 'Leg']);
});

function assertFollows(full, fullName, far, farName, moved = 0) {
    const [placeFull, placeFar] = [poser(full, fullName), poser(far, farName)];
    const originals = verticesOf(full, full.primitive(fullName));
    const vertices = primitivesOf(far, farName).flatMap((primitive) => verticesOf(far, primitive));
    assert.deepEqual(jointNames(far, farName), ['Hips', 'Arm', 'Hand', 'Leg']);
    for (const vertex of vertices) {
        // A level file's vertices are moved a little, and keep the weights of those that they were.
        const { POSITION } = vertex;
        const isNear = (original) => Math.hypot(...POSITION.map((value, i) => value - original.POSITION[i])) <= moved;
        const follows = (original) => placeFar(vertex).distanceTo(placeFull({ ...original, POSITION })) < 1e-5;
        assert.ok(originals.filter(isNear).some(follows));
    }
}

function waving() {
    const model = figure(HAND);
    Object.entries({ Hips: 20, Arm: 70, Hand: -50, Leg: 40 }).forEach(([joint, turn]) => addTurn(model, joint, turn));
    return model;
}

test('the far level follows the clips, its points and lines included', async () => {
    const model = waving();
    const { primitives } = model.json.meshes[0];
    const indices = model.accessor(Uint16Array.from([0, 100, 300, 500]), 'SCALAR');
    primitives.push({ ...primitives[0], indices, mode: Mode.LINE_STRIP });
    primitives.push({ attributes: primitives[0].attributes, mode: Mode.POINTS });
    const { asset } = await bake(model, ...BONES);
    assertFollows(asset, 'Thing_LOD0', asset, 'Thing_LOD2');
    const pointsOf = (primitive) => {
        const positions = asset.elements(primitive.attributes.POSITION);
        return [primitive.mode, asset.indices(primitive).map((index) => positions[index])];
    };
    const [full, far] = ['Thing_LOD0', 'Thing_LOD2'].map((name) => primitivesOf(asset, name).slice(1).map(pointsOf));
    assert.deepEqual(far, full);
});

test('the last file of the files style has only the smaller skin, and follows the clips', async () => {
    const folder = new Folder({ 'in.glb': waving() });
    const { asset } = await folder.bake('in.glb', [...BONES, '--lod-style', 'files']);
    const far = Asset.read(folder.path('out_LOD2.glb'));
    assert.deepEqual([asset.json.skins.length, far.json.skins.length], [1, 1]);
    assertFollows(asset, 'Thing', far, 'Thing', 0.25);
});

// Eight influences on each vertex of a ball, as whole steps that sum to `full`.
function densely(Type, full) {
    const random = seededRandom(5);
    const ball = sphere(12);
    const rows = range(ball.POSITION.length / 3).map(() => {
        const steps = range(7).map(() => 1 + random(Math.floor(full / 8)));
        const first = random(HAND.length);
        steps.push(full - steps.reduce((sum, step) => sum + step));
        return { joints: range(8).map((i) => (first + i) % HAND.length), steps: steps.sort((a, b) => b - a) };
    });
    const shape = { ...ball };
    for (const set of [0, 1]) {
        const pick = (key) => rows.flatMap((row) => row[key].slice(4 * set, 4 * set + 4));
        shape[`JOINTS_${set}`] = Uint8Array.from(pick('joints'));
        shape[`WEIGHTS_${set}`] = Type.from(pick('steps'), (step) => (Type === Float32Array ? step / full : step));
    }
    const model = rigged(shape, HAND);
    const { WEIGHTS_0, WEIGHTS_1 } = model.json.meshes[0].primitives[0].attributes;
    for (const index of Type === Float32Array ? [] : [WEIGHTS_0, WEIGHTS_1])
        model.json.accessors[index].normalized = true;
    return model;
}

for (const [Type, steps, one] of [
    [Uint8Array, 255, 255],
    [Uint16Array, 65535, 65535],
    [Float32Array, 1024, 1],
]) {
    for (const keep of [[], ['Thumb1', 'ArmTwist']]) {
        test(`${Type.name} weights of two sets fold to ${4 + keep.length} joints, sorted, summing to one`, async () => {
            const options = ['--lod-no-poses', ...keep.flatMap((name) => ['--lod-bones-keep', name])];
            const { asset } = await bake(densely(Type, steps), ...BONES, ...options);
            const kept = jointNames(asset, 'Thing_LOD2');
            const replacement = ({ name, parent }) =>
                kept.includes(name) ? kept.indexOf(name) : replacement(HAND.find((joint) => joint.name === parent));
            const originals = new Map(
                facesOf(asset, 'Thing_LOD0')
                    .flat()
                    .map((v) => [`${v.POSITION}`, v]),
            );
            assert.equal(kept.length, 4 + keep.length);
            for (const vertex of verticesOf(asset, asset.primitive('Thing_LOD2'))) {
                const slots = influencesOf(vertex);
                const weights = slots.map(({ weight }) => weight);
                assert.equal(slots.length, keep.length ? 8 : 4);
                assert.equal(
                    weights.reduce((sum, weight) => sum + weight),
                    one,
                );
                assert.deepEqual(
                    weights,
                    [...weights].sort((a, b) => b - a),
                );
                const expected = kept.map(() => 0);
                for (const { joint, weight } of influencesOf(originals.get(`${vertex.POSITION}`))) {
                    expected[replacement(HAND[joint])] += weight;
                }
                for (const { joint, weight } of slots.filter((slot) => slot.weight > 0)) {
                    assert.ok(Math.abs(weight - expected[joint]) <= one / steps, `${weight} for ${expected[joint]}`);
                }
            }
        });
    }
}

test('a rig with nothing to fold keeps one skin and shared vertices', async () => {
    const { asset } = await bake(figure(jointsAlong(['Hips/Spine/Head'])), ...BONES);
    assert.equal(asset.json.skins.length, 1);
    assert.deepEqual(asset.primitive('Thing_LOD2').attributes, asset.primitive('Thing_LOD0').attributes);
});
