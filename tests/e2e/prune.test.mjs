// --prune. Every object has a name, since a validator cannot see an index that is valid but wrong.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Model, Wrap, modelOf } from './support/builder.mjs';
import { Folder, bake, codes, diagnostic } from './support/command.mjs';
import { png, solid } from './support/pictures.mjs';
import { range } from './support/reader.mjs';
import { addSkin } from './support/samples.mjs';
import { quad, skinned, triangle } from './support/shapes.mjs';

const JOINING = ['--prune', '--merge-materials'];
const LIGHTS = 'KHR_lights_punctual';
const VARIANTS = 'KHR_materials_variants';
const INSTANCING = 'EXT_mesh_gpu_instancing';
const POINTER = 'KHR_animation_pointer';

const names = (list = []) => list.map(({ name }) => name);
const named = (list, name) => list.find((object) => object.name === name);
const pointAt = (pointer) => ({ path: 'pointer', extensions: { [POINTER]: { pointer } } });
const lens = (name) => ({ name, type: 'perspective', perspective: { yfov: 1, znear: 0.1 } });

function addTexture(model, name, shade, sampler = {}) {
    const source = model.image(png(solid([shade, 0, 0])), { name });
    return model.add('textures', { name, source, sampler: model.add('samplers', { name, ...sampler }) });
}

const addMaterial = (model, name, shade, sampler) =>
    model.add('materials', { name, emissiveTexture: { index: addTexture(model, name, shade, sampler) } });

// What is unused comes first in each list, so that every index has to move.
function cluttered() {
    const model = new Model();
    model.use(LIGHTS, VARIANTS, INSTANCING, POINTER, 'MSFT_lod', 'KHR_materials_sheen', 'KHR_materials_unlit');
    model.require('KHR_mesh_quantization');
    const lights = ['Junk', 'Lamp', 'Pulse'].map((name) => ({ name, type: 'point' }));
    model.json.extensions = { [LIGHTS]: { lights }, [VARIANTS]: { variants: [{ name: 'Night' }] } };
    const material = addMaterial(model, 'Junk', 1);
    model.json.materials[material].extensions = { KHR_materials_unlit: {} };
    const junk = model.add('nodes', {
        name: 'Junk',
        mesh: model.mesh('Junk', quad(), { material }),
        camera: model.add('cameras', lens('Junk')),
        extensions: { [LIGHTS]: { light: 0 } },
    });
    model.add('skins', { name: 'Junk', joints: [junk] });

    const [day, night, glow] = ['Day', 'Night', 'Glow'].map((name, i) => addMaterial(model, name, 10 + i));
    const sheenColorTexture = { index: addTexture(model, 'Sheen', 20) };
    model.json.materials[day].extensions = { KHR_materials_sheen: { sheenColorTexture } };
    const extensions = { [VARIANTS]: { mappings: [{ material: night, variants: [0] }] } };
    const far = model.add('nodes', { name: 'Far', mesh: model.mesh('Far', triangle()) });
    const near = model.object('Near', quad(), { material: day, extensions });
    model.json.nodes[near].extensions = { MSFT_lod: { ids: [far] } };
    const attributes = { TRANSLATION: model.accessor([1, 2, 3], 'VEC3', { name: 'Places' }) };
    model.json.nodes[model.object('Crowd', triangle(1))].extensions = { [INSTANCING]: { attributes } };
    model.json.nodes[model.object('Body', skinned(quad()))].skin = addSkin(model);
    const eye = model.root({ name: 'Eye', camera: model.add('cameras', lens('Eye')) });
    model.root({ name: 'Lamp', extensions: { [LIGHTS]: { light: 1 } } });

    model.clip('Glow', pointAt(`/materials/${glow}/emissiveFactor`), [0, 0, 0, 1, 1, 1], 'VEC3');
    model.clip('Pulse', pointAt(`/extensions/${LIGHTS}/lights/2/intensity`), [0, 1], 'SCALAR');
    model.clip('Eye', pointAt('/cameras/1/perspective/yfov'), [1, 2], 'SCALAR');
    const move = model.json.animations[model.clip('Move', { node: eye, path: 'scale' }, [1, 1, 1, 2, 2, 2], 'VEC3')];
    move.samplers.unshift({ input: move.samplers[0].input, output: model.accessor([7, 7, 7, 8, 8, 8], 'VEC3') });
    move.channels[0].sampler = 1;
    return model;
}

