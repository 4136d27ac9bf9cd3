import { addedPaths, gainKey, keyPathsOf, valueAt } from '../../base/default-keys.ts';
import { keysOfPath } from '../../base/memento.ts';
import type { SettingsValues } from './settings-file.ts';

/** Beside the stored values: the keys that the default of each had when it was set. */
const DEFAULT_KEYS = '$defaultKeys';

function pathsIn({ [DEFAULT_KEYS]: paths }: SettingsValues): string[] {
  return Array.isArray(paths) ? paths.filter((path) => typeof path === 'string') : [];
}

/** What to store after some changes. */
export function withChanges(
  stored: SettingsValues,
  changes: SettingsValues,
  defaults: SettingsValues,
): SettingsValues {
  const isChanged = (path: string): boolean => Object.hasOwn(changes, keysOfPath(path)[0]!);
  const paths = [
    ...pathsIn(stored).filter((path) => !isChanged(path)),
    ...keyPathsOf(defaults).filter(isChanged),
  ];
  const { [DEFAULT_KEYS]: _, ...values } = { ...stored, ...changes };
  return paths.length > 0 ? { ...values, [DEFAULT_KEYS]: paths } : values;
}

/** Gives the objects among the values the keys that a patch has added to their defaults. */
export function withAddedKeys(stored: SettingsValues, defaults: SettingsValues): SettingsValues {
  const { [DEFAULT_KEYS]: _, ...values } = stored;
  for (const keys of addedPaths(keyPathsOf(defaults), pathsIn(stored)))
    gainKey(values, keys, () => structuredClone(valueAt(defaults, keys)));
  return values;
}
