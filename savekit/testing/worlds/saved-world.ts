import { prototypeOf } from '../../../base/built-ins.ts';
import type { Registry } from '../../../base/registry.ts';
import { Project } from '../../../engine/project.ts';
import { quote } from '../../errors.ts';
import { catalogueOf } from '../../model/catalogue.ts';
import { NODE_ACCESS } from '../../model/engine-fields.ts';
import { Catalogue } from '../../values/catalogue.ts';
import { MATH_TYPES_OF_THREE, mathTypeOf } from '../../model/math-types.ts';
import { isKitKey } from '../../values/kit.ts';
import { BY_CLASS, BY_HOLDER, FROZEN } from '../../snapshot/records.ts';
import { SYMBOL_CODEC } from '../../values/built-in-codecs.ts';
import {
  type KeptIdentity,
  SavedAsset,
  SavedCoded,
  SavedMethod,
  SavedObject,
} from '../../values/stand-ins.ts';
import { SavedNode, SavedPart, SavedPath, Thawed } from '../../patches/thaw.ts';
import { groupBy } from '../../snapshot/group-by.ts';
import { SHARED_STATE } from '../../snapshot/records-index.ts';
import type { Snapshot } from '../../snapshot/snapshot.ts';
import { lineageOf } from './lineage.ts';
import {
  commonLook,
  type Fields,
  fieldsLook,
  type Look,
  withTraits,
  type World,
  WorldNode,
} from './world.ts';

/** A field that is omitted from the node of a scene. Only the game knows whether that scene sets it. */
export class Unchanged {
  readonly classDefault: unknown;

  constructor(classDefault: unknown) {
    this.classDefault = classDefault;
  }
}

/** What a save holds, apart from ids and from how it is stored. Without a project it needs none of the game. */
export class SavedWorld implements World {
  readonly tops: WorldNode[] = [];
  readonly nodes: WorldNode[] = [];
  readonly globals: Fields;
  readonly entries: Fields;
  readonly shared: Fields;
  readonly tree: Fields;
  readonly #classes: Registry;
  readonly #project: Project;
  readonly #bySource = new Map<SavedNode, WorldNode>();
  /** By `held` row: what it marks the place of. */
  readonly #held = new Map<SavedNode, unknown>();
  readonly #sharedMath = new Set<unknown>();
  readonly #identities = new Map<object, readonly KeptIdentity[]>();
  readonly #lineages = new Map<string, string[]>();

