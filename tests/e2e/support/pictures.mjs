// Pictures, as {width, height, data} with 8-bit RGBA data, and PNG files.
import assert from 'node:assert/strict';
import { deflateSync } from 'node:zlib';
import { range } from './reader.mjs';
import { seededRandom } from './shapes.mjs';

// `colorAt(x, y)` gives [r, g, b] or [r, g, b, a].
export function paint(width, height, colorAt) {
    const data = Buffer.alloc(width * height * 4, 255);
    for (let y = 0; y < height; y++) {
        for (let x = 0; x < width; x++) data.set(colorAt(x, y).map(Math.round), 4 * (y * width + x));
    }
    return { width, height, data };
}

export const solid = (color, side = 8) => paint(side, side, () => color);
export const checker = (side) => paint(side, side, (x, y) => Array(3).fill((x + y) % 2 ? 255 : 0));

// Red rises to the right and green downwards, at any size.
export const gradient = (width, height = width) =>
    paint(width, height, (x, y) => [40 + (160 * (x + 0.5)) / width, 60 + (120 * (y + 0.5)) / height, 90]);

// Soft colours under sharper light and shade, as in a photograph.
export const marble = (side, alphaAt = () => 255) =>
    paint(side, side, (x, y) => {
        const light = 35 * Math.sin(x / 3 + 2 * Math.sin(y / 5)) + ((x + 2 * y) % 37 < 18 ? 15 : -15);
        const tint = [130 + 60 * Math.sin(x / 23), 120 + 50 * Math.cos(y / 19), 100 + 40 * Math.sin((x + y) / 31)];
        return [...tint.map((value) => value + light), alphaAt(x, y)];
    });

export const GREEN = [40, 180, 30];
export const leaf = (outside) => paint(64, 64, (x, y) => (Math.hypot(x - 30, y - 33) < 21 ? GREEN : outside));

export function noise(width, height, channels = 3) {
    const random = seededRandom(3);
    return paint(width, height, () => range(channels).map(() => random(256)));
}

export const texel = ({ width, data }, x, y) => [...data.subarray(4 * (y * width + x), 4 * (y * width + x + 1))];
export const texels = (picture) => range(picture.data.length / 4).map((i) => texel(picture, i, 0));

export function assertNear(actual, expected, tolerance, what = 'the colour') {
    const near = expected.every((value, i) => Math.abs(actual[i] - value) <= tolerance);
    assert.ok(near, `${what} is ${actual}, not within ${tolerance} of ${expected}`);
}

export function psnr(a, b, channels = [0, 1, 2]) {
    assert.deepEqual([a.width, a.height], [b.width, b.height]);
    let sum = 0;
    for (let at = 0; at < a.data.length; at += 4) {
        for (const channel of channels) sum += (a.data[at + channel] - b.data[at + channel]) ** 2;
    }
    return 10 * Math.log10((255 ** 2 * a.width * a.height * channels.length) / sum);
}

export function bigEndian(...values) {
    const bytes = Buffer.alloc(4 * values.length);
    values.forEach((value, i) => bytes.writeUInt32BE(value, 4 * i));
    return bytes;
}

const CRC_TABLE = range(256).map((byte) => range(8).reduce((crc) => (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0), byte));

function pngChunk([type, content]) {
    const body = Buffer.concat([Buffer.from(type), Buffer.from(content)]);
    const crc = ~body.reduce((sum, byte) => CRC_TABLE[(sum ^ byte) & 255] ^ (sum >>> 8), ~0);
    return Buffer.concat([bigEndian(body.length - 4), body, bigEndian(crc >>> 0)]);
}

// `rows` hold packed samples; `chunks` are [type, bytes] pairs that go before them.
export function rawPng({ width, height, depth = 8, colorType = 6, rows, chunks = [] }) {
    const header = [...bigEndian(width, height), depth, colorType, 0, 0, 0];
    const data = deflateSync(Buffer.concat(rows.flatMap((row) => [Buffer.of(0), Buffer.from(row)])));
    const all = [['IHDR', header], ...chunks, ['IDAT', data], ['IEND', []]];
    return Buffer.concat([Buffer.from('\x89PNG\r\n\x1a\n', 'latin1'), ...all.map(pngChunk)]);
}

export function png({ width, height, data }, chunks) {
    const rows = range(height).map((y) => data.subarray(4 * y * width, 4 * (y + 1) * width));
    return rawPng({ width, height, rows, chunks });
}
