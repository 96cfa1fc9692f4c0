// Attribute streams for meshopt compression, packed by the reference encoder.
import { MeshoptEncoder } from 'meshoptimizer';
import { bytesOf } from './builder.mjs';
import { range } from './reader.mjs';

await MeshoptEncoder.ready;

function noise(i) {
    const mixed = Math.imul(i ^ (i >>> 3) ^ 0x5bd1e995, 0x9e3779b1);
    return Math.imul(mixed ^ (mixed >>> 15), 0x85ebca6b) >>> 0;
}

// Between them, these make an encoder use every bit length, control mode and channel mode.
const WORDS = [
    (i) => (noise(i) % 2) + 256 * (noise(i + 1000) % 7) + 65536 * (noise(i) % 23 ? 0 : 99),
    (i) => ((200 * i + (noise(i) % 90)) & 0xffff) * 0x10001,
    (i) => (noise(i) & 0xff) << 5,
    (i) => noise(i),
    () => 0x12345678,
    (i) => (i % 96 < 32 ? 7 : noise(i) >>> (i % 96 < 64 ? 24 : 29)),
    (i) => (noise(i) & 0xffff) << 11,
];

// The counts lie on both sides of the ends of groups and blocks.
export const ATTRIBUTE_SAMPLES = [
    [1, 4],
    [15, 8],
    [16, 12],
    [17, 20],
    [256, 28],
    [257, 32],
    [700, 36],
    [33, 256],
].map(([count, stride]) => {
    const words = range(count).flatMap((i) => range(stride / 4).map((c) => WORDS[c % WORDS.length](i + c)));
    return { name: `${count}x${stride}`, count, stride, bytes: bytesOf(Uint32Array.from(words)) };
});

function filtered(filter, encode, Values, bits, element) {
    const [count, stride] = [203, 4 * Values.BYTES_PER_ELEMENT];
    const values = range(count).flatMap((i) => element(range(4).map((c) => noise(4 * i + c) / 2 ** 31 - 1)));
    const bytes = encode(Float32Array.from(values), count, stride, bits);
    return { name: `${filter}-${stride}-${bits}`, count, stride, bytes, filter, Values };
}

const unit = (vector) => vector.map((value) => value / Math.hypot(...vector));
const tangent = ([x, y, z, w]) => [...unit([x, y, z]), Math.sign(w)];
const color = (vector) => vector.map((value) => Math.min(Math.max(value + 0.5, 0), 1));
const { encodeFilterOct, encodeFilterQuat, encodeFilterExp, encodeFilterColor } = MeshoptEncoder;

export const FILTER_SAMPLES = [
    ...[4, 8].map((bits) => filtered('OCTAHEDRAL', encodeFilterOct, Int8Array, bits, tangent)),
    ...[9, 16].map((bits) => filtered('OCTAHEDRAL', encodeFilterOct, Int16Array, bits, tangent)),
    ...[4, 12, 16].map((bits) => filtered('QUATERNION', encodeFilterQuat, Int16Array, bits, unit)),
    ...[5, 23].map((bits) => filtered('EXPONENTIAL', encodeFilterExp, Float32Array, bits, (vector) => vector)),
    ...[2, 5, 8].map((bits) => filtered('COLOR', encodeFilterColor, Uint8Array, bits, color)),
    ...[3, 10, 16].map((bits) => filtered('COLOR', encodeFilterColor, Uint16Array, bits, color)),
];

// The highest level tries every channel mode.
export const encodeAttributes = ({ bytes, count, stride }, version) =>
    MeshoptEncoder.encodeVertexBufferLevel(bytes, count, stride, 3, version);
