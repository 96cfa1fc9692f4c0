// Builds skinned models, and poses files as the specification says.
import { Matrix4, Quaternion, Vector3 } from 'three';
import { atRest } from './levels.mjs';
import { range } from './reader.mjs';

// Each joint is { name, at, parent }: `at` is in the world, and `parent` names an earlier joint. Returns the skin.
export function addRig(model, joints) {
    const first = model.json.nodes?.length ?? 0;
    for (const { name, at, parent } of joints) {
        const above = joints.findIndex((joint) => joint.name === parent);
        if (above < 0) {
            model.root({ name, translation: at });
        } else {
            const node = model.add('nodes', { name, translation: at.map((value, i) => value - joints[above].at[i]) });
            (model.json.nodes[first + above].children ??= []).push(node);
        }
    }
    const binds = joints.flatMap(({ at }) => new Matrix4().makeTranslation(...at).invert().elements);
    const inverseBindMatrices = model.accessor(binds, 'MAT4');
    return model.add('skins', { name: 'Rig', joints: joints.map((_, i) => first + i), inverseBindMatrices });
}

export const turnAboutZ = (degrees) => [0, 0, Math.sin((degrees * Math.PI) / 360), Math.cos((degrees * Math.PI) / 360)];

export function addTurn(model, joint, degrees) {
    const node = model.json.nodes.findIndex(({ name }) => name === joint);
    model.clip(`Turn ${joint}`, { node, path: 'rotation' }, [...turnAboutZ(0), ...turnAboutZ(degrees)], 'VEC4');
}

// Every slot of a vertex, across its sets, with the weight as stored.
export function influencesOf(vertex) {
    const sets = range(Object.keys(vertex).filter((name) => name.startsWith('JOINTS_')).length);
    return sets.flatMap((set) =>
        vertex[`JOINTS_${set}`].map((joint, i) => ({ joint, weight: vertex[`WEIGHTS_${set}`][i] })),
    );
}

// The nodes when every clip has reached its last key.
function finalNodes(asset) {
    const nodes = structuredClone(asset.json.nodes);
    for (const { channels, samplers } of asset.json.animations ?? []) {
        for (const { sampler, target } of channels) {
            nodes[target.node][target.path] = asset.elements(samplers[sampler].output).at(-1);
        }
    }
    return nodes;
}

function worldMatrix(nodes, index) {
    const { translation = [0, 0, 0], rotation = [0, 0, 0, 1], scale = [1, 1, 1] } = nodes[index];
    const own = new Matrix4().compose(new Vector3(...translation), new Quaternion(...rotation), new Vector3(...scale));
    const parent = nodes.findIndex(({ children }) => children?.includes(index));
    return parent < 0 ? own : worldMatrix(nodes, parent).multiply(own);
}

// Returns a function that places a vertex of the named node at the end of all clips, with `rotations` by joint name.
export function poser(asset, name, rotations = {}) {
    const nodes = finalNodes(asset).map((node) => ({ ...node, rotation: rotations[node.name] ?? node.rotation }));
    const { joints, inverseBindMatrices } = asset.json.skins[asset.named('nodes', name).skin];
    const binds = asset.elements(inverseBindMatrices);
    const matrices = joints.map((joint, i) => worldMatrix(nodes, joint).multiply(new Matrix4().fromArray(binds[i])));
    return (vertex) => {
        const influences = influencesOf(vertex);
        const total = influences.reduce((sum, { weight }) => sum + weight, 0);
        const add = (sum, { joint, weight }) =>
            sum.addScaledVector(atRest(vertex).applyMatrix4(matrices[joint]), weight / total);
        return influences.reduce(add, new Vector3());
    };
}
