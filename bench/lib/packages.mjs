// What the benchmarks use of the npm packages that the tests install.
export { MeshoptSimplifier } from '../../tests/node_modules/meshoptimizer/meshopt_simplifier.js';
export { Box3, Matrix4, Quaternion, Triangle, Vector3 } from '../../tests/node_modules/three/build/three.module.js';
export { default as sharp } from '../../tests/node_modules/sharp/lib/index.js';
