import { CallQueue, strayCalls } from '../../engine/call-queue.ts';
import type { Failures } from '../../base/failures.ts';
import { serials } from '../../base/protocol.ts';
import { addChild, destroy, detach } from '../../engine/hierarchy.ts';
import { Lifecycle } from '../../engine/lifecycle.ts';
import * as S from '../../engine/node-state.ts';
import type { NodeState } from '../../engine/node-state.ts';
import type { Node } from '../../engine/node.ts';
import { pathOf, pathsOf } from '../../engine/paths.ts';
import { isMenu } from '../../engine/scene-swap.ts';
import { setGroups } from '../../engine/settings.ts';
import type { Signal } from '../../engine/signal.ts';
import { startUp } from '../../engine/start-up.ts';
import { forgetReadings, type Ledger } from '../model/ledger.ts';
import { hasPoolOrigin } from '../model/pools.ts';
import { sleepersOf } from '../model/sleep/sleepers.ts';
import { giveTracedRolls, loadTrace } from '../model/traces.ts';
import { ID } from '../snapshot/records-index.ts';
import { replaceFrom } from '../values/replace.ts';
import { Absences, type Fates } from './absent.ts';
import { Arranger } from './arrange.ts';
import { Creator } from './create.ts';
import { enterInOrder } from './entry-order.ts';
import { Filler, type FillOptions } from './filler.ts';
import { OngoingLoader, type OngoingOptions } from './ongoing/ongoing-loader.ts';
import { PooledRows } from './pooled-rows.ts';
import { ReadyOrder } from './ready-order.ts';
import { type LoadReport, reportWith } from './report.ts';
import type { Resolved } from './resolved.ts';
import { type LiveNodes, reuseLive } from './reuse.ts';
import { Rounds } from './rounds.ts';
import { CREATED, REUSED, RowNodes, UNCHANGED } from './row-nodes.ts';
import { orderSiblings } from './sibling-order.ts';
import { Spares } from './spares.ts';
import { Spawns } from './spawns.ts';
import { Suspects } from './suspects.ts';
import {
  addSuccessors,
  forward,
  handOverConnections,
  moveConnections,
  type Succession,
} from './succession.ts';

export interface RestoreOptions extends FillOptions, OngoingOptions {
  /** The nodes that rows may reuse, and that go if they are saveable and have none. */
  readonly live?: LiveNodes;
  /** Without `live`: where row 0 goes, unless it is there already. */
  readonly parent?: NodeState;
  /** Of `nodes`: those that are built anew, and those that no spawned node may replace. */
  readonly rebuilt?: ReadonlySet<NodeState>;
  readonly pinned?: ReadonlySet<NodeState>;
  /** The tops of branches that go unless a row reuses them, saveable or not. */
  readonly outgoing?: readonly NodeState[];
  /** A branch that is left alone. */
  readonly spared?: NodeState | null;
  /** Whether only the branches of the saved rows come back, in a level that is otherwise new to the player. */
  readonly isFirstVisit?: boolean;
  /** Whether the save's ids are this playthrough's. */
  readonly adoptsIds: boolean;
  /** Gives the manager's globals and entries, whether or not they are loaded. */
  readonly outside: () => object;
  readonly onRemove?: Signal<[Node]>;
  /** Runs when the values are filled in: before any start-up code, and again after the last word. */
  readonly afterFill?: () => void;
  /** Runs whenever start-up code has come to an end. */
  readonly afterStartUp?: () => void;
  /** Runs once, when the nodes are as the records have them. It may run more start-up code, and can first `refill` the values. */
  readonly afterSettling?: (refill: () => void) => void;
}

/** Start-up code in one restoration can set off another, which may replace a node that the first links to. */
const underWay: Restoration[] = [];

/** Whether a restart would have it waiting in its keeper's field. */
function isKeptForLater(state: NodeState): boolean {
  return !!state.extras?.keeper?.tree && (state.origin?.arrival !== 'spawned' || hasPoolOrigin(state));
}

