// Typed, described and opaque extensions. Objects are followed by name: a wrong index can still be a valid one.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Model, modelOf } from './support/builder.mjs';
import { bake, codes, diagnostic, refuse } from './support/command.mjs';
import { png, solid } from './support/pictures.mjs';
import { Asset, assertSameGeometry } from './support/reader.mjs';
import { quad, shuffled, sphere, terrain, triangle, unwelded } from './support/shapes.mjs';

// Starts each list with something that a bake removes or merges, so that later indices move.
function cluttered() {
    const model = new Model();
    model.view(Buffer.from('unused'));
    model.accessor([9, 9, 9], 'VEC3');
    for (const name of ['First', 'Twin']) {
        const emissiveTexture = { index: model.texture(png(solid([1, 2, 3]))) };
        model.object(name, quad(), { material: model.add('materials', { name, emissiveTexture }) });
    }
    return model;
}

for (const options of [[], ['--lod', '0.5', '--ktx2']]) {
    const passes = options.join(' ') || 'a plain bake';

    test(`KHR_animation_pointer reaches the same objects after ${passes}`, async () => {
        const model = cluttered();
        model.use('KHR_animation_pointer');
        const glow = model.add('materials', { name: 'Glow' });
        const ball = model.object('Ball', sphere(24), { material: glow });
        const target = (pointer) => ({ path: 'pointer', extensions: { KHR_animation_pointer: { pointer } } });
        model.clip('Glow', target(`/materials/${glow}/emissiveFactor`), [0, 0, 0, 1, 1, 1], 'VEC3');
        model.clip('Ball', target(`/nodes/${ball}/translation`), [0, 0, 0, 1, 2, 3], 'VEC3');
        const { asset } = await bake(model, ...options);
        const reached = asset.json.animations.map(({ channels: [channel], samplers }) => {
            const [, list, index, property] = channel.target.extensions.KHR_animation_pointer.pointer.split('/');
            return [asset.json[list][index].name, property, asset.elements(samplers[channel.sampler].output)[1]];
        });
        assert.deepEqual(reached, [
            ['Glow', 'emissiveFactor', [1, 1, 1]],
            ['Ball', 'translation', [1, 2, 3]],
        ]);
    });

    test(`EXT_mesh_gpu_instancing keeps its accessors after ${passes}`, async () => {
        const model = cluttered();
        model.use('EXT_mesh_gpu_instancing');
        const attributes = {
            TRANSLATION: model.accessor([1, 2, 3, 4, 5, 6], 'VEC3'),
            SCALE: model.accessor([2, 2, 2, 3, 3, 3], 'VEC3'),
            _ID: model.accessor([7, 8], 'SCALAR'),
        };
        model.root({ name: 'Crowd', mesh: 0, extensions: { EXT_mesh_gpu_instancing: { attributes } } });
        const { asset } = await bake(model, ...options);
        const after = asset.named('nodes', 'Crowd').extensions.EXT_mesh_gpu_instancing.attributes;
        for (const name of Object.keys(attributes)) {
            assert.deepEqual(asset.values(after[name]), Asset.of(model).values(attributes[name]), name);
        }
    });

    test(`KHR_materials_variants keeps its materials after ${passes}`, async () => {
        const model = cluttered();
        model.use('KHR_materials_variants');
        const variants = [{ name: 'Day' }, { name: 'Night' }];
        model.json.extensions = { KHR_materials_variants: { variants } };
        const mappings = variants.map(({ name }, i) => ({ material: model.add('materials', { name }), variants: [i] }));
        model.object('Ball', sphere(24), { extensions: { KHR_materials_variants: { mappings } } });
        const { asset } = await bake(model, ...options);
        assert.deepEqual(asset.json.extensions, model.json.extensions);
        for (const node of options.length ? ['Ball_LOD0', 'Ball_LOD1'] : ['Ball']) {
            const after = asset.primitive(node).extensions.KHR_materials_variants.mappings;
            const pairs = after.map(({ material, variants: [i] }) => [asset.json.materials[material].name, i]);
            assert.deepEqual(pairs, [
                ['Day', 0],
                ['Night', 1],
            ]);
        }
    });

    test(`MSFT_lod keeps its nodes and materials after ${passes}`, async () => {
        const model = cluttered();
        model.use('MSFT_lod');
        const lower = (index) => ({ MSFT_lod: { ids: [index] } });
        model.add('materials', { name: 'Rich', extensions: lower(model.add('materials', { name: 'Cheap' })) });
        const far = model.add('nodes', { name: 'Far', mesh: model.mesh('Far', triangle()) });
        model.root({ name: 'Near', mesh: model.mesh('Near', sphere(24)), extensions: lower(far) });
        const { asset } = await bake(model, ...options);
        const levels = (list, name) => asset.named(list, name).extensions.MSFT_lod.ids.map((i) => asset.names(list)[i]);
        assert.deepEqual(levels('nodes', 'Near'), ['Far']);
        assert.deepEqual(levels('materials', 'Rich'), ['Cheap']);
        assert.deepEqual(asset.names('nodes'), Asset.of(model).names('nodes'));
    });
}

