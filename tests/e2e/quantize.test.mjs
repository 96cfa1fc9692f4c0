// --quantize for meshes, judged by where three.js puts each vertex.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { AnimationMixer, Matrix4, Vector3 } from 'three';
import { MeshoptDecoder } from 'three/addons/libs/meshopt_decoder.module.js';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { Model, modelOf } from './support/builder.mjs';
import { Folder, bake, diagnostic } from './support/command.mjs';
import { EVERY_MESH } from './support/levels.mjs';
import { Asset, range } from './support/reader.mjs';
import { addRig, addTurn, turnAboutZ } from './support/rigs.mjs';
import { quad, seededRandom, skinned, sphere, terrain, unwelded } from './support/shapes.mjs';

const IN_ORDER = ['--quantize', '--no-optimize'];
const [BYTE, UNSIGNED_BYTE, SHORT, FLOAT] = [5120, 5121, 5122, 5126];

const sized = (shape, size) => ({ ...shape, POSITION: shape.POSITION.map((value) => value * size) });
const rowOf = (report, name) => report.quantized.find((row) => row.name === name);
const primitiveOf = (asset, mesh) => asset.named('meshes', mesh).primitives[0];
const typeOf = (asset, mesh, name) => asset.json.accessors[primitiveOf(asset, mesh).attributes[name]].componentType;

// What is drawn halfway through all clips: for each primitive, its mesh's index, its geometry and its world points.
async function drawn({ bytes }) {
    const loader = new GLTFLoader().setMeshoptDecoder(MeshoptDecoder);
    const { scene, animations, parser } = await loader.parseAsync(new Uint8Array(bytes).buffer, '');
    const mixer = new AnimationMixer(scene);
    for (const clip of animations) mixer.clipAction(clip).play();
    mixer.update(0.5);
    scene.updateMatrixWorld(true);
    const meshOf = new Map();
    (await parser.getDependencies('mesh')).forEach((mesh, i) =>
        mesh.traverse(({ geometry }) => meshOf.set(geometry, i)),
    );
    const found = [];
    scene.traverse((object) => {
        if (!object.isMesh) return;
        const points = range(object.isInstancedMesh ? object.count : 1).flatMap((instance) => {
            const own = new Matrix4();
            if (object.isInstancedMesh) object.getMatrixAt(instance, own);
            return range(object.geometry.attributes.position.count).map((i) =>
                object.getVertexPosition(i, new Vector3()).applyMatrix4(own).applyMatrix4(object.matrixWorld),
            );
        });
        found.push({ mesh: meshOf.get(object.geometry), geometry: object.geometry, points });
    });
    return found.sort((a, b) => a.mesh - b.mesh);
}

// `slack` is for what the bound leaves out: skin weights, and the floats of the matrices.
async function assertWithinReport(before, after, report, slack = 1e-12) {
    const [given, made] = [await drawn(before), await drawn(after)];
    assert.equal(made.length, given.length);
    given.forEach(({ mesh, points }, i) => {
        const { error, name } = report.quantized.find((row) => row.mesh === mesh);
        const moved = Math.max(...points.map((point, v) => point.distanceTo(made[i].points[v])));
        assert.ok(moved <= error * 1.001 + slack, `${name} moved ${moved}, and ${error} is reported`);
        assert.ok(error <= 0.01, `${name} has an error of ${error}`);
    });
}

test('a 1 mm part and a 1 km terrain each keep their precision, or stay as they are', async () => {
    const model = new Model();
    model.object('Part', sized(sphere(6), 0.0005));
    model.object('Terrain', sized(terrain(7), 1000));
    model.root({ name: 'Hill', mesh: model.mesh('Hill', terrain(7)), scale: [300, 300, 300] });
    const speck = sized(sphere(4), 1e-8);
    model.root({
        mesh: model.add('meshes', { name: 'Both', primitives: [terrain(3), speck].map((s) => model.primitive(s)) }),
    });
    const { asset, report } = await bake(model, ...IN_ORDER);
    await assertWithinReport(Asset.of(model), asset, report);
    assert.deepEqual(
        report.quantized.map(({ bits }) => bits ?? 'float'),
        [14, 17, 15, 'float'],
    );
    assert.ok(rowOf(report, 'Part').error < 0.001 / 2 ** 13.5);
    assert.equal(diagnostic(report, 'QUANTIZE_KEPT').pointer, '/meshes/3');
    assert.deepEqual(asset.json.extensionsRequired, ['KHR_mesh_quantization']);
});

