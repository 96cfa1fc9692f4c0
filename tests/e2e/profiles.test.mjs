// Profiles, limits, budgets and advice, and the repairs of skins and images.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Matrix4, Quaternion, Vector3 } from 'three';
import { Model, modelOf } from './support/builder.mjs';
import { Folder, bake, codes, diagnostic } from './support/command.mjs';
import { gradient, noise, png } from './support/pictures.mjs';
import { Asset, range } from './support/reader.mjs';
import { addRig } from './support/rigs.mjs';
import { modelWithImages, quadWithImage } from './support/samples.mjs';
import { quad, seededRandom, sphere, terrain } from './support/shapes.mjs';

const check = (content, status, ...options) =>
    new Folder({ 'in.glb': content }).reports(['check', 'in.glb', ...options], status)[0];
const found = (report, pattern) => codes(report).filter((code) => pattern.test(code));

test('a profile is a name or a file, and a mistake in either gets a suggestion', () => {
    const folder = new Folder({
        'in.glb': modelOf(quad()),
        'own.json': '\ufeff{"version": 1,\r\n"base": "godot", "maxTriangles": 1}\r\n',
        'typo.json': '{"version": 1, "maxJoint": 3}',
        'part.json': '{"joints": 3}',
        'snake.json': '{"max_joints": 3}',
        'wide.json': Buffer.from('\ufeff{}', 'utf16le'),
        'newer.json': '{"version": 2}',
        'zero.json': '{"maxJoints": 0}',
    });
    for (const name of ['default', 'three', 'threejs', 'three.js', 'godot', 'Unity', 'filament']) {
        folder.reports(['check', 'in.glb', '--profile', name], 0);
    }
    diagnostic(folder.reports(['check', 'in.glb', '--profile', 'own.json'], 1)[0], 'OVER_TRIANGLE_BUDGET');
    folder.reports(['check', 'in.glb', '--profile', 'own.json', '--max-triangles', '2'], 0);
    const mistakes = {
        godto: /mean godot/,
        'typo.json': /mean maxJoints/,
        'part.json': /mean maxJoints/,
        'snake.json': /mean maxJoints/,
        'wide.json': /saved as UTF-16/,
        'newer.json': /version/,
        'zero.json': /whole number/,
        'absent.json': /absent/,
    };
    for (const [name, message] of Object.entries(mistakes)) {
        const { status, stderr } = folder.run(['check', 'in.glb', '--profile', name]);
        assert.equal(status, 2);
        assert.match(stderr, message);
    }
});

test('a profile picks the LOD style unless one is given', () => {
    const folder = new Folder({ 'in.glb': modelOf(sphere(40)) });
    const args = ['bake', 'in.glb', '--lod', '0.5', '--profile', 'godot'];
    folder.reports([...args, '-o', 'a.glb'], 0);
    folder.reports([...args, '-o', 'b.glb', '--lod-style', 'msft'], 0);
    assert.deepEqual(folder.files(), ['a.glb', 'a_LOD1.glb', 'b.glb', 'in.glb']);
});

test('an extension that the engine lacks is an error only when required', () => {
    const model = modelOf(quad(), { material: 0 });
    model.add('materials', { extensions: { KHR_materials_sheen: {} } });
    model.use('KHR_materials_sheen');
    diagnostic(check(model, 0, '--profile', 'godot'), 'EXTENSION_IGNORED');
    model.require('KHR_materials_sheen');
    diagnostic(check(model, 1, '--profile', 'godot'), 'EXTENSION_UNSUPPORTED');
    check(model, 0, '--profile', 'three');
});

test('any bake repairs compression that the engine lacks', async () => {
    const model = modelOf(quad());
    model.require('KHR_draco_mesh_compression');
    diagnostic(check(model, 1, '--profile', 'godot'), 'COMPRESSION_UNSUPPORTED');
    check((await bake(model)).asset.bytes, 0, '--profile', 'godot');
    assert.deepEqual(found((await bake(model, '--profile', 'godot')).report, /COMPRESSION/), []);
    assert.ok(diagnostic((await bake(model, '--profile', 'godot', '--fix')).report, 'COMPRESSION_UNSUPPORTED').fixed);
});

test('a list of extensions in extras requires nothing', () => {
    const model = modelOf(quad());
    model.json.asset.extras = { extensionsRequired: ['KHR_draco_mesh_compression'] };
    check(model, 0, '--profile', 'godot');
});

