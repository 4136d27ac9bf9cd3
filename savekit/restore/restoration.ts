import type { Failures } from '../../engine/failures.ts';
import { Lifecycle } from '../../engine/lifecycle.ts';
import { branchOf, FREED, isWithin, type NodeState, OWED_READY } from '../../engine/node-state.ts';
import { Node, stateOf } from '../../engine/node.ts';
import { pathOf, pathsOf } from '../../engine/paths.ts';
import { setGroups } from '../../engine/settings.ts';
import type { Ledger } from '../model/ledger.ts';
import type { SaveKitResource } from '../model/resource.ts';
import { TAG_BITS } from '../snapshot/cells.ts';
import { isFirstSight } from '../snapshot/first-sight.ts';
import * as R from '../snapshot/records.ts';
import { Arranger } from './arrange.ts';
import { Cast, CREATED, HELD, isNew, REUSED, UNCHANGED } from './cast.ts';
import { Creator } from './create.ts';
import { Filler, type FillOptions } from './filler.ts';
import { bequeath, type Pair } from './heirs.ts';
import { runWithLastWord } from './last-word.ts';
import { matchLive } from './match.ts';
import { Placements } from './placements.ts';
import { type RemoveOptions, Remover } from './remover.ts';
import { type LoadReport, reportWith } from './report.ts';
import type { Resolved } from './resolve.ts';
import { Takeover } from './takeover.ts';
import { attachInWaves } from './waves.ts';

export interface RestoreOptions extends FillOptions, RemoveOptions {
  /** The manager's globals, whether or not they are loaded. */
  readonly outside: object;
  /** Without `live`: where the new branch goes. */
  readonly parent?: NodeState;
  /** For records that were just captured: their nodes, by row. */
  readonly states?: readonly NodeState[];
  /** Those of `states` that something outside refers to, so that no newcomer can take their place. */
  readonly pinned?: ReadonlySet<NodeState>;
  /** Whether an id is enough to know a node by. */
  readonly trustsIds?: boolean;
  /** Branches that enter the tree with this one, and need the last word too. */
  readonly companions?: readonly Restoration[];
  /** Runs when the values are filled in: before any start-up code, and again after the last word. */
  readonly afterFill?: (restoration: Restoration) => void;
}

/** One load of records into a tree: the world, a level or a branch. Making it changes nothing. */
export class Restoration {
  readonly cast: Cast;
  readonly filler: Filler;
  readonly #options: RestoreOptions;
  readonly failures: Failures;
  readonly #placements: Placements;
  readonly #arranger: Arranger;
  readonly takeover: Takeover;
  readonly #creator: Creator;
  readonly #remover: Remover;
  readonly #unclaimed: readonly NodeState[] = [];
  #hasRunGameCode = false;
  #removed: string[] = [];
  readonly #added: NodeState[] = [];
  readonly #taken = new Set<number>();

  constructor(ledger: Ledger, resolved: Resolved, options: RestoreOptions, failures: Failures) {
    const cast = (this.cast = new Cast(resolved, ledger));
    this.#options = options;
    this.failures = failures;
    this.#placements = new Placements(cast);
    this.#arranger = new Arranger(cast, failures);
    this.#creator = new Creator(cast, this.#placements, failures);
    this.#remover = new Remover(cast, this.#placements, options, failures);
    this.filler = new Filler(cast, options, failures);
    this.takeover = new Takeover(
      cast,
      failures,
      (row, old) => {
        this.#describe(row, true);
        this.filler.fillRow(row);
        this.filler.references.redirect(row, old);
      },
      options.pinned,
    );

    options.states?.forEach(
      (state, row) =>
        resolved.specs[row] && cast.claim(row, state, state.flags & OWED_READY ? CREATED : REUSED),
    );
    if (options.live) {
      cast.claim(0, options.live.nodes[0]!, REUSED);
      this.#unclaimed = matchLive(cast, options.live, options.waiting ?? [], options.trustsIds ?? false);
    } else cast.disordered.fill(1);
    if (options.links) this.#claimHeld(options.links);
  }

