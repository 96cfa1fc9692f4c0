// The manual keeps up with the code.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { KILN } from './support/command.mjs';
import { definedCodes, matchesIn } from './support/sources.mjs';

test('the manual has a row for every diagnostic code, and for no other', () => {
    const listed = new Set(matchesIn('docs', /^\| `KILN_(?!SHARED|SIMD|CACHE_DIR|CACHE_LIMIT`)(\w+)` \|/gm));
    assert.deepEqual([...listed].sort(), definedCodes());
});

const ROOT = new URL('../../', import.meta.url);
const textOf = (path) => readFileSync(new URL(path, ROOT), 'utf8');
const MANUAL = readdirSync(new URL('docs', ROOT)).filter((name) => name.endsWith('.md'));
const PAGES = ['README.md', 'CONTRIBUTING.md', ...MANUAL.map((name) => `docs/${name}`)];
const generate = (what, input) => execFileSync(join(dirname(KILN), 'kiln-manual'), [what], { input, encoding: 'utf8' });

test('the schema and the tables of options are current; `make docs` writes them', () => {
    assert.equal(textOf('schema/kiln.schema.json'), generate('schema'));
    for (const page of PAGES) assert.equal(textOf(page), generate('page', textOf(page)), page);
});

test('the page of options has every flag of every command', () => {
    const help = (...words) => execFileSync(KILN, [...words, '--help'], { encoding: 'utf8' });
    const commands = [...help().matchAll(/^ {2}kiln (\w+)/gm)].map(([, name]) => name);
    const flags = commands.flatMap((name) => help(name).match(/(?<=^ {2})--[\w-]+/gm));
    assert.ok(flags.includes('--lod-error'));
    assert.deepEqual(
        flags.filter((flag) => !new RegExp(`^\\| \`${flag}[ ,\`]`, 'm').test(textOf('docs/options.md'))),
        [],
    );
});

test('no page has a table of options that is written by hand', () => {
    const handWritten = PAGES.filter((page) => /(?<!-->\n)^\| (Option|Flag) \|.*\n.*\n\| `-/m.test(textOf(page)));
    assert.deepEqual(handWritten, []);
});

const proseOf = (page) => readFileSync(page, 'utf8').replace(/^ *```[^]*?^ *```/gm, '');

// As GitHub makes them: a repeated heading gets a number.
function anchorsOf(page) {
    const counts = new Map();
    return [...proseOf(page).matchAll(/^#+ (.*)$/gm)].map(([, heading]) => {
        const slug = heading
            .toLowerCase()
            .replace(/[^\p{L}\p{N}_ -]/gu, '')
            .replaceAll(' ', '-');
        const earlier = counts.get(slug) ?? 0;
        counts.set(slug, earlier + 1);
        return earlier ? `#${slug}-${earlier}` : `#${slug}`;
    });
}

function relativeLinksOf(page) {
    const prose = proseOf(page).replace(/`[^`\n]*`/g, '');
    const links = [...prose.matchAll(/(?:\]\(|\b(?:src|href)=")([^\s)"]+)/g)].map(([, link]) => link);
    return links.filter((link) => !/^[a-z]+:/.test(link));
}

const resolves = (target) =>
    existsSync(target) && (!target.hash || anchorsOf(target).includes(decodeURIComponent(target.hash)));

test('every relative link and anchor in the README and the manual resolves', () => {
    const links = PAGES.flatMap((page) =>
        relativeLinksOf(new URL(page, ROOT)).map((link) => ({ page, link })),
    );
    assert.ok(links.some(({ link }) => link.includes('#')));
    assert.deepEqual(
        links.filter(({ page, link }) => !resolves(new URL(link, new URL(page, ROOT)))),
        [],
    );
});

test('every source file and folder that a page names exists', () => {
    const named = (page) => proseOf(new URL(page, ROOT)).match(/(?<=`)(src|cli|include|scripts|tests)\/[a-z\d_./-]*(?=`)/g);
    const paths = PAGES.flatMap((page) => (named(page) ?? []).map((path) => ({ page, path })));
    assert.ok(paths.some(({ path }) => path === 'src/options/table.c'));
    // CONTRIBUTING.md has the reader write this one.
    const exceptions = ['src/bake/names/names.c'];
    assert.deepEqual(
        paths.filter(({ path }) => !exceptions.includes(path) && !existsSync(new URL(path, ROOT))),
        [],
    );
});
