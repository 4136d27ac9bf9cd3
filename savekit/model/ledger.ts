import type { NodeState } from '../../engine/node-state.ts';
import type { TreeCore } from '../../engine/tree-core.ts';
import type { SaveError } from '../errors.ts';
import type { Level } from '../snapshot/snapshot.ts';
import type { SaveDict } from './hooks.ts';
import { resourceStateOf, type SaveKitResource } from './resource.ts';

/** The values of a record, before they become cells. */
export interface Reading {
  /** By slot. */
  readonly values: unknown[];
  dict: SaveDict | undefined;
}

/** What few nodes need remembered between a load and the saves after it. */
export interface Notes {
  /** For `needsSave`. */
  lastReading?: Reading;
  /** While the node waits outside the tree for its level: its dictionary, and which fields it saves. */
  parked?: Reading;
  /** Whether a load made it outside the tree, so that its `_ready` is still to come. */
  isUnready?: boolean;
  /** Whether it is the top of a branch that waits for its level. */
  isHeld?: boolean;
  /** Saved fields that its class no longer has. */
  kept?: SaveDict;
  /** Saved children that this build cannot make. */
  missingChildren?: NodeState[];
}

/** What one ledger knows of one node. */
export interface Tag {
  readonly ledger: Ledger;
  readonly next: Tag | null;
  /** Valid only while `era` is the ledger's. */
  id: number;
  era: number;
  /** Scratch space: its row in the running capture or restore, which must check that it is. */
  row: number;
  notes: Notes | null;
}

/** Makes every manager capture the node anew, whatever its `needsSave` says next. */
export function forgetReadings(state: NodeState): void {
  for (let tag = state.attachment as Tag | null; tag; tag = tag.next) delete tag.notes?.lastReading;
}

export interface RememberedLevel extends Level {
  /** The live nodes and objects that its `LINK` cells stand for. */
  readonly links: unknown[];
}

/** What start-up code can ask of the restore that runs it. */
export interface RunningRestore {
  /** Whether it is a load of the world that is yet to undo what start-up code does. */
  isUndoing: boolean;
  /** Whether it will call the node's `afterLoad`. */
  covers(state: NodeState): boolean;
  /** Its node with this birth, under `parent` unless it may have moved, brought into the tree. Each is given out once. */
  takeBorn(birth: number, parent: NodeState, mayHaveMoved: boolean): NodeState | undefined;
}

const SPARE_RESOURCES = 1024;
const ledgers = new WeakMap<TreeCore, Map<string, Ledger>>();

/** The identities of one tree's nodes and resources, and its remembered levels, for one save group. */
export class Ledger {
  readonly core: TreeCore;
  readonly group: string;
  /** Rises with each load of the world, which gives out the save's ids in place of the earlier ones. */
  era = 0;
  nextId = 0;
  levels: Map<string, RememberedLevel> = new Map();
  /** Saved fields that an object's class no longer has. */
  keptFields: WeakMap<object, SaveDict> | null = null;
  /** By scene: the destroyed nodes that this build does not place, for a build that does. */
  readonly keptDestroyed: Map<string, readonly string[]> = new Map();
  /** Whether any node may have `missingChildren`. */
  keepsMissingNodes = false;
  /** Whether any node may be unready or parked. */
  hasSleepers = false;
  /** What start-up code has asked for, and that waits until the world is whole. */
  readonly afterRestore: (() => void)[] = [];
  /** The unloads of chunks among that, which come before any hook. */
  readonly unloads: (() => void)[] = [];
  /** What is running, during which nothing else may start. */
  busy: 'save' | 'load' | 'level' | null = null;
  running: RunningRestore | null = null;
  /** Whether a load or a level's return is in its last steps, any of which may yet fail it. */
  isEndingLoad = false;
  /** Chunks that start-up code has added within the running restore. They take over none of its records. */
  readonly bystanders: Set<NodeState> = new Set();
  /** Why the world is not whole, after a load that game code broke. */
  damage: SaveError | null = null;
  /** Nodes that saved paths start from, as their own paths are not the same each time. A name starts with `@`. */
  readonly anchors: Map<string, NodeState> = new Map();
  readonly anchorNames: WeakMap<NodeState, string> = new WeakMap();
  readonly #resources = new Map<number, SaveKitResource>();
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

  /** The ledger of this tree whose restore is running. */
  get restoring(): Ledger | undefined {
    return [...ledgers.get(this.core)!.values()].find(
      ({ busy, isEndingLoad }) => isEndingLoad || (busy && busy !== 'save'),
    );
  }

  /** The save groups of all the managers on this tree. */
  get groupsOfTree(): string[] {
    return [...ledgers.get(this.core)!.keys()];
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
        notes: null,
      })
    );
  }

  notesOf(state: NodeState): Notes {
    return (this.tag(state).notes ??= {});
  }

  /** Its position in `states`, if the running capture or restore put it there; else -1. */
  rowOf(state: NodeState | null, states: readonly (NodeState | null)[]): number {
    const tag = state && this.find(state);
    return tag && tag.row < states.length && states[tag.row] === state ? tag.row : -1;
  }

  resourceWith(id: number): SaveKitResource | undefined {
    const resource = this.#resources.get(id);
    return resource && resourceStateOf(resource).id === id ? resource : undefined;
  }

  /**
   * Notes all the resources of the world. Earlier ones stay for a while, so that loading an older save
   * brings back the very object that the player has dropped since.
   */
  noteResources(resources: readonly SaveKitResource[]): void {
    if (this.#resources.size > SPARE_RESOURCES + 2 * resources.length) this.#resources.clear();
    for (const resource of resources) this.#resources.set(resourceStateOf(resource).id, resource);
  }
}