test('morph targets and budgets are counted', () => {
    const model = quadWithImage(png(gradient(64)));
    model.root({ mesh: 0 });
    const report = check(model, 1, '--max-draw-calls', '1', '--max-texture-memory', '1000');
    diagnostic(report, 'OVER_DRAW_CALL_BUDGET');
    diagnostic(report, 'OVER_TEXTURE_BUDGET');
    const target = { POSITION: model.bounded(Array(12).fill(0), 'VEC3') };
    model.json.meshes[0].primitives[0].targets = Array(256).fill(target);
    check(model, 0, '--max-draw-calls', '2');
    model.json.meshes[0].primitives[0].targets.push(target);
    diagnostic(check(model, 1), 'TOO_MANY_MORPH_TARGETS');
});

test('--fix shrinks only what is too large, and encodes it once', async () => {
    const small = gradient(16);
    const model = modelWithImages({ color: png(gradient(2100, 8)), data: png(small) });
    diagnostic(check(model, 1), 'TEXTURE_TOO_LARGE');
    for (const options of [[], ['--ktx2'], ['--texture-format', 'jpeg']]) {
        const { asset, report } = await bake(model, '--fix', ...options);
        assert.deepEqual(
            report.textures.filter((row) => row.role === 'color').map((row) => row.width),
            [2048],
        );
        assert.equal(
            range(2).some((i) => asset.image(i).equals(png(small))),
            !options.length,
        );
        check(asset.bytes, 0);
    }
});

test('--fix converts WebP, shrinks KTX2, and spares impostors', async () => {
    const model = quadWithImage(png(gradient(64)));
    const webp = (await bake(model, '--texture-format', 'webp')).asset.bytes;
    diagnostic(check(webp, 1), 'IMAGE_FORMAT_UNSUPPORTED');
    check(webp, 0, '--profile', 'three');
    const { asset } = await bake(webp, '--fix');
    assert.deepEqual([asset.json.images[0].mimeType, asset.json.extensionsUsed], ['image/png', undefined]);
    const shrunk = (await bake((await bake(model, '--ktx2')).asset.bytes, '--fix', '--max-size', '16')).asset;
    assert.equal(shrunk.image(0).readUInt32LE(20), 16);
    check(shrunk.bytes, 0, '--max-size', '16');
    model.json.textures[0].extras = { kiln: { impostor: {} } };
    check(model, 0, '--max-size', '16');
    assert.ok((await bake(model, '--fix', '--max-size', '16')).asset.image(0).equals(png(gradient(64))));
});

// Twenty arms of twenty joints, each turning its own way, with a triangle on each of the first `weighted`.
function creature(weighted, isFlat) {
    const model = new Model();
    const next = seededRandom(7);
    const random = () => next(1000) / 1000;
    const at = (j) => [Math.floor(j / 20) * 0.1, (j % 20) * 0.05, 0];
    const parentOf = (j) => (isFlat || j % 20 === 0 ? 0 : j - 1);
    const skin = addRig(
        model,
        range(400).map((j) => ({ name: `J${j}`, at: at(j), parent: j ? `J${parentOf(j)}` : undefined })),
    );
    const owners = range(weighted * 3).map((v) => 399 - Math.floor(v / 3));
    const mesh = model.mesh('Body', {
        POSITION: owners.flatMap((j) => at(j).map((value) => value + random() * 0.05)),
        JOINTS_0: Uint16Array.from(owners.flatMap((j) => [j, j > 1 && !isFlat ? j - 1 : 0, 0, 0])),
        WEIGHTS_0: owners.flatMap((j) => (j > 1 && !isFlat ? [0.75, 0.25, 0, 0] : [1, 0, 0, 0])),
        _ID: range(owners.length),
    });
    model.root({ name: 'Body', mesh, skin });
    const input = model.bounded([0, 1, 2], 'SCALAR');
    const turn = (most) =>
        new Quaternion()
            .setFromAxisAngle(new Vector3(random(), random(), random()).normalize(), (random() - 0.5) * most)
            .toArray();
    const samplers = range(400).map((j) => ({
        input,
        output: model.accessor(
            range(3).flatMap(() => turn(j % 2 ? 0.02 : 1)),
            'VEC4',
        ),
    }));
    model.add('animations', {
        samplers,
        channels: range(400).map((node) => ({ sampler: node, target: { node, path: 'rotation' } })),
    });
    return model;
}

