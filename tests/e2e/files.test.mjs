// Files as people have them: odd URIs, odd containers, and things that are not glTF.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { test } from 'node:test';
import sharp from 'sharp';
import { dataUri, modelOf, packGlb } from './support/builder.mjs';
import { Folder, bake, diagnostic, refuse } from './support/command.mjs';
import { png, solid } from './support/pictures.mjs';
import { assertSameGeometry } from './support/reader.mjs';
import { everything, quadWithImage, textureFiles, texturedQuad } from './support/samples.mjs';
import { quad } from './support/shapes.mjs';

const IMAGE = png(solid([200, 30, 30]));
const DECOY = png(solid([0, 0, 0]));
const LFS_POINTER = `version https://git-lfs.github.com/spec/v1\noid sha256:${'ab'.repeat(32)}\nsize 12345\n`;
const withImageAt = (uri) => texturedQuad(() => ({ uri })).gltf();

// The URI, the file that it must find, and files that it must not.
const SPELLINGS = [
    ['a%20b.png', 'a b.png', 'a%20b.png'],
    ['a%20b.png', 'a%20b.png'],
    ['a b.png', 'a b.png'],
    ['a%2520b.png', 'a%20b.png', 'a b.png'],
    ['10%.png', '10%.png'],
    ['a+b.png', 'a+b.png', 'a b.png'],
    ['tex\\a.png', 'tex/a.png'],
    ['./tex/../a.png', 'a.png', 'tex/a.png'],
    ['木目.png', '木目.png'],
    [encodeURIComponent('текстура.png'), 'текстура.png'],
    ['Tex/WOOD.PNG', 'tex/wood.png'],
    ['Wood.png', 'Wood.png', 'wood.png'],
];

for (const [uri, file, decoy] of SPELLINGS) {
    test(`the URI ${uri} finds ${file}`, async () => {
        const folder = new Folder({ 'in.gltf': withImageAt(uri), ...(decoy && { [decoy]: DECOY }), [file]: IMAGE });
        assert.deepEqual((await folder.bake('in.gltf')).asset.image(0), IMAGE);
    });
}

test('buffers load from odd names and from data URIs', async () => {
    const model = modelOf(quad());
    for (const uri of ['10%.bin', dataUri(model.binary(), 'application/gltf-buffer')]) {
        const folder = new Folder({ 'in.gltf': model.gltf(uri), '10%.bin': model.binary() });
        assertSameGeometry((await folder.bake('in.gltf')).asset, model);
    }
});

test('an image loads from a data URI', async () => {
    assert.deepEqual((await bake(withImageAt(dataUri(IMAGE, 'image/png')))).asset.image(0), IMAGE);
});

test('a missing file is named, also when several differ from it only in case', () => {
    const folder = new Folder({ 'in.gltf': withImageAt('WOOD.png'), 'wood.png': IMAGE, 'Wood.png': DECOY });
    const { message, pointer } = folder.refuse('in.gltf', 'RESOURCE_MISSING');
    assert.match(message, /WOOD\.png/);
    assert.equal(pointer, '/images/0/uri');
});

const MODEL = 'project/assets/models/in.gltf';

test('a URI may reach an image or a .bin in a sibling folder', async () => {
    const model = texturedQuad(() => ({ uri: '../textures/a.png' }));
    const folder = new Folder({
        [MODEL]: model.gltf('../data/a.bin'),
        'project/assets/textures/a.png': IMAGE,
        'project/assets/data/a.bin': model.binary(),
    });
    const { asset } = await folder.bake(MODEL);
    assert.deepEqual(asset.image(0), IMAGE);
    assertSameGeometry(asset, model);
});

test('other kinds of file in a sibling folder are refused, whatever their names', () => {
    const model = modelOf(quad());
    const notes = 'private notes '.repeat(50);
    const folder = new Folder({ 'project/assets/notes.txt': notes, 'project/assets/notes.png': notes });
    for (const text of [model.gltf('../notes.txt'), withImageAt('../notes.txt'), withImageAt('../notes.png')]) {
        folder.write(MODEL, text);
        assert.match(folder.refuse(MODEL, 'URI_REFUSED').message, /\.\.\/notes\./);
    }
});

