// Seeded, valid assets that mix the things which presets have to cope with.
import { Model, Mode, Wrap } from './builder.mjs';
import { grid } from './levels.mjs';
import { leaf, marble, paint, png } from './pictures.mjs';
import { broadleaf } from './plants.mjs';
import { range } from './reader.mjs';
import { addRig, turnAboutZ } from './rigs.mjs';
import { quad, seededRandom, skinned, unwelded } from './shapes.mjs';

const NEAREST = 9728;

// Each adds one or more root nodes whose names start with `name`.
class Generator {
    model = new Model();

    constructor(seed) {
        this.below = seededRandom(seed * 7919 + 1);
        this.below(2);
    }

    between = (least, most) => least + ((most - least) * this.below(1e6)) / 1e6;
    chance = (percent) => this.below(100) < percent;
    pick = (items) => items[this.below(items.length)];

    transform() {
        const size = this.pick([0.05, 1, 1, 1, 8]);
        const scale = range(3).map(() => size * (this.chance(30) ? this.between(0.5, 2) : 1));
        if (this.chance(20)) scale[0] *= -1;
        return {
            translation: range(3).map(() => this.between(-6, 6) * this.pick([1, 1, 1, 40])),
            ...(this.chance(50) && { rotation: turnAboutZ(this.between(0, 360)) }),
            ...(this.chance(50) && { scale }),
        };
    }

    colorImage() {
        const [width, height] = this.pick([
            [8, 8],
            [5, 1],
            [32, 1],
            [13, 7],
        ]);
        return this.pick([
            () => marble(this.pick([16, 30, 64])),
            () => paint(width, height, () => range(3).map(() => this.below(256))),
        ])();
    }

    texture(picture) {
        const filter = this.chance(25) && { magFilter: NEAREST, minFilter: NEAREST };
        const sampler = this.model.add('samplers', { wrapS: this.pick(Object.values(Wrap)), ...filter });
        return { index: this.model.texture(png(picture), { sampler }) };
    }

    material(name) {
        const ripples = paint(16, 16, (x) => [128 + 30 * Math.sin(x), 128, 251]);
        return this.model.add('materials', {
            name,
            pbrMetallicRoughness: {
                baseColorFactor: [...range(3).map(() => this.between(0.2, 1)), 1],
                ...(this.chance(70) && { baseColorTexture: this.texture(this.colorImage()) }),
                ...(this.chance(25) && { metallicRoughnessTexture: this.texture(marble(16)) }),
            },
            ...(this.chance(25) && { normalTexture: this.texture(ripples) }),
            ...(this.chance(15) && { alphaMode: 'BLEND' }),
            ...(this.chance(30) && { doubleSided: true }),
        });
    }

    // A wavy tube about Y. The larger ones pass the threshold for levels of detail.
    tube(side = this.pick([3, 8, 34])) {
        const [waves, repeats] = [this.between(1, 6), this.pick([1, 1, 3.5])];
        const [hasColors, hasOwnUvs] = [this.chance(30), this.chance(20)];
        return grid(side, side, (u, v) => {
            const [x, z] = [Math.cos(2 * Math.PI * u), -Math.sin(2 * Math.PI * u)];
            const radius = 0.4 + 0.05 * Math.sin(waves * v);
            return {
                POSITION: [radius * x, 2 * v - 1, radius * z],
                NORMAL: [x, 0, z],
                TEXCOORD_0: [repeats * u, v],
                ...(hasOwnUvs && { TEXCOORD_1: [v, u / 2] }),
                ...(hasColors && { COLOR_0: [u * u * 0.1, v, 0.5] }),
            };
        });
    }

    mesh(name, shape = this.tube(), properties = {}) {
        return this.model.mesh(name, shape, { material: this.material(name), ...properties });
    }

    clip(name, target, type, valueAt) {
        const times = range(this.pick([2, 9, 40])).map((key) => key / 30);
        const sampler = {
            input: this.model.bounded(times, 'SCALAR'),
            output: this.model.accessor(times.flatMap(valueAt), type),
            interpolation: this.pick(['LINEAR', 'LINEAR', 'STEP']),
        };
        this.model.add('animations', { name, samplers: [sampler], channels: [{ sampler: 0, target }] });
    }

    prop(name) {
        const shape = this.chance(25) ? unwelded(this.tube(6)) : this.tube();
        this.model.root({ name, mesh: this.mesh(name, shape), ...this.transform() });
    }

