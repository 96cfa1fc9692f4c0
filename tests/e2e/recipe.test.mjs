// `kiln build`: what a recipe can describe, and the command's options.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Folder } from './support/command.mjs';
import { png, solid } from './support/pictures.mjs';
import { CUBE, build, failure, printed, recipe } from './support/recipes.mjs';
import { validationErrors } from './support/validator.mjs';

const node = ({ json }, name) => json.nodes.find((entry) => entry.name === name);

test('every kind of part reaches the file', async () => {
    const body = `
        asset:part{name="base", shape=shape.box{size={2, 2, 1}, bevel=0.1}, tint="#ff0000"}
        asset:part{name="bulb", parent="base", at={0, 0, 0.5}, shape=shape.sphere{radius=0.2}, surface="glass"}
        asset:part{name="wheel", at={1, 0, 0}, shape=shape.cylinder{radius=0.3, height=0.1}, spin={axis="x", speed=1}}
        asset:part{name="flag", shape=shape.card{width=1, height=2}, sway={degrees=10, hz=1}, floating=true}
        asset:part{name="drawer", shape=shape.box{size=1}, slide={offset={1, 0, 0}, hz=1, one_way=true}}
        asset:part{name="seat", socket={kind="seat", data={b={1, 2.5, {c=true}}, a="é"}}}
        asset:part{name="lamp", light={type="point", color={1, 0.5, 0}, range=7}}
        asset:part{name="smoke", emitter={kind="smoke", rate=3}}
        asset:glow{glob="bu*", color="#ffffff", strength=2}`;
    const { asset } = build(recipe(body, 'name="thing", copyright="Ada", creators={"Ada"},'), '--animations');
    const { json } = asset;
    assert.deepEqual(await validationErrors(asset), []);
    assert.equal(json.nodes[json.scenes[0].nodes[0]].name, 'thing');
    assert.match(json.asset.copyright, /Ada/);
    assert.deepEqual(
        json.animations.map(({ name }) => name),
        ['rest', 'run'],
    );
    assert.equal(json.animations[1].channels.length, 3);
    assert.ok(JSON.stringify(node(asset, 'seat').extras).includes('{"a":"é","b":[1,2.5,{"c":true}]}'));
    assert.match(JSON.stringify(node(asset, 'smoke').extras), /"rate":3/);
    const [{ type, color, range, intensity }] = json.extensions.KHR_lights_punctual.lights;
    assert.deepEqual([type, color, range, intensity], ['point', [1, 0.5, 0], 7, 20]);
    assert.ok(json.materials.some((it) => it.extensions?.KHR_materials_emissive_strength?.emissiveStrength === 2));
});

test('shapes have the bounds that their numbers say, and never change', () => {
    const square = '{{0, 0}, {4, 0}, {4, 2}, {0, 2}}';
    const cases = {
        'cube:move(1, 2, 3)': [0, 1, 2, 2, 3, 4],
        'cube:move{1, 0, 0}:rotate("z", 90)': [-1, 0, -1, 1, 2, 1],
        'cube:scale(2):scale(1, 2, 3)': [-2, -4, -6, 2, 4, 6],
        'cube:move(0, 5, 0):mirror("y"):crease(30):tint("#808080"):uv{scale={1, 2}}': [-1, -6, -1, 1, -4, 1],
        'cube:transform{1,0,0,0, 0,1,0,0, 0,0,1,0, 7,0,0,1}:merge(cube)': [-1, -1, -1, 8, 1, 1],
        'shape.merge{cube, cube:move(0, 0, 9)}': [-1, -1, -1, 1, 1, 10],
        cube: [-1, -1, -1, 1, 1, 1],
        'shape.cylinder{radius=1, top=2, height=3, sides=4}': [-2, -2, 0, 2, 2, 3],
        'shape.lathe{profile={{0, 1}, {3, 1}, {0, 2}}, sides=4}': [-3, -3, 1, 3, 3, 2],
        [`shape.extrude{outline=${square}, holes={{{1, 0.5}, {2, 0.5}, {2, 1}}}, height=5}`]: [0, 0, 0, 4, 2, 5],
        'shape.sweep{radius=1, sides=4, path={{0, 0, 0}, {0, 0, 6}}, scales={1, 2}}': [-2, -2, 0, 2, 2, 6],
        'shape.mesh{positions={{0, 0, 0}, {1, 0, 0}, {0, 2, 0}}, indices={1, 2, 3}}': [0, 0, 0, 1, 2, 0],
        'asset:world_shape("child")': [0, 1, -1, 2, 3, 1],
    };
    const lines = printed(`local cube = shape.box{size=2}
        local function show(s) local a, b = s:bounds() print(a[1], a[2], a[3], table.unpack(b)) end
        asset:part{name="child", parent=asset:part{name="pivot", at={1, 0, 0}, yaw=90}, at={2, 0, 0}, shape=cube, floating=true}
        ${Object.keys(cases)
            .map((shape) => `show(${shape})`)
            .join('\n')}
        print(cube:triangles(), asset:world_transform("child")[2], table.unpack(asset:world_position("child")))`);
    const numbers = lines.map((line) => line.split('\t').map((text) => Math.round(text * 1e4) / 1e4 + 0));
    assert.deepEqual(numbers, [...Object.values(cases), [12, 1, 1, 2, 0]]);
});

