// What parts compile to, held against the Khronos validator and three.js's mathematics.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import validator from 'gltf-validator';
import { Box3, Matrix4, Quaternion, Vector3 } from 'three';
import { Folder, codes, diagnostic } from './support/command.mjs';
import { Asset } from './support/reader.mjs';

const recipe = (body, keys = '') => `
    local cube = shape.box { size = 1 }
    return { version = 1, name = "A", sheet = { width = 256 }, ${keys} build = function(asset, level)
        local function part(t) t.floating = true; asset:part(t) end
        ${body}
    end }`;

async function assertClean(folder, path) {
    const asset = Asset.read(folder.path(path));
    const { issues } = await validator.validateBytes(new Uint8Array(asset.bytes), {
        externalResourceFunction: async (uri) => new Uint8Array(asset.resource(uri)),
    });
    assert.deepEqual(
        issues.messages.filter(({ severity }) => severity < 2),
        [],
    );
    assert.deepEqual(codes(folder.reports(['check', path], 0)[0]), []);
    return asset;
}

async function build(text, ...options) {
    const folder = new Folder({ 'a.lua': text });
    const [report] = folder.reports(['build', 'a.lua', '-o', 'a.glb', ...options], 0);
    return { asset: await assertClean(folder, 'a.glb'), report, folder };
}

function worldOf(asset, name) {
    const { nodes } = asset.json;
    const world = new Matrix4();
    for (let node = asset.named('nodes', name); node;) {
        const { translation = [0, 0, 0], rotation = [0, 0, 0, 1] } = node;
        world.premultiply(
            new Matrix4().compose(new Vector3(...translation), new Quaternion(...rotation), new Vector3(1, 1, 1)),
        );
        const index = nodes.indexOf(node);
        node = nodes.find(({ children }) => children?.includes(index));
    }
    return world;
}

function boundsOf(asset) {
    const points = asset.json.nodes.flatMap(({ name, mesh }) =>
        (asset.json.meshes[mesh]?.primitives ?? [])
            .flatMap(({ attributes }) => asset.elements(attributes.POSITION))
            .map((point) => new Vector3(...point).applyMatrix4(worldOf(asset, name))),
    );
    const { min, max } = new Box3().setFromPoints(points);
    return [...min, ...max];
}

const assertNear = (actual, expected) =>
    assert.ok(
        expected.every((value, i) => Math.abs([...actual][i] - value) < 1e-5),
        `${[...actual]} is not ${expected}`,
    );
const materialsOf = (asset, node) =>
    asset.json.meshes[asset.named('nodes', node).mesh].primitives.map(({ material }) => asset.json.materials[material]);
const childrenOf = (asset, name) => asset.named('nodes', name).children.map((child) => asset.json.nodes[child].name);

test('static parts merge to pivots, which keep their place, with +X turned to +Z and +Z to +Y', async () => {
    const text = recipe(`
        part { name = "base", shape = cube, at = { 1, 0, 0 }, yaw = 90, tint = { 0.5, 0.25, 1 } }
        part { name = "hub", parent = "base", at = { 2, 0, 3 }, yaw = 90 }
        part { name = "blade", parent = "hub", at = { 4, 0, 0 }, shape = cube }
        part { name = "seat", parent = "blade", socket = { kind = "seat", direction = { 0, 2, 0 }, data = { n = 1 } } }
        part { name = "cushion", parent = "seat", at = { 0, 0, 1 }, shape = cube }
        part { name = "UCX_base", parent = "base", shape = cube }
        part { name = "smoke", emitter = { kind = "smoke", rate = 3, life = 2, size = 0.5 } }`);
    const { asset } = await build(text);
    const { asset: kept } = await build(text, '--keep-parts');
    assert.deepEqual(asset.names('nodes'), ['A', 'hub', 'seat', 'UCX_base', 'smoke']);
    assert.equal(kept.json.nodes.length, 8);
    for (const one of [asset, kept]) {
        assertNear(new Vector3().applyMatrix4(worldOf(one, 'seat')), [2, 3, -3]);
        assertNear(boundsOf(one), [-0.5, -0.5, -3.5, 2.5, 4.5, 1.5]);
    }
    assert.equal(asset.indices(asset.primitive('hub')).length, 2 * 36);
    assert.deepEqual(asset.elements(asset.primitive('A').attributes.COLOR_0)[0], [0.5, 0.25, 1]);
    const [seat, smoke] = ['seat', 'smoke'].map((name) => asset.named('nodes', name));
    assert.equal(seat.mesh, undefined);
    assert.deepEqual(seat.extras.kiln, { version: 1, socket: { kind: 'seat', direction: [0, 1, 0], data: { n: 1 } } });
    assert.deepEqual(smoke.extras.kiln.emitter, { kind: 'smoke', rate: 3, life: 2, size: 0.5 });
});

