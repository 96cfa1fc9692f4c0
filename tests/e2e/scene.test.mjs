// Scene export: what the file holds, what is reported, and what a program links.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';
import { Folder, KILN, codes } from './support/command.mjs';
import { png, solid } from './support/pictures.mjs';
import { range } from './support/reader.mjs';
import { Axis, EXPORTER, Kind, Space, exportScene, meshOf, refuseScene } from './support/scenes.mjs';

const TRIANGLE = { name: 'Sail', positions: [1, 2, 3, 4, 5, 7, -2, 0, 1], indices: [0, 1, 2] };
const UVS = [0, 0.25, 1, 0, 0.5, 1];
const thrice = (...values) => [...values, ...values, ...values];
const withMesh = (changes, rest) => ({ meshes: [meshOf({ ...TRIANGLE, ...changes })], nodes: [{ mesh: 0 }], ...rest });
const IMAGE = [...png(solid([200, 10, 10]))];
const FLIP = { name: 'Flip', kind: Kind.FLIP_ROOT, rotation: [0, 1, 0, 0], scale: [1, 1, -1] };
const summary = ({ diagnostics }) => diagnostics.map(({ code, pointer, name }) => `${code} ${pointer} ${name}`);

test('an empty scene is a valid file, with an empty list of losses', async () => {
    const { asset, report } = await exportScene({});
    assert.deepEqual(Object.keys(asset.json).sort(), ['asset', 'scene', 'scenes']);
    assert.equal(asset.binaryChunk, undefined);
    assert.deepEqual(report.diagnostics, []);
});

test('each space converts vertices, transforms and winding in step', async () => {
    const streams = { normals: thrice(1, 0, 0), tangents: thrice(-1, 0, 0, 1), uv0: UVS, colors: thrice(1, 0.5, 0, 1) };
    const pose = { translation: [6378137.123, 2, 3], rotation: [0.5, 0.5, 0.5, 0.5], scale: [2, 3, 4] };
    const matrix = [0, 1, 0, 0, -1, 0, 0, 0, 0, 0, 1, 0, 7, 8, 9, 1];
    for (const [name, space] of Object.entries(Space)) {
        const nodes = [{ mesh: 0, parent: 1, ...pose }, { matrix }];
        const { asset, report } = await exportScene(withMesh(streams, { nodes, space }));
        const s = name.startsWith('LEFT') ? -1 : 1;
        const { attributes, indices } = asset.json.meshes[0].primitives[0];
        assert.deepEqual(asset.values(attributes.POSITION), [s, 2, 3, 4 * s, 5, 7, -2 * s, 0, 1]);
        assert.deepEqual(asset.values(attributes.NORMAL), thrice(s, 0, 0));
        assert.deepEqual(asset.values(attributes.TANGENT), thrice(-s, 0, 0, s));
        assert.deepEqual(asset.values(attributes.TEXCOORD_0), UVS);
        assert.deepEqual(asset.values(attributes.COLOR_0), streams.colors);
        assert.deepEqual(asset.values(indices), name.endsWith('_CW') ? [0, 2, 1] : [0, 1, 2]);
        assert.deepEqual(asset.json.nodes, [
            { mesh: 0, translation: [6378137.123 * s, 2, 3], rotation: [0.5, s / 2, s / 2, 0.5], scale: [2, 3, 4] },
            { children: [0], matrix: [0, s, 0, 0, -s, 0, 0, 0, 0, 0, 1, 0, 7 * s, 8, 9, 1] },
        ]);
        assert.deepEqual(report.diagnostics, []);
    }
});

// What a left-handed engine makes of a file.
function load({ nodes, meshes }) {
    const parents = new Map(nodes.flatMap(({ children = [] }, i) => children.map((child) => [child, i + 1])));
    const wrappers = nodes.flatMap(({ mesh }, i) =>
        (meshes[mesh]?.primitives ?? []).map(({ material }) => ({ kind: Kind.WRAPPER, parent: i + 1, mesh: material })),
    );
    const own = nodes.map(({ name, translation }, i) => ({ name, translation, parent: parents.get(i) ?? 0 }));
    return [FLIP, ...own, ...wrappers];
}

