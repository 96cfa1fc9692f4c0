// Finds kiln and its peers. Each is { name, command }, where `command` is the start of an argument list.
import { spawnSync } from 'node:child_process';
import { accessSync, constants, realpathSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { delimiter, dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { BenchError } from './measure.mjs';
import { printNote } from './report.mjs';

const besideThisFile = (path) => fileURLToPath(new URL(path, import.meta.url));

function isProgram(path) {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** Every program that a shell could mean by this name or path, the likeliest first. */
function locate(name) {
  const folders = name.includes('/') ? ['.'] : (process.env.PATH ?? '').split(delimiter);
  return folders.map((folder) => resolve(folder, name)).filter(isProgram);
}

function firstLine(program, flag) {
  return (spawnSync(program, [flag], { encoding: 'utf8' }).stdout ?? '').split('\n')[0].trim();
}

function skipPeer(description, variable) {
  const value = process.env[variable];
  const reason = value ? `${variable} is ${value}, and it is not there` : `it is not on the PATH; set ${variable}`;
  printNote(`Skipping ${description}: ${reason}.`);
}

function findProgram({ variable, program, versionFlag, series = '' }) {
  const isNamed = Boolean(process.env[variable]);
  for (const path of locate(process.env[variable] || program)) {
    const version = firstLine(path, versionFlag).match(/\d+(\.\d+)+/)?.[0] ?? '';
    if (isNamed || version.startsWith(series)) return { name: `${program} ${version}`.trim(), command: [path] };
  }
  return skipPeer(series ? `${program} ${series}x` : program, variable);
}

export function findKiln() {
  const wanted = process.env.KILN || besideThisFile('../../build/kiln');
  const [path] = locate(wanted);
  if (!path) throw new BenchError(`there is no program at ${wanted}; run make, or set KILN`);
  return { name: firstLine(path, '--version') || 'kiln', command: [path] };
}

// Each of the rest says so and gives undefined when its peer is absent.

export const findBasisu = () => findProgram({ variable: 'BASISU', program: 'basisu', versionFlag: '-version' });

export const findDebianGltfpack = () =>
  findProgram({ variable: 'GLTFPACK', program: 'gltfpack', versionFlag: '-v', series: '0.' });

export const findNativeGltfpack = () =>
  findProgram({ variable: 'GLTFPACK_NATIVE', program: 'gltfpack', versionFlag: '-v', series: '1.' });

export const findTextureGltfpack = () =>
  findProgram({ variable: 'GLTFPACK_BASISU', program: 'gltfpack', versionFlag: '-v', series: '1.' });

function gltfTransformVersion(folder) {
  const require = createRequire(join(folder, 'package.json'));
  try {
    require.resolve('@gltf-transform/extensions');
    return require('@gltf-transform/core').VERSION.replace(/^v/, '');
  } catch (error) {
    if (error.code !== 'MODULE_NOT_FOUND') throw error;
    return undefined;
  }
}

/** Its command takes an input and an output, and only reads the one and writes the other. */
export function findGltfTransform() {
  const named = process.env.GLTF_TRANSFORM;
  const folders = named ? [resolve(named)] : locate('gltf-transform').map((path) => dirname(realpathSync(path)));
  for (const folder of folders) {
    const version = gltfTransformVersion(folder);
    if (!version) continue;
    const script = besideThisFile('../peers/gltf-transform.mjs');
    // The heap limit is raised so that the peer neither runs out nor spends its time collecting.
    const command = [process.execPath, '--max-old-space-size=8192', script, folder];
    return { name: `glTF-Transform ${version}`, command };
  }
  return skipPeer('glTF-Transform', 'GLTF_TRANSFORM');
}
