import type { NodeState } from '../../../engine/node-state.ts';
import type { Naming } from '../../model/ongoing/naming.ts';
import type { Loader } from '../../values/loader.ts';
import type { RowNodes } from '../row-nodes.ts';
import type { LoadedNames } from './loaded-names.ts';

/** What the loading of tweens and that of connections share. */
export interface OngoingContext {
  readonly bound: RowNodes;
  readonly loader: Loader;
  readonly names: LoadedNames;
  /** Tells the live connections that a save of these records would hold. */
  readonly naming: Naming;
  /** Whether the saved target is only a copy of something unsaved, and the live one is that very thing. */
  readonly standsFor: (saved: object | null, live: object | null) => boolean;
  /** The name that a method, signal or field of some class has now. */
  readonly presentWord: (word: string) => string;
  /** Whether a restart from this save would run the node's start-up code. Null stands for boot code or a constructor. */
  startsAgain(maker: NodeState | null): boolean;
}