  /** What `run` would report, as far as that can be known without running start-up code. */
  preview(): LoadReport {
    const { nodes, resolved } = this.cast;
    const { specs, places, leftOver } = resolved;
    const created = specs.flatMap((spec, row) => (spec && !nodes[row] ? places.ofRow(row) : []));
    specs.forEach((spec, row) => {
      const scene = spec?.template?.instanceOf;
      for (const template of scene && nodes[row] ? this.#placements.addedTo(scene) : []) {
        if (!this.cast.placedIn(nodes[row]!, template)) created.push(`${places.ofRow(row)}/${template.id}`);
      }
    });
    const outgoing = this.#remover
      .outgoing(this.#unclaimed)
      .filter((state) => !this.#placements.wasUnsaved(state));
    return {
      created,
      removed: pathsOf(outgoing),
      leftOver,
      unresolved: this.filler.references.predictUnresolved(outgoing, new Set(created)),
      edited: false,
    };
  }

  /** Runs to its end whatever game code throws, which goes into `failures`. */
  run(): LoadReport {
    runWithLastWord([...(this.#options.companions ?? []), this], (finishStartUp) =>
      this.#attach(finishStartUp),
    );
    const { places, leftOver } = this.cast.resolved;
    const rows = this.#rowsWhere(isNew);
    const rest = {
      removed: this.#removed,
      leftOver,
      unresolved: this.filler.references.unresolved(),
      edited: false,
    };
    return reportWith(places, rows, this.#added.map(pathOf), rest);
  }

  /** Whether a node that was not there before may have an `afterLoad`. */
  get mayHaveAddedHooks(): boolean {
    return (
      this.#hasRunGameCode || this.#creator.hasExtras || this.#added.length > 0 || this.filler.hasMetHooks
    );
  }

  /** Whether the node's `afterLoad` follows this restore. None follows that of records that were just captured. */
  announces(state: NodeState): boolean {
    return !this.#options.states && isWithin(state, this.cast.nodes[0]!);
  }

  get resources(): SaveKitResource[] {
    return this.filler.resources;
  }

  createdNodes(): Node[] {
    return [...this.#rowsWhere(isNew).map((row) => this.cast.nodes[row]!), ...this.#added].map(
      (state) => state.node,
    );
  }

  /** The nodes whose fields were restored. */
  loadedNodes(): Node[] {
    const { nodes, resolved } = this.cast;
    return this.#rowsWhere(() => true).flatMap((row) =>
      resolved.specs[row]!.binding ? nodes[row]!.node : [],
    );
  }

  /** For start-up code that asks for a node which the records have: it enters the tree now. */
  takeBorn(birth: number, parent: NodeState | null): NodeState | undefined {
    const { cast } = this;
    const row = this.takeover
      .rowsBorn(birth)
      ?.find(
        (each) =>
          cast.resolved.column(each, R.PARENT) >= 0 &&
          (!parent || cast.nodeIn(each, R.PARENT) === parent) &&
          cast.nodes[each]?.node.isFreed() === false &&
          isFirstSight(this.#taken, each),
      );
    if (row === undefined) return undefined;
    this.#arranger.place(row);
    if (!cast.nodes[row]!.tree) this.#arranger.entering.push(cast.nodes[row]!);
    this.#enter();
    return cast.nodes[row]!;
  }

  #rowsWhere(test: (how: number) => boolean): number[] {
    const { nodes, how } = this.cast;
    const rows: number[] = [];
    for (let row = 0; row < nodes.length; row++) if (test(how[row]!) && nodes[row]) rows.push(row);
    return rows;
  }

  #claimHeld(links: readonly unknown[]): void {
    const { resolved } = this.cast;
    resolved.specs.forEach((spec, row) => {
      if (spec?.kind.role !== 'held') return;
      const node = links[resolved.records.cells[resolved.column(row, R.START)]! >> TAG_BITS];
      // The game may have freed it, or given it another place, meanwhile.
      if (!(node instanceof Node) || node.isFreed() || node.getParent() || node.isInsideTree()) return;
      if (this.cast.rowOf(stateOf(node)) < 0) this.cast.claim(row, stateOf(node), HELD);
    });
  }

  /** Detach, create, fill. */
  prepare(): void {
    const { cast } = this;
    const { core } = cast.ledger;
    const { gameCalls } = core;
    for (const state of this.#unclaimed) {
      if (this.#placements.wasUnsaved(state) && !this.#options.spared)
        setGroups(state, state.groups.without(cast.ledger.group));
    }
    const outgoing = this.#remover.outgoing(this.#unclaimed);
    this.#removed = pathsOf(outgoing);
    this.#remover.announce(outgoing);
    this.#remover.freeLevel();
    this.#arranger.detachMovers(true);
    this.#remover.free(outgoing);
    if (core.gameCalls !== gameCalls) this.#forgetFreed();

    const creator = this.#creator;
    creator.createRows();
    this.#describeChanged();
    if (creator.hasExtras) this.#arranger.detachMovers(true);
    creator.dropExtras();
    this.filler.fill();
    this.#options.afterFill?.(this);
    if (!this.#placements.hasAdditions || this.#options.states) return;
    creator.addPatchedNodes(
      (state) => this.filler.fields.reset(state),
      (state) => {
        this.#added.push(state);
        if (state.parent!.tree) this.#arranger.entering.push(state);
      },
    );
  }

  #describeChanged(): void {
    const { how } = this.cast;
    for (let row = 0; row < how.length; row++) if (how[row] !== UNCHANGED) this.#describe(row, true);
  }

  #describe(row: number, isFirstTime: boolean): void {
    const { nodes, how, resolved } = this.cast;
    const { live, states, adoptsIds } = this.#options;
    if (!nodes[row]) return;
    if (how[row] === HELD) this.#arranger.readmit(row);
    else if (row > 0 || !(live ?? states))
      this.#arranger.describe(row, isFirstTime, !adoptsIds || states !== undefined);
    else if (resolved.specs[0]!.binding) this.#arranger.regroup(0, false);
  }

  /** Link and attach, which runs the start-up code. */
  #attach(finishStartUp: () => void): void {
    const { parent } = this.#options;
    if (parent && this.cast.nodes[0]) this.#arranger.placeTop(parent);
    const { core } = this.cast.ledger;
    const { gameCalls } = core;
    const commit = (): void => {
      this.#enter();
      finishStartUp();
    };
    attachInWaves(this.cast, {
      arranger: this.#arranger,
      order: () => this.#order(),
      commit,
    });
    if (core.gameCalls !== gameCalls && this.#replaceFreed()) commit();
  }

  /** Start-up code may clear out its children, and with them saved nodes. They are made once more. */
  #replaceFreed(): boolean {
    const { nodes, how } = this.cast;
    const freed = this.#rowsWhere((each) => each !== HELD).filter(
      (row) => row > 0 && nodes[row]!.flags & FREED,
    );
    if (freed.length === 0 || !nodes[0] || nodes[0].flags & FREED) return false;
    for (const row of freed) nodes[row] = null;
    this.#creator.createRows();
    for (const row of freed) this.#describe(row, true);
    this.#arranger.detachMovers(false);
    this.#creator.dropExtras();
    for (const row of freed) this.filler.fillRow(row);
    for (let row = 1; row < nodes.length; row++) if (how[row] !== HELD) this.#arranger.place(row);
    return true;
  }

  #enter(): void {
    new Lifecycle(this.cast.ledger.core, this.failures, false).attach(this.#arranger.entering.splice(0));
  }

  #order(): void {
    const { rehomed } = this.cast.resolved;
    const isPatched = (state: NodeState): boolean => {
      const row = this.cast.rowOf(state);
      return row >= 0
        ? rehomed.has(row)
        : this.#placements.isAdded(state) && this.#placements.isOwnConcern(state.template!);
    };
    this.#arranger.order(rehomed.size > 0 || this.#placements.hasAdditions ? isPatched : null);
  }

