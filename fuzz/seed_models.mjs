// Small models that between them give every pass some work.
import { Mode, Model, modelOf } from '../tests/e2e/support/builder.mjs';
import { dracoModel } from '../tests/e2e/support/draco.mjs';
import { marble, png, solid } from '../tests/e2e/support/pictures.mjs';
import { broadleaf, plantModel } from '../tests/e2e/support/plants.mjs';
import { addRig, addTurn, turnAboutZ } from '../tests/e2e/support/rigs.mjs';
import { everything } from '../tests/e2e/support/samples.mjs';
import { quad, skinned, sphere, terrain, triangle, unwelded } from '../tests/e2e/support/shapes.mjs';

function character() {
    const model = new Model();
    const skin = addRig(model, [
        { name: 'Hip', at: [0, -1, 0] },
        { name: 'Spine', at: [0, 0, 0], parent: 'Hip' },
        { name: 'Finger', at: [0, 1, 0], parent: 'Spine' },
    ]);
    const shape = skinned(sphere(4));
    const swollen = Array.from(shape.POSITION, (value) => value / 4);
    const mesh = model.mesh('Body', shape, { targets: [{ POSITION: model.bounded(swollen, 'VEC3') }] });
    model.clip('Swell', { node: model.root({ name: 'Body', mesh, skin }), path: 'weights' }, [0, 1], 'SCALAR');
    addTurn(model, 'Spine', 40);
    const times = [0, 0.2, 0.4, 0.6, 0.8, 1];
    const input = model.bounded(times, 'SCALAR');
    const track = (type, valueAt, interpolation) => ({
        input,
        output: model.accessor(times.flatMap(valueAt), type),
        interpolation,
    });
    model.add('animations', {
        samplers: [
            track('VEC4', (time) => turnAboutZ(90 * time), 'LINEAR'),
            track('VEC3', (time) => [0, 0, 0, time, 1, 0, 0, 1, 0], 'CUBICSPLINE'),
            track('VEC3', (time) => [1, time > 0.5 ? 2 : 1, 1], 'STEP'),
        ],
        channels: ['rotation', 'translation', 'scale'].map((path, i) => ({ sampler: i, target: { node: i, path } })),
    });
    return model;
}

function props() {
    const model = new Model();
    const material = model.add('materials', {
        pbrMetallicRoughness: { baseColorTexture: { index: model.texture(png(marble(8))) } },
        normalTexture: { index: model.texture(png(solid([128, 128, 255], 4))) },
    });
    const mesh = model.mesh('Hill', terrain(4), { material });
    const twin = model.add('nodes', { name: 'Twin', mesh, scale: [-1, 2, 1], rotation: turnAboutZ(30) });
    model.root({ name: 'Hill', mesh, translation: [2, 0, 0], children: [twin] });
    model.root({ mesh, matrix: [2, 0, 0, 0, 0, 2, 0, 0, 0, 0, 2, 0, 1, 2, 3, 1] });
    model.object('Sign', { ...quad(), COLOR_0: Array(16).fill(0.5) }, { material });
    return model;
}

function oddities() {
    const model = modelOf(unwelded(quad()));
    for (const mode of [Mode.POINTS, Mode.LINE_LOOP, Mode.STRIP, Mode.FAN]) model.object('Part', triangle(), { mode });
    model.use('KHR_materials_variants', 'KHR_animation_pointer');
    model.json.extensions = { KHR_materials_variants: { variants: [{ name: 'Glass' }] } };
    const mappings = [{ material: model.add('materials', { alphaMode: 'BLEND' }), variants: [0] }];
    model.json.meshes[0].primitives[0].extensions = { KHR_materials_variants: { mappings } };
    const extensions = { KHR_animation_pointer: { pointer: '/nodes/1/translation' } };
    model.clip('Slide', { path: 'pointer', extensions }, [0, 0, 0, 1, 0, 0], 'VEC3');
    model.add('scenes', { nodes: [0] });
    return model;
}

export function sockets() {
    const model = modelOf(triangle());
    const socket = { kind: 'light', direction: [0, 0, 1], data: { lumens: 5 } };
    const lamp = model.add('nodes', { extensions: { KHR_lights_punctual: { light: 0 } } });
    const children = [
        model.add('nodes', { name: 'Lamp', translation: [0, 1, 0], extras: { kiln: { socket } }, children: [lamp] }),
        model.add('nodes', { name: 'SOCKET_hand', matrix: [2, 0, 0, 0, 0, 2, 0, 0, 0, 0, 2, 0, 1, 2, 3, 1] }),
    ];
    const extensions = { MSFT_lod: { ids: [model.add('nodes', { name: 'Arm_LOD1', mesh: 0 })] } };
    model.root({ name: 'Arm', mesh: 0, rotation: turnAboutZ(30), scale: [1, 2, 1], children, extensions });
    model.use('KHR_lights_punctual', 'MSFT_lod');
    model.json.extensions = { KHR_lights_punctual: { lights: [{ type: 'spot', spot: {} }] } };
    return model;
}

// Each model, and the passes of each seed made from it.
export const MODELS = {
    everything: [everything(), 'fix prune merge resample ktx2 quantize compress', 'lod lightmap ao cards render'],
    character: [character(), 'fix resample lod quantize compress render'],
    props: [props(), 'fix prune merge lod quantize', 'lightmap ao strip ktx2'],
    plant: [plantModel(broadleaf({ cards: 12 })), 'ao foliage cards strip', 'lod foliage'],
    oddities: [oddities(), 'fix prune merge resample lod lightmap ao quantize compress render'],
    draco: [dracoModel(terrain(3), { positionBits: 10 }), 'fix lod'],
    sequential: [dracoModel(skinned(quad()), { sequential: true }), 'fix quantize'],
    sockets: [sockets(), 'prune merge lod quantize'],
};
