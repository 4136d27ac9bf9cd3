import { isNode } from '../../../base/protocol.ts';
import { Node, Node2D, Node3D, Timer } from '../../../engine/index.ts';
import { ADDED_LATE, isWithin, type NodeState } from '../../../engine/node-state.ts';
import { stateOf } from '../../../engine/node.ts';
import { baselineOf } from '../../model/baselines.ts';
import { DERIVED, POSITION } from '../../model/engine-fields.ts';
import type { Context } from '../../playthrough/context.ts';
import { isFirstSight } from '../../snapshot/first-sight.ts';
import { peek } from '../../values/content.ts';
import { FixedMath } from '../../values/math.ts';
import type { Plan } from '../../values/plan.ts';
import type { Suspicion } from '../audit/finding.ts';
import { fieldOf, heldNode, type Holdings } from '../audit/holdings.ts';
import { isObject, type World } from '../worlds/world.ts';

/** Every project registers these, so that says nothing of what the game means to save. */
const BUILT_IN: unknown[] = [Node, Node2D, Node3D, Timer];

/** The nodes that probably belong in the save group, and are in no manager's. */
export function forgottenTags({ ledger, core, tree }: Context, { world, catalogue }: Holdings): Suspicion[] {
  const { group, tables } = ledger;
  const groups = ledger.ofTree.map((each) => each.group);
  const level = core.currentScene;
  const menu = tree.project.menus.has(level?.node.sceneFilePath ?? '') ? level : null;
  return world.nodes.flatMap((node): Suspicion[] => {
    const state = stateOf(node.source as Node);
    if (node.isSaved || groups.some((each) => state.groups.has(each)) || (menu && isWithin(state, menu)))
      return [];
    const { template } = state;
    const isSpawnedByPlay =
      state.flags & ADDED_LATE && state.serial >= core.bootEnd && state.origin?.arrival !== 'spawned';
    if (isSpawnedByPlay && state !== level && template && tables.holdsSaveable(template)) {
      const problem = `Play has spawned this instance of "${state.node.sceneFilePath}", which has saveable parts and is not in the group "${group}". A load of an earlier save frees the parts and leaves it behind.`;
      return [
        { held: heldNode(node), path: node.path, problem, remedy: "Add the scene's root to the group." },
      ];
    }
    const plan = BUILT_IN.includes(state.type) ? undefined : catalogue.planOf(state.type);
    const changed = plan ? changedFields(state, plan, world) : [];
    if (changed.length === 0) return [];
    return [
      {
        isGuess: true,
        // Without code of its own that runs again, it is unlikely to work its fields out anew.
        isLostWithLevel: !['_process', '_physicsProcess', 'afterLoad'].some((hook) => peek(state.node, hook)),
        held: changed.length === 1 ? fieldOf(heldNode(node), changed[0]!) : heldNode(node),
        path: node.path,
        problem: `Its class ${plan!.info.name} is registered and its ${changed.join(', ')} ${changed.length > 1 ? 'have' : 'has'} changed, but it is not in the group "${group}", so no save holds it.`,
        remedy:
          'Add it to the group. If it needs no saving, list those fields in never, or do not register the class.',
      },
    ];
  });
}

/** The fields that a save would hold, and that are not as its class and scene give them. */
function changedFields({ node, template }: NodeState, plan: Plan, world: World): string[] {
  const baseline = baselineOf(plan, template);
  const engineValues: unknown[] = [];
  plan.catalogue.nodes.read(node, plan, engineValues);
  return [...plan.slotOf].flatMap(([key, slot]) => {
    const now = slot < plan.engineCount ? engineValues[slot] : peek(node, key);
    // Start-up code often switches processing.
    if (slot < POSITION || now === DERIVED) return [];
    const fixed = baseline.values[slot];
    if (fixed instanceof FixedMath) return fixed.matches(now) ? [] : key;
    return areAlike(world, now, baseline.props?.has(key) ? baseline.props.get(key) : plan.spareValues[slot])
      ? []
      : key;
  });
}

/** References to nodes do not count, as start-up code mostly looks them up. */
function areAlike(world: World, value: unknown, initial: unknown): boolean {
  const seen = new Set<object>();
  const contentOf = (object: object): unknown[] => {
    const { label, keys = [], values = [], items = [] } = world.look(object);
    return [label, ...keys, ...values, ...Array.from(items)];
  };
  const pairs = [[value, initial]];
  for (const [a, b] of pairs) {
    if (Object.is(a, b) || (isObject(a) && (isNode(a) || !isFirstSight(seen, a)))) continue;
    if (!isObject(a) || !isObject(b)) return false;
    const [ours, theirs] = [contentOf(a), contentOf(b)];
    if (ours.length !== theirs.length) return false;
    ours.forEach((item, i) => pairs.push([item, theirs[i]]));
  }
  return true;
}
