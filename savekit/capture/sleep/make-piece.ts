import { isNode } from '../../../base/protocol.ts';
import { childrenOf, type NodeState } from '../../../engine/node-state.ts';
import { type Node, stateOf } from '../../../engine/node.ts';
import { Signal } from '../../../engine/signal.ts';
import { signalFieldsOf } from '../../model/signals.ts';
import { notePartOwner } from '../../model/sleep/part-owners.ts';
import type { PieceStore } from '../../model/sleep/piece-store.ts';
import { type Piece, share } from '../../model/sleep/piece.ts';
import { objectKey, positionKey } from '../../snapshot/assembly/assembly.ts';
import { isPath } from '../../snapshot/records.ts';
import { contentOf } from '../../values/content.ts';
import { findState, isResource, resources } from '../../values/object-state.ts';
import type { Plan } from '../../values/plan.ts';
import type { SaveKitResource } from '../../values/resource.ts';
import type { Capture } from '../capture.ts';
import type { NodeKind } from '../kinds.ts';
import type { PartSeam } from './part-seam.ts';

/** Puts a branch that has just been captured into the store. */
export function makePiece(store: PieceStore, capture: Capture, seam: PartSeam): Piece {
  const { values, inner, anchors } = seam;
  const { catalogue } = values;
  const { states, links } = capture;
  const top = states[0]!;
  const records = capture.records(true);
  const piece: Piece = {
    top,
    part: seam.partOf(records),
    inner,
    states,
    links,
    objects: [...values.written.keys()],
    keys: Array.from(values.written.values(), (known) =>
      known >= 0 ? objectKey(known) : positionKey(values.startOfMath(known)),
    ),
    shared: new Map(),
    neighbours: links.flatMap((target) => {
      const state = isNode(target as object) && stateOf(target as Node);
      return state ? { state, isInTree: !!state.tree, groups: state.groups } : [];
    }),
    anchors,
    assetMembers: records.assets.flatMap((path) => {
      const asset = catalogue.project.assetAt(path);
      const content = asset && catalogue.project.asContent(asset);
      return typeof content === 'object' ? content : [];
    }),
    resources: capture.resources,
    shown: resourcesShownIn(top, store),
    hasPaths: records.references.some(isPath),
  };
  const notePart = (part: object, state: NodeState): void => {
    const holder = store.holders.get(part);
    if (holder && holder !== piece) share(holder, part);
    notePartOwner(part, state);
  };
  store.add(piece);
  for (const state of states) {
    const plan = (store.ledger.find(state)!.kind as NodeKind | null)?.plan;
    if (!plan || (inner.length > 0 && state !== top && store.pieces.has(state))) continue;
    const { position, quaternion, scale, extras } = state;
    if (position) notePart(position, state);
    if (quaternion) notePart(quaternion, state);
    if (scale) notePart(scale, state);
    if (extras?.euler) notePart(extras.euler, state);
    watchSignals(state.node, plan, state);
  }
  for (const object of piece.objects) {
    const plan = catalogue.project.classOf(object.constructor) && catalogue.planOf(object.constructor);
    if (!plan) continue;
    watchSignals(object, plan, top);
    // A load finds a component by its holder, so the two must be in the same records.
    const holder = findState(object)?.holder;
    if (holder && !isNode(holder) && !values.has(holder)) share(piece, object);
  }
  return piece;
}

/** Has a change to the callables of a holder's signals wake a node. */
function watchSignals(holder: object, plan: Plan, state: NodeState): void {
  for (const key of signalFieldsOf(plan)) {
    const signal: unknown = Reflect.get(holder, key);
    if (signal instanceof Signal) signal.sleeper = state;
  }
  if (!plan.isResource) return;
  const { saved, loaded, changed } = holder as SaveKitResource;
  saved.sleeper = loaded.sleeper = changed.sleeper = state;
}

function resourcesShownIn(top: NodeState, { pieces }: PieceStore): Set<object> {
  const [states, shown] = [resources.lastSerial < 0 ? [] : [top], new Set<object>()];
  for (const state of states) {
    for (const value of contentOf(state.node)) if (isResource(value)) shown.add(value);
    for (const child of childrenOf(state)) if (!pieces.has(child)) states.push(child);
  }
  return shown;
}
