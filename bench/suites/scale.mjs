// How a bake copes with a great many small objects.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { race } from '../lib/measure.mjs';
import { findGltfTransform } from '../lib/programs.mjs';
import { asCost, asCount, asMemory, asRatio, printTable, printTargets } from '../lib/report.mjs';
import { writeScene } from '../lib/scene.mjs';

export const title = 'generated scenes with a mesh for each node, against glTF-Transform reading and writing them';
export const needsShared = false;

const FEW = 10_000;
const MANY = 100_000;

function sceneJobs({ kiln, peer, scratch }, count) {
  const [input, ours, theirs] = ['scene', 'kiln', 'peer'].map((name) => join(scratch, `${name}-${count}.glb`));
  writeScene(input, count);
  return {
    [`ours ${count}`]: { command: [...kiln.command, 'bake', '--no-cache', input, '-o', ours], output: ours },
    [`theirs ${count}`]: peer && { command: [...peer.command, input, theirs], output: theirs },
  };
}

/** A bake that dropped or merged objects would be timed on less work. */
function countPlacedMeshes(path) {
  const glb = readFileSync(path);
  const { nodes = [] } = JSON.parse(glb.toString('utf8', 20, 20 + glb.readUInt32LE(12)));
  return new Set(nodes.map((node) => node.mesh).filter(Number.isInteger)).size;
}

const speed = ({ ours, theirs }) => theirs?.seconds / ours.seconds;

function targets(few, many) {
  const at = `at ${asCount(MANY)} nodes`;
  const growth = many.ours.seconds / few.ours.seconds;
  return [
    { name: `Speed ${at}`, value: speed(many), atLeast: 4, format: asRatio },
    { name: `Peak memory ${at}`, value: many.ours.megabytes, atMost: 600, format: asMemory },
    { name: `Meshes kept ${at}`, value: countPlacedMeshes(many.ours.output), atLeast: MANY, format: asCount },
    { name: `Time for ${MANY / FEW} times the objects`, value: growth, atMost: 12, format: asRatio },
  ];
}

export function run({ kiln, scratch }) {
  const peer = findGltfTransform();
  // Both sizes share one race, because their times are compared too.
  const runs = race({ ...sceneJobs({ kiln, peer, scratch }, FEW), ...sceneJobs({ kiln, peer, scratch }, MANY) });
  const rows = [FEW, MANY].map((count) => ({ count, ours: runs[`ours ${count}`], theirs: runs[`theirs ${count}`] }));
  printTable(rows, {
    Nodes: ({ count }) => asCount(count),
    kiln: ({ ours }) => asCost(ours),
    ...(peer && {
      [peer.name]: ({ theirs }) => asCost(theirs),
      Speed: (row) => asRatio(speed(row)),
    }),
  });
  printTargets(targets(...rows));
}
