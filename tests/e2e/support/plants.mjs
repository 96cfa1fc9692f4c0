// Seeded plants of several kinds. Each gives { bark, leaves, cutout }: two shapes and a picture, for `plantModel`.
import { Quaternion, Vector3 } from 'three';
import { Model } from './builder.mjs';
import { GREEN, paint, png } from './pictures.mjs';
import { range } from './reader.mjs';
import { seededRandom } from './shapes.mjs';

const UP = new Vector3(0, 1, 0);
const along = (from, direction, distance) => from.clone().addScaledVector(direction, distance);
const heading = (angle, rise = 0) => new Vector3(Math.cos(angle), rise, Math.sin(angle)).normalize();

function dice(seed) {
    const random = seededRandom(seed);
    const between = (low, high) => low + ((high - low) * random(2 ** 24)) / 2 ** 24;
    const direction = () => new Vector3().setFromSphericalCoords(1, Math.acos(between(-1, 1)), between(0, 2 * Math.PI));
    return { between, direction };
}

const emptyShape = () => ({ POSITION: [], NORMAL: [], TEXCOORD_0: [], indices: [] });

// `vertexAt(u, v)` gives a position and a normal.
function addSheet(shape, columns, rows, vertexAt) {
    const first = shape.POSITION.length / 3;
    for (let y = 0; y <= rows; y++) {
        for (let x = 0; x <= columns; x++) {
            const [position, normal] = vertexAt(x / columns, y / rows);
            shape.POSITION.push(...position);
            shape.NORMAL.push(...normal);
            shape.TEXCOORD_0.push(x / columns, 1 - y / rows);
            const [at, above] = [y, y + 1].map((row) => first + row * (columns + 1) + x);
            if (x < columns && y < rows) shape.indices.push(at, at + 1, above + 1, at, above + 1, above);
        }
    }
}

// A card that grows from `stem` along `forward`, and sags by `droop` of its length.
function addCard(shape, { stem, forward, towardsSide, length, width, droop = 0, columns = 1, rows = 1 }) {
    const side = towardsSide.clone().projectOnPlane(forward).normalize();
    addSheet(shape, columns, rows, (u, v) => [
        along(along(along(stem, forward, v * length), side, (u - 0.5) * width), UP, -droop * length * v * v),
        new Vector3().crossVectors(side, along(forward, UP, -2 * droop * v)).normalize(),
    ]);
}

function trunk(height, radius) {
    const shape = emptyShape();
    addSheet(shape, 12, 8, (u, v) => {
        const outwards = heading(-2 * Math.PI * (u % 1));
        return [along(new Vector3(0, v * height, 0), outwards, radius * (1 - 0.6 * v)), outwards];
    });
    return shape;
}

// `isSolid` is given the distance from the midrib and that from the stem, each from 0 to 1.
const cutoutOf = (isSolid) =>
    paint(64, 64, (x, y) => [...GREEN, isSolid(Math.abs(x - 31.5) / 32, (63.5 - y) / 64) ? 255 : 0]);
const oval = () => cutoutOf((across, up) => across < 0.95 * Math.sin(Math.PI * up));
const feather = () => cutoutOf((across, up) => across < 0.1 || (across < 1.2 - up && (up * 8 - across + 1) % 1 < 0.6));

// A round crown 4 m wide of `cards` leaves, at two triangles each. `crossed` adds a second card through each, and
// `backed` a copy that faces the other way.
export function broadleaf({ cards = 600, size = 12 / Math.sqrt(cards), crossed, backed, seed = 1 } = {}) {
    const { between, direction } = dice(seed);
    const leaves = emptyShape();
    for (let i = 0; i < cards; i++) {
        const stem = along(new Vector3(0, 4, 0), direction(), 2 * Math.cbrt(between(0, 1)));
        const card = { stem, forward: direction(), towardsSide: direction(), length: size, width: size * 0.8 };
        addCard(leaves, card);
        if (crossed) addCard(leaves, { ...card, towardsSide: card.forward.clone().cross(card.towardsSide) });
        if (backed) addCard(leaves, { ...card, towardsSide: card.towardsSide.clone().negate() });
    }
    return { bark: trunk(4, 0.2), leaves, cutout: oval() };
}

// A cone of drooping boughs, each one card of four triangles.
export function conifer({ cards = 300, seed = 2 } = {}) {
    const { between } = dice(seed);
    const leaves = emptyShape();
    for (const i of range(cards)) {
        const [height, angle] = [1 - Math.sqrt(1 - i / cards), i * 2.4];
        const length = (2.4 - 2.1 * height) * between(0.7, 1);
        const [forward, towardsSide] = [heading(angle, between(-0.1, 0.3)), heading(angle + 1.57, between(-0.6, 0.6))];
        const stem = new Vector3(0, 1.5 + 6.5 * height, 0);
        addCard(leaves, { stem, forward, towardsSide, length, width: length * 0.4, droop: 0.3, rows: 2 });
    }
    return { bark: trunk(8, 0.18), leaves, cutout: feather() };
}

// A few long, arched and finely divided fronds.
export function palm({ cards = 16, columns = 4, rows = 16, seed = 3 } = {}) {
    const { between } = dice(seed);
    const leaves = emptyShape();
    for (const i of range(cards)) {
        const [forward, towardsSide] = [heading(i * 2.4, between(0, 2)), heading(i * 2.4 + 1.57, between(-0.5, 0.5))];
        const stem = new Vector3(0, 6, 0);
        addCard(leaves, { stem, forward, towardsSide, length: 3, width: 1, droop: 0.6, columns, rows });
    }
    return { bark: trunk(6, 0.25), leaves, cutout: feather() };
}

