// Nodes that engines find by name, and those that physics extensions refer to, under --merge and --prune.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Model } from './support/builder.mjs';
import { bake, codes } from './support/command.mjs';
import { Asset } from './support/reader.mjs';
import { triangle } from './support/shapes.mjs';

const REDUCE = ['--prune', '--merge'];
const drawing = ({ json }) => json.nodes.filter((node) => 'mesh' in node).map(({ name }) => name);

function modelWith(names) {
    const model = new Model();
    names.forEach((name, i) => model.root({ name, mesh: model.mesh(undefined, triangle(i)) }));
    return model;
}

test('hints are read as Godot and Unreal read them', async () => {
    const hinted = [
        ...['col', 'convcol', 'colonly', 'convcolonly', 'occ', 'occonly', 'navmesh'].map((hint) => `A-${hint}`),
        ...['rigid', 'vehicle', 'wheel', 'noimp'].map((hint) => `B_${hint}`),
        ...['C-COL', 'C$Col', 'C$col rest', 'C-col2', 'C-col.001', 'C-col_01 ', 'C.col'],
        ...['UCX_Wall_01', 'UBX_Floor', 'USP_Ball.001', 'ucp_post_2', 'SOCKET_Lamp_Hook'],
        ...['Wall', 'Floor', 'Ball', 'Post', 'Lamp'],
    ];
    const plain = ['Protocol', 'col', 'D-column', 'D-col-x', 'D col', 'Flywheel', 'UCXWall', 'Wall_02', 'E-alpha'];
    const { asset, report } = await bake(modelWith([...hinted, ...plain]), ...REDUCE);
    assert.deepEqual(drawing(asset), [...hinted, 'Merged1']);
    assert.deepEqual(
        report.mergedNodes,
        plain.map((name) => ({ name, into: 'Merged1' })),
    );
});

test("a hint counts in a mesh's name, below -noimp, and for the mesh above a SOCKET_", async () => {
    const model = modelWith(['Solid', 'Turning', 'Holder', 'Plain']);
    model.json.meshes[0].name = 'Cube-convcol';
    model.json.meshes[1].name = 'Cube_wheel';
    model.json.nodes[2].children = [model.add('nodes', { name: 'SOCKET_Hand' })];
    const guides = [8, 9].map((z) => model.add('nodes', { name: `Guide${z}`, mesh: model.mesh(undefined, triangle(z)) }));
    model.root({ name: 'Guides-noimp', children: guides });
    assert.deepEqual(drawing((await bake(model, ...REDUCE)).asset), ['Solid', 'Holder', 'Guide8', 'Guide9', 'Merged1']);
});

// What each shape and joint leads to, as geometry and names, which renumbering must not change.
function physicsOf(asset) {
    const { nodes, extensions } = asset.json;
    const geometry = asset.geometry();
    const tree = (index) => [nodes[index].name, geometry[nodes[index].mesh], (nodes[index].children ?? []).map(tree)];
    const khronos = asset.named('nodes', 'Crate').extensions.KHR_physics_rigid_bodies;
    const { OMI_physics_body: body, OMI_physics_joint: joint } = asset.named('nodes', 'Gate').extensions;
    return [
        geometry[extensions.OMI_physics_shape.shapes[0].trimesh.mesh],
        geometry[extensions.OMI_physics_shape.shapes[1].convex.mesh],
        geometry[extensions.OMI_collider.colliders[0].mesh],
        geometry[khronos.trigger.geometry.mesh],
        ...[khronos.collider.geometry.node, khronos.joint.connectedNode, joint.connectedNode].map(tree),
        body.trigger.nodes.map(tree),
    ];
}

test('physics extensions reach the same meshes and nodes after merging and pruning', async () => {
    const model = new Model();
    model.use('OMI_physics_shape', 'OMI_physics_body', 'OMI_physics_joint', 'OMI_collider', 'KHR_physics_rigid_bodies');
    let depth = 0;
    const mesh = () => model.mesh(undefined, triangle(depth++));
    const part = (name, more) => model.add('nodes', { name, mesh: mesh(), ...more });
    mesh();
    model.root({});
    model.json.scenes[0].nodes.push(part('Grass'), part('Road'));
    const post = model.root({ name: 'Post', mesh: mesh() });
    const drawn = mesh();
    model.root({ name: 'Rock', mesh: drawn });
    model.json.extensions = {
        OMI_physics_shape: {
            shapes: [
                { type: 'trimesh', trimesh: { mesh: mesh() } },
                { type: 'convex', convex: { mesh: drawn } },
            ],
        },
        OMI_collider: { colliders: [{ type: 'hull', mesh: mesh() }, { type: 'box', mesh: -1 }] },
    };
    const KHR_physics_rigid_bodies = {
        motion: { mass: 2 },
        collider: { geometry: { node: part('Hull', { children: [part('Left'), part('Right')] }) } },
        trigger: { geometry: { mesh: mesh() } },
        joint: { connectedNode: model.root({ translation: [0, 1, 0] }) },
    };
    model.root({ name: 'Crate', children: [part('Lid'), part('Box')], extensions: { KHR_physics_rigid_bodies } });
    const zone = model.add('nodes', { name: 'Zone', extensions: { OMI_physics_body: { trigger: { shape: 0 } } } });
    const extensions = { OMI_physics_body: { trigger: { nodes: [zone] } }, OMI_physics_joint: { connectedNode: post } };
    model.root({ name: 'Gate', children: [zone], extensions });

    const { asset, report } = await bake(model, ...REDUCE);
    assert.deepEqual(physicsOf(asset), physicsOf(Asset.of(model)));
    assert.deepEqual(drawing(asset), ['Post', 'Rock', 'Left', 'Right', 'Hull', 'Merged1', 'Merged2']);
    assert.deepEqual(asset.named('nodes', 'Crate').children, [asset.names('nodes').indexOf('Merged2')]);
    assert.ok(!codes(report).includes('KILN_EXTENSION_OPAQUE'));
    for (const options of [['--quantize'], ['--preset', 'level'], ['--preset', 'plant']]) {
        const [trimesh, , hull, trigger] = physicsOf((await bake(model, ...options)).asset);
        const wanted = physicsOf(asset);
        assert.deepEqual([trimesh, hull, trigger], [wanted[0], wanted[2], wanted[3]], options.join(' '));
    }
});

test('the level preset merges a wire whose track never moves it, and keeps its name and place', async () => {
    const model = modelWith(['Door', 'wire1', 'Wall']);
    model.json.nodes[1].translation = [0, 3, 0];
    model.clip('Open', { node: 0, path: 'translation' }, [0, 0, 0, 1, 0, 0], 'VEC3');
    const [{ samplers, channels }] = model.json.animations;
    samplers.push({ input: samplers[0].input, output: model.accessor([0, 3, 0, 0, 3, 0], 'VEC3') });
    channels.push({ sampler: 1, target: { node: 1, path: 'translation' } });
    const { asset } = await bake(model, '--preset', 'level', '--lightmap-size', '64');
    assert.deepEqual(drawing(asset), ['Door', 'Merged1']);
    assert.deepEqual(asset.named('nodes', 'wire1'), { name: 'wire1', translation: [0, 3, 0] });
});
