import { dataAt, isMap, isPlainObject, isSet } from '../../base/built-ins.ts';
import { fingerprint } from '../../base/fingerprint.ts';
import { stepOf } from '../../base/memento.ts';
import { isData, isNode, isObject, isPublic, serials } from '../../base/protocol.ts';
import type { Registry } from '../../base/registry.ts';
import { isTable } from '../../base/tables.ts';
import { derived } from '../snapshot/derived.ts';
import { groupBy } from '../snapshot/group-by.ts';
import { isSameValues } from '../snapshot/same.ts';
import type { Catalogue } from './catalogue.ts';
import { contentOf } from './content.ts';
import { mayLeadToFunction, noteInbornKit, noteStartUpKit } from './find-kit.ts';
import { eachHeld, someHeld } from './held-objects.ts';
import type { SaveDict } from './hooks.ts';
import { ensureState, findState, type ObjectState, resources } from './object-state.ts';
import { kitOf } from './kit.ts';
import type { Plan } from './plan.ts';
import { hasTeardown } from './teardown.ts';

/** A component is an object that came with its holder, and that a load fills in place. This says whose it is, and where. */
export interface Home {
  readonly holder: object;
  readonly key: string;
}

/** How many holders a component can have above it. */
const MAX_DEPTH = 16;
/** How many values of a holder are looked at before its tables are taken for ones that many may share. */
const OWN_VALUES = 64;

export function homeOf(object: object): Home | undefined {
  const state = findState(object);
  return state?.holder ? (state as Home) : undefined;
}

/** The component that a holder came with, whatever its field holds now. */
export function componentOf(holder: object, key: string): object | undefined {
  return findState(holder)?.components?.get(key);
}

/** The components of a holder, by their keys. */
export function componentsOf(holder: object): ReadonlyMap<string, object> | undefined {
  return findState(holder)?.components ?? undefined;
}

/** An object of a class, and the keys that lead to it from a holder through arrays, sets, maps and plain objects. */
interface Found {
  readonly key: string;
  /** The first of those. */
  readonly field: string;
  readonly value: object;
}

/** Even counting what is in one of these takes long. */
const largeTables = new WeakSet<object>();

/** No getter runs. `searched` has the containers that need no second look. */
export function instancesIn(
  holder: object,
  searched: WeakSet<object>,
  isWanted: (value: object) => unknown,
  project?: Registry,
  plan?: Plan,
): Found[] {
  const found: Found[] = [];
  const containers: Found[] = [];
  let count = 0;
  const look = (value: unknown, by: unknown, within?: Found): void => {
    // A map of components may have their classes as its keys.
    const step = typeof by === 'function' ? project?.classOf(by)?.name : by;
    if (!isObject(value) || !(typeof step === 'string' || typeof step === 'number')) return;
    const isContainer = !isNode(value) && isTable(value);
    if (!isContainer && !isWanted(value)) return;
    const key = within ? `${within.key}/${stepOf(String(step))}` : stepOf(step as string);
    (isContainer ? containers : found).push({ key, field: within?.field ?? (step as string), value });
  };
  eachHeld(holder, plan, (value, key) => isData(value) && look(value, key));
  for (const each of containers) {
    if (largeTables.has(each.value) && searched.has(each.value)) {
      count += OWN_VALUES;
      continue;
    }
    const value = isSet(each.value) ? [...each.value] : each.value;
    const keys = Array.isArray(value) || isMap(value) ? null : Object.keys(value);
    const size = keys?.length ?? (value as unknown[]).length ?? (value as Map<unknown, unknown>).size;
    if (size > OWN_VALUES) largeTables.add(each.value);
    count += 1 + size;
    if (count > OWN_VALUES && (searched.has(each.value) || !searched.add(each.value))) continue;
    if (keys) for (const key of keys) look(dataAt(value, key), key, each);
    else (value as unknown[]).forEach((item, step) => look(item, step, each));
  }
  return found;
}

/** What a class's constructor puts at a key. */
interface Made {
  readonly value: object;
  readonly start: readonly unknown[];
  /** Whether another key leads to it too, as `state` does to one of `states`. */
  readonly isAlias: boolean;
  /** Of those keys, the one that it is known by. */
  readonly home: string;
}

