// Usage, where outputs go, and what is printed.
import assert from 'node:assert/strict';
import { linkSync, symlinkSync } from 'node:fs';
import { test } from 'node:test';
import { modelOf } from './support/builder.mjs';
import { Folder, diagnostic } from './support/command.mjs';
import { gradient, png } from './support/pictures.mjs';
import { quadWithImage, texturedQuad } from './support/samples.mjs';
import { quad, sphere, terrain } from './support/shapes.mjs';

const MODEL = modelOf(quad());
const BAKE = ['bake', 'in.glb', '-o', 'out.glb'];
const TEXTURE = ['texture', 'in.png', '-o', 'out.ktx2'];

test('--help and --version', () => {
    const succeed = (...args) => {
        const { status, stdout, stderr } = new Folder().run(args);
        assert.deepEqual([status, stderr], [0, '']);
        return stdout;
    };
    assert.match(succeed('--version'), /^kiln \d+\.\d+\.\d+.*meshoptimizer \d+\.\d+/s);
    assert.match(succeed('--help'), /bake.*texture/s);
    const help = succeed('bake', '--help');
    const flags = ['lod', 'ktx2', 'no-optimize', 'skip', 'root', 'keep-extension', 'drop-extension', 'jobs', 'json'];
    for (const flag of flags) assert.ok(help.includes(`--${flag}`), flag);
});

// The arguments, and what the complaint must mention.
const WRONG_USAGE = [
    [[], /bake/],
    [['bkae', 'in.glb'], /bkae.*bake/s],
    [[...BAKE, '--ktx'], /--ktx2/],
    [[...BAKE, '--no-optimise'], /--no-optimize/],
    [[...BAKE, '--lods', '0.5'], /--lod\b/],
    [['bake', 'in.glb'], /-o/],
    [['bake', '-o', 'out.glb'], /input/i],
    [[...BAKE, '--lod'], /--lod/],
    ...['half', '0', '1.5', '-0.5', 'nan', '0.5,', '0.5x', '0.2,0.5'].map((ratios) => [
        [...BAKE, '--lod', ratios],
        /lod/i,
    ]),
    ...['-1', 'many', '2.5', '99999999999999999999'].map((count) => [[...BAKE, '--jobs', count], /--jobs/]),
    [[...BAKE, '--lod', '0.5', '--lod-min-triangles', '-5'], /--lod-min-triangles/],
    [[...BAKE, '--simplify', '1'], /--simplify takes a fraction between 0 and 1, .* not 1\b/],
    [[...BAKE, '--simplify', '2.5'], /--simplify takes .* a whole number of triangles from 2 up, not 2\.5/],
    [[...BAKE, '--simplify', '-0.5'], /--simplify takes a number from 0 up/],
    [[...TEXTURE, '--role', 'colour'], /color/],
    [[...TEXTURE, '--role', 'color', '--codec', 'astc'], /uastc/],
    ...['0', '101'].map((quality) => [[...TEXTURE, '--etc1s-quality', quality], /--etc1s-quality/]),
    ...['-0.1', '1.1', 'nan'].map((cutoff) => [[...TEXTURE, '--alpha-cutoff', cutoff], /--alpha-cutoff/]),
    [[...TEXTURE, '--wrap', 'tile'], /repeat/],
    [[...TEXTURE, '--max-size', '3'], /--max-size/],
    [[...TEXTURE, '--texture-format', 'png'], /\.ktx2/],
    [[...BAKE, '--ktx2', '--texture-format', 'png'], /--texture-format/],
    [[...TEXTURE, '--role', 'color', '--lod', '0.5'], /--lod/],
];

for (const [args, complaint] of WRONG_USAGE) {
    test(`wrong usage: kiln ${args.join(' ')}`, () => {
        const folder = new Folder({ 'in.glb': MODEL, 'in.png': png(gradient(4)) });
        const { status, stdout, stderr } = folder.run(args);
        assert.deepEqual([status, stdout], [2, '']);
        assert.match(stderr, complaint);
        assert.deepEqual(folder.files(), ['in.glb', 'in.png']);
    });
}

