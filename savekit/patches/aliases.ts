import type { Catalogue } from '../model/catalogue.ts';
import { ASSET, cellOf, TAG_BITS, TAG_MASK } from '../snapshot/cells.ts';
import { isFirstSight } from '../snapshot/first-sight.ts';
import type { Layout, Records } from '../snapshot/records.ts';
import type { Snapshot } from '../snapshot/snapshot.ts';

/** Replaces the names that `formerly` and `renamed` declare, in the remembered levels too. */
export function withPresentNames(snapshot: Snapshot, catalogue: Catalogue): Snapshot {
  const { tree } = snapshot;
  const present = (path: string): string => catalogue.project.presentName('scene', path);
  return {
    ...snapshot,
    tree: tree && {
      ...tree,
      nextScene: tree.nextScene && { ...tree.nextScene, path: present(tree.nextScene.path) },
    },
    records: renameIn(snapshot.records, catalogue),
    levels: snapshot.levels.map(({ key, records }) => ({
      key: present(key),
      records: renameIn(records, catalogue),
    })),
  };
}

function renameIn(records: Records, catalogue: Catalogue): Records {
  const former = catalogue.project.formerNames;
  const scene = (path: string): string => catalogue.project.presentName('scene', path);
  const type = (name: string): string => catalogue.project.presentName('class', name);
  const renameLayout = ({ name, fields, defaults }: Layout): Layout => {
    const renamed = catalogue.planNamed(type(name))?.choice.renamed;
    const taken = new Set(fields);
    const rename = (key: string): string => {
      const present = renamed?.get(key);
      return present !== undefined && isFirstSight(taken, present) ? present : key;
    };
    return { name: type(name), fields: fields.map(rename), defaults };
  };

  let { cells, strings } = records;
  if (former.asset.size > 0 && strings.some((text) => former.asset.has(text))) {
    // The same string may also be plain text somewhere, so the new paths are added.
    const paths = [...former.asset.values()];
    const positions = new Map([...former.asset.keys()].map((path, i) => [path, strings.length + i]));
    cells = cells.map((cell) => {
      const position =
        (cell & TAG_MASK) === ASSET ? positions.get(records.strings[cell >> TAG_BITS]!) : undefined;
      return position === undefined ? cell : cellOf(ASSET, position);
    });
    strings = [...strings, ...paths];
  }
  const layouts = records.layouts.map(renameLayout);
  const isAsSaved = ({ name, fields }: Layout, i: number): boolean =>
    name === layouts[i]!.name && fields.every((key, at) => key === layouts[i]!.fields[at]);
  const namesFormer = records.kinds.some(
    (kind) => former.class.has(kind.type) || former.scene.has(kind.scene) || former.scene.has(kind.home),
  );
  if (
    cells === records.cells &&
    records.layouts.every(isAsSaved) &&
    !namesFormer &&
    ![...records.destroyed.keys()].some((path) => former.scene.has(path))
  )
    return records;
  return {
    ...records,
    layouts,
    kinds: records.kinds.map((kind) => ({
      ...kind,
      type: type(kind.type),
      scene: scene(kind.scene),
      home: scene(kind.home),
    })),
    destroyed: new Map([...records.destroyed].map(([path, ids]) => [scene(path), ids])),
    cells,
    strings,
  };
}
