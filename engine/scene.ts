import { fingerprint } from '../base/fingerprint.ts';
import { GroupSet } from './group-set.ts';
import { validName } from './names.ts';
import { Node, type NodeClass } from './node.ts';
import type { Project } from './project.ts';

/** One node of a scene. Give either `type` or `scene`; with neither it is a plain `Node`. */
export interface NodeDefinition {
  /** The default is the class's name. */
  name?: string;
  type?: NodeClass;
  /** Makes the node an instance of another scene, which the rest of this definition adds to. */
  scene?: string;
  /** Lists the node flat, as Godot's scene files do: the path of an earlier one in the same `children`, or `.`. */
  parent?: string;
  /** What saves know this node by. The default is its path in the scene. */
  id?: string;
  groups?: readonly string[];
  /** Values for its fields. A vector, quaternion or the like can be given as an array of numbers. */
  props?: Readonly<Record<string, unknown>>;
  children?: readonly NodeDefinition[];
}

/** A checked node definition, with whatever it takes from another scene merged in. */
export interface Template {
  /** The scene that lists it. */
  readonly home: Scene;
  /** `''` for the scene's root. */
  readonly id: string;
  /** Its position in `home.placed`, or -1 for the root. */
  readonly index: number;
  readonly parent: Template | null;
  /** The scene whose instance it is the root of. */
  readonly instanceOf: Scene | null;
  readonly name: string;
  /** The name that its id gives it, which a patch that renames it leaves alone. */
  readonly firstName: string;
  readonly type: NodeClass;
  readonly groups: GroupSet;
  readonly props: ReadonlyMap<string, unknown>;
  readonly children: Template[];
  /** What a save system has worked out about it. A level has too many for a map to be quick. */
  memo: object | null;
}

const DEFINITION_KEYS = ['name', 'type', 'scene', 'parent', 'id', 'groups', 'props', 'children'];

/** A scene's definition, checked and ready to be built. */
export class Scene {
  readonly path: string;
  readonly firstPath: string;
  /** A fingerprint of that. */
  readonly mark: number;
  readonly root: Template;
  /** Every node that the scene lists below its root, in tree order. */
  readonly placed: Template[] = [];
  readonly byId: Map<string, Template> = new Map();
  readonly #project: Project;
  /** Those of the root's children, after the ones of the scene that it extends. */
  readonly #childDefinitions: readonly NodeDefinition[];

  constructor(project: Project, path: string, definition: NodeDefinition) {
    this.#project = project;
    this.path = path;
    this.firstPath = [...project.formerNames.scene].find(([, now]) => now === path)?.[0] ?? path;
    this.mark = fingerprint(0, this.firstPath);
    const base = definition.scene === undefined ? null : project.sceneAt(definition.scene);
    this.#childDefinitions = [...(base ? base.#childDefinitions : []), ...(definition.children ?? [])];
    this.root = this.#compile(definition, null, '');
  }

  #compile(definition: NodeDefinition, parent: Template | null, parentPath: string): Template {
    const base = definition.scene === undefined ? null : this.#project.sceneAt(definition.scene);
    const type = definition.type ?? base?.root.type ?? Node;
    const isNodeClass = type === Node || type.prototype instanceof Node;
    const name = validName(
      definition.name ?? base?.root.name ?? this.#project.nodeNameFor(isNodeClass ? type : Node),
    );
    const path = parent ? parentPath + name : '';
    const refuse = (problem: string): never => {
      throw new Error(`The scene "${this.path}" is wrong at ${path ? `"${path}"` : 'its root'}: ${problem}`);
    };

    const stray = Object.keys(definition).find((key) => !DEFINITION_KEYS.includes(key));
    if (stray) refuse(`"${stray}" is not one of ${DEFINITION_KEYS.join(', ')}. Fields go in props.`);
    if (!isNodeClass) refuse('type must be a class that extends Node.');
    if (base && type !== base.root.type) refuse('give either type or scene.');
    if (name === '') refuse('a name cannot be empty.');
    if (!isListOfNames(definition.groups ?? [])) refuse('groups must be an array of names.');
    const id = parent ? (definition.id ?? path) : '';
    if (parent && (id === '' || this.byId.has(id)))
      refuse(`each node needs its own name and id, but "${id}" is taken.`);

