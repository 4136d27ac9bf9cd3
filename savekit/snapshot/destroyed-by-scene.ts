import { OWNER, type RecordsIndex } from './records-index.ts';

/**
 * Gives each instance that has no list of its own that of its scene, less the nodes that have a row in it.
 * Those are taken out on demand, as there can be many instances and many ids.
 */
export function spreadOverInstances(index: RecordsIndex): void {
  const { destroyed, destroyedByScene } = index;
  const owned = new Map<number, string[]>();
  for (let row = 0; row < index.rowCount; row++) {
    const { scene, home } = index.kindOf(row);
    if (destroyedByScene.has(home)) {
      const owner = index.column(row, OWNER);
      if (!owned.get(owner)?.push(index.placedIdOf(row)!)) owned.set(owner, [index.placedIdOf(row)!]);
    }
    const all = destroyedByScene.get(scene);
    if (!all || destroyed.has(row)) continue;
    let ids: readonly string[] | undefined;
    destroyed.set(row, {
      isExact: false,
      byScene: { scene, ids: all },
      get ids() {
        const present = ids ? null : new Set(owned.get(row));
        return (ids ??= present?.size ? all.filter((id) => !present.has(id)) : all);
      },
    });
  }
}
