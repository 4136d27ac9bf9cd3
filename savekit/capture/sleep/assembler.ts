import type { NodeState } from '../../../engine/node-state.ts';
import { type Node, stateOf } from '../../../engine/node.ts';
import { ongoing } from '../../../engine/ongoing.ts';
import { pathOf } from '../../../engine/paths.ts';
import type { Timer } from '../../../engine/timer.ts';
import { Tween } from '../../../engine/tween.ts';
import type { EntryTable } from '../../entries/table.ts';
import { SaveError } from '../../errors.ts';
import type { Ledger } from '../../model/ledger.ts';
import { OngoingReader } from '../../model/ongoing/read-ongoing.ts';
import { Outlook } from '../../model/sleep/outlook.ts';
import type { PieceStore } from '../../model/sleep/piece-store.ts';
import { type Piece, piecesIn } from '../../model/sleep/piece.ts';
import { Sleepers, sleepersOf } from '../../model/sleep/sleepers.ts';
import { type Assembly, offsetOf, type Part } from '../../snapshot/assembly/assembly.ts';
import { pendingRecords } from '../../snapshot/assembly/pending-records.ts';
import { splice } from '../../snapshot/assembly/splice.ts';
import { groupBy } from '../../snapshot/group-by.ts';
import type { Records } from '../../snapshot/records.ts';
import type { Problems } from '../../values/problems.ts';
import type { ValueWriter } from '../../values/value-writer.ts';
import { Capture, type Captured, type CaptureScope } from '../capture.ts';
import { makePiece } from './make-piece.ts';
import { PartSeam, type SeamHost } from './part-seam.ts';
import { WorldSeam } from './world-seam.ts';

/** A branch within more of those that can sleep is simply captured with the one around it. */
const MAX_NESTING = 32;

/** The branches that can sleep. */
export interface Branches {
  readonly asleep: ReadonlySet<NodeState>;
  /** In tree order. */
  readonly awake: readonly NodeState[];
}

/** Captures a world in parts: one for each branch that can sleep, of which it visits those that are awake, and one for the rest. */
export class Assembler implements Captured, SeamHost {
  readonly ledger: Ledger;
  readonly outlook: Outlook;
  /** Of the parts that it has visited. */
  readonly resources: object[];
  /** Whether a branch that it took to be asleep has turned out not to be. Its records are then of no use. */
  readonly isOutdated: boolean;
  readonly #scope: CaptureScope;
  readonly #entries: EntryTable;
  readonly #store: PieceStore;
  readonly #seam: WorldSeam;
  readonly #world: Capture;
  /** The tops of the parts, by the top of the part around them. */
  readonly #inner: Map<NodeState, NodeState[]>;
  /** By top: the saved nodes of each branch that it has visited, and the tops within that. */
  readonly #visited = new Map<NodeState, NodeState[]>();
  readonly #ongoing: OngoingReader | undefined;
  readonly #assembly: Assembly;