    repeats(name) {
        const mesh = this.mesh(name, this.pick([quad(), this.tube(4), this.tube(10)]));
        const children = range(2 + this.below(4)).map(() => this.model.add('nodes', { mesh, ...this.transform() }));
        this.model.root({ name, children, ...this.transform() });
    }

    tiles(name) {
        const material = this.material(name);
        for (const tile of range(3)) {
            const shape = grid(6, 6, (u, v) => ({
                POSITION: [7 * u, Math.sin(tile + u) * Math.cos(3 * v), -7 * v],
                TEXCOORD_0: [u, v],
            }));
            const mesh = this.model.mesh(`${name}${tile}`, shape, { material });
            this.model.root({ name: `${name}${tile}`, mesh, translation: [7 * tile, 0, 0] });
        }
    }

    gpuInstances(name) {
        this.model.use('EXT_mesh_gpu_instancing');
        const places = range(9).map(() => this.between(-5, 5));
        const attributes = { TRANSLATION: this.model.accessor(places, 'VEC3') };
        this.model.root({ name, mesh: this.mesh(name), extensions: { EXT_mesh_gpu_instancing: { attributes } } });
    }

    mover(name) {
        const node = this.model.root({ name, mesh: this.mesh(name), ...this.transform() });
        const [height, sway] = [this.pick([0, 300]), this.pick([0, 0.01, 2])];
        this.clip(name, { node, path: 'translation' }, 'VEC3', (time) => [0, height + sway * Math.sin(5 * time), 0]);
    }

    character(name) {
        const skin = addRig(this.model, [
            { name: `${name}Hip`, at: [0, -1, 0] },
            { name: `${name}Chest`, at: [0, 0, 0], parent: `${name}Hip` },
        ]);
        this.model.root({ name, skin, mesh: this.mesh(name, skinned(this.tube())) });
        const target = { node: this.model.json.skins[skin].joints[1], path: 'rotation' };
        this.clip(name, target, 'VEC4', (time) => turnAboutZ(50 * Math.sin(4 * time)));
    }

    morph(name) {
        const shape = this.tube();
        const bulge = shape.POSITION.map((value, i) => (i % 3 === 1 ? 0 : value * 0.3));
        const targets = [{ POSITION: this.model.bounded(bulge, 'VEC3') }];
        const node = this.model.root({ name, mesh: this.mesh(name, shape, { targets }), ...this.transform() });
        this.clip(name, { node, path: 'weights' }, 'SCALAR', (time) => [Math.sin(time)]);
    }

    bush(name) {
        const { leaves } = broadleaf({ cards: 40, seed: 1 + this.below(99) });
        const baseColorTexture = this.texture(leaf([0, 0, 0, 0]));
        const material = this.model.add('materials', {
            name,
            alphaMode: 'MASK',
            alphaCutoff: this.between(0.2, 0.8),
            doubleSided: true,
            pbrMetallicRoughness: { baseColorTexture },
        });
        this.model.root({ name, mesh: this.model.mesh(name, leaves, { material }), ...this.transform() });
    }

    hinted(name) {
        const hinted = this.pick([`${name}-col`, `${name}-colonly`, `${name}_navmesh`, `${name}-occ`, `UCX_${name}_00`]);
        this.model.root({ name: hinted, mesh: this.mesh(name), ...this.transform() });
    }

    lamp(name) {
        this.model.use('KHR_lights_punctual');
        const { lights } = (this.model.json.extensions ??= { KHR_lights_punctual: { lights: [] } }).KHR_lights_punctual;
        const extensions = { KHR_lights_punctual: { light: lights.push({ type: 'point' }) - 1 } };
        const children = [this.model.add('nodes', { name: `${name}Bulb`, translation: [0, 1, 0], extensions })];
        this.model.root({ name, mesh: this.mesh(name), children });
    }

    wires(name) {
        const mode = this.pick([Mode.POINTS, Mode.LINES, Mode.LINE_STRIP]);
        this.model.object(name, { POSITION: range(18).map(() => this.between(-1, 1)) }, { mode });
    }
}

const PARTS = 'prop repeats tiles gpuInstances mover character morph bush hinted lamp wires'.split(' ');

// Consecutive seeds start from each kind of part in turn, so a few of them meet every kind.
export function randomAsset(seed) {
    const generator = new Generator(seed);
    for (const i of range(1 + generator.below(4))) {
        generator[i ? generator.pick(PARTS) : PARTS[seed % PARTS.length]](`Part${'ABCD'[i]}`);
    }
    return generator.model;
}
