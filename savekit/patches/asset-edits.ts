import type { Registry } from '../../base/registry.ts';
import { isFirstSight } from '../snapshot/first-sight.ts';
import { SavedAsset, SavedObject } from '../values/stand-ins.ts';
import { walkSaved } from './saved-content.ts';

type Replacement = string | (() => unknown);

/** The assets that one migration replaces. They all change at once, so two can swap their paths. */
export class AssetEdits {
  readonly #project: Registry;
  readonly #replacements = new Map<string, Replacement>();

  constructor(project: Registry) {
    this.#project = project;
  }

  replace(path: string, replacement: Replacement): void {
    if (typeof path !== 'string' || (typeof replacement !== 'string' && typeof replacement !== 'function'))
      throw new TypeError(
        'An asset is named by its path, and replaced by another path or by what a function gives.',
      );
    this.#replacements.set(this.#project.presentName('asset', path), replacement);
  }

  remove(path: string): void {
    this.replace(path, removed);
  }

  applyTo(values: () => readonly unknown[]): void {
    const seen = new Set<object>();
    const holders: object[] = [];
    // What takes an asset's place is not searched in turn.
    if (this.#replacements.size > 0)
      walkSaved(values(), (object) => isFirstSight(seen, object) && holders.push(object) > 0);
    for (const holder of holders) this.#replaceIn(holder);
    this.#replacements.clear();
  }

  #replaceIn(holder: object): void {
    if (holder instanceof Map || holder instanceof Set) {
      const entries = [...holder.entries()];
      holder.clear();
      for (const [key, item] of entries) {
        if (holder instanceof Map) holder.set(this.#successorOf(key), this.#successorOf(item));
        else holder.add(this.#successorOf(key));
      }
    } else if (!ArrayBuffer.isView(holder)) {
      for (const [key, item] of Object.entries(holder))
        if (item instanceof SavedAsset) Reflect.set(holder, key, this.#successorOf(item));
    }
  }

  /** What lies in an asset goes with it, unless a function makes the successor. */
  #successorOf(value: unknown): unknown {
    const path = value instanceof SavedAsset ? this.#project.presentName('asset', value.path) : '';
    for (let end = path.length; end > 0; end = path.lastIndexOf('/', end - 1)) {
      const replacement = this.#replacements.get(path.slice(0, end));
      if (typeof replacement === 'string') return new SavedAsset(replacement + path.slice(end));
      if (replacement === removed || (replacement && end === path.length)) return replacement();
    }
    return value;
  }
}

/** Its holders then drop it as they do any record that is removed. */
function removed(): SavedObject {
  const object = new SavedObject('');
  object.remove();
  return object;
}
