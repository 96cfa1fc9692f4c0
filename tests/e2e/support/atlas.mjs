// Checks a lightmap layout from the file alone, by exact geometry on every pair of nearby triangles.
import assert from 'node:assert/strict';
import { Matrix4, Quaternion, Triangle, Vector3 } from 'three';
import { joined, verticesOf } from './levels.mjs';
import { range } from './reader.mjs';

// LeakSanitizer can misread the thread-local storage of a library loaded at run time, as Embree is, and then crash.
process.env.ASAN_OPTIONS = `intercept_tls_get_addr=0:${process.env.ASAN_OPTIONS ?? ''}`;

const SLACK = 0.01; // in texels

export const lightmap = (size, ...options) => ['--lightmap-uv', '--lightmap-size', `${size}`, ...options];

// A unit cube with hard edges.
export function cube() {
    const side = (axis, sign) => {
        const turned = (point) => range(3).map((i) => point[(i + 3 - axis) % 3]);
        const corners = [-1, -1, 1, -1, 1, 1, -1, 1];
        return {
            POSITION: range(4).flatMap((i) => turned([sign / 2, (sign * corners[2 * i]) / 2, corners[2 * i + 1] / 2])),
            NORMAL: range(4).flatMap(() => turned([sign, 0, 0])),
            TEXCOORD_0: [0, 0, 1, 0, 1, 1, 0, 1],
            indices: [0, 1, 2, 0, 2, 3],
        };
    };
    return joined(range(6).map((i) => side(i >> 1, i & 1 ? 1 : -1)));
}

function worldMatrix(nodes, index) {
    if (index < 0) return new Matrix4();
    const { matrix, translation = [0, 0, 0], rotation = [0, 0, 0, 1], scale = [1, 1, 1] } = nodes[index];
    const local = matrix
        ? new Matrix4().fromArray(matrix)
        : new Matrix4().compose(new Vector3(...translation), new Quaternion(...rotation), new Vector3(...scale));
    const head = nodes.findIndex(({ extensions }) => extensions?.MSFT_lod?.ids.includes(index));
    const parent = nodes.findIndex(({ children }) => children?.includes(head < 0 ? index : head));
    return worldMatrix(nodes, parent).multiply(local);
}

// What the named nodes draw: for each triangle, its `place` in the world, its `front`, and its three `uvs`.
export function litFaces(asset, ...names) {
    return names.flatMap((name) => {
        const node = asset.named('nodes', name);
        const world = worldMatrix(asset.json.nodes, asset.json.nodes.indexOf(node));
        return asset.json.meshes[node.mesh].primitives.flatMap((primitive) => {
            if ((primitive.mode ?? 4) < 4) return [];
            assert.ok('TEXCOORD_1' in primitive.attributes, `${name} has no lightmap UVs`);
            const vertices = verticesOf(asset, { attributes: primitive.attributes });
            const indices = asset.indices(primitive);
            return range(indices.length / 3).map((i) => {
                const corners = indices.slice(3 * i, 3 * i + 3).map((index) => vertices[index]);
                const place = new Triangle(...corners.map((c) => new Vector3(...c.POSITION).applyMatrix4(world)));
                const front = place.getNormal(new Vector3()).multiplyScalar(Math.sign(world.determinant()));
                return { place, front, uvs: corners.map((corner) => corner.TEXCOORD_1) };
            });
        });
    });
}

const turn = (a, b, p) => (b[0] - a[0]) * (p[1] - a[1]) - (b[1] - a[1]) * (p[0] - a[0]);
const length = (a, b) => Math.hypot(b[0] - a[0], b[1] - a[1]);
const edgesOf = (points) => points.map((point, i) => [point, points[(i + 1) % 3]]);
const sum = (values) => values.reduce((total, value) => total + value, 0);
const inwards = (points) => edgesOf(turn(...points) < 0 ? [...points].reverse() : points);
const depthInside = (points, p) => Math.min(...inwards(points).map(([a, b]) => turn(a, b, p) / length(a, b)));

// Two triangles are apart when an edge of one has the other wholly outside it.
const hasOutside = (one, other) =>
    inwards(one).some(([a, b]) => other.every((p) => turn(a, b, p) <= SLACK * length(a, b)));

function distanceToEdge(p, [a, b]) {
    const along = ((p[0] - a[0]) * (b[0] - a[0]) + (p[1] - a[1]) * (b[1] - a[1])) / length(a, b) ** 2;
    const fraction = Math.max(0, Math.min(1, along));
    return length(p, [a[0] + fraction * (b[0] - a[0]), a[1] + fraction * (b[1] - a[1])]);
}

const cornerGap = (one, other) => Math.min(...one.flatMap((p) => edgesOf(other).map((e) => distanceToEdge(p, e))));

// Triangles in texels. Those joined by a corner's UV have the same `chart`.
function toTexels(faces, size) {
    const leaders = new Map();
    const leader = (key) => {
        while (leaders.has(key)) key = leaders.get(key);
        return key;
    };
    for (const { uvs } of faces) {
        const [first, ...rest] = new Set(uvs.map((uv) => leader(`${uv}`)));
        for (const key of rest) leaders.set(key, first);
    }
    return faces.map(({ uvs }) => {
        const points = uvs.map(([u, v]) => [u * size, v * size]);
        const [low, high] = [Math.min, Math.max].map((pick) => [0, 1].map((i) => pick(...points.map((p) => p[i]))));
        return { points, low, high, chart: leader(`${uvs[0]}`) };
    });
}

