import type { Node } from 'savekit/engine';
import type { World } from './world.ts';

export function makeHero({ game, content }: World): Node | null {
  if (!game.hero) return null;
  const hero = content.create(game.classes?.[game.hero.type!] && game.hero.type);
  hero.name = 'Hero';
  for (const group of ['saveable', 'hero']) hero.addToGroup(group);
  return hero;
}

/** Has a `_ready` in each level, and each must count. */
export function withArrivals(Base: any): any {
  return class extends Base {
    arrivals = 0;
    _readies = 0;

    _ready() {
      this.arrivals++;
      this._readies++;
    }
    _exitTree() {
      this.requestReady();
    }
  };
}

export function startsBeside({ hero }: World['game']): boolean {
  return Boolean(hero?.startsBeside || hero?.isParked);
}

/** The first level always takes him in, so that every save knows him. */
function wantsHero({ tree, game, content, isInMenu, firstLevel }: World): boolean {
  const level = tree.currentScene;
  if (!level || isInMenu) return false;
  return level.sceneFilePath === firstLevel || !game.levels![content.sceneOf(level)].lacksHero;
}

/** For every node's `_ready`. */
export function takeHero(world: World, level: Node): void {
  const hero = world.hero!;
  if (level !== world.tree.currentScene || !wantsHero(world) || hero.isFreed() || hero.getParent() === level)
    return;
  world.runner.within('ready', () => {
    hero.getParent()?.removeChild(hero);
    level.addChild(hero);
  });
}

/** For every node's `_exitTree`. */
export function dropHero({ game, hero }: World, level: Node): void {
  if (!game.hero!.isParked && hero?.getParent() === level) level.removeChild(hero);
}

/** For `sceneChanging`. */
export function parkHero({ game, hero, tree, runner }: World): void {
  if (game.hero?.isParked && hero!.isInsideTree())
    runner.within('sceneChanging', () => hero!.reparent(tree.root, false));
}

export function checkHero(world: World): void {
  const { hero, tree, runner } = world;
  if (!hero) return;
  const heroes = tree.getNodesInGroup('hero');
  if (heroes.some((each) => each !== hero))
    runner.fail('hero', 'doubled', "there is one who is not the module's");
  else if (hero.isFreed() || (wantsHero(world) && heroes.length === 0))
    runner.fail('hero', 'lost', 'he is gone');
  const { arrivals, _readies } = hero as any;
  if (world.returns && arrivals !== _readies)
    runner.fail('hero', 'arrivals', `${arrivals} of his ${_readies} \`_ready\` calls have counted`);
  runner.assertSound();
}
