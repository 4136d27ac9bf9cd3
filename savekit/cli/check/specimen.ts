import { Node, type NodeClass, type NodeDefinition, Project, SceneTree } from '../../../engine/index.ts';
import { internalsOf } from '../../manager-internals.ts';
import { SaveManager } from '../../save-manager.ts';
import type { Snapshot } from '../../snapshot/snapshot.ts';
import { memoryStorage } from '../../storage/memory-storage.ts';
import { BASES, type ClassRecord, type FieldRecord, type Release, type SceneRecord } from './release.ts';
import { valueOf } from './samples.ts';

/** The global that holds an object of each class that is not a node's. */
export const OBJECTS = '(objects)';

function valuesOf(fields: Record<string, FieldRecord>): Record<string, unknown> {
  return Object.fromEntries(Object.entries(fields).map(([key, field]) => [key, valueOf(field.default)]));
}

function classFrom({ base, fields }: ClassRecord): new () => object {
  const Base: new () => object = base === 'object' ? class {} : BASES[base];
  return class extends Base {
    constructor() {
      super();
      Object.assign(this, valuesOf(fields));
    }
  };
}

function sceneFrom(project: Project, record: SceneRecord, group: string): NodeDefinition {
  const definitionOf = (
    node: Omit<SceneRecord, 'placed'> & { id?: string; scene?: string | undefined },
  ): NodeDefinition & { children: NodeDefinition[] } => ({
    name: node.name,
    id: node.id,
    ...(node.scene
      ? { scene: node.scene }
      : { type: project.classNamed(node.class)?.type as NodeClass | undefined }),
    groups: node.saved ? [group] : [],
    children: [],
  });
  const byId = new Map([['', definitionOf(record)]]);
  for (const placed of record.placed) {
    byId.set(placed.id, definitionOf(placed));
    byId.get(placed.parent)!.children.push(byId.get(placed.id)!);
  }
  return byId.get('')!;
}

/**
 * A save such as the release could have written: one of each class and of each scene, at their
 * defaults. What the real aliases and migrations make of it shows whether they cover a change.
 */
export function specimenOf(release: Release): Snapshot {
  const { group } = release;
  const project = new Project(release.project, { version: release.version });
  const tree = new SceneTree(project);
  const objects: object[] = [];
  const addSaved = (parent: Node, node: Node): void => parent.addChild(node).addToGroup(group);
  for (const [name, record] of Object.entries(release.classes)) {
    const type = classFrom(record);
    project.register(type, name, { also: Object.keys(record.fields), never: record.never ?? [] });
  }
  for (const [path, record] of Object.entries(release.scenes))
    project.defineScene(path, sceneFrom(project, record, group));

  const saves = new SaveManager(tree, { group, storage: memoryStorage() });
  for (const name of Object.keys(release.classes)) {
    const made = new (project.classNamed(name)!.type)();
    if (made instanceof Node) addSaved(tree.root, made);
    else objects.push(made);
  }
  // The saved child gives a row even to a scene that saves nothing, such as a level that is current.
  for (const path of Object.keys(release.scenes))
    addSaved(tree.root.addChild(project.instantiate(path)), new Node());
  Object.assign(saves.globals, valuesOf(release.globals), { [OBJECTS]: objects });
  return { ...internalsOf(saves).capture({}), migrations: release.migrations };
}