// Returns a function from a time to the places of a node's vertices, in the order of their _ID.
function player(asset, name) {
    const { nodes, skins, animations } = asset.json;
    const keys = new Map(
        animations[0].channels.map(({ sampler, target }) => [
            target.node,
            asset.elements(animations[0].samplers[sampler].output),
        ]),
    );
    const { joints, inverseBindMatrices } = skins[asset.named('nodes', name).skin];
    const binds = asset.elements(inverseBindMatrices);
    const [ids, positions, slots, weights] = ['_ID', 'POSITION', 'JOINTS_0', 'WEIGHTS_0'].map((key) =>
        asset.elements(asset.primitive(name).attributes[key]),
    );
    return (time) => {
        const world = [];
        const place = (n, above) => {
            const [from, to] = keys
                .get(n)
                .slice(Math.floor(time))
                .map((key) => new Quaternion(...key));
            const local = new Matrix4().compose(
                new Vector3(...(nodes[n].translation ?? [])),
                from.slerp(to, time % 1),
                new Vector3(1, 1, 1),
            );
            world[n] = local.premultiply(above);
            nodes[n].children?.forEach((child) => place(child, world[n]));
        };
        place(0, new Matrix4());
        const matrices = joints.map((n, j) => new Matrix4().fromArray(binds[j]).premultiply(world[n]));
        const places = [];
        ids.forEach(([id], v) => {
            const add = (sum, j, i) =>
                sum.addScaledVector(new Vector3(...positions[v]).applyMatrix4(matrices[j]), weights[v][i]);
            places[id] = slots[v].reduce(add, new Vector3());
        });
        return places;
    };
}

function drift(model, asset, name = 'Body') {
    const [before, after] = [Asset.of(model), asset].map((one) => player(one, name));
    const at = (time) =>
        after(time).reduce(
            (
                (was) => (most, place, v) =>
                    Math.max(most, place.distanceTo(was[v]))
            )(before(time)),
            0,
        );
    return Math.max(...[0, 1, 1.9999, ...range(20).map((i) => 0.013 + i / 10.1)].map(at));
}

test('a skin of 400 joints comes out at 256, within the error reported', async () => {
    for (const model of [creature(400), creature(380), creature(399, true)]) {
        diagnostic(check(model, 1), 'TOO_MANY_JOINTS');
        const { asset, report } = await bake(model, '--fix');
        const [{ error }] = report.skins;
        assert.equal(asset.json.skins[0].joints.length, 256);
        const measured = drift(model, asset);
        assert.ok(measured <= error && error < measured * 1.1, `${measured} against ${error}`);
        assert.ok(diagnostic(report, 'TOO_MANY_JOINTS').message.includes(`${error} m`));
        check(asset.bytes, 0);
    }
});

test('the joints that barely turn are the ones to fold', async () => {
    const { report } = await bake(creature(400), '--fix');
    assert.ok(report.skins[0].error < 0.05, `${report.skins[0].error} m`);
});

test('joints without weight go first, also where two skins share a mesh', async () => {
    const model = creature(200);
    model.root({ name: 'Twin', mesh: 0, skin: model.add('skins', model.json.skins[0]) });
    const { asset, report } = await bake(model, '--fix');
    assert.deepEqual(
        report.skins.map(({ folded, error }) => [folded, error]),
        [
            [0, 0],
            [0, 0],
        ],
    );
    for (const name of ['Body', 'Twin']) assert.ok(drift(model, asset, name) < 1e-6);
});

test('advice on size, names and heavy PNGs', () => {
    const model = quadWithImage(png(noise(620, 620)));
    addRig(model, [{ name: 'Hip', at: [0, 0, 0] }]);
    for (const name of ['Hip', 'Thing']) model.root({ name });
    model.json.nodes[0].scale = [180, 180, 180];
    const report = check(model, 0);
    assert.match(diagnostic(report, 'SIZE_IMPLAUSIBLE').message, /--scale 0.01 /);
    assert.equal(diagnostic(report, 'JOINT_NAME_SHADOWED').pointer, '/nodes/2');
    assert.equal(diagnostic(report, 'NODE_NAME_REPEATED').pointer, '/nodes/3');
    diagnostic(report, 'PNG_HEAVY');
    assert.deepEqual(
        found(check(quadWithImage(png(noise(620, 620, 4)), { alphaMode: 'BLEND' }), 0), /PNG|SIZE|NAME/),
        [],
    );
});

// Two squares a metre apart, whose second UVs lie side by side with this gap.
function squares(gap, properties) {
    const square = [
        [0, 0],
        [1, 0],
        [1, 1],
        [0, 0],
        [1, 1],
        [0, 1],
    ];
    const POSITION = [0, 1].flatMap((z) => square.flatMap((xy) => [...xy, z]));
    const TEXCOORD_1 = [0, 0.4 + gap].flatMap((left) => square.flatMap(([x, y]) => [left + x * 0.4, y]));
    return modelOf({ POSITION, TEXCOORD_0: Array(24).fill(0), TEXCOORD_1 }, properties);
}

