// The command lines, flags, names and files that the manual of 0.1.0 showed still work. See ../released/README.md.
import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { Model } from './support/builder.mjs';
import { Folder, REPOSITORY } from './support/command.mjs';
import { png, solid } from './support/pictures.mjs';
import { broadleaf, plantModel } from './support/plants.mjs';
import { Asset } from './support/reader.mjs';
import { sphere } from './support/shapes.mjs';
import { matchesIn } from './support/sources.mjs';

const released = (name) => readFileSync(join(REPOSITORY, 'tests/released', name), 'utf8');
const linesOf = (name) => released(name).trim().split('\n');
const wordsOf = (text) => text.trim().split(/\s+/);

function ball() {
    const model = new Model();
    model.clip('Run', { node: model.object('Ball', sphere(24)), path: 'translation' }, [0, 0, 0, 1, 0, 0], 'VEC3');
    return model;
}

const MODELS = `out/sample castle crate fox hero house knight level statue tree props/a models/a assets/a Art/a
    art/levels/town art/cast/hero art/cast/guard art/wip/draft`;

const workshop = () =>
    new Folder({
        ...Object.fromEntries(wordsOf(MODELS).map((stem) => [`${stem}.glb`, ball()])),
        ...Object.fromEntries(['kiln.json', 'handheld.json', 'lamp.lua'].map((name) => [name, released(name)])),
        'art/crate.gltf': ball().gltf(),
        'oak.glb': plantModel(broadleaf({ cards: 40 })),
        'a.png': png(solid([200, 90, 30])),
        'baked/textures/.keep': '',
        'examples/recipes/windmill.lua': readFileSync(join(REPOSITORY, 'examples/recipes/windmill.lua')),
    });

function succeeds(folder, args) {
    const { status, stderr } = folder.run(args, { env: { KILN_CACHE_DIR: folder.path('cache') } });
    assert.equal(status, 0, `kiln ${args.join(' ')}\n${stderr}`);
}

test("the manual's command lines succeed and write their outputs", () => {
    const folder = workshop();
    for (const line of linesOf('commands.txt')) {
        const args = wordsOf(line.replaceAll("'", '')).slice(1);
        succeeds(folder, args);
        if (args.includes('-o')) assert.ok(existsSync(folder.path(args[args.indexOf('-o') + 1])), line);
    }
});

test("the manual's project, profile and recipe mean what they did", () => {
    const folder = workshop();
    succeeds(folder, ['bake']);
    const baked = ['cast/guard', 'cast/hero', 'crate', 'levels/town'].map((stem) => `game/assets/${stem}.glb`);
    const isLevelZero = (path) => !path.includes('_LOD');
    assert.deepEqual(folder.files('game').filter(isLevelZero), baked);
    const [primitive] = Asset.read(folder.path('game/assets/levels/town.glb')).json.meshes[0].primitives;
    assert.ok('TEXCOORD_1' in primitive.attributes);

    const large = new Model();
    large.object('Ball', sphere(110));
    folder.write('large.glb', large);
    succeeds(folder, ['check', 'hero.glb', '--profile', 'handheld.json']);
    assert.match(folder.run(['check', 'large.glb', '--profile', 'handheld.json']).stdout, /20,?000/);

    succeeds(folder, ['build', 'lamp.lua', '-o', 'lamp.glb', '--set', 'height=4.5']);
    const { json } = Asset.read(folder.path('lamp.glb'));
    assert.equal(json.extensions.KHR_lights_punctual.lights.length, 1);
    assert.ok(json.extensionsUsed.includes('MSFT_lod'));
});

// Values by flag, or else by placeholder. A range gives its two ends, and a list of words each word.
const VALUES = {
    '--output': [],
    '--config': ['kiln.json'],
    '--profile': ['three', 'godot', 'unity', 'filament', 'default', 'handheld.json'],
    '--lod': ['none'],
    '--lod-coverage': ['0.5,0.1'],
    '--set': ['height=2'],
    '--size': ['32', '32x16'],
    '--clip': ['Run', '0'],
    '--ao-attribute': ['_FOLIAGE'],
    '--root': ['.'],
    '--background': ['white', 'black', 'transparent', '102030', '10203040'],
    '--max-triangles': ['50k'],
    N: ['16'],
    BYTES: ['512MB'],
    'X.html': ['x.html'],
    'X.png': ['x.png'],
};
const TEXT = /^(GLOB|NAME|DIR|FILE)$/;
const valuesOf = (flag, form) =>
    VALUES[flag] ?? VALUES[form] ?? (/\||\.\./.test(form) ? form.split(/\||\.\./) : [TEXT.test(form) ? 'x' : '0.5']);

// Each has what the dependent flags need.
const BAKING = '--dry-run --lod 0.5 --lod-bones --lightmap-uv --foliage --impostor --impostor-size 8';
const COMMANDS = {
    bake: `bake hero.glb -o o.glb ${BAKING}`,
    build: `build lamp.lua -o o.glb --sheet none --dry-run`,
    check: 'check hero.glb',
    info: 'info hero.glb',
    texture: 'texture a.png -o a.ktx2',
    render: 'render hero.glb -o o.png --size 16',
    cache: 'cache info',
};
const ALONE = {
    '--lod': { bake: 'bake hero.glb -o o.glb --dry-run', render: 'render hero.glb -o o.png --size 16 --lod all' },
    '--lod-coverage': { bake: 'bake hero.glb -o o.glb --dry-run --lod 0.5' },
    '--ao-attribute': { bake: `${COMMANDS.bake} --ao-layout foliage` },
};

test('every flag takes the values that it took', () => {
    const folder = workshop();
    for (const [commands, flag, form] of linesOf('flags.txt').map(wordsOf)) {
        const [first, ...others] = commands.split(',');
        for (const command of [first, ...others]) assert.ok(helpOf(folder, command).includes(flag), `${command} ${flag}`);
        const base = ALONE[flag]?.[first] ?? COMMANDS[first];
        for (const value of form ? valuesOf(flag, form) : [undefined]) {
            const isLevel = flag === '--lod' && first === 'render';
            succeeds(folder, [...wordsOf(base), flag, ...(value ? [isLevel ? '0' : value] : [])]);
        }
    }
});

const helps = new Map();
function helpOf(folder, command) {
    if (!helps.has(command)) helps.set(command, folder.run([command, '--help']).stdout.match(/--[a-z][a-z0-9-]*/g));
    return helps.get(command);
}

test('kiln.json has every key that it had, and the headers every name', () => {
    const schema = readFileSync(join(REPOSITORY, 'schema/kiln.schema.json'), 'utf8');
    assert.deepEqual(wordsOf(released('keys.txt')).filter((key) => !schema.includes(`"${key}":`)), []);
    const names = new Set(matchesIn('include', /\b((?:kiln|KILN)_\w+)/g));
    assert.deepEqual(wordsOf(released('names.txt')).filter((name) => !names.has(name)), []);
});
