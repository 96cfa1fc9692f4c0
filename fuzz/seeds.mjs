// Writes each fuzz target's seeds, from the tests' builders, the examples, and what kiln makes of them.
//
// Usage: node fuzz/seeds.mjs FOLDER. KILN names the command.
import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { KILN, REPOSITORY } from '../tests/e2e/support/command.mjs';
import { ATTRIBUTE_SAMPLES, FILTER_SAMPLES, encodeAttributes } from '../tests/e2e/support/meshopt.mjs';
import { marble, png } from '../tests/e2e/support/pictures.mjs';
import { MODELS, sockets } from './seed_models.mjs';

// The bits that choose_passes in gltf_options.c takes.
const PASSES = 'fix prune merge resample lod lightmap ao foliage cards strip ktx2 quantize compress render'.split(' ');

const folder = process.argv[2];
const scratch = join(folder, 'scratch');

function write(target, name, ...parts) {
    mkdirSync(join(folder, target), { recursive: true });
    writeFileSync(join(folder, target, name), Buffer.concat(parts.map((part) => Buffer.from(part))));
}

function run(command, input, output, options) {
    write('scratch', 'in', input);
    const flags = [...options.split(' '), ...(command === 'bake' ? ['--no-cache'] : [])];
    execFileSync(KILN, [command, 'in', '-o', output, '-j', '1', ...flags], { cwd: scratch, stdio: 'pipe' });
    return readFileSync(join(scratch, output));
}

function choices(passes) {
    const bytes = Buffer.alloc(8);
    bytes.writeUInt16LE(passes.split(' ').reduce((bits, pass) => bits | (1 << PASSES.indexOf(pass)), 0));
    return bytes;
}

function seedGltf() {
    for (const [name, [model, ...runs]] of Object.entries(MODELS)) {
        runs.forEach((passes, i) => write('gltf', `${name}-${i}`, model.glb(), choices(passes)));
    }
    write('gltf', 'text', MODELS.everything[0].gltf(), choices('prune'));
    const levels = '--lod 0.4 --lod-min-triangles 0 --lod-error 0.3';
    for (const [name, options, passes] of [
        ['character', `${levels} --quantize --compress`, 'fix resample render'],
        ['props', `${levels} --ktx2 --quantize`, 'prune merge lightmap render'],
        ['props', '--texture-format webp', 'ktx2'],
        ['props', '--texture-format auto', 'ktx2 compress'],
        ['plant', '--impostor cards --impostor-size 16', 'prune lod quantize render'],
    ]) {
        const baked = run('bake', MODELS[name][0].glb(), 'out.glb', options);
        write('gltf', `${name}-baked-${passes.replaceAll(' ', '-')}`, baked, choices(passes));
    }
}

// The first level's bytes, read as 8-bit texels of the given Vulkan format, or as bare UASTC blocks.
function withoutSupercompression(file, format, size) {
    const plain = Buffer.concat([file, Buffer.alloc(size, 0x31)]);
    [format, 1, 8, 8, 0, 0, 1, 1, 0].forEach((word, i) => plain.writeUInt32LE(word, 12 + 4 * i));
    [file.length, size, size].forEach((word, i) => plain.writeBigUInt64LE(BigInt(word), 80 + 8 * i));
    return plain;
}

function seedKtx2() {
    const [opaque, faded] = [png(marble(32)), png(marble(16, (x) => 16 * x))];
    write('ktx2', 'etc1s', run('texture', opaque, 'out.ktx2', '--codec etc1s'));
    write('ktx2', 'etc1s-alpha', run('texture', faded, 'out.ktx2', '--codec etc1s'));
    const uastc = run('texture', faded, 'out.ktx2', '--codec uastc');
    write('ktx2', 'uastc', uastc);
    write('ktx2', 'uastc-bare', withoutSupercompression(uastc, 0, 64));
    write('ktx2', 'rgb', withoutSupercompression(uastc, 23, 192));
}

// Each stream follows the four bytes that meshopt.c takes its layout from.
function seedMeshopt() {
    const filters = ['NONE', 'OCTAHEDRAL', 'QUATERNION', 'EXPONENTIAL', 'COLOR'];
    for (const sample of [...ATTRIBUTE_SAMPLES, ...FILTER_SAMPLES]) {
        const { name, count, stride, filter = 'NONE' } = sample;
        const layout = [count & 255, count >> 8, stride - 1, filters.indexOf(filter)];
        for (const version of [0, 1]) write('meshopt', `${name}-${version}`, layout, encodeAttributes(sample, version));
    }
}

function seedRuntime() {
    const entity = (id, rest) => ({ id, position: [1, 2, 3], yaw: 1, pitch: 0, roll: 0, velocity: [0, 0, 0], ...rest });
    const companion = (id, rest) => ({ id, owner: '1', command: 'follow', leash: 1, level: 2, points: 1, ...rest });
    const snapshot = {
        format: 'kiln-snapshot',
        version: 1,
        lastId: '4',
        entities: [
            entity('1', { name: 'Hero', role: 'player', constraint: 'ground' }),
            entity('2', { frozen: { at: [1, 2, 3], drift: 0.5 }, data: { type: 'bag', hex: '00ff' } }),
        ],
        companions: [companion('2', { home: [0, 0, 4] }), companion('3', { command: 'stay', source: '4' })],
        stats: ['1', '2', '3'].map((id) => ({ id, name: 'health', current: 40, min: 0, max: 100 })),
    };
    write('runtime', 'snapshot', JSON.stringify(snapshot));
    write('runtime', 'sockets.gltf', JSON.stringify(sockets().json));
    write('runtime', 'sockets.glb', sockets().glb());
    const recipe = join(REPOSITORY, 'examples/recipes/lamp.lua');
    execFileSync(KILN, ['build', recipe, '-o', 'lamp.glb', '--no-cache'], { cwd: scratch, stdio: 'pipe' });
    const lamp = readFileSync(join(scratch, 'lamp.glb'));
    write('runtime', 'lamp.glb', lamp.subarray(0, 20 + lamp.readUInt32LE(12)));
}

// The manual's example, and a project for each flag that help lists.
function seedProject() {
    const [, example] = readFileSync(join(REPOSITORY, 'docs/projects.md'), 'utf8').match(/```json\n(.*?)```/s);
    write('project', 'example', example);
    write('project', 'utf-16', Buffer.from(`\ufeff${example}`, 'utf16le'));
    const help = execFileSync(KILN, ['bake', '--help'], { encoding: 'utf8' });
    for (const [, flag, value] of help.matchAll(/^ +(?:-\w, )?--(?:no-)?([\w-]+)(?: \[?(\w+))?/gm)) {
        const key = flag.replace(/-(\w)/g, (_, letter) => letter.toUpperCase());
        const defaults = { [key]: value === undefined ? true : /^[A-Z\d]/.test(value) ? 4 : value };
        const rules = [{ match: '**/[a-c]?*.glb', preset: 'plant', [key]: null }];
        write('project', key, JSON.stringify({ inputs: '../a', output: 'b', defaults, rules }));
    }
}

rmSync(folder, { recursive: true, force: true });
seedGltf();
seedKtx2();
seedMeshopt();
seedProject();
seedRuntime();
rmSync(scratch, { recursive: true });
