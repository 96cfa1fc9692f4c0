// --depfile and kiln_add_assets, under the real tools.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { rmSync, statSync, utimesSync } from 'node:fs';
import { test } from 'node:test';
import { Folder, KILN, REPOSITORY, codes, environment } from './support/command.mjs';
import { contents, modelUsing, smallProject, solidPng } from './support/projects.mjs';
import { CUBE, recipe } from './support/recipes.mjs';

const AWKWARD = 'wall #1 $5.png';

function tool(folder, program, ...args) {
    const env = environment({ KILN_CACHE_DIR: folder.path('cache'), MAKEFLAGS: '' });
    const result = spawnSync(program, args, { cwd: folder.path(), env, encoding: 'utf8' });
    assert.equal(result.status, 0, `${result.error ?? ''}${result.stdout}${result.stderr}`);
    return result.stdout;
}

// File times move in ticks, so it takes a few tries to be later than the last output.
function touch(folder, name) {
    const bytes = folder.read(name);
    folder.write(name, bytes);
    const first = statSync(folder.path(name)).mtimeMs;
    while (statSync(folder.path(name)).mtimeMs === first) folder.write(name, bytes);
}

// `build` gives the names of what it baked.
function assertIncremental(folder, build, image) {
    assert.deepEqual(build(), ['a', 'b', 'c']);
    assert.deepEqual(build(), []);
    touch(folder, `art/${image}`);
    assert.deepEqual(build(), ['a', 'b']);
    assert.deepEqual(build(), []);
    folder.write('art/c.gltf', modelUsing(encodeURIComponent(image)));
    touch(folder, 'art/c.gltf');
    rmSync(folder.path('art/own.png'));
    assert.deepEqual(build(), ['c']);
}
const baked = (text) => [...text.matchAll(/Baking (?:out\/)?(\w+)\.glb/g)].map((match) => match[1]).sort();

test('Ninja rebuilds just the users of a texture', () => {
    const folder = smallProject(AWKWARD);
    const rule = `rule kiln\n command = '${KILN}' bake $in -o $out --quiet --depfile $out.d\n depfile = $out.d\n deps = gcc\n description = Baking $out\n`;
    folder.write('build.ninja', rule + [...'abc'].map((n) => `build out/${n}.glb: kiln art/${n}.gltf\n`).join(''));
    assertIncremental(folder, () => baked(tool(folder, 'ninja')), AWKWARD);
});

test('so does Make', () => {
    const folder = smallProject(AWKWARD);
    folder.write(
        'Makefile',
        `all: out/a.glb out/b.glb out/c.glb\nout/%.glb: art/%.gltf\n\t@echo Baking $@; '${KILN}' bake $< -o $@ --quiet --depfile $@.d\n-include $(wildcard out/*.d)\n`,
    );
    assertIncremental(folder, () => baked(tool(folder, 'make')), AWKWARD);
});