test('advice on lightmap layouts', () => {
    diagnostic(check(squares(-0.1), 0), 'LIGHTMAP_OVERLAPS');
    for (const gap of [0, 1 / 1024]) diagnostic(check(squares(gap), 0), 'LIGHTMAP_TIGHT');
    assert.deepEqual(found(check(squares(3 / 1024), 0), /LIGHTMAP/), []);
    const copied = squares(-0.1);
    const { attributes } = copied.json.meshes[0].primitives[0];
    attributes.TEXCOORD_0 = copied.accessor(Asset.of(copied).values(attributes.TEXCOORD_1), 'VEC2');
    assert.deepEqual(found(check(copied, 0), /LIGHTMAP/), []);
    const sampled = squares(-0.1, { material: 0 });
    sampled.add('materials', { occlusionTexture: { index: sampled.texture(png(gradient(4))), texCoord: 1 } });
    assert.deepEqual(found(check(sampled, 0), /LIGHTMAP/), []);
});

test("kiln's own layouts raise no alarm, even without their record", async () => {
    const model = modelOf(sphere(36));
    model.object('Ground', terrain(8));
    for (const scope of ['file', 'mesh']) {
        const { asset } = await bake(model, '--lightmap-uv', '--lightmap-scope', scope, '--lod', '0.3');
        const unsigned = Buffer.from(asset.bytes.toString('latin1').replaceAll('"lightmap"', '"whatever"'), 'latin1');
        for (const bytes of [asset.bytes, unsigned]) assert.deepEqual(found(check(bytes, 0), /LIGHTMAP/), []);
    }
});

test('a material on a UV set that the engine cannot sample is found, and moved if a set is spare', async () => {
    const model = new Model();
    const index = model.texture(png(gradient(4, 4)));
    const material = model.add('materials', { emissiveTexture: { index }, occlusionTexture: { index, texCoord: 2 } });
    const sets = Object.fromEntries(range(3).map((set) => [`TEXCOORD_${set}`, range(8).map((i) => (i + set) / 16)]));
    model.object('Thing', { ...quad(), ...sets }, { material });
    check(model, 0, '--profile', 'three');
    diagnostic(check(model, 1, '--profile', 'unity'), 'UV_SET_UNSUPPORTED');
    const { asset } = await bake(model, '--profile', 'unity', '--fix', '--no-optimize');
    assert.equal(asset.json.materials[0].occlusionTexture.texCoord, 1);
    const valuesOf = (set) => [...asset.values(asset.primitive().attributes[`TEXCOORD_${set}`])];
    assert.deepEqual(range(3).map(valuesOf), [sets.TEXCOORD_0, sets.TEXCOORD_2, sets.TEXCOORD_1]);
    model.json.materials[0].normalTexture = { index, texCoord: 1 };
    check((await bake(model, '--profile', 'unity', '--fix')).asset.bytes, 1, '--profile', 'unity');
});

test('integer morph keys are found where the engine misreads them, and become floats', async () => {
    const model = new Model();
    model.object('Thing', quad(), { targets: [{ POSITION: model.bounded(quad().POSITION, 'VEC3') }] });
    model.clip('Swell', { node: 0, path: 'weights' }, Uint8Array.of(0, 255), 'SCALAR');
    model.json.accessors[model.json.animations[0].samplers[0].output].normalized = true;
    check(model, 0, '--profile', 'three');
    diagnostic(check(model, 1, '--profile', 'unity'), 'MORPH_KEYS_UNSUPPORTED');
    const { asset } = await bake(model, '--profile', 'unity', '--fix');
    const { output } = asset.json.animations[0].samplers[0];
    assert.deepEqual([asset.json.accessors[output].componentType, ...asset.values(output)], [5126, 0, 1]);
});

test('too many levels, and levels on GPU instances, are found where the engine cannot load them', () => {
    const chain = (levels, more) => {
        const model = modelOf(quad());
        model.use('MSFT_lod');
        const ids = range(levels - 1).map(() => model.add('nodes', { mesh: 0 }));
        model.json.nodes[0].extensions = { MSFT_lod: { ids }, ...more?.(model) };
        return model;
    };
    const instancing = (model) => {
        model.use('EXT_mesh_gpu_instancing');
        return { EXT_mesh_gpu_instancing: { attributes: { TRANSLATION: model.accessor([0, 0, 0], 'VEC3') } } };
    };
    check(chain(8), 0, '--profile', 'unity');
    diagnostic(check(chain(9), 1, '--profile', 'unity'), 'TOO_MANY_LEVELS');
    diagnostic(check(chain(2, instancing), 1, '--profile', 'unity'), 'INSTANCED_LEVELS_UNSUPPORTED');
    check(chain(9, instancing), 0);
});
