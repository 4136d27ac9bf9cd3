import type { Registry } from '../base/registry.ts';
import { type Callable, invoke, isGone, type Listener, nodeIn } from './callable.ts';
import { FREED, type NodeState } from './node-state.ts';
import { Signal } from './signal.ts';
import { type Curve, CURVES, type Ease, EASES, type Transition, TRANSITIONS } from './easing.ts';
import { keysOf, readPath, transformPartAt, writePath } from './property-path.ts';
import {
  areAlike,
  copyOf,
  endOf,
  kindOf,
  type MathValue,
  type Mixer,
  mixerOf,
  type Tweenable,
} from './tween-values.ts';

export function isSeconds(value: unknown): value is number {
  return typeof value === 'number' && value >= 0;
}

export function needSeconds(value: number, what: string): number {
  if (isSeconds(value)) return value;
  throw new RangeError(`${what} must be 0 or more seconds, not ${String(value)}.`);
}

export function needOneOf<T>(value: T, choices: readonly T[], what: string): T {
  if (choices.includes(value)) return value;
  throw new RangeError(`${what} must be one of ${choices.join(', ')}, not "${String(value)}".`);
}

/** One thing that a tween does. On its own it is a wait. */
export class Tweener {
  /** @internal */
  duration = 0;
  /** @internal */
  delay = 0;
  /** @internal */
  elapsed = 0;
  /** @internal It is set before the last call to the game, so that a save from within that call does not repeat it. */
  isDone = false;
  /** @internal The node or object that it changes or listens to. */
  target: object | null = null;
  /** @internal The path of its property, or the name of its signal. */
  key = '';
  /** @internal */
  listener: Listener<any> | null = null;
  /** @internal From a save that names what this build does not offer. It takes its time, and does nothing. */
  isInert = false;
  /** @internal From a save that could not hold its function or target. It needs those from start-up code. */
  isIncomplete = false;

  /** @internal What it names, by which a load knows its tween again. */
  get word(): string {
    const { listener } = this;
    return !listener ? this.key : typeof listener === 'function' ? '()' : listener.method;
  }

  /** @internal Whether its target, or its callable's, has been freed. */
  get isOrphaned(): boolean {
    const { listener } = this;
    if (listener) return typeof listener !== 'function' && isGone((listener as Callable).target);
    return this.key !== '' && isGone(this.target);
  }

  /** @internal Its step begins. */
  start(_project: Registry): void {
    this.elapsed = 0;
    this.isDone = false;
  }

  /** @internal Spends some seconds. */
  advance(seconds: number, _project: Registry): void {
    this.isDone = (this.elapsed += seconds) >= this.delay + this.duration;
  }

  /** @internal Once it is done: how many of the last seconds it did not need. */
  surplus(): number {
    return Math.max(this.elapsed - this.delay - this.duration, 0);
  }

  /** @internal For one whose target is gone. It hands on all its seconds. */
  protected skip(seconds: number): void {
    this.elapsed = this.delay + this.duration + seconds;
    this.isDone = true;
  }
}

class DelayableTweener extends Tweener {
  /** Waits this long from the start of its step. */
  setDelay(seconds: number): this {
    this.delay = needSeconds(seconds, 'A delay');
    return this;
  }
}

export class CallbackTweener extends DelayableTweener {
  /** @internal */
  override advance(seconds: number, project: Registry): void {
    if (this.isOrphaned) return this.skip(seconds);
    super.advance(seconds, project);
    if (this.isDone) invoke(this.listener!, []);
  }
}

/** A tweener that goes from one value to another along a curve. */
export class CurvedTweener extends DelayableTweener {
  /** @internal Null until it has been read. */
  origin: Tweenable | null = null;
  /** @internal */
  goal: Tweenable = 0;
  /** @internal */
  trans: Transition = 'linear';
  /** @internal */
  ease: Ease = 'inOut';
  /** @internal */
  protected curve: Curve = CURVES.linear.inOut;

  setTrans(trans: Transition): this {
    this.curve = CURVES[(this.trans = needOneOf(trans, TRANSITIONS, 'A transition'))][this.ease];
    return this;
  }

  setEase(ease: Ease): this {
    this.curve = CURVES[this.trans][(this.ease = needOneOf(ease, EASES, 'An ease'))];
    return this;
  }

  /** @internal A new value, for the present moment. */
  protected valueOnWayTo(end: Tweenable): Tweenable {
    if (this.isDone) return copyOf(end);
    const { origin } = this;
    if (typeof origin === 'number') return this.numberOnWayTo(end as number);
    const value = origin!.clone();
    mixerOf(value)(value, origin, end, this.curve((this.elapsed - this.delay) / this.duration));
    return value;
  }

  /** @internal It runs for each tween in each frame, so it is kept small enough to inline. */
  protected numberOnWayTo(end: number): number {
    const origin = this.origin as number;
    return this.isDone
      ? end
      : origin + (end - origin) * this.curve((this.elapsed - this.delay) / this.duration);
  }
}

export class MethodTweener extends CurvedTweener {
  /** @internal */
  override advance(seconds: number, project: Registry): void {
    if (this.isOrphaned) return this.skip(seconds);
    super.advance(seconds, project);
    if (this.elapsed >= this.delay) invoke(this.listener!, [this.valueOnWayTo(this.goal)]);
  }
}