test('described extensions may be required, freeze nothing, and keep their textures', async () => {
    const slots = {
        KHR_materials_anisotropy: 'anisotropyTexture',
        KHR_materials_clearcoat: 'clearcoatNormalTexture',
        KHR_materials_diffuse_transmission: 'diffuseTransmissionColorTexture',
        KHR_materials_iridescence: 'iridescenceThicknessTexture',
        KHR_materials_pbrSpecularGlossiness: 'specularGlossinessTexture',
        KHR_materials_sheen: 'sheenRoughnessTexture',
        KHR_materials_specular: 'specularColorTexture',
        KHR_materials_transmission: 'transmissionTexture',
        KHR_materials_volume: 'thicknessTexture',
    };
    const imageOf = (name) => png(solid([Object.keys(slots).indexOf(name), 50, 50]));
    const model = cluttered();
    for (const [name, slot] of Object.entries(slots)) {
        model.require(name);
        model.add('materials', { name, extensions: { [name]: { [slot]: { index: model.texture(imageOf(name)) } } } });
    }
    const { asset, report } = await bake(model);
    assert.ok(!codes(report).includes('KILN_EXTENSION_OPAQUE'));
    assert.deepEqual([...asset.json.extensionsRequired].sort(), Object.keys(slots));
    for (const [name, slot] of Object.entries(slots)) {
        const { index } = asset.named('materials', name).extensions[name][slot];
        assert.deepEqual(asset.image(asset.json.textures[index].source), imageOf(name), name);
    }
});

test('an extension that counts on vertex order keeps its mesh as it is', async () => {
    const model = new Model();
    model.use('CESIUM_primitive_outline');
    const outline = { indices: model.accessor(Uint16Array.of(0, 1, 1, 2), 'SCALAR') };
    model.object('Thing', shuffled(terrain(6)), { extensions: { CESIUM_primitive_outline: outline } });
    const { asset, report } = await bake(model);
    const edges = (from) =>
        from.corners({ ...from.primitive(), ...from.primitive().extensions.CESIUM_primitive_outline });
    assert.deepEqual(edges(asset), edges(Asset.of(model)));
    assert.match(diagnostic(report, 'MESH_KEPT').message, /CESIUM_primitive_outline/);
});

// Only the extension refers to the accessor, the view and the mesh that it lists.
function withPhysics() {
    const model = cluttered();
    model.use('ACME_physics');
    const shape = {
        accessor: model.accessor([3, 1, 4], 'VEC3'),
        bufferView: model.view(Buffer.from('convex hull!')),
        image: model.image(png(solid([7, 7, 7]))),
        mesh: model.mesh('Hull', unwelded(quad())),
        node: model.object('Ball', sphere(24)),
    };
    model.json.extensions = { ACME_physics: { shapes: [shape] } };
    model.json.nodes[0].extensions = { ACME_physics: { shape: 0, mass: 1.5 } };
    return model;
}

