import type { Scene, Template } from '../../engine/scene.ts';
import type { Kind, SceneTable } from '../snapshot/records.ts';
import { Listing } from '../snapshot/value-output.ts';
import { type ProjectCatalogue, sceneAt } from './catalogue.ts';

/** What the scenes of one build say about one save group. */
export class SceneTables {
  readonly catalogue: ProjectCatalogue;
  readonly #group: string;
  readonly #tables = new Map<string, SceneTable | undefined>();
  /** By scene, and then by template: 1 if it holds a saveable node. */
  readonly #marks = new Map<Scene, Uint8Array>();

  constructor(catalogue: ProjectCatalogue, group: string) {
    this.catalogue = catalogue;
    this.#group = group;
  }

  /** Whether a template, or anything in it, starts in the group. Its node then always has a row. */
  holdsSaveable(template: Template): boolean {
    return this.#marksOf(template.home)[template.index + 1] === 1;
  }

  /** Undefined for a scene that places nothing saveable, or that this build lacks. */
  readonly tableOf = (path: string): SceneTable | undefined => {
    const scene = this.#tables.has(path) ? undefined : sceneAt(this.catalogue.project, path);
    if (scene) this.#tables.set(path, this.#makeTable(scene));
    return this.#tables.get(path);
  };

  #marksOf(scene: Scene): Uint8Array {
    let marks = this.#marks.get(scene);
    if (marks) return marks;
    marks = new Uint8Array(scene.placed.length + 1);
    for (const { index, parent, groups, instanceOf } of [...scene.placed.toReversed(), scene.root]) {
      if (groups.has(this.#group) || (parent && instanceOf && this.holdsSaveable(instanceOf.root)))
        marks[index + 1] = 1;
      if (parent && marks[index + 1]) marks[parent.index + 1] = 1;
    }
    this.#marks.set(scene, marks);
    return marks;
  }

  #makeTable(scene: Scene): SceneTable | undefined {
    const listed = scene.placed.filter((template) => this.holdsSaveable(template));
    if (listed.length === 0) return undefined;
    const entries = new Map(listed.map((template, entry) => [template, entry]));
    const gaps = new Int32Array(listed.length);
    for (const { children, parent, instanceOf } of [scene.root, ...listed]) {
      let gap = 0;
      for (const child of [...((parent && instanceOf?.root.children) || []), ...children]) {
        if (entries.has(child)) gaps[entries.get(child)!] = gap;
        gap = this.holdsSaveable(child) ? 0 : gap + 1;
      }
    }
    const kinds = new Listing<Kind>();
    const kindIndexes = Int32Array.from(listed, ({ groups, type, instanceOf }) => {
      const layout = (groups.has(this.#group) && this.catalogue.planOf(type)?.layout) || null;
      const kind: Kind = {
        role: layout ? 'saved' : 'structure',
        layout,
        type: '',
        scene: instanceOf?.path ?? '',
        home: scene.path,
        groups: null,
        late: false,
      };
      return kinds.positionOf(kind, `${layout?.name ?? ''}\n${kind.scene}`);
    });
    const parents = Int32Array.from(listed, ({ parent }) => entries.get(parent!) ?? -1);
    return {
      path: scene.path,
      kinds: kinds.items,
      ids: listed.map(({ id }) => id),
      parents,
      kindIndexes,
      gaps,
    };
  }
}
