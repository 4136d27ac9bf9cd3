import { setOwn } from '../../base/built-ins.ts';
import { holderOfObject } from '../snapshot/records-index.ts';
import { BESIDES, BY_ENTRY, BY_TRANSFORM, DICT, EXTRA, KEPT, NOTHING, ONGOING } from '../snapshot/records.ts';
import * as T from '../snapshot/tags.ts';
import type { Catalogue } from './catalogue.ts';
import type { SaveDict } from './hooks.ts';
import type { FixedMath } from './math.ts';
import type { StandIn } from './record-writer.ts';
import { type KeptIdentity, SavedAsset, SavedObject } from './stand-ins.ts';
import type { Identity, ValueReader } from './value-reader.ts';

/** Reads a record as it is: without the omitted fields, and with `NOTHING` for those that were not saved. */
export function readStandIn(target: StandIn, reader: ValueReader, holder: number): void {
  const layout = (target.layout = reader.index.layoutOf(holder)!);
  const { length } = layout.fields;
  target.bases = layout.bases;
  target.keys = layout.keys;
  const cursor = reader.index.open(holder);
  const record = cursor.openRecord(length);
  layout.fields.forEach((key, position) => {
    const tag = cursor.field(record, position);
    if (tag !== T.OMITTED) setOwn(target.props, key, reader.value(cursor, tag));
  });
  const [dict, rest, ongoing, extras] = [DICT, KEPT, ONGOING, EXTRA].map((tail) =>
    cursor.field(record, length + tail) === T.OBJECT
      ? (reader.objects[cursor.target] as SaveDict)
      : undefined,
  );
  target.dict = dict;
  target.ongoing = ongoing;
  if (extras) target.extraKeys = Object.keys(extras);
  for (const tail of [rest, extras]) for (const key in tail) setOwn(target.props, key, tail[key]);
}

/** Gives a stand-in the defaults that its record had omitted, in the order of its fields. */
export function fillInDefaults(
  target: StandIn,
  catalogue: Catalogue,
  asset = (path: string): unknown => new SavedAsset(path),
): void {
  const { fields, defaults } = target.layout!;
  const given = target.props;
  target.layout = null;
  const props: SaveDict = (target.props = {});
  fields.forEach((key, position) => {
    const saved = defaults[position];
    let value: unknown = Object.hasOwn(given, key) ? given[key] : saved;
    if (!Object.hasOwn(given, key) && typeof saved === 'object' && saved)
      value = 'asset' in saved ? asset(saved.asset) : (catalogue.fromDefault(saved) as FixedMath).make();
    if (value !== NOTHING) setOwn(props, key, value);
  });
  for (const key of Object.keys(given)) if (!fields.includes(key)) setOwn(props, key, given[key]);
}

export function makeSavedObject(reader: ValueReader, object: number): SavedObject {
  return new SavedObject(reader.index.layoutOf(holderOfObject(object))!.name);
}

/** Lets the stand-ins among some objects keep their identities for later saves. Those of the other objects go into `others`. */
export function keepIdentities(
  identities: readonly Identity[],
  objects: readonly unknown[],
  nodeAt: (row: number) => unknown,
  others?: Map<object, KeptIdentity[]>,
): void {
  for (const { object, how, tag, first, second } of identities) {
    const subject = objects[object] as object | null;
    const isStandIn = subject instanceof SavedObject;
    if (
      how === BY_TRANSFORM ||
      how === BY_ENTRY ||
      how === BESIDES ||
      !subject ||
      !(isStandIn || others) ||
      Object.isFrozen(subject)
    )
      continue;
    const value =
      tag === T.OBJECT ? objects[first as number] : tag === T.REFERENCE ? nodeAt(first as number) : first;
    if (value === null || value === undefined) continue;
    const identity = [how, value, second] as const;
    if (isStandIn) (subject.identities ??= []).push(identity);
    else if (!others!.get(subject)?.push(identity)) others!.set(subject, [identity]);
  }
}
