// The manual keeps up with the code.
import assert from 'node:assert/strict';
import { existsSync, readFileSync, readdirSync } from 'node:fs';
import { test } from 'node:test';
import { definedCodes, matchesIn } from './support/sources.mjs';

test('the manual has a row for every diagnostic code, and for no other', () => {
    const listed = new Set(matchesIn('docs', /^\| `KILN_(?!SHARED|SIMD|CACHE_DIR|CACHE_LIMIT`)(\w+)` \|/gm));
    assert.deepEqual([...listed].sort(), definedCodes());
});

test('the manual mentions every flag', () => {
    const mentioned = matchesIn('docs', /(--[a-z][a-z0-9-]*)/g);
    const flags = matchesIn('cli', /\{"(--[a-z][a-z0-9-]*)",/g);
    assert.ok(flags.length > 0);
    assert.deepEqual(
        flags.filter((flag) => !mentioned.includes(flag)),
        [],
    );
});

const ROOT = new URL('../../', import.meta.url);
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
    const manual = readdirSync(new URL('docs', ROOT), { recursive: true }).filter((name) => name.endsWith('.md'));
    const links = ['README.md', ...manual.map((name) => `docs/${name}`)].flatMap((page) =>
        relativeLinksOf(new URL(page, ROOT)).map((link) => ({ page, link })),
    );
    assert.ok(links.some(({ link }) => link.includes('#')));
    assert.deepEqual(
        links.filter(({ page, link }) => !resolves(new URL(link, new URL(page, ROOT)))),
        [],
    );
});