test('loading and exporting twice gives the hierarchy of the original', async () => {
    const scene = { meshes: [0, 1].map((material) => meshOf({ ...TRIANGLE, material })), materials: [{}, {}] };
    const nodes = [
        { name: 'Pivot', translation: [1, 2, 3] },
        { name: 'Boat', parent: 0, mesh: 0, mesh_count: 2 },
        { name: 'Socket', parent: 1 },
    ];
    const { asset: original } = await exportScene({ ...scene, nodes });
    assert.deepEqual(original.names('nodes'), ['Pivot', 'Boat', 'Socket']);
    let asset = original;
    for (const cycle of [1, 2]) {
        ({ asset } = await exportScene({ ...scene, nodes: load(asset.json), space: Space.LEFT_CW }));
        assert.deepEqual(asset.bytes, original.bytes, `cycle ${cycle}`);
    }
});

test('a wrapper stays when it has a transform, children, or no parent to take its mesh', async () => {
    const wrapper = (name, parent, rest) => ({ name, parent, mesh: 0, kind: Kind.WRAPPER, ...rest });
    const nodes = [FLIP, wrapper('Top', 0), { name: 'Pivot', parent: 0 }, wrapper('Moved', 2, { scale: [1, 2, 1] })];
    nodes.push(wrapper('Parent', 2), { name: 'Child', parent: 4 });
    const { asset } = await exportScene(withMesh({}, { nodes }));
    assert.deepEqual(asset.names('nodes'), ['Top', 'Pivot', 'Moved', 'Parent', 'Child']);
    assert.deepEqual(asset.json.scenes[0].nodes, [0, 1]);
    assert.equal(asset.json.meshes.length, 1);
});

test('a flip root that also stands the model up is left out of a Z-up scene', async () => {
    const matrix = [-1, 0, 0, 0, 0, 0, 1, 0, 0, -1, 0, 0, 0, 0, 0, 1];
    const nodes = [
        { kind: Kind.FLIP_ROOT, matrix },
        { mesh: 0, parent: 0 },
    ];
    const { asset } = await exportScene(withMesh({}, { nodes, up: Axis.Z, space: Space.LEFT_CW }));
    assert.deepEqual(asset.json.nodes, [{ mesh: 0 }]);
});

test('materials keep their values, and images their bytes', async () => {
    const webp = encoded('out.webp', '--texture-format', 'webp');
    const textures = [{ image: IMAGE, wrap_u: 1, wrap_v: 2, nearest: 1 }, { image: webp }];
    const factors = { base_color: [1, 0.5, 0.25, 0.75], metallic: 0, roughness: 0.3, emissive: [4, 2, 0] };
    const maps = { base_color_map: { texture: 0 }, normal_map: { texture: 1, uv_set: 1 }, normal_scale: 2 };
    const materials = [{ name: 'Cloth', ...factors, ...maps, alpha: 1, alpha_cutoff: 0.4, double_sided: 1 }];
    const { asset } = await exportScene(withMesh({ uv0: UVS, uv1: UVS, material: 0 }, { textures, materials }));
    assert.deepEqual(asset.named('materials', 'Cloth'), {
        name: 'Cloth',
        pbrMetallicRoughness: {
            baseColorFactor: factors.base_color,
            metallicFactor: 0,
            roughnessFactor: 0.3,
            baseColorTexture: { index: 0 },
        },
        normalTexture: { index: 1, texCoord: 1, scale: 2 },
        emissiveFactor: [1, 0.5, 0],
        extensions: { KHR_materials_emissive_strength: { emissiveStrength: 4 } },
        alphaMode: 'MASK',
        alphaCutoff: 0.4,
        doubleSided: true,
    });
    textures.forEach(({ image }, i) => assert.deepEqual([...asset.image(i)], image));
    assert.deepEqual(asset.json.samplers[0], { magFilter: 9728, minFilter: 9728, wrapS: 33071, wrapT: 33648 });
    assert.deepEqual(asset.json.extensionsRequired, ['EXT_texture_webp']);
});

