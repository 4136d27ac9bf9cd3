import { Node, Project, SceneTree } from '../../engine/index.ts';
import { memoryStorage, SaveManager } from '../../savekit/index.ts';

class Player extends Node {
  gold = 0;
  cargo = '';
}

export type GameOptions = ConstructorParameters<typeof SaveManager>[1];

/** A game whose whole progress is one number. It runs in Node and in a browser. */
export function makeGame(options: GameOptions = {}) {
  const project = new Project('slots-test', { version: '1.2' });
  project.register(Player, 'Player');
  project.defineScene('res://level', { type: Node });
  project.defineScene('res://title', { type: Node }, { menu: true });
  const tree = new SceneTree(project);
  const player = tree.root.addChild(new Player());
  player.addToGroup('saveable');
  const saves = new SaveManager(tree, { storage: memoryStorage(), ...options });
  type Name = Parameters<typeof saves.saveGame>[0];

  return {
    tree,
    player,
    saves,
    slots: saves.slots,
    storage: saves.storage,
    save(name: Name, gold: number, how?: Parameters<typeof saves.saveGame>[1]) {
      player.gold = gold;
      return saves.saveGame(name, how);
    },
    /** Adds gold to a slot one piece at a time, against rivals, and counts the conflicts. */
    async earn(name: Name, pieces: number) {
      let conflicts = 0;
      for (let earned = 0; earned < pieces;) {
        await saves.loadGame(name);
        player.gold++;
        try {
          await saves.saveGame(name);
          earned++;
        } catch (error) {
          if (error.code !== 'conflict') throw error;
          conflicts++;
        }
      }
      return conflicts;
    },
    /** The gold in a slot, as another run of the game would find it, or the code of its failure. */
    async goldIn(name: Name, backup?: boolean | string): Promise<number | string> {
      const fresh = makeGame({ ...options, storage: saves.storage });
      return fresh.saves.loadGame(name, { backup }).then(
        () => fresh.player.gold,
        (error) => error.code,
      );
    },
  };
}

export type Game = ReturnType<typeof makeGame>;

/** The gold in each backup of a slot, newest first. */
export async function goldInBackups(game: Game, name: string | string[]) {
  return Promise.all((await game.slots.backups(name)).map(({ id }) => game.goldIn(name, id)));
}

/** Changes a slot's stored bytes behind the manager's back. By default it cuts them short. */
export async function damage(
  { storage }: Game,
  name: string | string[],
  change = (bytes: Uint8Array) => bytes.subarray(0, -20),
) {
  const { key, bytes, revision } = (await storage.read(['saves', name].flat()))!;
  const damaged = change(bytes);
  await storage.write(key, damaged, { extension: '.json', replaces: revision });
  return damaged;
}

/** Holds up a storage's reads until the result is called. */
export function delayReads({ storage }: Game) {
  const read = storage.read.bind(storage);
  let release!: () => void;
  const released = new Promise<void>((resolve) => (release = resolve));
  storage.read = (...args) => released.then(() => read(...args));
  return release;
}
