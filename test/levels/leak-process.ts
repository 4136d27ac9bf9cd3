// Prints the heap once V8 has warmed up, and after more of the same play. It needs --expose-gc.
import { getHeapCodeStatistics } from 'node:v8';
import { binaryFormat, history, loadBranch, saveBranch, SaveKitResource } from 'savekit';
import { Node3D } from 'savekit/engine';
import { launch, projectWith, SAVED, spawn } from '../support/world.ts';

class Bag extends SaveKitResource {
  items = ['rope'];
}

class Thing extends Node3D {
  bag = new Bag();
  friend: Thing | null = null;
}

const level = (name: string) => ({
  name,
  children: Array.from({ length: 20 }, (_, i) => ({ name: `Thing${i}`, type: Thing, ...SAVED })),
});
const project = projectWith({ Thing, Bag }, { east: level('East'), west: level('West') });
const game = launch(project, { format: binaryFormat() });
const player = spawn(game.root, new Thing(), 'Player');
const rewind = history(game.saves, { limit: 3 });

async function heapAfter(rounds: number) {
  for (let round = 0; round < rounds; round++) {
    game.enter(round % 2 ? 'east' : 'west');
    const scene = game.tree.currentScene!;
    scene.getNodeOrNull('Visitor')?.free();
    spawn(scene, new Thing(), 'Visitor', { bag: player.bag });
    player.friend = scene.getNode<Thing>('Thing3');
    loadBranch(game.saves, saveBranch(game.saves, scene), scene);
    rewind.record();
    await game.saves.saveGame('Slot');
    await game.saves.loadGame('Slot');
  }
  gc!();
  // V8 goes on compiling for a long time, which is no leak.
  const { code_and_metadata_size: code, bytecode_and_metadata_size: bytecode } = getHeapCodeStatistics();
  return process.memoryUsage().heapUsed - code - bytecode;
}

console.log(JSON.stringify([await heapAfter(3000), await heapAfter(2000)]));
