import { Cursor } from '../../savekit/snapshot/cursor.ts';
import { SIZE_OF_TAG } from '../../savekit/snapshot/math-kinds.ts';
import * as I from '../../savekit/snapshot/records-index.ts';
import * as R from '../../savekit/snapshot/records.ts';
import { indexOf } from '../../savekit/snapshot/scanner.ts';
import type { Snapshot } from '../../savekit/snapshot/snapshot.ts';
import * as T from '../../savekit/snapshot/tags.ts';

/** All that records say, as plain data that does not depend on the order of their entries. */
export function portraitOfRecords(records: R.Records) {
  const index = indexOf(records);
  const idOf = (row: number) => (row < 0 ? null : index.column(row, I.ID));
  const seen: number[] = [];
  const numbers = new Map<number, number>();
  const objectOf = (object: number) => {
    if (!numbers.has(object)) numbers.set(object, seen.push(object) - 1);
    return { object: numbers.get(object) };
  };
  const valueOf = ({ target, value, numbers: parts }: Cursor, tag: number, isKey = false) => {
    if (tag >= T.MATH) return { math: tag, parts: [...parts.subarray(0, SIZE_OF_TAG[tag])] };
    if (tag === T.OBJECT) return objectOf(target);
    if (tag === T.ABSENT || tag === T.ASSET) return { tag, value };
    if (tag !== T.REFERENCE) return value;
    if (target === R.GONE) return isKey ? { gone: true } : null;
    if (target >= 0) return { node: idOf(target) };
    return R.isPath(target)
      ? { path: records.strings[R.positionOf(target)] }
      : { link: R.positionOf(target) };
  };
  const valuesOf = (holder: number, keyStep = 0) => {
    const cursor = new Cursor(records);
    const values: [unknown, unknown][] = [];
    const fields = index.layoutOf(holder)?.fields;
    index.eachValue(holder, cursor, (tag, at) =>
      values.push([
        fields ? (fields[at] ?? at - fields.length) : at,
        valueOf(cursor, tag, at % keyStep === 0),
      ]),
    );
    return values;
  };
  const children = new Map<number, number[]>();
  for (let row = 0; row < index.rowCount; row++) {
    const parent = index.column(row, I.PARENT);
    if (!children.get(parent)?.push(row)) children.set(parent, [row]);
  }
  const nodeOf = (row: number) => {
    const origin = index.origins[row];
    const destroyed = index.destroyed.get(row);
    const kind = index.kindOf(row);
    return {
      id: idOf(row),
      name: index.nameOf(row),
      kind,
      table: records.tables.find(({ path }) => path === kind.scene),
      gap: index.column(row, I.GAP),
      owner: idOf(index.column(row, I.OWNER)),
      placed: index.placedIdOf(row),
      origin: origin && { ...origin, maker: idOf(origin.maker) },
      destroyed: destroyed && { ids: destroyed.ids, isExact: destroyed.isExact },
      values: valuesOf(row),
      children: (children.get(row) ?? []).map(nodeOf),
    };
  };
  const identitiesOf = (object: number) => {
    const cursor = new Cursor(records);
    const found: unknown[] = [];
    for (let at = 0; at < index.identities.length; at += I.IDENTITY_SIZE) {
      if (index.identities[at + I.SUBJECT] !== object) continue;
      cursor.seek(index.identities, at);
      found[index.identities[at + I.HOW]] = [valueOf(cursor, cursor.next()), valueOf(cursor, cursor.next())];
    }
    return found;
  };
  const detailOf = (object: number) => {
    const shape = index.shapeOf(object);
    const lists = { [R.INSTANCE]: records.layouts, [R.CODED]: records.codecs, [R.TYPED]: records.arrays };
    const detail: any = (shape <= R.BARE ? index.keyLists : lists[shape])?.[index.detailOf(object)];
    return detail?.outer === undefined ? detail : { ...detail, outer: objectOf(detail.outer) };
  };
  const loose = valuesOf(I.LOOSE_HOLDER);
  const nodes = children.get(-1)!.map(nodeOf);
  const objects: unknown[] = [];
  for (const object of seen) {
    const shape = index.shapeOf(object);
    const values = valuesOf(I.holderOfObject(object), shape === R.MAP ? 2 : shape === R.SET ? 1 : 0);
    objects.push({ shape, detail: detailOf(object), values, identities: identitiesOf(object) });
  }
  return {
    loose,
    nodes,
    objects,
    byScene: index.destroyedByScene,
    claims: records.claims.toSorted((a, b) => a - b),
  };
}

export function portraitOf({ records, levels, currentScene, ...rest }: Snapshot) {
  return {
    ...rest,
    currentScene: currentScene < 0 ? null : indexOf(records).column(currentScene, I.ID),
    records: portraitOfRecords(records),
    levels: levels.map((level) => ({ ...level, records: portraitOfRecords(level.records) })),
  };
}