test('a folder is mirrored as .glb files, and other files are ignored', () => {
    const folder = new Folder({
        'in/a/b.gltf': MODEL.gltf(),
        'in/C.GLB': MODEL,
        'in/v1.2.glb': MODEL,
        'in/notes.txt': '',
    });
    const reports = folder.reports(['bake', 'in/', '-o', 'new/out'], 0);
    assert.deepEqual(folder.files('new'), ['new/out/C.glb', 'new/out/a/b.glb', 'new/out/v1.2.glb']);
    assert.deepEqual(reports.map(({ output }) => output).sort(), folder.files('new'));
});

test('several inputs go into a folder', () => {
    const folder = new Folder({ 'x/a.glb': MODEL, 'y/b.gltf': MODEL.gltf() });
    folder.reports(['bake', 'x/a.glb', 'y/b.gltf', '-o', 'out'], 0);
    assert.deepEqual(folder.files('out'), ['out/a.glb', 'out/b.glb']);
});

test('a link that loops back into an input folder is not followed for ever', () => {
    const folder = new Folder({ 'in/a.glb': MODEL });
    symlinkSync('.', folder.path('in/loop'));
    folder.reports(['bake', 'in', '-o', 'out'], 0);
    assert.deepEqual(folder.files('out'), ['out/a.glb']);
});

test('an output folder inside the input folder is not baked again', () => {
    const folder = new Folder({ 'in/a.glb': MODEL });
    folder.reports(['bake', 'in', '-o', 'in/baked'], 0);
    folder.reports(['bake', 'in', '-o', 'in/baked'], 0);
    assert.deepEqual(folder.files(), ['in/a.glb', 'in/baked/a.glb']);
});

test('two inputs that would share an output are wrong usage, before any work', () => {
    const folder = new Folder({ 'x/0.glb': MODEL, 'x/a.glb': MODEL, 'x/a.gltf': MODEL.gltf(), 'y/a.glb': MODEL });
    const before = folder.files();
    for (const [inputs, other] of [
        [['x'], 'x/a.gltf'],
        [['x/0.glb', 'x/a.glb', 'y/a.glb'], 'y/a.glb'],
    ]) {
        const { status, stderr } = folder.run(['bake', ...inputs, '-o', 'out']);
        assert.equal(status, 2);
        assert.ok(stderr.includes('x/a.glb') && stderr.includes(other), stderr);
        assert.deepEqual(folder.files(), before);
    }
});

test('a missing input and a folder with no models are errors', () => {
    const folder = new Folder({ 'empty/notes.txt': '' });
    assert.match(folder.refuse('absent.glb', 'FILE_UNREADABLE').message, /no such file/);
    const { status, stderr } = folder.run(['bake', 'empty', '-o', 'out']);
    assert.notEqual(status, 0);
    assert.match(stderr, /KILN_NO_INPUT/);
});

test('inputs are never overwritten, under any name', () => {
    const split = texturedQuad(() => ({ uri: 'image.ktx2' }));
    const folder = new Folder({
        'in/a.glb': MODEL,
        'b.gltf': split.gltf('data.bin'),
        'c.gltf': split.gltf('data.glb'),
        'data.bin': split.binary(),
        'data.glb': split.binary(),
        'image.ktx2': png(gradient(4)),
    });
    symlinkSync('in', folder.path('alias'));
    linkSync(folder.path('in/a.glb'), folder.path('hard.glb'));
    const contents = () => folder.files().map((path) => [path, path === 'alias' || folder.read(path)]);
    const before = contents();
    for (const [command, input, output] of [
        ['bake', 'in/a.glb', 'in/a.glb'],
        ['bake', 'in/a.glb', './in/../in/a.glb'],
        ['bake', 'in/a.glb', 'alias/a.glb'],
        ['bake', 'hard.glb', 'in/a.glb'],
        ['bake', 'in', 'in'],
        ['bake', 'b.gltf', 'data.gltf'],
        ['bake', 'c.gltf', 'data.glb'],
        ['texture', 'image.ktx2', 'image.ktx2'],
    ]) {
        const { status, stderr } = folder.run([command, input, '-o', output]);
        assert.notEqual(status, 0, `${input} to ${output}`);
        assert.match(stderr, /KILN_OUTPUT_IS_INPUT/);
        assert.deepEqual(contents(), before);
    }
});

