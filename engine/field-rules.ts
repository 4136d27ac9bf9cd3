import { Node2D } from './node-2d.ts';
import { PROCESS_MODES } from './node-state.ts';
import { Node } from './node.ts';
import { isWaitTime, Timer } from './timer.ts';

/** What a field of one of the engine's classes must hold. */
export interface FieldRule {
  readonly owner: new () => Node;
  readonly key: string;
  /** Completes "It must be". */
  readonly needs: string;
  readonly accepts: (value: unknown) => boolean;
}

const RULES: readonly FieldRule[] = [
  {
    owner: Node,
    key: 'processMode',
    needs: `one of ${PROCESS_MODES.join(', ')}`,
    accepts: (value) => PROCESS_MODES.includes(value as never),
  },
  { owner: Node, key: 'processPriority', needs: 'a number', accepts: Number.isFinite },
  {
    owner: Node,
    key: 'isProcessing',
    needs: 'true or false',
    accepts: (value) => typeof value === 'boolean',
  },
  { owner: Node2D, key: 'rotation', needs: 'a number', accepts: (value) => typeof value === 'number' },
  { owner: Timer, key: 'waitTime', needs: 'a number above 0', accepts: isWaitTime },
];

/** Lets a caller check a primitive value without setting it. */
export function ruleOf(instance: object, key: string): FieldRule | undefined {
  return RULES.find((rule) => rule.key === key && instance instanceof rule.owner);
}
