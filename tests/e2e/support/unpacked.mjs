// An asset whose compressed views are read with three.js's meshopt decoder.
import assert from 'node:assert/strict';
import { MeshoptDecoder } from 'three/addons/libs/meshopt_decoder.module.js';
import { Asset } from './reader.mjs';

const MESHOPT = 'EXT_meshopt_compression';
const FIRST_BYTES = { ATTRIBUTES: 0xa0, TRIANGLES: 0xe1, INDICES: 0xd1 };
await MeshoptDecoder.ready;

export class Unpacked extends Asset {
    view(index) {
        const view = this.json.bufferViews[index];
        if (!view.extensions?.[MESHOPT]) return super.view(index);
        const { buffer, byteOffset = 0, byteLength, byteStride, count, mode, filter } = view.extensions[MESHOPT];
        const { uri } = this.json.buffers[buffer];
        const packed = (uri ? this.resource(uri) : this.binaryChunk).subarray(byteOffset, byteOffset + byteLength);
        assert.equal(packed[0], FIRST_BYTES[mode]);
        assert.equal(view.byteLength, count * byteStride);
        assert.equal(view.byteStride ?? byteStride, byteStride);
        const { byteLength: room, ...fallback } = this.json.buffers[view.buffer];
        assert.deepEqual(fallback, { extensions: { [MESHOPT]: { fallback: true } } });
        assert.ok((view.byteOffset ?? 0) + view.byteLength <= room);
        const bytes = Buffer.alloc(view.byteLength);
        MeshoptDecoder.decodeGltfBuffer(bytes, count, byteStride, packed, mode, filter);
        return bytes;
    }

    packing(accessor) {
        return this.json.bufferViews[this.json.accessors[accessor].bufferView].extensions?.[MESHOPT];
    }
}
