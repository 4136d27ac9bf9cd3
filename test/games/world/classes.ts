import { SaveKitResource } from 'savekit';
import { Node, Node2D, Node3D, type NodeClass, Signal } from 'savekit/engine';
import type { ClassPlan, Hook } from '../game.ts';
import { withGifts } from './gifts.ts';
import { dropHero, takeHero, withArrivals } from './hero.ts';
import { withSetUp } from './set-up.ts';
import { withSleep } from './sleep.ts';
import type { World } from './world.ts';
import { isWithin } from './nodes.ts';

const BASES = { Node, Node2D, Node3D };
const METHODS: Partial<Record<Hook, string>> = {
  enter: '_enterTree',
  ready: '_ready',
  exit: '_exitTree',
  process: '_process',
};

/** The node whose `position` a vector is. */
export const positionOwners = new WeakMap<object, Node>();

/** The classes of objects. Each process has its own. */
export function makeObjectClasses({ release, game }: World): Record<'Pouch' | 'Chest' | 'Part', any> {
  class Pouch {
    items = [];
  }
  class Chest extends SaveKitResource {
    items = [];
  }
  class Part extends (game.hasPlainParts ? class {} : SaveKitResource) {
    broke = new Signal();
    _owner: Node | undefined;

    constructor(owner?: Node) {
      super();
      this[release.count] = release.zero;
      this._owner = owner;
    }
  }
  return { Pouch, Chest, Part };
}

function withFields(Base: any, world: World, plan: ClassPlan, Part: any): any {
  return class extends Base {
    isElite = false;
    hasBegun = false;
    friend = null;
    bag = { items: [] };
    beats = 0;
    glide = 0;
    motion = null;

    constructor() {
      super();
      this[world.release.count] = world.release.zero + (plan.count ?? 0);
      if (plan.hasPart) this.part = new Part(this);
      if (this.position) positionOwners.set(this.position, this as any);
    }

    [world.release.beat]() {
      this.beats++;
    }
  };
}

/** Unsaved nodes beside the level go on through a load. */
function isOfWorld(node: Node, { tree }: World): boolean {
  return node.isInGroup('saveable') || (!!tree.currentScene && isWithin(node, tree.currentScene));
}

function withSetter(Base: any): any {
  return class extends Base {
    #isOpen = false;

    get isOpen() {
      return this.#isOpen;
    }
    set isOpen(isOpen) {
      const opens = isOpen && !this.#isOpen;
      this.#isOpen = isOpen;
      if (!opens) return;
      const loot = new Node();
      loot.name = 'Loot';
      loot.addToGroup('saveable');
      this.addChild(loot);
    }
  };
}

function withReserve(Base: any): any {
  return class extends Base {
    _later = null;
    _waves = {};
  };
}

function withAssignedHook(Base: any): any {
  return class extends Base {
    beforeSave = undefined;

    _ready() {
      this.beforeSave = Object.getPrototypeOf(this).beforeSave;
    }
  };
}

function withDictionary(Base: any, world: World): any {
  return class extends Base {
    #secret = world.release.zero;
    #ally: Node | null = null;

    scribble() {
      this.#secret++;
    }
    confide(ally: Node | null) {
      this.#ally = ally;
    }
    reveal() {
      return { secret: this.#secret - world.release.zero, ally: this.#ally };
    }
    saveToDict(serializer) {
      world.runner.throwIfDue('saveToDict');
      return { ...serializer.defaultSaveToDict(), secret: this.#secret, ally: this.#ally };
    }
    loadFromDict(deserializer, data) {
      deserializer.defaultLoadFromDict(data);
      this.#secret = data.secret;
      this.#ally = data.ally;
      world.runner.throwIfDue('loadFromDict');
    }
  };
}

/** Keeps drafts until `beforeSave`, and is skipped while nothing is written. */
function withJournal(Base: any, world: World): any {
  return class extends Base {
    #drafts = 0;
    #pages = 0;
    #isDirty = true;

    scribble() {
      this.#drafts++;
      this.#isDirty = true;
    }
    reveal() {
      return { pages: this.#pages + this.#drafts };
    }
    beforeSave() {
      this.#pages += this.#drafts;
      this.#drafts = 0;
    }
    // No `beforeSave` reaches a node that play moves under a waiting one.
    _exitTree() {
      this.#pages += this.#drafts;
      this.#drafts = 0;
    }
    needsSave() {
      return this.#isDirty;
    }
    saveToDict() {
      world.runner.throwIfDue('saveToDict');
      this.#isDirty = false;
      return { pages: this.#pages };
    }
    loadFromDict(_, { pages }) {
      this.#pages = pages;
      this.#drafts = 0;
    }
  };
}

/** A class has only the hooks that it needs, so that games also take the library's paths for no hooks. */
export function makeNodeClass(world: World, plan: ClassPlan, Part: any): NodeClass {
  let Base: any =
    plan.saves === 'journal'
      ? withJournal(Node, world)
      : withFields(BASES[plan.base ?? 'Node'], world, plan, Part);
  if (plan.hasTraits && plan.saves !== 'journal') Base = world.traits.extend(Base);
  if (plan.hasTraits && plan.hasTricks && plan.saves !== 'journal') Base = world.traits.withTricks(Base);
  if (plan.saves === 'dict') Base = withDictionary(Base, world);
  if (plan.hasSetter && plan.saves !== 'journal') Base = withSetter(Base);
  if (plan.assignsHook && plan.saves === 'journal') Base = withAssignedHook(Base);
  if (plan.asksReady) Base = withArrivals(Base);
  if (plan.takesGifts) Base = withGifts(Base);
  if (plan.reserves) Base = withReserve(Base);
  if (plan.setsUp) Base = withSetUp(Base, world);
  if (plan.sleeps) Base = withSleep(Base, world);
  class Scripted extends Base {
    fired = new Signal();
    _atEntry = null;
    _node = null;
    _list = [];
    _piece = null;

    constructor() {
      super();
      if (plan.construct) world.runner.runHook(plan.construct, world.scope(this as any, 'construct'));
    }
  }

  function on(hook: Hook, work: (node: Node) => void): void {
    const method = METHODS[hook] ?? hook;
    const earlier = Scripted.prototype[method];
    Scripted.prototype[method] = function (this: Node, delta?: number) {
      earlier?.call(this, delta);
      if (hook === 'process' && isOfWorld(this, world)) world.turns++;
      // A step of no time only flushes, and a game that loads makes more of those.
      if (delta !== 0) work(this);
    };
  }

  if (plan.tagsItself) on('ready', (node) => node.addToGroup('saveable'));
  if (plan.isCurrent) on('enter', (node) => (world.current = node));
  if (world.game.hero) {
    on('ready', (node) => takeHero(world, node));
    on('exit', (node) => dropHero(world, node));
  }
  if (plan.enter) on('exit', (node) => world.wires.undoEntry(node));
  for (const [hook, script] of Object.entries(plan) as [Hook, unknown][])
    if (Array.isArray(script) && hook !== 'construct')
      on(hook, (node) => world.runner.runHook(script, world.scope(node, hook)));
  return Scripted as any;
}
