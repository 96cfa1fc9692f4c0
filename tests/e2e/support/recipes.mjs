// Small recipes, and ways to run them.
import assert from 'node:assert/strict';
import { Folder } from './command.mjs';
import { Asset } from './reader.mjs';

export const CUBE = 'asset:part{name="cube", shape=shape.box{size=1}}';

// `body` starts on line 2.
export const recipe = (body, keys = '') => `return {version=1, ${keys} build=function(asset, level)\n${body}\nend}\n`;

const folderOf = (files) => new Folder(typeof files === 'string' ? { 'r.lua': files } : files);

// `files` is the text of r.lua, or all the files.
export function build(files, ...options) {
    const folder = folderOf(files);
    const [report] = folder.reports(['build', 'r.lua', '-o', 'out.glb', ...options], 0);
    return { folder, report, asset: Asset.read(folder.path('out.glb')), bytes: folder.read('out.glb') };
}

// The one error of a build that leaves nothing behind.
export function failure(files, options = [], status = 1) {
    const folder = folderOf(files);
    const before = folder.files();
    const [report] = folder.reports(['build', 'r.lua', '-o', 'out.glb', ...options], status);
    assert.deepEqual(folder.files(), before);
    assert.equal(report.diagnostics.length, 1, JSON.stringify(report.diagnostics));
    return report.diagnostics[0];
}

export const printed = (body, ...options) =>
    build(recipe(`${body}\n${CUBE}`), ...options).report.printed.map(({ text }) => text);
