import { binaryFormat, memoryStorage, SaveManager, type SaveManagerOptions } from 'savekit';
import { type Node, Node3D, Project, SceneTree } from 'savekit/engine';

export class Rock extends Node3D {
  health = 100;
  target: Node | null = null;
}

export class Chunk extends Rock {
  _isDirty = true;

  branchNeedsSave(): boolean {
    return this._isDirty;
  }
  afterSave(): void {
    this._isDirty = false;
  }
}

/** The scene `res://field` places so many rocks. */
export function newGame(fieldSize = 0, options?: SaveManagerOptions): SaveManager<any> {
  const project = new Project('changes');
  project.register(Rock, 'Rock');
  project.register(Chunk, 'Chunk');
  const children = Array.from({ length: fieldSize }, (_, i) => ({
    name: `Rock${i}`,
    type: Rock,
    groups: ['saveable'],
  }));
  project.defineScene('res://field', { name: 'Field', type: Rock, children });
  const tree = new SceneTree(project, { seed: 1 });
  return new SaveManager(tree, { storage: memoryStorage(), format: binaryFormat(), ...options });
}

export function scatter<T extends Rock>(rock: T): T {
  const { random } = rock.getTree();
  rock.position.set(random.next(), random.next(), random.next());
  rock.health = Math.floor(random.next() * 100);
  return rock;
}

export function spawn<T extends Rock>(parent: Node, rock: T): T {
  rock.addToGroup('saveable');
  return scatter(parent.addChild(rock));
}

/** Adds chunks that have so many nodes each, one of which refers to `hero`. */
export function addChunks({ tree }: SaveManager, count: number, size: number, hero: Node): Chunk[] {
  return Array.from({ length: count }, () => {
    const chunk = spawn(tree.root, new Chunk());
    for (let i = 1; i < size; i++) spawn(chunk, new Rock()).target = i === 1 ? hero : null;
    return chunk;
  });
}
