import { autosave, indexedDbStorage } from '../../savekit/index.ts';
import { goldInBackups, makeGame } from './game.ts';

export const game = makeGame({ storage: indexedDbStorage('slots-test') });
export const failures: string[] = [];
export { goldInBackups };

export function startAutosave() {
  const auto = autosave(game.saves, 'a', { every: 1 });
  auto.failed.connect((error) => failures.push(error.code));
  return auto;
}

/** Text that the browser cannot compress much. */
export function noise(length: number) {
  return Array.from({ length: length / 8 }, () => Math.random().toString(36).slice(2, 10)).join('');
}
