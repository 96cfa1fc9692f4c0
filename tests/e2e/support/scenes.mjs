// Exports scenes through tests/tools/export_scene.c.
import assert from 'node:assert/strict';
import { dirname, join } from 'node:path';
import { bytesOf } from './builder.mjs';
import { Folder, KILN } from './command.mjs';
import { Asset } from './reader.mjs';
import { validationErrors } from './validator.mjs';

export const EXPORTER = join(dirname(KILN), 'tests/export-scene');
export const Space = { RIGHT_CCW: 1, RIGHT_CW: 2, LEFT_CW: 3, LEFT_CCW: 4 };
export const Kind = { FLIP_ROOT: 1, WRAPPER: 2 };
export const Axis = { X: 0, Y: 1, Z: 2 };

// Takes plain arrays for the streams and the indices.
export function meshOf({ positions, normals, tangents, uv0, uv1, colors, indices, ...rest }) {
    const streams = Object.entries({ positions, normals, tangents, uv0, uv1, colors }).filter(([, values]) => values);
    return {
        vertex_count: (positions?.length ?? 0) / 3,
        ...Object.fromEntries(streams.map(([name, values]) => [name, [...bytesOf(Float32Array.from(values))]])),
        ...(indices && { indices: [...bytesOf(Uint32Array.from(indices))], index_count: indices.length }),
        ...rest,
    };
}

function run(folder, scene, output, status) {
    folder.write('scene.json', JSON.stringify(scene));
    // The shell drops the command that a Folder would run.
    const wrapper = ['sh', '-c', 'shift; exec "$0" "$@"', EXPORTER];
    const result = folder.run(['scene.json', output], { wrapper });
    assert.equal(result.status, status, result.stdout + result.stderr);
    return JSON.parse(result.stdout);
}

// The export must succeed and give valid glTF.
export async function exportScene(scene, folder = new Folder(), output = 'out.glb') {
    const report = run(folder, scene, output, 0);
    const asset = Asset.read(folder.path(output));
    assert.deepEqual(await validationErrors(asset), []);
    return { asset, report };
}

// The export must fail and leave nothing behind. Returns the report.
export function refuseScene(scene, status = 1) {
    const folder = new Folder();
    const report = run(folder, scene, 'out.glb', status);
    assert.deepEqual(folder.files(), ['scene.json']);
    return report;
}
