import type { Failures } from '../../base/failures.ts';
import { Places } from '../snapshot/places.ts';
import type { Records } from '../snapshot/records.ts';
import { isLink, positionOf } from '../snapshot/records.ts';
import { indexOf } from '../snapshot/scanner.ts';
import type { Catalogue } from '../values/catalogue.ts';
import { Loader } from '../values/loader.ts';
import { MissingList } from '../values/missing-list.ts';
import { ResolvedValues } from '../values/resolved-values.ts';
import { keepIdentities } from '../values/stand-in-reader.ts';
import type { EntryLoad } from './entry-load.ts';
import { isFreed } from './entry-writer.ts';

export function resolveValues(records: Records, catalogue: Catalogue): ResolvedValues {
  const index = indexOf(records);
  return new ResolvedValues(index, catalogue, new Places(index, ''), new MissingList());
}

/** Loads records that hold entries and no nodes. */
export function loadValues(
  resolved: ResolvedValues,
  load: EntryLoad,
  links: readonly object[],
  failures: Failures,
): void {
  const reference = (target: number): unknown => {
    const link = isLink(target) ? links[positionOf(target)] : undefined;
    return link && !isFreed(link) ? link : null;
  };
  const none = (): undefined => undefined;
  const host = { reference, nodeAt: none, resourceWith: none, isShared: null, bootEnd: 0 };
  const loader = new Loader(resolved, host, failures);
  load.begin(loader);
  loader.inPlace.find(load.holders);
  loader.reader.make();
  loader.fill(true);
  loader.isFilled = true;
  if (loader.fields.needsRetry || loader.hasLateCodecs) loader.fillAgain();
  load.fill(failures);
  keepIdentities(loader.identities, loader.reader.objects, none);
  loader.inPlace.adoptIds();
  loader.finish();
}
