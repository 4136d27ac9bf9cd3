import { branchOf, FREED, type NodeState } from '../../engine/node-state.ts';
import type { Capture } from '../capture/capture.ts';
import type { Ledger, RememberedLevel } from '../model/ledger.ts';
import { withoutMoved } from '../patches/without-moved.ts';
import { KIND, ROW_SIZE } from '../snapshot/records.ts';

/** The nodes that exit code has taken out of a level, which was captured with them. */
interface Departure {
  readonly captured: RememberedLevel;
  readonly objects: Capture['numberedObjects'];
  readonly rows: Map<NodeState, number>;
  /** By row, those that have joined the tree again. */
  readonly moved: Map<number, NodeState>;
  /** What the ledger has for the level, unless a return or a load has come between. */
  remembered: RememberedLevel;
}

const departures = new WeakMap<NodeState, Departure>();
/** It has only the ledgers from whose levels a node has ever departed. */
const unsettled = new WeakMap<Ledger, Set<Departure>>();

/** Call it once the level is freed. A node stays remembered until it joins the tree, as exit code may only be tidying up. */
export function noteDepartures(ledger: Ledger, level: RememberedLevel, capture: Capture): void {
  const { rows, kinds } = level.records;
  const departure: Departure = {
    captured: level,
    objects: capture.numberedObjects,
    rows: new Map(),
    moved: new Map(),
    remembered: level,
  };
  capture.states.forEach((state, row) => {
    if (state.flags & FREED || kinds[rows[row * ROW_SIZE + KIND]!]!.role === 'held') return;
    departure.rows.set(state, row);
    departures.set(state, departure);
    if (!unsettled.has(ledger)) unsettled.set(ledger, new Set());
  });
  for (const state of departure.rows.keys())
    if (state.tree && departures.has(state)) noteArrival(ledger, state);
}

/** For a node that joins the tree. If it has departed from a level, it has moved. */
export function noteArrival(ledger: Ledger, top: NodeState): void {
  const open = unsettled.get(ledger);
  for (const state of open ? branchOf(top) : []) {
    const departure = departures.get(state);
    departure?.moved.set(departure.rows.get(state)!, state);
    if (departures.delete(state)) open!.add(departure!);
  }
}

/** Takes the nodes that have moved out of their remembered levels. Call it before any of those is read. */
export function settleDepartures(ledger: Ledger): void {
  for (const departure of unsettled.get(ledger) ?? []) {
    const { captured, remembered, moved, objects } = departure;
    if (ledger.levels.get(captured.key) !== remembered) continue;
    const level = { ...captured, links: remembered.links.slice(0, captured.links.length) };
    ledger.levels.set(level.key, (departure.remembered = withoutMoved(level, moved, objects, ledger)));
  }
  unsettled.get(ledger)?.clear();
}
