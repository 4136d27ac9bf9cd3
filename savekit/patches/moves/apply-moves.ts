import { birthUnder } from '../../../engine/names.ts';
import { nameAtBirth } from '../../../engine/origin.ts';
import type { Project } from '../../../engine/project.ts';
import type { Scene, Template } from '../../../engine/scene.ts';
import { catalogueOf, sceneAt } from '../../model/catalogue.ts';
import { SceneTables } from '../../model/scene-tables.ts';
import { RecordsWriter, splitName } from '../../snapshot/records-writer.ts';
import { type Kind, outlineOf, type Records } from '../../snapshot/records.ts';
import { type Level, MOVED_HERE, type Snapshot } from '../../snapshot/snapshot.ts';
import { verifyLevel } from '../../snapshot/verify.ts';
import { freeze } from '../freeze.ts';
import { type SavedNode, Thawed } from '../thaw.ts';
import type { Moves } from './declared-moves.ts';
import { Relinker } from './relink.ts';
import { noteDestroyed, SavedTree } from './saved-tree.ts';

/** Where a node stood in one level means nothing in another. */
const PLACE_FIELDS = ['position', 'rotation', 'quaternion'];

function scenesIn(records: Records): string[] {
  const { kinds, tables, listedScenes } = outlineOf(records);
  return [
    ...kinds.flatMap(({ scene, home }) => [scene, home]),
    ...tables.map(({ path }) => path),
    ...listedScenes,
  ];
}

/** Goes by the tables alone, so that a remembered level stays undecoded. */
function mayHaveMoved(records: Records, moves: Moves): boolean {
  return [...new Set(scenesIn(records))].some((scene) => {
    const ids = moves.get(scene);
    const listed = (ids && records.tables.find(({ path }) => path === scene)?.ids) ?? [];
    return ids && [listed, records.strings].some((texts) => texts.some((text) => ids.has(text)));
  });
}

/** Takes the rows of placed nodes to the scenes that place them now. */
export function applyMoves(snapshot: Snapshot, project: Project, moves: Moves): Snapshot {
  const isDue = [snapshot, ...snapshot.levels].some(({ records }) => mayHaveMoved(records, moves));
  return isDue ? new Mover(snapshot, project, moves).run() : snapshot;
}

class Mover {
  readonly #snapshot: Snapshot;
  readonly #project: Project;
  readonly #moves: Moves;
  readonly #tables: SceneTables;
  readonly #tree: SavedTree;
  /** Every level. Only those that the moves concern are thawed. */
  readonly #levels: { level: Level; thawed?: Thawed }[];
  /** By scene: its first instance. */
  readonly #instances = new Map<string, SavedNode>();
  /** By scene: the node that places an instance of it in another. */
  readonly #placers = new Map<Scene, Template>();
  /** The moved nodes that the save has in their new scenes, alive or destroyed. */
  readonly #settled = new Set<Template | null | undefined>();

  constructor(snapshot: Snapshot, project: Project, moves: Moves) {
    const catalogue = catalogueOf(project);
    const main = new Thawed(snapshot.records, catalogue, '/root', [], true);
    const tree = (this.#tree = new SavedTree(main, project, snapshot.nextId));
    this.#snapshot = snapshot;
    this.#project = project;
    this.#moves = moves;
    this.#tables = new SceneTables(catalogue, snapshot.group);
    for (const path of project.contents.scene.toReversed())
      for (const each of sceneAt(project, path)!.placed)
        if (each.instanceOf) this.#placers.set(each.instanceOf, each);
    const concerned = new Set(moves.keys());
    for (const { home } of [...moves.values()].flatMap((byId) => [...byId.values()]))
      for (let scene: Scene | undefined = home; scene; scene = this.#placers.get(scene)?.home)
        concerned.add(scene.path);
    this.#levels = snapshot.levels.map((level, i) => {
      const links = main.loose[i + 1] as unknown[];
      if (!scenesIn(level.records).some((scene) => concerned.has(scene))) return { level };
      verifyLevel(level.records);
      tree.add(new Thawed(level.records, catalogue, level.key, links, true));
      return { level, thawed: tree.levels.at(-1)! };
    });
  }

