// Presets and kiln.json. The oracle is the same bake with its flags written out.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { Folder, REPOSITORY } from './support/command.mjs';
import { png, solid } from './support/pictures.mjs';
import { Asset } from './support/reader.mjs';
import { quadWithImage } from './support/samples.mjs';
import { conforms } from './support/schema.mjs';

const MODEL = quadWithImage(png(solid([200, 30, 30]))).glb();
const MANUAL = readFileSync(join(REPOSITORY, 'docs/projects.md'), 'utf8');
const SCHEMA = JSON.parse(readFileSync(join(REPOSITORY, 'schema/kiln.schema.json'), 'utf8'));
const BASE = { inputs: ['art'], output: 'out' };

const words = (line) => line.split(' ').filter(Boolean);
const modelsAt = (paths) => Object.fromEntries(paths.map((path) => [path, MODEL]));
const project = (json, paths = ['art/a.glb']) =>
    new Folder({ ...modelsAt(paths), 'kiln.json': JSON.stringify({ ...BASE, ...json }) });

function run(folder, line = '', status = 0) {
    const result = folder.run(['bake', ...words(line)]);
    assert.equal(result.status, status, result.stderr);
    return result;
}

const plain = new Folder({ 'a.glb': MODEL, 'old.json': '{"version": 1, "extensions": [], "imageFormats": ["png"]}' });
function bakedWith(flags) {
    run(plain, `a.glb -o b.glb ${flags}`);
    return plain.read('b.glb');
}
const assertBaked = (bytes, flags) => assert.ok(bytes.equals(bakedWith(flags)), `differs from a bake with "${flags}"`);

test('each preset is the flags that the manual lists, and only web requires packing', async () => {
    const rows = [...MANUAL.matchAll(/^\| `(\w+)` \| .* \| `(--.*)` \|$/gm)];
    assert.equal(rows.length, 6);
    for (const [, name, flags] of rows) {
        const small = name === 'plant' ? '--impostor-size 8' : '';
        await plain.bake('a.glb', words(`--preset ${name} ${small}`));
        assertBaked(plain.read('out.glb'), `${flags} ${small}`);
        const required = Asset.read(plain.path('out.glb')).json.extensionsRequired;
        assert.equal(
            required.some((extension) => /quantization|meshopt/.test(extension)),
            name === 'web',
            name,
        );
    }
});

test('flags override a preset wherever they stand', () => {
    for (const [given, meant] of [
        ['--no-ktx2 --no-quantize --preset web', '--prune --resample --compress'],
        ['--preset web --preset none', ''],
        ['--codec etc1s --lod none --preset hero', '--prune --ktx2 --codec etc1s'],
        ['--texture-format jpeg --preset prop', '--prune --texture-format jpeg'],
        ['--preset plant --no-foliage --no-vertex-ao --impostor none --no-lod --no-ktx2', '--prune'],
        ['--lightmap-density 16 --preset level', '--prune --resample --merge --lightmap-uv --lightmap-density 16 --ktx2'],
        ['--no-optimize --optimize --no-ktx2 --ktx2', '--ktx2'],
    ])
        assertBaked(bakedWith(given), meant);
});

test('web combines with the last kind that is named, whose flags win', () => {
    const packing = '--prune --resample --quantize --compress --ktx2';
    for (const [given, meant] of [
        ['--preset level --preset web', `${packing} --codec compact --merge --lightmap-uv --lightmap-min-size 2048`],
        ['--preset web --preset level', `${packing} --codec compact --merge --lightmap-uv --lightmap-min-size 2048`],
        ['--preset level --preset web --preset hero', `${packing} --codec fine`],
        ['--preset level --preset web --preset none --preset hero', '--prune --ktx2 --codec fine'],
        ['--preset level --preset web --no-preset', ''],
    ])
        assertBaked(bakedWith(given), meant);
    const rules = [
        { match: 'art/b.glb', preset: 'level' },
        { match: 'art/c.glb', preset: ['none', 'level'] },
    ];
    const folder = project({ defaults: { preset: ['hero', 'web'] }, rules }, ['art/a.glb', 'art/b.glb', 'art/c.glb']);
    run(folder);
    assertBaked(folder.read('out/a.glb'), '--preset hero --preset web');
    assertBaked(folder.read('out/b.glb'), '--preset level --preset web');
    assertBaked(folder.read('out/c.glb'), '--preset level');
});