for (const options of [[], ['--no-optimize'], ['--lod', '0.5', '--ktx2']]) {
    test(`an unknown extension survives with the indices inside it (${options.join(' ') || 'plain'})`, async () => {
        const model = withPhysics();
        const { asset, report } = await bake(model, ...options);
        assert.deepEqual(asset.json.extensions, model.json.extensions);
        assert.deepEqual(asset.json.nodes[0].extensions, model.json.nodes[0].extensions);
        assert.ok(asset.json.extensionsUsed.includes('ACME_physics'));
        const [shape] = asset.json.extensions.ACME_physics.shapes;
        assert.deepEqual(asset.values(shape.accessor), [3, 1, 4]);
        assert.equal(asset.view(shape.bufferView).toString(), 'convex hull!');
        assert.deepEqual(asset.image(shape.image), png(solid([7, 7, 7])));
        assert.equal(asset.json.meshes[shape.mesh].name, 'Hull');
        assert.equal(asset.json.nodes[shape.node].name, 'Ball');
        assert.match(diagnostic(report, 'EXTENSION_OPAQUE').message, /ACME_physics/);
    });
}

test('an unknown extension on a primitive keeps its vertices in order', async () => {
    const model = modelOf(shuffled(terrain(6)), { extensions: { ACME_seams: { vertices: [0, 5] } } });
    model.use('ACME_seams');
    const { asset } = await bake(model);
    const positions = (from) => from.values(from.primitive().attributes.POSITION);
    assert.deepEqual(positions(asset), positions(Asset.of(model)));
    assert.deepEqual(asset.primitive().extensions, { ACME_seams: { vertices: [0, 5] } });
});

test('a file that an unknown extension names is reported', async () => {
    const model = modelOf(triangle());
    model.use('ACME_audio');
    model.json.extensions = { ACME_audio: { sounds: [{ uri: 'wind.ogg' }] } };
    assert.match(diagnostic((await bake(model)).report, 'EXTENSION_URI').message, /wind\.ogg/);
});

test('an unknown required extension is refused by name, with both ways out', () => {
    const model = withPhysics();
    model.require('ACME_physics');
    const { message, fix } = refuse(model, 'EXTENSION_REQUIRED');
    assert.match(message, /ACME_physics/);
    assert.match(fix, /--keep-extension.*--drop-extension/);
    refuse(model, 'EXTENSION_REQUIRED', '--keep-extension', 'ACME_other');
});

test('--keep-extension carries a required extension through', async () => {
    const model = withPhysics();
    model.require('ACME_physics');
    model.require('ACME_other');
    const { asset } = await bake(model, '--keep-extension', 'ACME_physics', '--keep-extension', 'ACME_other');
    assert.deepEqual([...asset.json.extensionsRequired].sort(), ['ACME_other', 'ACME_physics']);
    assert.deepEqual(asset.json.extensions, model.json.extensions);
    assert.deepEqual(asset.values(asset.json.extensions.ACME_physics.shapes[0].accessor), [3, 1, 4]);
});