  /** Frees newcomers in favour of nodes that stay, which take their place in all that holds them. */
  dismiss(doubles: readonly Pair[]): void {
    const { ledger, resolved } = this.cast;
    if (doubles.length > 0) bequeath(doubles, ledger.core.root, this.#options.outside, resolved.catalogue);
    this.#remover.free(doubles.map(([double]) => double));
  }

  /** Undoes the moves and renames that game code has made during the load. */
  putBack(): void {
    this.#hasRunGameCode = true;
    this.#forgetFreed();
    this.#arranger.detachMovers(false);
    for (let row = 1; row < this.cast.nodes.length; row++) this.#arranger.place(row);
    this.#enter();
  }

  /** Frees the saveable nodes that have no record and are not `guests`, and sets order and groups once more. */
  tidy(guests: ReadonlySet<NodeState>): void {
    const { cast } = this;
    if (cast.nodes[0]) this.#remover.free(this.#remover.absentAmong(branchOf(cast.nodes[0]), guests));
    cast.ledger.core.flush(this.failures);
    this.#forgetFreed();
    cast.disordered.fill(1);
    this.#order();
    for (let row = 0; row < cast.nodes.length; row++) this.#describe(row, false);
  }

  finishValues(hasStartUpRun: boolean): void {
    if (hasStartUpRun || this.filler.isUnfinished) this.filler.fillAgain();
    this.#options.afterFill?.(this);
    this.filler.keepIdentities();
  }

  #forgetFreed(): void {
    const { nodes } = this.cast;
    for (let row = 0; row < nodes.length; row++)
      if (nodes[row] && nodes[row]!.flags & FREED) nodes[row] = null;
  }
}
