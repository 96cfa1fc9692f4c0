// Faults in the values of accessors and transforms: kiln's verdicts and repairs against the Khronos validator's.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Model, modelOf } from './support/builder.mjs';
import { Folder } from './support/command.mjs';
import { assertWarnsIfInvalid } from './support/faults.mjs';
import { Asset } from './support/reader.mjs';
import { validationErrors } from './support/validator.mjs';

const POSITION = [0, 0, 0, 1, 0, 0, 0, 1, 0];
const UV = [0, 1, 1, 1, 0, 0];
const thrice = (...element) => [...element, ...element, ...element];
const NORMAL = thrice(0, 0, 1);
const matrix = (changes) => Object.assign([1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1], changes);

function edited(model, edit) {
    edit(model, model.json.meshes?.[0].primitives[0]);
    return model;
}

const mesh = (attributes, edit = () => {}) => edited(modelOf({ POSITION, ...attributes }), edit);
const node = (properties) => edited(new Model(), (model) => model.root(properties));
const morphed = (base, name, values, type) =>
    mesh(base, (model, primitive) => (primitive.targets = [{ [name]: model.accessor(values, type) }]));

const skinned = (attributes, edit = () => {}) =>
    mesh(
        { JOINTS_0: Uint8Array.from(thrice(0, 1, 0, 0)), WEIGHTS_0: thrice(0.5, 0.5, 0, 0), ...attributes },
        (model, primitive) => {
            const child = model.add('nodes', {});
            model.json.nodes[0].skin = model.add('skins', { joints: [model.root({ children: [child] }), child] });
            edit(model, primitive);
        },
    );

const clip = (path, times, values, interpolation) =>
    edited(node({}), (model) => {
        const output = model.accessor(values, path === 'rotation' ? 'VEC4' : 'VEC3');
        const samplers = [{ input: model.bounded(times, 'SCALAR'), output, interpolation }];
        model.add('animations', { samplers, channels: [{ sampler: 0, target: { node: 0, path } }] });
    });

const textured = (attributes, material, extension) =>
    mesh(attributes, (model, primitive) => {
        const properties = material({ index: model.add('textures', {}) });
        primitive.material = model.add(
            'materials',
            extension ? { extensions: { [extension]: properties } } : properties,
        );
        if (extension) model.use(extension);
    });

const instanced = (rotation) =>
    mesh({}, (model) => {
        model.use('EXT_mesh_gpu_instancing');
        const attributes = { ROTATION: model.accessor(rotation, 'VEC4') };
        model.json.nodes[0].extensions = { EXT_mesh_gpu_instancing: { attributes } };
    });

const attribute = (name, expected) => (asset) =>
    assert.deepEqual([...asset.values(asset.primitive().attributes[name])], expected);
const keys = (expected) => (asset) =>
    assert.deepEqual([...asset.values(asset.json.animations[0].samplers[0].output)], expected);
const coat = (texture) => ({ clearcoatNormalTexture: texture });