test('a refused kiln.json or flag is a JSON report under --json', () => {
    for (const [json, line, message] of [
        [{ ouptut: 'x' }, '--json', /^kiln.json: \/ouptut: .*Did you mean output\?$/],
        [{}, '--ktx "\\ --json', /no option --ktx.*Did you mean --ktx2\?/],
        [{ defaults: { lodBones: true } }, '--json', /--lod-bones needs --lod/],
    ]) {
        const { ok, diagnostics, files } = JSON.parse(run(project(json), line, 2).stdout);
        assert.deepEqual([ok, files, diagnostics[0].code], [false, [], 'KILN_BAD_OPTION']);
        assert.match(diagnostics[0].message, message);
    }
});

test('a part of a preset that the profile cannot load is left out, but a flag is still refused', () => {
    assertBaked(bakedWith('--preset web --profile old.json'), '--prune --resample --profile old.json');
    assert.match(run(plain, 'a.glb -o b.glb --preset web --quantize --profile old.json', 2).stderr, /cannot load/);
    assert.match(run(plain, 'a.glb -o b.glb --preset plnt', 2).stderr, /Did you mean plant\?/);
});

test('defaults, later rules and flags override in that order', () => {
    const rules = [
        { match: 'art/web', preset: 'web' },
        { match: '**/b.glb', scale: 3, ktx2: false },
        { match: 'art/web/b.glb', scale: null },
    ];
    const folder = project({ defaults: { preset: 'hero', scale: 2 }, rules }, [
        'art/a.glb',
        'art/b.glb',
        'art/web/a.glb',
        'art/web/b.glb',
    ]);
    assert.equal(run(folder).stderr, '');
    assertBaked(folder.read('out/a.glb'), '--preset hero --scale 2');
    assertBaked(folder.read('out/b.glb'), '--preset hero --scale 3 --no-ktx2');
    assertBaked(folder.read('out/web/a.glb'), '--preset hero --preset web --scale 2');
    assertBaked(folder.read('out/web/b.glb'), '--preset hero --preset web --no-ktx2');
    run(folder, '--scale 5 --preset none -o other');
    for (const path of folder.files('other')) assertBaked(folder.read(path), '--scale 5');
});

test('globs', () => {
    const paths = ['a.glb', 'p/a.glb', 'p/q/a.glb', 'p/q/b.glb', 'pq/[1].glb'];
    for (const [match, excluded] of [
        ['art/*.glb', [0]],
        ['art/*', [0]],
        ['art/*/', [1, 2, 3, 4]],
        ['./art/p', [1, 2, 3]],
        ['art\\p\\**', [1, 2, 3]],
        ['**/a.glb', [0, 1, 2]],
        ['art/**/q/**/[b-c].gl?', [3]],
        [
            ['**/q', 'art/pq/[1].glb'],
            [2, 3, 4],
        ],
    ]) {
        const folder = project(
            { rules: [{ match, exclude: true }] },
            paths.map((path) => `art/${path}`),
        );
        const inputs = folder.reports(['bake', '--dry-run'], 0).map(({ input }) => input.slice('art/'.length));
        assert.deepEqual(
            inputs.sort(),
            paths.filter((_, i) => !excluded.includes(i)),
            String(match),
        );
    }
});

test('an excluded file can be taken back, clashes with nothing, and is never overwritten', () => {
    const rules = [
        { match: '**', exclude: true },
        { match: '**/*.gltf', exclude: false },
    ];
    const folder = project({ rules }, ['art/a.glb', 'art/a.gltf', 'art/b.glb']);
    run(folder);
    assert.deepEqual(folder.files('out'), ['out/a.glb']);
    assert.match(run(folder, '-o art', 1).stderr, /KILN_OUTPUT_IS_INPUT/);
    assert.ok(folder.read('art/a.glb').equals(MODEL));
});

