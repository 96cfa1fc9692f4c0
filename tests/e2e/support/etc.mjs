// Decodes the ETC1 colour and EAC alpha blocks that the transcoder makes, from the Khronos Data Format Specification.
import assert from 'node:assert/strict';
import { paint } from './pictures.mjs';

// The small and the large step of each table.
const COLOR_STEPS = [[2, 8], [5, 17], [9, 29], [13, 42], [18, 60], [24, 80], [33, 106], [47, 183]];

// The four downward steps of each table. The upward ones are each one less.
const ALPHA_STEPS = [
    [3, 6, 9, 15], [3, 7, 10, 13], [2, 5, 8, 13], [2, 4, 6, 13], [3, 6, 8, 12], [3, 7, 9, 11], [4, 7, 8, 11],
    [3, 5, 8, 11], [2, 6, 8, 10], [2, 5, 8, 10], [2, 4, 8, 10], [2, 5, 7, 10], [3, 4, 7, 10], [1, 2, 3, 10],
    [4, 6, 8, 9], [3, 5, 7, 9],
];

const clamp = (value) => Math.min(255, Math.max(0, value));

function baseChannel(byte, differential, second) {
    if (!differential) return 17 * (second ? byte & 15 : byte >> 4);
    const value = (byte >> 3) + (second ? (byte << 29) >> 29 : 0);
    assert.ok(value >= 0 && value < 32, 'a differential colour overflows, so ETC2 would read another mode');
    return (value << 3) | (value >> 2);
}

function colorAt(block, x, y) {
    const second = (block[3] & 1 ? y : x) >= 2;
    const bit = 4 * x + y;
    const step = COLOR_STEPS[(block[3] >> (second ? 2 : 5)) & 7][(block.readUInt16BE(6) >> bit) & 1];
    const offset = (block.readUInt16BE(4) >> bit) & 1 ? -step : step;
    return [0, 1, 2].map((channel) => clamp(baseChannel(block[channel], block[3] & 2, second) + offset));
}

function alphaAt(block, x, y) {
    const index = Math.floor(block.readUIntBE(2, 6) / 8 ** (15 - 4 * x - y)) % 8;
    const step = ALPHA_STEPS[block[1] & 15][index & 3];
    return clamp(block[0] + (block[1] >> 4) * (index < 4 ? -step : step - 1));
}

export function decodeEtc(bytes, width, height, hasAlpha) {
    const size = hasAlpha ? 16 : 8;
    return paint(width, height, (x, y) => {
        const block = bytes.subarray(size * ((y >> 2) * Math.ceil(width / 4) + (x >> 2)));
        return [...colorAt(block.subarray(size - 8), x & 3, y & 3), hasAlpha ? alphaAt(block, x & 3, y & 3) : 255];
    });
}