test('--drop-extension removes every trace, says so, and frees the numbering', async () => {
    const model = withPhysics();
    model.require('ACME_physics');
    const { asset, report } = await bake(model, '--drop-extension', 'ACME_physics');
    assert.doesNotMatch(JSON.stringify(asset.json), /ACME_physics|"extensions/);
    assert.ok(!asset.bytes.includes('convex hull!'));
    assert.match(diagnostic(report, 'EXTENSION_DROPPED').message, /ACME_physics/);
    assert.ok(!codes(report).includes('KILN_EXTENSION_OPAQUE'));
    assertSameGeometry(asset, model);
});

test('--drop-extension also takes a known extension, and leaves others and extras alone', async () => {
    const model = modelOf(quad(), { material: 0 });
    model.use('KHR_materials_ior', 'KHR_materials_emissive_strength');
    const kept = { KHR_materials_emissive_strength: { emissiveStrength: 2 } };
    const extras = { extensions: { KHR_materials_ior: 'a note' } };
    model.add('materials', { extensions: { KHR_materials_ior: { ior: 1.4 }, ...kept }, extras });
    const { asset } = await bake(model, '--drop-extension', 'KHR_materials_ior');
    assert.deepEqual(asset.json.materials, [{ extensions: kept, extras }]);
    assert.deepEqual(asset.json.extensionsUsed, Object.keys(kept));
});

function withWebp(fallback) {
    const model = modelOf(quad(), { material: 0 });
    model.use('EXT_texture_webp');
    const source = model.image(Buffer.from('RIFF\0\0\0\0WEBPVP8 '), { mimeType: 'image/webp' });
    model.add('textures', { extensions: { EXT_texture_webp: { source } }, source: fallback && model.image(fallback) });
    model.add('materials', { emissiveTexture: { index: 0 } });
    return model;
}

test('dropping a texture extension takes its images along, and is refused if they are the only ones', async () => {
    const { asset } = await bake(withWebp(png(solid([9, 9, 9]))), '--drop-extension', 'EXT_texture_webp');
    assert.deepEqual(asset.json.images.map(({ mimeType }) => mimeType), ['image/png']);
    assert.deepEqual(asset.json.textures, [{ source: 0 }]);
    assert.equal(refuse(withWebp(), 'EXTENSION_NEEDED', '--drop-extension', 'EXT_texture_webp').pointer, '/textures/0');
});

function withFlicker() {
    const model = modelOf(quad());
    model.use('KHR_lights_punctual', 'KHR_animation_pointer');
    model.json.extensions = { KHR_lights_punctual: { lights: [{ type: 'point' }] } };
    const pointer = '/extensions/KHR_lights_punctual/lights/0/intensity';
    model.clip('Flicker', { path: 'pointer', extensions: { KHR_animation_pointer: { pointer } } }, [1, 2], 'SCALAR');
    model.clip('Slide', { node: 0, path: 'translation' }, [0, 0, 0, 1, 0, 0], 'VEC3');
    return model;
}

for (const name of ['KHR_lights_punctual', 'KHR_animation_pointer']) {
    test(`dropping ${name} drops the channels that need it`, async () => {
        const { asset } = await bake(withFlicker(), '--drop-extension', name);
        assert.deepEqual(asset.json.animations.map((clip) => clip.name), ['Slide']);
        const frozen = withFlicker();
        frozen.use('ACME_other');
        refuse(frozen, 'EXTENSION_NEEDED', '--drop-extension', name);
    });
}

test('a file that a described extension names is reported as not copied', async () => {
    const model = modelOf(quad());
    model.use('EXT_lights_ies');
    model.json.extensions = { EXT_lights_ies: { lights: [{ uri: 'lamp.ies' }] } };
    assert.match(diagnostic((await bake(model)).report, 'EXTENSION_URI').message, /lamp\.ies/);
});

test("an opaque extension's views are aligned for doubles", async () => {
    const model = modelOf(quad());
    model.use('ACME_table');
    const views = [Buffer.from('four'), Float64Array.of(1.5), Buffer.from('four'), Float64Array.of(2.5)];
    model.json.extensions = { ACME_table: { columns: views.map((bytes) => ({ values: model.view(bytes) })) } };
    const { json } = (await bake(model)).asset;
    for (const { values } of json.extensions.ACME_table.columns) {
        assert.equal((json.bufferViews[values].byteOffset ?? 0) % 8, 0);
    }
});

test('a buffer that an extension points into does not grow with each bake', async () => {
    const model = modelOf(quad());
    model.use('ACME_raw');
    model.json.extensions = { ACME_raw: model.store(Buffer.from('raw bytes')) };
    const once = (await bake(model)).asset.bytes;
    assert.equal((await bake(once)).asset.bytes.length, once.length);
});

test('an accessor may serve both instances and vertices', async () => {
    const model = modelOf(quad());
    const { attributes } = model.json.meshes[0].primitives[0];
    model.use('EXT_mesh_gpu_instancing');
    const instanced = { TRANSLATION: attributes.POSITION, SCALE: attributes.NORMAL };
    model.json.nodes[0].extensions = { EXT_mesh_gpu_instancing: { attributes: instanced } };
    assertSameGeometry((await bake(model, '--no-optimize')).asset, model);
});