test('what is unused goes, and every reference still reaches its object', async () => {
    const { asset, report } = await bake(cluttered(), '--prune');
    const { nodes, meshes, materials, textures, images, samplers, skins, cameras, animations } = asset.json;
    assert.doesNotMatch(JSON.stringify(asset.json), /Junk|unlit|quantization/);
    assert.deepEqual(names(nodes), ['Far', 'Near', 'Crowd', 'Body', 'Tip', 'Hip', 'Eye', 'Lamp']);
    assert.equal(asset.json.extensionsUsed.length, 6);
    for (const { name, mesh } of nodes.slice(0, 4)) assert.equal(meshes[mesh].name, name);
    for (const { name, emissiveTexture } of materials) assert.equal(textures[emissiveTexture.index].name, name);
    for (const { name, source, sampler } of textures)
        assert.deepEqual(names([images[source], samplers[sampler]]), [name, name]);

    assert.equal(nodes[named(nodes, 'Near').extensions.MSFT_lod.ids[0]].name, 'Far');
    const [primitive] = named(meshes, 'Near').primitives;
    assert.equal(
        textures[materials[primitive.material].extensions.KHR_materials_sheen.sheenColorTexture.index].name,
        'Sheen',
    );
    assert.equal(materials[primitive.extensions[VARIANTS].mappings[0].material].name, 'Night');
    assert.deepEqual(asset.elements(named(nodes, 'Crowd').extensions[INSTANCING].attributes.TRANSLATION), [[1, 2, 3]]);
    assert.deepEqual(names(skins[named(nodes, 'Body').skin].joints.map((joint) => nodes[joint])), ['Hip', 'Tip']);
    assert.equal(cameras[named(nodes, 'Eye').camera].name, 'Eye');
    assert.equal(asset.json.extensions[LIGHTS].lights[named(nodes, 'Lamp').extensions[LIGHTS].light].name, 'Lamp');
    for (const { name, channels } of animations.slice(0, 3)) {
        const path = channels[0].target.extensions[POINTER].pointer.match(/^\/(.*?\d+)\//)[1];
        assert.equal(path.split('/').reduce((json, key) => json[key], asset.json).name, name);
    }
    const { channels, samplers: tracks } = animations[3];
    assert.equal(nodes[channels[0].target.node].name, 'Eye');
    assert.deepEqual(asset.elements(tracks[channels[0].sampler].output).flat(), [1, 1, 1, 2, 2, 2]);

    const { accessors, extensions, ...others } = report.prune;
    assert.deepEqual(Object.values(others), Array(10).fill(1));
    assert.deepEqual([accessors, extensions], [Object.keys(quad()).length + 1, 2]);
    assert.match(diagnostic(report, 'PRUNED').message, /^removed 1 node, 1 mesh, /);

    const again = await bake(asset.bytes, '--prune');
    assert.deepEqual(again.asset.json, asset.json);
    assert.ok(!codes(again.report).includes('KILN_PRUNED'));
});

test('only blank leaves leave a scene, and --keep and --skip spare nodes', async () => {
    const model = modelOf(triangle());
    const add = (node) => model.add('nodes', node);
    model.root({ children: [add({ children: [add({ translation: [1, 0, 0] })] })] });
    model.root({ name: 'Empty', children: [add({})] });
    model.root({ children: [add({ extras: { kiln: { socket: {} } } })] });
    model.clip('Move', { node: model.root({}), path: 'scale' }, [1, 1, 1, 2, 2, 2], 'VEC3');
    add({ name: 'Spare', children: [add({})], mesh: model.mesh('Spare', triangle(1)) });
    add({ name: 'Skipped' });
    add({ name: 'Stray' });
    const offstage = add({ name: 'Offstage' });
    add({ name: 'Holder', children: [offstage] });
    model.clip('Grow', { node: offstage, path: 'scale' }, [1, 1, 1, 2, 2, 2], 'VEC3');

    const { json } = (await bake(model, '--prune', '--keep', 'Spa*', '--skip', 'Skipped')).asset;
    const outline = (i) => [json.nodes[i].name ?? '', ...(json.nodes[i].children ?? []).map(outline)];
    assert.deepEqual(json.scenes[0].nodes.map(outline), [['Thing'], ['Empty'], ['', ['']], ['']]);
    assert.deepEqual(names(json.nodes).slice(5), [undefined, 'Spare', 'Skipped', 'Offstage', 'Holder']);
    assert.deepEqual(names(json.meshes), ['Thing', 'Spare']);
});

test('--merge-materials joins materials when only their names differ', async () => {
    const model = new Model();
    model.use(VARIANTS, POINTER);
    model.json.extensions = { [VARIANTS]: { variants: [{ name: 'Wet' }] } };
    addMaterial(model, 'Unused', 1);
    const apart = ['Brick', 'Darker', 'Clamped', 'Tagged', 'Variant', 'Animated'];
    const index = {};
    for (const name of [...apart, 'Copy']) {
        index[name] = addMaterial(
            model,
            name,
            name === 'Darker' ? 2 : 1,
            name === 'Clamped' ? { wrapS: Wrap.CLAMP } : {},
        );
        model.object(name, quad(), { material: index[name] });
    }
    model.json.materials[index.Tagged].extras = { surface: 'stone' };
    model.json.meshes[0].primitives[0].extensions = {
        [VARIANTS]: { mappings: [{ material: index.Variant, variants: [0] }] },
    };
    model.clip('Glow', pointAt(`/materials/${index.Animated}/emissiveFactor`), [0, 0, 0, 1, 1, 1], 'VEC3');

    const folder = new Folder({ 'in.glb': model });
    const { asset, report } = await folder.bake('in.glb', JOINING);
    assert.deepEqual(names(asset.json.meshes.map(({ primitives }) => asset.json.materials[primitives[0].material])), [
        ...apart,
        'Brick',
    ]);
    assert.deepEqual(names(asset.json.images), apart);
    assert.deepEqual(report.mergedMaterials, [{ name: 'Copy', into: 'Brick' }]);
    const { stdout, stderr } = folder.run(['bake', 'in.glb', '-o', 'told.glb', ...JOINING, '--verbose']);
    assert.match(stdout + stderr, /materials 2 \(1 merged\)\n +material Copy -> Brick/);
});

test('the order of keys and the spelling of numbers do not set materials apart', async () => {
    const model = new Model();
    model.json.materials = [
        { name: 'A', doubleSided: true, emissiveFactor: [1, 0, 0] },
        { emissiveFactor: ['ONE', 0, 0], doubleSided: true, name: 'B' },
        { name: 'C', doubleSided: true, emissiveFactor: [0, 1, 0] },
    ];
    for (const material of range(3)) model.object('Part', triangle(), { material });
    const { asset } = await new Folder({ 'in.gltf': model.gltf().replace('"ONE"', '1.0') }).bake('in.gltf', JOINING);
    assert.deepEqual(names(asset.json.materials), ['A', 'C']);
});

test('equal materials stay apart if their names differ, and always if their hints do', async () => {
    const given = ['Body', 'TeamColor', 'Body.001', 'Body', undefined, undefined, 'Pane-alpha', 'Moss_vcol'];
    const model = new Model();
    given.forEach((name, i) => model.object('Part', triangle(i), { material: model.add('materials', { name }) }));
    const kept = async (...options) => names((await bake(model, '--merge', ...options)).asset.json.materials);
    assert.deepEqual(await kept('--prune'), [...new Set(given)]);
    assert.deepEqual(await kept(...JOINING), ['Body', 'Pane-alpha', 'Moss_vcol']);
});

test('numbers in extras are reported when nodes are renumbered', async () => {
    const found = async (extras, first = {}) => {
        const model = new Model();
        model.root(first);
        model.root({ name: 'Switch', extras });
        model.object('Door', triangle());
        const { diagnostics } = (await bake(model, '--prune')).report;
        return diagnostics.filter(({ code }) => code !== 'KILN_PRUNED').map(({ code, severity }) => [code, severity]);
    };
    assert.deepEqual(await found({ targetNode: 2 }), [['KILN_EXTRAS_INDEX_STALE', 'warning']]);
    assert.deepEqual(await found({ link: { nodes: [{ index: 2 }] } }), [['KILN_EXTRAS_INDEX_STALE', 'warning']]);
    assert.deepEqual(await found({ opens: [2] }), [['KILN_NODES_RENUMBERED', 'note']]);
    assert.deepEqual(await found({ nodeWeight: 0.5 }), [['KILN_NODES_RENUMBERED', 'note']]);
    assert.deepEqual(await found({ targetNode: 2 }, { name: 'Stays' }), []);
    assert.deepEqual(await found({ opens: 'Door', kiln: { version: 1 } }), []);
});

test('a file of clips keeps its whole skeleton and its skin', async () => {
    const model = new Model();
    model.json.nodes = [{ name: 'Hip', children: [1, 2] }, { translation: [0, 1, 0] }, { name: 'Knee' }, {}];
    model.json.scenes[0].nodes = [0];
    model.add('skins', { joints: [0, 2] });
    model.clip('Sit', { node: 2, path: 'translation' }, [0, 0, 0, 0, 1, 0], 'VEC3');
    const { json } = (await bake(model, '--prune', '--merge')).asset;
    assert.deepEqual([json.nodes, json.skins], [model.json.nodes, model.json.skins]);
    model.object('Chair', triangle());
    assert.deepEqual((await bake(model, '--prune')).asset.json.skins, [{ joints: [0, 1] }]);
});

test('a library and a file with an unknown extension keep their contents', async () => {
    const [library, frozen] = [cluttered(), cluttered()];
    delete library.json.scenes;
    delete library.json.scene;
    frozen.use('ACME_links');
    frozen.json.extensions.ACME_links = { node: 0 };
    for (const [model, reason] of [
        [library, /library/],
        [frozen, /unknown extension/],
    ]) {
        const { asset, report } = await bake(model, '--prune');
        assert.match(diagnostic(report, 'PRUNE_SKIPPED').message, reason);
        for (const list of ['nodes', 'meshes', 'materials', 'images'])
            assert.deepEqual(names(asset.json[list]), names(model.json[list]));
    }
});

test('the file of a lower level keeps its nodes', async () => {
    const model = new Model();
    model.root({});
    for (const z of [0, 1]) model.object('Part', triangle(z));
    model.json.scenes[0].extras = { kiln: { version: 1, lod: { level: 1 } } };
    const { asset, report } = await bake(model, '--prune', '--merge');
    assert.deepEqual(asset.json.nodes, model.json.nodes);
    assert.match(diagnostic(report, 'PRUNE_SKIPPED').message, /lower level/);
});

test('a dry run lists what would go', () => {
    const folder = new Folder({ 'in.glb': cluttered() });
    const [{ plan }] = folder.reports(['bake', 'in.glb', '-o', 'out.glb', '--prune', '--dry-run'], 0);
    assert.match(plan.find(({ pass }) => pass === 'prune').action, /^remove 1 node, /);
    assert.deepEqual(folder.files(), ['in.glb']);
});

test('a deep chain of blanks goes whole, and so does the last light', async () => {
    const model = modelOf(triangle());
    model.use(LIGHTS);
    model.json.extensions = { [LIGHTS]: { lights: [{ type: 'point' }] } };
    model.root({
        children: [range(20_000).reduce((child) => model.add('nodes', { children: [child] }), model.add('nodes', {}))],
    });
    const { json } = (await bake(model, '--prune')).asset;
    assert.deepEqual([names(json.nodes), json.extensions, json.extensionsUsed], [['Thing'], undefined, undefined]);
});

test('what an engine cannot load, and bad bit counts, are wrong usage', () => {
    const folder = new Folder({ 'in.glb': modelOf(triangle()) });
    const run = (flags) => folder.run(['bake', 'in.glb', '-o', 'out.glb', ...flags.split(' ')]);
    for (const [flags, message] of [
        ['--profile godot --quantize', /--quantize needs KHR_mesh_quantization/],
        ['--profile godot --compress', /--compress needs EXT_meshopt_compression/],
        ['--quantize --position-bits 0', /--position-bits takes/],
        ['--quantize --position-bits 17', /--position-bits takes a whole number from 1 to 16/],
        ['--quantize --normal-bits 3', /--normal-bits takes a whole number from 4 to 16/],
        ['--quantize --uv-bits 17', /--uv-bits takes a whole number from 1 to 16/],
        ['--quantize --color-bits 17', /--color-bits takes a whole number from 1 to 16/],
        ['--quantize --weight-bits 12', /--weight-bits takes 8 or 16/],
        ['--quantize --rotation-bits 3', /--rotation-bits takes a whole number from 4 to 16/],
    ]) {
        const { status, stderr } = run(flags);
        assert.equal(status, 2, flags);
        assert.match(stderr, message);
    }
    assert.deepEqual(folder.files(), ['in.glb']);
    assert.equal(run('--profile three --quantize --compress --position-bits 16 --normal-bits 4').status, 0);
});

test('the summary speaks of pruning only when something went', () => {
    const model = modelOf(quad());
    const summary = () => new Folder({ 'in.glb': model }).run(['bake', 'in.glb', '-o', 'out.glb', '--prune']).stdout;
    assert.doesNotMatch(summary(), /pruned/);
    model.add('materials', { name: 'Unused' });
    assert.match(summary(), /pruned: .*materials 1/);
});

test('materials whose images encode alike are joined by the first bake, not the second', async () => {
    const model = new Model();
    for (const comment of ['one', 'two']) {
        const source = model.image(png(solid([200, 40, 0], 64), [['tEXt', `Comment\0${comment}`]]));
        const material = model.add('materials', { emissiveTexture: { index: model.add('textures', { source }) } });
        model.root({ name: comment, mesh: model.mesh(comment, quad(), { material }) });
    }
    const folder = new Folder({ 'in.glb': model });
    const once = (await folder.bake('in.glb', ['--prune', '--ktx2'])).asset;
    assert.deepEqual([once.json.materials.length, once.json.textures.length], [1, 1]);
    const twice = (await folder.bake('out.glb', ['--prune', '--ktx2'], 'twice.glb')).asset;
    assert.ok(once.bytes.equals(twice.bytes));
});
