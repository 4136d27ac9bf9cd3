import { IS_RESOURCE, isObject, serials } from '../../base/protocol.ts';
import type { Kit } from './kit.ts';

/** What savekit knows of a resource, of a component, or of a holder of components. */
export class ObjectState {
  /** It tells one that a load or its start-up code made from an older one. */
  serial: number;
  isResource = false;
  /** Of a resource: 0 until it is first saved or loaded. */
  id = 0;
  /** Whether it stands for a resource that boot code had made, in the process that saved it. */
  wasBooted = false;
  /** Whether a load made it, so that it did not come with any holder. */
  isLoaded = false;
  /** Of a component: whose it is, and where that had it, such as `health` or `slots/0`. */
  holder: object | null = null;
  key = '';
  /** Whether its holder's constructor surely made it. */
  isInborn = false;
  /** Whether it surely belongs to its holder. Any other may be a constant that only stands in its place. */
  isSure = false;
  /** A fingerprint of what such another held at first. It takes only the state of one with the same. */
  mark = 0;
  /** The primitive fields that it started with, unless those of its class's spare instance are the same. */
  born: Record<string, unknown> | null = null;
  /** The closures that it came with, and their tables. */
  kit: Kit | null = null;
  /** Whether its constructor's components have been looked for, and its components by their keys. */
  isNoted = false;
  components: Map<string, object> | null = null;

  constructor(serial: number) {
    this.serial = serial;
  }
}

const states = new WeakMap<object, ObjectState>();

/** The serial number of the last resource that game code has made. It is -1 until there is any resource. */
export const resources: { lastSerial: number } = { lastSerial: -1 };
let serialBefore = 0;

export function findState(object: object): ObjectState | undefined {
  return states.get(object);
}

export function ensureState(object: object, serial: number): ObjectState {
  let state = states.get(object);
  if (!state) states.set(object, (state = new ObjectState(serial)));
  return state;
}

/** For an object that is being made, and that is loaded in place wherever it is held. */
export function startResource(object: object): void {
  serialBefore = Math.max(resources.lastSerial, 0);
  ensureState(object, (resources.lastSerial = serials.next++)).isResource = true;
}

/** For an object that a load has just made. */
export function noteLoaded(object: object): void {
  const state = ensureState(object, serials.next++);
  state.isLoaded = true;
  if (state.serial === resources.lastSerial) resources.lastSerial = serialBefore;
}

export function isResource(value: unknown): value is object {
  return isObject(value) && IS_RESOURCE in value && states.has(value);
}
