// KHR_meshopt_compression's attribute streams and filters, against the reference encoder and decoder.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { MeshoptDecoder } from 'meshoptimizer';
import { Mode, bytesOf, modelOf } from './support/builder.mjs';
import { bake, refuse } from './support/command.mjs';
import { ATTRIBUTE_SAMPLES, FILTER_SAMPLES, encodeAttributes } from './support/meshopt.mjs';
import { range } from './support/reader.mjs';
import { Unpacked } from './support/unpacked.mjs';

const MESHOPT = 'KHR_meshopt_compression';
const COMPONENT_TYPES = { Int8Array: 5120, Uint8Array: 5121, Int16Array: 5122, Uint16Array: 5123, Float32Array: 5126 };
await MeshoptDecoder.ready;

// Points whose attributes _0, _1 and so on cover the stream's elements, with four components each.
function modelWith({ count, stride, filter, Values = Uint8Array }, packed) {
    const model = modelOf({ POSITION: range(3 * count) }, { mode: Mode.POINTS });
    model.require(MESHOPT);
    const byteLength = count * stride;
    model.json.buffers[1] = { byteLength, extensions: { [MESHOPT]: { fallback: true } } };
    const extensions = { [MESHOPT]: { ...model.store(packed), byteStride: stride, count, mode: 'ATTRIBUTES', filter } };
    // A view's stride may not pass 252, so the widest elements are read as one long attribute's.
    const byteStride = stride > 252 ? 4 : stride;
    const bufferView = model.add('bufferViews', { buffer: 1, byteLength, byteStride, extensions });
    const size = 4 * Values.BYTES_PER_ELEMENT;
    const layout = { bufferView, componentType: COMPONENT_TYPES[Values.name], count, type: 'VEC4' };
    for (const k of range(stride / size)) {
        const byteOffset = k * size * (byteStride === stride ? 1 : count);
        model.json.meshes[0].primitives[0].attributes[`_${k}`] = model.add('accessors', { ...layout, byteOffset });
    }
    return model;
}

async function decodedValues(sample, packed, ...options) {
    const baked = await bake(modelWith(sample, packed), '--no-optimize', ...options);
    const asset = new Unpacked(baked.asset.bytes);
    const { POSITION, ...attributes } = asset.primitive().attributes;
    const columns = range(Object.keys(attributes).length).map((k) => asset.elements(attributes[`_${k}`]));
    return sample.stride > 252 ? columns.flat(2) : range(sample.count).flatMap((i) => columns.flatMap((of) => of[i]));
}

for (const sample of ATTRIBUTE_SAMPLES) {
    test(`${sample.count} elements of ${sample.stride} bytes load from both versions, and pack again`, async () => {
        assert.deepEqual(await decodedValues(sample, encodeAttributes(sample, 0)), [...sample.bytes]);
        assert.deepEqual(await decodedValues(sample, encodeAttributes(sample, 1)), [...sample.bytes]);
        assert.deepEqual(await decodedValues(sample, encodeAttributes(sample, 1), '--compress'), [...sample.bytes]);
    });
}

const WIDE = ATTRIBUTE_SAMPLES.find(({ name }) => name === '256x28');

test('the samples use every control mode and channel mode', () => {
    const packed = encodeAttributes(WIDE, 1);
    const controls = [...packed.subarray(1, 8)].flatMap((byte) => range(4).map((k) => (byte >> (2 * k)) & 3));
    const modes = [...packed.subarray(-7)];
    assert.deepEqual(new Set(controls), new Set([0, 1, 2, 3]));
    assert.deepEqual(new Set(modes.map((mode) => mode & 15)), new Set([0, 1, 2]));
    assert.ok(modes.some((mode) => mode >> 4));
});

for (const sample of FILTER_SAMPLES) {
    test(`the filter ${sample.name} decodes as the reference decoder has it`, async () => {
        const { count, stride, filter, Values } = sample;
        const packed = encodeAttributes(sample, 1);
        const expected = new Values(4 * count);
        MeshoptDecoder.decodeGltfBuffer(bytesOf(expected), count, stride, packed, 'ATTRIBUTES', filter);
        const actual = await decodedValues(sample, packed);
        // The specification lets decoders of the integer filters differ by one step.
        const tolerance = Values === Float32Array ? 0 : 1;
        expected.forEach((value, i) => assert.ok(Math.abs(actual[i] - value) <= tolerance, `${actual[i]} for ${value}`));
    });
}

const withByte = (packed, at, value) => packed.map((byte, i) => (i === at ? value : byte));
for (const [damage, apply] of Object.entries({
    'an unknown version': (packed) => withByte(packed, 0, 0xa2),
    'no room for its tail': (packed) => packed.subarray(0, 30),
    'a byte too few': (packed) => Buffer.concat([packed.subarray(0, -36), packed.subarray(-35)]),
    'a byte too many': (packed) => Buffer.concat([packed.subarray(0, -35), Buffer.of(0), packed.subarray(-35)]),
    'only its tail': (packed) => Buffer.concat([packed.subarray(0, 1), packed.subarray(-35)]),
    'an unknown channel mode': (packed) => withByte(packed, packed.length - 1, 3),
    'rotated byte deltas': (packed) => withByte(packed, packed.length - 1, 0x10),
})) {
    test(`a stream of version 1 with ${damage} is refused`, () => {
        const model = modelWith(WIDE, apply(encodeAttributes(WIDE, 1)));
        assert.equal(refuse(model, 'COMPRESSION_DAMAGED').pointer, '/bufferViews/1');
    });
}
