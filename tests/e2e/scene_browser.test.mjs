// three.js must show an exported scene as the engine that held it would. The engine is the rasteriser below, which
// works on the scene as it was described, and converts nothing.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { test } from 'node:test';
import { inPage, launchBrowser } from './support/browser.mjs';
import { Folder } from './support/command.mjs';
import { paint, png } from './support/pictures.mjs';
import { range } from './support/reader.mjs';
import { Axis, Kind, Space, exportScene, meshOf } from './support/scenes.mjs';

const PIXELS = 128;
const REACH = 8;
const [RED, GREEN, BLUE] = [1, 2, 4];

// A red F and a green L that face the viewer, and a blue bar before them that faces away. `x` runs to the viewer's right.
const BARS = [
    { color: RED, box: [-4, -3, -3, 3] },
    { color: RED, box: [-3, 2, 0, 3] },
    { color: RED, box: [-3, 0, -1, 1] },
    { color: GREEN, box: [1, -3, 2, 1] },
    { color: GREEN, box: [2, -3, 4, -2] },
    { color: BLUE, box: [-5, -1, 3, 0.5], near: 1, away: true },
];

// An engine: where its camera's right, up and backward axes point, and its front-face order.
const GLTF = { right: [1, 0, 0], up: [0, 1, 0], back: [0, 0, 1], clockwise: false };
const LEFT = { right: [-1, 0, 0], up: [0, 1, 0], back: [0, 0, 1], clockwise: true };
const LEFT_LOOKING_ALONG_Z = { right: [1, 0, 0], up: [0, 1, 0], back: [0, 0, -1], clockwise: true };
const LEFT_Z_UP = { right: [-1, 0, 0], up: [0, 0, 1], back: [0, -1, 0], clockwise: true };

const dot = (a, b) => a.reduce((sum, value, i) => sum + value * b[i], 0);
const cross = (a, b) => range(3).map((i) => a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3]);

// The triangles as someone would model them in that engine.
function sign({ right, up, back, clockwise }) {
    return BARS.flatMap(({ color, box: [x0, y0, x1, y1], near = 0, away = false }) => {
        const point = (x, y) => range(3).map((i) => x * right[i] + y * up[i] + near * back[i]);
        const quad = [point(x0, y0), point(x1, y0), point(x1, y1), point(x0, y1)];
        if (clockwise !== away) quad.reverse();
        return [1, 2].map((i) => ({ color, corners: [quad[0], quad[i], quad[i + 1]] }));
    });
}

function place({ matrix, translation = [0, 0, 0], rotation = [0, 0, 0, 1], scale = [1, 1, 1] }, point) {
    if (matrix)
        return range(3).map((i) => dot([...point, 1], [matrix[i], matrix[4 + i], matrix[8 + i], matrix[12 + i]]));
    const scaled = point.map((value, i) => value * scale[i]);
    const twice = cross(rotation, scaled).map((value) => 2 * value);
    return cross(rotation, twice).map((value, i) => scaled[i] + rotation[3] * twice[i] + value + translation[i]);
}

function onScreen(nodes, node, engine) {
    const toWorld = (point) => {
        for (let at = node; at; at = nodes[at.parent]) point = place(at, point);
        return point;
    };
    const [origin, ...tips] = [[0, 0, 0], GLTF.right, GLTF.up, GLTF.back].map(toWorld);
    const [x, y, z] = tips.map((tip) => tip.map((value, i) => value - origin[i]));
    const swapsFaces = dot(x, cross(y, z)) < 0 && !engine.fixedFrontFace;
    return node.triangles.map(({ color, corners }) => ({
        color,
        corners: corners.map(toWorld).map((point) => [engine.right, engine.up, engine.back].map((v) => dot(v, point))),
        frontSign: engine.clockwise !== swapsFaces ? -1 : 1,
    }));
}

