// Times a frame of running tweens beside tween.js: `npm run bench:tweens -- [count]`.
import { cpus } from 'node:os';
import { Easing, Group, Tween } from '@tweenjs/tween.js';
import { binaryFormat, memoryStorage, SaveManager } from 'savekit';
import { Node3D, Project, SceneTree } from 'savekit/engine';
import { Color, Vector3 } from 'three';
import { figure, table } from './report/table.ts';

const [count = 10_000] = process.argv.slice(2).map(Number);
const ROUNDS = 11;
const FRAMES = Math.ceil(1e6 / count);
const DELTA = 1 / 60;
const LONG = 2 * ROUNDS * FRAMES * DELTA;

class Mover extends Node3D {
  health = 0;
  tint = new Color(0, 0, 0);
}

interface Workload {
  ours(tween: ReturnType<Mover['createTween']>, node: Mover): unknown;
  theirs(node: Mover): Tween<any>;
  /** Both sides must arrive at the same. */
  read(node: Mover): number;
}

const WORKLOADS: Record<string, Workload> = {
  'A position': {
    ours: (tween, node) => tween.tweenProperty(node, 'position', new Vector3(1, 2, 3), LONG),
    theirs: (node) => new Tween(node.position).to({ x: 1, y: 2, z: 3 }, LONG * 1000),
    read: ({ position }) => position.z,
  },
  'One axis': {
    ours: (tween, node) => tween.tweenProperty(node, 'position.x', 1, LONG),
    theirs: (node) => new Tween(node.position).to({ x: 1 }, LONG * 1000),
    read: ({ position }) => position.x,
  },
  'A number field': {
    ours: (tween, node) => tween.tweenProperty(node, 'health', 1, LONG),
    theirs: (node) => new Tween(node).to({ health: 1 }, LONG * 1000),
    read: ({ health }) => health,
  },
  'A colour field': {
    ours: (tween, node) => tween.tweenProperty(node, 'tint', new Color(1, 1, 1), LONG),
    theirs: (node) => new Tween(node.tint).to({ r: 1, g: 1, b: 1 }, LONG * 1000),
    read: ({ tint }) => tint.g,
  },
  'A loop of 0.31 s': {
    ours: (tween, node) => tween.setLoops().tweenProperty(node, 'position.y', 1, 0.31).from(0),
    theirs: (node) => new Tween(node.position).to({ y: 1 }, 310).repeat(Infinity),
    read: ({ position }) => position.y,
  },
};

/** CPU time, as other work on the machine shows less in that. */
function millisecondsOf(work: () => unknown): number {
  const before = process.cpuUsage();
  work();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
}

const median = (times: number[]): number => times.sort((a, b) => a - b)[times.length >> 1]!;

function newGame(workload: Workload | null) {
  const project = new Project('bench');
  project.register(Mover, 'Mover');
  const tree = new SceneTree(project);
  const saves = new SaveManager(tree, { storage: memoryStorage(), format: binaryFormat() });
  tree.step(0);
  const nodes = Array.from({ length: count }, () => tree.root.addChild(new Mover()));
  for (const node of nodes) node.addToGroup('saveable');
  for (const node of workload ? nodes : []) workload!.ours(node.createTween().setTrans('quad'), node);
  return { tree, saves, nodes };
}

const rows = [[`${count} tweens, ms for a frame`, 'savekit', 'tween.js', 'Ratio']];
for (const [name, workload] of Object.entries(WORKLOADS)) {
  const { tree, nodes } = newGame(workload);
  const others = newGame(null).nodes;
  const group = new Group();
  for (const node of others) group.add(workload.theirs(node).easing(Easing.Quadratic.InOut).start(0));
  let frame = 0;
  const sides = [() => tree.step(DELTA), () => group.update(++frame * DELTA * 1000)];
  const times = sides.map((): number[] => []);
  for (let round = 0; round < ROUNDS; round++)
    sides.forEach((step, side) =>
      times[side]!.push(millisecondsOf(() => Array.from({ length: FRAMES }, step)) / FRAMES),
    );
  const [ours, theirs] = [nodes, others].map((each) => workload.read(each.at(-1)!));
  if (!(ours! > 0 && Math.abs(ours! - theirs!) < 1e-6)) throw new Error(`${name}: ${ours} is not ${theirs}.`);
  const [a, b] = times.map(median);
  rows.push([name, figure(a!), figure(b!), `${(b! / a!).toFixed(1)}x`]);
}
console.log(
  `Node ${process.version}, ${cpus().length} x ${cpus()[0]?.model}; median of ${ROUNDS} rounds\n${table(rows)}\n`,
);

const costs = [[`${count} nodes, ms`, 'Frame', 'Binary save', 'Load in place']];
for (const workload of [null, WORKLOADS['A position']!]) {
  const { tree, saves } = newGame(workload);
  const bytes = saves.saveSceneTreeInMemory();
  const works = [
    () => tree.step(DELTA),
    () => saves.saveSceneTreeInMemory(),
    () => saves.loadSceneTreeFromMemory(bytes),
  ];
  const times = works.map((work) => median(Array.from({ length: ROUNDS }, () => millisecondsOf(work))));
  costs.push([workload ? 'A tween on each' : 'No tweens', ...times.map(figure)]);
}
console.log(table(costs));
