// No one surface starves the rest of a lightmap, and ordinary models keep one density.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertAtlas, cube, densitySpread, lightmap, litFaces } from './support/atlas.mjs';
import { Model } from './support/builder.mjs';
import { Folder, bake, codes, diagnostic } from './support/command.mjs';
import { grid, joined, placed } from './support/levels.mjs';
import { range } from './support/reader.mjs';
import { quad, sphere, triangle } from './support/shapes.mjs';

const SIZE = 256;
const TOWN = joined(range(12).map((i) => placed(cube(), 1 + (i % 5) / 7, [3 * i, 0, 5])));
const sea = (side) => grid(16, 16, (u, v) => ({ POSITION: [side * u, side * v, -1] }));
const WIRE = { POSITION: [0, 0, 0, 4000, 0, 0, 0, 0.01, 0], indices: [0, 1, 2] };

function sceneOf(shapes) {
    const model = new Model();
    for (const [name, shape] of Object.entries(shapes)) model.object(name, shape);
    return model;
}
const densityOf = (faces) => assertAtlas(faces, SIZE).texelsPerMetre;
const alone = async (shape) => densityOf(litFaces((await bake(sceneOf({ shape }), ...lightmap(SIZE))).asset, 'shape'));

test('a town keeps most of its density beside any backdrop, which is reported', async () => {
    const full = await alone(TOWN);
    const [Plane, Sky] = [placed(quad(), 2000, [0, 0, -1]), placed(sphere(16), 5000, [0, 0, 0])];
    for (const backdrops of [{ Plane }, { Sky }, { Sea: sea(500) }, { Sky, Sea: sea(500) }, { Wire: WIRE }]) {
        const { asset, report } = await bake(sceneOf({ Town: TOWN, ...backdrops }), ...lightmap(SIZE));
        const names = Object.keys(backdrops);
        assertAtlas(litFaces(asset, 'Town', ...names), SIZE);
        const town = litFaces(asset, 'Town');
        // Half the square gives 0.71 of the density, less what the gutters then take.
        assert.ok(densityOf(town) > 0.5 * full, `${densityOf(town)} of ${full} beside ${names}`);
        assert.ok(Math.abs(densityOf(town) / report.lightmap.texelsPerMetre - 1) < 0.03);
        const notes = report.diagnostics.filter(({ code }) => code === 'KILN_LIGHTMAP_DENSITY_REDUCED');
        assert.deepEqual(notes.map(({ pointer }) => pointer), names.map((_, i) => `/meshes/${i + 1}`));
    }
});

test('a backdrop is found inside a mesh, and keeps a good part of the square', async () => {
    const { asset } = await bake(sceneOf({ All: joined([TOWN, sea(2000)].map(({ POSITION, indices }) => ({ POSITION, indices }))) }), ...lightmap(SIZE));
    const faces = litFaces(asset, 'All');
    assertAtlas(faces, SIZE);
    const coverageOf = (isLarge) => assertAtlas(faces.filter((f) => f.place.getArea() > 100 === isLarge), SIZE).coverage;
    assert.ok(coverageOf(true) > 0.25 && coverageOf(false) > 0.25, `${coverageOf(true)}, ${coverageOf(false)}`);
});

test('a floor of ordinary size, a surface with a speck, planks with screws, and two quads keep one density', async () => {
    const scenes = [
        { Large: placed(quad(), 25, [0, 0, -1]), Small: TOWN },
        { Large: sea(10), Small: placed(triangle(), 0.1, [0, 0, 0]) },
        {
            Large: joined(range(12).map((i) => placed(quad(), 1, [0, 0, i]))),
            Small: joined(range(24).map((i) => placed(quad(), 0.02, [0, 0, i / 2 + 0.1]))),
        },
        { Large: placed(quad(), 20, [0, 0, -1]), Small: quad() },
    ];
    for (const shapes of scenes) {
        const { asset, report } = await bake(sceneOf(shapes), ...lightmap(SIZE));
        assert.ok(densitySpread(litFaces(asset, 'Large', 'Small')) < 1.15);
        assert.ok(!codes(report).includes('KILN_LIGHTMAP_DENSITY_REDUCED'));
    }
});

test('a density that is asked for holds on a backdrop too', async () => {
    const model = sceneOf({ Town: TOWN, Sea: sea(200) });
    const { asset, report } = await bake(model, '--lightmap-uv', '--lightmap-density', '1');
    assert.ok(assertAtlas(litFaces(asset, 'Sea'), report.lightmap.size).texelsPerMetre >= 1);
});

test('an atlas from the cache reports its backdrops too', () => {
    const folder = new Folder({ 'in.glb': sceneOf({ Town: TOWN, Sea: sea(500) }) });
    const [first, second] = [[], ['--no-optimize']].map((options) => {
        const args = ['bake', 'in.glb', '-o', 'out.glb', ...lightmap(SIZE), ...options];
        const [report] = folder.reports(args, 0, { env: { KILN_CACHE_DIR: folder.path('cache') } });
        return diagnostic(report, 'LIGHTMAP_DENSITY_REDUCED');
    });
    assert.deepEqual(second, first);
});
