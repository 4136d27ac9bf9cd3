import { type Callable, nodeIn } from '../../../engine/callable.ts';
import { type NodeState, OWED_READY } from '../../../engine/node-state.ts';
import { ongoingOf } from '../../../engine/ongoing.ts';
import { EASES, TRANSITIONS } from '../../../engine/easing.ts';
import { isRemade, keepSpent, outlineOf } from '../../../engine/spent-tweens.ts';
import { Tween, TWEEN_PAUSE_MODES, TWEEN_PROCESS_MODES } from '../../../engine/tween.ts';
import { AwaitTweener, isSeconds, type Tweener } from '../../../engine/tweeners.ts';
import { hasEnded, isRemadeAtStart } from '../../../engine/wiring.ts';
import { MissingNode } from '../../model/missing-node.ts';
import { servesSaved } from '../../model/ongoing/handlers.ts';
import { tweenerOf } from '../../model/ongoing/step-records.ts';
import type { SaveDict } from '../../values/hooks.ts';
import type { OngoingContext } from './ongoing-context.ts';
import { entriesIn, listIn } from './ongoing-records.ts';
import { matchTweens } from './takeover.ts';

/** A tween that is an object of the records. */
export interface SavedTween {
  readonly number: number;
  /** What its record has beside its fields. */
  readonly ongoing: () => SaveDict | undefined;
}

const isCount = (value: unknown): boolean => Number.isInteger(value) && (value as number) >= 0;

/** Whether its fields are ones that the game could have written. */
function isSound(tween: Tween): boolean {
  const { step, speed, loops, loopsDone } = tween;
  return (
    [step === -1 ? 0 : step, loops, loopsDone].every(isCount) &&
    (tween.paused ? step : Math.max(step, 0)) < tween._steps.length &&
    !tween.hasFinished &&
    [speed, tween.elapsed].every(isSeconds) &&
    Number.isFinite(speed) &&
    TWEEN_PROCESS_MODES.includes(tween.runsIn) &&
    TWEEN_PAUSE_MODES.includes(tween.pauseMode) &&
    TRANSITIONS.includes(tween.trans) &&
    EASES.includes(tween.ease)
  );
}

const namersOf = (steps: Tweener[][]): Tweener[] => steps.flat().filter(({ word }) => word !== '');

/** Gives nodes the tweens of their records. A live tween that is one of those stays, so whatever holds it stays right. */
export class TweenLoader {
  readonly #context: OngoingContext;
  readonly #saved: Map<Tween, SavedTween>;
  /** Whether the nodes keep their values, and so what their `_enterTree` does counts. */
  readonly #keepsValues: boolean;
  readonly #lists = new Map<NodeState, Tween[]>();
  /** For each tween that goes on: start-up code's tween and its steps, which supply the functions and targets that no save holds. */
  readonly #donors = new Map<Tween, { readonly taker: Tween; readonly steps: Tweener[][] }>();

  constructor(context: OngoingContext, saved: Map<Tween, SavedTween>, keepsValues: boolean) {
    this.#context = context;
    this.#saved = saved;
    this.#keepsValues = keepsValues;
  }

