import { bytesIn, isBuiltIn, prototypeOf } from '../../../base/built-ins.ts';
import {
  AnimationClip,
  AnimationObjectGroup,
  EventDispatcher,
  InterleavedBuffer,
  Object3D,
  Shape,
  Skeleton,
} from 'three';
import { engineFieldsOf } from '../../../base/protocol.ts';
import { Node2D, Node3D, Project, SceneTree, Signal } from '../../../engine/index.ts';
import { branchOf, FREED, type NodeState } from '../../../engine/node-state.ts';
import { Node, stateOf } from '../../../engine/node.ts';
import { coreOf } from '../../../engine/scene-tree.ts';
import { type Connection, ownerOf } from '../../../engine/wiring.ts';
import type { Entries } from '../../entries/entries.ts';
import { valueOf } from '../../entries/entry-writer.ts';
import type { EntryTable } from '../../entries/table.ts';
import { Saves } from '../../front/saves.ts';
import { kitItems } from '../../values/kit.ts';
import type { Catalogue } from '../../values/catalogue.ts';
import {
  DERIVED,
  NODE_2D,
  NODE_3D,
  QUATERNION_3D,
  readEngineValues,
  unmadePart,
  POSITION,
  SCALE_3D,
} from '../../model/engine-fields.ts';
import { mathTypeOf } from '../../model/math-types.ts';
import { FixedMath, makeMath } from '../../values/math.ts';
import { SaveKitResource } from '../../values/resource.ts';
import { isSaved } from '../../model/ongoing/timers.ts';
import { eachBuiltInSignal } from '../../model/signals.ts';
import type { Context } from '../../playthrough/context.ts';
import { readValues } from '../../values/dictionaries.ts';
import { SavedCoded } from '../../values/stand-ins.ts';
import { Ignored } from './ignored.ts';
import { lineageOf } from './lineage.ts';
import { assetLook, commonLook, type Fields, isObject, type Look, type World, WorldNode } from './world.ts';

/** What every node uses for the parts of its transform until it makes its own. */
export const UNMADE_PARTS: ReadonlySet<unknown> = new Set(
  [NODE_2D, NODE_3D].flatMap((count) =>
    [POSITION, QUATERNION_3D, SCALE_3D].map((slot) => unmadePart(count, slot)),
  ),
);

/** Each of these has a uuid of its own, so no two would be equal. Most of three's classes extend the first. */
const WITH_UUID = [EventDispatcher, AnimationClip, AnimationObjectGroup, InterleavedBuffer, Shape, Skeleton];
/** These are no game state. */
const OPAQUE = [SceneTree, Project, Saves, EventTarget, ...WITH_UUID];
const LIBRARY_PROTOTYPES: unknown[] = [Node, Node2D, Node3D, SaveKitResource, Object].map(
  (type) => type.prototype,
);

const MOST_HANDLERS = 4;

interface ClassShape {
  readonly types: readonly string[];
  readonly engineKeys: readonly string[];
  readonly getters: readonly string[];
}

/** wasm-bindgen, which Rapier is built with, wraps addresses that differ from run to run. */
function holdsAddress(value: unknown): boolean {
  return (
    isObject(value) && [value, ...Object.values(value)].some((each) => isObject(each) && '__wbg_ptr' in each)
  );
}

/** Rapier's `World` is one step further from the addresses. Its `free` tells it from a game's helper that holds a body. */
function wrapsWebAssembly(value: object): boolean {
  return (
    holdsAddress(value) ||
    (typeof (value as Fields).free === 'function' && Object.values(value).some(holdsAddress))
  );
}

/** A running game with all of its fields, saved or not. It holds until the tree next changes. */
export class LiveWorld implements World {
  readonly tops: WorldNode[] = [];
  readonly nodes: WorldNode[] = [];
  readonly globals: Fields = {};
  readonly entries: Fields;
  readonly tree: Fields = {};
  readonly #table: EntryTable;
  readonly #catalogue: Catalogue;
  readonly #states = new Map<NodeState, WorldNode>();
  readonly #groupTexts = new Map<object, string>();
  readonly #shapes = new Map<unknown, ClassShape>();
  readonly #treeSignals = new Set<unknown>();
  readonly #ignored: ReadonlySet<WorldNode> = new Set();

