import type { ClassInfo } from './class-info.ts';
import type { Registry } from './registry.ts';
import { picksFunction } from './tables.ts';

/** What savekit or the language calls by name. */
const HOOKS: ReadonlySet<string> = new Set([
  'constructor',
  'then',
  'beforeSave',
  'afterSave',
  'beforeLoad',
  'afterLoad',
  'afterReturn',
  'saveToDict',
  'loadFromDict',
  'needsSave',
  'branchNeedsSave',
]);

/** Whether a file may never name this member, whatever the class. */
export function isReserved(name: string): boolean {
  return name[0] === '_' || name[0] === '#' || HOOKS.has(name);
}

/** The function that an object has or inherits under a name. No getter runs. */
export function methodAt(holder: object, name: string): Function | undefined {
  for (let each: object | null = holder; each; each = Object.getPrototypeOf(each)) {
    const found = Object.getOwnPropertyDescriptor(each, name);
    if (found) return typeof found.value === 'function' ? found.value : undefined;
  }
  return undefined;
}

/**
 * The methods of one class that a save may name. A file must not choose freely what runs, so these are the
 * ones that the game's own classes declare, down to the first class that has a `methods` list, and the listed ones.
 */
export class Methods {
  /** For each name, whether a `methods` list has it. */
  readonly names: ReadonlyMap<string, boolean>;
  readonly #renamed = new Map<string, string>();
  readonly #className: string;

  constructor(project: Registry, type: Function) {
    const prototypes: object[] = [];
    const lineage: ClassInfo[] = [];
    for (let each = type; each?.prototype; each = Object.getPrototypeOf(each)) {
      const info = project.classOf(each);
      if (info) lineage.push(info);
      if (lineage.length > 0) prototypes.push(each.prototype);
    }
    // A base above the last registered class may be a library's.
    prototypes.length = prototypes.indexOf(lineage.at(-1)?.type.prototype) + 1;
    const lister = lineage.find(({ options }) => options.methods);
    const names = new Map<string, boolean>();
    const [own] = lineage;
    for (const holder of own && own !== lister ? [own.spare, ...prototypes] : []) {
      for (const name of Object.getOwnPropertyNames(holder))
        if (!isReserved(name) && !(lister && name in lister.spare) && isDeclared(own!.spare, name, project))
          names.set(name, false);
    }
    for (const { options } of lineage.reverse()) {
      for (const name of options.methods ?? []) names.set(name, true);
      for (const [old, name] of Object.entries(options.renamed ?? {})) this.#renamed.set(old, name);
    }
    this.names = names;
    this.#className = own?.name ?? type.name;
  }

  /** A save that may come from another player `needsListing`: it can name only listed methods. */
  allows(name: string, needsListing: boolean): boolean {
    return needsListing ? this.names.get(name) === true : this.names.has(name);
  }

  /** The name that a method in an older save has now. */
  presentName(name: string): string {
    return this.#renamed.get(name) ?? name;
  }

  /** For a name that `allows` refuses: why, and what to do about it. */
  whyNot(name: string): string {
    if (isReserved(name))
      return `A save cannot name a hook or a method that starts with _. Give "${name}" another name.`;
    const reason = this.names.has(name) ? 'A branch can name only listed methods' : 'A save may not name it';
    return `${reason}. Add "${name}" to the methods option where ${this.#className} is registered.`;
  }
}

/** True of a method, and of a field that declares an arrow function. False of a field that holds one of those, an asset or a class. */
function isDeclared(spare: object, name: string, project: Registry): boolean {
  const method = methodAt(spare, name);
  if (!method || !Object.hasOwn(spare, name) || methodAt(Object.getPrototypeOf(spare), name)) return !!method;
  return (
    !picksFunction(spare, name, project) &&
    !isInherited(spare, method) &&
    !project.pathOfAsset(method) &&
    !project.classOf(method)
  );
}

function isInherited(instance: object, method: Function): boolean {
  for (let each = Object.getPrototypeOf(instance); each; each = Object.getPrototypeOf(each))
    if (Object.values(Object.getOwnPropertyDescriptors(each)).some(({ value }) => value === method))
      return true;
  return false;
}

const known = new WeakMap<Registry, { revision: number; byType: Map<Function, Methods> }>();

export function methodsOf(project: Registry, type: Function): Methods {
  let cache = known.get(project);
  if (cache?.revision !== project.revision)
    known.set(project, (cache = { revision: project.revision, byType: new Map() }));
  let methods = cache.byType.get(type);
  if (!methods) cache.byType.set(type, (methods = new Methods(project, type)));
  return methods;
}