function menagerie() {
    const model = new Model();
    const ball = model.mesh('Ball', sphere(5));
    const socket = model.add('nodes', { name: 'Socket', translation: [0, 1, 0] });
    const placed = { translation: [1, 2, 3], rotation: turnAboutZ(40), scale: [2, -1, 3] };
    model.root({ name: 'Named', mesh: ball, children: [socket], ...placed });
    model.root({ mesh: ball, ...placed });
    model.root({ mesh: ball, matrix: new Matrix4().makeRotationX(1).setPosition(4, 5, 6).elements });
    model.clip(
        'Grow',
        { node: model.root({ mesh: model.mesh('Growing', sphere(4)) }), path: 'scale' },
        [1, 1, 1, 9, 9, 9],
        'VEC3',
    );

    const count = sphere(6).POSITION.length / 3;
    const delta = (values) => {
        const bounds = { min: values.map((v) => Math.min(v, 0)), max: values.map((v) => Math.max(v, 0)) };
        const sparse = model.sparse([3], values);
        return { POSITION: model.add('accessors', { componentType: FLOAT, type: 'VEC3', count, sparse, ...bounds }) };
    };
    const face = model.object('Face', sphere(6), { targets: [delta([0.25, -0.5, 0.125]), delta([64, 0, 0])] });
    model.clip('Smile', { node: face, path: 'weights' }, [0, 0, 1, 1], 'SCALAR');

    model.use('EXT_mesh_gpu_instancing', 'KHR_materials_volume');
    const attributes = { SCALE: model.accessor([1, 1, 1, 4, 4, 4], 'VEC3') };
    model.root({ mesh: model.mesh('Crowd', sphere(7)), extensions: { EXT_mesh_gpu_instancing: { attributes } } });
    const material = model.add('materials', { extensions: { KHR_materials_volume: { thicknessFactor: 1 } } });
    model.object('Glass', sphere(3), { material });
    model.mesh('Unused', sphere(8));
    return model;
}

for (const extra of [[], ['--compress']]) {
    test(`nodes, morphs and instances stay where they were ${extra}`, async () => {
        const model = menagerie();
        const { asset, report } = await bake(model, ...IN_ORDER, ...extra);
        await assertWithinReport(Asset.of(model), asset, report, 1e-9);
        assert.ok(report.quantized.every(({ positions }) => positions === 'rounded'));
        const own = ({ nodes }) => nodes.map((node) => ({ ...node, extensions: undefined }));
        assert.deepEqual(own(asset.json), own(model.json));
        const targets = primitiveOf(asset, 'Face').targets.map(({ POSITION }) => asset.json.accessors[POSITION]);
        assert.deepEqual(
            targets.map(({ componentType, sparse }) => [componentType, sparse.count]),
            [
                [FLOAT, 1],
                [FLOAT, 1],
            ],
        );
    });
}

test('a second bake changes nothing, even where rounding makes vertices equal', async () => {
    const model = menagerie();
    const { POSITION } = unwelded(sphere(9));
    model.object('Jittered', { POSITION: POSITION.map((value, i) => value + (i % 7) * 1e-6) });
    for (const options of [IN_ORDER, ['--quantize'], ['--quantize', '--compress', '--resample', '--prune']]) {
        const { asset } = await bake(model, ...options);
        assert.ok((await bake(asset.bytes, ...options)).asset.bytes.equals(asset.bytes), `${options}`);
    }
});

