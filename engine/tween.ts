import type { Uninferred } from '../base/protocol.ts';
import { Failures } from '../base/failures.ts';
import { isObject, serials } from '../base/protocol.ts';
import type { Registry } from '../base/registry.ts';
import { isGone, isListener, type Listener, type Members, nodeIn } from './callable.ts';
import { ENTERING, type NodeState, RUNS_PAUSED, RUNS_UNPAUSED } from './node-state.ts';
import type { Node } from './node.ts';
import { noteChange, ongoingOf } from './ongoing.ts';
import { misuse } from './paths.ts';
import { Signal, type SignalName, watchedSignal } from './signal.ts';
import { startUp } from './start-up.ts';
import { wiring } from './wiring.ts';
import { type Ease, EASES, type Transition, TRANSITIONS } from './easing.ts';
import { keysOf, type PropertyPath, readPath, type ValueAt } from './property-path.ts';
import { rememberEnd } from './spent-tweens.ts';
import {
  AwaitTweener,
  CallbackTweener,
  type CurvedTweener,
  MethodTweener,
  needOneOf,
  needSeconds,
  PropertyTweener,
  Tweener,
} from './tweeners.ts';
import { areAlike, copyOf, kindOf, type Tweenable } from './tween-values.ts';

export const TWEEN_PROCESS_MODES = ['idle', 'physics'] as const;
export const TWEEN_PAUSE_MODES = ['bound', 'stop', 'process'] as const;
export const TWEEN_SIGNALS = ['finished', 'loopFinished', 'stepFinished'] as const;
export type TweenProcessMode = (typeof TWEEN_PROCESS_MODES)[number];
export type TweenPauseMode = (typeof TWEEN_PAUSE_MODES)[number];

/** A frame fails after this many loops of one tween that each take less than `INSTANT` of its seconds. */
const MAX_INSTANT_LOOPS = 10_000;
const INSTANT = 1e-4;

/** How a tween was made in this process. */
interface Making {
  /** The node whose start-up code made it, unless a constructor did, and whether that was its `_enterTree`. */
  readonly maker: NodeState | null;
  readonly isEntering: boolean;
  readonly serial: number;
  /** The value of `wiring.steps` then. */
  readonly step: number;
}

/** When a tween runs that does not follow its node. */
const RUNS = { stop: RUNS_UNPAUSED, process: RUNS_UNPAUSED | RUNS_PAUSED };

/**
 * A sequence of moves, waits and calls, with Godot 4's behaviour. `node.createTween()` makes one.
 * Its members without a `_` are what a save holds, beside the steps.
 */
export class Tween {
  /** @internal Null once it has ended. */
  node: Node | null = null;
  /** @internal The position of the step that it has reached, or -1 before its start. */
  step = -1;
  /** @internal Whether the tweeners of that step have yet to start. */
  isBetweenSteps = false;
  /** @internal */
  elapsed = 0;
  /** @internal */
  paused = false;
  /** @internal */
  speed = 1;
  /** @internal 0 is for ever. */
  loops = 1;
  /** @internal */
  loopsDone = 0;
  /** @internal */
  runsIn: TweenProcessMode = 'idle';
  /** @internal */
  pauseMode: TweenPauseMode = 'bound';
  /** @internal These four are for the tweeners that are added next. */
  trans: Transition = 'linear';
  /** @internal */
  ease: Ease = 'inOut';
  /** @internal */
  isParallel = false;
  /** @internal */
  joinsNext = false;
  /** @internal Whether a constructor or start-up code made it, in this process or before a save. */
  isFromStartUp = false;

  /** @internal The tweeners of each step run side by side. */
  _steps: Tweener[][] = [];
  /** @internal Those of `step`, or null if that has to be looked up. Whatever interrupts the tween clears it. */
  _current: Tweener[] | null = null;
  /** @internal That of `node`, while it is listed there. */
  _state: NodeState | null = null;
  /** @internal Its position in its tree's list, or -1. */
  _slot = -1;
  /** @internal Null if a load made it. */
  _making: Making | null = null;
  /** @internal From a save that could not hold what start-up code had connected to it. */
  _lacksHandlers = false;
  /** @internal */
  _signals: { [Name in (typeof TWEEN_SIGNALS)[number]]?: Signal<any> } | null = null;

  /** After the last loop. A tween that is killed does not emit it. */
  get finished(): Signal {
    return this.#signal('finished');
  }

  /** After each loop but the last. */
  get loopFinished(): Signal<[loopsDone: number]> {
    return this.#signal('loopFinished');
  }

