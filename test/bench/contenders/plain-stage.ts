import { Quaternion, Vector3 } from 'three';
import type { Class, Fields } from '../workloads/workload.ts';
import type { Origin, Stage } from './contender.ts';

/** The least that a peer's node can be: no engine, signals or validation. */
export class PlainNode {
  declare id: number;
  declare name: string;
  declare scene: string | undefined;
  declare parent: PlainNode | null;
  declare children: PlainNode[];
  declare position: Vector3;
  declare quaternion: Quaternion;
  declare scale: Vector3;

  // In a class with many subclasses, V8 runs assignments much faster than field initialisers.
  constructor() {
    this.id = -1;
    this.name = '';
    this.scene = undefined;
    this.parent = null;
    this.children = [];
    this.position = new Vector3();
    this.quaternion = new Quaternion();
    this.scale = new Vector3(1, 1, 1);
  }
}

export class PlainSignal {
  readonly listeners: (() => void)[] = [];

  connect(listener: () => void): void {
    this.listeners.push(listener);
  }
}

/** Makes a node, and runs its start-up code. */
export function make<N extends PlainNode>(type: Class<N>): N {
  const node = new type();
  (node as { _ready?(): void })._ready?.();
  return node;
}

export type PlainClasses = Record<string, Class<PlainNode>>;

export function attach(parent: PlainNode, child: PlainNode): void {
  child.parent = parent;
  parent.children.push(child);
}

/** A tree of plain nodes, to which a peer adds its saving and loading. */
export abstract class PlainStage implements Stage<PlainNode> {
  protected readonly root = new PlainNode();
  protected readonly classes: PlainClasses;
  /** The live nodes. */
  protected byId: (PlainNode | undefined)[] = [];

  constructor(classes: PlainClasses) {
    this.classes = classes;
  }

  abstract save(): Uint8Array;
  abstract load(bytes: Uint8Array): void;

  spawn(parent: PlainNode | null, { kind, scene }: Origin, name: string): PlainNode {
    const node = make(this.classes[kind]!);
    node.id = this.byId.push(node) - 1;
    node.name = name;
    node.scene = scene;
    attach(parent ?? this.root, node);
    return node;
  }

  remove(node: PlainNode): void {
    const siblings = node.parent!.children;
    siblings.splice(siblings.indexOf(node), 1);
    if (node.id >= 0) this.byId[node.id] = undefined;
  }

  childrenOf(parent: PlainNode | null): PlainNode[] {
    return (parent ?? this.root).children;
  }

  originOf(node: PlainNode): Origin {
    return { kind: node.constructor.name, scene: node.scene };
  }

  fieldsOf(node: PlainNode): Fields {
    return node as unknown as Fields;
  }
}