test('posed skins stay right, with one mesh or two', async () => {
    for (const sizes of [[3], [3, 0.01]]) {
        const model = new Model();
        const skin = addRig(model, [
            { name: 'Hip', at: [0, -1, 0] },
            { name: 'Chest', at: [0, 1, 0], parent: 'Hip' },
        ]);
        for (const size of sizes) model.root({ mesh: model.mesh(`${size}`, skinned(sized(sphere(6), size))), skin });
        addTurn(model, 'Chest', 80);
        const { asset, report } = await bake(model, ...IN_ORDER, '--rotation-bits', '16', '--position-bits', '10');
        await assertWithinReport(Asset.of(model), asset, report, 2e-4);
        assert.equal(rowOf(report, '3').positions, 'rounded');
        assert.equal(asset.json.skins.length, 1);
    }
});

test('weights sum to exactly one over all sets, and joints are bytes', async () => {
    const random = seededRandom(5);
    const shape = sphere(6);
    const rows = range(shape.POSITION.length / 3).map(() => {
        const raw = range(8).map(() => 1 + random(30) ** 3);
        return raw.map((weight) => weight / raw.reduce((a, b) => a + b));
    });
    for (const set of [0, 1]) {
        shape[`WEIGHTS_${set}`] = rows.flatMap((row) => row.slice(4 * set, 4 * set + 4));
        shape[`JOINTS_${set}`] = Uint16Array.from(rows.flatMap(() => range(4).map((i) => 4 * set + i)));
    }
    const model = new Model();
    const joints = range(8).map((i) => ({ name: `J${i}`, at: [0, i, 0], parent: `J${i - 1}` }));
    model.root({ skin: addRig(model, joints), mesh: model.mesh('Body', shape) });
    // The last joint is 7 m from the mesh, so a weight of 8 bits could move a vertex by over a centimetre.
    for (const [bits, ...options] of [[8, '--quantize-error', '0.1'], [16, '--quantize-error', '0.1', '--weight-bits', '16'], [16]]) {
        const { asset } = await bake(model, ...IN_ORDER, ...options);
        const [first, second] = [0, 1].map((set) =>
            asset.elements(primitiveOf(asset, 'Body').attributes[`WEIGHTS_${set}`]),
        );
        rows.forEach((row, v) => {
            const stored = [...first[v], ...second[v]];
            assert.equal(
                stored.reduce((a, b) => a + b),
                2 ** bits - 1,
            );
            assert.ok(stored.every((weight, i) => Math.abs(weight - row[i] * (2 ** bits - 1)) < 1));
        });
        assert.equal(typeOf(asset, 'Body', 'JOINTS_1'), UNSIGNED_BYTE);
    }
});

test('normals, tangents, UVs and colours are within their bits, and data is untouched', async () => {
    const random = seededRandom(9);
    const shape = sphere(8);
    const count = shape.POSITION.length / 3;
    const noise = (width, size) => range(count * width).map(() => (size * random(1e6)) / 1e6);
    shape.TANGENT = range(count).flatMap((v) => [...shape.NORMAL.slice(3 * v, 3 * v + 3).reverse(), v % 2 ? 1 : -1]);
    Object.assign(shape, {
        TEXCOORD_0: noise(2, 1),
        TEXCOORD_1: noise(2, -40),
        COLOR_0: noise(3, 1),
        _WIND: noise(3, 1),
    });
    const model = modelOf(shape);
    const [{ geometry: given }] = await drawn(Asset.of(model));
    for (const [bits, ...extra] of [[8], [5], [8, '--compress'], [12, '--compress']]) {
        const { asset } = await bake(model, ...IN_ORDER, '--normal-bits', `${bits}`, ...extra);
        const [{ geometry }] = await drawn(asset);
        const turn = 4 / 2 ** bits + 1 / 254;
        const limits = {
            normal: turn,
            tangent: turn,
            uv: 2 ** -13 + 2 ** -16,
            uv1: 2 ** -15,
            color: 1 / 510,
            _wind: 0,
        };
        for (const [name, limit] of Object.entries(limits)) {
            const [a, b] = [given.attributes[name], geometry.attributes[name]];
            const getters = ['getX', 'getY', 'getZ', 'getW'].slice(0, a.itemSize);
            const worst = Math.max(
                ...range(count).flatMap((v) => getters.map((get) => Math.abs(a[get](v) - b[get](v)))),
            );
            assert.ok(worst <= limit * 1.001, `${name} is off by ${worst} at ${bits} ${extra}`);
        }
        assert.equal(typeOf(asset, 'Thing', 'NORMAL'), bits > 8 ? SHORT : BYTE);
        assert.equal(JSON.stringify(asset.json.bufferViews).includes('OCTAHEDRAL'), extra.length > 0);
    }
});

