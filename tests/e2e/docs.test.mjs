// The manual keeps up with the code.
import assert from 'node:assert/strict';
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
