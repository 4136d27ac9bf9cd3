import { type Node, type Signal, Timer } from 'savekit/engine';
import { START_UP, type Step } from '../game.ts';
import type { Scope } from '../steps/kind.ts';
import { isSaved, isWithin, labelOf } from './nodes.ts';
import type { World } from './world.ts';

/** A connection that a script has made. */
interface Wire {
  readonly step: Step;
  readonly maker: Node;
  readonly phase: Scope['phase'];
  readonly handler: (delta?: unknown) => void;
  signal: Signal<any>;
  /** The node that the signal belongs to, or null for the tree and the bus. */
  holder: Node | null;
  /** Play made it, and no load may end it. */
  mustStay?: boolean;
}

export const SIGNALS = [undefined, 'part', 'treeExiting'];
const COUNT = [{ do: 'add' }];

export function signalOf(node: any, name: string | undefined): Signal | undefined {
  return name === 'part'
    ? node.part?.broke
    : name === 'treeExiting'
      ? node.treeExiting
      : (node.fired ?? node.timeout);
}

/** The connections of one process. Each handler counts on its maker and logs that it ran. */
export class Wires {
  /** The handlers that play's emits have run, since this was last emptied. */
  heard: string[] = [];
  readonly #world: World;
  #wires: Wire[] = [];

  constructor(world: World) {
    this.#world = world;
  }

  get isEmpty(): boolean {
    return this.#wires.length === 0;
  }

