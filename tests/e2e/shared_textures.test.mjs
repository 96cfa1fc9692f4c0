// --shared-textures writes each distinct image once, and the outputs refer to it.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { mkdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { dirname } from 'node:path';
import { test } from 'node:test';
import { promisify } from 'node:util';
import { Folder, KILN, diagnostic } from './support/command.mjs';
import { marble, png, solid } from './support/pictures.mjs';
import { range } from './support/reader.mjs';
import { CUBE, recipe } from './support/recipes.mjs';
import { quadWithImage } from './support/samples.mjs';

const IMAGES = [png(marble(16)), png(solid([9, 80, 200]))];
const SHARE = ['--shared-textures', 'out/tex'];
const project = () =>
    new Folder({
        'in/a.glb': quadWithImage(IMAGES[0]),
        'in/b.glb': quadWithImage(IMAGES[1]),
        'in/deep/er/c.glb': quadWithImage(IMAGES[0]),
    });
const texturesIn = (folder) => folder.files().filter((name) => name.startsWith('out/tex/'));

function urisOf(folder, name) {
    const bytes = folder.read(name);
    const text = name.endsWith('.glb') ? bytes.subarray(20, 20 + bytes.readUInt32LE(12)) : bytes;
    return JSON.parse(text).images.map(({ uri }) => uri);
}

// Not normalised, so that the system follows the links.
const imageOf = (folder, name) =>
    readFileSync(`${dirname(folder.path(name))}/${decodeURIComponent(urisOf(folder, name)[0])}`);

test('equal images become one file, which outputs at any depth find', () => {
    const folder = project();
    folder.reports(['bake', 'in', '-o', 'out', ...SHARE], 0);
    assert.equal(texturesIn(folder).length, 2);
    assert.match(urisOf(folder, 'out/a.glb')[0], /^tex\/[0-9a-f]{32}\.png$/);
    assert.equal(urisOf(folder, 'out/deep/er/c.glb')[0], `../../${urisOf(folder, 'out/a.glb')[0]}`);
    assert.deepEqual(imageOf(folder, 'out/deep/er/c.glb'), IMAGES[0]);
    assert.deepEqual(imageOf(folder, 'out/b.glb'), IMAGES[1]);
    assert.ok(!folder.read('out/a.glb').includes(IMAGES[0]));

    folder.reports(['bake', 'out/a.glb', '-o', 'out/again.glb', ...SHARE], 0);
    const [refused] = folder.reports(['check', 'out/deep/er/c.glb'], 1);
    const [, root] = diagnostic(refused, 'URI_REFUSED').message.match(/--root (.*) allows/);
    folder.reports(['check', 'out/deep/er/c.glb', '--root', root], 0);
});

for (const [output, textures, start] of [
    ['out/a.gltf', 'out/a b#%é:', 'a%20b%23%25%C3%A9%3A/'],
    ['out/a.glb', 'out/', ''],
    ['a.glb', './x/./y//', 'x/y/'],
    ['out/a.glb', 'outer', '../outer/'],
    ['a.glb', 'link/tex', 'link/tex/'],
    ['link/a.glb', 'tex', '../../tex/'],
]) {
    test(`${output} refers to ${textures} as "${start}"`, () => {
        const folder = project();
        mkdirSync(folder.path('far/away'), { recursive: true });
        symlinkSync('far/away', folder.path('link'));
        folder.reports(['bake', 'in/a.glb', '-o', output, '--shared-textures', textures], 0);
        assert.equal(urisOf(folder, output)[0].slice(0, -36), start);
        assert.deepEqual(imageOf(folder, output), IMAGES[0]);
    });
}

test('a sound texture is left alone, and a damaged one is written again', () => {
    const folder = project();
    const run = () => folder.reports(['bake', 'in', '-o', 'out', ...SHARE], 0);
    run();
    const [sound, damaged] = texturesIn(folder);
    const [{ ino }, bytes] = [statSync(folder.path(sound)), folder.read(damaged)];
    folder.write(damaged, Buffer.alloc(bytes.length));
    run();
    assert.equal(statSync(folder.path(sound)).ino, ino);
    assert.deepEqual(folder.read(damaged), bytes);
});

test('processes and threads may race for a texture', async () => {
    const folder = new Folder();
    for (const i of range(24)) folder.write(`in/${i}.glb`, quadWithImage(IMAGES[i % 2]));
    const flags = ['-j4', '--no-cache', ...SHARE];
    const start = (i) =>
        promisify(execFile)(KILN, ['bake', 'in', '-o', `out/${i}`, ...flags], { cwd: folder.path('.') });
    await Promise.all(range(3).map(start));
    assert.equal(texturesIn(folder).length, 2);
    for (const i of range(24)) assert.deepEqual(imageOf(folder, `out/${i % 3}/${i}.glb`), IMAGES[i % 2]);
});

test("a recipe's level files share their textures", () => {
    const folder = new Folder({ 'box.lua': recipe(CUBE) });
    const levels = ['--impostor', 'cards', '--lod-style', 'files'];
    folder.reports(['build', 'box.lua', '-o', 'out/box.glb', ...levels, ...SHARE], 0);
    const uris = urisOf(
        folder,
        folder.files().findLast((name) => name.includes('_LOD')),
    );
    assert.ok(uris.length && uris.every((uri) => texturesIn(folder).includes(`out/${uri}`)));
});

test('no output appears when its textures cannot be written', () => {
    const folder = project();
    folder.write('taken', 'a file');
    const [report] = folder.reports(['bake', 'in/a.glb', '-o', 'a.glb', '--shared-textures', 'taken'], 1);
    assert.match(diagnostic(report, 'FILE_UNWRITABLE').message, /taken/);
    assert.ok(!folder.files().includes('a.glb'));
});

test('folders of outputs inside the input are not read', () => {
    const folder = project();
    folder.write('in/tex/stray.glb', quadWithImage(IMAGES[0]));
    const run = () => folder.reports(['bake', 'in', '-o', 'in/out', '--shared-textures', 'in/tex'], 0);
    assert.deepEqual([run().length, run().length], [3, 3]);
});