test('each surface and glow rule has one primitive, and glow keeps a cut-out', async () => {
    const { asset } = await build(
        recipe(`
        part { name = "wall", shape = cube, strip = "brick" }
        part { name = "plain", shape = cube }
        part { name = "pane", shape = cube, surface = "glass" }
        part { name = "wax", shape = cube, surface = "translucent" }
        part { name = "leaf", shape = shape.card { width = 1, height = 1 }, surface = "cutout", strip = "leaves" }
        part { name = "bulb", shape = cube }
        asset:glow { glob = "leaf" }
        asset:glow { glob = "[bl]*", color = { 1, 0, 0 }, strength = 1 }`),
    );
    const [wall, pane, wax, leaf, bulb, ...others] = materialsOf(asset, 'A');
    assert.deepEqual(others, []);
    assert.ok(wall.normalTexture && asset.primitive('A').attributes.TANGENT !== undefined);
    for (const { extensions } of [pane, wax])
        assert.deepEqual(
            Object.keys(extensions),
            ['transmission', 'volume', 'ior'].map((name) => `KHR_materials_${name}`),
        );
    assert.ok(leaf.alphaMode === 'MASK' && leaf.doubleSided && leaf.pbrMetallicRoughness.baseColorTexture);
    assert.equal(leaf.extensions.KHR_materials_emissive_strength.emissiveStrength, 4);
    assert.deepEqual([bulb.emissiveFactor, bulb.extensions], [[1, 0, 0], undefined]);
    assert.deepEqual([asset.json.asset.copyright, asset.json.extensions], [undefined, undefined]);
});

test('lights shine along their sockets, are stored once, and take no name of the author', async () => {
    const directions = [
        [0, 0, 1],
        [0, 0, -1],
        [1, 2, 2],
    ];
    const { asset } = await build(
        recipe(`
        part { name = "A", shape = cube }
        for i, direction in ipairs { ${directions.map((direction) => `{ ${direction} }`)} } do
            part { name = "Light_" .. i, light = { cone = 90 }, socket = { kind = "light", direction = direction } }
        end`),
    );
    assert.equal(asset.json.nodes[0].name, 'A_Root');
    assert.equal(asset.json.extensions.KHR_lights_punctual.lights.length, 1);
    directions.forEach(([x, y, z], i) => {
        const [light] = childrenOf(asset, `Light_${i + 1}`);
        assertNear(new Vector3(0, 0, -1).transformDirection(worldOf(asset, light)), [
            ...new Vector3(y, z, x).normalize(),
        ]);
    });
});

const MOTIONS = (hertz) =>
    recipe(`
    part { name = "left", shape = cube, at = { 0, 1, 0 }, yaw = 90, spin = { axis = "x", speed = -0.5 } }
    part { name = "right", shape = cube, at = { 0, -1, 0 }, yaw = 90, spin = { axis = "x", speed = -0.5 } }
    part { name = "rod", shape = cube, at = { 0, 0, 1 }, yaw = 90, slide = { offset = { 2, 0, 0 }, hz = 0.75, one_way = true } }
    part { name = "sign", shape = cube, sway = { axis = "y", degrees = 30, hz = ${hertz} } }`);

function keysOf(asset, clip, name) {
    const { channels, samplers } = asset.named('animations', clip);
    const { input, output } =
        samplers[channels.find(({ target }) => asset.json.nodes[target.node].name === name).sampler];
    return { times: asset.values(input), values: asset.elements(output) };
}