  /** Call it after start-up code and before the last word. It ends the tweens that the node must not have. */
  match(state: NodeState, record: SaveDict | undefined): void {
    if (!state.extras?.ongoing && !record?.tweens && !record?.endedTweens) return;
    const { bound, presentWord } = this.#context;
    const ongoing = ongoingOf(state);
    const saved = new Set(listIn(record?.tweens).filter((each) => each instanceof Tween));
    const ended = new Map<string, number>();
    for (const [outline, count] of entriesIn(record?.endedTweens))
      if (isCount(count)) ended.set(outline.replace(/[^ .:]+/g, presentWord), count as number);
    const isFresh = ({ _making }: Tween): boolean => !!_making && _making.serial >= bound.firstSerial;
    const live = [...ongoing.tweens, ...ongoing.spent].filter(
      (each) => !saved.has(each) && !(this.#keepsValues && !(isFresh(each) && !each._making!.isEntering)),
    );
    const isOwn = (each: Tween): boolean => !!each._making && isRemade(each, bound.ledger.core.bootEnd);
    const rank = (each: Tween): number => (isFresh(each) ? 0 : 2) + (each._state ? 0 : 1);
    const remade = live.filter(isOwn).sort((a, b) => rank(a) - rank(b));
    for (const tween of live.length > 0 ? saved : []) this.#preview(tween);
    const { takers, ended: over } = matchTweens(
      [...saved],
      [...ended].flatMap(([outline, count]) => Array<string>(Math.min(count, remade.length)).fill(outline)),
      remade,
      live.filter((each) => !isOwn(each)),
    );
    const known = new Set(remade.length > 0 ? [...ended.keys(), ...Array.from(saved, outlineOf)] : []);
    const taken = new Set(takers.values());
    const spent: Tween[] = [];
    for (const tween of live.filter((each) => !taken.has(each))) {
      const isKept = isOwn(tween) && this.#context.startsAgain(tween._making!.maker);
      const outline = outlineOf(tween);
      const isUnknown = isKept && !over.has(tween) && (isFresh(tween) || !known.has(outline));
      if (isUnknown && tween._state) continue;
      if (isUnknown) ended.set(outline, (ended.get(outline) ?? 0) + 1);
      if (isKept) spent.push(tween);
      tween.unlist();
      tween.node = null;
    }
    if (!this.#keepsValues) ongoing.spent = [];
    for (const tween of spent) keepSpent(state, tween);
    ongoing.endedTweens = ended;
    this.#lists.set(
      state,
      Array.from(saved, (tween) => this.#handOver(tween, takers.get(tween))),
    );
  }

  /** Call it after the last word. */
  finish(): void {
    const { bound } = this.#context;
    const leaveOver = ({ number }: SavedTween): void =>
      bound.resolved.values.leaveOver(bound.resolved.places.ofObject(number));
    const broken = new Set<Tween>();
    for (const [tween, saved] of this.#saved) {
      const record = saved.ongoing();
      const steps = this.#stepsOf(record);
      tween.unlist();
      tween._steps = steps ?? [];
      tween._lacksHandlers = record?.incomplete === true;
      if (record && !(steps && isSound(tween))) broken.add(tween);
      else if (steps?.flat().some(({ isInert }) => isInert)) leaveOver(saved);
    }
    const running: [NodeState, Tween, order: number][] = [];
    for (const [state, tweens] of this.#lists) {
      for (const tween of tweens) {
        const saved = this.#saved.get(tween);
        const order: unknown = saved?.ongoing()?.order;
        // A waiting node has yet to run the start-up code that supplies what its tween lacks.
        const isWhole = this.#complete(tween) || state.flags & OWED_READY;
        if (!isWhole || (saved && !saved.ongoing())) broken.add(tween);
        if (!broken.has(tween))
          running.push([state, tween, isCount(order) ? (order as number) : Number.MAX_VALUE]);
      }
    }
    for (const [state, tween] of running.sort((a, b) => a[2] - b[2])) tween.list(state);
    for (const tween of broken) tween.unlist();
    for (const tween of new Set([...this.#saved.keys(), ...broken])) {
      if (broken.has(tween) && this.#saved.has(tween)) leaveOver(this.#saved.get(tween)!);
      if (!tween._state && !(tween.node instanceof MissingNode && !broken.has(tween))) tween.node = null;
    }
  }

  /** Gives a tween that the load has made its saved steps early, since tweens are matched by their steps. */
  #preview(tween: Tween): void {
    const saved = this.#saved.get(tween);
    if (saved && tween._steps.length === 0) tween._steps = this.#stepsOf(saved.ongoing()) ?? [];
  }

  /** Makes a saved tween and the live one that matches it a single tween, and returns that. */
  #handOver(tween: Tween, taker: Tween | undefined): Tween {
    const { reader, inPlace, fields } = this.#context.loader;
    const saved = this.#saved.get(tween);
    const donor = taker ?? tween;
    // A tween that is not an object of the records is held outside them, so it must stay.
    const survivor = saved ? donor : tween;
    if (donor._making) this.#donors.set(survivor, { taker: donor, steps: donor._steps });
    if (!taker) return tween;
    const loser = saved ? tween : taker;
    loser.unlist();
    loser.node = null;
    if (!saved || reader.index.isShared[saved.number]) {
      inPlace.replaced.set(loser, survivor);
      fields.needsRetry = true;
    }
    if (!saved) return Object.assign(tween, { _making: taker._making });
    this.#saved.delete(tween);
    this.#saved.set(taker, saved);
    reader.objects[saved.number] = taker;
    reader.fillOne(saved.number, true);
    this.#resetHandlers(taker);
    return taker;
  }

  /** As a restart would have them: start-up code's functions are back, and play's are gone. */
  #resetHandlers({ _signals }: Tween): void {
    for (const signal of Object.values(_signals ?? {})) {
      const all = signal.allConnections().filter((each) => !hasEnded(each));
      signal.rewire(
        all.filter(
          (each) =>
            typeof each.handler !== 'function' ||
            isRemadeAtStart(each, this.#context.bound.ledger.core.bootEnd) ||
            !servesSaved(each, this.#context.bound.ledger),
        ),
      );
    }
  }

  #stepsOf(record: SaveDict | undefined): Tweener[][] | null {
    const steps: Tweener[][] = [];
    for (const item of listIn(record?.steps)) {
      const tweener = tweenerOf(item);
      if (!tweener) return null;
      this.#context.names.approveTweener(tweener);
      if ((item as SaveDict).parallel === true && steps.length > 0) steps.at(-1)!.push(tweener);
      else steps.push([tweener]);
    }
    return steps;
  }

  /** Gives a tween what its record could not hold. Returns whether it has all that it needs. */
  #complete(tween: Tween): boolean {
    const donor = this.#donors.get(tween);
    if (!donor && !tween.isFromStartUp) return true;
    const own = namersOf(tween._steps);
    const given = donor ? namersOf(donor.steps) : [];
    const fits = given.length === own.length && own.every(({ word }, i) => word === given[i]!.word);
    if (donor) tween._lacksHandlers = false;
    own.forEach((tweener, i) => fits && this.#completeTweener(tweener, given[i]!));
    return !tween._lacksHandlers && !own.some(({ isIncomplete }) => isIncomplete);
  }

  #completeTweener(tweener: Tweener, given: Tweener): void {
    const { standsFor } = this.#context;
    const [call, givenCall] = [tweener.listener, given.listener] as (Callable<any> | null)[];
    if (tweener.isIncomplete && tweener.constructor === given.constructor) {
      const { target, key, listener, isIncomplete } = given;
      Object.assign(tweener, { target, key, listener, isIncomplete });
    } else if (standsFor(tweener.target, given.target)) tweener.target = given.target;
    else if (call && givenCall && !nodeIn(call.target) && standsFor(call.target, givenCall.target))
      Object.assign(call, { target: givenCall.target });
    if (tweener instanceof AwaitTweener) tweener.listen(tweener.hasHeard);
  }
}
