import { Node3D, type SceneTree } from 'savekit/engine';
import { Vector3 } from 'three';
import type { Input } from './controls.ts';
import { Inventory } from './inventory.ts';
import { hasRoom, keepClear, levelOf, nearest } from './level.ts';
import { Lever, type Socket } from './lever.ts';
import { Crate, type Pickup, type Portal } from './things.ts';
import type { Wizard } from './wizard.ts';

const SPEED = 4.5;
const REACH = 1.6;
/** Where a new crate may go, in eighths of a turn from straight ahead. */
const TURNS = [0, 1, -1, 2, -2, 3, -3, 4];
const ENTRANCE = new Vector3(-5.5, 0, 2);

export function playerOf(tree: SceneTree): Player | undefined {
  return tree.getNodesInGroup<Player>('player')[0];
}

/** Lives beside the current level, so it outlasts every change of scene. */
export class Player extends Node3D {
  inventory = new Inventory();
  dragging: Crate | null = null;
  /** The lever whose wire is in hand. */
  wireFrom: Lever | null = null;
  /** While a cutscene has the controls. */
  isLocked = false;

  constructor() {
    super();
    this.position.copy(ENTRANCE);
    this.addToGroup('player');
    this.addToGroup('heavy');
  }

  obey({ x = 0, z = 0, action }: Input, delta: number): void {
    if (this.isLocked) return;
    if (x !== 0 || z !== 0) {
      this.position.addScaledVector(new Vector3(x, 0, z).clampLength(0, 1), SPEED * delta);
      this.rotation.y = Math.atan2(x, z);
    }
    if (action) this[action]();
    keepClear(this, 0.3, this.dragging);
    if (this.dragging) this.#putAhead(this.dragging);
    this.#collect();
    this.#travel();
  }

  setLocked(isLocked: boolean): void {
    this.isLocked = isLocked;
  }

  thingInReach(): Crate | Lever | Wizard | undefined {
    return nearest(this, ['crates', 'usable'], REACH);
  }

  /** Puts down what is in hand, or else uses the nearest thing. */
  grab(): void {
    const socket = nearest<Socket>(this, 'sockets', REACH);
    if (socket) this.wireFrom?.wireTo(socket);
    const thing = this.dragging || this.wireFrom ? undefined : this.thingInReach();
    this.dragging = this.wireFrom = null;
    if (thing instanceof Crate) this.dragging = thing;
    else thing?.use(this);
  }

  /** Makes a crate within reach, if there is room for one. */
  spawn(): void {
    const tree = this.getTree();
    const places = TURNS.map((turn) => this.#ahead(1.1, (turn * Math.PI) / 4));
    const place = places.find((each) => hasRoom(tree, each, Crate.radius));
    if (!place) return;
    const crate = levelOf(tree).addChild(tree.project.instantiate<Crate>('res://crate'));
    crate.rotation.y = (tree.random.next() - 0.5) * 0.4;
    crate.position.copy(place);
  }

  smash(): void {
    const thing = this.dragging ?? this.thingInReach();
    if (thing instanceof Crate) thing.queueFree();
    if (thing instanceof Lever) thing.cutWire();
    this.dragging = null;
  }

  #putAhead(crate: Crate): void {
    const { x, z } = this.#ahead(1);
    crate.dragTo(x, z);
  }

  #ahead(distance: number, turn = 0): Vector3 {
    const way = new Vector3(Math.sin(turn), 0, Math.cos(turn)).applyQuaternion(this.quaternion);
    return way.setLength(distance).add(this.position);
  }

  #collect(): void {
    const pickup = nearest<Pickup>(this, 'pickups', 0.7);
    if (!pickup) return;
    this.inventory.add(pickup.item);
    pickup.queueFree();
  }

  #travel(): void {
    const portal = nearest<Portal>(this, 'portals', 0.7);
    if (!portal) return;
    this.dragging = this.wireFrom = null;
    this.position.copy(ENTRANCE);
    this.getTree().changeScene(portal.leadsTo);
  }
}
