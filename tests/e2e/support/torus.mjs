// A torus whose UVs are in 24 islands, so that simplifying it has to move seams.
import { Model } from './builder.mjs';
import { grid, joined } from './levels.mjs';
import { range } from './reader.mjs';
import { addTurn } from './rigs.mjs';
import { addSkin } from './samples.mjs';

export const TORUS_TRIANGLES = 1728;
export const TORUS_SIDE = 2.8;

const island = (column, row) =>
    grid(6, 6, (u, v) => {
        const around = (((column + u) % 6) * Math.PI) / 3;
        const across = (((row + v) % 4) * Math.PI) / 2;
        const ring = [Math.cos(around), Math.sin(around), 0];
        const NORMAL = [ring[0] * Math.cos(across), ring[1] * Math.cos(across), Math.sin(across)];
        return {
            POSITION: ring.map((value, i) => value + 0.4 * NORMAL[i]),
            NORMAL,
            TANGENT: [-ring[1], ring[0], 0, 1],
            TEXCOORD_0: [(column + 0.1 + 0.8 * u) / 6, (row + 0.1 + 0.8 * v) / 4],
        };
    });

export const torusIslands = () => range(24).map((i) => island(i % 6, Math.floor(i / 6)));
export const torus = () => joined(torusIslands());

// The weight of the joint Tip, and the morph target's offset along z, at a position.
export const tipWeightAt = ([, y]) => 0.5 + y / 3;
export const bulgeAt = ([x]) => x / 8;

// With a primitive and a material for each island.
export function deformingTorus() {
    const model = new Model();
    const skin = addSkin(model);
    const primitives = torusIslands().map((shape, i) => {
        const points = range(shape.POSITION.length / 3).map((v) => shape.POSITION.slice(3 * v, 3 * v + 3));
        const JOINTS_0 = Uint8Array.from(points.flatMap(() => [0, 1, 0, 0]));
        const WEIGHTS_0 = points.map(tipWeightAt).flatMap((weight) => [1 - weight, weight, 0, 0]);
        const offsets = points.flatMap((point) => [0, 0, bulgeAt(point)]);
        const material = model.add('materials', { emissiveFactor: [i / 24, 0, 0] });
        const targets = [{ POSITION: model.bounded(offsets, 'VEC3') }];
        return model.primitive({ ...shape, JOINTS_0, WEIGHTS_0 }, { material, targets });
    });
    model.root({ name: 'Thing', mesh: model.add('meshes', { name: 'Thing', primitives }), skin });
    addTurn(model, 'Tip', 40);
    return model;
}
