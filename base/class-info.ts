import { ownLineage } from './class-source.ts';
import { describeError } from './failures.ts';
import { isReserved, methodAt } from './methods.ts';
import { ENGINE_FIELDS, engineFieldsOf, isNode } from './protocol.ts';
import { tearDownBuiltBy } from './spare-teardown.ts';

export type Class<T extends object = object> = new (...args: never[]) => T;

type DataKey<T> = { [K in keyof T]: T[K] extends (...args: never[]) => unknown ? never : K }[keyof T] &
  string;

/** Completes to the public fields, and also takes the name of a `private` one. */
export type FieldName<T> = DataKey<T> | (string & {});

/** Completes to the public methods, and also takes the name of a `private` one. */
export type MethodName<T> = (Exclude<keyof T, DataKey<T>> & string) | (string & {});

/** Reads and writes state that no field shows. */
export interface Accessor<T = any> {
  get(object: T): unknown;
  set(object: T, value: any): unknown;
  /** @internal It is set once, when all else is loaded, and what it gives belongs to no entry's start. */
  isLate?: boolean;
  /** @internal It gives a math value that the object never replaces, and that others may hold too. */
  isFixed?: boolean;
}

/** The engine checks the names in these options, and otherwise stores them unread. */
export interface RegisterOptions<T = object> {
  /** Makes an instance from its saved fields, for a constructor that needs arguments. The load then sets all the fields. */
  create?: (saved: T & Record<string, any>) => T;
  /** Saves these too, under their keys. It is for `#private` state. */
  accessors?: Readonly<Record<string, Accessor<T>>>;
  /** Undoes what the constructor did to the rest of the game, for an instance that a load drops. */
  dispose?(this: void, object: T): unknown;
  /** Of the fields that this class adds, save just these. */
  only?: readonly FieldName<T>[];
  /** Neither write nor read these fields. */
  never?: readonly FieldName<T>[];
  /** Save these too: `_` fields, or ones that a base class leaves out. */
  also?: readonly FieldName<T>[];
  /** Saves round these numbers, vectors and the like to a multiple of the given step. */
  precision?: { readonly [Field in FieldName<T>]?: number };
  /** The only methods that a save may name. A branch can name no others. */
  methods?: readonly MethodName<T>[];
  /** Names that the class had in earlier releases. */
  formerly?: readonly string[];
  /** From the names that fields, signals and methods had in earlier releases to their present ones. */
  renamed?: Readonly<Record<string, FieldName<T>>>;
}

const NAME_LISTS = ['only', 'never', 'also'] as const;
const OPTIONS: readonly string[] = [
  ...NAME_LISTS,
  'create',
  'accessors',
  'dispose',
  'precision',
  'methods',
  'formerly',
  'renamed',
];

const ERROR_FIELDS = ['message', 'stack', 'cause'];

/** The getter and setter pairs that a game's classes declare, from the base class down. */
export function accessorsOf(instance: object): string[] {
  const isGames = (holder: object | null): boolean =>
    holder !== null && holder !== Object.prototype && !Object.hasOwn(holder, ENGINE_FIELDS);
  const seen = new Set<string>();
  let pairs: string[] = [];
  for (let holder = instance; isGames(holder); holder = Object.getPrototypeOf(holder)) {
    const found = Object.entries(Object.getOwnPropertyDescriptors(holder)).filter(([key]) => !seen.has(key));
    for (const [key] of found) seen.add(key);
    pairs = [
      ...found.filter(([, field]) => field.get !== undefined && field.set !== undefined).map(([key]) => key),
      ...pairs,
    ];
  }
  // An error's own fields are not enumerable, and a new one may lack them.
  return instance instanceof Error
    ? [...ERROR_FIELDS.filter((key) => !pairs.includes(key)), ...pairs]
    : pairs;
}

export function fieldsOf(instance: object): string[] {
  return [...engineFieldsOf(instance), ...Object.keys(instance), ...accessorsOf(instance)];
}

/** What a class needs of its project. */
interface ClassHost {
  readonly hasTeardowns: boolean;
  classOf(type: unknown): ClassInfo | undefined;
  lineageOf(type: Function): ClassInfo[];
  readonly sceneGraph: { isolate<T>(build: () => T): T } | undefined;
}

/** A class as a project knows it. */
export class ClassInfo {
  readonly type: Class;
  readonly name: string;
  readonly options: RegisterOptions;
  /** Whether its constructor, or that of a base, has a parameter. */
  readonly takesArguments: boolean;
  /** Whether it is one of the engine's classes that are not nodes. Their names start with `engine.`. */
  readonly isEngines: boolean;
  /** Whether any instance has been a component, a spare's too, so that those of other classes need no look-up. */
  hasBeenComponent = false;
  /** If it `isHollow`: the keys that every new instance has been seen with. */
  bornKeys: readonly string[] | undefined;
  /** If only its holder can make an instance: what its constructor threw without arguments. */
  needsHolder: string | undefined;
  readonly #host: ClassHost;
  #spare: object | undefined;
  #isHollow = false;