const PUNCTUATION = [...' !"#$%&\'()*+,-.:;<=>?@[\\]^_`{|}~\t\x01é'];
const ODD_NAMES = [
    ...PUNCTUATION.flatMap((letter) => [`a${letter}b.png`, `${letter}c.png`, `d${letter}`]),
    ...['e (1) f.png', 'g[1].png', 'h\\ i.png', 'j\\#k.png', 'l\\$m.png', '$(error n).png', 'o:=p.png', '.IGNORE'],
];
const REFUSED = /[;|*?<>^`\x00-\x1f]|^~|[\\)&: ]$|\\[#:$]/;
// Ninja 1.11 ends a name at these, and so bakes the model on every run.
const SPLIT_BY_OLD_NINJA = /["'&]/;

test('a name with any punctuation is refused, or stays a name under Make and Ninja', () => {
    const folder = new Folder();
    const names = ODD_NAMES.filter((name, i) => {
        folder.write(name, solidPng(1));
        folder.write(`${i}.gltf`, modelUsing(encodeURIComponent(name)));
        const { status, stderr } = folder.run(['bake', `${i}.gltf`, '-o', `${i}.glb`, '--depfile', `${i}.d`]);
        assert.equal(status, REFUSED.test(name) ? 1 : 0, name);
        assert.equal(folder.files().includes(`${i}.d`), !status);
        if (status) assert.match(stderr, /would misread/);
        return !status;
    });
    const numbers = names.map((name) => ODD_NAMES.indexOf(name));
    const built = (text) => [...text.matchAll(/Baking (\d+)\./g)].map((match) => ODD_NAMES[match[1]]).sort();
    const outputs = numbers.map((i) => `${i}.glb`).join(' ');
    folder.write('Makefile', `all: ${outputs}\n%.glb: %.gltf\n\t@echo Baking $@; touch $@\n-include $(wildcard *.d)\n`);
    const rule = `rule kiln\n command = cp $d $out.dep; touch $out\n depfile = $out.dep\n deps = gcc\n description = Baking $out\n`;
    folder.write('build.ninja', rule + numbers.map((i) => `build ${i}.out: kiln ${i}.gltf\n d = ${i}.d\n`).join(''));
    const whole = (list) => list.filter((name) => !SPLIT_BY_OLD_NINJA.test(name));
    tool(folder, 'ninja');
    assert.deepEqual(built(tool(folder, 'make')), []);
    assert.deepEqual(whole(built(tool(folder, 'ninja'))), []);
    for (const name of names) touch(folder, name);
    assert.deepEqual(built(tool(folder, 'make')), [...names].sort());
    assert.deepEqual(built(tool(folder, 'ninja')), [...names].sort());
    const deleted = names.filter((name) => !/[%=]|^\./.test(name));
    for (const name of deleted) rmSync(folder.path(name));
    assert.deepEqual(built(tool(folder, 'make')), deleted.sort());
});

test('the name of a model stays a name too, and one that Make would match against other files is refused', () => {
    const folder = new Folder({ 'a%20b.gltf': modelUsing('t[1].png'), 't[1].png': solidPng(1) });
    folder.write('c=d.gltf', folder.read('a%20b.gltf'));
    const bake = (stem) => folder.run(['bake', `${stem}.gltf`, '-o', `${stem}.glb`, '--depfile', 'x.d']).status;
    assert.equal(bake('c=d'), 1);
    assert.equal(bake('a%20b'), 0);
    folder.write('Makefile', '%.glb: %.gltf\n\t@echo Baking\ninclude x.d\n');
    assert.doesNotMatch(tool(folder, 'make', 'a%20b.glb'), /Baking/);
    touch(folder, 't[1].png');
    assert.match(tool(folder, 'make', 'a%20b.glb'), /Baking/);
    folder.write('t1.png', solidPng(2));
    assert.equal(bake('a%20b'), 1);
});

test('kiln_add_assets rebuilds just the users too, and builds recipes', () => {
    const folder = smallProject('wall 1.png');
    folder.write('art/more/box.lua', recipe(CUBE));
    folder.write(
        'CMakeLists.txt',
        `cmake_minimum_required(VERSION 3.21)
        project(game NONE)
        add_executable(kiln::cli IMPORTED)
        set_target_properties(kiln::cli PROPERTIES IMPORTED_LOCATION "${KILN}")
        include("${REPOSITORY}/cmake/KilnAssets.cmake")
        kiln_add_assets(props SOURCES art/a.gltf art/b.gltf art/c.gltf BASE_DIRECTORY art OUTPUT_DIRECTORY data)
        kiln_add_assets(boxes SOURCES art/more/box.lua OPTIONS --sheet none EXCLUDE_FROM_ALL)`,
    );
    tool(folder, 'cmake', '-G', 'Ninja', '-B', 'build');
    assertIncremental(folder, () => baked(tool(folder, 'ninja', '-C', 'build')), 'wall 1.png');
    assert.deepEqual(Object.keys(contents(folder, 'build/data')), ['a.glb', 'b.glb', 'c.glb']);
    assert.ok(!folder.files('build').some((name) => name.endsWith('box.glb')));
    tool(folder, 'ninja', '-C', 'build', 'boxes');
    assert.deepEqual(Object.keys(contents(folder, 'build/boxes.assets')), ['art/more/box.glb']);
});

test("a recipe's depfile has its modules, its images and the profile", () => {
    const folder = new Folder({
        'r.lua': `require "lib"\n${recipe(CUBE, 'sheet={width=256, strips={{name="red", color="red.png"}}},')}`,
        'lib.lua': 'return 1',
        'red.png': solidPng(200),
        'p.json': '{"version": 1}',
    });
    folder.reports('build r.lua -o r.glb --profile p.json --depfile r.d'.split(' '), 0);
    assert.equal(
        folder.read('r.d').toString(),
        'r.glb: r.lua \\\n  lib.lua \\\n  red.png \\\n  p.json\nlib.lua:\nred.png:\np.json:\n',
    );
});

test("a project's depfile has its kiln.json, on a hit too", () => {
    const folder = smallProject();
    folder.write('kiln.json', JSON.stringify({ version: 1, inputs: ['art'], output: 'out' }));
    for (const cached of [undefined, true]) {
        const reports = folder.reports(['bake', '--depfile', 'all.d'], 0, {
            env: { KILN_CACHE_DIR: folder.path('cache') },
        });
        assert.equal(reports[2].cached, cached);
        assert.match(folder.read('all.d').toString(), /c\.glb: \S*c\.gltf \\\n  \S*own\.png \\\n  \S*kiln\.json\n/);
        rmSync(folder.path('all.d'));
    }
});

test('a depfile replaces no input, and is not written after a failure or a dry run', () => {
    const folder = smallProject();
    const run = (line) => folder.run(['bake', '-o', 'out', '--json', ...line.split(' ')]);
    assert.equal(run('--depfile art/a.gltf art/b.gltf').status, 2);
    assert.deepEqual(codes(JSON.parse(run('art --depfile art/own.png').stdout)), ['KILN_OUTPUT_IS_INPUT']);
    assert.deepEqual(folder.read('art/own.png'), solidPng(20));
    assert.equal(run('art --depfile x.d --dry-run').status, 0);
    assert.equal(run('art missing.glb --depfile x.d').status, 1);
    assert.ok(!folder.files().includes('x.d'));
});

test('outputs are the same from any folder at any time', () => {
    const outputs = [1000, 2000].map((time) => {
        const folder = smallProject();
        folder.write('art/r.lua', recipe(CUBE, 'sheet={width=256},'));
        for (const name of folder.files()) utimesSync(folder.path(name), time, time);
        const run = (verb, input, output, ...flags) =>
            folder.reports([verb, folder.path(input), '-o', folder.path(output), '--no-cache', ...flags], 0);
        run('bake', 'art', 'out', '--ktx2', '--shared-textures', folder.path('out/textures'));
        run('bake', 'art/a.gltf', 'out/loose.gltf');
        run('build', 'art/r.lua', 'out/r.glb');
        return contents(folder, 'out');
    });
    assert.deepEqual(outputs[0], outputs[1]);
});