/** By key, the objects of registered classes that a new instance has. */
const madeBy = derived(({ info, choice, catalogue: { project } }: Plan): Map<string, Made> => {
  const isOwn = (value: object): unknown =>
    !isNode(value) && project.classOf(value.constructor)?.isEngines === false;
  const found = instancesIn(info.spare, new WeakSet(), isOwn, project);
  // Play is least likely to change a `_` field or the entry of a table, and most likely to shift a scene's children.
  const steadiness = ({ key, field }: Found): number =>
    choice.hidden.has(field) ? -1 : Number(!isPublic(field) || key.includes('/'));
  const places = groupBy(
    found.toSorted((a, b) => steadiness(b) - steadiness(a)),
    ({ value }) => value,
  );
  return new Map(
    found.map(({ key, value }) => {
      const [first, second] = places.get(value)!;
      return [key, { value, start: startOf(value), isAlias: !!second, home: first!.key }];
    }),
  );
});

/** Whether the constructor of a class gives its instances objects of registered classes. */
export function makesComponents(plan: Plan): boolean {
  return madeBy(plan).size > 0 || (plan.info.isHollow && !!plan.catalogue.project.sceneGraph);
}

/** A save may meet a component before its holder, and must know by then that its class can be one. */
export function noteComponentClasses(plan: Plan): void {
  for (const { value } of madeBy(plan).values())
    plan.catalogue.project.classOf(value.constructor)!.hasBeenComponent = true;
}

/** The first primitives that an object leads to. */
function startOf(object: object): unknown[] {
  const values: unknown[] = [object];
  for (let i = 0; i < values.length && values.length < OWN_VALUES; i++) {
    const value = values[i];
    if (isObject(value) && !isNode(value) && !((value as unknown[]).length > OWN_VALUES))
      for (const inner of contentOf(value)) values.push(inner);
  }
  return values.filter((value) => Object(value) !== value);
}

/**
 * `made`: the holder comes straight from its constructor. `met`: game code has had it since, but it has yet to
 * start. `started`: its start-up code, or the boot code, has run.
 */
export type Moment = 'made' | 'met' | 'started';

const searched = { met: new WeakSet<object>(), started: new WeakSet<object>() };

function mayLeadToInstance(value: object): boolean {
  return isData(value) && !isNode(value);
}

/** Finds the components of a holder, whose serial number is `serial`. A holder without a class stands for the globals. */
export function noteComponents(holder: object, serial: number, catalogue: Catalogue, moment: Moment): void {
  const plan = catalogue.planOrNone(holder.constructor);
  if (plan?.engineCount && catalogue.constants && plan.usualKit) noteInbornKit(holder, plan);
  const isGlobals = !plan && isPlainObject(holder);
  const takesResources = moment !== 'started' && resources.lastSerial > serial && !isGlobals;
  const mayHaveInborn = moment !== 'started' && (isGlobals || !!plan?.makesComponents);
  if (moment === 'started')
    componentsOf(holder)?.forEach((component) => {
      noteBorn(component, catalogue.planOf(component.constructor), true);
      noteComponents(component, serial, catalogue, moment);
    });
  if (!takesResources && !mayHaveInborn && !(catalogue.hasWiredClasses && (plan || isGlobals))) return;
  const own = mayHaveInborn ? ensureState(holder, serial) : undefined;
  if (own?.isNoted) return;
  if (own) own.isNoted = true;
  if (!someHeld(holder, plan, mayLeadToInstance)) return;
  const made = own && plan ? madeBy(plan) : undefined;
  const found = instancesIn(
    holder,
    moment === 'started' ? searched.started : searched.met,
    (value) => !isNode(value) && (takesResources || catalogue.project.classOf(value.constructor)),
    catalogue.project,
    plan,
  );
  // Play may have pointed such a key at another of them by now.
  const doubt = ({ key }: Found): number =>
    !made?.get(key)?.isAlias ? 0 : made.get(key)!.home === key ? 1 : 2;
  if (found.length > 1 && made) found.sort((a, b) => doubt(a) - doubt(b));
  for (const { key, field, value } of found) {
    const known = findState(value);
    if (known?.isLoaded || known?.isInborn || known?.holder === holder) continue;
    if (plan?.choice.hidden.has(field) && made?.get(key)?.home !== key) continue;
    let verdict: Verdict | undefined;
    if (known?.isResource) verdict = takesResources && known.serial > serial ? 'inborn' : undefined;
    else if (plan || isGlobals) {
      const isSaved = !plan || plan.choice.saved.get(field) !== false || 'saveToDict' in holder;
      const usual = own && isGlobals ? { value: null, start: [] } : made?.get(key);
      verdict = judge(value, holder, catalogue, usual, isSaved, moment, field);
    }
    if (!verdict || (known?.holder && verdict !== 'inborn') || !mayHold(holder, value)) continue;
    const home = made?.get(key)?.home;
    const place = home === undefined || componentOf(holder, home) ? key : home;
    const state = setHome(value, holder, place, moment === 'started' ? serials.next++ : serial, catalogue);
    state.isInborn = verdict === 'inborn';
    state.isSure = verdict !== 'doubtful';
    if (!state.isSure) state.mark = fingerprint(0, startOf(value).map(String).join('\n'));
    noteComponents(value, state.serial, catalogue, moment === 'started' ? 'met' : moment);
  }
}

