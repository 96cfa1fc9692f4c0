// Reads and writes one file with the glTF-Transform installed below FOLDER.
// Usage: node gltf-transform.mjs FOLDER INPUT OUTPUT
import { createRequire } from 'node:module';
import { resolve } from 'node:path';

const [folder, input, output] = process.argv.slice(2);
const require = createRequire(resolve(folder, 'package.json'));
const { NodeIO } = require('@gltf-transform/core');
const { ALL_EXTENSIONS } = require('@gltf-transform/extensions');

const io = new NodeIO().registerExtensions(ALL_EXTENSIONS);
await io.write(output, await io.read(input));
