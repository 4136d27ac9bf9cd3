import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex, utf8ToBytes } from '@noble/hashes/utils.js';
import stringify from 'fast-json-stable-stringify';
import type { Saves as AnySaves } from '../front/saves.ts';
import { testGameOf } from './game.ts';
import { refuseUnknown } from './refuse-unknown.ts';
import {
  hasAdded,
  isObject,
  itemAt,
  type Look,
  mathText,
  MISSING,
  numberText,
  type World,
} from './worlds/world.ts';

interface WorldHashOptions {
  /** False leaves out the game time and the state of the random generator. */
  clock?: boolean;
}

interface Shape {
  readonly label: string;
  readonly keys: readonly string[];
  /** The positions of the keys, sorted by name. */
  readonly order: readonly number[];
  readonly number: number;
}

const CHUNK_LENGTH = 1 << 16;

/** Writes a world as flat lines. An object gets its number at first sight, in an order that its content fixes. */
class CanonicalText {
  readonly hash = sha256.create();
  readonly #world: World;
  readonly #numbers = new Map<object, number>();
  readonly #queue: object[] = [];
  readonly #shapeNumbers = new Map<string, number>();
  /** By class, as sorting the same names again would take most of the time. */
  readonly #lastShapes = new Map<string, Shape>();
  #count = 0;
  #text = '';

  constructor(world: World, tree: object) {
    this.#world = world;
    for (const node of world.nodes) this.#numbers.set(node, this.#count++);
    this.#add(stringify([this.#token(world.globals), this.#token(tree)]));
    // The hash of a game without entries is that of the first release.
    if (Object.keys(world.entries).length > 0) this.#add(this.#token(world.entries));
    this.#drain();
    for (const node of world.nodes) {
      this.#add(`${this.#token(node.parent ?? node.path)},${this.#token(node.name)}`);
      this.#queue.push(node.source);
      this.#drain();
    }
    if (Object.keys(world.shared ?? {}).length > 0) this.#add(stringify(this.#token(world.shared)));
    this.#drain();
    this.hash.update(utf8ToBytes(this.#text));
  }

  #drain(): void {
    const queue = this.#queue;
    for (let i = 0; i < queue.length; i++) {
      const look = this.#world.look(queue[i]!);
      const { traits, values, items = [] } = look;
      const { number, order } = this.#shapeOf(look);
      let text = `(${number} ${items.length}`;
      for (const step in traits) text += `,${this.#token(traits[step])}`;
      for (const at of order) text += `,${this.#token(values![at])}`;
      this.#add(`${text})`);
      for (let at = 0; at < items.length; at++) this.#add(this.#token(itemAt(items, at)) + ',');
    }
    queue.length = 0;
  }

  /** The label and the names of the fields are written once, and by their number after that. */
  #shapeOf({ label, types, keys = [] }: Look): Shape {
    const last = this.#lastShapes.get(types?.[0] ?? label);
    if (
      last?.label === label &&
      last.keys.length === keys.length &&
      last.keys.every((key, i) => key === keys[i])
    )
      return last;
    const order = [...keys.keys()].sort((a, b) => (keys[a]! < keys[b]! ? -1 : 1));
    const text = stringify({ label, fields: order.map((at) => keys[at]) });
    if (!this.#shapeNumbers.has(text)) {
      this.#shapeNumbers.set(text, this.#shapeNumbers.size);
      this.#add(text);
    }
    const shape = { label, keys, order, number: this.#shapeNumbers.get(text)! };
    this.#lastShapes.set(types?.[0] ?? label, shape);
    return shape;
  }

  #token(given: unknown): string {
    const value = isObject(given) ? this.#world.resolve(given) : given;
    if (typeof value === 'string') return JSON.stringify(value);
    if (typeof value === 'number') return numberText(value);
    if (value === MISSING) return 'hole';
    if (!isObject(value)) return typeof value === 'bigint' ? `${value}n` : String(value);
    const known = this.#numbers.get(value);
    if (known !== undefined) return `#${known}`;
    if (this.#world.hasIdentity(value)) this.#numbers.set(value, this.#count);
    this.#count++;
    const math = mathText(value);
    if (!math || hasAdded(value)) this.#queue.push(value);
    return math ?? 'next';
  }

  #add(text: string): void {
    this.#text += text;
    if (this.#text.length < CHUNK_LENGTH) return;
    this.hash.update(utf8ToBytes(this.#text));
    this.#text = '';
  }
}

/**
 * A SHA-256, in hex, of all that a save would hold now. It does not depend on ids, the format, the
 * date, or which fields a save omits. It runs the save hooks.
 */
export function worldHash(saves: AnySaves, { clock = true, ...unknown }: WorldHashOptions = {}): string {
  refuseUnknown(unknown, 'clock');
  const world = testGameOf(saves).saved();
  const { currentScene, nextScene } = world.tree;
  return bytesToHex(new CanonicalText(world, clock ? world.tree : { currentScene, nextScene }).hash.digest());
}
