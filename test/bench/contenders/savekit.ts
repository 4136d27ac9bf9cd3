import * as savekit from 'savekit';
import {
  type Node,
  Node3D,
  type NodeClass,
  type NodeDefinition,
  Project,
  SceneTree,
  Signal,
} from 'savekit/engine';
import type { Fields, Item, NodeSpec, Workload } from '../workloads/workload.ts';
import type { Contender, Origin, Stage } from './contender.ts';

const LEVEL = 'res://level';
const SLOT = 'Benchmark';
const groups = ['saveable'];

class Inventory extends savekit.SaveKitResource {
  items: Item[] = [];
}

type Classes = Record<string, NodeClass<Node3D>>;

function levelDefinition(specs: NodeSpec[], classes: Classes): NodeDefinition {
  const top: NodeDefinition[] = [];
  const families: NodeDefinition[][] = [];
  for (const { kind, name, parent, position, fields } of specs) {
    const children: NodeDefinition[] = [];
    families.push(children);
    const props = { position, ...fields };
    (families[parent] ?? top).push({ name, type: classes[kind], groups, props, children });
  }
  return { name: 'Level', type: Node3D, children: top };
}

/** Slots go to files in `slotFolder`, or without one to the platform's default storage. */
export function savekitContender(
  workload: Workload,
  formatName: 'binary' | 'json',
  slotFolder: string | undefined,
): Contender {
  const classes = workload.classes(Node3D, Signal) as Classes;
  const project = new Project('savekit-benchmark');
  project.register(Inventory, 'Inventory');
  for (const [kind, type] of Object.entries({ ...workload.components, ...classes }))
    project.register(type, kind);
  for (const [path, kind] of Object.entries(workload.scenes ?? {}))
    project.defineScene(path, { type: classes[kind], groups });
  const level =
    workload.level ?? workload.nodes.flatMap((node) => (node.isPlaced ? { ...node, fields: {} } : []));
  if (level.length > 0) project.defineScene(LEVEL, levelDefinition(level, classes));

  const format = formatName === 'binary' ? savekit.binaryFormat() : savekit.jsonFormat();
  const storage = slotFolder === undefined ? undefined : savekit.fileStorage(slotFolder);

  function newStage(): Stage<Node3D> {
    const tree = new SceneTree(project, { seed: 1 });
    const saves = new savekit.SaveManager(tree, { format, storage });
    const orRoot = (node: Node | null) => node ?? tree.currentScene ?? tree.root;

    async function compressed<T>(action: () => Promise<T>): Promise<T> {
      saves.format = savekit.gzip(format);
      const result = await action();
      saves.format = format;
      return result;
    }

    return {
      saves,
      openLevel() {
        tree.changeScene(LEVEL);
        tree.step(0);
      },
      placed: (parent, name) => orRoot(parent).getNode<Node3D>(name),
      spawn(parent, { kind, scene }, name) {
        const node = scene ? project.instantiate<Node3D>(scene) : new classes[kind]!();
        node.name = name;
        node.addToGroup('saveable');
        return orRoot(parent).addChild(node);
      },
      remove: (node) => node.free(),
      childrenOf: (parent) => orRoot(parent).getChildren<Node3D>(),
      originOf(node): Origin {
        const kind = node.isInGroup('saveable') ? node.constructor.name : 'not saveable';
        return { kind, scene: node.sceneFilePath || undefined };
      },
      fieldsOf: (node) => node as unknown as Fields,
      endFrame: () => tree.step(1 / 60),
      save: () => saves.saveSceneTreeInMemory(),
      load: (bytes) => void saves.loadSceneTreeFromMemory(bytes),
      saveGame: async () => (await compressed(() => saves.saveGame(SLOT))).size,
      loadGame: () => compressed(() => saves.loadGame(SLOT)),
    };
  }

  return { newStage, newInventory: (items) => Object.assign(new Inventory(), { items }) };
}
