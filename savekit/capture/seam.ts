import type { NodeState } from '../../engine/node-state.ts';
import type { ValueWriter } from '../values/value-writer.ts';

/** Joins a capture that is one part of a save to the other parts. */
export interface Seam {
  /** Before anything is written. */
  open(values: ValueWriter, states: readonly NodeState[], linkTo: (value: object) => number): void;
  /** A branch that is a part of its own has got the row that marks its place. */
  enter(top: NodeState): void;
  /** Whether the save has a row for a node that these records have none for. */
  hasRow(state: NodeState): boolean;
  /** The same, for the owner or the maker of a row, which is then given to that row. */
  tie(row: number, role: 'owners' | 'makers', state: NodeState): boolean;
  /** Whether the node is above these records. */
  isAbove(state: NodeState): boolean;
  /** When all rows are written. Returns whether it has written values, after which it is called again. */
  writeShared?(): boolean;
}
