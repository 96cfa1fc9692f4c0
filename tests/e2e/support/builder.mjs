// Builds small glTF files.

export const Mode = { POINTS: 0, LINES: 1, LINE_LOOP: 2, LINE_STRIP: 3, TRIANGLES: 4, STRIP: 5, FAN: 6 };
export const Wrap = { CLAMP: 33071, MIRROR: 33648, REPEAT: 10497 };
export const ARRAYS = {
    5120: Int8Array,
    5121: Uint8Array,
    5122: Int16Array,
    5123: Uint16Array,
    5125: Uint32Array,
    5126: Float32Array,
};
export const WIDTHS = { SCALAR: 1, VEC2: 2, VEC3: 3, VEC4: 4, MAT2: 4, MAT3: 9, MAT4: 16 };

export const bytesOf = (array) => Buffer.from(array.buffer, array.byteOffset, array.byteLength);
export const dataUri = (bytes, type = 'application/octet-stream') => `data:${type};base64,${bytes.toString('base64')}`;
export const componentType = (array) => Number(Object.keys(ARRAYS).find((type) => array instanceof ARRAYS[type]));

const padded = (bytes, fill) => Buffer.concat([bytes, Buffer.alloc(-bytes.length & 3, fill)]);
const words = (...values) => bytesOf(Uint32Array.from(values));
const chunk = (type, bytes) => Buffer.concat([words(bytes.length), Buffer.from(type), bytes]);

export function packGlb(text, binary, jsonPadding = ' ') {
    const chunks = [chunk('JSON', padded(Buffer.from(text), jsonPadding))];
    if (binary?.length) chunks.push(chunk('BIN\0', padded(binary, 0)));
    const body = Buffer.concat(chunks);
    return Buffer.concat([Buffer.from('glTF'), words(2, 12 + body.length), body]);
}

export function boundsOf(values, width) {
    const min = Array(width).fill(Infinity);
    const max = Array(width).fill(-Infinity);
    values.forEach((value, i) => {
        if (!Number.isFinite(value)) return;
        min[i % width] = Math.min(min[i % width], value);
        max[i % width] = Math.max(max[i % width], value);
    });
    return { min, max };
}

// Methods that add an object return its index.
export class Model {
    json = { asset: { version: '2.0' }, scene: 0, scenes: [{}] };
    #parts = [];
    #size = 0;

    add(list, object) {
        return (this.json[list] ??= []).push(object) - 1;
    }

    use(...extensions) {
        this.json.extensionsUsed = [...new Set([...(this.json.extensionsUsed ?? []), ...extensions])];
    }

    require(extension) {
        this.use(extension);
        this.add('extensionsRequired', extension);
    }

    // Returns where the bytes lie in the buffer.
    store(array) {
        const range = { buffer: 0, byteOffset: this.#size, byteLength: array.byteLength };
        this.#parts.push(padded(bytesOf(array), 0));
        this.#size += this.#parts.at(-1).length;
        this.json.buffers ??= [{}];
        this.json.buffers[0].byteLength = this.#size;
        return range;
    }

    view(array, properties) {
        return this.add('bufferViews', { ...this.store(array), ...properties });
    }

    // A plain array holds floats.
    accessor(values, type, properties) {
        const array = Array.isArray(values) ? Float32Array.from(values) : values;
        const count = array.length / WIDTHS[type];
        const bufferView = this.view(array);
        return this.add('accessors', { bufferView, componentType: componentType(array), count, type, ...properties });
    }

    bounded(values, type, properties) {
        return this.accessor(values, type, { ...boundsOf(Float32Array.from(values), WIDTHS[type]), ...properties });
    }

    // Returns the `sparse` property of an accessor of floats.
    sparse(indices, values) {
        return {
            count: indices.length,
            indices: { bufferView: this.view(Uint16Array.from(indices)), componentType: 5123 },
            values: { bufferView: this.view(Float32Array.from(values)) },
        };
    }

    // Returns a primitive. `shape` holds the values of each attribute and, optionally, `indices`.
    primitive({ indices, ...attributes }, properties) {
        const count = attributes.POSITION.length / 3;
        const primitive = { attributes: {}, ...properties };
        for (const [name, values] of Object.entries(attributes)) {
            const type = values.length === count ? 'SCALAR' : `VEC${values.length / count}`;
            primitive.attributes[name] = name === 'POSITION' ? this.bounded(values, type) : this.accessor(values, type);
        }
        if (indices) {
            primitive.indices = this.accessor(Array.isArray(indices) ? Uint32Array.from(indices) : indices, 'SCALAR');
        }
        return primitive;
    }

    mesh(name, shape, properties) {
        return this.add('meshes', { name, primitives: [this.primitive(shape, properties)] });
    }

    root(node) {
        const index = this.add('nodes', node);
        (this.json.scenes[0].nodes ??= []).push(index);
        return index;
    }

    // A mesh and a root node for it, both called `name`. Returns the node.
    object(name, shape, properties) {
        return this.root({ name, mesh: this.mesh(name, shape, properties) });
    }

    image(bytes, properties) {
        return this.add('images', { bufferView: this.view(bytes), mimeType: 'image/png', ...properties });
    }

    texture(bytes, properties) {
        return this.add('textures', { source: this.image(bytes), ...properties });
    }

    // A clip of one channel, with keys at 0 and 1 seconds.
    clip(name, target, values, type) {
        const samplers = [{ input: this.bounded([0, 1], 'SCALAR'), output: this.accessor(values, type) }];
        return this.add('animations', { name, samplers, channels: [{ sampler: 0, target }] });
    }

    binary() {
        return Buffer.concat(this.#parts);
    }

    glb() {
        return packGlb(JSON.stringify(this.json), this.binary());
    }

    // The text of a .gltf whose buffer is at `uri`.
    gltf(uri = dataUri(this.binary())) {
        const buffers = this.json.buffers?.map((buffer, i) => (i === 0 ? { ...buffer, uri } : buffer));
        return JSON.stringify({ ...this.json, buffers }, null, 1);
    }
}

export function modelOf(shape, properties) {
    const model = new Model();
    model.object('Thing', shape, properties);
    return model;
}
