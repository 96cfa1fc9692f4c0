// The cache on disk: it changes no output, keeps to its limit, and survives what happens to folders.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { modelOf } from './support/builder.mjs';
import { Folder, KILN, codes, environment } from './support/command.mjs';
import { marble, noise, png, solid } from './support/pictures.mjs';
import { CUBE, recipe } from './support/recipes.mjs';
import { quadWithImage } from './support/samples.mjs';
import { sphere } from './support/shapes.mjs';

const env = { KILN_CACHE_DIR: 'cache' };
const ENTRIES = 'cache/kiln-entries-1';
const BLOCK = 4096;
const IMAGE = png(marble(24, (x) => x * 10));
const TEXTURE = ['texture', 'a.png', '-o', 'out.ktx2'];
const shade = (i) => png(solid([i * 9, 50, 90]));

const entries = (folder) => folder.files(ENTRIES).filter((name) => name.endsWith('.entry'));
const stat = (folder, name) => fs.statSync(folder.path(name));
const age = (folder, name, seconds = 1) => fs.utimesSync(folder.path(name), seconds, seconds);
const cost = (folder) =>
    entries(folder).reduce((sum, name) => sum + Math.ceil(stat(folder, name).size / BLOCK) * BLOCK, 0);

function json(folder, args, options = { env }, status = 0) {
    const result = folder.run([...args, '--json'], options);
    assert.equal(result.status, status, result.stdout + result.stderr);
    return JSON.parse(result.stdout);
}

// The output and the figures of a command whose fourth word is its output.
function outcome(folder, args, options) {
    const { totals, ...figures } = json(folder, args, options).files[0];
    return { bytes: folder.read(args[3]), figures };
}

// Each variant meets the entries of all before it. A last run, which `unrelated` keeps from being cached as a whole,
// must use entries and write none of them again.
function assertTransparent(folder, command, variants, unrelated = []) {
    const compare = (flags) => {
        const args = [...command, ...flags];
        assert.deepEqual(outcome(folder, args), outcome(folder, [...args, '--no-cache']), flags.join(' '));
    };
    variants.forEach(compare);
    const kept = entries(folder);
    const inodes = () => kept.map((name) => stat(folder, name).ino);
    const before = inodes();
    kept.forEach((name) => age(folder, name));
    compare([...variants[0], ...unrelated]);
    assert.deepEqual(inodes(), before);
    assert.ok(kept.some((name) => stat(folder, name).mtimeMs > 1000));
}

test('a texture is the same from the cache, whatever was asked for before', () => {
    const uastc = ['--codec', 'uastc'];
    assertTransparent(new Folder({ 'a.png': IMAGE }), TEXTURE, [
        [],
        ['--etc1s-quality', '1'],
        ['--wrap', 'clamp'],
        ['--alpha-cutoff', '0.7'],
        ['--max-size', '8'],
        uastc,
        [...uastc, '--uastc-effort', '0'],
        [...uastc, '--uastc-rdo', '4'],
        [...uastc, '--role', 'normal'],
    ]);
    const folder = new Folder({ 'a.glb': quadWithImage(IMAGE) });
    assertTransparent(folder, ['bake', 'a.glb', '-o', 'out.glb', '--ktx2'], [[]], ['--compress']);
});

test('so is an unwrap', () => {
    const folder = new Folder({ 'a.glb': modelOf(sphere(5)) });
    const variants = [
        [],
        ['--lightmap-size', '64'],
        ['--lightmap-padding', '9'],
        ['--lightmap-block-align'],
        ['--lightmap-effort', '1'],
        ['--lightmap-density', '10'],
        ['--scale', '3'],
    ];
    const command = ['bake', 'a.glb', '-o', 'out.glb', '--lightmap-uv'];
    assertTransparent(folder, command, variants, ['--compress']);
});

test('so is a trim sheet', () => {
    const folder = new Folder();
    const command = ['build', 'r.lua', '-o', 'out.glb'];
    const part = CUBE.replace('name=', 'strip="brick", name=');
    folder.write('r.lua', recipe(part, 'sheet={seed=1, width=256},'));
    const first = outcome(folder, command).bytes;
    folder.write('r.lua', recipe(part, 'sheet={seed=2, width=256},'));
    assertTransparent(folder, command, [[]], ['--compress']);
    assert.notDeepEqual(outcome(folder, command).bytes, first);
});

