import { SaveError } from '../errors.ts';
import { keyStep, mapStep, MAX_STEPS } from '../snapshot/places.ts';
import { peek } from './content.ts';
import type { Catalogue } from './catalogue.ts';

const MAX_LISTED = 20;

/** The step from an object to a value that it holds, or `''` if that is not to be seen. */
function stepTo(holder: object, value: unknown, catalogue: Catalogue): string {
  if (holder instanceof Map) {
    const items = [...holder].flat();
    const position = items.indexOf(value);
    return position < 0 ? '' : mapStep(position, items[position - 1]);
  }
  if (holder instanceof Set || Array.isArray(holder)) return `[${[...holder].indexOf(value)}]`;
  const keys = catalogue.planOf(holder.constructor)?.slotOf.keys() ?? Object.keys(holder);
  for (const key of keys) if (peek(holder, key) === value) return keyStep(key);
  return '';
}

/** The steps along a chain of values, each held by the one before it. */
export function stepsAlong(chain: readonly unknown[], catalogue: Catalogue): string {
  if (chain.length - 2 > MAX_STEPS)
    return `${stepsAlong(chain.slice(0, 2), catalogue)}…${stepsAlong(chain.slice(-MAX_STEPS), catalogue)}`;
  return chain
    .slice(1)
    .map((value, i) => stepTo(chain[i] as object, value, catalogue))
    .join('');
}

/** Gathers what cannot be saved, so that one error can name all of it. */
export class Problems {
  readonly #listed: string[] = [];
  #count = 0;

  add(describe: () => string): void {
    if (this.#count++ < MAX_LISTED) this.#listed.push(describe());
  }

  check(): void {
    if (this.#count === 0) return;
    const rest = this.#count > MAX_LISTED ? [`There are ${this.#count - MAX_LISTED} more problems.`] : [];
    throw new SaveError('unsaveable', [...this.#listed, ...rest].join('\n'));
  }
}