test('motions follow their formulas, after a clip at rest', async () => {
    const { asset, report } = await build(MOTIONS(1), '--animations');
    assert.deepEqual([asset.names('animations'), codes(report)], [['rest', 'run'], []]);
    assert.equal(asset.named('animations', 'run').samplers.length, 3);
    const turn = (axis, angle) => new Quaternion().setFromAxisAngle(new Vector3(...axis), angle);
    const formulas = {
        left: (t) =>
            turn([0, 0, 1], Math.PI / 2)
                .multiply(turn([1, 0, 0], -Math.PI * t))
                .toArray(),
        rod: (t) => [0, 1 - Math.cos(1.5 * Math.PI * t), 1],
        sign: (t) => turn([0, 1, 0], (Math.PI / 6) * Math.sin(2 * Math.PI * t)).toArray(),
    };
    for (const [name, formula] of Object.entries(formulas)) {
        for (const [clip, seconds] of [
            ['rest', 0],
            ['run', 4],
        ]) {
            const { times, values } = keysOf(asset, clip, name);
            assert.equal(times.at(-1), seconds);
            times.forEach((time, i) => assertNear(values[i], formula(time)));
        }
    }
    const { motion } = asset.named('nodes', 'rod').extras.kiln;
    assert.deepEqual(motion, { kind: 'slide', offset: [2, 0, 0], hertz: 0.75, oneWay: true });
});

test('rates that share no period still loop', async () => {
    const { asset, report } = await build(MOTIONS('math.pi'), '--animations');
    diagnostic(report, 'MOTION_RATE_CHANGED');
    const tracks = ['left', 'rod', 'sign'].map((name) => keysOf(asset, 'run', name));
    for (const { times, values } of tracks) {
        assert.equal(times.at(-1), tracks[0].times.at(-1));
        assertNear(values.at(-1).map(Math.abs), values[0].map(Math.abs));
    }
    const { times, values } = tracks[2];
    const peaks = values.filter(([, y], i) => y > values[i - 1]?.[1] && y > values[i + 1]?.[1]).length;
    assert.ok(Math.abs(peaks / times.at(-1) / Math.PI - 1) <= 0.02);
});

test('what no file can hold is refused', () => {
    const far = recipe('part { name = "far", shape = shape.box { size = { 1, 1, 1e9 } }, strip = "brick" }');
    for (const [text, code] of [
        [MOTIONS(1e6), 'MOTION_UNBAKEABLE'],
        [far, 'PART_TOO_LARGE'],
    ]) {
        const folder = new Folder({ 'a.lua': text });
        diagnostic(folder.reports(['build', 'a.lua', '-o', 'a.glb', '--animations'], 1)[0], code);
        assert.deepEqual(folder.files(), ['a.lua']);
    }
});

const LEVELS = recipe(
    `
    part { name = "body", shape = shape.sphere { radius = 1, sides = 16 >> level }, strip = "stone" }
    if level < 2 then part { name = "fan", at = { 0, 0, 1 + level }, shape = cube, spin = { speed = 1 } } end
    if level == 0 then part { name = "bulb", shape = cube, surface = "glass", light = { type = "point" } } end
    if level == 1 then part { name = "lamp", light = { type = "spot" } } end`,
    'levels = 3, title = "Fan", creators = { "Ann", "Bo" }, license = "CC0-1.0",',
);

