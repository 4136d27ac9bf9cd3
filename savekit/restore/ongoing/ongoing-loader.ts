import { isNode, isObject } from '../../../base/protocol.ts';
import { Callable, nodeIn } from '../../../engine/callable.ts';
import { isWithin, type NodeState } from '../../../engine/node-state.ts';
import { noteChange, ongoing, ongoingOf } from '../../../engine/ongoing.ts';
import { Tween } from '../../../engine/tween.ts';
import { AwaitTweener } from '../../../engine/tweeners.ts';
import { Naming } from '../../model/ongoing/naming.ts';
import { Cursor } from '../../snapshot/cursor.ts';
import { holderOfObject } from '../../snapshot/records-index.ts';
import type { SaveDict } from '../../values/hooks.ts';
import type { Loader } from '../../values/loader.ts';
import { startsAgain } from '../absent.ts';
import type { RowNodes } from '../row-nodes.ts';
import { loadConnections } from './load-connections.ts';
import { type SavedTween, TweenLoader } from './load-tweens.ts';
import { LoadedNames } from './loaded-names.ts';
import type { OngoingContext } from './ongoing-context.ts';
import { hasOngoing, looseTargets, ongoingAt, textsIn } from './ongoing-records.ts';

export interface OngoingOptions {
  /** Whether the records are a branch, which leaves alone the connections that lead outside it. */
  readonly isBranch?: boolean;
  readonly keepsValues?: boolean;
}

/** The part of a restore that sees to callables, tweens and saved connections. It does nothing in a game without any. */
export class OngoingLoader implements OngoingContext {
  readonly bound: RowNodes;
  readonly loader: Loader;
  readonly names: LoadedNames;
  readonly naming: Naming;
  readonly #options: OngoingOptions;
  readonly #cursor: Cursor;
  #tweens: TweenLoader | undefined;
  #loose: Set<unknown> | undefined;
  #outside: Set<unknown> | undefined;
  #renamed: Map<string, string> | undefined;

  constructor(bound: RowNodes, loader: Loader, options: OngoingOptions) {
    const { catalogue, index, values } = bound.resolved;
    const { isBranch = false } = options;
    this.bound = bound;
    this.loader = loader;
    this.naming = new Naming(
      catalogue,
      isBranch ? (target) => this.#isInside(target) : null,
      values.needsListing,
    );
    // A session's save stays on the servers, so its targets can lie anywhere.
    this.names = new LoadedNames(values.needsListing ? this.naming : new Naming(catalogue), isBranch);
    this.#options = options;
    this.#cursor = new Cursor(index.records);
  }

  /** After the first filling: start-up code may call what it finds in a field. */
  begin(): void {
    const hasCalls = this.#approveCalls(() => {}) > 0;
    if (hasCalls || hasOngoing(this.bound.resolved.index)) noteChange(null);
  }

  /** After start-up code and before the last word. `added` are the nodes that a patch has added, which have no records. */
  match(added: readonly NodeState[]): void {
    if (!ongoing.isInUse) return;
    const { objects } = this.loader.reader;
    const saved = new Map<Tween, SavedTween>();
    for (const number of this.#numbersOf(Tween))
      saved.set(objects[number] as Tween, { number, ongoing: () => this.#recordOf(holderOfObject(number)) });
    const tweens = (this.#tweens = new TweenLoader(this, saved, this.#options.keepsValues ?? false));
    this.#eachRow((state, row) => tweens.match(state, this.#recordOf(row)));
    for (const state of added) tweens.match(state, undefined);
  }

  /** After the last word. */
  finish(added: readonly NodeState[]): void {
    if (!this.#tweens) return;
    const { resolved } = this.bound;
    const { specs, places, values, catalogue } = resolved;
    const { objects, untouched } = this.loader.reader;
    this.#approveCalls((number) => values.leaveOver(places.ofObject(number)));
    this.#tweens.finish();
    // Tweens outside the records may be waiting for the signal of a node that has been replaced.
    for (const { _steps, step } of this.bound.isWorld ? [] : this.bound.ledger.core.tweens.all())
      for (const each of _steps[step] ?? []) if (each instanceof AwaitTweener) each.listen(each.hasHeard);
    this.#eachRow((state, row) => {
      const record = this.#recordOf(row);
      if (record?.endedTimers || state.extras?.ongoing)
        ongoingOf(state).endedTimers = new Set(textsIn(record?.endedTimers));
      loadConnections(this, state.node, specs[row]!.binding!.plan, record, () => places.ofRow(row));
    });
    for (const { node, type } of added.filter((state) => catalogue.planOf(state.type)))
      loadConnections(this, node, catalogue.planOf(type)!, undefined, () => '');
    objects.forEach((object, number) => {
      const plan = isObject(object) && !untouched.has(number) && values.bindingOf(number)?.plan;
      if (plan)
        loadConnections(this, object, plan, this.#recordOf(holderOfObject(number)), () =>
          places.ofObject(number),
        );
    });
  }

  readonly standsFor = (saved: object | null, live: object | null): boolean => {
    if (!saved || !live || saved === live || isNode(saved) || saved.constructor !== live.constructor)
      return false;
    const { index, objects, untouched } = this.loader.reader;
    return (this.#loose ??= looseTargets(index, objects, untouched)).has(saved);
  };

  readonly presentWord = (word: string): string => {
    const { project } = this.bound.resolved.catalogue;
    this.#renamed ??= new Map(
      project.contents.class.flatMap((name) =>
        Object.entries(project.classNamed(name)!.options.renamed ?? {}),
      ),
    );
    return this.#renamed.get(word) ?? word;
  };

  startsAgain(maker: NodeState | null): boolean {
    return startsAgain(maker, this.bound);
  }

  /** Returns how many there are. */
  #approveCalls(onLeftOver: (number: number) => void): number {
    const numbers = this.#numbersOf(Callable);
    for (const number of numbers)
      if (!this.names.approveCall(this.loader.reader.objects[number] as Callable<any>)) onLeftOver(number);
    return numbers.length;
  }

  /** Those of the objects that the load fills, and that are of a class. */
  #numbersOf(type: new () => object): number[] {
    const { values } = this.bound.resolved;
    const { objects, untouched } = this.loader.reader;
    if (!values.bindings.some((binding) => binding?.plan.info.spare instanceof type)) return [];
    return [...objects.keys()].filter((number) => objects[number] instanceof type && !untouched.has(number));
  }

  #eachRow(visit: (state: NodeState, row: number) => void): void {
    const { nodes, resolved } = this.bound;
    for (let row = 0; row < nodes.length; row++)
      if (nodes[row] && resolved.specs[row]!.binding) visit(nodes[row]!, row);
  }

  #recordOf(holder: number): SaveDict | undefined {
    const { index, objects } = this.loader.reader;
    const number = ongoingAt(index, holder, this.#cursor);
    return number < 0 ? undefined : (objects[number] as SaveDict);
  }

  #isInside(target: object): boolean {
    const { nodes, resolved } = this.bound;
    const { project, constants } = resolved.catalogue;
    const state = nodeIn(target);
    if (state) return this.bound.rowOf(state) >= 0 || isWithin(state, nodes[0]!);
    const { reader, inPlace } = this.loader;
    if (this.#outside?.size !== inPlace.shared.size)
      this.#outside = new Set(Array.from(inPlace.shared, (number) => reader.objects[number]));
    return project.pathOfAsset(target) === undefined && !constants.has(target) && !this.#outside.has(target);
  }
}