test('the folder comes from the environment, and is made by the first write', () => {
    const folder = new Folder({ 'a.png': IMAGE, 'a.glb': quadWithImage(IMAGE) });
    const where = (more) => json(folder, ['cache', 'info'], { env: { KILN_CACHE_DIR: '', ...more } }).cache.folder;
    assert.equal(where({ XDG_CACHE_HOME: folder.path('x'), HOME: 'h' }), folder.path('x/kiln'));
    assert.equal(where({ XDG_CACHE_HOME: 'relative', HOME: 'h' }), 'h/.cache/kiln');
    assert.equal(where({ XDG_CACHE_HOME: '', HOME: '' }), '');
    assert.deepEqual(json(folder, ['cache', 'clear']).cache, { folder: 'cache', limit: 1e10, entries: 0, bytes: 0 });
    json(folder, [...TEXTURE, '--no-cache']);
    json(folder, TEXTURE, { env: { ...env, KILN_CACHE_LIMIT: '0' } });
    json(folder, ['bake', 'a.glb', '--ktx2', '--dry-run']);
    assert.ok(!fs.existsSync(folder.path('cache')));
    json(folder, TEXTURE);
    assert.match(folder.run(['cache', 'info'], { env }).stdout, /^cache: 2 entries, .* of at most 10/);
    assert.equal(folder.run(['cache', 'purge'], { env }).status, 2);
});

test('the limit is a size, and the flag comes before the variable', () => {
    const folder = new Folder({ 'a.png': IMAGE });
    const limited = (KILN_CACHE_LIMIT) => ({ env: { ...env, KILN_CACHE_LIMIT } });
    const limit = (text, ...flags) => json(folder, ['cache', 'info', ...flags], limited(text)).cache.limit;
    assert.deepEqual([limit('1.5GB'), limit('2MiB'), limit('7', '--cache-limit', '5k')], [1.5e9, 2 ** 21, 5000]);
    assert.deepEqual(codes(json(folder, TEXTURE, limited('lots'))), ['KILN_CACHE_LIMIT_IGNORED']);
});

test('a damaged entry is noticed and made again', () => {
    const folder = new Folder({ 'a.png': IMAGE });
    const { bytes } = outcome(folder, TEXTURE);
    const names = entries(folder);
    const sound = names.map((name) => folder.read(name));
    const flipped = (data) => data.map((byte, at) => (at === data.length - 1 ? byte ^ 1 : byte));
    for (const damage of [flipped, (data) => data.subarray(0, 40), () => '', (data, i) => sound[1 - i]]) {
        names.forEach((name, i) => folder.write(name, damage(sound[i], i)));
        folder.write(`${ENTRIES}/kiln-usage.ledger`, 'not a number at all');
        assert.deepEqual(codes(json(folder, TEXTURE)), ['KILN_CACHE_DAMAGED']);
        assert.deepEqual(folder.read('out.ktx2'), bytes);
        assert.deepEqual(
            names.map((name) => folder.read(name)),
            sound,
        );
    }
});

test('what was used longest ago goes first, and foreign files and links stay', () => {
    const folder = new Folder({ 'elsewhere/precious': 'mine' });
    const convert = (i, ...flags) => {
        folder.write('a.png', shade(i));
        json(folder, [...TEXTURE, ...flags]);
    };
    const made = [];
    for (const i of [0, 1, 2]) {
        convert(i);
        made.push(entries(folder).filter((name) => !made.flat().includes(name)));
        made[i].forEach((name) => age(folder, name, 10 + i));
    }
    const foreign = ['cache/notes', `${ENTRIES}/notes`, `${ENTRIES}/${'0'.repeat(40)}.entry`, `${ENTRIES}/in/side`];
    for (const name of foreign) {
        folder.write(name, '');
        age(folder, name);
    }
    const link = folder.path(made[1][0]);
    fs.rmSync(link);
    fs.symlinkSync(folder.path('elsewhere/precious'), link);
    const exists = (name) => fs.existsSync(folder.path(name));

    convert(0, '--cache-limit', `${4 * BLOCK}`);
    assert.ok(made[0].every(exists) && !exists(made[1][1]));
    assert.equal(json(folder, ['cache', 'info']).cache.bytes, 3 * BLOCK);
    convert(3, '--cache-limit', `${4 * BLOCK}`);
    assert.ok(!made[2].some(exists));
    convert(1);
    const held = json(folder, ['cache', 'info']).cache;
    assert.deepEqual(json(folder, ['cache', 'clear']).cache, held);
    assert.equal(json(folder, ['cache', 'info']).cache.entries, 0);
    assert.ok(foreign.every(exists) && fs.lstatSync(link).isSymbolicLink());
    assert.equal(`${folder.read('elsewhere/precious')}`, 'mine');
});

