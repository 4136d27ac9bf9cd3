import { Node, type NodeClass, type NodeDefinition, Project, SceneTree } from '../../../engine/index.ts';
import { internalsOf } from '../../manager-internals.ts';
import { SaveManager } from '../../save-manager.ts';
import type { Snapshot } from '../../snapshot/snapshot.ts';
import { memoryStorage } from '../../storage/memory-storage.ts';
import { SavedAsset } from '../../values/stand-ins.ts';
import { BASES, type ClassRecord, type FieldRecord, type Release, type SceneRecord } from './release.ts';
import { type Sample, valueOf } from './samples.ts';

/** The global that holds an object of each class that is not a node's. */
const OBJECTS = '(objects)';
/** The global that holds each asset, under its path. */
export const ASSETS = '(assets)';

type Values = (fields: Record<string, FieldRecord>) => Record<string, unknown>;

function classFrom({ base, fields }: ClassRecord, valuesOf: Values): new () => object {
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
 * Saves such as the release could have written, each with one of every class, scene and asset. The first has the defaults,
 * and the others the examples. What the real aliases and migrations make of them shows whether they cover a change.
 */
export function specimensOf(release: Release): Snapshot[] {
  const fields = [release.globals, ...Object.values(release.classes).map((record) => record.fields)].flatMap(
    Object.values<FieldRecord>,
  );
  const most = fields.reduce((count, { examples = [] }) => Math.max(count, examples.length), 0);
  return Array.from({ length: most + 1 }, (_, i) =>
    specimenOf(release, (field) =>
      i > 0 && field.examples?.length ? field.examples[(i - 1) % field.examples.length]! : field.default,
    ),
  );
}

function specimenOf(release: Release, pick: (field: FieldRecord) => Sample): Snapshot {
  const { group } = release;
  const project = new Project(release.project, { version: release.version });
  const tree = new SceneTree(project);
  const anyNode = new Node();
  tree.root.addChild(anyNode).addToGroup(group);
  const valuesOf: Values = (fields) =>
    Object.fromEntries(Object.entries(fields).map(([key, field]) => [key, valueOf(pick(field), anyNode)]));
  const objects: object[] = [];
  const addSaved = (parent: Node, node: Node): void => parent.addChild(node).addToGroup(group);
  for (const [name, record] of Object.entries(release.classes)) {
    const type = classFrom(record, valuesOf);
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
  const assets = new Map(
    [...release.assets, ...release.formerly.asset].map((path) => [path, new SavedAsset(path)]),
  );
  Object.assign(saves.globals, valuesOf(release.globals), { [OBJECTS]: objects, [ASSETS]: assets });
  return { ...internalsOf(saves).front.capture({}), migrations: release.migrations };
}
