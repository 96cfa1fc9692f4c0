// What a bake without --fix must say of an input's faults.
import assert from 'node:assert/strict';
import { validationErrors } from './validator.mjs';

export const namesFix = ({ diagnostics }) =>
    diagnostics.some(({ severity, message }) => severity === 'warning' && message.includes('--fix'));

export async function assertWarnsIfInvalid(asset, report) {
    const errors = await validationErrors(asset);
    assert.equal(namesFix(report), errors.length > 0, `${report.input}: ${errors} ${JSON.stringify(report.diagnostics)}`);
}
