// Fails if a diagnostic code is missing from the file that KILN_CODES_SEEN names, to which the tests add what they meet.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { definedCodes } from '../e2e/support/sources.mjs';

const seen = new Set(readFileSync(process.env.KILN_CODES_SEEN, 'utf8').split('\n'));
const missing = definedCodes().filter((code) => !seen.has(`KILN_${code}`));
assert.deepEqual(missing, [], `no test produces ${missing.join(', ')}`);
