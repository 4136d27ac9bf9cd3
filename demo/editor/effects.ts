import type { Survey } from './try-out.ts';

export interface Effect {
  readonly text: string;
  /** The player may not have meant it, so it must be seen before it happens. */
  readonly isLoss: boolean;
}

/** What an edit does to the game, losses first. `fresh` is a new game, which tells a reset from another change. */
export function effectsOf(before: Survey, after: Survey, fresh: Survey): Effect[] {
  const effects: Effect[] = [];
  for (const path of new Set([...before.keys(), ...after.keys()])) {
    const [was, is] = [before.get(path), after.get(path)];
    if (!was || !is) effects.push({ text: `${is ? 'Adds' : 'Removes'} ${path}`, isLoss: !is });
    for (const [field, old] of (is && was) ?? []) {
      const value = is!.get(field);
      if (value === old) continue;
      const isLoss = value === fresh.get(path)?.get(field);
      effects.push({ text: `${isLoss ? 'Resets' : 'Changes'} ${path}.${field}: ${old} → ${value}`, isLoss });
    }
  }
  return effects.sort((a, b) => Number(b.isLoss) - Number(a.isLoss));
}