function* nearbyPairs(triangles, reach) {
    const sorted = [...triangles].sort((a, b) => a.low[0] - b.low[0]);
    for (const [i, a] of sorted.entries()) {
        for (let j = i + 1; j < sorted.length && sorted[j].low[0] < a.high[0] + reach; j++) {
            if (sorted[j].low[1] < a.high[1] + reach && a.low[1] < sorted[j].high[1] + reach) yield [a, sorted[j]];
        }
    }
}

// The squares of a grid that a triangle's bounds touch, as their lowest corners.
function squaresNear({ low, high }, side) {
    const steps = (i) => range(Math.floor(high[i] / side) + 1).slice(Math.floor(low[i] / side));
    return steps(0).flatMap((x) => steps(1).map((y) => [x * side, y * side]));
}

const coversCentre = (triangle) =>
    squaresNear(triangle, 1).some(([x, y]) => depthInside(triangle.points, [x + 0.5, y + 0.5]) > -1e-4);

// Asserts the guarantees, and returns the layout's figures.
export function assertAtlas(faces, size, padding = 4) {
    const solid = faces.filter(({ place }) => place.getArea() > 0);
    const triangles = toTexels(solid, size);
    const margin = padding / 2 - SLACK;
    for (const { points, low, high } of triangles) {
        assert.ok(Math.min(...low) >= margin && Math.max(...high) <= size - margin, `${points} is at the border`);
        assert.ok(turn(...points) * turn(...triangles[0].points) > 0, `${points} is collapsed or mirrored`);
    }
    for (const [a, b] of nearbyPairs(triangles, padding)) {
        assert.ok(hasOutside(a.points, b.points) || hasOutside(b.points, a.points), `${a.points} overlaps ${b.points}`);
        if (a.chart === b.chart) continue;
        const gap = Math.min(cornerGap(a.points, b.points), cornerGap(b.points, a.points));
        assert.ok(gap >= padding - SLACK, `two charts are ${gap} texels apart`);
    }
    const lit = new Set();
    for (const triangle of triangles) if (!lit.has(triangle.chart) && coversCentre(triangle)) lit.add(triangle.chart);
    const charts = new Set(triangles.map(({ chart }) => chart)).size;
    assert.equal(lit.size, charts, 'every chart covers the centre of a texel');
    const coverage = sum(solid.map(({ uvs }) => Math.abs(turn(...uvs)) / 2));
    const texelsPerMetre = size * Math.sqrt(coverage / sum(solid.map(({ place }) => place.getArea())));
    return { charts, coverage, texelsPerMetre };
}

// How many 4x4 blocks more than one chart reaches into.
export function sharedBlocks(faces, size) {
    const owners = new Map();
    for (const triangle of toTexels(faces, size)) {
        const { points, low, high, chart } = triangle;
        for (const [x, y] of squaresNear(triangle, 4)) {
            const block = range(4).map((i) => [x + 4 * (i & 1), y + 4 * (i >> 1)]);
            const isClear = [x, y].some((start, i) => high[i] < start + SLACK || low[i] > start + 4 - SLACK);
            if (isClear || hasOutside(points, block)) continue;
            owners.set(`${x} ${y}`, (owners.get(`${x} ${y}`) ?? new Set()).add(chart));
        }
    }
    return [...owners.values()].filter((charts) => charts.size > 1).length;
}

// The most texels a metre along any edge, over the fewest.
export function densitySpread(faces) {
    const densities = faces.flatMap(({ place: { a, b, c }, uvs }) =>
        edgesOf([a, b, c]).map(([from, to], i) => length(uvs[i], uvs[(i + 1) % 3]) / from.distanceTo(to)),
    );
    return Math.max(...densities) / Math.min(...densities);
}

// The fraction of a level's area whose triangles' middles read no light from within `reach` on a surface that faces
// their way.
export function strayFraction(level, full, size, reach) {
    const lit = toTexels(full, size);
    const strays = level.filter(({ place, front, uvs }) => {
        const texel = [0, 1].map((i) => (size * sum(uvs.map((uv) => uv[i]))) / 3);
        const middle = place.getMidpoint(new Vector3());
        return !lit.some(
            ({ points, low, high }, i) =>
                texel.every((value, axis) => value > low[axis] - 1 && value < high[axis] + 1) &&
                depthInside(points, texel) > -1 &&
                full[i].front.dot(front) > 0 &&
                pointOf(full[i].place, points, texel).distanceTo(middle) < reach,
        );
    });
    const [strayArea, area] = [strays, level].map((faces) => sum(faces.map(({ place }) => place.getArea())));
    return strayArea / area;
}

function pointOf({ a, b, c }, [p, q, r], texel) {
    const weights = [turn(q, r, texel), turn(r, p, texel), turn(p, q, texel)].map((part) => part / turn(p, q, r));
    return [a, b, c].reduce((point, corner, i) => point.addScaledVector(corner, weights[i]), new Vector3());
}
