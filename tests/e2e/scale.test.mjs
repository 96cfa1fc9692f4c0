// --scale, judged by what three.js makes of the file.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { AnimationMixer, Matrix4, Vector3 } from 'three';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { Model, modelOf } from './support/builder.mjs';
import { bake, diagnostic, refuse } from './support/command.mjs';
import { EVERY_MESH } from './support/levels.mjs';
import { assertNear } from './support/pictures.mjs';
import { addRig, addTurn } from './support/rigs.mjs';
import { Asset, range } from './support/reader.mjs';
import { skinned, sphere, terrain } from './support/shapes.mjs';

const SCALE = ['--scale', '0.01', '--no-optimize'];

// Every vertex in the world, with all clips playing.
async function posedPoints({ bytes }, time) {
    const { scene, animations } = await new GLTFLoader().parseAsync(new Uint8Array(bytes).buffer, '');
    const mixer = new AnimationMixer(scene);
    for (const clip of animations) mixer.clipAction(clip).play();
    mixer.update(time);
    scene.updateMatrixWorld(true);
    const points = [];
    scene.traverse((object) => {
        for (const instance of range(object.isInstancedMesh ? object.count : Number(object.isMesh ?? 0))) {
            const own = new Matrix4();
            if (object.isInstancedMesh) object.getMatrixAt(instance, own);
            for (const i of range(object.geometry.attributes.position.count)) {
                points.push(
                    ...object.getVertexPosition(i, new Vector3()).applyMatrix4(own).applyMatrix4(object.matrixWorld),
                );
            }
        }
    });
    return points;
}

test('every posed vertex moves by the factor: matrices, skins, sparse morphs, instances, quantised positions and clips', async () => {
    const model = new Model();
    model.require('KHR_mesh_quantization');
    model.use('EXT_mesh_gpu_instancing');
    const skin = addRig(model, [
        { name: 'Hip', at: [0, 1, 0] },
        { name: 'Knee', at: [1, 2, 0], parent: 'Hip' },
    ]);
    model.root({ mesh: model.mesh('Body', skinned(terrain(2))), skin });
    addTurn(model, 'Knee', 70);
    const offsets = model.add('accessors', {
        componentType: 5126,
        count: 9,
        type: 'VEC3',
        min: [0, 0, 0],
        max: [1, 2, 3],
        sparse: model.sparse([4], [1, 2, 3]),
    });
    const morphed = model.add('nodes', {
        mesh: model.mesh('Face', terrain(2), { targets: [{ POSITION: offsets }] }),
        weights: [0.5],
        translation: [3, 4, 5],
    });
    model.root({ children: [morphed], matrix: [0, 2, 0, 0, -2, 0, 0, 0, 0, 0, 2, 0, 7, 8, 9, 1] });
    const TRANSLATION = model.accessor([1, 0, 0, 0, 5, 0], 'VEC3');
    const POSITION = model.accessor(Int16Array.of(0, 0, 0, 0, 90, 0, 0, 0, 0, 70, 0, 0), 'VEC3', {
        count: 3,
        min: [0, 0, 0],
        max: [90, 70, 0],
    });
    model.json.bufferViews.at(-1).byteStride = 8;
    const mesh = model.add('meshes', { primitives: [{ attributes: { POSITION } }] });
    const instanced = model.root({ mesh, extensions: { EXT_mesh_gpu_instancing: { attributes: { TRANSLATION } } } });
    // One track drives a length and a ratio.
    model.clip('Both', { node: instanced, path: 'translation' }, [1, 1, 1, 2, 3, 4], 'VEC3');
    model.json.animations.at(-1).channels.push({ sampler: 0, target: { node: instanced, path: 'scale' } });

    const { asset } = await bake(model, ...SCALE);
    for (const time of [0, 0.7]) {
        const expected = (await posedPoints(Asset.of(model), time)).map((value) => value / 100);
        assert.equal(expected.length, 3 * (9 + 9 + 6));
        assertNear(await posedPoints(asset, time), expected, 1e-5, 'the pose');
    }
    assert.equal(asset.json.accessors[asset.named('meshes', 'Face').primitives[0].targets[0].POSITION].sparse.count, 1);
});

