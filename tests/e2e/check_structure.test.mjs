// Faults in the container, the JSON and the images, with the Khronos validator as the oracle.
import assert from 'node:assert/strict';
import test from 'node:test';
import { dataUri, modelOf, packGlb } from './support/builder.mjs';
import { Folder, convert, diagnostic } from './support/command.mjs';
import { assertWarnsIfInvalid, namesFix } from './support/faults.mjs';
import { png, solid } from './support/pictures.mjs';
import { Asset } from './support/reader.mjs';
import { quad, skinned } from './support/shapes.mjs';
import { validationErrors } from './support/validator.mjs';

const PNG = png(solid([200, 100, 50, 255]));
const KTX2 = convert(PNG).bytes;
const TURNED = [0, 2, 0, 0, -3, 0, 0, 0, 0, 0, 4, 0, 5, 6, 7, 1];

function patched(bytes, at, value) {
    const copy = Buffer.from(bytes);
    copy[at] = value;
    return copy;
}
const material = (value) => (m) => void m.add('materials', value);
const camera = (value) => (m) => void m.add('cameras', value);
const move = (m, node = 0) => m.clip('Move', { node, path: 'translation' }, [0, 0, 0, 1, 1, 1], 'VEC3');
function basisu(m, bytes) {
    m.require('KHR_texture_basisu');
    const source = m.image(bytes, { mimeType: 'image/ktx2' });
    m.add('materials', {
        emissiveTexture: { index: m.add('textures', { extensions: { KHR_texture_basisu: { source } } }) },
    });
}
function chain(m, ids, coverage) {
    m.use('MSFT_lod');
    m.add('nodes', { mesh: 0 });
    Object.assign(m.json.nodes[0], { extensions: { MSFT_lod: { ids } }, extras: { MSFT_screencoverage: coverage } });
}

