// Runs the Khronos validator on each file that is named, and prints its number of errors.
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import validator from '../../tests/node_modules/gltf-validator/index.js';

for (const path of process.argv.slice(2)) {
  const externalResourceFunction = async (uri) => readFileSync(join(dirname(path), decodeURIComponent(uri)));
  const { issues } = await validator.validateBytes(readFileSync(path), { externalResourceFunction });
  console.log(`${issues.numErrors} ${path}`);
}
