// Runs the command named by KILN in folders that are removed afterwards.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { appendFileSync, mkdirSync, mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, relative, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Model } from './builder.mjs';
import { Asset } from './reader.mjs';

export const REPOSITORY = fileURLToPath(new URL('../../..', import.meta.url));
export const KILN = resolve(process.env.KILN ?? join(REPOSITORY, 'build/kiln'));

const HANG_MILLISECONDS = 300_000;
const scratch = mkdtempSync(join(tmpdir(), 'kiln-test-'));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));

// No program that a test starts sees the user's cache, and a limit of 0 turns even this one off. A run that is given
// its own KILN_CACHE_DIR has the cache on.
Object.assign(process.env, { KILN_CACHE_DIR: join(scratch, 'cache'), KILN_CACHE_LIMIT: '0' });
export const environment = (env) => ({ ...process.env, ...(env?.KILN_CACHE_DIR && { KILN_CACHE_LIMIT: '' }), ...env });

// For the test that every code is produced.
function recordCodes(output) {
    const seen = new Set(output.match(/\bKILN_[A-Z0-9_]+/g));
    if (process.env.KILN_CODES_SEEN && seen.size)
        appendFileSync(process.env.KILN_CODES_SEEN, `${[...seen].join('\n')}\n`);
}

export const codes = ({ diagnostics }) => diagnostics.map(({ code }) => code);

export function diagnostic(report, code) {
    const found = report.diagnostics.find((entry) => entry.code === `KILN_${code}`);
    assert.ok(found, `expected KILN_${code} in ${JSON.stringify(report.diagnostics)}`);
    return found;
}

// Paths are relative to the folder, which is also where the command runs.
export class Folder {
    #root = mkdtempSync(join(scratch, 'case-'));

    // `files` maps paths to text, bytes or a Model.
    constructor(files = {}) {
        for (const [name, content] of Object.entries(files)) this.write(name, content);
    }

    path(name = '.') {
        return resolve(this.#root, name);
    }

    write(name, content) {
        mkdirSync(dirname(this.path(name)), { recursive: true });
        writeFileSync(this.path(name), content instanceof Model ? content.glb() : content);
    }

    read(name) {
        return readFileSync(this.path(name));
    }

    // Every file, at any depth, hidden ones included.
    files(below = '.') {
        const entries = readdirSync(this.path(below), { withFileTypes: true });
        const paths = entries.map((entry) => [relative(this.#root, this.path(join(below, entry.name))), entry]);
        return paths.flatMap(([path, entry]) => (entry.isDirectory() ? this.files(path) : [path])).sort();
    }

    // `wrapper` is a command that is given the real one as its arguments.
    run(args, { env, wrapper = [] } = {}) {
        const [program, ...rest] = [...wrapper, KILN, ...args];
        const result = spawnSync(program, rest, {
            cwd: this.#root,
            env: environment(env),
            encoding: 'utf8',
            maxBuffer: 2 ** 28,
            timeout: HANG_MILLISECONDS,
        });
        assert.ifError(result.error);
        const crashed = ![0, 1, 2].includes(result.status) || /Sanitizer|runtime error:/.test(result.stderr);
        assert.ok(!crashed, `kiln ${args.join(' ')} ended with ${result.signal ?? result.status}\n${result.stderr}`);
        recordCodes(result.stdout + result.stderr);
        return result;
    }

    // Runs with --json, checks the exit status, and returns the report of each file.
    reports(args, status, options) {
        const result = this.run([...args, '--json'], options);
        assert.equal(result.status, status, result.stdout.slice(0, 2000) + result.stderr);
        return JSON.parse(result.stdout).files;
    }

    // Bakes one file, which must succeed and give valid glTF.
    async bake(input, options = [], output = 'out.glb') {
        const [report] = this.reports(['bake', input, '-o', output, ...options], 0);
        assert.equal(report.ok, true);
        const asset = Asset.read(this.path(output));
        const { validationErrors } = await import('./validator.mjs');
        assert.deepEqual(await validationErrors(asset), []);
        return { asset, report };
    }

    // Bakes one file, which must fail with `code` and leave nothing behind. Returns the diagnostic.
    refuse(input, code, options = []) {
        const before = this.files();
        const [report] = this.reports(['bake', input, '-o', 'refused.glb', ...options], 1);
        assert.equal(report.ok, false);
        assert.equal(report.input, input);
        assert.deepEqual(this.files(), before);
        const found = diagnostic(report, code);
        assert.equal(found.severity, 'error');
        assert.ok(found.message && found.fix);
        return found;
    }
}

export const bake = (content, ...options) => new Folder({ 'in.glb': content }).bake('in.glb', options);
export const refuse = (content, code, ...options) => new Folder({ 'in.glb': content }).refuse('in.glb', code, options);

// For input with a fault that a bake keeps.
export function bakeUnvalidated(content, ...options) {
    const folder = new Folder({ 'in.glb': content });
    const [report] = folder.reports(['bake', 'in.glb', '-o', 'out.glb', ...options], 0);
    return { asset: Asset.read(folder.path('out.glb')), report };
}

// What `kiln texture` makes of an image file.
export function convert(image, ...options) {
    const folder = new Folder({ 'in.png': image });
    const output = options.includes('--texture-format') ? 'out.image' : 'out.ktx2';
    const [report] = folder.reports(['texture', 'in.png', '-o', output, ...options], 0);
    return { bytes: folder.read(output), report };
}