// Each is the code, and a change to a sound model, which may return the file's bytes.
const SEEN = {
    mark: ['CONTAINER_MALFORMED', (m) => Buffer.from(`\uFEFF${m.gltf()}`)],
    zeros: ['CONTAINER_MALFORMED', (m) => packGlb(`${JSON.stringify(m.json)}\0`, m.binary())],
    bufferType: ['MIME_TYPE_WRONG', (m) => Buffer.from(m.gltf(dataUri(m.binary(), 'text/plain')))],
    imageType: ['MIME_TYPE_WRONG', (m) => void m.image(PNG, { mimeType: 'image/jpeg' })],
    uriType: ['MIME_TYPE_WRONG', (m) => void m.add('images', { uri: dataUri(PNG) })],
    twoSources: ['URI_WRONG', (m) => void m.image(PNG, { uri: dataUri(PNG, 'image/png') })],
    target: ['LAYOUT_INVALID', (m) => void (m.json.bufferViews[0].target = 34963)],
    stride: ['LAYOUT_INVALID', (m) => void (m.json.bufferViews.at(-1).byteStride = 4)],
    sharedView: [
        'LAYOUT_INVALID',
        (m) => void (m.json.meshes[0].primitives[0].attributes._COPY = m.add('accessors', m.json.accessors[0])),
    ],
    emptyList: ['ENTRY_EMPTY', (m) => void (m.json.skins = [])],
    noChildren: ['ENTRY_EMPTY', (m) => void (m.json.nodes[0].children = [])],
    nullCamera: ['ENTRY_EMPTY', (m) => void (m.json.nodes[0].camera = null)],
    emptyMesh: ['ENTRY_EMPTY', (m) => void m.root({ mesh: m.add('meshes', { primitives: [] }) })],
    bareSkin: ['ENTRY_EMPTY', (m) => void m.root({ skin: m.add('skins', { joints: [0] }) })],
    emptyClip: ['ENTRY_EMPTY', (m) => void m.add('animations', {})],
    emptyTarget: ['ENTRY_EMPTY', (m) => void (m.json.meshes[0].primitives[0].targets = [{}])],
    rootTwice: ['ENTRY_REPEATED', (m) => void m.json.scenes[0].nodes.push(0)],
    jointTwice: ['ENTRY_REPEATED', (m) => void m.add('skins', { joints: [0, 0] })],
    factor: ['VALUE_INVALID', material({ emissiveFactor: [2, 0, -1] })],
    sides: ['VALUE_INVALID', material({ doubleSided: 1 })],
    noIndex: ['VALUE_INVALID', material({ normalTexture: {} })],
    planes: ['VALUE_INVALID', camera({ type: 'perspective', perspective: { yfov: 1, znear: 2, zfar: 1 } })],
    flat: ['VALUE_INVALID', camera({ type: 'perspective', orthographic: { xmag: 0, ymag: 1, znear: 0, zfar: 1 } })],
    cone: [
        'VALUE_INVALID',
        (m) => {
            m.use('KHR_lights_punctual');
            m.json.extensions = { KHR_lights_punctual: { lights: [{ type: 'spot', spot: { innerConeAngle: 1 } }] } };
        },
    ],
    undeclared: ['DECLARATION_WRONG', material({ extensions: { KHR_materials_unlit: {} } })],
    onlyRequired: ['DECLARATION_WRONG', (m) => void (m.json.extensionsRequired = ['KHR_materials_unlit'])],
    optional: ['DECLARATION_WRONG', (m) => m.use('KHR_mesh_quantization')],
    falseRoot: ['SCENE_ROOTS_INVALID', (m) => void m.root({ children: [0] })],
    scattered: ['JOINTS_SCATTERED', (m) => void m.add('skins', { joints: [m.root({}), m.root({})] })],
    offstage: [
        'JOINTS_SCATTERED',
        (m) => {
            const joints = [m.add('nodes', { children: [2] }), m.add('nodes', {})];
            m.root({ mesh: m.mesh('Body', skinned(quad())), skin: m.add('skins', { joints }) });
        },
    ],
    skeleton: ['SKELETON_INVALID', (m) => void m.add('skins', { joints: [m.root({})], skeleton: 0 })],
    sameTarget: [
        'CHANNEL_INVALID',
        (m) => {
            move(m);
            m.json.animations[0].channels.push(m.json.animations[0].channels[0]);
        },
    ],
    matrix: ['MATRIX_ANIMATED', (m) => void move(m, m.root({ matrix: TURNED }))],
    core: ['IMAGE_MISPLACED', (m) => void m.add('textures', { source: m.image(KTX2, { mimeType: 'image/ktx2' }) })],
};
const UNSEEN = {
    linear: ['KTX2_COLOR_SPACE_WRONG', (m) => basisu(m, patched(KTX2, KTX2.readUInt32LE(48) + 14, 1))],
    notKtx2: ['IMAGE_MISPLACED', (m) => basisu(m, PNG)],
    loop: ['LOD_CHAIN_INVALID', (m) => chain(m, [1, 0])],
    drawn: ['LOD_CHAIN_INVALID', (m) => chain(m, [m.root({})])],
    rising: ['LOD_CHAIN_INVALID', (m) => chain(m, [1], [0.1, 0.5])],
};
const WARNED = {
    tail: ['NOT_PORTABLE', (m) => Buffer.concat([m.glb(), Buffer.alloc(8)])],
    filter: ['VALUE_UNKNOWN', (m) => void m.add('samplers', { magFilter: 9987 })],
    backslash: ['NOT_PORTABLE', (m) => void m.add('images', { uri: 'maps\\a.png' })],
};
const BLOCKED = {
    cut: ['IMAGE_INVALID', (m) => void m.image(PNG.subarray(0, 14))],
    odd: ['IMAGE_INVALID', (m) => basisu(m, patched(KTX2, 20, 9))],
};
const SOUND = {
    plain: [null, move],
    levels: [null, (m) => chain(m, [1], [0.5, 0.1])],
    compressed: [null, (m) => basisu(m, KTX2)],
};

function prepare(table) {
    const folder = new Folder({ 'maps/a.png': PNG });
    const cases = Object.entries(table).map(([name, [code, change]]) => {
        const model = modelOf(quad());
        const result = change(model);
        const bytes = Buffer.isBuffer(result) ? result : model.glb();
        folder.write(`${name}.glb`, bytes);
        return { file: `${name}.glb`, code: `KILN_${code}`, bytes };
    });
    return { folder, cases, files: cases.map(({ file }) => file) };
}
const faults = (report) => report.diagnostics.filter(({ area }) => area === 'format');
const reportOf = (reports, file) => reports.find(({ input }) => input === file);

