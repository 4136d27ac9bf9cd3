import { isMap, isSet } from '../../base/built-ins.ts';
import { SaveError, type SaveProblem } from '../errors.ts';
import { keyStep, mapStep, MAX_STEPS } from '../snapshot/places.ts';
import { peek } from './content.ts';
import type { Catalogue } from './catalogue.ts';

/** How many places one problem is listed for, and how many problems are. */
const MAX_PLACES = 10;
const MAX_PROBLEMS = 100;

/** Something wrong with a node or object as a whole. The writer adds the place. */
export class Refusal extends Error {
  readonly step: string;

  constructor(problem: string, step = '') {
    super(problem);
    this.step = step;
  }
}

/** The step from an object to a value that it holds, or `''` if that is not to be seen. */
function stepTo(holder: object, value: unknown, catalogue: Catalogue): string {
  if (isMap(holder)) {
    const items = [...holder].flat();
    const position = items.indexOf(value);
    return position < 0 ? '' : mapStep(position, items[position - 1]);
  }
  if (isSet(holder) || Array.isArray(holder)) return `[${[...holder].indexOf(value)}]`;
  const keys = [...(catalogue.planOf(holder.constructor)?.slotOf.keys() ?? []), ...Object.keys(holder)];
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

/** Gathers what cannot be saved, so that one error can name all of it. A problem in many places hides no other. */
export class Problems {
  readonly #byText = new Map<string, { places: string[]; count: number }>();
  #unlisted = 0;
  /** Those of a larger capture that this one is a part of, which are told too. */
  outer: Problems | undefined = undefined;

  /** `text` is a sentence that lacks its subject, and then the remedy. */
  add(place: () => string, text: string): void {
    this.outer?.add(place, text);
    const byText = this.#byText;
    if (!byText.has(text) && byText.size < MAX_PROBLEMS) byText.set(text, { places: [], count: 0 });
    const known = byText.get(text);
    if (!known) this.#unlisted++;
    else if (known.count++ < MAX_PLACES) known.places.push(place());
  }

  get hasAny(): boolean {
    return this.#byText.size > 0;
  }

  check(): void {
    if (!this.hasAny) return;
    const lines: string[] = [];
    const problems: SaveProblem[] = [];
    for (const [text, { places, count }] of this.#byText) {
      const [, problem, remedy] = /^(.*?\.)(?: (.*))?$/s.exec(text)!;
      for (const path of places) {
        lines.push(`${path} ${text}`);
        problems.push({ path, problem: `It ${problem!}`, remedy: remedy ?? '' });
      }
      if (count > places.length) lines.push(`The same holds in ${count - places.length} more places.`);
    }
    if (this.#unlisted > 0) lines.push(`There are ${this.#unlisted} more problems.`);
    throw new SaveError('unsaveable', lines.join('\n'), { problems });
  }
}