  run(): Snapshot {
    const tree = this.#tree;
    const relinker = new Relinker(tree);
    const nodes = tree.all.flatMap((thawed) => thawed.nodes).filter(({ kind }) => kind.role !== 'held');
    const marks = new Map(Array.from(tree.waiting, ([mark, top]) => [top, mark]));
    const current = tree.main.nodes[this.#snapshot.currentScene];
    for (const node of nodes) {
      if (node.scene && !this.#instances.has(node.scene)) this.#instances.set(node.scene, node);
      if (node.placedId) this.#settled.add(tree.templateOf(node));
      for (const id of node.destroyed?.ids ?? [])
        this.#settled.add(sceneAt(this.#project, node.scene)?.byId.get(id));
    }
    // A row's parent tells whether play has moved it, so all are judged before any changes.
    const found = nodes.flatMap((node) => {
      const template = this.#moves.get(node.kind.home)?.get(node.placedId!);
      const mark = marks.get(node);
      return template ? { node, mark, template, goes: this.#goesWithScene(mark ?? node, template) } : [];
    });
    const { size } = this.#settled;
    for (const { node, mark, template, goes } of found) this.#move(node, mark, template, goes);
    for (const instance of nodes) this.#moveDestroyed(instance);
    if (this.#settled.size === size) return this.#snapshot;
    relinker.relink();
    tree.finish();

    // The tables of the saving build have the nodes in their old scenes.
    const options = { substitutes: relinker.substitutes, tables: [] };
    const frozen = freeze(tree.main, tree.main.loose, options);
    return {
      ...this.#snapshot,
      nextId: tree.nextId,
      currentScene: frozen.rows.get(current!) ?? -1,
      records: frozen.records,
      levels: this.#levels.map(({ level, thawed }) =>
        thawed ? { ...level, records: freeze(thawed, [], options).records } : level,
      ),
    };
  }

  /** False if play has given it another parent, where it stays, or if its parent takes it along. */
  #goesWithScene(row: SavedNode, template: Template): boolean {
    const { above, origin, placedId, kind } = row;
    if (!above || this.#moves.get(above.kind.home)?.get(above.placedId!) === template.parent) return false;
    if (!origin) return true;
    const table = this.#tree.holderOf(row).records.tables.find(({ path }) => path === kind.home);
    const entry = table?.ids.indexOf(placedId!) ?? -1;
    const parentId =
      entry < 0 ? placedId!.split('/').slice(0, -1).join('/') : table!.ids[table!.parents[entry]!];
    return parentId
      ? above.kind.home === kind.home && above.placedId === parentId
      : above.scene === kind.home;
  }

  #move(node: SavedNode, mark: SavedNode | undefined, template: Template, goes: boolean): void {
    const tree = this.#tree;
    const instance = !this.#settled.has(template) && this.#instanceOf(template.home);
    // Without a place to go, as in a saved branch, it is left over.
    if (this.#settled.has(template) || (goes && !instance)) return;
    this.#settled.add(template);
    this.#forgetDestroyed(node.owner ?? this.#instances.get(node.kind.home), node.placedId!);
    // A waiting node is moved by the row that marks its place, unless an earlier move has ended its wait.
    const row = mark && tree.waiting.has(mark) ? mark : node;
    if (goes) for (const each of tree.branchOf(node).slice(1)) this.#leaveIfStaying(each, node);
    for (const each of new Set([node, row])) {
      const kind: Kind = { ...each.kind, home: template.home.path };
      Object.assign(each, { kind, placedId: template.id });
      if (!each.origin || !instance) continue;
      const birth = birthIn(template, tree.birthOf(instance));
      each.origin = {
        birth,
        arrival: 'built',
        maker: -1,
        name: tree.storyOf(instance) && `:${template.id}`,
        nthOfName: 0,
        nthOfClass: 0,
      };
      each.maker = instance;
    }
    row.owner = (row.above && instance) || null;
    if (!goes || !instance) return;
    for (const key of PLACE_FIELDS) if (this.#hasTransform(node)) delete node.props[key];
    [row.origin, row.maker] = [undefined, null];
    tree.takeOut(row);
    this.#place(row, template, instance);
  }

  #hasTransform({ kind: { layout } }: SavedNode): boolean {
    const plan = layout && this.#tables.catalogue.planNamed(layout.name);
    return !plan || plan.keys.slice(0, plan.engineCount).some((key) => PLACE_FIELDS.includes(key));
  }

  /** A child that the old scene still places stays there. */
  #leaveIfStaying(child: SavedNode, top: SavedNode): void {
    const template =
      !child.origin && child.owner && child.owner === top.owner && this.#tree.templateOf(child);
    if (
      !template ||
      child.kind.home !== top.kind.home ||
      this.#tree.templateOf(child.above!) === template.parent
    )
      return;
    this.#tree.takeOut(child);
    this.#place(child, template, child.owner!);
  }

  #moveDestroyed(old: SavedNode): void {
    const moves = this.#moves.get(old.scene);
    for (const id of (moves && old.destroyed?.ids) ?? []) {
      const template = moves!.get(id);
      // A list from version 1 also has the unsaved nodes, whatever became of them.
      const isGone = template && (old.destroyed!.isExact || this.#tables.holdsSaveable(template));
      const instance = isGone && !this.#settled.has(template) && this.#instanceOf(template.home);
      if (!instance) continue;
      this.#settled.add(template);
      this.#forgetDestroyed(old, id);
      noteDestroyed(instance, template.id);
    }
  }

  #forgetDestroyed(instance: SavedNode | undefined, id: string): void {
    const { ids, isExact = true } = instance?.destroyed ?? {};
    if (ids) instance!.destroyed = { ids: ids.filter((each) => each !== id), isExact };
  }

  /** Puts a row right under its instance. A load takes it on to a parent that lies deeper. */
  #place(row: SavedNode, template: Template, instance: SavedNode): void {
    const tree = this.#tree;
    const siblings = tree.childrenOf(instance);
    const comesLater = (sibling: SavedNode): boolean =>
      sibling.owner !== instance || (tree.templateOf(sibling)?.index ?? -1) > template.index;
    const position = template.parent!.parent
      ? siblings.length
      : [...siblings.map(comesLater), true].indexOf(true);
    const unsaved = template.parent!.parent
      ? []
      : template.parent!.children.filter(
          (each) => each.index < template.index && !this.#tables.holdsSaveable(each),
        );
    row.gap = Math.max(
      siblings.slice(0, position).reduce((rest, { gap }) => rest - gap, unsaved.length),
      0,
    );
    const next = siblings[position];
    if (next) next.gap = Math.max(next.gap - row.gap, 0);
    tree.put(row, instance, position);
  }

