import { isNode } from '../../base/protocol.ts';
import { writeMarks } from '../entries/marks.ts';
import { groupBy } from '../snapshot/group-by.ts';
import { IdSet } from '../snapshot/id-set.ts';
import { RecordsWriter, splitName } from '../snapshot/records-writer.ts';
import * as R from '../snapshot/records.ts';
import { writeIdentities } from '../values/identities.ts';
import { SavedObject } from '../values/stand-ins.ts';
import { ValueWriter } from '../values/value-writer.ts';
import { SavedNode, SavedPart, SavedPath, type Thawed } from './thaw.ts';

export interface Frozen {
  readonly records: R.Records;
  readonly rows: ReadonlyMap<SavedNode, number>;
  /** The thawed objects, by their new numbers. */
  readonly objects: readonly object[];
}

interface FreezeOptions {
  /** Thawed values that are written as others. */
  readonly substitutes?: ReadonlyMap<unknown, unknown>;
  /** Whether `objects` has every math value too. */
  readonly numbersMath?: boolean;
  /** The default is those that it was read with. */
  readonly tables?: readonly R.SceneTable[];
}

/** Turns thawed data back into records. Whatever is among its links is written as that link. */
export function freeze(
  thawed: Thawed,
  loose: readonly unknown[] = [],
  { substitutes, numbersMath = false, tables = thawed.records.tables }: FreezeOptions = {},
): Frozen {
  const { bytes } = thawed.records;
  const nodes = thawed.nodes.filter((node) => !node.isRemoved);
  const rows = new Map(nodes.map((node, row) => [node, row]));
  const rowOf = (node: SavedNode | null): number => rows.get(node!) ?? -1;
  // A mark's link is emptied when its node stops waiting, so no reference may share it.
  const marks = new Set(nodes.map(({ link }) => link));
  const links = new Map<unknown, number>();
  thawed.links.forEach(
    (link, position) => (marks.has(position) && links.has(link)) || links.set(link, position),
  );
  const parts = new Map<object, SavedPart>();
  const isGone = (value: object): boolean => {
    const record = value instanceof SavedPart ? value.node : value;
    return record instanceof SavedObject && record.isRemoved;
  };
  const out = new RecordsWriter((path) => tables.find((table) => table.path === path), bytes.length);
  const values: ValueWriter = new ValueWriter(out, thawed.catalogue, {
    writeOuter,
    isGone,
    isThawed: true,
    placeOf: (node) => (node as SavedNode).path,
  });

  function writeOuter(value: object): boolean {
    if (substitutes?.has(value)) values.write(substitutes.get(value));
    else if (isNode(value))
      values.refuse(value, 'is a live node. A migration refers to a node by its record.');
    else if (isGone(value)) out.primitive(null);
    else if (links.has(value)) out.reference(R.linkReference(links.get(value)!));
    else if (value instanceof SavedPath) out.reference(R.pathReference(out.positionOf(value.path)));
    else if (value instanceof SavedNode || value instanceof SavedPart) {
      const node = value instanceof SavedPart ? value.node : value;
      if (!rows.has(node))
        throw new Error(`A migration cannot make a new reference to ${node.path} from another level.`);
      if (value instanceof SavedPart) values.write(parts.set(value.value, value) && value.value);
      else out.reference(rowOf(node));
    } else return false;
    return true;
  }

  values.numbersMath = numbersMath;
  if (loose.length > 0) values.writeLoose(loose);
  const ids = new IdSet(nodes.length);
  let spareId = nodes.reduce((most, { id }) => Math.max(most, id), 0);
  for (const node of nodes) {
    const { kind, name, owner } = node;
    const layout = kind.role === 'saved' ? values.records.layoutOf(node) : null;
    const slot = out.slotOf({
      ...kind,
      layout,
      type: kind.role === 'structure' ? node.type : '',
      scene: node.scene,
    });
    const id = ids.add(node.id) ? node.id : ++spareId;
    const earlierOwner = rowOf(owner) < out.rowCount ? rowOf(owner) : -1;
    values.top = node;
    out.startRow(
      slot,
      id,
      rowOf(node.above),
      node.gap,
      name ? splitName(name, { stem: '', number: -1 }) : null,
      earlierOwner,
      node.placedId,
    );
    if (layout) values.records.writeStandIn(layout, node);
    else if (kind.role === 'held')
      out.reference(R.linkReference(out.claims[out.claims.push(node.link) - 1]!));
    out.endRow();
    values.drain();
  }
  for (const [value, { node, key }] of parts) {
    const object = values.numberMath(value);
    values.drain();
    out.startIdentity(object, R.BY_TRANSFORM);
    out.reference(rowOf(node));
    out.string(key);
  }
  writeMarks(values, thawed.marks);
  const hasRow = (holder: object): boolean => rows.has(holder as SavedNode);
  writeIdentities(values, { hasRow, nextId: () => spareId++, bootEnd: 0, kept: thawed.identities });
  // Otherwise a placed node that is removed would look like one that a patch has added.
  const lost = groupBy(
    thawed.nodes.filter((node) => node.isRemoved && node.owner),
    (node) => node.owner,
  );
  nodes.forEach((node, row) => {
    const { origin, destroyed, trace } = node;
    if (trace) out.trace(row, trace);
    const ids = [...(destroyed?.ids ?? []), ...(lost.get(node) ?? []).map(({ placedId }) => placedId!)];
    if (origin) out.origin(row, { ...origin, maker: rowOf(node.maker) }, rowOf(node.owner));
    if (ids.length > 0) out.destroyed(row, { ids, isExact: destroyed?.isExact ?? true });
  });
  for (const [scene, ids] of thawed.index.destroyedByScene) out.destroyedByScene(scene, ids);
  values.finish();
  return {
    records: out.build(true),
    rows,
    objects: values.objects.map((object) => parts.get(object) ?? object),
  };
}
