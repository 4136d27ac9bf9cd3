import type { BootMoment, Sketch } from '../../engine/boot-fields.ts';
import type { GroupSet } from '../../engine/group-set.ts';
import type { NodeState } from '../../engine/node-state.ts';
import type { TreeCore } from '../../engine/tree-core.ts';
import type { SaveError } from '../errors.ts';
import { type SplitName, splitName } from '../snapshot/records-writer.ts';
import type { Reading } from '../values/dictionaries.ts';
import { findState } from '../values/object-state.ts';
import { catalogueOf } from './catalogue.ts';
import type { LeftOut } from './ongoing/left-out.ts';
import { type RememberedLevel, RememberedLevels } from './remembered-levels.ts';
import { SceneTables } from './scene-tables.ts';
import type { StoredReading } from './stored-reading.ts';

/** What few nodes need remembered between a load and the saves after it. */
export interface Notes {
  /** For `needsSave`. */
  lastReading?: Reading;
  /** While the node waits outside the tree. */
  stored?: StoredReading;
  /** While its parent waits and has yet to run `_ready`: how many unsaved siblings came just before it. */
  gap?: number;
  /** If it has saved children that this build cannot make: all that it had at the load, in their order. */
  savedChildren?: NodeState[];
  /** Of a scene's instance: the destroyed nodes that this build does not place as saveable. */
  keptDestroyed?: readonly string[];
}

/** What one ledger knows of one node. Its name is kept split, since every save and load needs it so. */
export interface Tag extends SplitName {
  readonly ledger: Ledger;
  readonly next: Tag | null;
  /** Valid only while `era` is the ledger's. */
  id: number;
  era: number;
  /** Scratch space: its row in the running capture or restore, which must check that it is. */
  row: number;
  name: string;
  /** What the last capture worked out from its class, scene and these groups. */
  kind: object | null;
  groups: GroupSet | null;
  notes: Notes | null;
}

export function withName(tag: Tag, name: string, likelyStem?: string): Tag {
  // Unlike `!==`, this need not look into a string that is the very same one.
  if (!Object.is(tag.name, name)) splitName((tag.name = name), tag, likelyStem);
  return tag;
}

/** Makes every manager capture the node anew, whatever its `needsSave` says next. */
export function forgetReadings(state: NodeState): void {
  for (let tag = state.attachment as Tag | null; tag; tag = tag.next) delete tag.notes?.lastReading;
}

const SPARE_RESOURCES = 1024;
const ledgers = new WeakMap<TreeCore, Map<string, Ledger>>();

/**
 * What a saved node had at the end of boot code that neither a save nor its constructor gives it, as after
 * `hero._input = input`. A restart has it again, and so must a node that a load makes in place of that one.
 */
export interface Gifts {
  /** The saved node, or one of its unsaved parts. */
  state: NodeState;
  /** Freeing cuts this tie. */
  readonly owner: NodeState | null;
  readonly fields: FieldGift[];
  /** For its unsaved children. */
  readonly below: Gifts[];
}

export interface FieldGift {
  readonly moment: BootMoment;
  /** The keys of the components that lead to the field. */
  readonly path: readonly string[];
  readonly key: string;
  readonly value: unknown;
  readonly sketch: Sketch;
  /** What the field had until then, if that is known. A node that has something else there keeps it. */
  readonly replaces: Sketch | undefined;
}

/** The identities of one tree's nodes and resources, and what it has outside the tree, for one save group. */
export class Ledger {
  readonly core: TreeCore;
  readonly group: string;
  /** Gives its manager's globals and entries. */
  outside: () => object = () => [];
  /** Rises with each load of the world, which gives out the save's ids in place of the earlier ones. */
  era = 0;
  nextId = 0;
  levels: RememberedLevels = new RememberedLevels();
  /** The keys of forgotten levels and chunks, some of whose nodes live on elsewhere. */
  forgotten: Set<string> = new Set();
  /** The tops of the branches that are outside the tree and part of the world, each with its level unless that is forgotten. */
  readonly waiting: Map<NodeState, RememberedLevel | null> = new Map();
  /** The chunks that are loaded, by their births, and other nodes that may be some. */
  readonly chunks: Map<number, Set<NodeState>> = new Map();
  /** The nodes that boot code made and start-up code added later, each with what puts it back as it was. */
  readonly booted: Map<NodeState, () => void> = new Map();
  /** The saved nodes that stood beside the level at the start, which boot code may have wired. */
  atStart: NodeState[] = [];
  /** The same for the first level, as far as set-up has looked them up. */
  readonly setUpInLevel: NodeState[] = [];
  /** Those of both that have any. */
  readonly gifts: Map<NodeState, Gifts> = new Map();
  /** The value of `wiring.changes` when a load last put the wiring right. */
  wiringSeen = -1;
  /** Classes of nodes that are known to have had the tag. */
  readonly savedTypes: Set<unknown> = new Set();
  /** Whether any save or load has had a pooled node. */
  hasPools = false;
  /** The next load ends this, and with it what the saved nodes that play has freed had connected. */
  untilLoad = { isOver: false };
  /** Whether any node has waited. */
  hasHadWaits = false;
  /** Whether any node may have `savedChildren`. */
  keepsMissingNodes = false;
  /** Whether any holder may have connections that are left over. */
  keepsConnections = false;
  /** What has been found running that saves cannot hold, once for each class and problem. */
  readonly leftOut: Map<string, LeftOut> = new Map();
  /** Whether boot code may still be running. */
  isBooting = true;
  /** The serial number from which connections are play's. A game may go on setting up after `newGame` or a load. */
  setUpEnd = 0;
  /** Why the world is not whole, after a load that game code broke. */
  damage: SaveError | null = null;
  /** Nodes that saved paths start from, as their own paths are not the same each time. A name starts with `@`. */
  readonly anchors: Map<string, NodeState> = new Map();
  readonly anchorNames: WeakMap<NodeState, string> = new WeakMap();
  /** How many bytes the last capture of the world took. */
  lastSize = 0;
  readonly #resources = new Map<number, object>();
  #tables: SceneTables | undefined;
  #ownsWorld = false;

