import { dataAt } from '../../base/built-ins.ts';
import { type Accessor, accessorsOf, type ClassInfo } from '../../base/class-info.ts';
import { lostArgumentOf } from '../../base/class-problems.ts';
import { hasPrivateFields } from '../../base/class-source.ts';
import { keysOfPath, stepOf } from '../../base/memento.ts';
import { type Methods, methodsOf } from '../../base/methods.ts';
import { engineFieldsOf, IS_RESOURCE, isData, isNode, isObject, isPublic } from '../../base/protocol.ts';
import { type Layout, NOTHING } from '../snapshot/records.ts';
import type { Catalogue } from './catalogue.ts';
import { makesComponents } from './components.ts';
import { contentOf } from './content.ts';
import type { UsualKit } from './find-kit.ts';
import { keyPathsOf } from '../../base/default-keys.ts';
import { fixedMathAccessor } from './math.ts';
import type { SaveDict } from './hooks.ts';
import { chooseFields, type FieldChoice } from './saved-fields.ts';

/** What the omitted fields of a record are. */
export interface Baseline {
  /** By slot: a primitive, an asset, a `FixedMath`, or `NOTHING`. */
  readonly values: readonly unknown[];
  /** The values that a scene gives in place of the class's. */
  readonly props: ReadonlyMap<string, unknown> | null;
  /** For what a layer above works out from it. */
  memo?: unknown;
}

/** Also for a field that a new instance lacks. */
export function isSavedField({ choice, info }: Plan, key: string): boolean {
  return choice.saved.get(key) ?? (isPublic(key) && !info.options.only);
}

/** How one class is saved and loaded, worked out once. Each field has a slot in a list of values. */
export class Plan {
  readonly catalogue: Catalogue;
  readonly info: ClassInfo;
  readonly choice: FieldChoice;
  /** By slot: the engine's values, then the data fields, then the getter and setter pairs. */
  readonly keys: readonly string[];
  readonly engineCount: number;
  readonly accessorStart: number;
  /** By key, what stands in for a getter and setter pair. */
  readonly accessors: ReadonlyMap<string, Accessor>;
  /** The slots that are saved, in the order of the layout. Only the engine's can be missing. */
  readonly slots: readonly number[];
  /** How many of `slots` are the engine's. */
  readonly engineSlotCount: number;
  readonly slotOf: ReadonlyMap<string, number>;
  /** The keys of a new instance, and the slot of each, or -1. */
  readonly ownKeys: readonly string[];
  readonly ownSlots: Int32Array;
  /** Whether none of those is a getter. */
  readonly hasOnlyData: boolean;
  /** By slot, what a new instance holds. */
  readonly spareValues: readonly unknown[];
  /** The keys of a new instance that are not saved. */
  readonly unsavedKeys: readonly string[];
  readonly methods: Methods;
  /** Whether a load fills the live object wherever that is held, rather than only as a component. */
  readonly isResource: boolean;
  /** Of a class that is neither a node's nor a resource's: whether an instance has more to it than a save holds. */
  readonly mayBeWired: boolean;
  /** Whether that may be a signal, a list of listeners or the like. */
  readonly mayHaveListeners: boolean;
  /** Whether that is anything but a signal, so that nothing can tell who listens. */
  readonly hidesListeners: boolean;
  /** The unsaved field in which its constructor keeps an argument. */
  readonly lostArgument: string | undefined;
  /** The slots in which a new instance holds nodes that its start-up code has yet to add. */
  readonly orphanSlots: readonly number[];
  readonly baseline: Baseline;
  readonly layout: Layout;
  /** The catalogue finds them with the constants. */
  usualKit: UsualKit | undefined;
  #makesComponents: boolean | undefined;