  constructor(type: Class, name: string, options: RegisterOptions, host: ClassHost) {
    this.#host = host;
    this.type = type;
    this.name = name;
    this.options = options;
    this.isEngines = name.startsWith('engine.');
    this.takesArguments = options.create !== undefined || ownLineage(type).some(({ length }) => length > 0);
    for (const option of ['create', 'dispose'] as const)
      if (typeof (options[option] ?? Object) !== 'function') this.refuse(`${option} must be a function.`);
    for (const [key, accessor] of Object.entries(options.accessors ?? {}))
      if (typeof accessor?.get !== 'function' || typeof accessor.set !== 'function')
        this.refuse(`the accessor "${key}" needs the functions get and set.`);
    for (const option of Object.keys(options)) {
      if (!OPTIONS.includes(option)) this.refuse(`"${option}" is not an option. Use ${OPTIONS.join(', ')}.`);
    }
    for (const option of NAME_LISTS) {
      const fields = options[option] ?? [];
      if (!Array.isArray(fields)) this.refuse(`${option} must be an array of field names.`);
      for (const field of fields) this.#checkField(option, field);
    }
    for (const [field, step] of Object.entries(options.precision ?? {})) {
      this.#checkField('precision', field);
      if (!(step! > 0 && Number.isFinite(step)))
        this.refuse(`the precision of "${field}" must be more than 0.`);
    }
    if (!Array.isArray(options.methods ?? [])) this.refuse('methods must be an array of method names.');
    for (const method of options.methods ?? []) {
      if (isReserved(method))
        this.refuse(`methods names "${method}", but a save cannot name a hook or a _ method.`);
      if (!this.#hasMethod(method) && !this.isHollow)
        this.refuse(`methods names "${method}", but it has no such method.`);
    }
    for (const [old, field] of Object.entries(options.renamed ?? {})) {
      if (!this.#hasMethod(field)) this.#checkField('renamed', field);
      if (fieldsOf(this.spare).includes(old) || (this.#hasMethod(field) && this.#hasMethod(old)))
        this.refuse(`renamed gives "${old}" as an old name, but it is still a field or method.`);
    }
    const both = options.never?.find(
      (field) => options.only?.includes(field) || options.also?.includes(field),
    );
    if (both) this.refuse(`"${both}" is listed both as saved and in never.`);
  }

  /** An instance that stays outside the game, and shows the class's fields and their defaults. */
  get spare(): object {
    if (this.#spare) return this.#spare;
    const spare = this.#makeSpare();
    const reserved = isNode(spare) ? ['name', ...engineFieldsOf(spare)] : [];
    const hidden = reserved.find((key) => Object.hasOwn(spare, key));
    if (hidden)
      this.refuse(`its field "${hidden}" hides the engine's. Set it in the constructor, or rename it.`);
    this.#spare = spare;
    this.tearDownSpare();
    return spare;
  }

  /** Call it again when another class gets a teardown. */
  tearDownSpare(): void {
    const host = this.#host;
    if (this.#spare && host.hasTeardowns) tearDownBuiltBy(this.#spare, (type) => host.classOf(type));
  }

  isSpare(object: object): boolean {
    return object === this.#spare;
  }

  /** Its own and those of its bases. */
  get accessors(): Map<string, Accessor> {
    return new Map(this.#lineage.reverse().flatMap(({ options }) => Object.entries(options.accessors ?? {})));
  }

  /** The nearest class that has a teardown. */
  get disposer(): RegisterOptions | undefined {
    return this.#lineage.find(({ options }) => options.dispose)?.options;
  }

  get #lineage(): ClassInfo[] {
    return [this, ...this.#host.lineageOf(Object.getPrototypeOf(this.type))];
  }

  /** Whether its constructor needs real values, or the class has a teardown, so that the spare instance has only the fields that the options name. */
  get isHollow(): boolean {
    return this.spare && this.#isHollow;
  }

  /** A new instance. `saved` is asked for only if the class has `create`. */
  make(saved: () => object): object {
    const { create } = this.options;
    // It stands in until start-up code has made the real one.
    if (this.needsHolder !== undefined) return this.#makeEmpty();
    const made = create ? create(saved()) : new this.type();
    if (!create && !this.#isHollow) return made;
    if (made?.constructor !== this.type)
      throw new TypeError(`The create option of "${this.name}" must return an instance of just that class.`);
    this.noteNew(made);
    return made;
  }

  noteNew(instance: object): void {
    if (this.#isHollow)
      this.bornKeys = (this.bornKeys ?? Object.keys(instance)).filter((key) => Object.hasOwn(instance, key));
  }

  #makeSpare(): object {
    const { type, options } = this;
    try {
      const build = (): object => this.make(() => ({}));
      // A constructor that needs undoing must run only for the game and for loads.
      if (!this.disposer) return this.#host.sceneGraph?.isolate(build) ?? build();
    } catch (error) {
      if (!options.create && (!this.takesArguments || isNode(type.prototype))) throw error;
      if (!options.create) this.needsHolder = describeError(error);
    }
    const hollow = this.#makeEmpty();
    const named = NAME_LISTS.map((option) => options[option] ?? []).flat();
    for (const key of [
      ...named,
      ...Object.keys(options.precision ?? {}),
      ...Object.values(options.renamed ?? {}),
    ])
      if (!(key in hollow) && !engineFieldsOf(hollow).includes(key)) hollow[key] = undefined;
    this.#isHollow = true;
    return hollow;
  }

  #makeEmpty(): Record<string, unknown> {
    const base: Function = Object.getPrototypeOf(ownLineage(this.type).at(-1));
    return Reflect.construct(base.prototype ? base : Object, [], this.type);
  }

  #hasMethod(name: string): boolean {
    return (methodAt(this.type.prototype, name) ?? methodAt(this.spare, name)) !== undefined;
  }

  #checkField(option: string, field: string): void {
    const fields = [...fieldsOf(this.spare), ...this.accessors.keys()];
    if (fields.includes(field)) return;
    this.refuse(
      `${option} names "${field}", but a new instance has no such field. It has: ${fields.join(', ')}. ` +
        'A field needs an initial value, and a getter needs a setter.',
    );
  }

  refuse(problem: string): never {
    throw new Error(`The class "${this.name}" cannot be registered: ${problem}`);
  }
}