  private constructor(core: TreeCore, group: string) {
    this.core = core;
    this.group = group;
  }

  /** Managers of one group share a ledger. Only one group can own the world. */
  static of(core: TreeCore, group: string, ownsWorld: boolean): Ledger {
    if (typeof group !== 'string' || group === '') throw new TypeError('group must be text, and not empty.');
    const byGroup = ledgers.get(core) ?? new Map<string, Ledger>();
    const ledger = byGroup.get(group) ?? new Ledger(core, group);
    const owner = [...byGroup.values()].find((each) => each.#ownsWorld);
    if (ownsWorld && owner && owner !== ledger) {
      throw new Error(
        `The manager of "${owner.group}" owns this tree's levels and clock. Pass world: false to that of "${group}".`,
      );
    }
    ledger.#ownsWorld ||= ownsWorld;
    ledgers.set(core, byGroup.set(group, ledger));
    return ledger;
  }

  /** Those of all the managers on this tree. */
  get ofTree(): Ledger[] {
    return Ledger.allOf(this.core);
  }

  static allOf(core: TreeCore): Ledger[] {
    return [...(ledgers.get(core)?.values() ?? [])];
  }

  get tables(): SceneTables {
    const catalogue = catalogueOf(this.core.tree.project);
    return this.#tables?.catalogue === catalogue
      ? this.#tables
      : (this.#tables = new SceneTables(catalogue, this.group));
  }

  find(state: NodeState): Tag | null {
    let tag = state.attachment as Tag | null;
    while (tag && tag.ledger !== this) tag = tag.next;
    return tag;
  }

  tag(state: NodeState): Tag {
    return (
      this.find(state) ??
      (state.attachment = {
        ledger: this,
        next: state.attachment as Tag | null,
        id: 0,
        era: -1,
        row: 0,
        name: '',
        stem: '',
        number: -1,
        kind: null,
        groups: null,
        notes: null,
      })
    );
  }

  notesOf(state: NodeState): Notes {
    return (this.tag(state).notes ??= {});
  }

  /** Its position in `states`, if the running capture or restore put it there; else -1. */
  rowOf(state: NodeState | null | undefined, states: readonly (NodeState | null)[]): number {
    const tag = state && this.find(state);
    return tag && tag.row < states.length && states[tag.row] === state ? tag.row : -1;
  }

  noteChunk(state: NodeState): void {
    if (!this.chunks.get(state.birth)?.add(state)) this.chunks.set(state.birth, new Set([state]));
  }

  dropChunk(state: NodeState): void {
    const chunks = this.chunks.get(state.birth);
    if (chunks?.delete(state) && chunks.size === 0) this.chunks.delete(state.birth);
  }

  resourceWith(id: number): object | undefined {
    const resource = this.#resources.get(id);
    return resource && findState(resource)!.id === id ? resource : undefined;
  }

  /**
   * Notes all the resources of the world. Earlier ones stay for a while, so that loading an older save
   * brings back the very object that the player has dropped since. `asleep` has those that were noted before.
   */
  noteResources(resources: readonly object[], asleep: readonly (readonly object[])[] = []): void {
    const count = asleep.reduce((sum, { length }) => sum + length, resources.length);
    if (this.#resources.size > SPARE_RESOURCES + 2 * count) {
      this.#resources.clear();
      resources = [resources, ...asleep].flat();
    }
    for (const resource of resources) this.#resources.set(findState(resource)!.id, resource);
  }
}