function encoded(output, ...flags) {
    const folder = new Folder({ 'in.png': Buffer.from(IMAGE) });
    folder.reports(['texture', 'in.png', '-o', output, ...flags], 0);
    return [...folder.read(output)];
}

test('JPEG and KTX2 images pass through, each referred to as glTF asks', async () => {
    const textures = [{ image: encoded('out.jpg', '--texture-format', 'jpeg') }, { image: encoded('out.ktx2') }];
    const materials = [{ base_color_map: { texture: 0 }, emissive_map: { texture: 1 } }];
    const { asset } = await exportScene(withMesh({ uv0: UVS, material: 0 }, { textures, materials }));
    textures.forEach(({ image }, i) => assert.deepEqual([...asset.image(i)], image));
    assert.deepEqual(
        asset.json.images.map(({ mimeType }) => mimeType),
        ['image/jpeg', 'image/ktx2'],
    );
    assert.deepEqual(asset.json.textures, [
        { sampler: 0, source: 0 },
        { sampler: 0, extensions: { KHR_texture_basisu: { source: 1 } } },
    ]);
    assert.deepEqual(asset.json.extensionsRequired, ['KHR_texture_basisu']);
});

test('a KTX2 image that glTF does not allow is refused', () => {
    const good = encoded('out.ktx2');
    // By offset in the header: raw RGBA, two bad sides, a volume, an array and a cube map.
    const changes = Object.entries({ 12: 43, 20: 6, 24: 0, 28: 2, 32: 2, 36: 6 });
    for (const image of [good.slice(0, 79), ...changes.map(([at, value]) => good.with(Number(at), value))]) {
        const report = refuseScene({ textures: [{ name: 'Sky', image }] });
        assert.deepEqual(summary(report), ['KILN_SCENE_IMAGE_UNSUPPORTED /textures/0 Sky']);
    }
});

test('each omission is a warning that names its entity', async () => {
    const names = 'SKIN MORPHS ANIMATION CAMERA LIGHT INSTANCES ATTRIBUTES CUSTOM_MATERIAL HIDDEN'.split(' ');
    const nodes = names.map((name, bit) => ({ name, omitted: 1 << bit }));
    const materials = [{ name: 'Water', omitted: 1 << 7 }];
    const { report } = await exportScene(withMesh({ omitted: 1 << 1 }, { nodes, materials }));
    assert.deepEqual(summary(report), [
        ...names.map((name, i) => `KILN_SCENE_${name}_OMITTED /nodes/${i} ${name}`),
        'KILN_SCENE_MORPHS_OMITTED /meshes/0 Sail',
        'KILN_SCENE_CUSTOM_MATERIAL_OMITTED /materials/0 Water',
    ]);
    assert.ok(report.diagnostics.every(({ severity }) => severity === 'warning'));
});

test('values that glTF forbids are repaired, with a warning', async () => {
    const normals = [0, 0, 2, 0, 0, 0, 1, 0, 0];
    const faults = { normals, tangents: thrice(1, 0, 0, -0.5), colors: thrice(2, -1, 0.5, 1) };
    const { asset, report } = await exportScene(withMesh(faults));
    assert.deepEqual(summary(report), Array(3).fill('KILN_SCENE_VALUES_MENDED /meshes/0 Sail'));
    const { attributes } = asset.json.meshes[0].primitives[0];
    assert.deepEqual(asset.values(attributes.NORMAL), [0, 0, 1, 0, 1, 0, 1, 0, 0]);
    assert.deepEqual(asset.values(attributes.COLOR_0), thrice(1, 0, 0.5, 1));
});

