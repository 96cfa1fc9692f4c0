// Reads uncompressed glTF, for comparing what went in with what came out.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ARRAYS, Mode, WIDTHS } from './builder.mjs';

export const range = (count) => Array.from({ length: count }, (_, i) => i);

// Splits a list, strip or fan of corners into triangles, as the specification does.
function assemble(corners, mode) {
    if (mode === Mode.TRIANGLES) return range(corners.length / 3).map((i) => corners.slice(3 * i, 3 * i + 3));
    const pick = (i) => (mode === Mode.FAN ? [i + 1, i + 2, 0] : [i, i + 1 + (i % 2), i + 2 - (i % 2)]);
    return range(corners.length - 2).map((i) => pick(i).map((at) => corners[at]));
}

// The same text whichever corner comes first, and different text for the other winding.
const triangleText = ([a, b, c]) => [`${a} | ${b} | ${c}`, `${b} | ${c} | ${a}`, `${c} | ${a} | ${b}`].sort()[0];

export class Asset {
    #buffers = [];

    constructor(bytes, folder) {
        this.bytes = bytes;
        this.folder = folder;
        const isGlb = bytes.toString('latin1', 0, 4) === 'glTF';
        const jsonEnd = isGlb ? 20 + bytes.readUInt32LE(12) : bytes.length;
        this.json = JSON.parse(bytes.toString('utf8', isGlb ? 20 : 0, jsonEnd));
        this.binaryChunk = jsonEnd < bytes.length ? bytes.subarray(jsonEnd + 8) : undefined;
    }

    static read(path) {
        return new Asset(readFileSync(path), dirname(path));
    }

    static of(model) {
        return new Asset(model.glb());
    }

    resource(uri) {
        if (uri.startsWith('data:')) return Buffer.from(uri.slice(uri.indexOf(',') + 1), 'base64');
        return readFileSync(join(this.folder, decodeURIComponent(uri)));
    }

    view(index) {
        const { buffer, byteOffset = 0, byteLength } = this.json.bufferViews[index];
        const { uri } = this.json.buffers[buffer];
        this.#buffers[buffer] ??= uri ? this.resource(uri) : this.binaryChunk;
        return this.#buffers[buffer].subarray(byteOffset, byteOffset + byteLength);
    }

    image(index) {
        const { uri, bufferView } = this.json.images[index];
        return uri ? this.resource(uri) : this.view(bufferView);
    }

    #rows({ bufferView, byteOffset = 0, componentType }, count, width) {
        if (bufferView === undefined) return range(count).map(() => Array(width).fill(0));
        const { BYTES_PER_ELEMENT: size, name } = ARRAYS[componentType];
        const bytes = this.view(bufferView);
        const data = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
        const get = data[`get${name.replace('Array', '')}`].bind(data);
        const stride = this.json.bufferViews[bufferView].byteStride ?? size * width;
        const columns = range(width);
        return range(count).map((i) => columns.map((j) => get(byteOffset + i * stride + j * size, true)));
    }

    // An accessor's elements, each an array of the numbers as stored.
    elements(index) {
        const accessor = this.json.accessors[index];
        const { count, type, componentType, sparse } = accessor;
        const rows = this.#rows(accessor, count, WIDTHS[type]);
        if (sparse) {
            const values = this.#rows({ ...sparse.values, componentType }, sparse.count, WIDTHS[type]);
            this.#rows(sparse.indices, sparse.count, 1).forEach(([at], i) => (rows[at] = values[i]));
        }
        return rows;
    }

    values(index) {
        return this.elements(index).flat();
    }

    names(list) {
        return (this.json[list] ?? []).map(({ name }) => name);
    }

    named(list, name) {
        const found = (this.json[list] ?? []).filter((object) => object.name === name);
        assert.equal(found.length, 1, `${list} named ${name}, among ${this.names(list)}`);
        return found[0];
    }

    // The first primitive of the mesh on the named node.
    primitive(node = 'Thing') {
        return this.json.meshes[this.named('nodes', node).mesh].primitives[0];
    }

    vertexCount(primitive) {
        return this.json.accessors[primitive.attributes.POSITION].count;
    }

    indices(primitive) {
        return primitive.indices === undefined ? range(this.vertexCount(primitive)) : this.values(primitive.indices);
    }

    // For each index, text that holds every attribute and morph target of its vertex.
    corners(primitive) {
        const columns = [primitive.attributes, ...(primitive.targets ?? [])].flatMap((set) =>
            Object.keys(set)
                .sort()
                .map((name) => this.elements(set[name]).map((element) => `${name}=${element}`)),
        );
        const vertices = columns[0].map((_, i) => columns.map((column) => column[i]).join(' '));
        return this.indices(primitive).map((index) => vertices[index]);
    }

    trianglesInOrder(primitive) {
        return assemble(this.corners(primitive), primitive.mode ?? Mode.TRIANGLES).map(triangleText);
    }

    triangles(primitive) {
        return this.trianglesInOrder(primitive).sort();
    }

    // What a primitive draws, whatever its storage.
    drawn(primitive) {
        const { mode = Mode.TRIANGLES } = primitive;
        return mode < Mode.TRIANGLES ? { mode, corners: this.corners(primitive) } : this.triangles(primitive);
    }

    geometry() {
        return (this.json.meshes ?? []).map(({ primitives }) => primitives.map((primitive) => this.drawn(primitive)));
    }
}

export function assertSameGeometry(asset, model) {
    assert.deepEqual(asset.geometry(), Asset.of(model).geometry());
}