test('a cache that cannot be written warns once, and the bake succeeds', () => {
    const models = { 'in/a.glb': quadWithImage(shade(1)), 'in/b.glb': quadWithImage(shade(2)) };
    const blocked = new Folder({ ...models, cache: 'in the way' });
    const linked = new Folder({ ...models, 'cache/notes': '', 'elsewhere/precious': '' });
    fs.symlinkSync(linked.path('elsewhere'), linked.path(ENTRIES));
    for (const folder of [blocked, linked]) {
        const report = json(folder, ['bake', 'in', '-o', 'out', '--ktx2']);
        assert.deepEqual(
            [report, ...report.files].flatMap(codes).filter((code) => /CACHE/.test(code)),
            ['KILN_CACHE_UNWRITABLE'],
        );
        assert.deepEqual(codes(json(folder, ['cache', 'clear'], { env }, 1)), ['KILN_CACHE_INACCESSIBLE']);
    }
    assert.deepEqual(linked.files('elsewhere'), ['elsewhere/precious']);

    // An entry is a little larger than its texture, so only the texture fits.
    const full = new Folder({ 'a.png': png(noise(16, 16)) });
    const { bytes } = outcome(full, [...TEXTURE, '--no-cache']);
    const report = json(full, TEXTURE, { env, wrapper: ['prlimit', `--fsize=${bytes.length}`] });
    assert.deepEqual(codes(report), ['KILN_CACHE_UNWRITABLE']);
    assert.deepEqual(full.read('out.ktx2'), bytes);
});

test('processes share a cache that is too small, and one is killed', async () => {
    const folder = new Folder();
    for (let i = 0; i < 24; i++) folder.write(`in/${i}.glb`, quadWithImage(shade(i)));
    const limit = 20 * BLOCK;
    const bake = (output) => ['bake', 'in', '-o', output, '--ktx2', '--cache-limit', `${limit}`];
    const start = (output) => spawn(KILN, bake(output), { cwd: folder.path(), env: environment(env), stdio: 'ignore' });
    const victim = start('killed');
    let hasEnded = false;
    const end = once(victim, 'exit').then(() => (hasEnded = true));
    while (!hasEnded && !fs.existsSync(folder.path(ENTRIES))) await sleep(1);
    const others = ['a', 'b', 'c'].map((output) => once(start(output), 'exit'));
    victim.kill('SIGKILL');
    await end;
    for (const [status] of await Promise.all(others)) assert.equal(status, 0);
    assert.deepEqual(codes(json(folder, bake('after'))), []);
    assert.ok(cost(folder) > 0 && cost(folder) <= limit);
    json(folder, [...bake('plain'), '--no-cache']);
    const outputs = (name) => folder.files(name).map((file) => folder.read(file));
    for (const name of ['a', 'b', 'c', 'after']) assert.deepEqual(outputs(name), outputs('plain'));
});

test('another build has entries of its own, with a build id or without', () => {
    const folder = new Folder({ 'a.png': shade(1) });
    const program = fs.readFileSync(KILN);
    // The wrapper runs the copy in place of the command.
    const wrapper = ['sh', '-c', 'shift; exec ./copy "$@"', 'sh'];
    const countAfterRun = () => {
        fs.writeFileSync(folder.path('copy'), program, { mode: 0o755 });
        json(folder, TEXTURE, { env, wrapper });
        return entries(folder).length;
    };
    json(folder, TEXTURE);
    assert.equal(countAfterRun(), 2);
    const note = program.subarray(0, BLOCK).indexOf('\x03\0\0\0GNU\0');
    if (note >= 0) {
        program[note + 8] ^= 1;
        assert.equal(countAfterRun(), 4);
        program[note] = 0x7f;
    }
    const before = countAfterRun();
    assert.equal(countAfterRun(), before);
    program.write('c', program.indexOf('Correct the option.'));
    assert.equal(countAfterRun(), before + 2);
});