test('parameters have the types of their defaults', () => {
    const body = 'print(param("n", 1) * 2, param("x", 0.5), #param("s", ""), not param("b", true), param("kept", 7))';
    const options = ['n=9', 'n=4', 'x=2', 's=1=2', 'b=false'].flatMap((pair) => ['--set', pair]);
    assert.deepEqual(printed(body, ...options), ['8\t2.0\t3\ttrue\t7']);
    const text = recipe(`param("height", 1) ${CUBE}`);
    assert.deepEqual(build(text).report.parameters, [{ name: 'height', type: 'number', value: '1', default: '1' }]);
    assert.match(failure(text, ['--set', 'heigth=2'], 2).message, /no parameter `heigth`\. Did you mean height\?/);
    assert.match(failure(text, ['--set', 'height=tall'], 2).message, /r\.lua:2: --set height takes a number/);
});

test('levels take the style and coverage of the options', () => {
    const text = recipe(
        'asset:part{name="ball", shape=shape.sphere{radius=1, sides=16 >> level}}',
        'levels=2, coverage={0.5, 0.1},',
    );
    const coverage = ({ asset }) => asset.json.nodes.find((it) => it.extensions?.MSFT_lod).extras.MSFT_screencoverage;
    assert.deepEqual(coverage(build(text)), [0.5, 0.1]);
    assert.deepEqual(coverage(build(text, '--lod-coverage', '0.4,0.2')), [0.4, 0.2]);
    assert.deepEqual(build(text, '--lod-style', 'files').folder.files(), ['out.glb', 'out_LOD1.glb', 'r.lua']);
    assert.match(failure(text, ['--lod-coverage', '0.4'], 2).message, /levels: 2, not 1/);
    assert.match(failure(text.replace('levels=2,', 'levels=2, budget={999, 1},')).code, /BUDGET/);
});

test('the options of a bake work', () => {
    const text = recipe('asset:part{name="ball", shape=shape.sphere{radius=1, sides=64}}');
    const { report, folder, asset } = build(text, '--lod', '0.5', '--keep-parts', '--report', 'page.html');
    assert.ok(report.lods.length && node(asset, 'ball'));
    assert.match(folder.read('page.html').toString(), /"command":"build"/);
    const dry = new Folder({ 'r.lua': text });
    assert.match(dry.run(['build', 'r.lua', '--dry-run']).stdout, /nothing was written/);
    assert.deepEqual(dry.files(), ['r.lua']);
});