// Rows from the bottom. A node may name an engine of its own.
function draw(nodes, engine) {
    const drawn = nodes.filter(({ triangles }) => triangles);
    const triangles = drawn.flatMap((node) => onScreen(nodes, node, node.engine ?? engine));
    const area = (a, b, c) => (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]);
    return range(PIXELS * PIXELS).map((i) => {
        const point = [i % PIXELS, Math.floor(i / PIXELS)].map((at) => ((2 * at + 1) / PIXELS - 1) * REACH);
        let nearest = { depth: -Infinity, color: 0 };
        for (const { color, corners, frontSign } of triangles) {
            const [a, b, c] = corners;
            const weights = [area(point, b, c), area(a, point, c), area(a, b, point)];
            if (weights.some((weight) => weight * frontSign < 0)) continue;
            const depth = dot(weights, [a[2], b[2], c[2]]) / area(a, b, c);
            if (depth > nearest.depth) nearest = { depth, color };
        }
        return nearest.color;
    });
}

function describe({ nodes, options }) {
    const meshes = [];
    const add = (triangles) =>
        meshes.push(
            meshOf({
                positions: triangles.flatMap(({ corners }) => corners.flat()),
                colors: triangles.flatMap(({ color }) =>
                    range(3).flatMap(() => [color & 1, (color >> 1) & 1, color >> 2, 1]),
                ),
                indices: range(3 * triangles.length),
                material: 0,
            }),
        ) - 1;
    const described = nodes.map(({ triangles, ...node }) => ({ ...node, mesh: triangles && add(triangles) }));
    return { nodes: described, meshes, materials: [{ unlit: 1 }], ...options };
}

const turn = (axis, angle) => [
    ...axis.map((v) => (v * Math.sin(angle / 2)) / Math.hypot(...axis)),
    Math.cos(angle / 2),
];
const TILT = { translation: [1, 0.5, -0.7], rotation: turn([1, 2, 3], 0.5), scale: [1, 1.2, 0.9] };
const [COS, SIN] = [Math.cos(0.3), Math.sin(0.3)];
const ROLL = { matrix: [COS, SIN, 0, 0, -SIN, COS, 0, 0, 0, 0, 1, 0, -0.6, 0.4, 0.2, 1] };
const FLIP = { kind: Kind.FLIP_ROOT, rotation: [0, 1, 0, 0], scale: [1, 1, -1] };
const IN_LEFT = { space: Space.LEFT_CW };
const posed = (engine, root = ROLL) => [root, { ...TILT, parent: 0, triangles: sign(engine) }];
const loaded = (root) => [root, { ...TILT, parent: 0 }, { parent: 1, kind: Kind.WRAPPER, triangles: sign(GLTF) }];
const small = (x, y) => ({ translation: [x, y, 0], rotation: turn([0, 1, 1], 0.3), scale: [0.6, 0.6, 0.6] });
const LEFT_CCW = { ...LEFT, clockwise: false };
const MIRROR = { scale: [-1, 1, 1] };

// `reads` is how the letters come out, and `hides` the colours of the faces that must not show.
const CASES = {
    'left-handed': { engine: LEFT, nodes: posed(LEFT), options: IN_LEFT },
    'left-handed, counter-clockwise': { engine: LEFT_CCW, nodes: posed(LEFT_CCW), options: { space: Space.LEFT_CCW } },
    'mirrored along Z': {
        engine: LEFT_LOOKING_ALONG_Z,
        nodes: posed(LEFT_LOOKING_ALONG_Z),
        options: { ...IN_LEFT, mirror: Axis.Z },
    },
    'Z up': { engine: LEFT_Z_UP, nodes: posed(LEFT_Z_UP, TILT), options: { ...IN_LEFT, up: Axis.Z } },
    'Z up, by matrix': { engine: LEFT_Z_UP, nodes: posed(LEFT_Z_UP), options: { ...IN_LEFT, up: Axis.Z } },
    'under a flip root': { engine: LEFT, nodes: loaded(FLIP), options: IN_LEFT },
    'under a flip root that was moved': {
        engine: LEFT,
        nodes: loaded({ ...FLIP, translation: [1, -1, 0], rotation: turn([0.2, 1, 0], 3) }),
        options: IN_LEFT,
    },
    'under a negative scale': { engine: LEFT, nodes: posed(LEFT, MIRROR), options: IN_LEFT, reads: 'backwards' },
    'under a negative scale, with a fixed front face': {
        engine: { ...LEFT, fixedFrontFace: true },
        nodes: posed(LEFT, MIRROR),
        options: { ...IN_LEFT, fixed_front_face: 1 },
        hides: [RED, GREEN],
    },
    mixed: {
        engine: LEFT,
        nodes: [
            { ...small(4, 4), ...IN_LEFT, triangles: sign(LEFT) },
            { ...small(4, 4), engine: GLTF, triangles: sign(GLTF) },
            FLIP,
            { ...small(-4, -4), parent: 2, triangles: sign(GLTF) },
            { ...small(-4, -4), ...IN_LEFT, scale: [-0.6, 0.6, 0.6], triangles: sign(LEFT) },
        ],
        reads: 'both ways',
    },
};

