import { isPlainObject } from '../../../base/built-ins.ts';
import { quote } from '../../errors.ts';
import type { Fields, Look } from './world.ts';

const MOST_STEPS = 12;
const MOST_ARGUMENTS = 6;
const TWEEN_NAMES = new Map([
  ['engine.Tween', 'Tween'],
  ['engine.DelayedCall', 'DelayedCall'],
]);

type Describe = (value: unknown) => string;

/** A callable, or a save's tween, by what it does. Undefined for any other value, and for one that an edit has bent. */
export function describeOngoing({ label, keys, values, traits }: Look, inner: Describe): string | undefined {
  const field = (key: string): unknown => values?.[keys!.indexOf(key)];
  const args = label === 'engine.Callable' && field('args');
  if (Array.isArray(args))
    return `callable(${listed([field('target'), field('method'), ...args], 2 + MOST_ARGUMENTS, inner, ', ')})`;

  const steps = TWEEN_NAMES.has(label) && (traits?.[' (ongoing)'] as Fields | undefined)?.steps;
  if (!Array.isArray(steps) || !steps.every(isPlainObject)) return undefined;
  const course = listed(steps, MOST_STEPS, (step) => describeStep(step, inner), '; ');
  return `${TWEEN_NAMES.get(label)} ${field('paused') ? 'paused ' : ''}at ${inner(field('elapsed') ?? 0)} s {${course}}`;
}

function describeStep(step: Fields, inner: Describe): string {
  const { target, name, call, to, seconds, delay } = step;
  const word = typeof name === 'string' && /^[\w.:()]{1,40}$/.test(name) ? name : quote(String(name));
  const named = target === undefined ? word : `${inner(target)}.${word}`;
  const parts = [
    step.parallel && 'meanwhile',
    delay !== undefined && `after ${inner(delay)} s`,
    step.do === 'interval' && 'wait',
    step.do === 'await' && 'await',
    call === undefined ? name !== undefined && named : inner(call),
    to !== undefined && `${step.relative ? 'by' : 'to'} ${inner(to)}`,
    seconds !== undefined && `${to === undefined ? 'for' : 'in'} ${inner(seconds)} s`,
  ];
  return parts.filter(Boolean).join(' ');
}

function listed<T>(items: readonly T[], most: number, text: (item: T) => string, separator: string): string {
  const rest = items.length > most ? [`… ${items.length - most} more`] : [];
  return [...items.slice(0, most).map(text), ...rest].join(separator);
}