  /** The row of a scene's instance, which is added if the save lacks it. Null if the save cannot have one, or the player has destroyed it. */
  #instanceOf(scene: Scene): SavedNode | null {
    const known = this.#instances.get(scene.path);
    if (known) return known;
    const placer = this.#placers.get(scene);
    const outer = placer && this.#instanceOf(placer.home);
    if (placer ? !outer || outer.destroyed?.ids.includes(placer.id) : !this.#snapshot.tree) return null;
    const instance = outer ? this.#tree.unsavedRow(placer, outer) : this.#addUnvisited(scene);
    if (outer) this.#place(instance, placer, outer);
    this.#instances.set(scene.path, instance);
    return instance;
  }

  #addUnvisited({ path, root }: Scene): SavedNode {
    const tree = this.#tree;
    const { name } = root;
    const out = new RecordsWriter(() => undefined);
    const kind: Kind = {
      role: 'structure',
      layout: null,
      type: '',
      scene: path,
      home: '',
      groups: null,
      late: true,
    };
    out.startRow(out.slotOf(kind), tree.nextId++, -1, 0, splitName(name, { stem: '', number: -1 }));
    out.endRow();
    const birth = birthUnder(1, name, root);
    const firstName = nameAtBirth({ name, template: root });
    out.origin(0, { birth, arrival: 'added', maker: -1, name: firstName, nthOfName: 0, nthOfClass: 0 });
    const level: Level = { key: MOVED_HERE, within: path, leftAt: null, records: out.build() };
    const thawed = new Thawed(level.records, tree.main.catalogue, path, [], true);
    tree.main.loose.splice(this.#levels.push({ level, thawed }), 0, thawed.links);
    tree.add(thawed);
    return thawed.nodes[0]!;
  }
}

function birthIn(template: Template, ofInstance: number): number {
  return template.parent
    ? birthUnder(birthIn(template.parent, ofInstance), template.name, template)
    : ofInstance;
}