/**
 * One load of records into a tree: the world, a level or a branch. Making it finds the live nodes to reuse, and
 * changes nothing. `run` has the steps, which docs/architecture.md explains.
 */
export class Restoration {
  readonly bound: RowNodes;
  readonly filler: Filler;
  readonly spares: Spares;
  readonly readyOrder: ReadyOrder;
  /** Whether game code can still have its work undone. */
  isSettling = false;
  /** Nodes from elsewhere that start-up code has brought in, such as a player or a chunk. They take over no rows, and stay unless it is the world. */
  readonly broughtIn: Set<NodeState> = new Set();
  readonly #options: RestoreOptions;
  readonly failures: Failures;
  readonly #absences: Absences;
  readonly #arranger: Arranger;
  readonly #creator: Creator;
  readonly #spawns: Spawns;
  readonly #suspects: Suspects;
  readonly #pooled: PooledRows;
  readonly #ongoing: OngoingLoader;
  /** The live nodes that no row reuses. */
  readonly left: readonly NodeState[] = [];
  /** The nodes without a row that it has made, or could not get rid of. */
  #added: NodeState[] = [];
  #removed: string[] = [];
  /** Until the rows have their nodes and values, there is nothing to take over. */
  #isFilled = false;

  constructor(ledger: Ledger, resolved: Resolved, options: RestoreOptions, failures: Failures) {
    const bound = (this.bound = new RowNodes(resolved, ledger));
    this.#options = options;
    this.failures = failures;
    this.#absences = new Absences(bound);
    this.#arranger = new Arranger(bound, failures);
    this.#creator = new Creator(bound, this.#absences, failures);
    this.#suspects = new Suspects(bound);
    this.spares = new Spares(ledger.core, failures);
    this.readyOrder = new ReadyOrder(bound, failures);
    this.#spawns = new Spawns(
      bound,
      { adopt: (row) => this.#adopt(row), enter: (tops) => this.#attach(tops) },
      failures,
    );
    this.filler = new Filler(bound, options, failures);
    this.#ongoing = new OngoingLoader(bound, this.filler.loader, options);
    options.nodes?.forEach((state, row) => {
      if (!state || !resolved.specs[row]) return;
      if (!options.rebuilt?.has(state)) bound.bind(row, state, REUSED);
      if (options.pinned?.has(state)) bound.pinned.add(row);
    });
    if (options.live) this.left = reuseLive(bound, options.live);
    else bound.disordered.fill(1);
    this.#pooled = new PooledRows(bound);
  }

  /** Whether its nodes get `afterLoad`. Those that the game adds by itself do not. */
  get hasHooks(): boolean {
    return !this.#options.keepsValues;
  }

  get isFirstVisit(): boolean {
    return this.#options.isFirstVisit ?? false;
  }

  /** Whether the node starts as on any first visit, so that what start-up code does to it stands. */
  isNewToPlayer(state: NodeState): boolean {
    const { bound } = this;
    for (let each = this.isFirstVisit ? state : null; each; each = each.parent)
      if (bound.resolved.specs[bound.rowOf(each)]?.binding) return false;
    return this.isFirstVisit;
  }