test('anything further out is refused by name unless --root covers it', async () => {
    const folder = new Folder({ [MODEL]: '', 'project/assets-far/a.png': IMAGE });
    symlinkSync('../../assets-far/a.png', folder.path('project/assets/models/link.png'));
    symlinkSync('../../assets-far', folder.path('project/assets/models/linked'));
    const spellings = ['../../assets-far/a.png', '%2E%2E/%2E%2E/assets-far/a.png', '..\\..\\assets-far\\a.png'];
    for (const uri of [...spellings, 'link.png', 'linked/a.png', folder.path('project/assets-far/a.png')]) {
        folder.write(MODEL, withImageAt(uri));
        const { message, fix } = folder.refuse(MODEL, 'URI_REFUSED');
        assert.ok(message.includes(uri), message);
        assert.match(fix, /--root/);
        folder.refuse(MODEL, 'URI_REFUSED', ['--root', 'project/assets']);
        assert.deepEqual((await folder.bake(MODEL, ['--root', 'project'])).asset.image(0), IMAGE);
    }
});

test('URLs are refused by name', () => {
    const folder = new Folder({ 'a.png': IMAGE });
    for (const uri of [`file://${folder.path('a.png')}`, 'asset://textures/a.png']) {
        folder.write('in.gltf', withImageAt(uri));
        assert.ok(folder.refuse('in.gltf', 'URI_REFUSED', ['--root', '.']).message.includes(uri));
    }
});

test('only regular files are read', () => {
    const folder = new Folder({ 'pipe.gltf': withImageAt('pipe.png'), 'folder.gltf': withImageAt('a'), 'a/b': '' });
    execFileSync('mkfifo', [folder.path('pipe.png'), folder.path('pipe.glb')]);
    assert.match(folder.refuse('pipe.gltf', 'FILE_UNREADABLE').message, /pipe\.png.*regular file/);
    assert.match(folder.refuse('folder.gltf', 'FILE_UNREADABLE').message, /folder/);
    assert.match(folder.refuse('pipe.glb', 'FILE_UNREADABLE').message, /regular file/);
});

const model = everything();
const integersAsReals = (text) => text.replace(/(?<=^\s*(?:"\w+": )?\d+)(?=,?$)/gm, '.0');
const CONTAINERS = [
    ['a byte-order mark', 'in.gltf', `\ufeff${model.gltf()}`],
    ['CRLF', 'in.gltf', `${model.gltf()}\n`.replaceAll('\n', '\r\n')],
    ['.GLB in capitals', 'IN.GLB', model.glb()],
    ['a GLB named .gltf', 'in.gltf', model.glb()],
    ['JSON named .glb', 'in.glb', model.gltf()],
    ['NUL padding after the JSON', 'in.glb', packGlb(`${JSON.stringify(model.json)}\0`, model.binary(), 0)],
    ['1.0 where an integer belongs', 'in.gltf', integersAsReals(model.gltf())],
];

for (const [what, name, content] of CONTAINERS) {
    test(`${what} loads`, async () => {
        const { asset } = await new Folder({ [name]: content }).bake(name);
        assert.deepEqual(asset.json, (await bake(model)).asset.json);
        assertSameGeometry(asset, model);
    });
}

test('half a surrogate pair is replaced, with a warning', async () => {
    const { asset, report } = await bake(Buffer.from('{"asset":{"version":"2.0"},"nodes":[{"name":"T\\ud83dr"}]}'));
    assert.deepEqual(asset.names('nodes'), ['T\ufffdr']);
    assert.equal(diagnostic(report, 'TEXT_REPAIRED').severity, 'warning');
});

const DOOR = '{"asset":{"version":"2.0"},\n"nodes":[{"name":"Tür"}]}';
const IMPOSTORS = [
    ['a Git LFS pointer', LFS_POINTER, 'LFS_POINTER', /Git LFS/],
    ['an HTML page', '\n<!DOCTYPE html>\n<html><body>Not found</body></html>', 'NOT_GLTF', /HTML/],
    ['glTF 1.0', '{"asset":{"version":"1.0"},"meshes":{"box":{}}}', 'VERSION_UNSUPPORTED', /glTF 1\.0/],
    [
        'binary glTF 1.0',
        Buffer.from('glTF\x01\0\0\0\x18\0\0\0\x04\0\0\0\0\0\0\0{}  '),
        'VERSION_UNSUPPORTED',
        /glTF 1\.0/,
    ],
    ['glTF that needs 2.1', '{"asset":{"version":"2.1","minVersion":"2.1"}}', 'VERSION_UNSUPPORTED', /2\.1/],
    ['binary FBX', 'Kaydara FBX Binary  \0\x1a\0', 'NOT_GLTF', /FBX/],
    ['text FBX', '; FBX 7.4.0 project file\n', 'NOT_GLTF', /FBX/],
    ['Latin-1', Buffer.from(DOOR, 'latin1'), 'JSON_INVALID', /not UTF-8 at line 2/],
    ['UTF-16', Buffer.from(`\ufeff${DOOR}`, 'utf16le'), 'NOT_GLTF', /saved as UTF-16/],
    ['UTF-16 without a mark', Buffer.from(DOOR, 'utf16le'), 'JSON_INVALID', /zero byte at line 1, as UTF-16/],
    ['an empty file', '', 'NOT_GLTF', /empty/],
    ['other JSON', '{"name":"package"}', 'NOT_GLTF', /JSON/],
];

