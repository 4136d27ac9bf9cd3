import { Node, type NodeClass, type NodeDefinition, Project, Timer } from 'savekit/engine';
import type { ScenePlan } from '../game.ts';
import { makeNodeClass, makeObjectClasses } from './classes.ts';
import { originGroup, originOf } from './nodes.ts';
import type { World } from './world.ts';

/** The classes and scenes of one process, and their names in the game's data. */
export class Content {
  readonly project = new Project('generated');
  readonly bags: Record<string, new () => object>;
  readonly #world: World;
  readonly #types = new Map<string | undefined, NodeClass>([['Timer', Timer]]);
  readonly #names = new Map<unknown, string>([
    [Node, 'Node'],
    [Timer, 'Timer'],
    [Object, 'Object'],
  ]);
  readonly #origins = new Set<string>();

  constructor(world: World) {
    const { game, release } = (this.#world = world);
    const { Part, ...bags } = makeObjectClasses(world);
    this.bags = bags;
    // A level without a class still needs hooks to take in the hero.
    const classes = { ...game.classes, ...(game.hero && { Stage: {} }) };
    for (const [name, plan] of Object.entries(classes))
      this.#types.set(name, makeNodeClass(world, plan, Part));
    for (const [name, type] of Object.entries({ Part, ...bags })) this.#names.set(type, name);
    for (const [name, type] of this.#types) this.#names.set(type, name!);
    this.project.defineScene(
      release.pathOf('menu'),
      { name: 'menu' },
      { ...release.sceneOptions('menu'), menu: true },
    );
  }

  /** Apart from the constructor, since registering runs constructors, whose scripts use the content. */
  define(): void {
    const { game, release, traits } = this.#world;
    traits.define(this.project);
    for (const [name, plan] of Object.entries({ ...game.scenes, ...game.levels })) {
      const isStage = game.hero && game.levels?.[name] && !game.classes?.[plan.type!];
      const definition = this.#definitionOf({ ...plan, name, type: isStage ? 'Stage' : plan.type }, name);
      this.project.defineScene(release.pathOf(name), definition, release.sceneOptions(name));
    }
    for (const [type, name] of this.#names as Map<any, string>) {
      if ([Node, Timer, Object].includes(type)) continue;
      const hasCount = name === 'Part' || (this.#types.has(name) && this.#hasFields(name));
      const options = release.classOptions(name, hasCount, hasCount && name !== 'Part');
      if ('patrol' in type.prototype) options.methods!.push('patrol', 'chase');
      this.project.register(type, release.classNameOf(name), options);
    }
  }

  /** An instance of a class or scene, or else a plain node. */
  create(type: string | undefined): Node {
    const { game, release } = this.#world;
    if (game.scenes?.[type!]) return this.project.instantiate(release.pathOf(type!));
    return new (this.#types.get(type) ?? Node)();
  }

  typeOf(thing: object): string {
    return this.#names.get(thing.constructor) ?? thing.constructor.name;
  }

  sceneOf({ sceneFilePath }: Node): string {
    return sceneFilePath.slice(sceneFilePath.lastIndexOf('/') + 1);
  }

  /** The origins of the children of this name that the node's scenes place. */
  placesOf(node: Node, name: string): string[] {
    return [originOf(node), this.sceneOf(node)]
      .map((own) => `${own}/${name}`)
      .filter((each) => this.#origins.has(each));
  }

  /** Whether the node's scene places one of this name beside it. */
  isPlacedBeside(node: Node, name: string): boolean {
    return this.#origins.has(originOf(node)?.replace(/[^/]*$/, name) ?? '');
  }

  #hasFields(type: string | undefined): boolean {
    const plan = type === 'Stage' ? {} : this.#world.game.classes?.[type!];
    return plan !== undefined && plan.saves !== 'journal';
  }

  #definitionOf(plan: ScenePlan & { name: string }, origin: string): NodeDefinition {
    const { game, release } = this.#world;
    const isRoot = !origin.includes('/');
    const instanced = isRoot ? undefined : game.scenes?.[plan.type!];
    const props: Record<string, unknown> = {};
    if (this.#hasFields(instanced ? instanced.type : plan.type)) {
      if (plan.count) props[release.count] = plan.count + release.zero;
      if (plan.isElite) props.isElite = true;
    }
    this.#origins.add(origin);
    return {
      name: plan.name,
      ...(instanced ? { scene: release.pathOf(plan.type!) } : { type: this.#types.get(plan.type) }),
      groups: [...(plan.unsaved ? ['scenery'] : ['saveable']), ...(isRoot ? [] : [originGroup(origin)])],
      props,
      children: (instanced ? [] : (plan.children ?? [])).map((child) =>
        this.#definitionOf(child, `${origin}/${child.name}`),
      ),
    };
  }
}
