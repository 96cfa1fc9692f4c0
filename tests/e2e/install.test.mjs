// An installed kiln, after its prefix has been moved.
import assert from 'node:assert/strict';
import { readFileSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { REPOSITORY } from './support/command.mjs';
import { BUILD, FILES, PREFIX, folder, installed, run } from './support/installed.mjs';

const COMMAND = installed('bin/kiln');
const LIBRARIES = dirname(installed('libkiln.a'));
const HEADERS = FILES.filter((path) => path.endsWith('.h'));
const CODECS = /lib(jpeg|spng|deflate|webp|zstd|draco|meshoptimizer|lua|stdc)/;

const words = (text) => text.split(/\s+/).filter(Boolean);
const matches = (text, pattern) => [...text.matchAll(pattern)].map((match) => match[1]);
const sorted = (list) => [...new Set(list)].sort();
const needed = (path) => matches(run('readelf', ['-d', path]), /\(NEEDED\).*\[(.*)\]/g).join(' ');

const PROGRAMS = {
    kiln: `#include <kiln/recipe.h>
        int main(int count, char **arguments) {
            const char *input = "lamp.glb";
            kiln_context *context = kiln_context_create(NULL);
            return count != 2 || kiln_bake_files(context, (kiln_strings){&input, 1}, arguments[1], NULL, NULL, NULL);
        }`,
    scene: `#include <kiln/scene.h>
        int main(int count, char **arguments) {
            kiln_context *context = kiln_context_create(NULL);
            return count != 2 || kiln_scene_export_file(context, kiln_scene_create(), NULL, arguments[1], NULL);
        }`,
    runtime: `#include <kiln/runtime.h>
        #include <stdio.h>
        int main(void) {
            char *json;
            size_t size;
            return kiln_rt_snapshot_save(kiln_rt_world_create(), &json, &size) || !fwrite(json, size, 1, stdout);
        }`,
};
for (const [name, source] of Object.entries(PROGRAMS)) folder.write(`user/${name}.c`, source);
run(COMMAND, ['build', installed('examples/recipes/lamp.lua'), '-o', 'lamp.glb', '--sheet', 'none']);
run(COMMAND, ['bake', 'lamp.glb', '-o', 'baked.glb']);

function checkProgram(path, name, isStatic, env) {
    const printed = run(folder.path(path), [`${path}.glb`], env);
    if (name === 'kiln') assert.ok(folder.read(`${path}.glb`).equals(folder.read('baked.glb')));
    if (name === 'scene') assert.equal(folder.read(`${path}.glb`).toString('latin1', 0, 4), 'glTF');
    if (name === 'runtime') assert.deepEqual(JSON.parse(printed).entities, []);
    assert.equal(/libkiln(-runtime)?\.so\.1/.test(needed(path)), !isStatic, path);
    if (isStatic && name !== 'kiln') assert.doesNotMatch(needed(path), CODECS);
}

test('the command gives the bytes that it gives in the build folder', () => {
    const bake = (output) => ['bake', 'lamp.glb', '-o', output, '--vertex-ao', '--compress', '--no-cache'];
    run(COMMAND, bake('installed.glb'));
    folder.reports(bake('built.glb'), 0);
    assert.ok(folder.read('installed.glb').equals(folder.read('built.glb')));
});

test('the manual, the examples and the schema are there', () => {
    for (const name of ['docs/install.md', 'examples/three/impostor.js', 'schema/kiln.schema.json'])
        assert.ok(readFileSync(installed(name)).equals(readFileSync(join(REPOSITORY, name))));
});

test('nothing leads back to the checkout, the build folder or the first prefix', () => {
    const places = [join(REPOSITORY, 'src/'), `${BUILD}/`, folder.path('first')];
    places.push(`${realpathSync(REPOSITORY)}/include`);
    for (const path of FILES) {
        const bytes = readFileSync(path);
        for (const place of places) assert.ok(!bytes.includes(place), `${path} names ${place}`);
    }
});

test('each shared library exports what its headers declare, and nothing else', () => {
    const text = HEADERS.map((path) => readFileSync(path, 'utf8')).join('\n');
    for (const [library, mark] of [
        ['libkiln.so', 'KILN_API'],
        ['libkiln-runtime.so', 'KILN_RT_API'],
    ]) {
        const exported = matches(run('nm', ['-D', '--defined-only', installed(library)]), /(\S+)$/gm);
        assert.deepEqual(sorted(exported), sorted(matches(text, new RegExp(`^${mark} [^(;]*\\b(kiln_\\w+)\\(`, 'gm'))));
    }
    assert.doesNotMatch(needed(installed('libkiln-runtime.so')), CODECS);
});

test('the static libraries define no C name without the prefix', () => {
    const names = matches(run('nm', ['-g', '--defined-only', installed('libkiln.a')]), /^\w+ [TDBRC] (\S+)$/gm);
    assert.ok(names.length > 100);
    assert.deepEqual(
        names.filter((name) => !/^(kiln|KILN)_/.test(name)),
        [],
    );
});

test('every header compiles alone, as C and as C++', () => {
    assert.ok(HEADERS.length >= 14);
    const sources = HEADERS.map((path, index) => {
        folder.write(`header${index}`, `#include <${path.slice(`${PREFIX}/include/`.length)}>\n`.repeat(2));
        return `header${index}`;
    });
    const strict = ['-fsyntax-only', '-Wall', '-Wextra', '-pedantic', '-Werror', `-I${PREFIX}/include`];
    run('cc', [...strict, '-std=c11', '-x', 'c', ...sources]);
    run('c++', [...strict, '-std=c++11', '-x', 'c++', ...sources]);
});

test('C programs build through pkg-config, shared and static', () => {
    const flags = (...args) => words(run('pkg-config', args, { PKG_CONFIG_PATH: `${LIBRARIES}/pkgconfig` }));
    for (const name of Object.keys(PROGRAMS)) {
        const library = name === 'runtime' ? 'kiln-runtime' : 'kiln';
        run('cc', [`user/${name}.c`, '-o', name, ...flags('--cflags', '--libs', library)]);
        checkProgram(name, name, false, { LD_LIBRARY_PATH: LIBRARIES });
        const archive = [`-l:lib${library}.a`, '-Wl,--as-needed', ...flags('--static', '--cflags', '--libs', library)];
        run('cc', [`user/${name}.c`, '-o', `${name}_static`, ...archive]);
        checkProgram(`${name}_static`, name, true);
    }
});

test('C programs build through find_package, shared and static, and kiln_add_assets bakes', () => {
    folder.write(
        'user/CMakeLists.txt',
        `cmake_minimum_required(VERSION 3.21)
        project(user C)
        find_package(kiln 0.1 REQUIRED)
        find_package(kiln REQUIRED)
        foreach(name kiln scene runtime)
            foreach(target \${name} \${name}_static)
                add_executable(\${target} \${name}.c)
                target_link_libraries(\${target} PRIVATE kiln::\${target})
            endforeach()
        endforeach()
        kiln_add_assets(assets SOURCES ../lamp.glb OUTPUT_DIRECTORY baked)`,
    );
    run('cmake', ['-S', 'user', '-B', 'made', '-G', 'Ninja', `-DCMAKE_PREFIX_PATH=${PREFIX}`]);
    run('cmake', ['--build', 'made']);
    for (const name of Object.keys(PROGRAMS)) {
        checkProgram(`made/${name}`, name, false);
        checkProgram(`made/${name}_static`, name, true);
    }
    assert.ok(folder.read('made/baked/lamp.glb').equals(folder.read('baked.glb')));
});

// ---- The man page and the completions, against what --help prints ----

const COMMANDS = sorted(matches(run(COMMAND, ['--help']), /^ {2}kiln (\w+)/gm));
const flagsOf = (command) => matches(run(COMMAND, [command, '--help']), /^ {2}(--[\w-]+)/gm);

test('the man page formats without a warning, and has every flag under its command', () => {
    assert.ok(COMMANDS.includes('bake'));
    assert.equal(run('groff', ['-man', '-ww', '-z', installed('man1/kiln.1')]), '');
    const sections = run('groff', ['-man', '-Tascii', '-P-cbou', installed('man1/kiln.1')]).split(/^(?=\S)/m);
    for (const command of COMMANDS) {
        const section = sections.find((text) => text.startsWith(`KILN ${command.toUpperCase()}\n`));
        assert.deepEqual(matches(section, /^ {5,7}(--[\w-]+)/gm), flagsOf(command));
    }
});

function bashOffers(...typed) {
    const script = 'source "$0"; COMP_WORDS=(kiln "$@"); COMP_CWORD=$#; _kiln; echo "${COMPREPLY[@]}"';
    return sorted(words(run('bash', ['-c', script, installed('completions/kiln'), ...typed])));
}

// Types a line and a tab into a real zsh, and records what its completion system adds.
folder.write(
    'zshrc',
    `fpath=(${dirname(installed('_kiln'))} $fpath)
    autoload -U compinit && compinit -C -d ./completers
    compadd() {
        local -a found
        if [[ \${@[1,(i)(-|--)]} != *-[OAD]\\ * ]]; then
            builtin compadd -O found "$@"
            print -rl -- $found >>offered
        fi
        builtin compadd "$@"
    }
    record() { : >offered; zle complete-word; exit }
    unsetopt auto_list
    zle -N record && bindkey '^I' record
    print -n READY; print ING`,
);

function zshOffers(...typed) {
    const script = `zmodload zsh/zpty; zpty shell zsh -f -i; zpty -w shell 'source ./zshrc'
        zpty -r shell seen '*READYING*'; zpty -w -n shell "kiln $1"$'\\t'; zpty -r shell >/dev/null; true`;
    run('zsh', ['-f', '-c', script, 'zsh', typed.join(' ')], { TERM: 'xterm' });
    return sorted(words(folder.read('offered').toString()));
}

for (const [shell, offers] of [
    ['bash', bashOffers],
    ['zsh', zshOffers],
]) {
    test(`${shell} completes commands, flags and choices`, () => {
        assert.deepEqual(offers(''), sorted([...COMMANDS, 'help']));
        for (const command of COMMANDS)
            assert.deepEqual(offers(command, '--'), sorted([...flagsOf(command), '--help']));
        assert.deepEqual(offers('bake', '--codec', ''), ['auto', 'compact', 'etc1s', 'fine', 'uastc']);
        assert.deepEqual(offers('render', '--lod', ''), ['all']);
        assert.deepEqual(offers('cache', ''), ['clear', 'info']);
        const undoing = offers('bake', '--no-').filter((flag) => flag.startsWith('--no-'));
        assert.ok(undoing.includes('--no-ktx2') && undoing.includes('--no-optimize'));
        run(COMMAND, ['bake', ...undoing, '--help']);
    });
}

test('bash completes a choice after an equals sign, and leaves paths to the shell', () => {
    assert.deepEqual(bashOffers('texture', '--wrap', '=', 'c'), ['clamp']);
    assert.deepEqual(bashOffers('bake', '-o', ''), []);
});