test('levels in one file share materials and samplers, and keep triangles per pixel even', async () => {
    const { asset } = await build(LEVELS, '--animations');
    const top = asset.named('nodes', 'A_LOD0');
    assert.deepEqual(childrenOf(asset, 'A'), ['A_LOD0']);
    assert.deepEqual(
        top.extensions.MSFT_lod.ids.map((id) => asset.json.nodes[id].name),
        ['A_LOD1', 'A_LOD2'],
    );
    assert.deepEqual(childrenOf(asset, 'A_LOD1'), ['fan_LOD1', 'lamp_LOD1']);
    assert.deepEqual([asset.json.materials.length, asset.json.textures.length, asset.json.samplers.length], [2, 3, 1]);
    const [full, ...lower] = [0, 1, 2].map((level) => asset.named('nodes', `A_LOD${level}`).extras.kiln.lod.triangles);
    assertNear(top.extras.MSFT_screencoverage, [...lower.map((count) => Math.sqrt(count / full) / 2), 0.01]);
    const { channels, samplers } = asset.named('animations', 'run');
    assert.deepEqual([channels.length, samplers.length], [2, 1]);
    assert.equal(asset.json.asset.copyright, 'Fan; by Ann, Bo; licence: CC0-1.0');
    assert.deepEqual(asset.json.extensions.KHR_xmp_json_ld.packets[0]['dc:creator'], { '@list': ['Ann', 'Bo'] });

    const { asset: named } = await build(
        LEVELS,
        '--lod-style',
        'names',
        '--lod-coverage',
        '0.4,0.2,0',
        '--sheet',
        'none',
    );
    assert.deepEqual(childrenOf(named, 'A'), ['A_LOD0', 'A_LOD1', 'A_LOD2']);
    assert.deepEqual(
        [named.named('nodes', 'A_LOD0').extras.MSFT_screencoverage, named.json.images],
        [[0.4, 0.2, 0], undefined],
    );
});

test('each level file is whole, and holds nothing of the others', async () => {
    const options = [
        '--animations',
        '--lod-style',
        'files',
        '--sheet',
        'external',
        '--vertex-ao',
        '--lightmap-uv',
        '--impostor',
        'cards',
    ];
    const { asset, folder } = await build(LEVELS, ...options, '--impostor-size', '32', '--lightmap-size', '128');
    const [middle, last, impostor] = await Promise.all(
        [1, 2, 3].map((level) => assertClean(folder, `a_LOD${level}.glb`)),
    );
    const summary = (one) => [
        one.names('nodes'),
        one.names('materials'),
        one.names('animations'),
        one.json.extensions.KHR_lights_punctual?.lights.map(({ type }) => type),
    ];
    assert.deepEqual([asset, middle, last].map(summary), [
        [['A', 'fan', 'bulb', 'Light'], ['Opaque', 'Glass'], ['rest', 'run'], ['point']],
        [['A', 'fan', 'lamp', 'Light_2'], ['Opaque'], ['rest', 'run'], ['spot']],
        [['A'], ['Opaque'], [], undefined],
    ]);
    assert.deepEqual(middle.named('nodes', 'fan').translation, [0, 0, 2]);
    assert.deepEqual(last.json.images, asset.json.images);
    assert.equal(impostor.json.meshes.length, 1);
});

test('an asset of one level gets its levels under the turn', async () => {
    const text = recipe('part { name = "ball", shape = shape.sphere { radius = 1, sides = 64 } }');
    const { asset } = await build(text, '--lod', '0.4', '--lod-scope', 'asset');
    assert.deepEqual(asset.names('nodes').sort(), ['A', 'A_LOD0', 'A_LOD1']);
    assert.deepEqual(
        asset.json.nodes.filter(({ rotation }) => rotation),
        [asset.named('nodes', 'A')],
    );
});

test('external sheets are named by content, and only the strips in use are credited', async () => {
    const text = recipe(
        'part { name = "wall", shape = cube, strip = level == 0 and "brick" or "used" }',
        'levels = 2,',
    );
    const { asset: first, folder } = await build(text.replace('"used"', '"stone"'), '--sheet', 'external');
    const images = () => folder.files().filter((name) => name.startsWith('trim-'));
    const run = (binding) => {
        folder.reports(['build', 'a.lua', '-o', 'b.gltf', '--sheet', binding], 0);
        return assertClean(folder, 'b.gltf');
    };
    await run('external');
    assert.deepEqual(images(), first.json.images.map(({ uri }) => uri).sort());

    const strips = ['used', 'idle'].map(
        (name) => `{ name = "${name}", color = "${images()[0]}", credit = "${name} by Cy" }`,
    );
    folder.write('a.lua', text.replace('width = 256', `width = 256, strips = { ${strips} }`));
    assert.equal((await run('external')).json.asset.copyright, 'textures: used by Cy');
    assert.equal(images().length, 6);
    assert.equal((await run('none')).json.asset.copyright, undefined);
});