for (const [what, content, code, cause] of IMPOSTORS) {
    test(`${what} is refused as what it is`, () => assert.match(refuse(content, code).message, cause));
}

test('a Git LFS pointer in place of a resource is named', () => {
    const folder = new Folder({ 'in.gltf': withImageAt('wood.png'), 'wood.png': LFS_POINTER });
    assert.match(folder.refuse('in.gltf', 'LFS_POINTER').message, /wood\.png/);
});

test("magic bytes decide an image's type, and the true type is written", async () => {
    const jpeg = await sharp(IMAGE).jpeg().toBuffer();
    const { asset, report } = await bake(quadWithImage(jpeg));
    assert.equal(asset.json.images[0].mimeType, 'image/jpeg');
    assert.deepEqual(asset.image(0), jpeg);
    assert.equal(diagnostic(report, 'MIME_TYPE_CORRECTED').pointer, '/images/0');

    const misnamed = await new Folder({ 'in.gltf': withImageAt('a.jpg'), 'a.jpg': IMAGE }).bake('in.gltf');
    assert.equal(misnamed.asset.json.images[0].mimeType, 'image/png');
});

test('a URI finds its file in either Unicode normalisation, and in any case', async () => {
    const image = png(solid([1, 2, 3]));
    for (const [uri, name, ...others] of [
        ['été/한ガ.png'.normalize('NFC'), 'été/한ガ.png'.normalize('NFD')],
        ['été/한ガ.png'.normalize('NFD'), 'été/한ガ.png'.normalize('NFC')],
        ['ŁÓDŹ.png'.normalize('NFC'), 'łódź.png'.normalize('NFD')],
        ['é.png'.normalize('NFC'), 'é.png'.normalize('NFD'), 'É.png'],
    ]) {
        const folder = new Folder({ 'in.gltf': texturedQuad(() => ({ uri: encodeURI(uri) })).gltf(), [name]: image });
        for (const other of others) folder.write(other, 'not this one');
        assert.deepEqual(Buffer.from(textureFiles((await folder.bake('in.gltf')).asset)[0]), image);
        diagnostic(folder.reports(['check', 'in.gltf'], 1)[0], 'URI_WRONG');
    }
});

test('a NUL in a key is kept', async () => {
    const model = modelOf(quad());
    const extras = { 'a\0': 1, a: 2, '\0': { 'b\0c': '\0' }, '\\u0000': 3 };
    Object.assign(model.json, { extras, 'root\0': 4 });
    model.json.nodes[0].extras = extras;
    const { json } = (await new Folder({ 'in.gltf': model.gltf() }).bake('in.gltf')).asset;
    assert.deepEqual([json.extras, json.nodes[0].extras, json['root\0']], [extras, extras, 4]);
});

test('each model in a folder that is not glTF is named, unless a rule leaves it out', () => {
    const skipped = ['a.blend', 'b.FBX', 'c.vrm', 'd.obj', 'e.stl', 'more/f.usdz', 'more/g.dae', 'wip/h.ply'];
    const others = ['notes.txt', 'a.blend1', 'd.mtl', '._b.fbx'];
    const folder = new Folder(Object.fromEntries([...skipped, ...others].map((name) => [`art/${name}`, 'x'])));
    folder.write('art/a.glb', modelOf(quad()));
    const named = (...args) => {
        const { status, stdout } = folder.run([...args, '--json']);
        assert.equal(status, 0);
        const warnings = JSON.parse(stdout).diagnostics.filter(({ code }) => code === 'KILN_MODEL_SKIPPED');
        return warnings.map(({ message }) => message.match(/art\/(\S+)/)[1]);
    };
    assert.deepEqual(named('bake', 'art', '-o', 'out'), skipped);
    assert.deepEqual(named('check', 'art'), skipped);
    const rules = [{ match: ['**/wip', '**/*.blend'], exclude: true }];
    folder.write('kiln.json', JSON.stringify({ version: 1, inputs: ['art'], output: 'out', rules }));
    assert.deepEqual(named('bake'), skipped.slice(1, -1));
    folder.write('avatar.vrm', modelOf(quad()));
    folder.reports(['bake', 'avatar.vrm', '-o', 'avatar.glb'], 0);
});