  constructor(catalogue: Catalogue, info: ClassInfo) {
    const { spare } = info;
    this.catalogue = catalogue;
    this.info = info;
    this.choice = chooseFields(catalogue.project, info);
    const isSaved = (key: string): boolean => this.choice.saved.get(key) === true;
    const engineKeys = engineFieldsOf(spare);
    this.ownKeys = Object.keys(spare);
    const isFixed = (key: string): boolean => {
      const { writable, value } = Object.getOwnPropertyDescriptor(spare, key)!;
      return (
        writable === false && Object.isExtensible(spare) && isObject(value) && !!catalogue.math.of(value)
      );
    };
    const fixed = this.ownKeys
      .filter(isFixed)
      .map((key) => [key, fixedMathAccessor(key, catalogue.math)] as const);
    this.accessors = new Map([...fixed, ...info.accessors].filter(([key]) => isSaved(key)));
    const accessors = [...new Set([...this.accessors.keys(), ...accessorsOf(spare)])].filter(
      (key) => isSaved(key) && !engineKeys.includes(key),
    );
    const data = this.ownKeys.filter((key) => isSaved(key) && !accessors.includes(key));
    this.keys = [...engineKeys, ...data, ...accessors];
    this.engineCount = engineKeys.length;
    this.accessorStart = this.engineCount + data.length;
    this.slots = [...this.keys.keys()].filter((slot) => isSaved(this.keys[slot]!));
    this.engineSlotCount = engineKeys.filter(isSaved).length;
    this.slotOf = new Map(this.slots.map((slot) => [this.keys[slot]!, slot]));
    this.ownSlots = Int32Array.from(this.ownKeys, (key) => (data.includes(key) ? this.slotOf.get(key)! : -1));
    this.hasOnlyData = this.ownKeys.every((key) => 'value' in Object.getOwnPropertyDescriptor(spare, key)!);
    this.unsavedKeys = this.ownKeys.filter((key) => !isSaved(key) && !this.choice.hidden.has(key));
    this.methods = methodsOf(catalogue.project, info.type);
    this.isResource = IS_RESOURCE in spare;
    const isPlainClass = this.engineCount === 0 && !this.isResource && !info.isEngines;
    const isContainer = (value: unknown): boolean =>
      isObject(value) && isData(value) && !catalogue.math.of(value);
    this.hidesListeners =
      isPlainClass &&
      (this.unsavedKeys.some((key) => isContainer(dataAt(spare, key))) ||
        ['addEventListener', 'on', 'subscribe'].some((method) => method in spare) ||
        hasPrivateFields(info.type));
    const hasSignals = this.unsavedKeys
      .map((key) => dataAt(spare, key))
      .some((value) => isObject(value) && !isData(value));
    this.mayHaveListeners = this.hidesListeners || (isPlainClass && hasSignals);
    this.mayBeWired =
      this.mayHaveListeners || (isPlainClass && (this.unsavedKeys.length > 0 || info.isHollow));
    this.lostArgument = isPlainClass
      ? lostArgumentOf(info, catalogue.project.lineageOf(info.type))
      : undefined;

    const values = this.keys.map((key, slot) => {
      try {
        if (this.accessors.get(key)?.isLate) return null;
        return slot < this.engineCount ? NOTHING : this.read(spare, key);
      } catch {
        // A getter may need the tree. Its field then has no default, and is always stored.
        return NOTHING;
      }
    });
    if (this.engineCount > 0) catalogue.nodes.read(spare, this, values);
    this.spareValues = values.map((value, slot) =>
      slot < this.engineCount && typeof value === 'symbol'
        ? catalogue.nodes.show(spare, this, slot, value)
        : value,
    );
    this.orphanSlots = this.slots.filter(
      (slot) => slot >= this.engineCount && this.#holdsOrphan(values[slot]),
    );
    this.baseline = { values: this.spareValues.map((value) => catalogue.fix(value)), props: null };
    const keys = keyPathsOf(
      Object.fromEntries(this.keys.map((key, slot) => [key, this.spareValues[slot]])),
      (object) => Object.isFrozen(object) || catalogue.project.asContent(object) !== undefined,
    );
    this.layout = {
      name: info.name,
      bases: this.choice.bases,
      fields: [...this.slotOf.keys()],
      defaults: this.slots.map((slot) => catalogue.toDefault(this.baseline.values[slot])),
      ...(keys.length > 0 && { keys }),
    };
  }

  /** Whether its constructor gives an instance objects of registered classes. */
  get makesComponents(): boolean {
    return (this.#makesComponents ??= !this.info.isEngines && makesComponents(this));
  }

  read(target: object, key: string): unknown {
    const accessor = this.accessors.size > 0 && this.accessors.get(key);
    return accessor ? accessor.get(target) : (target as SaveDict)[key];
  }

  /** The same for a search, which must not throw, and has no use for what is set late. */
  peek(target: object, key: string): unknown {
    try {
      return this.accessors.get(key)?.isLate ? undefined : this.read(target, key);
    } catch {
      return undefined;
    }
  }

  write(target: object, key: string, value: unknown): void {
    const accessor = this.accessors.get(key);
    if (accessor) accessor.set(target, value);
    else (target as SaveDict)[key] = value;
  }

  /** A path of an older save, with the present name of the field that it starts at. */
  presentPath(path: string): string {
    const { renamed } = this.choice;
    if (renamed.size === 0) return path;
    return path.replace(/^[^/]+/, (step) =>
      stepOf(renamed.get(keysOfPath(step)[0]!) ?? keysOfPath(step)[0]!),
    );
  }

  #holdsOrphan(value: unknown): boolean {
    const { project, nodes } = this.catalogue;
    if (!isObject(value) || project.pathOfAsset(value) !== undefined) return false;
    return (isNode(value) ? [value] : contentOf(value)).some(
      (item) => isObject(item) && isNode(item) && item !== this.info.spare && nodes.isUnborn(item),
    );
  }
}
