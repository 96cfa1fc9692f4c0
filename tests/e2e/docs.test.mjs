// The manual keeps up with the code.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { REPOSITORY } from './support/command.mjs';

const matchesIn = (path, pattern) =>
    [...readFileSync(join(REPOSITORY, path), 'utf8').matchAll(pattern)].map(([, part]) => part);

test('docs/diagnostics.md lists every diagnostic code', () => {
    const defined = matchesIn('src/base/codes.h', /^\s*CODE\((\w+),/gm);
    const listed = matchesIn('docs/diagnostics.md', /\bKILN_(\w+)/g);
    assert.ok(defined.length > 0);
    assert.deepEqual(
        defined.filter((code) => !listed.includes(code)),
        [],
    );
});
