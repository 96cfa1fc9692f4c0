// Measures levels of detail from the file alone.
import { Triangle, Vector3 } from 'three';
import { range } from './reader.mjs';

export const EVERY_MESH = ['--lod-min-triangles', '0'];

export const primitivesOf = (asset, name) => asset.json.meshes[asset.named('nodes', name).mesh].primitives;
export const noteOf = (asset, name) => asset.named('nodes', name).extras.kiln.lod;
export const levelsOf = (asset, stem = 'Thing') =>
    asset.names('nodes').filter((name) => new RegExp(`^${stem}_LOD\\d+$`).test(name));

// Each vertex of a primitive, with a property for each attribute; `morph` is its offset in the first target.
export function verticesOf(asset, { attributes, targets, material }) {
    const sources = { ...attributes, ...(targets && { morph: targets[0].POSITION }) };
    const columns = Object.entries(sources).map(([name, accessor]) => [name, asset.elements(accessor)]);
    return columns[0][1].map((_, i) => ({
        material,
        ...Object.fromEntries(columns.map(([name, elements]) => [name, elements[i]])),
    }));
}

// The triangles that the named node draws, as triples of vertices.
export function facesOf(asset, name) {
    return primitivesOf(asset, name).flatMap((primitive) => {
        const vertices = verticesOf(asset, primitive);
        const corners = asset.indices(primitive).map((index) => vertices[index]);
        return range(corners.length / 3).map((i) => corners.slice(3 * i, 3 * i + 3));
    });
}

export const atRest = ({ POSITION }) => new Vector3(...POSITION);
export const triangleOf = (face, place = atRest) => new Triangle(...face.map(place));
export const areaOf = (faces) => faces.reduce((sum, face) => sum + triangleOf(face).getArea(), 0);

// The number of edges that no triangle runs along the other way.
export function openEdges(faces, place = atRest) {
    const edges = faces.flatMap((face) => {
        const [a, b, c] = face.map((vertex) => `${place(vertex).toArray()}`);
        return [
            [a, b],
            [b, c],
            [c, a],
        ];
    });
    const present = new Set(edges.map((edge) => edge.join('>')));
    return edges.filter(([from, to]) => !present.has(`${to}>${from}`)).length;
}

// How far the furthest vertex of `full` is from the surface of `level`, when `place` has moved both.
export function deviation(full, level, place = atRest) {
    const triangles = level.map((face) => triangleOf(face, place)).filter((triangle) => triangle.getArea() > 0);
    const nearest = new Vector3();
    let worst = 0;
    for (const vertex of new Set(full.flat())) {
        const point = place(vertex);
        let least = Infinity;
        for (let i = 0; i < triangles.length && least > worst; i++) {
            least = Math.min(least, triangles[i].closestPointToPoint(point, nearest).distanceTo(point));
        }
        worst = Math.max(worst, least);
    }
    return worst;
}

// A grid of 2 * columns * rows triangles. `vertexAt(u, v)` gives the attributes at each point of the unit square.
export function grid(columns, rows, vertexAt) {
    const shape = { indices: [] };
    for (let y = 0; y <= rows; y++) {
        for (let x = 0; x <= columns; x++) {
            for (const [name, values] of Object.entries(vertexAt(x / columns, y / rows))) {
                (shape[name] ??= []).push(...values);
            }
            const [at, above] = [y * (columns + 1) + x, (y + 1) * (columns + 1) + x];
            if (x < columns && y < rows) shape.indices.push(at, at + 1, above + 1, at, above + 1, above);
        }
    }
    return shape;
}

// One shape of several that have the same attributes.
export function joined(shapes) {
    const whole = {};
    for (const { indices, ...attributes } of shapes) {
        const first = (whole.POSITION?.length ?? 0) / 3;
        (whole.indices ??= []).push(...indices.map((index) => first + index));
        for (const [name, values] of Object.entries(attributes)) (whole[name] ??= []).push(...values);
    }
    return whole;
}

export const placed = (shape, scale, offset) => ({
    ...shape,
    POSITION: shape.POSITION.map((value, i) => value * scale + offset[i % 3]),
});