test('a rule that matches nothing is a warning', () => {
    const folder = project({ rules: [{ match: '**' }, { match: '*.glb', ktx2: true }] });
    assert.match(run(folder).stderr, /^warning: kiln.json: \/rules\/1: "\*.glb" matches no input.*\n {2}fix: .*\n$/);
});

test('paths start at the file', () => {
    const rules = [{ match: '../art/b.glb', scale: 2 }];
    const defaults = { preset: 'web', profile: 'engines\\old.json', depfile: 'out.d' };
    const folder = new Folder({
        ...modelsAt(['art/a.glb', 'art/b.glb']),
        'game/engines/old.json': plain.read('old.json'),
        'game/p.json': JSON.stringify({ inputs: '..\\art', output: 'out', defaults, rules }),
    });
    run(folder, '--config game/p.json');
    assertBaked(folder.read('game/out/b.glb'), '--preset web --profile old.json --scale 2');
    assert.match(folder.read('game/out.d').toString(), /game\/p\.json/);
    run(folder, `--config game/p.json ${folder.path('art/b.glb')} -o c.glb`);
    assert.ok(folder.read('c.glb').equals(folder.read('game/out/b.glb')));
});

test('a complete command line reads kiln.json only when asked', () => {
    const folder = project({ defaults: { scale: 2 } });
    run(folder, 'art/a.glb -o asked.glb --config kiln.json');
    assertBaked(folder.read('asked.glb'), '--scale 2');
    assert.match(run(folder, '--no-config', 2).stderr, /there is no input/);
    folder.write('kiln.json', 'not JSON');
    assert.match(run(folder, 'art/a.glb -o b.glb').stdout, /kiln.json is not read/);
    assertBaked(folder.read('b.glb'), '');
    run(folder, 'art/a.glb --dry-run');
    assert.match(run(folder, '--config absent.json', 2).stderr, /absent.json: there is no such file/);
});

test('inputs without an output pick a part of the project', () => {
    const folder = project({}, ['art/a.glb', 'art/p/a.glb', 'art/p/b.glb', 'art/pq/a.glb']);
    run(folder, './art/p/');
    assert.deepEqual(folder.files('out'), ['out/p/a.glb', 'out/p/b.glb']);
    assert.match(run(folder, 'art/c.glb', 1).stderr, /art\/c.glb is not among its inputs/);
});

test('options that do not go together name the file and its rules, before any work', () => {
    const rules = [
        { match: 'art/a.glb', lod: 'auto' },
        { match: 'art/b.glb', pot: true },
    ];
    const folder = project({ defaults: { lodBones: true }, rules }, ['art/a.glb', 'art/b.glb']);
    assert.match(run(folder, '', 2).stderr, /needs --lod.*art\/b.glb.*kiln.json: .*\/rules\/1 and/s);
    assert.deepEqual(folder.files(), ['art/a.glb', 'art/b.glb', 'kiln.json']);
    run(folder, '--lod 0.5');
});

test('files load as editors save them', () => {
    const text = `\uFEFF${JSON.stringify({ inputs: ['art\\木'], output: 'out', defaults: { scale: 2 } }, null, '\t')}\n`;
    const windows = text.replaceAll('\n', '\r\n');
    for (const bytes of [windows, Buffer.from(windows, 'utf16le'), Buffer.from(text, 'utf16le').swap16()]) {
        const folder = new Folder({ 'art/木/a.glb': MODEL, 'kiln.json': bytes });
        run(folder);
        assertBaked(folder.read('out/a.glb'), '--scale 2');
    }
});