function check(table, status) {
    const prepared = prepare(table);
    const reports = prepared.folder.reports(['check', ...prepared.files], status);
    const missed = prepared.cases.filter(
        ({ file, code }) => !faults(reportOf(reports, file)).some((found) => found.code === code),
    );
    assert.deepEqual(
        missed.map(({ file }) => file),
        [],
    );
    return prepared;
}

async function fix({ folder, files }) {
    folder.reports(['bake', ...files, '--fix', '-o', 'out/'], 0);
    const outputs = files.map((file) => `out/${file}`);
    for (const output of outputs) assert.deepEqual(await validationErrors(Asset.read(folder.path(output))), [], output);
    assert.deepEqual(folder.reports(['check', ...outputs], 0).flatMap(faults), []);
}

test('what the validator rejects is found and repaired', async () => {
    const prepared = check(SEEN, 1);
    const accepted = [];
    for (const { file, bytes } of prepared.cases) {
        // The validator throws when it cannot even tell the format.
        const errors = await validationErrors({ bytes }).catch((error) => [error]);
        if (errors.length === 0) accepted.push(file);
    }
    await fix(prepared);
    assert.deepEqual(accepted, []);
    const { translation, rotation, scale } = Asset.read(prepared.folder.path('out/matrix.glb')).json.nodes[1];
    assert.deepEqual(
        [translation, scale],
        [
            [5, 6, 7],
            [2, 3, 4],
        ],
    );
    [0, 0, Math.SQRT1_2, Math.SQRT1_2].forEach((value, i) => assert.ok(Math.abs(rotation[i] - value) < 1e-12));
});

test('a bake without --fix warns just when its output is invalid', async () => {
    const { folder, files } = prepare(SEEN);
    for (const report of folder.reports(['bake', ...files, '-o', 'out/'], 0))
        await assertWarnsIfInvalid(Asset.read(folder.path(report.output)), report);
});

test('and when an unknown extension keeps faulty views as they came', async () => {
    const extend = (change) => (m) => {
        m.use('ACME_bytes');
        m.json.nodes[0].extensions = { ACME_bytes: { buffer: 0 } };
        return change(m);
    };
    const table = Object.entries(SEEN).map(([name, [code, change]]) => [name, [code, extend(change)]]);
    const { folder, files } = prepare(Object.fromEntries(table));
    for (const report of folder.reports(['bake', ...files, '-o', 'out/'], 0)) {
        const errors = await validationErrors(Asset.read(folder.path(report.output)));
        assert.ok(errors.length === 0 || namesFix(report), `${report.input}: ${errors}`);
    }
});

test('and when it keeps a fault that the validator cannot see, once for each kind', () => {
    const twice = ['VALUE_INVALID', (m) => [0, 1].forEach(() => material({ doubleSided: 1 })(m))];
    const { folder, files } = prepare({ ...UNSEEN, ...BLOCKED, twice });
    const reports = folder.reports(['bake', ...files, '-o', 'out/'], 0);
    assert.deepEqual(reports.filter((report) => !namesFix(report)).map(({ input }) => input), ['cut.glb']);
    assert.equal(diagnostic(reportOf(reports, 'cut.glb'), 'IMAGE_INVALID').severity, 'warning');
    const { diagnostics } = reportOf(reports, 'twice.glb');
    assert.deepEqual(diagnostics.map(({ pointer }) => pointer), ['/materials/0/doubleSided']);
    assert.match(diagnostics[0].message, /1 more like it/);
});

test('what the validator cannot see is found and repaired', () => fix(check(UNSEEN, 1)));

test('what the validator lets pass is only a warning', () => fix(check(WARNED, 0)));

test('images that cannot be repaired are reported', () => void check(BLOCKED, 1));

test('an image of no known format fails a check, and only warns in a bake', () => {
    const { folder, files } = prepare({ junk: [null, (m) => void m.texture(Buffer.from('no picture at all'))] });
    const found = diagnostic(folder.reports(['check', ...files], 1)[0], 'IMAGE_UNKNOWN');
    assert.deepEqual([found.severity, found.area], ['error', 'limit']);
    const [baked] = folder.reports(['bake', ...files, '--fix', '-o', 'out/'], 0);
    assert.equal(diagnostic(baked, 'IMAGE_UNKNOWN').severity, 'warning');
});

test('sound models have no findings', () => {
    const { folder, files } = prepare(SOUND);
    assert.deepEqual(folder.reports(['check', ...files], 0).flatMap(faults), []);
});
