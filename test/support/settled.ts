import { Callable, Node, Tween } from 'savekit/engine';
import { stateOf } from '../../engine/node.ts';
import { signalAt } from '../../savekit/model/signals.ts';
import { SavedNode, SavedPart, SavedPath, Thawed } from '../../savekit/patches/thaw.ts';
import { Restoration } from '../../savekit/restore/restoration.ts';
import { linkCountOf } from '../../savekit/snapshot/verify.ts';
import { areSame } from '../../savekit/values/math.ts';
import { SavedAsset, SavedCoded, SavedMethod, SavedObject } from '../../savekit/values/stand-ins.ts';

/** Thawing costs more than the load, and large worlds differ from small ones only in size. */
const MAX_SIZE = 3000;
/** These are set as they are. Angles and quaternions follow from each other. */
const ENGINE_KEYS = ['processMode', 'processPriority', 'position', 'scale'];

/** Where the tree differs from the records that a restoration has just put into it. */
function differencesOf(restoration: Restoration): string[] {
  const { bound, filler, hasHooks } = restoration;
  const { resolved, nodes, ledger } = bound;
  const { catalogue, index } = resolved;
  const link = {};
  const links = Array.from({ length: linkCountOf(index.records) }, () => link);
  const thawed = new Thawed(index.records, catalogue, resolved.places.ofRow(0), links);
  const { untouched } = filler.loader.reader;
  const leftAlone = new Set(thawed.objects.filter((_, number) => untouched.has(number)));
  const constants = new Set(
    [...filler.loader.inPlace.constants.found.values()].map(({ constant }) => constant.object),
  );
  const parts = new Set([...filler.loader.inPlace.kits.found.values()].map(({ value }) => value));
  const gainsKeys = [...resolved.values.bindings, ...resolved.specs.map((spec) => spec?.binding)].some(
    (binding) => binding?.gains.length,
  );
  const { project } = catalogue;
  const isRenaming = project.contents.class.some((name) => project.classNamed(name)!.options.renamed);
  const partners = new Map<unknown, unknown>();
  const differences: string[] = [];
  const queue: [saved: any, live: any, place: string][] = [];
  const expect = (holds: unknown, place: string): unknown => holds || differences.push(place);
  const mayBeGone = (value: unknown) =>
    value === link || value instanceof SavedPath || (value instanceof SavedNode && !nodes[value.row]);

  /** A node may also have tweens and connections that the save never knew. */
  function compareOngoing({ tweens, connections, steps }: any, live: any, place: string): void {
    const own = live instanceof Node ? [...(stateOf(live).extras?.ongoing?.tweens ?? [])] : [];
    const savedTweens = Array.isArray(tweens)
      ? tweens.filter((each) => each === link || (each instanceof SavedObject && each.ongoing?.steps))
      : [];
    const orderOf = ({ ongoing }: any) =>
      Number.isInteger(ongoing?.order) && ongoing.order >= 0 ? ongoing.order : Number.MAX_VALUE;
    savedTweens.sort((a, b) => orderOf(a) - orderOf(b));
    if (savedTweens.length > 0 && expect(own.length >= savedTweens.length, `the tweens of ${place}`) === true)
      savedTweens.forEach((tween, i) =>
        queue.push([tween, own.at(i - savedTweens.length), `${place} tween ${i}`]),
      );
    if (Array.isArray(steps) && live instanceof Tween) {
      const progress = (list: any[]) => list.map((each) => each.elapsed ?? 0).join();
      expect(progress(steps) === progress(live._steps.flat()), `the steps of ${place}`);
    }
    for (const each of Array.isArray(connections) ? connections : []) {
      const target = each?.call?.props?.target;
      const name = catalogue.planOf(live.constructor)!.choice.renamed.get(each?.signal) ?? each?.signal;
      if (!(target instanceof SavedNode) || !nodes[target.row] || typeof name !== 'string' || 'owner' in each)
        continue;
      const isThere = signalAt(live, name)
        ?.getCallables()
        .some((call) => call.target === nodes[target.row].node);
      expect(isThere, `a connection of ${place}.${name}`);
    }
  }

  function compareFields(saved: SavedObject, live: any, place: string, engineKeys: string[]): void {
    const plan = catalogue.planOf(live.constructor)!;
    const { leftOver } = resolved;
    // What a load refuses is reported, and a tween whose node is not in the records has ended.
    if (live instanceof Tween && (!saved.ongoing || leftOver.length > 0)) return;
    if (leftOver.length === 0 && saved.ongoing) compareOngoing(saved.ongoing, live, place);
    for (const key of plan.keys.slice(0, plan.accessorStart)) {
      // The list that a tween is in decides whose it is.
      if (live instanceof Tween && key === 'node') continue;
      // A method may be renamed, and a target that is only a copy gives way to start-up code's.
      if (
        live instanceof Callable &&
        (key === 'method' || leftOver.length > 0 || !(saved.props.target instanceof SavedNode))
      )
        continue;
      const slot = plan.slotOf.get(key) ?? -1;
      const counts = slot >= plan.engineCount || (slot >= 0 && engineKeys.includes(key));
      // A dictionary has yet to be loaded, and a scene's object is made afresh.
      const isOwed = Object.hasOwn(saved.dict ?? {}, key) || (saved.dict && !Object.hasOwn(saved.props, key));
      const isOfScene =
        saved instanceof SavedNode && saved.unchanged.has(key) && saved.props[key] instanceof Object;
      if (counts && !isOwed && !isOfScene && Object.hasOwn(saved.props, key))
        queue.push([saved.props[key], live[key], `${place}.${key}`]);
    }
  }

  function compare(saved: any, live: any, place: string): unknown {
    if (Object(saved) !== saved) return expect(Object.is(saved, live), place);
    // One that a file may not name is reported, and a renamed one goes by its present name.
    if (saved instanceof SavedMethod)
      return expect(
        resolved.leftOver.length > 0 ||
          (typeof live === 'function' && (isRenaming || saved.name.split(/[. ]/).at(-1) === live.name)),
        place,
      );
    if (mayBeGone(saved) || leftAlone.has(saved) || saved instanceof SavedCoded || saved instanceof SavedPart)
      return;
    if (saved instanceof SavedNode) return expect(live === nodes[saved.row]!.node, place);
    if (saved instanceof SavedAsset)
      return expect(live instanceof SavedAsset || live === catalogue.project.assetAt(saved.path), place);
    if (catalogue.math.of(saved)) {
      // The two may be from different copies of three.
      const [was, is]: any[] = [saved, live].map((each) => catalogue.fix(each));
      return expect(was.type.tag === is?.type?.tag && areSame(was.floats, is.floats, was.type.size), place);
    }
    if (partners.has(saved)) return expect(partners.get(saved) === live, `${place}, which is shared`);
    partners.set(saved, live);
    // What play has not changed in a constant is as this build has it.
    if (constants.has(live)) return;
    if (live instanceof SavedObject || (Object(live) === live && Object.isFrozen(live))) return;
    if (saved instanceof SavedObject)
      return (
        expect(live?.constructor === catalogue.planNamed(saved.type)?.info.type, place) === true &&
        compareFields(saved, live, place, [])
      );
    if (Object(live) !== live || Object.getPrototypeOf(live) !== Object.getPrototypeOf(saved))
      return expect(false, place);
    if (ArrayBuffer.isView(saved)) return;
    const itemsOf = (holder: any) =>
      holder instanceof Map || holder instanceof Set
        ? [...holder.entries()]
        : holder instanceof Date
          ? [[0, +holder]]
          : Object.entries(holder);
    const [savedItems, liveItems] = [itemsOf(saved), itemsOf(live)];
    // A patch may add keys to a plain-object default.
    if (gainsKeys && live.constructor === Object)
      liveItems.length = Math.min(liveItems.length, savedItems.length);
    // The same goes for closures, which a patch may also take away.
    if (parts.has(live) && (liveItems.length > savedItems.length || resolved.leftOver.length > 0)) return;
    if (savedItems.some(([key]) => mayBeGone(key) || key === null)) return;
    if (expect(savedItems.length === liveItems.length, `the size of ${place}`) === true)
      savedItems.forEach((item, i) =>
        item.forEach((part, k) => queue.push([part, liveItems[i][k], `${place}[${i}]`])),
      );
  }

  for (const saved of thawed.nodes) {
    const { row, path } = saved;
    const state = nodes[row];
    if (!state) continue;
    const parent = bound.nodeAt(resolved.parentOf(row));
    expect(!state.node.isFreed() && state.type === resolved.specs[row]!.type, `the node of ${path}`);
    if (parent && !resolved.patched.rehomed.has(row))
      expect(state.parent === parent && state.name === resolved.nameOf(row), `the place of ${path}`);
    if (!resolved.specs[row]!.binding || !(hasHooks || bound.isNew(row))) continue;
    if (row > 0) expect(state.groups.equals(resolved.groupsOf(row)), `the groups of ${path}`);
    compareFields(saved, state.node, path, row > 0 ? ENGINE_KEYS : []);
  }
  const lastChild = new Map();
  for (const state of nodes.filter(
    (each, row) => each?.parent && row > 0 && !resolved.patched.rehomed.has(row),
  )) {
    state.parent.family.list();
    expect(state.index > (lastChild.get(state.parent) ?? -1), `the order of ${state.name}`);
    lastChild.set(state.parent, state.index);
  }
  const reported = new Set(restoration.createdNodes());
  const isExcused = (state): boolean =>
    !!state &&
    bound.rowOf(state) < 0 &&
    (reported.has(state.node) ||
      !!state.owner ||
      isExcused(state.parent) ||
      isExcused(state.origin?.maker?.node));
  for (const state of bound.isWorld && !resolved.isPartial ? ledger.core.membersOf(ledger.group) : [])
    expect(bound.rowOf(state) >= 0 || isExcused(state), `${state.node.getPath()}, which has no row`);
  for (const [saved, live, place] of queue) compare(saved, live, place);
  return differences;
}

/** What the check has found. A throw from within the load could be taken for the failure that a test expects. */
export const unsettled: string[] = [];

/** From now on, each restore that game code has not broken is compared with its records, just before `loadFromDict`. */
export function checkEveryRestore(): void {
  const { run } = Object.getOwnPropertyDescriptors(Restoration.prototype);
  Restoration.prototype.run = function (this: Restoration, ...args) {
    const { filler, bound, failures } = this;
    const loadDicts = filler.loadDicts.bind(filler);
    filler.loadDicts = () => {
      const { rowCount, objectCount, records } = bound.resolved.index;
      const isChecked =
        failures.errors.length === 0 && rowCount + objectCount + records.bytes.length / 50 <= MAX_SIZE;
      const differences = isChecked ? differencesOf(this) : [];
      if (differences.length > 0)
        unsettled.push(
          `A restore has left the world unlike its records: ${differences.slice(0, 5).join('; ')}`,
        );
      loadDicts();
    };
    return run.value!.apply(this, args);
  };
}