// A bush of a few large, arched leaves that spring from one point on the ground. It has no bark.
export function bush({ cards = 8, columns = 1, rows = 1, seed = 5 } = {}) {
    const { between } = dice(seed);
    const leaves = emptyShape();
    for (const i of range(cards)) {
        const [forward, towardsSide] = [heading(i * 2.4, between(1, 3)), heading(i * 2.4 + 1.57, between(-0.5, 0.5))];
        const [length, droop] = [between(0.7, 1), rows > 1 ? 0.4 : 0];
        addCard(leaves, { stem: new Vector3(), forward, towardsSide, length, width: length / 2, droop, columns, rows });
    }
    return { leaves, cutout: oval() };
}

// A tuft of narrow blades that stand on the ground. It has no bark.
export function grass({ cards = 300, rows = 2, seed = 4 } = {}) {
    const { between } = dice(seed);
    const leaves = emptyShape();
    for (let i = 0; i < cards; i++) {
        const angle = between(0, 2 * Math.PI);
        const stem = heading(angle).multiplyScalar(0.4 * Math.sqrt(between(0, 1)));
        const [forward, towardsSide] = [heading(angle, between(2, 8)), heading(between(0, 2 * Math.PI))];
        addCard(leaves, { stem, forward, towardsSide, length: between(0.3, 0.6), width: 0.016, droop: 0.15, rows });
    }
    return { leaves, cutout: cutoutOf((across, up) => across < 1.05 - up * up) };
}

// Adds the materials Bark and Leaves, and returns their indices. `leafMaterial` overrides properties of the second.
export function addPlantMaterials(model, cutout, leafMaterial) {
    const matte = { metallicFactor: 0 };
    return {
        bark: model.add('materials', {
            name: 'Bark',
            pbrMetallicRoughness: { ...matte, baseColorFactor: [0.2, 0.1, 0.04, 1] },
        }),
        leaves: model.add('materials', {
            name: 'Leaves',
            alphaMode: 'MASK',
            doubleSided: true,
            pbrMetallicRoughness: { ...matte, baseColorTexture: { index: model.texture(png(cutout)) } },
            ...leafMaterial,
        }),
    };
}

// One node and mesh called Plant, whose last primitive is the leaves.
export function plantModel(plant, leafMaterial) {
    const model = new Model();
    const materials = addPlantMaterials(model, plant.cutout, leafMaterial);
    const primitives = ['bark', 'leaves']
        .filter((part) => plant[part])
        .map((part) => model.primitive(plant[part], { material: materials[part] }));
    model.root({ name: 'Plant', mesh: model.add('meshes', { name: 'Plant', primitives }) });
    return model;
}

// A trunk, and a round crown 4 m wide of `count` sprigs with `cards` leaves each. With `twigs`, each sprig has some
// bark. `as` is 'meshes' for a mesh and a node for each, 'nodes' for nodes that share a mesh, or 'instances' for one
// node with GPU instances.
export function sprigModel({ as, count = 300, cards = 1, twigs, seed = 6 }) {
    const { between, direction } = dice(seed);
    const model = new Model();
    const materials = addPlantMaterials(model, oval());
    const size = 12 / Math.sqrt(count * cards);
    const [leaves, twig] = [emptyShape(), emptyShape()];
    for (const i of range(cards)) {
        const [stem, forward] = [new Vector3(0, (i * size) / cards, 0), heading(i * 2.4, 1)];
        addCard(leaves, { stem, forward, towardsSide: heading(i * 2.4 + 1.57), length: size, width: size * 0.8 });
    }
    addSheet(twig, 3, 1, (u, v) => {
        const outwards = heading(-2 * Math.PI * (u % 1));
        return [along(new Vector3(0, v * size, 0), outwards, 0.01), outwards];
    });
    const primitives = [model.primitive(leaves, { material: materials.leaves })];
    if (twigs) primitives.push(model.primitive(twig, { material: materials.bark }));
    const places = range(count).map(() => ({
        translation: along(new Vector3(0, 4, 0), direction(), 2 * Math.cbrt(between(0, 1))).toArray(),
        rotation: new Quaternion().setFromAxisAngle(direction(), between(0, 2 * Math.PI)).toArray(),
        scale: Array(3).fill(between(0.8, 1.2)),
    }));
    model.object('Trunk', trunk(4, 0.2), { material: materials.bark });
    const shared = as === 'meshes' ? undefined : model.add('meshes', { primitives });
    if (as === 'instances') {
        const stream = (name, type) =>
            model.accessor(
                places.flatMap((place) => place[name]),
                type,
            );
        const attributes = {
            TRANSLATION: stream('translation', 'VEC3'),
            ROTATION: stream('rotation', 'VEC4'),
            SCALE: stream('scale', 'VEC3'),
        };
        model.use('EXT_mesh_gpu_instancing');
        model.root({ name: 'Sprigs', mesh: shared, extensions: { EXT_mesh_gpu_instancing: { attributes } } });
        return model;
    }
    for (const [i, place] of places.entries()) {
        model.root({ name: `Sprig${i}`, ...place, mesh: shared ?? model.add('meshes', { primitives }) });
    }
    return model;
}
