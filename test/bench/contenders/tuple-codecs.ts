import type { builderClasses } from '../workloads/builder.ts';
import type { chunkClasses } from '../workloads/collections.ts';
import type { questClasses } from '../workloads/dictionaries.ts';
import type { livingClasses } from '../workloads/living.ts';
import type { letterClasses } from '../workloads/long-strings.ts';
import { compile, MACHINES } from '../workloads/many-classes.ts';
import type { Inventory } from './inventory.ts';
import type { PlainNode } from './plain-stage.ts';

/** Starts with the class's tag, the node's id, its number of children, its name and its position. */
export type Row = any[];

export interface Writer {
  inventory(inventory: Inventory | null): number;
  scene(path: string): number;
}

export interface Reader {
  /** Gives the node its inventory now, and its target once every node exists. */
  link(node: PlainNode, target: number, inventory: number): void;
  scene(index: number): string;
}

export interface Codec<N = PlainNode> {
  write(node: N, tag: number, to: Writer): Row;
  read(node: N, row: Row, from: Reader): void;
}

type Classes = ReturnType<typeof livingClasses> &
  ReturnType<typeof builderClasses> &
  ReturnType<typeof letterClasses> &
  ReturnType<typeof chunkClasses> &
  ReturnType<typeof questClasses>;

const idOf = (node: object | null) => (node ? (node as PlainNode).id : -1);

function readEntity(node: PlainNode, r: Row, from: Reader): void {
  node.quaternion.set(r[7], r[8], r[9], r[10]);
  node.scale.set(r[11], r[12], r[13]);
  from.link(node, r[14], r[15]);
}

