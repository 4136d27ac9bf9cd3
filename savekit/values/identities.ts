import { needsArguments } from '../../base/class-problems.ts';
import { fingerprint } from '../../base/fingerprint.ts';
import { isNode, isObject } from '../../base/protocol.ts';
import { isFirstSight } from '../snapshot/first-sight.ts';
import * as R from '../snapshot/records.ts';
import { savedKeyOf } from './components.ts';
import { unchangedIn } from './constants.ts';
import { findState } from './object-state.ts';
import { CODE, DATA } from './parts.ts';
import { OF_STRAY_PART } from './remedies.ts';
import { type KeptIdentity, SavedObject } from './stand-ins.ts';
import type { ValueWriter } from './value-writer.ts';

export interface IdentityHost {
  /** Whether a holder that is not an object of these records has a row in them. */
  hasRow(holder: object): boolean;
  /** A number that it has not given before in this playthrough. */
  nextId(): number;
  /** The serial number below which boot code made things. */
  readonly bootEnd: number;
  /** For data that has been read from a save: what that said of each object. */
  readonly kept?: ReadonlyMap<object, readonly KeptIdentity[]>;
}

/** Says how a load knows each object that it must not make anew, and which are frozen. Call it when all else is written. */
export function writeIdentities(values: ValueWriter, host: IdentityHost): void {
  const { catalogue } = values;
  const write = (object: object, how: number, first: unknown, second: unknown = null): void => {
    if (isObject(first) && values.numberOf(first) < 0 && !host.hasRow(first)) return;
    const number = values.numberMath(object);
    values.drain();
    writeFor(values, number, how, first, second);
  };
  const constants = catalogue.constants.byObject;
  for (const object of values.writtenAmong(constants)) {
    const constant = constants.get(object)!;
    const unchanged = unchangedIn(constant);
    write(object, R.BY_CLASS, constant.className, constant.path);
    if (unchanged !== undefined) write(object, R.UNCHANGED, unchanged);
  }
  for (const object of host.kept ? values.writtenAmong(host.kept) : [])
    for (const identity of host.kept!.get(object)!) write(object, ...identity);

  for (const [part, isLeftOut] of values.parts) {
    const { value, holder, path } = part;
    const number = values.numberOf(value);
    if (!isHere(values, host, holder)) {
      if (isLeftOut) values.refuseObject(number, OF_STRAY_PART);
      continue;
    }
    const isCode = isLeftOut || (part.memento?.keys && part.hasCode);
    writeFor(values, number, R.BY_HOLDER, holder, path + (isCode ? CODE : DATA));
    if (isObject(value) && (isLeftOut || part.isComplete()))
      writeFor(values, number, R.UNCHANGED, isLeftOut || '', null);
  }

  writeIdentified(values, host, write);
  // Giving a math value a number meets it again.
  for (const object of new Set(values.frozen)) write(object, R.FROZEN, true);
}

/** The resources and components, and the stand-ins for such. */
function writeIdentified(
  values: ValueWriter,
  host: IdentityHost,
  write: (object: object, ...identity: KeptIdentity) => void,
): void {
  const { catalogue } = values;
  const constants = catalogue.constants.byObject;
  const { identified, identifiedNumbers } = values.records;
  const states = identified.map(findState);
  const taken = new Set<number>();
  const lacksId: boolean[] = [];
  for (const state of states)
    lacksId.push(!!state?.isResource && (state.id === 0 || !isFirstSight(taken, state.id)));
  for (let i = 0; i < states.length; i++) {
    const object = identified[i]!;
    const state = states[i];
    if (object instanceof SavedObject) for (const identity of object.identities!) write(object, ...identity);
    if (constants.size > 0 && constants.has(object)) continue;
    const holder = state?.holder;
    const number = identifiedNumbers[i]!;
    const hasHolder = holder && isHere(values, host, holder);
    const info = hasHolder ? undefined : catalogue.project.classOf(object.constructor);
    if (info?.needsHolder !== undefined)
      values.refuseObject(
        number,
        `is a ${info.name} that a load would have to make, and whose ${needsArguments(info, info.needsHolder)}`,
      );
    if (!state) continue;
    // Playthroughs count from the same start, so the count is mixed with the class and where it was met.
    while (lacksId[i]) {
      state.id = fingerprint(number, catalogue.planOf(object.constructor)!.info.name + host.nextId());
      lacksId[i] = !isFirstSight(taken, state.id);
    }
    if (state.isResource) {
      const wasBooted = !holder && (state.wasBooted || state.serial < host.bootEnd);
      writeFor(values, number, wasBooted ? R.BY_BOOT_ID : R.BY_ID, state.id, null);
    }
    if (hasHolder) writeFor(values, number, R.BY_HOLDER, holder, savedKeyOf(state));
  }
}

function writeFor(values: ValueWriter, number: number, how: number, first: unknown, second: unknown): void {
  values.out.startIdentity(number, how);
  values.write(first);
  values.write(second);
}

function isHere(values: ValueWriter, host: IdentityHost, holder: object): boolean {
  return isNode(holder) ? host.hasRow(holder) : values.has(holder);
}
