// Damaged and inconsistent files: exit 1, the place and the cause, no crash and no partial output.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Model, modelOf, packGlb } from './support/builder.mjs';
import { Folder, bakeUnvalidated, diagnostic, refuse } from './support/command.mjs';
import { Asset, range } from './support/reader.mjs';
import { addSkin, everything } from './support/samples.mjs';
import { quad, seededRandom, skinned, terrain, triangle } from './support/shapes.mjs';
import { validationErrors } from './support/validator.mjs';

const primitiveOf = (json) => json.meshes[0].primitives[0];

// What is wrong, the change to everything(), the code, the start of the pointer, and a part of the message.
const FAULTS = [
    ['a missing mesh', (json) => (json.nodes[2].mesh = 99), 'REFERENCE_INVALID', '/nodes/2', /99/],
    ['a missing material', (json) => (primitiveOf(json).material = 5), 'REFERENCE_INVALID', '/meshes/0', /material/],
    ['a missing image', (json) => (json.textures[0].source = 3), 'REFERENCE_INVALID', '/textures/0', /images/],
    ['a missing joint', (json) => json.skins[0].joints.push(50), 'REFERENCE_INVALID', '/skins/0', /50/],
    ['a missing scene', (json) => (json.scene = 4), 'REFERENCE_INVALID', '', /scene/],
    [
        'a missing light',
        (json) => (json.nodes[4].extensions.KHR_lights_punctual.light = 1),
        'REFERENCE_INVALID',
        '/nodes/4',
        /light/,
    ],
    [
        'a missing sampler',
        (json) => (json.animations[0].channels[0].sampler = 1),
        'REFERENCE_INVALID',
        '/animations/0',
        /sampler/,
    ],
    ['a cycle', (json) => (json.nodes[0].children = [1]), 'HIERARCHY_INVALID', '/nodes/', /cycle/],
    ['two parents', (json) => (json.nodes[4].children = [0]), 'HIERARCHY_INVALID', '/nodes/0', /child/],
    [
        'a view past its buffer',
        (json) => (json.bufferViews[3].byteLength = 1e6),
        'RANGE_INVALID',
        '/bufferViews/3',
        /byte/,
    ],
    [
        'an accessor past its view',
        (json) => (json.accessors[1].byteOffset = 4),
        'RANGE_INVALID',
        '/accessors/1',
        /byte/,
    ],
    ['a buffer past its chunk', (json) => (json.buffers[0].byteLength += 64), 'RANGE_INVALID', '/buffers/0', /bytes/],
    ['unequal attribute counts', (json) => (json.accessors[2].count = 3), 'DATA_INCONSISTENT', '/meshes/0', /NORMAL/],
    [
        'a sparse index past the end',
        (json) => (json.accessors[0].count = 2),
        'DATA_INCONSISTENT',
        '/accessors/0',
        /sparse/,
    ],
    [
        'too few bind matrices',
        (json) => (json.accessors[json.skins[0].inverseBindMatrices].count = 1),
        'DATA_INCONSISTENT',
        '/skins/0',
        /matrices/,
    ],
    [
        'too few animation values',
        (json) => (json.accessors.at(-1).count = 1),
        'DATA_INCONSISTENT',
        '/animations/0',
        /values/,
    ],
    [
        'an unknown component type',
        (json) => (json.accessors[1].componentType = 5124),
        'PROPERTY_INVALID',
        '/accessors/1',
        /componentType/,
    ],
    ['a negative count', (json) => (json.accessors[1].count = -1), 'PROPERTY_INVALID', '/accessors/1', /count/],
    ['a fractional count', (json) => (json.accessors[1].count = 3.5), 'PROPERTY_INVALID', '/accessors/1', /count/],
    ['an unknown mode', (json) => (primitiveOf(json).mode = 7), 'PROPERTY_INVALID', '/meshes/0', /mode/],
    [
        'a short translation',
        (json) => (json.nodes[0].translation = [1, 2]),
        'PROPERTY_INVALID',
        '/nodes/0',
        /translation/,
    ],
];