test('cameras, lights and volumes follow, and so do the clips that point at them', async () => {
    const model = new Model();
    model.use('KHR_lights_punctual', 'KHR_materials_volume', 'KHR_animation_pointer');
    model.add('cameras', { type: 'perspective', perspective: { yfov: 1, znear: 100, zfar: 5000 } });
    model.add('cameras', { type: 'orthographic', orthographic: { xmag: 200, ymag: 100, znear: 0, zfar: 400 } });
    model.add('materials', { extensions: { KHR_materials_volume: { thicknessFactor: 50, attenuationDistance: 200 } } });
    model.json.extensions = {
        KHR_lights_punctual: {
            lights: [
                { type: 'point', range: 800, intensity: 20000 },
                { type: 'directional', intensity: 3 },
            ],
        },
    };
    const pointers = [
        '/cameras/0/perspective/zfar',
        '/cameras/0/perspective/yfov',
        ...[0, 1].map((i) => `/extensions/KHR_lights_punctual/lights/${i}/intensity`),
    ];
    for (const pointer of pointers)
        model.clip(pointer, { path: 'pointer', extensions: { KHR_animation_pointer: { pointer } } }, [1, 2], 'SCALAR');
    const { asset } = await bake(model, ...SCALE);
    const { cameras, materials, extensions, animations } = asset.json;
    assert.deepEqual(
        cameras.map((camera) => camera[camera.type]),
        [
            { yfov: 1, znear: 1, zfar: 50 },
            { xmag: 2, ymag: 1, znear: 0, zfar: 4 },
        ],
    );
    assert.deepEqual(materials[0].extensions.KHR_materials_volume, { thicknessFactor: 0.5, attenuationDistance: 2 });
    assert.deepEqual(extensions.KHR_lights_punctual.lights, [
        { type: 'point', range: 8, intensity: 2 },
        { type: 'directional', intensity: 3 },
    ]);
    assertNear(
        animations.map(({ samplers }) => asset.values(samplers[0].output)[0]),
        [0.01, 1, 0.0001, 1],
        1e-8,
    );
});

test("kiln's own records stay in metres", async () => {
    const before = (
        await bake(
            modelOf(sphere(16)),
            '--lod',
            '0.5',
            ...EVERY_MESH,
            '--lightmap-uv',
            '--impostor',
            'strip',
            '--impostor-size',
            '16',
        )
    ).asset;
    const after = (await bake(before.bytes, '--scale', '4')).asset;
    const figures = ({ json }) => [
        json.nodes.find((node) => node.extras?.kiln?.lod?.level === 1).extras.kiln.lod.error,
        json.meshes.at(-1).extras.kiln.impostor.side,
        1 / json.extras.kiln.lightmap.texelsPerMetre,
    ];
    assertNear(
        figures(after),
        figures(before).map((value) => 4 * value),
        1e-9,
    );
});

test('lengths that kiln cannot reach, or that would overflow, are reported', async () => {
    const model = modelOf(terrain(2));
    refuse(model, 'SCALE_OVERFLOWS', '--scale', '1e39');
    assert.match(refuse(model, 'SCALE_OVERFLOWS', '--scale', '1e-60').message, /too small/);
    model.use('ACME_physics');
    model.json.nodes[0].extensions = { ACME_physics: { radius: 2 } };
    assert.match(diagnostic((await bake(model, ...SCALE)).report, 'SCALE_INCOMPLETE').message, /ACME_physics/);
});

test('a length that overflows a double is named', () => {
    const model = modelOf(terrain(2));
    const perspective = { yfov: 1, znear: 0.1, zfar: 1.7e308 };
    model.json.nodes[0].camera = model.add('cameras', { type: 'perspective', perspective });
    const { pointer, message } = refuse(model, 'SCALE_OVERFLOWS', '--scale', '100');
    assert.equal(pointer, '/cameras/0');
    assert.match(message, /zfar is too large/);
});