export class PropertyTweener<Value = Tweenable> extends CurvedTweener {
  /** @internal Whether `origin` was given, and so is not read at each start. */
  hasFixedOrigin = false;
  /** @internal */
  isRelative = false;
  /** The rest follows from the above, and is worked out at the first use. */
  #end: Tweenable | null = null;
  #keys: readonly string[] = [];
  #node: NodeState | null = null;
  /** The part of a transform that is, or directly holds, the property. */
  #part: MathValue | null = null;
  #mixer: Mixer | null = null;
  #axis = '';
  /** A number in a plain field of the target, which needs no walk along a path. */
  #isPlain = false;

  /** Starts from this value, in place of the one that the property has when the tweener starts. */
  from(value: Value): this {
    if (!areAlike(this.goal, value))
      throw new TypeError(`The tween of "${this.key}" needs ${kindOf(this.goal)}, not ${kindOf(value)}.`);
    this.origin = copyOf(value as Tweenable);
    this.hasFixedOrigin = true;
    this.#end = null;
    return this;
  }

  /** Starts from the value that the property has now. */
  fromCurrent(): this {
    return this.from(readPath(this.target!, keysOf(this.key), undefined) as Value);
  }

  /** Adds the goal to the starting value. */
  asRelative(): this {
    this.isRelative = true;
    this.#end = null;
    return this;
  }

  /** @internal */
  override start(project: Registry): void {
    super.start(project);
    if (this.hasFixedOrigin) return;
    this.origin = this.#end = null;
    if (this.delay === 0) this.#readOrigin(project);
  }

  /** @internal */
  override advance(seconds: number, project: Registry): void {
    if (this.#end === null || (this.#node !== null && this.#node.flags & FREED)) {
      if (isGone(this.target)) return this.skip(seconds);
      if (this.elapsed + seconds < this.delay || !this.#prepare(project))
        return super.advance(seconds, project);
    }
    const time = (this.elapsed += seconds) - this.delay;
    if (time < 0) return;
    this.isDone = time >= this.duration;
    const end = this.#end!;
    const part = this.#part;
    if (this.#isPlain) setNumber(this.target!, this.#keys[0]!, this.numberOnWayTo(end as number));
    else if (part === null) writePath(this.target!, this.#keys, this.valueOnWayTo(end), project);
    else if (this.#mixer === null) setAxis(part, this.#axis, this.numberOnWayTo(end as number));
    else if (this.isDone) part.copy(end as never);
    else this.#mixer(part, this.origin, end, this.curve(time / this.duration));
  }

  #readOrigin(project: Registry): void {
    const value =
      this.isInert || isGone(this.target) ? null : readPath(this.target!, keysOf(this.key), project);
    if (areAlike(this.goal, value)) this.origin = copyOf(value as Tweenable);
  }

  /** Returns false if there is nothing to change. */
  #prepare(project: Registry): boolean {
    if (this.origin === null) this.#readOrigin(project);
    if (this.origin === null || this.isInert) return false;
    const keys = (this.#keys = keysOf(this.key));
    const end = (this.#end = endOf(this.origin, this.goal, this.isRelative));
    const part = transformPartAt(this.target!, keys[0]!);
    const isWhole = keys.length === 1 && areAlike(end, part);
    const isAxis = keys.length === 2 && typeof end === 'number' && ['x', 'y', 'z'].includes(keys[1]!);
    this.#node = nodeIn(this.target);
    this.#part = isWhole || (isAxis && part && keys[1]! in part) ? part : null;
    this.#mixer = isWhole ? mixerOf(part!) : null;
    this.#axis = keys[1] ?? '';
    this.#isPlain =
      keys.length === 1 &&
      typeof end === 'number' &&
      Object.getOwnPropertyDescriptor(this.target, this.key)?.writable === true;
    return true;
  }
}

function setNumber(target: object, key: string, value: number): void {
  const fields = target as Record<string, unknown>;
  if (typeof fields[key] === 'number') fields[key] = value;
}

/** Written out, as a computed key is several times slower. */
function setAxis(part: object, axis: string, value: number): void {
  const vector = part as Record<'x' | 'y' | 'z', number>;
  if (axis === 'x') vector.x = value;
  else if (axis === 'y') vector.y = value;
  else vector.z = value;
}

/** It connects nothing: it watches the signal's count of emits, which a load or a successor cannot leave behind. */
export class AwaitTweener extends Tweener {
  #signal: Signal | null = null;
  #emits = 0;
  #hasHeard = false;

  constructor() {
    super();
    this.duration = Infinity;
  }

  /** Goes on after this long, if the signal has not come. */
  setTimeout(seconds: number): this {
    this.duration = needSeconds(seconds, 'A timeout');
    return this;
  }

  /** @internal Whether the signal has been emitted since the step began. */
  get hasHeard(): boolean {
    return this.#hasHeard || (this.#signal !== null && this.#signal.emits !== this.#emits);
  }

  set hasHeard(hasHeard: boolean) {
    this.listen(hasHeard);
  }

  /** @internal Looks the signal up, and counts its emits from now. */
  listen(hasHeard: boolean): void {
    const signal: unknown = this.isInert || isGone(this.target) ? null : Reflect.get(this.target!, this.key);
    this.#signal = signal instanceof Signal ? signal : null;
    this.#emits = this.#signal?.emits ?? 0;
    this.#hasHeard = hasHeard;
  }

  /** @internal */
  override start(project: Registry): void {
    super.start(project);
    this.listen(false);
  }

  /** @internal */
  override advance(seconds: number, project: Registry): void {
    const { hasHeard } = this;
    // Its holder may have been replaced or freed.
    this.listen(hasHeard);
    super.advance(seconds, project);
    this.isDone ||= hasHeard || this.#signal === null;
  }
}
