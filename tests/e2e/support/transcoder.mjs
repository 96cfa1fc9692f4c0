// Reads KTX2 with the Basis transcoder that three.js ships.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import { compileFunction } from 'node:vm';
import { KHR_DF_MODEL_ETC1S, KHR_DF_MODEL_UASTC, KHR_DF_TRANSFER_SRGB, read } from 'ktx-parse';
import { convert } from './command.mjs';
import { decodeEtc } from './etc.mjs';
import { range } from './reader.mjs';

export const Target = { ETC1: 0, ETC2: 1, BC1: 2, BC3: 3, BC7: 7, ASTC: 10, RGBA: 13 };

// The script is CommonJS inside a package of ES modules, so neither `import` nor `require` can load it.
function loadBasis() {
    const require = createRequire(import.meta.url);
    const path = require.resolve('three/examples/jsm/libs/basis/basis_transcoder.js');
    const script = compileFunction(`${readFileSync(path)}\nreturn BASIS;`, ['require', '__dirname', '__filename']);
    return script(require, dirname(path), path)({ wasmBinary: readFileSync(path.replace(/js$/, 'wasm')) });
}

const basis = await loadBasis();
basis.initializeBasis();

function transcodeLevel(file, level, target) {
    const { origWidth: width, origHeight: height } = file.getImageLevelInfo(level, 0, 0);
    const data = Buffer.alloc(file.getImageTranscodedSizeInBytes(level, 0, 0, target));
    assert.ok(file.transcodeImage(data, level, 0, 0, target, 0, -1, -1), `level ${level} does not transcode`);
    const isEtc = target === Target.ETC1 || target === Target.ETC2;
    return isEtc ? decodeEtc(data, width, height, target === Target.ETC2) : { width, height, data };
}

// Every mip level. They are pictures for the RGBA and ETC targets, and hold blocks for the others.
export function transcode(bytes, target = Target.RGBA) {
    const file = new basis.KTX2File(new Uint8Array(bytes));
    try {
        assert.ok(file.isValid() && file.startTranscoding(), 'the transcoder refuses the file');
        return range(file.getLevels()).map((level) => transcodeLevel(file, level, target));
    } finally {
        file.close();
        file.delete();
    }
}

export const descriptor = (bytes) => read(bytes).dataFormatDescriptor[0];
export const isSrgb = (bytes) => descriptor(bytes).transferFunction === KHR_DF_TRANSFER_SRGB;

export const CODECS = ['etc1s', 'uastc'];
export const codecOf = (bytes) =>
    ({ [KHR_DF_MODEL_ETC1S]: 'etc1s', [KHR_DF_MODEL_UASTC]: 'uastc' })[descriptor(bytes).colorModel];

// The UASTC file that `kiln texture` makes of an image file.
export const encode = (image, role = 'color') => convert(image, '--role', role, '--codec', 'uastc').bytes;