  constructor(ledger: Ledger, scope: CaptureScope, entries: EntryTable, { asleep, awake }: Branches) {
    const { core } = ledger;
    const sleepers = sleepersOf(core) ?? (core.sleepers = new Sleepers());
    const store = (this.#store = sleepers.storeFor(ledger, !!scope.rounds));
    this.ledger = ledger;
    this.outlook = new Outlook(ledger);
    this.#scope = scope;
    this.#entries = entries;
    this.#inner = nest([...awake.filter((top) => this.outlook.hasRow(top)), ...asleep], core.root);
    if (ongoing.isInUse) this.#ongoing = new OngoingReader(ledger, { top: core.root });
    const kept = piecesIn(Array.from(asleep, (top) => store.pieces.get(top)!));
    if (kept.length < store.pieces.size) store.keepOnly(new Set(kept));
    const seam = (this.#seam = new WorldSeam(this, store));
    this.resources = [];
    [this.#world, this.#assembly] = sleepers.duringCapture(() => {
      try {
        const world = new Capture(ledger, { ...scope, ...this.#scopeOf(core.root, seam) });
        // Whoever holds such a part can change the node, and the branch cannot know.
        for (const state of seam.exposed) sleepers.wake(state);
        return [world, this.#assemble(world)];
      } catch (error) {
        for (const top of awake) sleepers.wake(top);
        throw error;
      }
    });
    this.isOutdated = seam.exposed.some((state) => isInAny(state, asleep));
    this.resources = this.resources.concat(this.#world.resources);
    ledger.noteResources(
      this.resources,
      kept.map(({ resources }) => resources),
    );
  }

  get problems(): Problems | undefined {
    return (this.#seam.values as ValueWriter | undefined)?.problems;
  }

  pieceOf(top: NodeState): Piece | undefined {
    try {
      return this.#store.pieces.get(top) ?? this.#visit(top);
    } catch (error) {
      // The world's capture goes on, so that one error names all that is wrong.
      if (error instanceof SaveError && error.problems && this.problems!.hasAny) return undefined;
      throw error;
    }
  }

  records(): Records {
    return pendingRecords(this.#assembly, splice, this.#assembly.parts[0]!.read());
  }

  rowOf(state: NodeState | null): number {
    const row = this.#world.rowOf(state);
    return row < 0 ? row : offsetOf(this.#assembly.parts[0]!, row);
  }

  /** Those that it has visited. */
  savedNodes(): NodeState[] {
    const tops = new Set([...this.#inner.values()].flat());
    const expand = (states: NodeState[], own?: NodeState): NodeState[] =>
      states.flatMap((state) =>
        state !== own && tops.has(state) ? expand(this.#visited.get(state) ?? [], state) : state,
      );
    return expand(savedAndHeldIn(this.#world, this.#seam.inner));
  }

  #visit(top: NodeState): Piece {
    const seam = new PartSeam(this, top);
    const capture = new Capture(this.ledger, {
      ...this.#scopeOf(top, seam),
      tops: [top],
      rounds: this.#store.rounds,
      isShared: (object) => this.#isShared(object),
    });
    const piece = makePiece(this.#store, capture, seam);
    this.#visited.set(top, savedAndHeldIn(capture, piece.inner));
    for (const resource of piece.resources) this.resources.push(resource);
    // A timer's fields are plain ones, so nothing would tell if a running one were paused.
    if (piece.states.some(isRunningTimer)) this.ledger.core.sleepers!.wake(top);
    return piece;
  }

  #scopeOf(top: NodeState, seam: PartSeam): Pick<CaptureScope, 'seam' | 'held' | 'ongoing'> {
    return { seam, held: new Set(this.#inner.get(top)), ongoing: this.#ongoing };
  }

  /** Whether it is known to be shared, or can change with no word from the branch. Other sharing shows later. */
  #isShared(object: object): boolean {
    const { values } = this.#seam;
    return (
      this.#store.holders.has(object) ||
      values.has(object) ||
      object instanceof Tween ||
      values.catalogue.constants.has(object) ||
      values.catalogue.project.asContent(object) !== undefined ||
      this.#entries.homes.has(object)
    );
  }

  #assemble(world: Capture): Assembly {
    const seam = this.#seam;
    const pieces = [...seam.pieces.keys()];
    const targetOf = (state: NodeState): readonly [Part, number] | string => {
      const found = seam.locate(state);
      return found ? [found[0].part, found[1]] : pathOf(state);
    };
    return {
      parts: [seam.partOf(world.records(!!this.#scope.precedent)), ...pieces.map(({ part }) => part)],
      shared: Int32Array.from(seam.shared),
      targets: world.links.map((node) => targetOf(stateOf(node as Node))),
      paths: new Map(pieces.filter(({ hasPaths }) => hasPaths).map(({ part, top }) => [part, pathOf(top)])),
    };
  }
}

/** Groups tops by the nearest of them above. Outer ones must come first. */
function nest(tops: readonly NodeState[], root: NodeState): Map<NodeState, NodeState[]> {
  const depths = new Map([[root, 0]]);
  const outerOf = new Map<NodeState, NodeState>();
  for (const top of tops) {
    let outer = top.parent!;
    while (!depths.has(outer)) outer = outer.parent!;
    const depth = depths.get(outer)! + 1;
    depths.set(top, depth);
    if (depth <= MAX_NESTING) outerOf.set(top, outer);
  }
  return groupBy(outerOf.keys(), (top) => outerOf.get(top)!);
}

function savedAndHeldIn(capture: Capture, inner: readonly Piece[]): NodeState[] {
  if (inner.length === 0) return capture.savedNodes();
  const wanted = new Set([...capture.savedNodes(), ...inner.map(({ top }) => top)]);
  return capture.states.filter((state) => wanted.has(state));
}

function isInAny(state: NodeState | null, tops: ReadonlySet<NodeState>): boolean {
  while (state && !tops.has(state)) state = state.parent;
  return state !== null;
}

function isRunningTimer({ extras, node }: NodeState): boolean {
  return !!extras?.isTimer && !(node as Timer).isStopped();
}