for (const [what, damage, code, place, cause] of FAULTS) {
    test(what, () => {
        const model = everything();
        damage(model.json);
        const { pointer, message } = refuse(model, code);
        assert.ok((pointer ?? '').startsWith(place), pointer);
        assert.match(message, cause);
    });
}

test('an index past the last vertex', () => {
    assert.match(refuse(modelOf({ ...triangle(), indices: [0, 1, 3] }), 'DATA_INCONSISTENT').message, /vertex 3/);
});

test('a weight on a joint that the skin lacks', () => {
    const shape = skinned(quad());
    shape.JOINTS_0[4] = 2;
    const model = modelOf(shape);
    model.json.nodes[0].skin = addSkin(model);
    assert.match(refuse(model, 'DATA_INCONSISTENT').message, /joint 2/);
});

test('NaN or infinity in positions is an error naming the accessor and the element', () => {
    for (const value of [NaN, -Infinity]) {
        const [model, shape] = [modelOf(triangle()), quad()];
        shape.POSITION[10] = value;
        model.object('Broken', shape);
        assert.match(refuse(model, 'POSITION_NOT_FINITE').message, /element 3 of accessor 2/);
    }
});

test('other bad floats are reported and kept', async () => {
    const shape = terrain(32);
    shape.TEXCOORD_0[5] = NaN;
    const { asset, report } = bakeUnvalidated(modelOf(shape), '--lod', '0.5');
    assert.match((await validationErrors(asset))[0], /^ACCESSOR_INVALID_FLOAT/);
    const { severity, pointer, message } = diagnostic(report, 'FLOAT_NOT_FINITE');
    assert.deepEqual([severity, pointer], ['warning', '/accessors/1']);
    assert.match(message, /element 2/);
    assert.equal(asset.values(asset.primitive('Thing_LOD0').attributes.TEXCOORD_0).filter(Number.isNaN).length, 1);
});

test('broken JSON is placed by line', () => {
    const text = '{\n"asset": {"version": "2.0"},\n"nodes": [\n{"name": "a"},\n{"name": oops}\n]}';
    assert.match(refuse(text, 'JSON_INVALID').message, /line 5/);
});

test('a cut GLB and a cut .bin say so', () => {
    const model = modelOf(quad());
    assert.match(refuse(model.glb().subarray(0, -10), 'GLB_DAMAGED').message, /cut short/);
    const folder = new Folder({ 'in.gltf': model.gltf('data.bin'), 'data.bin': model.binary().subarray(0, 40) });
    assert.match(folder.refuse('in.gltf', 'RANGE_INVALID').message, /data\.bin has 40/);
});

test('people are told the file, the place, the cause and the code, on stderr', () => {
    const model = modelOf(quad());
    model.json.nodes[0].mesh = 42;
    const { status, stderr } = new Folder({ 'crate.glb': model }).run(['bake', 'crate.glb', '-o', 'out.glb']);
    assert.equal(status, 1);
    for (const part of ['crate.glb', '/nodes/0', 'Thing', '42', 'KILN_REFERENCE_INVALID']) {
        assert.ok(stderr.includes(part), `${part} is not in ${stderr}`);
    }
});

test('a failed bake leaves an earlier output as it was', () => {
    const folder = new Folder({ 'in.glb': 'broken', 'refused.glb': 'earlier' });
    folder.refuse('in.glb', 'NOT_GLTF');
    assert.equal(folder.read('refused.glb').toString(), 'earlier');
});

test('in a folder, the other files still bake', () => {
    const folder = new Folder({ 'in/a.glb': modelOf(quad()), 'in/b.glb': 'broken', 'in/c.glb': new Model() });
    const reports = folder.reports(['bake', 'in', '-o', 'out'], 1);
    assert.deepEqual(
        reports.map(({ input, ok }) => [input, ok]),
        [
            ['in/a.glb', true],
            ['in/b.glb', false],
            ['in/c.glb', true],
        ],
    );
    assert.deepEqual(folder.files('out'), ['out/a.glb', 'out/c.glb']);
});

