// What --report does to the command that it is given to.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Model, modelOf } from './support/builder.mjs';
import { Folder, diagnostic } from './support/command.mjs';
import { quad, sphere } from './support/shapes.mjs';

const COMMANDS = [
    ['check', 'in'],
    ['bake', 'in', '-o', 'out'],
];

function outcome(folder, args) {
    const { status, stdout } = folder.run([...args, '--json']);
    return { status, report: JSON.parse(stdout, (key, value) => (key === 'seconds' ? 0 : value)) };
}

test('drawing changes neither the report nor the exit status, and threads do not change the page', () => {
    const undecodable = new Model();
    const index = undecodable.texture(Buffer.from('\x89PNG\r\n\x1a\nbroken', 'latin1'));
    const material = undecodable.add('materials', { pbrMetallicRoughness: { baseColorTexture: { index } } });
    undecodable.object('quad', quad(), { material });
    const folder = new Folder({ 'in/a.glb': undecodable, 'in/b.glb': new Model(), 'in/c.glb': modelOf(sphere(8)) });
    for (const command of COMMANDS) {
        assert.deepEqual(outcome(folder, [...command, '--report', 'a.html', '--jobs', '1']), outcome(folder, command));
        folder.run([...command, '--report', 'new/b.html', '--jobs', '4']);
        assert.ok(folder.read('a.html').equals(folder.read('new/b.html')));
    }
});

test('a page that cannot be written is an error that names it', () => {
    const folder = new Folder({ 'in/a.glb': modelOf(quad()), 'taken.html/file': '' });
    for (const command of COMMANDS) {
        const { status, report } = outcome(folder, [...command, '--report', 'taken.html']);
        assert.equal(status, 1);
        assert.match(diagnostic(report, 'FILE_UNWRITABLE').message, /taken\.html.*folder/);
    }
    assert.deepEqual(folder.files(), ['in/a.glb', 'out/a.glb', 'taken.html/file']);
});

test('a page never replaces a model or its data', () => {
    const model = modelOf(quad());
    const folder = new Folder({ 'a.glb': model, 'b.gltf': model.gltf('b.html'), 'b.html': model.binary() });
    assert.equal(folder.run(['check', '--report', 'a.glb', 'b.gltf']).status, 2);
    diagnostic(outcome(folder, ['check', 'b.gltf', '--report', 'b.html']).report, 'OUTPUT_IS_INPUT');
    assert.deepEqual([folder.read('a.glb'), folder.read('b.html')], [model.glb(), model.binary()]);
});

test('a dry run writes no page', () => {
    const folder = new Folder({ 'a.glb': modelOf(quad()) });
    folder.reports(['bake', 'a.glb', '-o', 'b.glb', '--dry-run', '--report', 'r.html'], 0);
    assert.deepEqual(folder.files(), ['a.glb']);
});
