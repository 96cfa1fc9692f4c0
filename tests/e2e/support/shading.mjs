// Scenes whose occlusion has a closed form, and the vertices of a baked file.
import { Model } from './builder.mjs';
import { range } from './reader.mjs';

const SCALES = { 5121: 255, 5123: 65535, 5126: 1 };
export const PRECISE = ['--ao-rays', '256'];
export const DATA = ['--ao-layout', 'foliage'];

const facing = (normal, POSITION, indices) => ({
    POSITION,
    NORMAL: range(POSITION.length / 3).flatMap(() => normal),
    indices,
});

// Level, facing up, from (x0, z0) to (x1, z1).
export const slab = (y, x0, z0, x1 = -x0, z1 = -z0) => ({
    ...facing([0, 1, 0], [x0, y, z0, x0, y, z1, x1, y, z1, x1, y, z0], [0, 1, 2, 0, 2, 3]),
    TEXCOORD_0: [0, 0, 0, 1, 1, 1, 1, 0],
});

// In the plane x = 0, facing +X.
export const wall = (size, bottom = 0) =>
    facing([1, 0, 0], [0, bottom, -size, 0, size, -size, 0, size, size, 0, bottom, size], [0, 1, 2, 0, 2, 3]);

export function disc(y, radius, sides = 96) {
    const rim = range(sides).map((i) => (-2 * Math.PI * i) / sides);
    const positions = [0, y, 0, ...rim.flatMap((angle) => [radius * Math.cos(angle), y, radius * Math.sin(angle)])];
    return facing(
        [0, 1, 0],
        positions,
        range(sides).flatMap((i) => [0, i + 1, ((i + 1) % sides) + 1]),
    );
}

// A speck called Probe at the origin, facing up.
export function probeModel() {
    const model = new Model();
    model.object('Probe', slab(0, -0.001, -0.001));
    return model;
}

// Each vertex as { attribute: numbers }, with normalised integers brought to 0..1.
export function verticesOf(asset, primitive) {
    const columns = Object.entries(primitive.attributes).map(([name, index]) => {
        const scale = SCALES[asset.json.accessors[index].componentType];
        return [name, asset.elements(index).map((element) => element.map((value) => value / scale))];
    });
    const used = [...new Set(asset.indices(primitive))];
    return used.map((i) => Object.fromEntries(columns.map(([name, values]) => [name, values[i]])));
}

export const verticesAt = (asset, node, primitive = 0) =>
    verticesOf(asset, asset.json.meshes[asset.named('nodes', node).mesh].primitives.at(primitive));
export const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