  connect({ self, phase }: Scope, step: Step, holder: Node | null): void {
    const signal: Signal<any> | undefined = holder ? signalOf(holder, step.signal) : this.#sharedSignal(step);
    if (!signal || self.isFreed()) return;
    // Code that runs again on one node uses one handler, and asks before it connects.
    const known =
      phase === 'enter' || phase === 'afterLoad'
        ? this.#wires.find((each) => each.maker === self && each.step === step)
        : undefined;
    const wire: Wire = known ?? {
      step,
      maker: self,
      phase,
      signal,
      holder,
      handler: (delta) => this.#hear(wire, delta),
    };
    if (signal.isConnected(wire.handler)) return;
    if (known) Object.assign(known, { signal, holder });
    else this.#wires.push(wire);
    signal.connect(wire.handler, {
      owner: step.noOwner ? undefined : self,
      once: step.once,
      deferred: step.deferred,
    });
    // A timer may be saved without the tag.
    wire.mustStay = phase === 'play' && !step.once && !(self instanceof Timer) && !this.#isRewound(wire);
    if (!START_UP.includes(phase)) this.#noteChange(wire, phase === 'play', 'a function was connected');
    else if (step.noOwner && this.#world.isInMenu)
      this.#world.changes.noteLasting('a menu connected without an owner');
  }

  undoEntry(maker: Node): void {
    for (const { phase, signal, handler } of this.#madeBy(maker))
      if (phase === 'enter' && signal.isConnected(handler)) signal.disconnect(handler);
  }

  cut(maker: Node): void {
    for (const wire of this.#madeBy(maker))
      for (const signal of this.#signalsWith(wire)) {
        signal.disconnect(wire.handler);
        this.#noteChange(wire, true, 'a connection was cut');
      }
  }

  /** For a branch that the game frees. No load puts right what its unsaved nodes connected without an owner, or any of a menu or of start-up code. */
  noteEnd(top: Node, isAny = false): void {
    const outlives = ({ step, maker }: Wire): boolean =>
      step.noOwner && (isAny || !isSaved(maker)) && isWithin(maker, top);
    if (this.#wires.some(outlives))
      this.#world.changes.noteLasting('a connection outlived its unsaved maker');
  }

  /** The connections that have outlived their makers, whose start-up code no restart will run. */
  orphans(isMeant: (maker: Node) => boolean = () => true): string[] {
    const isHeld = ({ holder, signal, handler }: Wire): boolean =>
      !holder?.isFreed() && signal.isConnected(handler);
    return this.#wires
      .filter(
        ({ step, maker, phase }) =>
          step.noOwner && START_UP.includes(phase) && maker.isFreed() && isMeant(maker),
      )
      .filter((wire) => isHeld(wire) || this.#signalsWith(wire).length > 0)
      .map((wire) => this.#describe(wire));
  }

  /** Gives a function that lists those of play's connections that a load has ended though they must stay. */
  watchLasting(): () => string[] {
    const isConnected = ({ signal, handler }: Wire): boolean => signal.isConnected(handler);
    const lasting = this.#wires.filter(
      (wire) => wire.mustStay && !this.#isRewound(wire) && isConnected(wire),
    );
    return () =>
      lasting
        .filter((wire) => !isConnected(wire) && !wire.holder?.isFreed() && !wire.maker.isFreed())
        .map((wire) => this.#describe(wire));
  }

  /** Gives a function that says what is connected to a signal. It spends no `once`, as an emit would. */
  lister(isShown: (maker: Node) => boolean): (signal: Signal<any> | undefined) => string {
    this.#wires = this.#wires.filter(({ step, maker }) => step.noOwner || !maker.isFreed());
    const shown = this.#wires.filter(({ maker }) => isShown(maker));
    return (signal) =>
      shown
        .filter(({ handler }) => signal?.isConnected(handler))
        .map((wire) => this.#describe(wire))
        .sort()
        .join(', ');
  }

  /** Those inside the tree. A load may have moved the connection to another node's signal. */
  #signalsWith({ step, handler }: Wire): Signal<any>[] {
    const { tree } = this.#world;
    const shared = this.#sharedSignal(step);
    const signals = shared
      ? [shared]
      : [tree.root, ...this.#world.nodes()].map((node) => signalOf(node, step.signal));
    return signals.filter((signal): signal is Signal<any> => signal?.isConnected(handler) === true);
  }

  #sharedSignal({ signal }: Step): Signal<any> | undefined {
    return signal === 'bus' ? this.#world.bus : signal === 'stepped' ? this.#world.tree.stepped : undefined;
  }

  #madeBy(maker: Node): Wire[] {
    return this.#wires.filter((wire) => wire.maker === maker);
  }

  #describe({ step, maker }: Wire): string {
    return `${this.#world.runner.nameOf(step)} of ${labelOf(maker)}`;
  }

  /** Whether a load puts it back as start-up code left it: it returns if it is the baseline's, and ends if it is play's. */
  #isRewound({ step, maker, holder, phase }: Wire): boolean {
    const hasSavedOwner = !step.noOwner && isSaved(maker);
    // Nothing tells whose constructor has made a connection without an owner.
    const isKnown = !(phase === 'construct' && step.noOwner);
    const isOfGame =
      isSaved(maker) || (!this.#world.isInMenu && isWithin(maker, this.#world.tree.currentScene!));
    if (START_UP.includes(phase)) return (!!holder && isSaved(holder)) || (isKnown && isOfGame);
    return phase === 'play' && hasSavedOwner && (!holder || isSaved(holder));
  }

  #noteChange(wire: Wire, isByPlay: boolean, what: string): void {
    if (isByPlay && this.#isRewound(wire)) this.#world.changes.noteRewired(what);
    else this.#world.changes.noteLasting(what);
  }

  #hear(wire: Wire, delta: unknown): void {
    const world = this.#world;
    const { maker, step } = wire;
    const isByPlay = !world.isStartingUp;
    // After a restart a waiting node has yet to connect.
    const isWaiting = labelOf(maker) === 'outside';
    if (step.once) this.#noteChange(wire, isByPlay && !isWaiting, 'a once was spent');
    if (delta === 0 || isWaiting) return;
    if (isByPlay && step.signal !== 'treeExiting') this.heard.push(this.#describe(wire));
    if (!maker.isFreed()) world.runner.run(COUNT, world.scope(maker, 'callback'));
  }
}