test('what is not JSON is refused with its place', () => {
    for (const [text, message] of [
        ['', /is empty/],
        ['[]', /is an object/],
        ['{\n"output": "a",\n}', /line 3, .*trailing commas/],
        ['{"output": "a\\models"}', /line 1, .*Write paths with \//],
        ['{"output": "a", "output": "b"}', /each key once/],
        ['{"output": "C:\\\\out"}', /\/output: .*relative/],
        ['{"inputs": "art/*.glb"}', /\/inputs: .*name the folder/],
        ['{"inputs": "art"}', /there is no output/],
        [Buffer.from([0xff, 0xfe, 0x7b]), /UTF-16 is damaged/],
    ]) {
        const { stderr } = run(new Folder({ 'kiln.json': text }), '', 2);
        assert.match(stderr, /^error: kiln.json: /);
        assert.match(stderr, message);
    }
});

test('kiln and the schema accept the same examples', () => {
    const unset = ({ properties }) => Object.fromEntries(Object.keys(properties).map((key) => [key, null]));
    const { defaults, rules } = SCHEMA.properties;
    for (const json of [
        JSON.parse(MANUAL.match(/```json\n(.*?)```/s)[1]),
        { defaults: unset(defaults), rules: [{ ...unset(rules.items), match: '**', exclude: false }] },
        { $schema: 'x.json', defaults: { lod: 0.5, skip: 'a', impostor: true, maxTriangles: '50k', optimize: false } },
        {
            defaults: {
                lod: 'none',
                keep: ['a', 'b'],
                memoryLimit: 4e9,
                weightBits: 16,
                lodPoses: false,
                cache: false,
            },
        },
    ]) {
        assert.ok(conforms({ ...BASE, ...json }, SCHEMA), JSON.stringify(json));
        run(project(json), '--dry-run');
    }
});

test('kiln and the schema refuse the same examples', () => {
    for (const [json, message] of [
        [{ ouptut: 'x' }, /\/ouptut: there is no such key. Did you mean output\?/],
        [{ ktx2: true }, /\/ktx2: .*move it into "defaults"/],
        [{ version: 2, novel: 1 }, /\/version: .*update kiln/],
        [{ inputs: [] }, /\/inputs: the list is empty/],
        [{ defaults: [] }, /\/defaults: it takes an object/],
        [{ defaults: { 'lod-min-triangles': 1 } }, /\/defaults\/lod-min-triangles: .*Did you mean lodMinTriangles\?/],
        [{ defaults: { '--no-optimize': true } }, /Did you mean optimize\?/],
        [{ defaults: { dryRun: true } }, /give --dry-run with the command/],
        [{ defaults: { ktx2: 'true' } }, /\/defaults\/ktx2: it takes true or false/],
        [{ defaults: { maxSize: 1.5 } }, /\/defaults\/maxSize: it takes a whole number/],
        [{ defaults: { etc1sQuality: 101 } }, /\/defaults\/etc1sQuality: it takes a whole number from 1 to 100/],
        [{ defaults: { aoRays: 65537 } }, /\/defaults\/aoRays: .* from 1 to 65536/],
        [{ defaults: { lodError: 1.5 } }, /\/defaults\/lodError: .* above 0 and up to 1/],
        [{ defaults: { weightBits: 12 } }, /\/defaults\/weightBits: it takes 8 or 16/],
        [{ defaults: { lod: [0.5, 'x'] } }, /\/defaults\/lod: .*such as \[0.5, 0.2\]/],
        [{ defaults: { maxTriangles: 'many' } }, /\/defaults\/maxTriangles: .*suffix/],
        [{ rules: [{ match: 'a' }, { match: 'a', preset: 'plnt' }] }, /\/rules\/1\/preset: .*Did you mean plant\?/],
        [{ rules: [{ mach: 'a' }] }, /\/rules\/0\/mach: .*Did you mean match\?/],
        [{ rules: [{ ktx2: true }] }, /\/rules\/0: a rule is an object with "match"/],
        [{ rules: [{ match: 'a', exclude: 'b' }] }, /\/rules\/0\/exclude: it takes true or false/],
        [{ rules: [{ match: 'a', jobs: 1 }] }, /\/rules\/0\/jobs: this holds for the whole run/],
    ]) {
        assert.ok(!conforms({ ...BASE, ...json }, SCHEMA), JSON.stringify(json));
        const { stderr } = run(project(json), '', 2);
        assert.match(stderr, /^error: kiln.json: /);
        assert.match(stderr, message);
    }
});