  /** The connections of nodes that are `ignored` do not count. */
  constructor(game: Context | { readonly entries: Entries }, ignored: Ignored = new Ignored()) {
    const { declared, host } = (this.#table = game.entries.table);
    this.#catalogue = host.catalogue;
    this.entries = Object.fromEntries(Array.from(declared, ([name, entry]) => [name, valueOf(entry)]));
    if (!('tree' in game)) return;
    const { tree, globals, ledger } = game;
    const { root, physicsLag, nextScene } = coreOf(tree);
    this.globals = globals;
    this.tree = {
      paused: tree.paused,
      time: tree.time,
      physicsLag,
      random: tree.random.state.join(),
      currentScene: tree.currentScene,
      nextScene,
      levels: [...new Set(ledger.levels.all().map(({ key }) => key))].sort(),
    };
    for (const state of branchOf(root)) {
      const parent = state.parent ? this.#states.get(state.parent)! : '/root';
      const node = new WorldNode(
        state.node,
        state.name,
        parent,
        this.#shapeOf(state.node).types,
        isSaved(state, ledger),
      );
      this.#states.set(state, node);
      this.nodes.push(node);
    }
    this.tops.push(this.nodes[0]!);
    this.#ignored = ignored.nodesAmong(this.nodes);
    for (const [key, signal] of Object.entries(tree)) {
      if (!(signal instanceof Signal)) continue;
      this.#treeSignals.add(signal);
      this.tree[key] = signal;
    }
  }

  /** Those that count. A node outside the tree may have yet to run its start-up code, and what a test connects to the tree is no node's. */
  connectionsOf(signal: Signal<any>): Connection[] {
    return signal.allConnections().filter((each) => {
      const state = ownerOf(each) ?? each.maker;
      const node = state && this.#states.get(state);
      return (
        each.endedAt === 0 && (state ? node && !this.#ignored.has(node) : !this.#treeSignals.has(signal))
      );
    });
  }

  resolve(value: object): unknown {
    if (!(value instanceof Node)) return value;
    const state = stateOf(value);
    return state.flags & FREED ? null : (this.#states.get(state) ?? value);
  }

  hasIdentity(value: object): boolean {
    return typeof value !== 'function';
  }

  typesOf(value: object): readonly string[] {
    return this.#shapeOf(value).types;
  }

  look(value: object): Look {
    const { project } = this.#catalogue;
    if (value instanceof Node) return this.#nodeLook(value);
    if (value instanceof Signal) return this.#signalLook(value);
    const asset = project.pathOfAsset(value);
    if (asset !== undefined) return assetLook(asset);
    // After a restart, another function may stand in for it.
    const item = typeof value === 'function' && kitItems.byValue?.get(value);
    if (item) return { label: `function ${item.path}` };
    if (typeof value === 'function')
      return { label: `function ${value.name}`.trim(), traits: { ' (code)': String(value) } };
    const prototype = prototypeOf(value);
    const codec = this.#catalogue.codecs.forPrototype(prototype);
    if (prototype === ArrayBuffer.prototype || value instanceof DataView || prototype === DataView.prototype)
      return { label: prototype!.constructor.name, items: bytesIn(value)! };
    const common = commonLook(codec ? new SavedCoded(codec.name, codec.save(value)) : value);
    const { types } = this.#shapeOf(value);
    if (common?.keys && this.#table.homes.get(value)?.fixtures)
      return { ...common, ...this.#fieldsOf(value, []) };
    // A class that extends a collection has fields as well.
    if (common)
      return !codec && common.items && !isBuiltIn(prototype) && !ArrayBuffer.isView(value)
        ? { ...common, types, ...this.#fieldsOf(value, []) }
        : common;
    const label = types[0]!;
    // The rest of a tween or a callable is the engine's bookkeeping.
    const plan = project.classOf(value.constructor)?.isEngines && this.#catalogue.planOf(value.constructor);
    if (plan) return { label, types, keys: plan.keys, values: readValues(value, plan) };
    if (
      !project.classOf(value.constructor) &&
      (OPAQUE.some((type) => value instanceof type) || wrapsWebAssembly(value))
    )
      return { label, types };
    const look = { label, types, ...this.#fieldsOf(value, []) };
    const { sceneGraph } = project;
    if (!(value instanceof Object3D && sceneGraph)) return look;
    // Looks are not saved, so their order among the children does not count.
    const traits = {
      '.parent': value.parent,
      '.children.length': value.children.length,
      ' (saved children)': sceneGraph.childrenOf(value, (child) => sceneGraph.canMake(child)),
      ' (details)': this.#catalogue.planOf(value.constructor)?.accessors.get('three.details')?.get(value),
    };
    return { ...look, traits };
  }

  #nodeLook(node: Node): Look {
    const state = stateOf(node);
    const { types, engineKeys } = this.#shapeOf(node);
    const values: unknown[] = [];
    readEngineValues(state, engineKeys.length, values);
    if (values[QUATERNION_3D] === DERIVED) values[QUATERNION_3D] = state.quaternion;
    const traits: Fields = {
      ' (class)': types[0],
      ' (scene)': node.sceneFilePath,
      ' (groups)': this.#groupsText(state),
    };
    // A node in a pool, or one that waits for its level, is compared where something refers to it.
    if (!this.#states.has(state)) {
      traits['.name'] = state.name;
      traits['.getChildren()'] = node.getChildren();
    }
    return {
      label: 'node outside the tree',
      types,
      traits,
      keys: this.#fieldsOf(node, values).keys,
      values,
    };
  }

  /** Start-up code or a hook may connect another function to the same effect, so only the count is compared. */
  #signalLook(signal: Signal<any>): Look {
    const handlers = this.connectionsOf(signal).map((each) => {
      const { handler } = each;
      const state = ownerOf(each) ?? each.maker;
      return (
        (typeof handler === 'function' ? handler.name || 'a function' : handler.method) +
        (state ? ` of ${this.#states.get(state)!.path}` : '')
      );
    });
    const { length } = handlers;
    return {
      label: `Signal with ${length} connection${length === 1 ? '' : 's'}`,
      note:
        length > 0
          ? `: ${handlers.slice(0, MOST_HANDLERS).join(', ')}${length > MOST_HANDLERS ? ', …' : ''}`
          : '',
      types: ['Signal'],
    };
  }

  #groupsText({ groups }: NodeState): string {
    if (!this.#groupTexts.has(groups)) this.#groupTexts.set(groups, groups.names.join(', '));
    return this.#groupTexts.get(groups)!;
  }

  /** Adds to `values`, which holds those of the engine. */
  #fieldsOf(value: object, values: unknown[]): { keys: string[]; values: unknown[] } {
    const { engineKeys, getters } = this.#shapeOf(value);
    const plan = this.#catalogue.planOrNone(value.constructor);
    const isLibrarys = (key: string): boolean => !!plan?.choice.hidden.has(key) && !plan.slotOf.has(key);
    const hasFixtures = !!this.#table.homes.get(value)?.fixtures;
    const isDerived = (key: string): boolean => {
      const field = Object.getOwnPropertyDescriptor(value, key)!;
      return 'get' in field && !field.set;
    };
    const keys = engineKeys.concat(Object.keys(value).filter((key) => !isLibrarys(key)));
    for (const key of keys.slice(engineKeys.length))
      values.push(hasFixtures && isDerived(key) ? this.#readGetter(value, key) : (value as Fields)[key]);
    for (const [key, { isLate }] of plan?.accessors ?? []) {
      if (isLate || keys.includes(key)) continue;
      keys.push(key);
      values.push(plan!.peek(value, key));
    }
    for (const key of getters) {
      if (plan?.accessors.has(key)) continue;
      keys.push(key);
      values.push(this.#readGetter(value, key));
    }
    eachBuiltInSignal(value, (signal, key) => {
      if (this.connectionsOf(signal).length === 0) return;
      keys.push(key);
      values.push(signal);
    });
    return { keys, values };
  }

  /** Getters are the one view of `#private` state, but one that makes objects could go on for ever. */
  #readGetter(holder: object, key: string): unknown {
    let value: unknown;
    try {
      value = Reflect.get(holder, key);
    } catch {
      return undefined;
    }
    if (!isObject(value) || (value instanceof Node && value.isInsideTree())) return value;
    // A getter often fills a scratch object, which both copies share.
    const type = mathTypeOf(value);
    if (type) return makeMath(type, FixedMath.of(type, value).floats, 0);
    const isField =
      this.#catalogue.planOf(holder.constructor)?.slotOf.has(key) ??
      this.#table.homes.get(holder)?.keys?.includes(key);
    return isField ? value : '(an object)';
  }

  #shapeOf(value: object): ClassShape {
    const prototype: object = Object.getPrototypeOf(value);
    let shape = this.#shapes.get(prototype);
    if (shape) return shape;
    const getters = new Set<string>();
    for (
      let holder = prototype;
      holder && !LIBRARY_PROTOTYPES.includes(holder);
      holder = Object.getPrototypeOf(holder)
    ) {
      for (const [key, field] of Object.entries(Object.getOwnPropertyDescriptors(holder)))
        if ('get' in field) getters.add(key);
    }
    shape = {
      types: lineageOf(this.#catalogue.project, prototype),
      engineKeys: engineFieldsOf(value),
      getters: [...getters],
    };
    this.#shapes.set(prototype, shape);
    return shape;
  }
}
