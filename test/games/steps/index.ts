import { BRANCH_STEPS } from './branches.ts';
import { CONTROL_STEPS } from './control.ts';
import type { StepKind } from './kind.ts';
import { LEVEL_STEPS } from './levels.ts';
import { LOSS_STEPS } from './losses.ts';
import { NODE_STEPS } from './nodes.ts';
import { TIME_STEPS } from './time.ts';
import { TRAIT_STEPS } from './traits.ts';
import { VALUE_STEPS } from './values.ts';
import { WIRING_STEPS } from './wiring.ts';

const kinds = {
  ...VALUE_STEPS,
  ...TRAIT_STEPS,
  ...NODE_STEPS,
  ...WIRING_STEPS,
  ...TIME_STEPS,
  ...CONTROL_STEPS,
  ...LEVEL_STEPS,
  ...BRANCH_STEPS,
  ...LOSS_STEPS,
};

/** All that scripts and play can do. The generator makes each only where it may stand. */
export const STEPS: Record<string, StepKind> = Object.fromEntries(
  Object.entries(kinds).map(([name, kind]): [string, StepKind] => [
    name,
    { ...kind, weight: (maker) => (kind.phases.includes(maker.phase) ? kind.weight(maker) : 0) },
  ]),
);