// Each is a function of the factor. Halving is exact, so the results compare as equal.
const joints = (f) => [
    {
        limits: [
            { linearAxes: [0], min: -2 * f, max: 3 * f, stiffness: 8 },
            { angularAxes: [1], min: -1, max: 1, stiffness: 8 * f * f },
        ],
        drives: [
            { type: 'linear', mode: 'force', axis: 0, positionTarget: 2 * f, maxForce: 6 * f, damping: 4 },
            { type: 'angular', mode: 'force', axis: 0, positionTarget: 2, maxForce: 8 * f * f, damping: 4 * f * f },
            { type: 'angular', mode: 'acceleration', axis: 0, velocityTarget: 2, damping: 4 },
        ],
    },
];
const motion = (f) => ({
    mass: 5,
    centerOfMass: [0, 2 * f, 0],
    inertiaDiagonal: [4 * f * f, 4 * f * f, 8 * f * f],
    linearVelocity: [2 * f, 0, 0],
    angularVelocity: [0, 2, 0],
});
const stage = (type, f) => ({ name: type, type, minimumValue: -8 * f, maximumValue: 8 * f, initialValue: 2 * f });
const extended = (f) => ({
    root: {
        CESIUM_RTC: { center: [1000 * f, 0, 0] },
        AGI_articulations: { articulations: [{ name: 'A', stages: [stage('xTranslate', f), stage('xRotate', 1)] }] },
        EXT_lights_ies: { lights: [{ uri: 'data:application/x-ies-lm-63;base64,SUVTTkE=' }] },
        KHR_implicit_shapes: { shapes: [{ type: 'plane', plane: { sizeX: 4 * f } }] },
        KHR_physics_rigid_bodies: { physicsJoints: joints(f) },
        OMI_physics_joint: { physicsJoints: joints(f) },
        OMI_physics_shape: { shapes: [{ type: 'capsule', capsule: { radius: 2 * f, height: 6 * f } }] },
        OMI_collider: { colliders: [{ type: 'box', size: [2 * f, 4 * f, 6 * f] }] },
    },
    scene: { FB_geometry_metadata: { sceneBounds: { min: [-2 * f, 0, 0], max: [2 * f, 4 * f, 0] } } },
    node: {
        EXT_lights_ies: { light: 0, multiplier: 8 * f * f },
        KHR_physics_rigid_bodies: { motion: motion(f) },
        OMI_physics_body: { motion: motion(f) },
        OMI_physics_gravity: { type: 'disc', gravity: 10 * f, disc: { radius: 4 * f, unitDistance: 2 * f } },
        OMI_seat: { back: [0, 0, -2 * f], foot: [0, -2 * f, 0], knee: [0, 0, 2 * f], angle: 1 },
    },
});

async function halved({ root, scene, node }, prepare = () => {}) {
    const model = modelOf(terrain(2));
    model.use(...Object.keys({ ...root, ...scene, ...node }));
    model.json.extensions = root;
    model.json.scenes[0].extensions = scene;
    model.json.nodes[0].extensions = node;
    prepare(model);
    const { asset, report } = await bake(model, '--scale', '0.5', '--no-optimize');
    assert.deepEqual(report.diagnostics, []);
    return asset;
}

test('lengths in known extensions are scaled, and angles and masses are not', async () => {
    const { json } = await halved(extended(1));
    const found = { root: json.extensions, scene: json.scenes[0].extensions, node: json.nodes[0].extensions };
    assert.deepEqual(found, extended(0.5));
});

test('sizes that a shape leaves to their defaults are scaled too', async () => {
    const shapes = () => ['box', 'sphere', 'capsule'].map((type) => ({ type }));
    const root = { KHR_implicit_shapes: { shapes: shapes() }, OMI_collider: { colliders: shapes() } };
    const { extensions } = (await halved({ root })).json;
    assert.deepEqual(extensions.KHR_implicit_shapes.shapes, [
        { type: 'box', box: { size: [0.5, 0.5, 0.5] } },
        { type: 'sphere', sphere: { radius: 0.25 } },
        { type: 'capsule', capsule: { radiusTop: 0.125, radiusBottom: 0.125, height: 0.25 } },
    ]);
    assert.deepEqual(extensions.OMI_collider.colliders[2], { type: 'capsule', radius: 0.25, height: 1 });
});

test('a clip that points at a joint follows its kind of limit', async () => {
    const asset = await halved({ root: { KHR_physics_rigid_bodies: { physicsJoints: joints(1) } } }, (model) => {
        model.use('KHR_animation_pointer');
        for (const limit of [0, 1]) {
            const pointer = `/extensions/KHR_physics_rigid_bodies/physicsJoints/0/limits/${limit}/max`;
            model.clip('Open', { path: 'pointer', extensions: { KHR_animation_pointer: { pointer } } }, [2, 4], 'SCALAR');
        }
    });
    const keys = asset.json.animations.flatMap(({ samplers }) => asset.elements(samplers[0].output).flat());
    assert.deepEqual(keys, [1, 2, 2, 4]);
});

test("a manifold's own primitive shares the scaled positions", async () => {
    const asset = await halved({}, (model) => {
        const [mesh] = model.json.meshes;
        const { attributes, indices } = mesh.primitives[0];
        model.use('EXT_mesh_manifold');
        mesh.extensions = { EXT_mesh_manifold: { manifoldPrimitive: { attributes: { POSITION: attributes.POSITION }, indices } } };
    });
    const [{ primitives, extensions }] = asset.json.meshes;
    assert.equal(extensions.EXT_mesh_manifold.manifoldPrimitive.attributes.POSITION, primitives[0].attributes.POSITION);
});
