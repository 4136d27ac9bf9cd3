/** Written by the first release from this game, with `playFirstRelease`. Never write them again. */
export const SAVES_OF_VERSION_1 = new URL('../frozen/v1-moves.json', import.meta.url);

const groups = ['saveable'];

/** A game whose patch moves Mira from the village to the forest's camp. It takes the engine of any release. */
export function build({ Node, Node3D, Project, registerMove }: any, isPatched: boolean) {
  class Thing extends Node3D {
    trust = 0;
    readies = 0;
    link = null;
    bag = null;
    _ready() {
      this.readies++;
    }
  }
  class Villager extends Thing {
    mood = 'calm';
    sprite = null;
    _hooks = [];
    _ready() {
      super._ready();
      this.sprite = this.getNode('Sprite');
      this.addChild(Object.assign(new Thing(), { name: 'Pet' })).addToGroup('saveable');
    }
    afterLoad() {
      this._hooks.push('afterLoad');
    }
  }
  class Forest extends Node {
    roll = 0;
    seenTrust = 0;
    _hooks = [];
    _ready() {
      this.roll = this.getTree().random.next();
      this.seenTrust = this.getNodeOrNull('Camp/Mira')?.trust;
      this.addChild(Object.assign(new Thing(), { name: 'Wolf' })).addToGroup('saveable');
    }
    afterLoad() {
      this._hooks.push('afterLoad');
    }
  }
  const project = new Project('moving');
  for (const [name, type] of Object.entries({ Thing, Villager, Forest })) project.register(type, name);
  const mira = (props) => ({
    name: 'Mira',
    type: Villager,
    groups,
    props,
    children: [{ name: 'Hat', type: Thing, groups }, { name: 'Sprite' }],
  });
  const [before, after] = isPatched ? [[], [mira({ position: [5, 0, 5], mood: 'wary' })]] : [[mira({})], []];
  project.defineScene('res://town', { name: 'Town' });
  project.defineScene('res://village', {
    name: 'Village',
    children: [{ name: 'Fern' }, ...before, { name: 'Well', type: Thing, groups }],
  });
  const camp = [{ name: 'Rock' }, ...after, { name: 'Tent', type: Thing, groups }];
  project.defineScene('res://forest', {
    name: 'Forest',
    type: Forest,
    groups,
    children: [{ name: 'Camp', type: Thing, groups, children: camp }],
  });
  if (isPatched) registerMove(project, 'res://village#Mira', 'res://forest#Camp/Mira');
  const addHero = (root) =>
    root.addChild(Object.assign(new Thing(), { name: 'Hero' })).addToGroup('saveable');
  return { project, addHero };
}

const DEEDS = {
  'changed her'(mira, _, hero) {
    mira.position.x = 9;
    mira.getNode('Hat').trust = 3;
    mira.getNode('Pet').trust = 2;
    mira.addChild(Object.assign(new hero.constructor(), { name: 'Gift' })).addToGroup('saveable');
  },
  'tied her to others'(mira, well, hero) {
    hero.link = well.link = mira;
    Object.assign(mira, { link: well, bag: (well.bag = ['rope']) });
    well.trust = 4;
  },
  'let only the village know her': (mira, well) => Object.assign(well, { link: mira, bag: (mira.bag = []) }),
  'killed her': (mira) => mira.free(),
  'took her hat': (mira, _, hero) => mira.getNode('Hat').reparent(hero),
  'took her along': (mira, _, hero) => mira.reparent(hero),
  'renamed her': (mira) => (mira.name = 'Mimi'),
};

/** Where the player goes after the deed. The village is current or remembered, and the forest that or never visited. */
export const VISITS = [['village'], ['town'], ['forest'], ['forest', 'village'], ['forest', 'town']];

export const savedAs = (deed: string, visits: string[]) => `${deed}: ${visits.join(', ')}`;

export function playFirstRelease({ tree, saves }: any, deed: string, visits: string[]): Uint8Array {
  const go = (level) => {
    if (tree.currentScene?.sceneFilePath !== `res://${level}`) tree.changeScene(`res://${level}`);
    tree.step(0);
  };
  go('village');
  const [mira, well, hero] = ['Village/Mira', 'Village/Well', 'Hero'].map((path) => tree.root.getNode(path));
  mira.trust = 7;
  DEEDS[deed](mira, well, hero);
  visits.forEach(go);
  return saves.saveSceneTreeInMemory();
}