// Runs in the page.
async function look() {
    const THREE = await import('three');
    const { GLTFLoader } = await import('three/addons/loaders/GLTFLoader.js');
    const { pixels, reach, count } = await (await fetch('views.json')).json();
    const camera = new THREE.OrthographicCamera(-reach, reach, reach, -reach, -100, 100);
    const renderer = new THREE.WebGLRenderer();
    renderer.setSize(pixels, pixels);
    const pictures = [];
    for (let i = 0; i < count; i++) {
        renderer.render((await new GLTFLoader().loadAsync(`${i}.glb`)).scene, camera);
        const [gl, rgba] = [renderer.getContext(), new Uint8Array(4 * pixels * pixels)];
        gl.readPixels(0, 0, pixels, pixels, gl.RGBA, gl.UNSIGNED_BYTE, rgba);
        const colors = new Uint32Array(rgba.buffer).map((c) => ((c >> 7) & 1) | ((c >> 14) & 2) | ((c >> 21) & 4));
        pictures.push(colors.join(''));
    }
    return pictures;
}

// Expected above, seen below.
function contactSheet(rows) {
    const colorAt = (x, y) => {
        const picture = rows[Math.floor(y / PIXELS)][Math.floor(x / PIXELS)];
        const color = picture[(PIXELS - 1 - (y % PIXELS)) * PIXELS + (x % PIXELS)];
        return [RED, GREEN, BLUE].map((bit) => (color & bit ? 255 : x % PIXELS && y % PIXELS ? 0 : 128));
    };
    return png(paint(PIXELS * rows[0].length, PIXELS * rows.length, colorAt));
}

function meanColumn(picture, color) {
    const columns = picture.flatMap((seen, i) => (seen === color ? [i % PIXELS] : []));
    return columns.reduce((sum, column) => sum + column, 0) / columns.length;
}

test('three.js shows the chirality and the faces that the engine did', async (t) => {
    const cases = Object.entries(CASES);
    const folder = new Folder({ 'views.json': JSON.stringify({ pixels: PIXELS, reach: REACH, count: cases.length }) });
    for (const [i, [, scene]] of cases.entries()) await exportScene(describe(scene), folder, `${i}.glb`);
    const browser = await launchBrowser();
    const pictures = await inPage(browser, folder, look).finally(() => browser.close());
    const seen = pictures.map((digits) => [...digits].map(Number));
    const expected = cases.map(([, { nodes, engine }]) => draw(nodes, engine));
    if (process.env.CONTACT_SHEET) writeFileSync(process.env.CONTACT_SHEET, contactSheet([expected, seen]));

    for (const [i, [name, { hides = [BLUE], reads = 'forwards' }]] of cases.entries()) {
        await t.test(name, () => {
            const wrong = seen[i].filter((color, at) => color !== expected[i][at]).length;
            assert.ok(wrong < 0.03 * expected[i].filter(Boolean).length, `${wrong} pixels differ`);
            for (const color of [RED, GREEN, BLUE]) assert.equal(seen[i].includes(color), !hides.includes(color));
            if (reads !== 'both ways' && !hides.includes(RED))
                assert.equal(meanColumn(seen[i], RED) < meanColumn(seen[i], GREEN), reads === 'forwards');
        });
    }
});
