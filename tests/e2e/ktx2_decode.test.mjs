// kiln's KTX2 decoder gives the bytes that three.js's Basis transcoder does.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { KILN, convert } from './support/command.mjs';
import { checker, gradient, marble, noise, png, solid } from './support/pictures.mjs';
import { CODECS, transcode } from './support/transcoder.mjs';

const DECODER = join(dirname(KILN), 'tests/ktx2-texels');

const PICTURES = {
    'marble with alpha': marble(100, (x, y) => (x * 3 + y) & 255),
    'a gradient whose mips have odd sides': gradient(148, 44),
    'noise': noise(64, 64, 4),
    'grey': checker(16),
    'one colour, sent as long runs': solid([200, 30, 90], 128),
};

for (const codec of CODECS) {
    for (const [name, picture] of Object.entries(PICTURES)) {
        test(`${codec}: ${name}`, () => {
            const { bytes } = convert(png(picture), '--role', 'color', '--codec', codec);
            const expected = Buffer.concat(transcode(bytes).map(({ data }) => data));
            assert.ok(execFileSync(DECODER, { input: bytes }).equals(expected));
        });
    }
}