  get stepFinished(): Signal<[index: number]> {
    return this.#signal('stepFinished');
  }

  /** Moves a number, vector, turn, colour or matrix to `goal`. The path can go further, as `position.x` does. */
  tweenProperty<T, Path extends PropertyPath<T>>(
    target: Members<T>,
    path: Path,
    goal: ValueAt<T, Path>,
    seconds: number,
  ): PropertyTweener<ValueAt<T, Path>> {
    const isPath = isObject(target) && typeof path === 'string';
    const value = isPath ? readPath(target, keysOf(path), this._state?.tree?.tree.project) : undefined;
    if (!areAlike(value, goal)) {
      throw this.#misuse(
        value === undefined
          ? `there is no "${path}" to tween. A path leads through an object's own fields, and not into a node or an asset.`
          : `"${path}" holds ${kindOf(value)}, and cannot be tweened to ${kindOf(goal)}. Both must be numbers, or of one math type.`,
      );
    }
    const tweener = new PropertyTweener<ValueAt<T, Path>>();
    tweener.target = target;
    tweener.key = path;
    return this.#appendCurved(tweener, goal as Tweenable, seconds);
  }

  tweenInterval(seconds: number): Tweener {
    const tweener = new Tweener();
    tweener.duration = needSeconds(seconds, 'An interval');
    return this.#append(tweener);
  }

  tweenCallback(callback: Listener): CallbackTweener {
    const tweener = new CallbackTweener();
    tweener.listener = this.#given(callback);
    return this.#append(tweener);
  }

  /** Calls `method` in each frame, with a value on its way from `from` to `to`. */
  tweenMethod(method: Listener<[number]>, from: number, to: number, seconds: number): MethodTweener;
  tweenMethod<Value extends Tweenable>(
    method: Listener<[Uninferred<Value>]>,
    from: Value,
    to: Value,
    seconds: number,
  ): MethodTweener;
  tweenMethod(method: Listener<any>, from: Tweenable, to: Tweenable, seconds: number): MethodTweener {
    if (!areAlike(from, to)) throw this.#misuse(`a tween cannot go from ${kindOf(from)} to ${kindOf(to)}.`);
    const tweener = new MethodTweener();
    tweener.listener = this.#given(method);
    tweener.origin = copyOf(from);
    return this.#appendCurved(tweener, to, seconds);
  }

  /** Waits until the signal in a field of `holder` is emitted, or `holder` is freed. */
  tweenAwait<T>(holder: Members<T>, signal: SignalName<T>): AwaitTweener {
    if (!(isObject(holder) && Reflect.get(holder, signal) instanceof Signal))
      throw this.#misuse(
        `tweenAwait needs an object and the name of one of its signals, but "${signal}" is none.`,
      );
    const tweener = new AwaitTweener();
    tweener.target = holder;
    tweener.key = signal;
    return this.#append(tweener);
  }

  /** Makes the next tweener run beside the last. */
  parallel(): this {
    return this.#set('joinsNext', true);
  }

  /** Makes the next tweener wait for those before it, after `setParallel`. */
  chain(): this {
    return this.#set('joinsNext', false);
  }

  /** Makes each further tweener run beside the last. */
  setParallel(isParallel = true): this {
    return this.#set('isParallel', isParallel).#set('joinsNext', isParallel);
  }

  /** How often the whole sequence runs. Without a number, or with 0, that is for ever. */
  setLoops(loops = 0): this {
    if (!Number.isInteger(loops)) throw new RangeError(`setLoops needs a whole number, not ${loops}.`);
    return this.#set('loops', Math.max(loops, 0));
  }

  setSpeedScale(speed: number): this {
    if (!(Number.isFinite(speed) && speed >= 0))
      throw new RangeError(`A speed must be 0 or more, not ${speed}.`);
    return this.#set('speed', speed);
  }

  /** For the tweeners that are added from now on. The default is `linear`. */
  setTrans(trans: Transition): this {
    return this.#set('trans', needOneOf(trans, TRANSITIONS, 'A transition'));
  }

  /** The same. The default is `inOut`. */
  setEase(ease: Ease): this {
    return this.#set('ease', needOneOf(ease, EASES, 'An ease'));
  }

  /** Whether it runs after the process pass, which is the default, or after each physics pass. */
  setProcessMode(mode: TweenProcessMode): this {
    return this.#set('runsIn', needOneOf(mode, TWEEN_PROCESS_MODES, "A tween's process mode"));
  }

  /** While the tree is paused it follows its node (`bound`, the default), stands still, or goes on. */
  setPauseMode(mode: TweenPauseMode): this {
    return this.#set('pauseMode', needOneOf(mode, TWEEN_PAUSE_MODES, "A tween's pause mode"));
  }

  pause(): void {
    this.#set('paused', true);
  }

  /** Goes on after `pause`, or starts again after `stop`. */
  play(): void {
    if (!this.isValid()) throw this.#misuse('a tween that has ended cannot play again. Create another.');
    if (this.hasFinished)
      throw this.#misuse('a tween that has finished must be stopped before it plays again.');
    this.#set('paused', false);
  }

  /** Pauses it and takes it back to its start. What it has changed stays as it is. */
  stop(): void {
    this._current = null;
    this.#set('paused', true).#set('step', -1).#set('elapsed', 0).#set('loopsDone', 0);
  }

  /** Ends it where it is, for good. */
  kill(): void {
    const state = this._state;
    this.node = null;
    this.unlist();
    if (state) rememberEnd(state, this);
  }

  /** False once it has finished or been killed, or its node has been freed. */
  isValid(): boolean {
    return !isGone(this.node);
  }

  isRunning(): boolean {
    return this.isValid() && !this.paused && !this.hasFinished;
  }

  /** In its own seconds, which its speed scales. */
  getTotalElapsedTime(): number {
    return this.elapsed;
  }

  /** -1 if it loops for ever. */
  getLoopsLeft(): number {
    return this.loops === 0 ? -1 : this.loops - this.loopsDone;
  }

  /** Moves it on by hand, also while it is paused. Returns whether it has more to do. */
  customStep(seconds: number): boolean {
    if (!Number.isFinite(needSeconds(seconds, 'A step'))) throw new RangeError('A step must be finite.');
    const project = this._state?.tree?.tree.project;
    if (!project) return this.isValid();
    const { paused } = this;
    const failures = new Failures();
    this.#set('paused', false).#advance(seconds, project, failures);
    this.paused ||= paused;
    failures.rethrow();
    return this.isValid();
  }

  /** @internal */
  get hasFinished(): boolean {
    return this.loops > 0 && this.loopsDone >= this.loops;
  }

  /** @internal Its turn in a frame. `runs` is the flag of the nodes that may process now. */
  tick(seconds: number, runs: number, project: Registry, failures: Failures): void {
    if ((this.pauseMode === 'bound' ? this._state!.flags : RUNS[this.pauseMode]) & runs && !this.paused)
      this.#advance(seconds, project, failures);
  }

  /** @internal Makes it the last of a node's tweens, and of its tree's. */
  list(state: NodeState): void {
    this.unlist();
    this.node = state.node;
    ongoingOf((this._state = state)).tweens.add(this);
    state.tree?.tweens.add(this);
    noteChange(state);
  }

  /** @internal */
  unlist(): void {
    const state = this._state;
    this._current = this._state = null;
    if (!state) return;
    state.extras!.ongoing!.tweens.delete(this);
    state.tree?.tweens.remove(this);
    noteChange(state);
  }

  /** Game code that it calls may save, load, stop or kill it, so its fields are right at each such call. */
  #advance(seconds: number, project: Registry, failures: Failures): void {
    let rest = seconds * this.speed;
    let restAtLoop = Infinity;
    let instantLoops = 0;
    const sleepers = this._state?.tree?.sleepers;
    sleepers?.wake(this._state!);
    this.elapsed += rest;
    for (let tweeners = this._current ?? this.#enterStep(project, failures); tweeners && rest > 0;) {
      let surplus = rest;
      let isBusy = false;
      for (let i = 0; i < tweeners.length; i++) {
        const tweener = tweeners[i]!;
        if (tweener.isDone) continue;
        if (sleepers && tweener.target) sleepers.noteWrite(tweener.target);
        try {
          tweener.advance(rest, project);
        } catch (error) {
          failures.errors.push(error);
        }
        if (this._current !== tweeners) return;
        if (tweener.isDone) surplus = Math.min(surplus, tweener.surplus());
        else isBusy = true;
      }
      if (isBusy || !this.#leaveStep(failures)) return;
      rest = surplus;
      if (this.step === 0) {
        if (!(restAtLoop - rest >= INSTANT * this.speed) && ++instantLoops > MAX_INSTANT_LOOPS)
          return this.#endEmptyLoop(failures);
        restAtLoop = rest;
      }
      tweeners = this.#enterStep(project, failures);
      if (this.paused) return;
    }
  }

  #enterStep(project: Registry, failures: Failures): Tweener[] | null {
    if (this.step < 0) [this.step, this.isBetweenSteps] = [0, true];
    const tweeners = (this._current = this._steps[this.step] ?? null);
    if (!tweeners) this.#fail('it has nothing to do. Add its steps when you create it.', failures);
    for (const tweener of this.isBetweenSteps && tweeners ? tweeners : [])
      failures.attempt(() => tweener.start(project));
    this.isBetweenSteps = false;
    return tweeners;
  }

  /** Returns whether it goes on. */
  #leaveStep(failures: Failures): boolean {
    const tweeners = this._current;
    const index = this.step;
    const isLast = index === this._steps.length - 1;
    this.step = isLast ? 0 : index + 1;
    this.isBetweenSteps = true;
    if (isLast) this.loopsDone++;
    const emit = (signal: Signal<any> | undefined, ...args: number[]): void => {
      if (signal && this._current === tweeners) failures.attempt(() => signal.emit(...args));
    };
    emit(this._signals?.stepFinished, index);
    if (isLast && this.hasFinished) emit(this._signals?.finished);
    else if (isLast) emit(this._signals?.loopFinished, this.loopsDone);
    // A handler may have started it again.
    if (this._current === tweeners && this.hasFinished) this.kill();
    return this._current === tweeners;
  }

  /** It is no mistake if the steps that took time have lost their targets. */
  #endEmptyLoop(failures: Failures): void {
    if (this._steps.flat().some(({ isOrphaned }) => isOrphaned)) this.kill();
    else this.#fail('its loop takes no time. Add an interval to it.', failures);
  }

  #fail(problem: string, failures: Failures): void {
    failures.errors.push(this.#misuse(`a tween was killed, as ${problem}`));
    this.kill();
  }

  #appendCurved<T extends CurvedTweener>(tweener: T, goal: Tweenable, seconds: number): T {
    tweener.goal = copyOf(goal);
    tweener.duration = needSeconds(seconds, 'A duration');
    return this.#append(tweener.setTrans(this.trans).setEase(this.ease));
  }

  #append<T extends Tweener>(tweener: T): T {
    if (!this.isValid()) throw this.#misuse('a tween that has ended takes no more steps. Create another.');
    if (this.step >= 0) throw this.#misuse('a tween that has started takes no more steps. Stop it first.');
    if (this.joinsNext && this._steps.length > 0) this._steps.at(-1)!.push(tweener);
    else this._steps.push([tweener]);
    this.#set('joinsNext', this.isParallel);
    this._state?.tree?.observer?.noteTween(this);
    return tweener;
  }

  #set<Key extends keyof Tween>(key: Key, value: Tween[Key]): this {
    (this as Tween)[key] = value;
    noteChange(this._state);
    return this;
  }

  #signal(name: (typeof TWEEN_SIGNALS)[number]): Signal<any> {
    const notify = (): void => this._state?.tree?.observer?.noteTween(this);
    return ((this._signals ??= {})[name] ??= watchedSignal(notify, () => this._state?.birth === 0));
  }

  #given(listener: Listener<any>): Listener<any> {
    if (isListener(listener)) return listener;
    throw this.#misuse(`expected a callable or a function, but got ${kindOf(listener)}.`);
  }

  #misuse(problem: string): Error {
    const state = nodeIn(this.node);
    return state ? misuse(state, problem) : new Error(problem[0]!.toUpperCase() + problem.slice(1));
  }
}

/** A call that waits. `node.callLater` makes one. */
export class DelayedCall extends Tween {
  /** In seconds. 0 once it has been made or cancelled. */
  get timeLeft(): number {
    return this.isValid() ? Math.max((this._steps[0]?.[0]?.delay ?? 0) - this.elapsed, 0) : 0;
  }

  /** It does nothing to a call that has been made. */
  cancel(): void {
    this.kill();
  }
}

/** Gives a new tween to its node. */
export function begin<T extends Tween>(tween: T, state: NodeState): T {
  if (isGone(state.node)) throw misuse(state, 'the node has been freed.');
  // Whatever code has called the node's constructor, a restart calls that again.
  const maker = state.birth === 0 ? null : startUp.running;
  tween.isFromStartUp = maker !== null || state.birth === 0;
  tween._making = {
    maker,
    isEntering: ((maker?.flags ?? 0) & ENTERING) !== 0,
    serial: serials.next++,
    step: wiring.steps,
  };
  tween.list(state);
  if (state.tree) state.tree.gameCalls++;
  return tween;
}