test('the report lists what was read, and none of that is overwritten', () => {
    const sheet = 'sheet={width=256, strips={{name="own", color="art/a.png", credit="By Ada"}}},';
    const { report, asset, folder } = build({
        'r.lua':
            `\ufeff${recipe('asset:part{name="a", shape=require("lib.cube"), strip="own"}\nassert(require("lib/cube.lua") == require("lib.cube"))', sheet)}`.replaceAll(
                '\n',
                '\r\n',
            ),
        'lib/cube.lua': 'return shape.box{size=1}',
        'art/a.png': png(solid([200, 0, 0])),
    });
    assert.deepEqual(report.recipeFiles, [
        { path: 'r.lua', kind: 'recipe' },
        { path: 'art/a.png', kind: 'image' },
        { path: 'lib/cube.lua', kind: 'recipe' },
    ]);
    assert.match(JSON.stringify(asset.json), /By Ada/);
    const over = ['--sheet', 'none', '--lightmap-uv', '--lightmap-size', '64', '--lightmap-preview', 'art/a.png'];
    assert.match(folder.run(['build', 'r.lua', '-o', 'out.glb', ...over]).stderr, /KILN_OUTPUT_IS_INPUT/);
});

test('mistakes give the file, the line and a suggestion', () => {
    const mistakes = {
        'asset:part{name="a", parnet="b"}': /asset:part has no key `parnet`\. Did you mean parent\?/,
        'asset:part{name="a", spin={sped=1}}': /`spin` of asset:part has no key `sped`\. Did you mean speed\?/,
        'asset:part{name="a", surface="glas"}': /Did you mean glass\?/,
        'asset:part{name="a", at={1, 2}}': /`at` of asset:part takes a list of 3 numbers/,
        'asset:part{name="a", yaw=0/0}': /not finite/,
        'asset:part{name="a", tint="red"}': /#rrggbb/,
        'asset.part{name="a"}': /with a colon/,
        'shape.cilinder{}': /Did you mean cylinder\?/,
        'shape.box{1, 2, 3}': /without a name/,
        'shape.sphere{}': /`radius` of shape.sphere is missing/,
        'shape.box{size=-1}': /shape.box: /,
        'shape.merge{shape.box{size=1}, nil, shape.box{size=1}}': /without names or nil/,
        'local t = {} t.t = t asset:part{name="a", socket={kind="k", data=t}}': /holds itself/,
    };
    const body = Object.keys(mistakes).map((it) => `print(select(2, pcall(function() ${it} end)))`);
    const lines = printed(body.join('\n'));
    Object.values(mistakes).forEach((pattern, i) => {
        assert.match(lines[i], pattern);
        assert.ok(lines[i].startsWith(`r.lua:${i + 2}: `), lines[i]);
    });
});

test('an error that is not caught ends the build', () => {
    assert.match(failure(recipe('\nerror({})')).message, /^r\.lua:3: table: 1$/);
    assert.match(failure({ 'r.lua': 'require "a"', 'a.lua': '\n\nx = = 1' }).message, /^a\.lua:3: /);
    assert.match(failure(`\n${recipe(CUBE, 'level=2,')}`).message, /^r\.lua:2: .*Did you mean levels\?/);
    assert.match(failure('return {version=2, novelty=1}').message, /version 2/);
    assert.equal(failure('').code, 'KILN_RECIPE_ERROR');
    assert.equal(failure({}).code, 'KILN_FILE_UNREADABLE');
});

test('print keeps out of standard output, and is harmless on a terminal', () => {
    const folder = new Folder({ 'r.lua': recipe('print("a\\27[2J", 1) error("\\27[31m")') });
    const { stdout, stderr } = folder.run(['build', 'r.lua', '-o', 'out.glb']);
    assert.equal(stdout, '');
    assert.match(stderr, /^r\.lua:2: a.+\[2J\t1\n/);
    assert.ok(!stderr.includes('\x1b'));
});

test('a recipe may have any bytes in its comments, and an encoding that Lua cannot read is named', () => {
    build({ 'r.lua': Buffer.from(`-- Größe\n${recipe(CUBE)}`, 'latin1') });
    build(`\ufeff${recipe(CUBE)}`);
    const wide = Buffer.from(`\ufeff${recipe(CUBE)}`, 'utf16le');
    assert.match(failure({ 'r.lua': wide }).message, /^r\.lua:1: .*saved as UTF-16/);
});
