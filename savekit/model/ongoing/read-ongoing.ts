import { Callable, nodeIn } from '../../../engine/callable.ts';
import { branchOf, FREED, isWithin, type NodeState, RETIRED } from '../../../engine/node-state.ts';
import type { Signal } from '../../../engine/signal.ts';
import { isRemade, outlineOf } from '../../../engine/spent-tweens.ts';
import { Tween } from '../../../engine/tween.ts';
import { type Connection, hasEnded, isRemadeAtStart, markOf } from '../../../engine/wiring.ts';
import { Refusal } from '../../values/problems.ts';
import type { SaveDict } from '../../values/hooks.ts';
import type { Plan } from '../../values/plan.ts';
import type { Ledger } from '../ledger.ts';
import { isPooled } from '../pools.ts';
import { signalsWithCallables } from '../signals.ts';
import { rollsOf } from '../traces.ts';
import { problemOfHandler, servesSaved } from './handlers.ts';
import { problemOfTween, warnOfConnection, warnOfTween } from './left-out.ts';
import { Naming } from './naming.ts';
import { stepRecordOf } from './step-records.ts';
import { isSaved } from './timers.ts';

/** A saved connection. */
export interface ConnectionRecord {
  signal: string;
  call: Callable<any>;
  once?: true;
  deferred?: true;
  owner?: object;
  /** Whether a restart may make it again. */
  startUp?: true;
  /** The saved node whose start-up code made it. */
  maker?: object;
}

/** What a record has beside its fields. A key with nothing in it is left out. */
export interface OngoingRecord {
  tweens?: Tween[];
  /** These three are what start-up code makes and play has ended. */
  endedTweens?: Record<string, number>;
  endedTimers?: string[];
  endedConnections?: Record<string, string[]>;
  connections?: ConnectionRecord[];
  /** What the node's start-up code has rolled. */
  rolls?: number[];
  isReadyRequested?: true;
  /** Of a tween: its place among those of the save, in the order in which they run. */
  order?: number;
  steps?: SaveDict[];
  /** Whether start-up code has connected functions to it. */
  incomplete?: true;
}

/** By holder: the saved connections to signals that its class no longer has. Later saves write them back. */
export const keptConnections: WeakMap<object, ConnectionRecord[]> = new WeakMap();

export interface OngoingScope {
  /** The node that the records start at. Null for a search, which refuses nothing and warns of nothing. */
  readonly top: NodeState | null;
  readonly isBranch?: boolean | undefined;
  readonly needsListing?: boolean;
  /** Whether what a node's start-up code has connected ends with its level, and so holds on to nothing. */
  readonly isLeaving?: (maker: NodeState) => boolean;
}

/** Puts the tweens, delayed calls and saved connections of nodes and objects as plain data. */
export class OngoingReader {
  readonly #ledger: Ledger;
  readonly #scope: OngoingScope;
  /** For start-up code's tweens and for connections. In a branch, those that lead outside are not saved. */
  readonly #naming: Naming;
  readonly #anywhere: Naming;
  /** For play's tweens and for callables in fields. Only a branch that may pass between players refuses those that lead outside. */
  readonly #namingOfPlay: Naming;
  readonly #verdicts = new Map<Tween, boolean>();
  #orders: Map<Tween, number> | undefined;

