// The example programs, which are built beside the command.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { modelOf } from './support/builder.mjs';
import { Folder, KILN } from './support/command.mjs';
import { sphere } from './support/shapes.mjs';

test('kiln-levels counts the triangles that the prop preset writes', async () => {
    const folder = new Folder({ 'ball.glb': modelOf(sphere(40)) });
    const { json } = (await folder.bake('ball.glb', ['--preset', 'prop'])).asset;
    const counts = json.meshes.map(({ primitives }) => json.accessors[primitives[0].indices].count / 3);
    assert.equal(counts.length, 3);
    const printed = execFileSync(join(dirname(KILN), 'kiln-levels'), [folder.path('ball.glb')], { encoding: 'utf8' });
    assert.equal(printed, counts.map((count, level) => `level ${level}: ${count} triangles\n`).join(''));
});