  constructor(snapshot: Snapshot, classes: Registry = new Project('unknown')) {
    const project = classes instanceof Project ? classes : new Project('unknown');
    const catalogue =
      classes === project ? catalogueOf(project) : new Catalogue(classes, MATH_TYPES_OF_THREE, NODE_ACCESS);
    const rootPath = snapshot.scope === 'world' ? '/root' : '.';
    const main = new Thawed(snapshot.records, catalogue, rootPath, []);
    const byKey = groupBy(snapshot.levels, ({ key }) => key);
    const isKeyShared = (key: string): boolean => byKey.get(key)!.length > 1;
    const levels = snapshot.levels
      .map(({ key, within, records }, i) => {
        // Chunks of two levels can have one key.
        const path = within && isKeyShared(key) ? `${within}/${key}` : key;
        return new Thawed(records, catalogue, path, main.loose[i + 1] as unknown[]);
      })
      .sort((a, b) => (a.nodes[0]!.path < b.nodes[0]!.path ? -1 : 1));
    this.#project = project;
    this.#classes = classes;
    this.entries = main.entries;
    const [globals = {}, shared] = [0, main.index.entriesAt + SHARED_STATE].map(
      (at) => main.loose[at] as Fields | undefined,
    );
    this.globals = globals;
    this.shared = shared ?? {};
    this.tree = { ...snapshot.tree, currentScene: main.nodes[snapshot.currentScene] ?? null };

    const children = groupBy(
      [main, ...levels].flatMap(({ nodes }) => nodes),
      (node) => node.parent,
    );
    for (const { objects, nodes, links, identities } of [main, ...levels]) {
      for (const [object, list] of identities) this.#identities.set(object, list);
      for (const node of nodes) if (node.link >= 0) this.#held.set(node, links[node.link]);
      for (const object of objects) if (object && mathTypeOf(object)) this.#sharedMath.add(object);
    }
    for (const { nodes } of [main, ...levels]) this.#addBranch(nodes[0]!, nodes[0]!.path, children);
    // These wait for a level that has been forgotten.
    const strays = children.get(null)!.filter((node) => node.row > 0 && !this.#bySource.has(node));
    for (const node of strays.sort((a, b) => Number(a.path > b.path) - Number(a.path < b.path)))
      this.#addBranch(node, node.path, children);
  }

  resolve(value: object): unknown {
    return value instanceof SavedNode ? (this.#bySource.get(value) ?? null) : value;
  }

  hasIdentity(value: object): boolean {
    if (mathTypeOf(value)) return this.#sharedMath.has(value);
    return !(
      value instanceof SavedAsset ||
      value instanceof SavedMethod ||
      (value instanceof SavedCoded && value.type === SYMBOL_CODEC) ||
      value instanceof SavedPath ||
      value instanceof SavedPart ||
      value instanceof Unchanged
    );
  }

  typesOf(value: object): readonly string[] | undefined {
    return value instanceof SavedObject || value instanceof SavedCoded
      ? this.#lineage(value.type)
      : undefined;
  }

  look(value: object): Look {
    const identities = (value instanceof SavedObject && value.identities) || this.#identities.get(value);
    const look = this.#contentLook(value);
    if (!identities && !(value instanceof SavedObject && value.ongoing)) return look;
    const constant = identities?.find(([how]) => how === BY_CLASS);
    return withTraits(look, {
      ' (ongoing)': value instanceof SavedObject ? value.ongoing : undefined,
      ' (frozen)': identities?.some(([how]) => how === FROZEN) || undefined,
      ' (closure)': identities?.find(([how, , key]) => how === BY_HOLDER && isKitKey(key))?.[2],
      ' (constant)': constant && `${String(constant[1])}.${String(constant[2])}`,
    });
  }

  #contentLook(value: object): Look {
    if (value instanceof SavedNode) return this.#nodeLook(value);
    if (value instanceof SavedObject) {
      const traits = { '.saveToDict()': value.dict };
      return { ...fieldsLook(value.type, value.props), types: this.#lineage(value.type), traits };
    }
    if (value instanceof Unchanged)
      return { label: 'unchanged from its scene', traits: { ' (class default)': value.classDefault } };
    if (value instanceof SavedPath)
      return { label: `the unsaved node ${quote(value.path)}`, traits: { ' (path)': value.path } };
    if (value instanceof SavedPart)
      return { label: `a node's own ${value.key}`, traits: { ' (node)': value.node } };
    if (prototypeOf(value) === ArrayBuffer.prototype) return { label: 'buffer' };
    const look = commonLook(value)!;
    // Typed arrays can be views of one buffer.
    return ArrayBuffer.isView(value)
      ? { ...look, traits: { '.buffer': value.buffer, '.byteOffset': value.byteOffset } }
      : look;
  }

  #nodeLook(node: SavedNode): Look {
    const { role, scene, home, groups } = node.kind;
    let { props } = node;
    if (role === 'saved' && (home || scene) && !this.#project.hasScene(home || scene)) {
      const omitted = [...node.unchanged];
      props = { ...props, ...Object.fromEntries(omitted.map((key) => [key, new Unchanged(props[key])])) };
    }
    return {
      label: 'node',
      types: this.#lineage(node.type),
      traits: {
        ' (class)': node.type,
        ' (saved)': role === 'saved',
        ' (scene)': scene,
        ' (placed as)': home && `${node.placedId} in ${home}`,
        ' (groups)':
          groups?.map((group) => group.replace(/[,%]/g, encodeURIComponent)).join(', ') ?? '(its usual ones)',
        '.saveToDict()': node.dict,
      },
      keys: Object.keys(props),
      values: Object.values(props),
    };
  }

  #addBranch(top: SavedNode, path: string, children: ReadonlyMap<SavedNode | null, SavedNode[]>): void {
    const stack: [SavedNode, WorldNode | string][] = [[top, path]];
    for (let next = stack.pop(); next; next = stack.pop()) {
      const source = this.#occupantOf(next[0]);
      if (!source) continue;
      const node = new WorldNode(
        source,
        this.#nameOf(source),
        next[1],
        this.#lineage(source.type),
        source.kind.role === 'saved',
      );
      node.id = source.id;
      this.#bySource.set(source, node);
      this.nodes.push(node);
      if (!node.parent) this.tops.push(node);
      for (const child of children.get(source)?.toReversed() ?? []) stack.push([child, node]);
    }
  }

  /** A node that the world refers to is stored with the world, and its level only marks the place. */
  #occupantOf(node: SavedNode): SavedNode | undefined {
    if (node.kind.role !== 'held') return node;
    const held = this.#held.get(node);
    return held instanceof SavedNode && !held.parent && !this.#bySource.has(held) ? held : undefined;
  }

  #nameOf(node: SavedNode): string {
    const { home } = node.kind;
    return (
      node.name ||
      (this.#project.hasScene(home) && this.#project.sceneAt(home).byId.get(node.placedId!)?.name) ||
      node.placedId!.split('/').pop()!
    );
  }

  #lineage(name: string): string[] {
    let names = this.#lineages.get(name);
    if (!names) {
      const info = this.#classes.classNamed(name);
      this.#lineages.set(name, (names = info ? lineageOf(this.#classes, info.type.prototype) : [name]));
    }
    return names;
  }
}
