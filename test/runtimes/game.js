import { binaryFormat, encrypted, gzip, jsonFormat, SaveManager } from 'savekit';
import { Node3D, Project, SceneTree } from 'savekit/engine';

class Player extends Node3D {
  health = 100;
  bag = new Map();
}

// As games do, this makes its formats and its manager while the module loads.
const formats = { json: jsonFormat(), sealed: encrypted(gzip(binaryFormat()), 'open sesame') };
const project = new Project('runtimes');
project.register(Player, 'Player');

export function start(options) {
  const tree = new SceneTree(project);
  const player = tree.root.addChild(new Player());
  player.addToGroup('saveable');
  const saves = new SaveManager(tree, { alsoReads: Object.values(formats), ...options });

  /** For each format: goes on from its slot, takes a hit and saves. Gives the state that each one saved. */
  return async function play() {
    const states = [];
    for (const [slot, format] of Object.entries(formats)) {
      saves.newGame();
      saves.format = format;
      if (await saves.slots.has(slot)) await saves.loadGame(slot);
      player.health -= 10;
      player.position.x += 0.5;
      // This is large enough for a load to look at the free memory.
      player.bag.set(
        `épée ${player.health}`,
        Array.from({ length: 200_000 }, (_, i) => i),
      );
      await saves.saveGame(slot);
      states.push(`${slot} ${player.health} ${player.position.x} ${player.bag.size}`);
    }
    return states.join(', ');
  };
}