  /** Runs to its end whatever game code throws, which goes into the failures. `enterTop` adds row 0 in place of the restore. */
  run(enterTop?: () => void): LoadReport {
    const { bound, filler } = this;
    const { core } = bound.ledger;
    const { calls, gameCalls } = core;
    const { running, restoring } = startUp;
    // Only the calls that the restore's own start-up code defers run within it.
    core.calls = new CallQueue(strayCalls);
    [startUp.running, startUp.restoring] = [null, core];
    this.isSettling = true;
    sleepersOf(core)?.wakeAll(bound.nodes);
    underWay.push(this);
    try {
      const added = this.#clear();
      this.#suspects.update();
      this.#create();
      const callsBeforeStartUp = core.gameCalls;
      for (const state of this.#fill(() => filler.fill())) this.#spawns.meetLate(state);
      for (const state of added) filler.reset(state);
      this.#ongoing.begin();
      this.#replaceRebuilt();
      this.#isFilled = true;
      this.#options.afterFill?.();
      this.#enter(enterTop);
      if (core.gameCalls !== gameCalls || bound.resolved.index.traces.size > 0) this.#settle();
      const callsWhenSettled = core.gameCalls;
      this.#options.afterSettling?.(() => {
        this.#fill(() => filler.fillAgain());
        this.#ongoing.begin();
      });
      if (core.gameCalls !== callsWhenSettled) {
        this.#runStartUp();
        this.#settle();
      }
      this.isSettling = false;
      this.#ongoing.match(added);
      this.#redirect(this.#spawns.successions);
      if (core.gameCalls !== callsBeforeStartUp || filler.isUnfinished) this.#haveLastWord();
      this.#ongoing.finish(added);
      this.#options.afterFill?.();
      this.#pooled.finish();
      filler.keepTheRest(this.#options.adoptsIds);
      filler.loadDicts();
    } finally {
      this.isSettling = false;
      underWay.pop();
      if (underWay.length === 0) startUp.edited.length = 0;
      calls.takeOver(core.calls);
      core.calls = calls;
      [startUp.running, startUp.restoring] = [running, restoring];
    }
    const { places, leftOver } = bound.resolved;
    const rest = {
      removed: this.#removed,
      leftOver,
      unresolved: filler.references.unresolved(),
      edited: false,
    };
    return reportWith(places, bound.newRows(), this.#added.map(pathOf), rest);
  }

  /** What `run` would report, as far as that can be known without running start-up code. */
  preview(): LoadReport {
    const { nodes, resolved } = this.bound;
    const { specs, places, leftOver } = resolved;
    const created = specs.flatMap((spec, row) => (spec && !nodes[row] ? places.ofRow(row) : []));
    const hasRow = new Set(created);
    for (const instance of this.#creator.instancesWithLosses()) {
      const row = this.bound.rowOf(instance);
      const lacking = this.#absences
        .lackingIn(instance, row)
        .filter(({ parent }) => S.placedIn(instance, parent));
      const withRows = new Set(resolved.templates.filter((_, each) => !nodes[each]));
      for (const { id } of lacking.filter((template) => !withRows.has(template)))
        created.push(`${places.ofRow(row)}/${id}`);
    }
    const outgoing = this.#outgoing(this.#judge(this.left));
    const unresolved = this.filler.references.predictUnresolved(outgoing, hasRow);
    return { created, removed: pathsOf(outgoing), leftOver, unresolved, edited: false };
  }

  createdNodes(): Node[] {
    const { bound } = this;
    return [...bound.newRows().map((row) => bound.nodes[row]!), ...this.#added].map((state) => state.node);
  }

  /** The nodes whose fields were restored. */
  loadedNodes(): Node[] {
    const { nodes, resolved } = this.bound;
    return this.bound.rowsWhere((row) => !!resolved.specs[row]!.binding).map((row) => nodes[row]!.node);
  }

  /** Whether game code cannot free the node now. */
  protects(state: NodeState): boolean {
    const { bound } = this;
    return this.isSettling && (bound.rowOf(state) >= 0 || (bound.isWorld && bound.ledger.booted.has(state)));
  }

  /** For a node that game code adds. Returns the node that is to enter the tree, if any is. */
  admit(child: NodeState, parent: NodeState, isFirstEntry: boolean): NodeState | null {
    const { bound, broughtIn } = this;
    if (bound.rowOf(child) >= 0) return child;
    const isOwn = child.serial >= bound.firstSerial;
    // To a load of the whole world, no node is from elsewhere.
    if (!isOwn && !bound.isWorld) broughtIn.add(child);
    const isForeign = (state: NodeState | null): boolean => {
      for (; state && bound.rowOf(state) < 0; state = state.parent) if (broughtIn.has(state)) return true;
      return false;
    };
    const mayTakeOver =
      (isFirstEntry || bound.isWorld) && this.#isFilled && !(broughtIn.size > 0 && isForeign(parent));
    return mayTakeOver ? this.#spawns.meet(child, parent) : child;
  }

  /** For each node that enters the tree for the first time. */
  noteEntry(state: NodeState): void {
    const { bound } = this;
    if (bound.resolved.index.traces.size > 0 && !bound.resolved.specs[bound.rowOf(state)]?.binding)
      giveTracedRolls(state);
    const isUnmet = !(state.flags & S.ADDED_LATE) && !state.owner && state.serial >= bound.firstSerial;
    if (
      isUnmet &&
      this.#isFilled &&
      bound.rowOf(state) < 0 &&
      bound.how[bound.rowOf(state.parent)] === CREATED
    )
      this.#spawns.meetLate(state);
  }

  /** For `getNode`: a node that has yet to enter the tree, or one that play has moved or destroyed. */
  findAbsent(parent: NodeState, name: string): NodeState | undefined {
    const { bound } = this;
    const placed = this.spares.find(parent, name);
    const row = placed ? bound.rowOf(placed) : bound.childRow(parent, name);
    // Start-up code may have cleared the parent that play had moved a placed node to.
    const hasPlace = !placed || (row > 0 && !!bound.nodeAt(bound.resolved.parentOf(row))?.tree);
    const found = bound.nodeAt(row)?.parent === null && hasPlace ? this.bringIn(row) : placed;
    // It may be below a placeholder, whose spawn has yet to come.
    if (placed?.parent && !placed.tree && row > 0) this.putInPlace(placed);
    if (placed) this.readyOrder.readyMoved(placed);
    return found ?? (bound.isWorld ? this.spares.findBooted(parent, name, bound.ledger.atStart) : undefined);
  }

  /** For start-up code that needs a placed node under its first parent. Settling undoes it. */
  putInPlace(state: NodeState): void {
    if (this.bound.rowOf(state) < 0) return this.spares.putInPlace(state);
    const parent = state.owner ? S.placedIn(state.owner, state.template!.parent) : undefined;
    if (state.flags & S.DISPLACED && parent?.tree && !S.isWithin(parent, state)) addChild(parent, state);
  }

  /** Lets a row's node enter the tree now, for start-up code that asks for it. */
  bringIn(row: number): NodeState {
    const state = this.bound.nodes[row]!;
    this.#arranger.place(row);
    if (!state.tree) this.#arranger.entering.push(state);
    this.#attach(this.#arranger.entering.splice(0));
    this.readyOrder.readyAround(state);
    return state;
  }

  /** The same for a node that start-up code adds a child to, if it is one of those that have yet to enter. */
  bringInAround(state: NodeState): void {
    const { bound } = this;
    const rows: number[] = [];
    for (let row = bound.rowOf(state); row > 0 && !bound.nodes[row]!.tree; row = bound.resolved.parentOf(row))
      rows.push(row);
    if (rows.length === 0 || bound.resolved.parentOf(rows.at(-1)!) < 0) return;
    for (const row of rows.reverse()) if (!bound.nodes[row]!.parent) this.bringIn(row);
  }

  /** Frees the live nodes that the records lack, and takes out those that move. Returns the ones that a patch has added. */
  #clear(): NodeState[] {
    const { core, group } = this.bound.ledger;
    const fates = this.#judge(this.left);
    const outgoing = this.#outgoing(fates);
    const { onRemove } = this.#options;
    for (const state of fates.untagged) setGroups(state, state.groups.without(group));
    this.#removed = pathsOf(outgoing);
    for (const state of onRemove?.hasConnections ? outgoing : []) {
      core.gameCalls++;
      if (!(state.flags & S.FREED)) this.failures.attempt(() => onRemove!.emit(state.node));
    }
    // A level exits as it does in a scene change, with the player in it.
    const level = outgoing.find((state) => state === core.currentScene);
    const isKeptOutside = (state: NodeState): boolean =>
      !!level &&
      isKeptForLater(state) &&
      S.isWithin(state, level) &&
      !S.isWithin(state.extras!.keeper, level);
    const rest = outgoing.filter((state) => !isKeptOutside(state));
    if (level) this.#free([...outgoing.filter(isKeptOutside), level]);
    this.#arranger.detachMovers();
    this.#free(rest);
    return fates.added;
  }

  #create(): void {
    const creator = this.#creator;
    creator.createRows(this.filler.loader.arguments);
    this.#describeAll();
    if (creator.extras.length > 0) this.#arranger.detachMovers();
    creator.dropExtras();
    if (!this.#options.live) return;
    this.#added = creator.addPatchedNodes();
    creator.dropExtras();
    for (const state of this.#added) if (state.parent?.tree) this.#arranger.entering.push(state);
  }

  /** A setter that edits the tree counts like any other game code. Returns the nodes that setters have added. */
  #fill(work: () => void): NodeState[] {
    const [edits, firstSerial] = [startUp.edited.length, serials.next];
    work();
    const edited = [...new Set(startUp.edited.slice(edits))];
    this.bound.ledger.core.gameCalls += edited.length;
    return edited.flatMap(S.childrenOf).filter(({ serial }) => serial >= firstSerial);
  }

  /** Undoes whatever start-up code did to the values, and then what their setters do to the tree. */
  #haveLastWord(): void {
    const { core } = this.bound.ledger;
    const { gameCalls } = core;
    const { replaced } = this.filler.loader.inPlace;
    const known = replaced.size;
    this.#fill(() => this.filler.fillAgain());
    // Start-up code may have handed on an object before it put one of its own in that place.
    if (replaced.size > known) this.#redirect([]);
    this.isSettling = core.gameCalls !== gameCalls;
    if (this.isSettling) this.#settle();
    this.isSettling = false;
  }

