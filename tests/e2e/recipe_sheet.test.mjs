// `kiln build` with a trim sheet: its cuts, and its files.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Asset } from './support/reader.mjs';
import { CUBE, build, failure, recipe } from './support/recipes.mjs';

const SHEET = 'sheet={width=256},';
const wall = (strip) => `asset:part{name="wall", shape=shape.box{size=3}, strip="${strip}"}`;
const images = ({ json }) => json.images.map(({ uri }) => uri);

test('the cuts of a strip count towards the budget', () => {
    const body = `asset:part{name="ball", shape=shape.sphere{radius=2, sides=6}} ${wall('brick')}`;
    const within = (budget) => recipe(body, `${SHEET} budget=${budget},`);
    const triangles = ({ asset: { json } }) =>
        json.meshes
            .flatMap((mesh) => mesh.primitives)
            .reduce((sum, it) => sum + json.accessors[it.indices].count / 3, 0);
    const cut = triangles(build(within(9999)));
    assert.equal(triangles(build(within(cut))), cut);
    const { code, message } = failure(within(cut - 1));
    assert.equal(code, 'KILN_PARTS_OVER_BUDGET');
    assert.match(message, new RegExp(`has ${cut} triangles.*largest part is "wall"`));
    assert.ok(triangles(build(within(cut - 1), '--sheet', 'none')) < cut);
});

test('assets share an external sheet, and another sheet leaves its files alone', () => {
    const { folder, asset } = build(recipe(wall('brick'), SHEET), '--sheet', 'external');
    const another = (name, text) => {
        folder.write(`${name}.lua`, text);
        folder.reports(['build', `${name}.lua`, '-o', `${name}.glb`, '--sheet', 'external'], 0);
        return Asset.read(folder.path(`${name}.glb`));
    };
    assert.deepEqual(folder.files(), ['out.glb', 'r.lua', ...images(asset).sort()]);
    assert.deepEqual(images(another('same', recipe(wall('stone'), SHEET))), images(asset));
    assert.notDeepEqual(images(another('other', recipe(wall('brick'), 'sheet={width=256, seed=1},'))), images(asset));

    const embedded = build(recipe(wall('brick'), SHEET)).asset;
    assert.equal(embedded.json.images.length, 3);
    embedded.json.images.forEach(({ bufferView }, index) =>
        assert.ok(folder.read(images(asset)[index]).equals(embedded.view(bufferView))),
    );
});

test('an asset that names no strip writes no sheet', () => {
    assert.deepEqual(build(recipe(CUBE, SHEET), '--sheet', 'external').folder.files(), ['out.glb', 'r.lua']);
});
