import { branchOf, type NodeState, QUEUED } from '../../engine/node-state.ts';
import type { SaveHooks } from './hooks.ts';

/**
 * What one walk through a branch finds. A large tree does not fit the processor's cache, so every
 * further pass over its nodes would cost as much again.
 */
export interface Survey {
  /** In tree order. */
  readonly nodes: NodeState[];
  /** Those that have either of the hooks that the walk looked for. */
  readonly hooked: NodeState[];
  /** Those that a scene places, or that are instances of a scene that places any. */
  readonly placements: NodeState[];
  hasQueued: boolean;
}

export function surveyOf(top: NodeState, hooks?: 'save' | 'load'): Survey {
  const survey: Survey = { nodes: branchOf(top), hooked: [], placements: [], hasQueued: false };
  const { nodes } = survey;
  // In a loop of its own no node depends on the last, so the processor fetches several at once.
  for (const state of nodes) {
    const node = state.node as Partial<Record<keyof SaveHooks, unknown>>;
    if (hooks === 'save' ? (node.beforeSave ?? node.afterSave) : hooks && (node.beforeLoad ?? node.afterLoad))
      survey.hooked.push(state);
    if (state.flags & QUEUED) survey.hasQueued = true;
    const { template } = state;
    if (!template) continue;
    if (template.parent || template.instanceOf!.placed.length > 0) survey.placements.push(state);
  }
  return survey;
}