  /** A node that has waited and is built anew, or that a constructor has made in vain, hands on all that refers or is connected to it. */
  #replaceRebuilt(): void {
    const { nodes = [], rebuilt = new Set() } = this.#options;
    const pairs = nodes
      .flatMap((old, row): Succession[] =>
        old && rebuilt.has(old) && this.bound.nodes[row] ? [[old, this.bound.nodes[row]]] : [],
      )
      .concat(this.#creator.duplicates, this.#pooled.successions());
    for (const pair of pairs) handOverConnections(pair, this.bound);
    for (const old of [...rebuilt, ...pairs.map(([each]) => each)])
      if (!(old.flags & S.FREED)) destroy(old, this.failures, S.RETIRED, this.bound.ledger.core);
    pairs.forEach(forward);
    for (const [, next] of pairs) this.#spawns.known.add(next);
    this.#redirect(pairs);
  }

  /** Puts the nodes in their places, which runs the start-up code of those that enter the tree. */
  #enter(enterTop?: () => void): void {
    const { bound } = this;
    const { parent } = this.#options;
    if (parent && bound.nodes[0] && !bound.nodes[0].parent) this.#arranger.placeTop(parent);
    let isFirst = true;
    enterInOrder(bound, this.#arranger, () => {
      if (isFirst) orderSiblings(bound);
      if (isFirst) enterTop?.();
      isFirst = false;
      this.#runStartUp();
    });
    orderSiblings(bound);
  }

  #runStartUp(): void {
    this.#attach(this.#arranger.entering.splice(0));
    do this.bound.ledger.core.flush(this.failures);
    while (this.readyOrder.readyNext() || this.#afterStartUp());
  }

  /** Returns whether that may have run more. */
  #afterStartUp(): boolean {
    this.#options.afterStartUp?.();
    const { bound } = this;
    const { core } = bound.ledger;
    // Start-up code that has set off the restore is still running.
    const hasStarted = (state: NodeState): boolean =>
      state.serial >= bound.firstSerial ||
      ((bound.rowOf(state) > 0 || bound.isWorld) && !(state.flags & S.OWED_READY));
    // Like a spawn, such a takeover needs settling and the last word.
    core.observer?.finishStartUp(
      hasStarted,
      (state) => this.#spawns.meetPooled(state) && ++core.gameCalls > 0,
    );
    return this.#spawns.matchTheRest();
  }

  #attach(tops: readonly NodeState[]): void {
    if (tops.length > 0) new Lifecycle(this.bound.ledger.core, this.failures, false).attach(tops);
  }

  /** Undoes what game code has done to the structure. That runs game code too, so it goes on until nothing is left to undo. */
  #settle(): void {
    const { bound } = this;
    const arranger = this.#arranger;
    const rounds = new Rounds(bound);
    for (;;) {
      this.spares.free((state) => bound.rowOf(state) >= 0);
      if (this.#spawns.successions.length > 0) this.#suspects.addAll();
      const suspects = this.#suspects.rows();
      const misplaced = suspects.filter((row) => row > 0 && arranger.isMisplaced(row));
      const { absent } = this.#judge(this.#suspects.rowlessAround(suspects));
      const isTopOut = !!bound.nodes[0] && !bound.nodes[0].parent && !!this.#options.parent;
      // Start-up code has freed the node that the branch is added to.
      if (isTopOut && !this.#options.parent!.tree) return this.#giveUp([]);
      if (misplaced.length === 0 && absent.length === 0 && !isTopOut) break;
      if (rounds.isFutile(misplaced)) return this.#giveUp(absent);
      arranger.detachMovers();
      this.#free(absent);
      if (isTopOut) arranger.placeTop(this.#options.parent!);
      for (const row of this.#suspects.rows()) if (row > 0) arranger.place(row);
      this.#runStartUp();
    }
    this.#tidy();
  }

  /** Game code fights the records for ever. Its nodes stay, and saved ones that it keeps out of the tree are reported. */
  #giveUp(extras: readonly NodeState[]): void {
    const { bound } = this;
    const isLost = (row: number): boolean =>
      !bound.nodes[row]!.parent &&
      (bound.resolved.parentOf(row) >= 0 || (row === 0 && !!this.#options.parent));
    const lost = bound.rowsWhere(isLost).flatMap((row) => S.branchOf(bound.nodes[row]!));
    const rows = lost.map((state) => bound.rowOf(state)).filter((row) => row >= 0);
    this.#added = [...new Set([...this.#added, ...extras])];
    this.#removed.push(...rows.map((row) => bound.resolved.places.ofRow(row)));
    for (const row of rows) bound.nodes[row] = null;
    this.#free(lost);
    while (this.readyOrder.readyNext());
    for (const row of this.#suspects.rows()) if (row > 0) this.#arranger.putBackQuietly(row);
    this.#tidy();
  }

  /** Sets what runs no game code: names, order, groups and origins. */
  #tidy(): void {
    const { bound } = this;
    const rows = this.#suspects.rows();
    for (const row of rows) {
      if (row > 0 && bound.nodes[row]!.parent) this.#arranger.place(row);
      bound.disordered[row] = 1;
    }
    orderSiblings(bound);
    for (const row of rows) this.#describe(row);
  }

  #describeAll(): void {
    const { nodes } = this.bound;
    for (let row = 0; row < nodes.length; row++) if (nodes[row] !== null) this.#describe(row);
  }

  #describe(row: number): void {
    const { bound } = this;
    const { live, adoptsIds } = this.#options;
    const state = bound.nodes[row]!;
    const tag = bound.ledger.tag(state);
    const { traces } = bound.resolved.index;
    if (tag.notes) tag.notes = null;
    if (traces.size > 0 || state.extras?.trace) loadTrace(state, traces.get(row));
    if (tag.next || state.attachment !== tag) forgetReadings(state);
    if (adoptsIds) {
      tag.id = bound.resolved.index.column(row, ID);
      tag.era = bound.ledger.era;
    }
    if (bound.how[row] === UNCHANGED) return;
    // The node that a branch is loaded into, or that the game adds, keeps its own place.
    if (row > 0 || (!live && this.#options.parent))
      this.#arranger.describe(row, !adoptsIds || (!live && !this.#options.parent));
    else if (bound.resolved.specs[0]!.binding) this.#arranger.regroup(0, false);
  }

  #adopt(row: number): void {
    this.#describe(row);
    this.#ongoing.startUp.giveRolls(row);
    this.filler.fillSuccessor(row);
  }

  /** Points whatever holds a replaced node or component at its successor, in unsaved fields too. */
  #redirect(pairs: readonly Succession[]): void {
    const { bound } = this;
    const successors = new Map<unknown, unknown>();
    for (const pair of pairs) addSuccessors(successors, pair);
    for (const [old, next] of this.filler.loader.inPlace.replaced) {
      moveConnections(old, next, ({ maker }) => maker !== null && !(maker.flags & S.FREED));
      successors.set(old, next);
    }
    if (successors.size === 0) return;
    for (const [old, next] of successors) if (successors.has(next)) successors.set(old, successors.get(next));
    // Start-up code may have handed a node to anything.
    const isFarKnown = pairs.length > 0;
    const { core, waiting, levels } = bound.ledger;
    const own = bound
      .rowsWhere((row) => row === 0 || !bound.nodes[row]!.parent)
      .map((row) => bound.nodes[row]!);
    const tops = isFarKnown ? [...new Set([...own, core.root, ...waiting.keys()])] : own;
    if (isFarKnown) levels.replaceLinks(successors);
    for (const { filler } of underWay) filler.references.replaceLinks(successors);
    replaceFrom(
      [this.#options.outside(), ...tops.flatMap(S.branchOf).map((state) => state.node)],
      successors,
      bound.resolved.catalogue,
    );
  }

  #judge(states: readonly NodeState[]): Fates {
    const { spared } = this.#options;
    const { booted } = this.bound.ledger;
    // The game keeps such a node outside the tree, and needs it whole.
    const isPartOfKept = ({ parent, origin, flags }: NodeState): boolean =>
      !!parent &&
      (booted.has(parent) || isKeptForLater(parent)) &&
      this.bound.rowOf(parent) < 0 &&
      (!(flags & S.ADDED_LATE) || origin?.arrival === 'spawned');
    const isSpared = (state: NodeState): boolean =>
      this.isNewToPlayer(state) ||
      isPartOfKept(state) ||
      (this.broughtIn.has(state) && !this.bound.isWorld) ||
      (!!spared && S.isWithin(state, spared));
    return this.#absences.judge(states, isSpared);
  }

  #outgoing({ absent }: Fates): NodeState[] {
    const tops = this.#options.outgoing?.filter((state) => this.bound.rowOf(state) < 0) ?? [];
    return tops.length > 0 ? [...new Set([...tops, ...absent])] : absent;
  }

  #free(states: readonly NodeState[]): void {
    const { core } = this.bound.ledger;
    for (const state of states) {
      if (state.flags & S.FREED) continue;
      if (state.tree && isKeptForLater(state)) detach(state, this.failures);
      else destroy(state, this.failures, isMenu(state, core) ? 0 : S.RETIRED, core);
    }
    // The game holds these, and will add them again.
    for (const [state, putBack] of this.bound.isWorld ? this.bound.ledger.booted : []) {
      if (state.parent || state.birth === 0 || this.bound.rowOf(state) >= 0) continue;
      putBack();
      [state.birth, state.origin] = [0, null];
      for (const each of S.branchOf(state))
        each.flags &= ~(S.WAITING | (each === state ? S.DISPLACED | S.ADDED_LATE : 0));
    }
  }
}
