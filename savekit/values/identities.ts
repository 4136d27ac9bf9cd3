import { fingerprint } from '../../base/fingerprint.ts';
import { isNode, isObject } from '../../base/protocol.ts';
import { isFirstSight } from '../snapshot/first-sight.ts';
import { BY_BOOT_ID, BY_CLASS, BY_HOLDER, BY_ID } from '../snapshot/records.ts';
import { homeOf } from './components.ts';
import { resourceStateOf, type SaveKitResource } from './resource.ts';
import { SavedObject } from './stand-ins.ts';
import type { ValueWriter } from './value-writer.ts';

export interface IdentityHost {
  /** Whether a holder that is not an object of these records has a row in them. */
  hasRow(holder: object): boolean;
  /** A number that it has not given before in this playthrough. */
  nextId(): number;
  /** The serial number below which boot code made things. */
  readonly bootEnd: number;
}

/** Says for each object that is loaded in place how a load knows it. Call it when all else is written. */
export function writeIdentities(values: ValueWriter, host: IdentityHost): void {
  const { out, catalogue, records } = values;
  const write = (object: object, how: number, first: unknown, second: unknown): void => {
    if (isObject(first) && values.numberOf(first) < 0 && !host.hasRow(first)) return;
    out.startIdentity(values.numberOf(object), how);
    values.write(first);
    values.write(second);
  };
  const taken = new Set<number>();
  const lacksId = new Set(
    records.identified.filter((object) => {
      const id = object instanceof SavedObject ? -1 : resourceStateOf(object as SaveKitResource).id;
      return id === 0 || (id > 0 && !isFirstSight(taken, id));
    }),
  );
  for (const object of records.identified) {
    if (object instanceof SavedObject) {
      for (const identity of object.identities!) write(object, ...identity);
      continue;
    }
    const ofClass = catalogue.classResources.get(object);
    if (ofClass) {
      write(object, BY_CLASS, ...ofClass);
      continue;
    }
    const state = resourceStateOf(object as SaveKitResource);
    const home = homeOf(object);
    // Playthroughs count from the same start, so the count is mixed with the class and where it was met.
    while (lacksId.has(object)) {
      state.id = fingerprint(
        values.numberOf(object),
        catalogue.planOf(object.constructor)!.info.name + host.nextId(),
      );
      if (isFirstSight(taken, state.id)) break;
    }
    write(
      object,
      !home && (state.wasBooted || state.serial < host.bootEnd) ? BY_BOOT_ID : BY_ID,
      state.id,
      null,
    );
    if (home && (isNode(home.holder) || values.has(home.holder)))
      write(object, BY_HOLDER, home.holder, home.key);
  }
}
