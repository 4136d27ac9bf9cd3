import { accessorsOf, type ClassInfo, engineFieldsOf } from '../../engine/class-info.ts';
import { Node, stateOf } from '../../engine/node.ts';
import type { Project } from '../../engine/project.ts';
import type { Template } from '../../engine/scene.ts';
import { EULER, QUATERNION, VECTOR2, VECTOR3 } from '../snapshot/math-kinds.ts';
import {
  DERIVED,
  NODE_2D,
  NODE_3D,
  NOTHING,
  QUATERNION_3D,
  readEngineValues,
  unmadeParts,
  PLAIN_3D,
  POSITION,
  SCALE_3D,
} from './engine-fields.ts';
import { type FieldAccess, fieldAccess } from './field-access.ts';
import { FixedMath, type MathType, mathTypeOf, mathTypeOfTag } from './math-types.ts';
import { contentOf } from './reach.ts';
import { chooseFields, type FieldChoice } from './saved-fields.ts';

/** By slot, what an omitted field is: a primitive, an asset, a `FixedMath`, or `NOTHING`. */
export interface Baseline {
  readonly plan: Plan;
  readonly values: readonly unknown[];
  /** The same, with `NOTHING` where a field needs a math value of its own. */
  readonly plainValues: readonly unknown[];
  /** Whether the value is a scene's, rather than the class's. */
  readonly fromScene: readonly boolean[];
  /** For a part of the transform that is at its baseline while unmade, what stands for it. */
  readonly unmade: readonly unknown[];
  /** Whether a `Node3D` that never set angles or process settings has nothing of the engine's to save but these three. */
  readonly isPlain3D: boolean;
  readonly position: Float64Array;
  readonly quaternion: Float64Array;
  readonly scale: Float64Array;
  /** Whether a new instance may hold objects, also in fields that are not saved by themselves. */
  readonly holdsObjects: boolean;
}

const NO_NUMBERS = new Float64Array(0);

/** How one class is saved and loaded, worked out once. Each field has a slot in a list of values. */
export class Plan {
  readonly info: ClassInfo;
  readonly choice: FieldChoice;
  /** By slot: the engine's values, then the data fields, then the getter and setter pairs. */
  readonly keys: readonly string[];
  readonly engineCount: number;
  readonly accessorStart: number;
  /** The slots that are saved, in order. Only the engine's can be missing. */
  readonly slots: readonly number[];
  /** How many of `slots` are the engine's. */
  readonly engineSlotCount: number;
  readonly slotOf: ReadonlyMap<string, number>;
  readonly access: FieldAccess;
  /** By slot, what a new instance holds. */
  readonly spareValues: readonly unknown[];
  /** By slot, the math type of each part of the transform. */
  readonly partTypes: readonly (MathType | undefined)[];
  /** By engine slot, their tags, and -1 for the other values. */
  readonly partTags: Int8Array;
  /** Whether it extends a built-in class whose content is not in its fields. */
  readonly hidesContent: boolean;
  readonly hasPrecision: boolean;
  /** The slots in which a new instance holds nodes that its start-up code has yet to add. */
  readonly orphanSlots: readonly number[];
  readonly #project: Project;
  readonly #classBaseline: Baseline;
  /** By slot, the values of the parts of a transform that a node has not made. */
  readonly #fixedStandIns: readonly unknown[];
  /** The lists that baselines have in common, by the slots that they mark. */
  readonly #sceneLists = new Map<string, readonly boolean[]>();
  readonly #unmadeLists: (readonly unknown[])[] = [];

  constructor(project: Project, info: ClassInfo) {
    const { spare } = info;
    this.#project = project;
    this.info = info;
    this.choice = chooseFields(project, info);
    const isSaved = (key: string): boolean => this.choice.saved.get(key) === true;
    const engineKeys = engineFieldsOf(spare);
    const accessors = accessorsOf(spare).filter((key) => isSaved(key) && !engineKeys.includes(key));
    const data = Object.keys(spare).filter((key) => isSaved(key) && !accessors.includes(key));
    this.keys = [...engineKeys, ...data, ...accessors];
    this.engineCount = engineKeys.length;
    this.#fixedStandIns = unmadeParts(this.engineCount).map((part) => this.#fix(part));
    this.accessorStart = this.engineCount + data.length;
    this.slots = [...this.keys.keys()].filter((slot) => isSaved(this.keys[slot]!));
    this.engineSlotCount = engineKeys.filter(isSaved).length;
    this.slotOf = new Map(this.slots.map((slot) => [this.keys[slot]!, slot]));
    const partTags = this.is3D
      ? [VECTOR3, QUATERNION, EULER, VECTOR3]
      : this.engineCount === NODE_2D
        ? [VECTOR2, 0, VECTOR2]
        : [];
    this.partTypes = [0, 0, 0, ...partTags].map((tag) => (tag ? mathTypeOfTag(tag) : undefined));
    this.partTags = Int8Array.from(engineKeys, (_, slot) => this.partTypes[slot]?.tag ?? -1);
    this.hasPrecision = this.choice.precision.size > 0;
    this.hidesContent =
      ArrayBuffer.isView(spare) || [Array, Map, Set, Date].some((type) => spare instanceof type);
    this.access = fieldAccess(Object.keys(spare), data, this.engineCount);

    const values = this.keys.map((key, slot) => {
      try {
        return slot < this.engineCount ? NOTHING : Reflect.get(spare, key);
      } catch {
        // A getter may need the tree. Its field then has no default, and is always stored.
        return NOTHING;
      }
    });
    if (this.engineCount > 0) readEngineValues(stateOf(spare as Node), this.engineCount, values);
    if (values[QUATERNION_3D] === DERIVED) values[QUATERNION_3D] = stateOf(spare as Node).quaternion;
    this.spareValues = values;
    this.orphanSlots = this.slots.filter(
      (slot) => slot >= this.engineCount && this.#holdsOrphan(values[slot], spare),
    );
    this.#classBaseline = this.#baseline(
      values.map((value) => this.#fix(value)),
      values.map(() => false),
    );
  }

