import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex, utf8ToBytes } from '@noble/hashes/utils.js';
import stringify from 'fast-json-stable-stringify';
import type { SaveManager } from '../save-manager.ts';
import { savedWorldOf } from './game.ts';
import { isObject, itemAt, mathText, MISSING, numberText, type World } from './worlds/world.ts';

export interface WorldHashOptions {
  /** False leaves out the game time and the state of the random generator. */
  clock?: boolean;
}

const CHUNK_LENGTH = 1 << 16;

/** Writes a world as flat lines. An object gets its number at first sight, in an order that its content fixes. */
class CanonicalText {
  readonly hash = sha256.create();
  readonly #world: World;
  readonly #numbers = new Map<object, number>();
  readonly #queue: object[] = [];
  #count = 0;
  #text = '';

  constructor(world: World, tree: object) {
    this.#world = world;
    for (const node of world.nodes) this.#numbers.set(node, this.#count++);
    this.#add(stringify([this.#token(world.globals), this.#token(tree)]));
    this.#drain();
    for (const node of world.nodes) {
      this.#add(JSON.stringify([node.parent ? this.#numbers.get(node.parent) : node.path, node.name]));
      this.#queue.push(node.source);
      this.#drain();
    }
    this.hash.update(utf8ToBytes(this.#text));
  }

  #drain(): void {
    const queue = this.#queue;
    for (let i = 0; i < queue.length; i++) {
      const { label, traits = {}, keys = [], values = [], items = [] } = this.#world.look(queue[i]!);
      const order = [...keys.keys()].sort((a, b) => (keys[a]! < keys[b]! ? -1 : 1));
      const fields = Object.fromEntries(order.map((at) => [keys[at]!, this.#token(values[at])]));
      this.#add(
        stringify([label, Object.values(traits).map((value) => this.#token(value)), fields, items.length]),
      );
      for (let at = 0; at < items.length; at++) this.#add(this.#token(itemAt(items, at)) + ',');
    }
    queue.length = 0;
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
    if (!math) this.#queue.push(value);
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
export function worldHash(saves: SaveManager<object>, { clock = true }: WorldHashOptions = {}): string {
  const world = savedWorldOf(saves);
  const { currentScene, nextScene } = world.tree;
  return bytesToHex(new CanonicalText(world, clock ? world.tree : { currentScene, nextScene }).hash.digest());
}