  constructor(ledger: Ledger, scope: OngoingScope) {
    const { catalogue } = ledger.tables;
    this.#ledger = ledger;
    this.#scope = scope;
    this.#naming = new Naming(
      catalogue,
      scope.isBranch ? (target) => this.#isInside(target) : null,
      scope.needsListing,
    );
    this.#anywhere = new Naming(catalogue);
    this.#namingOfPlay = scope.needsListing ? this.#naming : this.#anywhere;
  }

  read(holder: object, plan: Plan): OngoingRecord | undefined {
    let record: OngoingRecord | undefined;
    if (plan.engineCount > 0) record = this.#readNode(nodeIn(holder)!);
    else if (holder instanceof Callable) this.#checkCall(holder);
    else if (holder instanceof Tween && !(record = this.#readTween(holder))) return undefined;
    for (const [name, signal] of signalsWithCallables(holder, plan))
      this.#readSignal(holder, name, signal, (record ??= {}));
    const kept = this.#ledger.keepsConnections && keptConnections.get(holder);
    if (kept) (record ??= {}).connections = [...(record.connections ?? []), ...kept];
    return record && Object.keys(record).length > 0 ? record : undefined;
  }

  #readNode(state: NodeState): OngoingRecord | undefined {
    const ongoing = state.extras?.ongoing;
    let record = this.#readStartUp(state);
    if (!ongoing) return record;
    record ??= {};
    const ended = new Map(ongoing.endedTweens);
    for (const tween of ongoing.tweens) {
      if (this.#isSaved(tween)) (record.tweens ??= []).push(tween);
      else if (isRemade(tween, this.#ledger.core.bootEnd))
        ended.set(outlineOf(tween), (ended.get(outlineOf(tween)) ?? 0) + 1);
    }
    if (ended.size > 0)
      record.endedTweens = Object.fromEntries([...ended].sort(([a], [b]) => (a < b ? -1 : 1)));
    if (ongoing.endedTimers.size > 0) record.endedTimers = [...ongoing.endedTimers].sort();
    return record;
  }

  #readStartUp(state: NodeState): OngoingRecord | undefined {
    const rolls = rollsOf(state);
    const record: OngoingRecord | undefined = rolls && { rolls };
    return state.extras?.readyRequest ? { ...record, isReadyRequested: true } : record;
  }

  #isSaved(tween: Tween): boolean {
    const known = this.#verdicts.get(tween);
    if (known !== undefined) return known;
    const state = tween._state;
    let verdict = tween.isValid() && !tween.hasFinished && (!state || isSaved(state, this.#ledger));
    if (verdict && this.#scope.isBranch) verdict = this.#isInside(tween.node!);
    const problem = verdict && state && problemOfTween(tween, this.#ledger, this.#anywhere);
    if (problem && this.#scope.top) warnOfTween(tween, this.#ledger, problem);
    verdict &&= !problem;
    this.#verdicts.set(tween, verdict);
    return verdict;
  }

  #readTween(tween: Tween): OngoingRecord | undefined {
    if (!this.#isSaved(tween)) return undefined;
    const problem = this.#scope.needsListing && problemOfTween(tween, this.#ledger, this.#naming);
    if (problem) throw new Refusal(problem);
    const order = this.#orderOf(tween);
    const steps = tween._steps.flatMap((tweeners, step) =>
      tweeners.map((tweener, i) => {
        const isForeign = tween.isFromStartUp && !tweener.isInert && !!this.#naming.problemOfTweener(tweener);
        const isUnderWay = step === tween.step && !tween.isBetweenSteps;
        const record = stepRecordOf(tweener, isUnderWay, tweener.isIncomplete || isForeign);
        return i === 0 ? record : Object.assign(record, { parallel: true });
      }),
    );
    return {
      ...(order !== undefined && { order }),
      ...(this.#hasOwnHandlers(tween) && { incomplete: true }),
      steps,
    };
  }

  /** Whether the start-up code that made the tween has connected what no save can hold. */
  #hasOwnHandlers({ isFromStartUp, _lacksHandlers, _signals, _making }: Tween): boolean {
    const isOwn = (each: Connection): boolean =>
      each.endedAt === 0 &&
      each.step === _making?.step &&
      isRemadeAtStart(each, this.#ledger.core.bootEnd) &&
      !hasEnded(each) &&
      servesSaved(each, this.#ledger) &&
      !!problemOfHandler(each, this.#naming);
    const signals = isFromStartUp && _signals ? Object.values(_signals) : [];
    return _lacksHandlers || signals.some((signal) => signal.allConnections().some(isOwn));
  }

  #orderOf(tween: Tween): number | undefined {
    const { top } = this.#scope;
    if (!top?.tree) return undefined;
    if (this.#orders) return this.#orders.get(tween);
    const all =
      top === top.tree.root
        ? top.tree.tweens.all()
        : branchOf(top)
            .flatMap(({ extras }) => [...(extras?.ongoing?.tweens ?? [])])
            .sort((a, b) => a._slot - b._slot);
    this.#orders = new Map(all.filter((each) => this.#isSaved(each)).map((each, order) => [each, order]));
    return this.#orders.get(tween);
  }

  #checkCall(call: Callable<any>): void {
    const isChecked = call._isApproved && this.#scope.top;
    const naming = this.#namingOfPlay;
    const problem = isChecked && (naming.problemOfCall(call) ?? naming.problemOfListing(call));
    if (problem) throw new Refusal(problem);
  }

  #readSignal(holder: object, name: string, signal: Signal<any>, record: OngoingRecord): void {
    const { top, isLeaving } = this.#scope;
    // From now on the signal keeps these itself, for a level that comes back and connects them again.
    const spent = (signal.extras.spent ??= new Map<string, NodeState | null>());
    for (const each of signal.allConnections()) {
      const { handler, maker, owner } = each;
      if (typeof handler === 'function' || hasEnded(each) || !servesSaved(each, this.#ledger)) continue;
      if (problemOfHandler(each, this.#anywhere)) continue;
      const isOfStart = isRemadeAtStart(each, this.#ledger.core.bootEnd);
      // What play connects to a tween is part of that tween.
      const isOfTween = holder instanceof Tween && !isOfStart;
      const leadsOutside = this.#scope.isBranch && !isOfTween && problemOfHandler(each, this.#naming);
      if (leadsOutside && !isOfStart && each.source === 'play' && each.endedAt === 0)
        warnOfConnection(nodeIn(holder) ?? top!, this.#ledger, leadsOutside);
      if (leadsOutside) continue;
      const isStartUp = isOfStart && !(maker && maker.flags & FREED);
      if (each.endedAt > 0 && isOfStart) spent.set(markOf(handler), nodeIn(handler.target));
      if (each.endedAt > 0 || (maker && !(maker.flags & FREED) && isLeaving?.(maker))) continue;
      const namesMaker =
        isStartUp && maker && top && isSaved(maker, this.#ledger) && this.#mayName(maker, top);
      (record.connections ??= []).push({
        signal: name,
        call: handler,
        ...(each.once && { once: true }),
        ...(each.deferred && { deferred: true }),
        ...(owner && { owner: owner.node }),
        ...(isStartUp && { startUp: true }),
        ...(namesMaker && { maker: maker.node }),
      });
    }
    for (const [mark, target] of spent)
      if (target && (target.flags & (FREED | RETIRED)) === FREED) spent.delete(mark);
    if (spent.size > 0) (record.endedConnections ??= {})[name] = [...spent.keys()].sort();
  }

  /** A remembered level must not name a maker outside it, which would keep that node from being freed. */
  #mayName(maker: NodeState, top: NodeState): boolean {
    return top === this.#ledger.core.root || isWithin(maker, top);
  }

  #isInside(target: object): boolean {
    const { project, constants } = this.#ledger.tables.catalogue;
    const state = nodeIn(target);
    let outermost = state;
    while (outermost?.parent) outermost = outermost.parent;
    // A branch holds the pooled nodes that it refers to.
    if (state) return isWithin(state, this.#scope.top!) || isPooled(outermost!);
    return project.pathOfAsset(target) === undefined && !constants.has(target);
  }
}
