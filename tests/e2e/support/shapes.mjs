// Geometry for Model.primitive, and seeded random numbers.
import { range } from './reader.mjs';

// Returns a function that gives integers below its argument.
export function seededRandom(seed) {
    let state = seed;
    return (limit) => {
        state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
        return Math.floor((state / 2 ** 32) * limit);
    };
}

export const triangle = (z = 0) => ({ POSITION: [0, 0, z, 1, 0, z, 0, 1, z], indices: [0, 1, 2] });

export const quad = () => ({
    POSITION: [0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0],
    NORMAL: [0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1],
    TANGENT: [1, 0, 0, 1, 1, 0, 0, 1, 1, 0, 0, 1, 1, 0, 0, 1],
    TEXCOORD_0: [0, 1, 1, 1, 1, 0, 0, 0],
    indices: [0, 1, 2, 0, 2, 3],
});

// A gently rolling unit square of 2 * columns * rows triangles.
export function terrain(columns, rows = columns) {
    const shape = { POSITION: [], TEXCOORD_0: [], indices: [] };
    for (let y = 0; y <= rows; y++) {
        for (let x = 0; x <= columns; x++) {
            const [u, v, at] = [x / columns, y / rows, y * (columns + 1) + x];
            const above = at + columns + 1;
            shape.POSITION.push(u, v, 0.05 * Math.sin(5 * u) * Math.cos(4 * v));
            shape.TEXCOORD_0.push(u, v);
            if (x < columns && y < rows) shape.indices.push(at, at + 1, above + 1, at, above + 1, above);
        }
    }
    return shape;
}

// A closed unit sphere of 4 * rings * (rings - 1) triangles.
export function sphere(rings) {
    const around = 2 * rings;
    const POSITION = [0, 0, 1, 0, 0, -1];
    const indices = [];
    const vertex = (ring, step) => (ring === 0 ? 0 : ring === rings ? 1 : 2 + (ring - 1) * around + (step % around));
    for (let ring = 1; ring < rings; ring++) {
        for (let step = 0; step < around; step++) {
            const [tilt, turn] = [(Math.PI * ring) / rings, (Math.PI * step) / rings];
            POSITION.push(Math.sin(tilt) * Math.cos(turn), Math.sin(tilt) * Math.sin(turn), Math.cos(tilt));
            indices.push(vertex(ring - 1, step), vertex(ring, step), vertex(ring, step + 1));
            indices.push(vertex(ring + 1, step + 1), vertex(ring, step + 1), vertex(ring, step));
        }
    }
    return { POSITION, NORMAL: POSITION, indices };
}

// The same triangles with three vertices each, and no indices.
export function unwelded({ indices, ...attributes }) {
    const count = attributes.POSITION.length / 3;
    const expand = (values, width = values.length / count) =>
        indices.flatMap((index) => values.slice(index * width, (index + 1) * width));
    return Object.fromEntries(Object.entries(attributes).map(([name, values]) => [name, expand(values)]));
}

export function shuffled(shape) {
    const random = seededRandom(7);
    const order = range(shape.indices.length / 3);
    for (let i = order.length - 1; i > 0; i--) {
        const j = random(i + 1);
        [order[i], order[j]] = [order[j], order[i]];
    }
    return { ...shape, indices: order.flatMap((i) => shape.indices.slice(3 * i, 3 * i + 3)) };
}

// Binds vertices below y = 0 to the first joint, and the rest to the second.
export function skinned(shape) {
    const heights = shape.POSITION.filter((_, i) => i % 3 === 1);
    return {
        ...shape,
        JOINTS_0: Uint8Array.from(heights.flatMap((y) => [y < 0 ? 0 : 1, 0, 0, 0])),
        WEIGHTS_0: heights.flatMap(() => [1, 0, 0, 0]),
    };
}