// Bakes all in one run with every pass. Each must give an error and no file, or a file that bakes again.
function sweep(inputs) {
    const folder = new Folder(Object.fromEntries(inputs.map((content, i) => [`in/${i}.glb`, content])));
    const reports = folder.reports(
        ['bake', 'in', '-o', 'out', '--lod', '0.5', '--lod-min-triangles', '1', '--ktx2'],
        1,
    );
    assert.equal(reports.length, inputs.length);
    for (const { input, ok, diagnostics } of reports) {
        const errors = diagnostics.filter(({ severity }) => severity === 'error');
        assert.equal(ok, errors.length === 0, input);
        for (const { code } of errors) assert.doesNotMatch(code, /OUT_OF_MEMORY|CANCELLED/, input);
    }
    const outputs = reports.filter(({ ok }) => ok).map(({ output }) => output);
    assert.deepEqual(
        folder.files().filter((path) => !path.startsWith('in/')),
        outputs.sort(),
    );
    if (outputs.length) {
        for (const output of outputs) Asset.read(folder.path(output));
        const again = JSON.parse(folder.run(['bake', 'out', '-o', 'again', '--json']).stdout).files;
        assert.deepEqual(
            again.filter(({ ok }) => !ok).map(({ input, diagnostics }) => [input, diagnostics]),
            [],
        );
    }
    return outputs.length;
}

function sweptModel() {
    const model = everything();
    model.object('Ground', terrain(4), { material: 0 });
    return model;
}

test('no truncation bakes or crashes', () => {
    const random = seededRandom(11);
    const cuts = (bytes) =>
        [...range(32), ...range(150).map(() => random(bytes.length))].map((n) => bytes.subarray(0, n));
    const withTrueLength = (cut) => {
        const bytes = Buffer.from(cut);
        if (bytes.length >= 12) bytes.writeUInt32LE(bytes.length, 8);
        return bytes;
    };
    const [glb, gltf] = [sweptModel().glb(), Buffer.from(sweptModel().gltf())];
    assert.equal(sweep([...cuts(glb), ...cuts(glb).map(withTrueLength), ...cuts(gltf)]), 0);
});

const ODD_VALUES = [
    undefined,
    null,
    true,
    -1,
    0,
    1,
    2,
    3,
    7,
    0.5,
    255,
    5121,
    65536,
    2 ** 31,
    2 ** 32 - 1,
    2 ** 32,
    1e308,
    '',
    'MAT3',
    'SCALAR',
    [],
    [0, 0],
    [[]],
    {},
    { index: 0 },
];

// The holder and key of every value, at any depth.
const slotsOf = (holder) =>
    Object.entries(holder).flatMap(([key, value]) => [
        [holder, key],
        ...(typeof value === 'object' ? slotsOf(value) : []),
    ]);

test('no mutated JSON value crashes', () => {
    const [model, random] = [sweptModel(), seededRandom(12)];
    const binary = model.binary();
    const inputs = slotsOf(model.json).flatMap(([holder, key]) =>
        range(4).map(() => {
            const original = holder[key];
            holder[key] = ODD_VALUES[random(ODD_VALUES.length)];
            const bytes = packGlb(JSON.stringify(model.json), binary);
            holder[key] = original;
            return bytes;
        }),
    );
    assert.ok(sweep(inputs) > 0);
});

test('no overwritten byte crashes', () => {
    const [glb, random] = [sweptModel().glb(), seededRandom(13)];
    const inputs = range(400).map(() => {
        const bytes = Buffer.from(glb);
        bytes[random(bytes.length)] = [0, 0x7f, 0xff, random(256)][random(4)];
        return bytes;
    });
    assert.ok(sweep(inputs) > 0);
});