// Each row is one literal, repetition and all: that allocates once, and each line sees only one class.
// oxfmt-ignore
const BY_HAND: { [Kind in keyof Classes]: Codec<InstanceType<Classes[Kind]> & PlainNode> } = {
  Enemy: {
    write(n, tag, to) {
      const { position: p, quaternion: q, scale: s } = n;
      return [tag, n.id, n.children.length, n.name, p.x, p.y, p.z, q.x, q.y, q.z, q.w, s.x, s.y, s.z,
        idOf(n.target), to.inventory(n.inventory),
        n.health, n.level, n.speed, n.cooldown, n.alerted, n.elite, n.state, n.faction];
    },
    read(n, r, from) {
      readEntity(n, r, from);
      n.health = r[16]; n.level = r[17]; n.speed = r[18]; n.cooldown = r[19];
      n.alerted = r[20]; n.elite = r[21]; n.state = r[22]; n.faction = r[23];
    },
  },
  Guard: {
    write(n, tag, to) {
      const { position: p, quaternion: q, scale: s } = n;
      return [tag, n.id, n.children.length, n.name, p.x, p.y, p.z, q.x, q.y, q.z, q.w, s.x, s.y, s.z,
        idOf(n.target), to.inventory(n.inventory),
        n.health, n.level, n.speed, n.cooldown, n.alerted, n.elite, n.state, n.faction,
        n.armour.points, n.armour.dents];
    },
    read(n, r, from) {
      readEntity(n, r, from);
      n.health = r[16]; n.level = r[17]; n.speed = r[18]; n.cooldown = r[19];
      n.alerted = r[20]; n.elite = r[21]; n.state = r[22]; n.faction = r[23];
      n.armour.points = r[24]; n.armour.dents = r[25];
    },
  },
  Villager: {
    write(n, tag, to) {
      const { position: p, quaternion: q, scale: s } = n;
      return [tag, n.id, n.children.length, n.name, p.x, p.y, p.z, q.x, q.y, q.z, q.w, s.x, s.y, s.z,
        idOf(n.target), to.inventory(n.inventory),
        n.health, n.gold, n.mood, n.met, n.job, n.dialogue, n.errand];
    },
    read(n, r, from) {
      readEntity(n, r, from);
      n.health = r[16]; n.gold = r[17]; n.mood = r[18]; n.met = r[19];
      n.job = r[20]; n.dialogue = r[21]; n.errand = r[22];
    },
  },
  Chest: {
    write(n, tag, to) {
      const { position: p, quaternion: q, scale: s } = n;
      return [tag, n.id, n.children.length, n.name, p.x, p.y, p.z, q.x, q.y, q.z, q.w, s.x, s.y, s.z,
        idOf(n.target), to.inventory(n.inventory), n.gold, n.opened, n.locked, n.key, n.tier];
    },
    read(n, r, from) {
      readEntity(n, r, from);
      n.gold = r[16]; n.opened = r[17]; n.locked = r[18]; n.key = r[19]; n.tier = r[20];
    },
  },
  Plant: {
    write(n, tag, to) {
      const { position: p, quaternion: q, scale: s } = n;
      return [tag, n.id, n.children.length, n.name, p.x, p.y, p.z, q.x, q.y, q.z, q.w, s.x, s.y, s.z,
        idOf(n.target), to.inventory(n.inventory), n.species, n.growth, n.water, n.fruit, n.harvested, n.age];
    },
    read(n, r, from) {
      readEntity(n, r, from);
      n.species = r[16]; n.growth = r[17]; n.water = r[18]; n.fruit = r[19];
      n.harvested = r[20]; n.age = r[21];
    },
  },
  Door: {
    write(n, tag, to) {
      const { position: p, quaternion: q, scale: s } = n;
      return [tag, n.id, n.children.length, n.name, p.x, p.y, p.z, q.x, q.y, q.z, q.w, s.x, s.y, s.z,
        idOf(n.target), to.inventory(n.inventory), n.open, n.angle, n.key, n.uses];
    },
    read(n, r, from) {
      readEntity(n, r, from);
      n.open = r[16]; n.angle = r[17]; n.key = r[18]; n.uses = r[19];
    },
  },
  Block: {
    write(n, tag, to) {
      const { position: p, quaternion: q, scale: s } = n;
      return [tag, n.id, n.children.length, n.name, p.x, p.y, p.z, q.x, q.y, q.z, q.w, s.x, s.y, s.z,
        to.scene(n.scene!), n.colour];
    },
    read(n, r, from) {
      n.quaternion.set(r[7], r[8], r[9], r[10]);
      n.scale.set(r[11], r[12], r[13]);
      n.scene = from.scene(r[14]); n.colour = r[15];
    },
  },
  Letter: {
    write(n, tag) {
      const p = n.position;
      return [tag, n.id, n.children.length, n.name, p.x, p.y, p.z, n.title, n.text, n.read];
    },
    read(n, r) {
      n.title = r[7]; n.text = r[8]; n.read = r[9];
    },
  },
  Chunk: {
    write(n, tag) {
      const p = n.position;
      return [tag, n.id, n.children.length, n.name, p.x, p.y, p.z,
        n.voxels, new Uint8Array(n.heights.buffer), n.damage, n.owners];
    },
    read(n, r) {
      // Bytes come back as views of the save, which the game must not write into.
      n.voxels = new Uint8Array(r[7]); n.heights = new Float32Array(new Uint8Array(r[8]).buffer);
      n.damage = r[9]; n.owners = r[10];
    },
  },
  Quest: {
    write(n, tag) {
      const p = n.position;
      return [tag, n.id, n.children.length, n.name, p.x, p.y, p.z, n._stage, n._giver, n._goals];
    },
    read(n, r) {
      n._stage = r[7]; n._giver = r[8]; n._goals = r[9];
    },
  },
};

/** The code that one would write by hand for one of the many classes. */
function machineCodec(kind: string): Codec {
  const keys = MACHINES.find((machine) => machine.kind === kind)!.fields.map(({ key }) => `n.${key}`);
  const source = `{
    write(n, tag) {
      const p = n.position;
      return [tag, n.id, n.children.length, n.name, p.x, p.y, p.z, ${keys.join(', ')}];
    },
    read(n, r) { ${keys.map((key, at) => `${key} = r[${7 + at}];`).join(' ')} },
  }`;
  return compile<Codec>('', source)();
}

export function codecFor(kind: string): Codec {
  return (BY_HAND as Record<string, Codec>)[kind] ?? machineCodec(kind);
}