/** A quick look, which spares most holders `noteWiring`. */
export function mayHoldClosures(holder: object, plan: Plan, isOnItsOwn = false): boolean {
  return someHeld(holder, plan, (value) => {
    if (typeof value === 'object' && (!isData(value) || isNode(value))) return false;
    if (typeof value === 'function' || isTable(value)) return mayLeadToFunction(value);
    const inner = isOnItsOwn ? undefined : plan.catalogue.planOrNone(value.constructor);
    const isComponent = inner && findState(value)?.holder === holder;
    return inner && (isComponent || !inner.isResource) && mayHoldClosures(value, inner, !isComponent);
  });
}

/** Notes the closures that the start-up code of `maker` has given a holder and its components. An object that has some is one of those. */
export function noteWiring(holder: object, plan: Plan, maker: object): void {
  const { catalogue } = plan;
  noteStartUpKit(holder, plan, maker);
  for (const key in holder) {
    const value = dataAt(holder, key);
    const inner =
      isObject(value) &&
      isData(value) &&
      !isTable(value) &&
      !isNode(value) &&
      catalogue.planOrNone(value.constructor);
    if (!inner || inner.info.isEngines || plan.choice.hidden.has(key)) continue;
    const home = findState(value)?.holder;
    if (home === holder) noteWiring(value, inner, maker);
    if (home || inner.isResource || catalogue.project.asContent(value) || catalogue.constants.has(value))
      continue;
    if (!mayHold(holder, value) || !noteStartUpKit(value, inner, maker)) continue;
    // A component that a load has made for a node that had yet to start keeps its place, and gains the closures.
    const earlier = componentOf(holder, stepOf(key));
    const owed = [...((earlier && kitOf(earlier)?.byPath.values()) ?? [])].filter((item) => item.settle);
    for (const { path, settle } of owed) settle!(kitOf(value)!.byPath.get(path)?.value);
    if (owed.length === 0) setHome(value, holder, stepOf(key), serials.next++, catalogue).isSure = true;
  }
}

type Verdict = 'inborn' | 'sure' | 'doubtful';

/**
 * Nothing tells when a plain object was made, so this goes by what it is like. `usual` is what a new holder has
 * in its place. Undefined means that it is no component.
 */