test("one input's output never replaces another input", () => {
    const folder = new Folder({ 'in/a.glb': MODEL, 'in/sub/a.glb': modelOf(terrain(2)) });
    const before = folder.read('in/sub/a.glb');
    assert.notEqual(folder.run(['bake', 'in/a.glb', 'in/sub/a.glb', '-o', 'in/sub']).status, 0);
    folder.write('other/sub/a.glb', MODEL);
    assert.notEqual(folder.run(['bake', 'other', 'in/sub/a.glb', '-o', 'in']).status, 0);
    assert.deepEqual(folder.read('in/sub/a.glb'), before);
});

test('an output that cannot be written is an error', () => {
    const folder = new Folder({ 'in.glb': MODEL, blocker: '' });
    diagnostic(folder.reports(['bake', 'in.glb', '-o', 'blocker/out.glb'], 1)[0], 'FILE_UNWRITABLE');
});

test('a write that fails half-way leaves nothing', () => {
    const folder = new Folder({ 'in.glb': modelOf(terrain(60)) });
    const wrapper = ['sh', '-c', 'ulimit -f 16; exec "$@"', 'sh'];
    for (const output of ['out.glb', 'out.gltf']) {
        diagnostic(folder.reports(['bake', 'in.glb', '-o', output], 1, { wrapper })[0], 'FILE_UNWRITABLE');
        assert.deepEqual(folder.files(), ['in.glb']);
    }
});

test('--json prints one document, with true sizes and no empty tables', () => {
    const folder = new Folder({ 'in.glb': MODEL });
    const { stdout, stderr } = folder.run([...BAKE, '--json']);
    const [{ totals, optimize, meshes, ...rest }] = JSON.parse(stdout).files;
    assert.equal(stderr, '');
    assert.deepEqual(rest, { input: 'in.glb', output: 'out.glb', ok: true, diagnostics: [] });
    assert.deepEqual(
        [totals.bytesBefore, totals.bytesAfter],
        ['in.glb', 'out.glb'].map((name) => folder.read(name).length),
    );
    assert.ok(totals.seconds >= 0);
});

test('the summary goes to stdout and warnings to stderr, without colour in a pipe', () => {
    const shape = quad();
    shape.TEXCOORD_0[0] = NaN;
    const { status, stdout, stderr } = new Folder({ 'in.glb': modelOf(shape) }).run(BAKE);
    assert.equal(status, 0);
    assert.match(stdout, /out\.glb.*ACMR/s);
    assert.match(stderr, /KILN_FLOAT_NOT_FINITE/);
    assert.doesNotMatch(stdout, /KILN_FLOAT_NOT_FINITE/);
    assert.doesNotMatch(stdout + stderr, /[\x1b\r]/);
});

test('control characters in names do not reach the terminal', () => {
    const name = 'x\x1b[2J\x07\r\x7f\u009by';
    const good = quadWithImage(png(gradient(5)));
    good.object(name, sphere(24));
    good.json.images[0].name = name;
    good.use(name);
    good.json.extensions = { [name]: { uri: name } };
    const bad = modelOf(quad());
    Object.assign(bad.json.nodes[0], { name, mesh: 9 });
    const folder = new Folder({
        [`in/good ${name}.glb`]: good,
        [`in/bad ${name}.glb`]: bad,
        'in/lost.glb': texturedQuad(() => ({ uri: name })),
    });
    const args = ['bake', 'in', '-o', 'out', '--lod', '0.5', '--ktx2'];
    for (const command of [args, ['bake', `in/good ${name}.glb`, ...args.slice(2)], [...args, `--${name}`], [name]]) {
        const { stdout, stderr } = folder.run(command);
        assert.match(stdout + stderr, /\[2J/);
        assert.doesNotMatch(stdout + stderr, /[\0-\x08\x0b-\x1f\x7f-\x9f]/);
    }
    assert.equal(diagnostic(folder.reports(args, 1)[0], 'REFERENCE_INVALID').name, name);
});