test('a tiled texture gets its own UV set more bits, and no other', async () => {
    const model = new Model();
    model.use('KHR_texture_transform');
    const index = model.add('textures', {});
    const emissiveTexture = { index, extensions: { KHR_texture_transform: { scale: [16, 1] } } };
    const material = model.add('materials', { emissiveTexture, occlusionTexture: { index, texCoord: 1 } });
    const shape = terrain(7);
    model.object('Thing', { ...shape, TEXCOORD_1: shape.TEXCOORD_0 }, { material });
    const { asset } = await bake(model, ...IN_ORDER, '--uv-bits', '8');
    const { attributes } = primitiveOf(asset, 'Thing');
    const [tiled, plain] = [0, 1].map((set) =>
        Math.max(
            ...asset
                .values(attributes[`TEXCOORD_${set}`])
                .map((value, i) => Math.abs(value / 65535 - shape.TEXCOORD_0[i])),
        ),
    );
    assert.ok(tiled * 16 < 2 ** -9 && plain < 2 ** -9 && plain > 2 ** -10, `${tiled}, ${plain}`);
});

test('skipped nodes and collision meshes are left alone', async () => {
    const model = new Model();
    for (const name of ['Skipped', 'UCX_Wall', 'Floor-col', 'Wall']) model.object(name, quad());
    const { asset } = await bake(model, '--quantize', '--skip', 'Skip*');
    assert.deepEqual(
        asset.names('meshes').map((name) => typeOf(asset, name, 'NORMAL')),
        [FLOAT, FLOAT, FLOAT, BYTE],
    );
});

test('levels share a grid and carry no transform, in every style, and lightmap UVs stay on their texels', async () => {
    for (const style of ['msft', 'names', 'files']) {
        const folder = new Folder({ 'in.glb': modelOf(terrain(12)) });
        const options = ['--lod', '0.5', ...EVERY_MESH, '--lod-style', style, '--lightmap-uv', '--lightmap-size', '64'];
        const { asset, report } = await folder.bake('in.glb', ['--quantize', ...options]);
        const files = style === 'files' ? [asset, Asset.read(folder.path('out_LOD1.glb'))] : [asset];
        const nodes = files.flatMap(({ json }) => json.nodes);
        const holders = nodes.filter(({ mesh }) => mesh !== undefined);
        assert.equal(holders.length, 2);
        assert.ok(nodes.every(({ name, scale, translation }) => name && !scale && !translation));
        assert.equal(new Set(report.quantized.map(({ bits }) => bits)).size, 1);
        assert.ok(report.quantized.every(({ uvError }) => uvError < 2 ** -12));
        const { TEXCOORD_1 } = asset.json.meshes[0].primitives[0].attributes;
        const plain = (await folder.bake('in.glb', options, 'plain.glb')).asset;
        const exact = plain.values(plain.json.meshes[0].primitives[0].attributes.TEXCOORD_1);
        assert.ok(
            asset
                .values(TEXCOORD_1)
                .every((value, i) => Math.abs(value - exact[i]) * 64 <= 1 / 512 && Number.isInteger(value * 64 * 256)),
        );
    }
});