    const props = new Map(base?.root.props);
    for (const [key, value] of Object.entries(definition.props ?? {})) {
      const spare = this.#project.spareOf(type) as Record<string, unknown>;
      if (key === 'name' || !isAssignable(spare, key)) {
        refuse(`${this.#project.nodeNameFor(type)} has no field "${key}" that can be set.`);
      }
      // Either way of giving the turn replaces the other.
      if (key === 'rotation' || key === 'quaternion')
        ['rotation', 'quaternion'].forEach((turn) => props.delete(turn));
      props.set(key, Array.isArray(value) ? fromNumbers(spare[key], value, key, refuse) : value);
    }

    const groups = GroupSet.of([...(base?.root.groups.names ?? []), ...(definition.groups ?? [])]);
    const index = parent ? this.placed.length : -1;
    const instanceOf = parent ? base : this;
    const template: Template = {
      home: this,
      id,
      index,
      parent,
      instanceOf,
      name,
      firstName: id === path ? name : id.slice(id.lastIndexOf('/') + 1),
      type,
      groups,
      props,
      children: [],
      memo: null,
    };
    if (parent) {
      this.placed.push(template);
      this.byId.set(id, template);
    }

    const names = new Set(parent ? base?.root.children.map((child) => child.name) : []);
    for (const each of nest(parent ? (definition.children ?? []) : this.#childDefinitions, refuse)) {
      const child = this.#compile(each, template, path && `${path}/`);
      if (names.has(child.name)) refuse(`two of its children are named "${child.name}".`);
      names.add(child.name);
      template.children.push(child);
    }
    return template;
  }
}

/** Moves the definitions that name a `parent` into its children. */
function nest(
  definitions: readonly NodeDefinition[],
  refuse: (problem: string) => never,
): readonly NodeDefinition[] {
  if (definitions.every((each) => each.parent === undefined)) return definitions;
  const top: NodeDefinition[] = [];
  const families = new Map([['.', top]]);
  for (const { parent = '.', ...definition } of definitions) {
    const children = [...(definition.children ?? [])];
    const family =
      families.get(parent) ??
      refuse(`the parent "${parent}" of "${definition.name}" is not listed before it.`);
    family.push({ ...definition, children });
    families.set(`${parent === '.' ? '' : `${parent}/`}${definition.name}`, children);
  }
  return top;
}

function isListOfNames(value: unknown): boolean {
  return Array.isArray(value) && value.every((name) => typeof name === 'string' && name !== '');
}

/** True of a field or a setter, but not of a method or a lone getter. */
function isAssignable(instance: object, key: string): boolean {
  for (let holder = instance; holder !== Object.prototype; holder = Object.getPrototypeOf(holder)) {
    const found = Object.getOwnPropertyDescriptor(holder, key);
    if (found) return found.set !== undefined || (holder === instance && found.writable === true);
  }
  return false;
}

interface ArrayLikeMath {
  clone(): { fromArray(numbers: unknown[]): unknown };
  toArray(): unknown[];
  fromArray: unknown;
}

/** Reads `[1, 0, 2]` as a value of the field's own math type, if it has one. */
function fromNumbers(
  current: unknown,
  value: unknown[],
  key: string,
  refuse: (problem: string) => never,
): unknown {
  const math = current as ArrayLikeMath | null | undefined;
  if (typeof math?.fromArray !== 'function') return value;
  const count = math.toArray().filter((part) => typeof part === 'number').length;
  if (value.filter((part) => typeof part === 'number').length !== count)
    refuse(`${key} needs ${count} numbers.`);
  return math.clone().fromArray(value);
}