  get is3D(): boolean {
    return this.engineCount === NODE_3D;
  }

  baselineOf(template: Template | null): Baseline {
    if (!template) return this.#classBaseline;
    const known = template.memo as Baseline | null;
    return known?.plan === this ? known : (template.memo = this.#sceneBaseline(template));
  }

  /** A level has one for each of its nodes, and its first save makes them all. */
  #sceneBaseline({ props }: Template): Baseline {
    if (props.size === 0) return this.#classBaseline;
    const values = this.#classBaseline.values.slice();
    let slots = '';
    props.forEach((value, key) => {
      const slot = this.keys.indexOf(key);
      if (slot < 0) return;
      values[slot] = this.#fix(value);
      slots += String.fromCharCode(slot);
    });
    let fromScene = this.#sceneLists.get(slots);
    if (!fromScene) this.#sceneLists.set(slots, (fromScene = this.keys.map((key) => props.has(key))));
    return this.#baseline(values, fromScene);
  }

  /** The baseline under the class defaults of a save, which may differ from this build's. */
  baselineWith(defaults: readonly unknown[], template: Template | null): Baseline {
    const { values, fromScene } = this.baselineOf(template);
    return this.#baseline(
      values.map((value, slot) => (fromScene[slot] ? value : defaults[slot])),
      fromScene,
    );
  }

  #baseline(values: unknown[], fromScene: readonly boolean[]): Baseline {
    const { engineCount } = this;
    let isPlain3D = this.engineSlotCount === NODE_3D;
    let unmadeSlots = 0;
    let plainValues = values;
    for (let slot = 0; slot < values.length; slot++) {
      const value = values[slot];
      const isMath = value instanceof FixedMath;
      if (slot < engineCount) {
        const standIn = this.#fixedStandIns[slot];
        const isPart = standIn instanceof FixedMath && isMath && value.type === standIn.type;
        if (isPart && value.isAt(standIn.floats, 0)) unmadeSlots |= 1 << slot;
        isPlain3D &&= isPart || (!standIn && Object.is(PLAIN_3D[slot], value));
      } else if (isMath) plainValues = plainValues.with(slot, NOTHING);
    }
    const numbersIn = (slot: number): Float64Array =>
      isPlain3D ? (values[slot] as FixedMath).floats : NO_NUMBERS;
    return {
      plan: this,
      values,
      plainValues,
      fromScene,
      unmade: (this.#unmadeLists[unmadeSlots] ??= unmadeParts(engineCount).map((each, slot) =>
        unmadeSlots & (1 << slot) ? each : null,
      )),
      isPlain3D,
      position: numbersIn(POSITION),
      quaternion: numbersIn(QUATERNION_3D),
      scale: numbersIn(SCALE_3D),
      holdsObjects: values.includes(NOTHING) || 'saveToDict' in this.info.spare,
    };
  }

  #holdsOrphan(value: unknown, spare: object): boolean {
    if (typeof value !== 'object' || value === null || this.#project.pathOfAsset(value) !== undefined)
      return false;
    const items = value instanceof Node ? [value] : contentOf(value);
    return items.some(
      (item) => item instanceof Node && item !== spare && stateOf(item).birth === 0 && !item.getParent(),
    );
  }

  #fix(value: unknown): unknown {
    if (Object(value) !== value) return typeof value === 'symbol' ? NOTHING : value;
    if (this.#project.pathOfAsset(value as object) !== undefined) return value;
    const type = mathTypeOf(value as object);
    return type ? FixedMath.of(type, value as object) : NOTHING;
  }
}