function judge(
  value: object,
  holder: object,
  catalogue: Catalogue,
  usual: { value: object | null; start: readonly unknown[] } | undefined,
  isInSavedField: boolean,
  moment: Moment,
  field: string,
): Verdict | undefined {
  const plan = catalogue.planOrNone(value.constructor);
  const isUsual = !!usual && (usual.value?.constructor ?? value.constructor) === value.constructor;
  if (!plan || plan.info.isEngines || !(isUsual || plan.mayBeWired) || value === usual?.value)
    return undefined;
  if (catalogue.project.asContent(value) || catalogue.constants.has(value) || Object.isFrozen(value))
    return undefined;
  const { sceneGraph } = catalogue.project;
  if (sceneGraph?.isObject(value)) {
    // A hollow spare shows no by-products. Those that no load could make can only have come with their holder.
    const isByproduct = isInSavedField && catalogue.planOrNone(holder.constructor)?.info.isHollow;
    // A load finds the others by their fields, but no record has a `_` field. A teardown must not wait for a mere holder.
    const needsHome =
      !sceneGraph.canMake(value) || !(isPublic(field) || hasTeardown(value, catalogue.project));
    return isUsual || (isByproduct && needsHome) ? 'inborn' : undefined;
  }
  if (isUsual && (moment === 'made' || plan.mayHaveListeners)) return 'inborn';
  const content = contentOf(value);
  if (content.includes(holder)) return isUsual ? 'inborn' : 'sure';
  if (isUsual) return isSameValues(startOf(value), usual.start) ? 'inborn' : 'doubtful';
  if (!isInSavedField) return undefined;
  if (content.some((inner) => isObject(inner) && !isData(inner))) return 'sure';
  return plan.mayHaveListeners || plan.lostArgument ? 'doubtful' : undefined;
}

/** Homes form a tree of bounded depth. */
function mayHold(holder: object, component: object): boolean {
  let above: object | null | undefined = holder;
  for (let depth = 0; above && above !== component && depth < MAX_DEPTH; depth++)
    above = findState(above)?.holder;
  return !above;
}

function setHome(
  component: object,
  holder: object,
  key: string,
  serial: number,
  catalogue: Catalogue,
): ObjectState {
  const state = ensureState(component, serial);
  const components = (ensureState(holder, serial).components ??= new Map<string, object>());
  const plan = catalogue.planOrNone(component.constructor);
  const earlier = components.get(key);
  if (state.holder) findState(state.holder)!.components!.delete(state.key);
  if (earlier) findState(earlier)!.holder = null;
  components.set(key, component);
  state.holder = holder;
  state.key = key;
  if (plan) plan.info.hasBeenComponent = true;
  if (state.isLoaded) return state;
  noteBorn(component, plan);
  plan?.info.noteNew(component);
  if (plan) noteInbornKit(component, plan);
  return state;
}

/** For a component that must not be loaded in place again. */
export function leaveHome(component: object): void {
  const state = findState(component);
  if (!state?.holder) return;
  findState(state.holder)!.components!.delete(state.key);
  state.holder = null;
}

/** The key under which a save knows a component. */
export function savedKeyOf({ key, mark }: ObjectState): string {
  return mark === 0 ? key : `${key}@${mark}`;
}

export function splitKey(savedKey: string): [key: string, mark: number] {
  const at = savedKey.indexOf('@');
  return at < 0 ? [savedKey, 0] : [savedKey.slice(0, at), Number(savedKey.slice(at + 1)) | 0];
}

/** For an object that has been given a component's record: later saves say of it what that one did. */
export function adoptHome(
  object: object,
  holder: object,
  key: string,
  mark: number,
  catalogue: Catalogue,
): void {
  let state = findState(object);
  if (!state?.holder && mayHold(holder, object)) {
    ensureState(object, serials.next++).isLoaded = true;
    (state = setHome(object, holder, key, 0, catalogue)).isSure = true;
  }
  if (state?.holder === holder && state.isSure) state.mark = mark;
}

/** Notes the primitive fields that an object starts with. `isLater` leaves the saved ones, which a load may have set. */
export function noteBorn(object: object, plan: Plan | undefined, isLater = false): void {
  for (const key of (isLater ? plan?.unsavedKeys : plan?.ownKeys) ?? []) {
    const value: unknown = (object as SaveDict)[key];
    if (Object(value) !== value && !Object.is(value, bornValue(object, plan!, key)))
      (ensureState(object, serials.next++).born ??= {})[key] = value;
  }
}

export function bornValue(object: object, { info }: Plan, key: string): unknown {
  const born = findState(object)?.born;
  return (born && Object.hasOwn(born, key) ? born : (info.spare as SaveDict))[key];
}

/** Puts the unsaved primitive fields of a component back as they started, as a restart would. */
export function resetUnsaved(component: object, plan: Plan): void {
  for (const key of plan.unsavedKeys) {
    const [now, start] = [dataAt(component, key), bornValue(component, plan, key)];
    if (Object(now) !== now && Object(start) !== start) Reflect.set(component, key, start);
  }
}