// The code, or null for a model that is just within the rules; the model; and what must hold after the repair.
const CASES = [
    ['FLOAT_NOT_FINITE', mesh({ NORMAL: [NaN, 0, 0, 0, 0, 1, 0, 0, 1] }), attribute('NORMAL', NORMAL)],
    ['FLOAT_NOT_FINITE', mesh({ TEXCOORD_0: [NaN, 1, 1, 1, 0, 0] }), attribute('TEXCOORD_0', [0.5, 1, 1, 1, 0, 0])],
    [
        'FLOAT_NOT_FINITE',
        mesh({ NORMAL, TEXCOORD_0: UV, TANGENT: thrice(NaN, 0, 0, 1) }),
        attribute('TANGENT', thrice(1, 0, 0, 1)),
    ],
    ['FLOAT_NOT_FINITE', clip('scale', [0, 1, 2], [1, 1, 1, NaN, 5, 1, 3, 1, 1]), keys([1, 1, 1, 2, 5, 1, 3, 1, 1])],
    ['FLOAT_NOT_FINITE', mesh({}, (model) => model.accessor([Infinity], 'SCALAR'))],
    ['FLOAT_NOT_FINITE', skinned({ WEIGHTS_0: thrice(1, NaN, 0, 0) })],
    ['BOUNDS_WRONG', mesh({}, (model) => (model.json.accessors[0].max[0] = 1.000001))],
    ['BOUNDS_WRONG', mesh({}, (model) => (model.json.accessors[0].max[0] = null))],
    ['BOUNDS_WRONG', morphed({}, 'POSITION', POSITION, 'VEC3')],
    [null, mesh({ NORMAL: thrice(0, 0, 1.0067) })],
    ['VECTOR_NOT_UNIT', mesh({ NORMAL: thrice(0, 0, 1.0068) }), attribute('NORMAL', NORMAL)],
    ['VECTOR_NOT_UNIT', mesh({}, (_, { attributes }) => (attributes.NORMAL = 0)), attribute('POSITION', POSITION)],
    ['VECTOR_NOT_UNIT', mesh({ NORMAL, TANGENT: thrice(1, 0, 0, -0.5) }), attribute('TANGENT', thrice(1, 0, 0, -1))],
    [null, node({ rotation: [0, 0, 0, 0.9924] })],
    ['ROTATION_NOT_UNIT', node({ rotation: [0, 0, 0, 0.9922] })],
    ['ROTATION_NOT_UNIT', node({ rotation: [0, 0, 0, 0] })],
    ['ROTATION_NOT_UNIT', clip('rotation', [0, 1], [0, 0, 0, 0, 0, 2, 0, 0]), keys([0, 1, 0, 0, 0, 1, 0, 0])],
    [null, clip('rotation', [0, 1], thrice(0, 0, 0, 0, 0, 0, 0, 0).with(7, 1).with(19, 1), 'CUBICSPLINE')],
    ['INSTANCE_ROTATION_NOT_UNIT', instanced([0, 0, 0, 2])],
    [null, node({ matrix: matrix({ 4: 0.00009 }) })],
    [null, node({ matrix: matrix({ 0: -2 }) })],
    [null, node({ matrix: matrix({ 4: 0.1, 12: 50 }) })],
    ['MATRIX_NOT_TRS', node({ matrix: matrix({ 4: 0.00011 }) })],
    [
        'MATRIX_NOT_TRS',
        node({ matrix: matrix({ 0: 0 }) }),
        ({ json }) => assert.deepEqual(json.nodes[0].scale, [0, 1, 1]),
    ],
    ['MATRIX_NOT_TRS', node({ matrix: matrix({ 3: 0.1 }) })],
    [
        'BIND_MATRIX_INVALID',
        skinned(
            {},
            (model) =>
                (model.json.skins[0].inverseBindMatrices = model.accessor(
                    [...matrix(), ...matrix({ 15: 0.99 })],
                    'MAT4',
                )),
        ),
    ],
    ['COLOR_OUT_OF_RANGE', mesh({ COLOR_0: thrice(2, -1, 0.5) }), attribute('COLOR_0', thrice(1, 0, 0.5))],
    [null, mesh({ COLOR_0: NORMAL, COLOR_1: thrice(2, 0, 0) })],
    ['KEY_TIMES_INVALID', clip('scale', [-1, 1, 1], POSITION), keys(POSITION)],
    ['SPLINE_TOO_SHORT', clip('scale', [0], POSITION, 'CUBICSPLINE'), keys([1, 0, 0])],
    [null, skinned({ WEIGHTS_0: thrice(0.5, 0.5000003, 0, 0) })],
    ['WEIGHTS_INVALID', skinned({ WEIGHTS_0: thrice(3, 1, 0, 0) }), attribute('WEIGHTS_0', thrice(0.75, 0.25, 0, 0))],
    [
        'WEIGHTS_INVALID',
        skinned({ WEIGHTS_0: thrice(0.25, 0.5, 0.25, 0) }),
        attribute('WEIGHTS_0', thrice(0.5, 0.5, 0, 0)),
    ],
    ['WEIGHTS_INVALID', skinned({ WEIGHTS_0: thrice(1.5, -0.5, 0, 0) })],
    ['WEIGHTS_INVALID', skinned({ WEIGHTS_0: thrice(0, 0, 0, 0) })],
    ['WEIGHTS_INVALID', skinned({ JOINTS_0: Uint8Array.from(thrice(0, 1, 9, 0)) })],
    ['WEIGHTS_INVALID', skinned({ JOINTS_1: new Uint8Array(12), WEIGHTS_1: thrice(0.5, 0, 0, 0) })],
    [
        'WEIGHTS_INVALID',
        skinned(
            { WEIGHTS_0: Uint8Array.from(thrice(127, 127, 0, 0)) },
            (model) => (model.json.accessors[2].normalized = true),
        ),
    ],
    ['SKINNING_INCOMPLETE', skinned({ JOINTS_1: new Uint8Array(12) })],
    ['SKINNING_INCOMPLETE', skinned({}, (_, primitive) => delete primitive.attributes.WEIGHTS_0)],
    ['SKINNING_INCOMPLETE', skinned({}, (_, primitive) => (primitive.attributes = { POSITION: 0 }))],
    [
        'PRIMITIVE_NOT_SKINNED',
        skinned({}, (model) => model.json.meshes[0].primitives.push({ attributes: { POSITION: 0 } })),
    ],
    ['ATTRIBUTE_NAME_INVALID', mesh({ heat: [1, 2, 3], _heat: [4, 5, 6] }), attribute('__heat', [1, 2, 3])],
    ['ATTRIBUTE_SET_GAP', mesh({ TEXCOORD_1: UV }), attribute('TEXCOORD_1', UV)],
    ['ATTRIBUTE_SET_GAP', mesh({ COLOR_2: NORMAL }), attribute('COLOR_1', NORMAL)],
    [
        'ACCESSOR_FORMAT_INVALID',
        skinned({ JOINTS_0: Int16Array.from(thrice(0, 1, 0, 0)) }),
        attribute('JOINTS_0', thrice(0, 1, 0, 0)),
    ],
    ['ACCESSOR_FORMAT_INVALID', mesh({ _ID: Uint32Array.of(1, 2, 3) }), attribute('_ID', [1, 2, 3])],
    ['ACCESSOR_FORMAT_INVALID', mesh({ COLOR_0: Uint8Array.from(thrice(1, 0, 0, 1)) })],
    [
        'ACCESSOR_FORMAT_INVALID',
        morphed({ NORMAL, TANGENT: thrice(1, 0, 0, 1) }, 'TANGENT', thrice(0, 1, 0, 0), 'VEC4'),
    ],
    ['QUANTIZATION_UNDECLARED', mesh({ TEXCOORD_0: Int16Array.from(UV) })],
    ['UV_SET_MISSING', textured({}, (texture) => ({ emissiveTexture: texture }))],
    [
        'UV_SET_MISSING',
        textured({ TEXCOORD_0: UV }, (texture) => ({ emissiveTexture: { ...texture, texCoord: 2 } })),
        attribute('TEXCOORD_2', UV),
    ],
    ['MORPH_ATTRIBUTE_INVALID', morphed({}, 'NORMAL', NORMAL, 'VEC3')],
    ['INDEX_RESTARTS', mesh({ POSITION: Array(768).fill(0), indices: Uint8Array.of(0, 1, 255) })],
    ['TANGENTS_MISSING', textured({ TEXCOORD_0: UV }, coat, 'KHR_materials_clearcoat'), attribute('NORMAL', NORMAL)],
    [
        'TANGENTS_MISSING',
        edited(textured({ TEXCOORD_0: UV }, coat, 'KHR_materials_clearcoat'), (_, primitive) => (primitive.mode = 0)),
    ],
    [
        'TANGENTS_LEFT_TO_ENGINE',
        textured({ NORMAL, TEXCOORD_0: UV }, (texture) => ({ normalTexture: texture })),
        attribute('TANGENT', thrice(1, 0, 0, 1)),
    ],
    [
        'TANGENTS_LEFT_TO_ENGINE',
        textured({ NORMAL, TEXCOORD_0: thrice(0, 0) }, (texture) => ({ normalTexture: texture })),
    ],
];

