import { writeFileSync } from 'node:fs';
import { memoryStorage } from 'savekit';
import { autopilot, createGame, levelOf, playerOf, type Swarm } from '../game/index.ts';

// Run at each release. It adds this version's saves to the ones that `savekit check` loads.
const saves = createGame({ storage: memoryStorage(), input: autopilot });
const { tree } = saves;

function play(seconds: number): void {
  for (let frame = 0; frame < seconds * 60; frame++) tree.step(1 / 60);
}

function archive(name: string): void {
  const file = new URL(`saves/${tree.project.version}-${name}.json`, import.meta.url);
  writeFileSync(file, saves.saveSceneTreeInMemory({ meta: { place: levelOf(tree).title } }));
}

play(2);
playerOf(tree)!.spawn();
levelOf(tree).addChild(tree.project.instantiate<Swarm>('res://swarm')).release(3);
archive('meadow');
play(4);
archive('cavern');