test('each fault is an error that names its entity, with no output', () => {
    const mesh = (changes, rest) => [withMesh(changes, rest), '/meshes/0 Sail'];
    const node = (changes) => [withMesh({}, { nodes: [{}, { name: 'Mast', ...changes }] }), '/nodes/1 Mast'];
    const matrix = (at, value) => range(16).map((i) => (i === at ? value : Number(i % 5 === 0)));
    const textured = { textures: [{ image: IMAGE }], materials: [{ base_color_map: { texture: 0 } }] };
    const loop = [{ parent: 1 }, { name: 'Knot', parent: 2 }, { parent: 1 }];
    const faults = {
        GEOMETRY_MISSING: [mesh({ positions: null }), mesh({ indices: null, index_count: 3 })],
        TOPOLOGY_UNSUPPORTED: [mesh({ topology: 3 })],
        INDICES_INVALID: [mesh({ indices: [0, 1, 3] }), mesh({ indices: [0, 1] }), mesh({ index_size: 1 })],
        REFERENCE_INVALID: [mesh({ material: 0 }), node({ parent: 2 }), node({ mesh: 0, mesh_count: 2 })],
        CYCLE: [node({ parent: 1 }), [{ nodes: loop }, '/nodes/1 Knot']],
        TRANSFORM_INVALID: [node({ rotation: [0, 0, 0, 0] }), node({ scale: [1, 1e300, 1] })],
        FLIP_ROOT_INVALID: [node({ kind: Kind.FLIP_ROOT, parent: 0 }), node({ kind: Kind.FLIP_ROOT, mesh: 0 })],
        VALUE_INVALID: [mesh({ normals: thrice(0, NaN, 0) }), mesh({ uv0: thrice(0, Infinity) }), node({ space: 9 })],
        IMAGE_UNSUPPORTED: [[{ textures: [{ name: 'Raw', image: [1, 2, 3] }] }, '/textures/0 Raw']],
    };
    faults.GEOMETRY_MISSING.push(mesh({ material: 0 }, textured));
    faults.INDICES_INVALID.push(mesh({ indices: [0, 1, 2, 0, 2 ** 32 - 1, 1] }, { space: Space.LEFT_CW }));
    faults.TRANSFORM_INVALID.push(...[matrix(4, 0.5), matrix(3, 1), matrix(5, 0)].map((m) => node({ matrix: m })));
    faults.VALUE_INVALID.push([{ materials: [{ name: 'Tin', metallic: 2 }] }, '/materials/0 Tin']);
    for (const [code, cases] of Object.entries(faults)) {
        for (const [scene, entity] of cases)
            assert.deepEqual(summary(refuseScene(scene)), [`KILN_SCENE_${code} ${entity}`]);
    }
    assert.deepEqual(codes(refuseScene({ up: Axis.Z, mirror: Axis.Z }, 2)), ['KILN_BAD_OPTION']);
});

test('a program links only what it uses', () => {
    const symbols = (program) => execFileSync('nm', [program], { encoding: 'utf8', maxBuffer: 2 ** 28 }).split('\n');
    const [exporter, command] = [symbols(EXPORTER), symbols(KILN)];
    const matching = (lines, pattern) => lines.filter((line) => pattern.test(line));
    // The command shows that each pattern can match. It loads Embree at run time, through the occluders.
    for (const library of [
        /[Ee]mbree| rtc[A-Z]|kiln_occluders_/,
        /draco/i,
        / spng_/,
        / jpeg_| tj[A-Z3]/,
        / WebP/,
        /ZSTD_/,
        /meshopt_/,
    ]) {
        assert.deepEqual(matching(exporter, library), []);
        assert.notDeepEqual(matching(command, library), [], `${library}`);
    }
    assert.deepEqual(matching(exporter, / luaL?_|libdeflate/), []);
    const exporting = /kiln_scene_(create|add_|export_|check|write_|pose)|kiln_stream_kernels/;
    assert.notDeepEqual(matching(exporter, exporting), []);
    assert.deepEqual(matching(command, exporting), []);
});