const name = (index) => `${String(index).padStart(2, '0')}.glb`;
const folder = new Folder(Object.fromEntries(CASES.map(([, model], i) => [`in/${name(i)}`, model])));
const checked = folder.reports(['check', 'in'], 1);
const fixed = folder.reports(['bake', 'in', '-o', 'out', '--fix'], 0);
const plain = folder.reports(['bake', 'in', '-o', 'plain'], 0);
const rechecked = folder.reports(['check', 'out'], 0);
const OWN_CODES = new Set(CASES.map(([code]) => `KILN_${code}`));
const own = ({ diagnostics }) => diagnostics.filter(({ code }) => OWN_CODES.has(code));

CASES.forEach(([code, model, verify], i) => {
    test(`${name(i)} has ${code ?? 'no fault'}`, async () => {
        const expected = code ? [`KILN_${code}`] : [];
        assert.deepEqual(
            own(checked[i]).map((finding) => finding.code),
            expected,
        );
        const errors = await validationErrors({ bytes: model.glb() });
        assert.equal(
            own(checked[i]).some(({ severity }) => severity === 'error'),
            errors.length > 0,
            errors.join(),
        );
        assert.deepEqual(
            own(fixed[i]).map((finding) => finding.code),
            expected,
        );
        const asset = Asset.read(folder.path(`out/${name(i)}`));
        assert.deepEqual(await validationErrors(asset), []);
        assert.deepEqual(own(rechecked[i]), []);
        verify?.(asset);
        await assertWarnsIfInvalid(Asset.read(folder.path(`plain/${name(i)}`)), plain[i]);
    });
});
