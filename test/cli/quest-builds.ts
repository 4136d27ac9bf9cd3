import { memoryStorage, registerMove, SaveManager } from 'savekit';
import { callable, Node, Project, SceneTree, Signal } from 'savekit/engine';

const groups = ['saveable'];
const SPELLS = [
  { name: 'Fire', cost: [{ mana: 1 }] },
  { name: 'Ice', cost: [{ mana: 2 }] },
  { name: 'Heal', cost: [] },
];
const WAVES = [{ wolves: 1 }, { wolves: 2 }];

/** A game whose fields start empty. With no changes it is the release. */
function build(changes: any = {}) {
  const {
    quest = () => 'wolves',
    entry = () => ({ text: 'Hi' }),
    lock = 'gold',
    loot = () => 5,
    speed = 1,
  } = changes;
  const {
    stats = { luck: 1 },
    spells = SPELLS,
    waves = WAVES,
    isMoved = false,
    chestGroups = groups,
    ...rest
  } = changes;
  class Hero extends Node {
    quest = null;
    diary = [];
    speed = speed;
    stats = { ...stats };
    seed = Math.random();
    accept() {
      this.quest = quest();
      this.diary.push(entry());
    }
  }
  class Chest extends Node {
    lock = null;
    loot = undefined;
    _ready() {
      this.loot ??= loot();
    }
  }
  const { ring = 'ring', pulled = 'pulled', polish = 'polish', renamed = {} } = rest;
  class Bell extends Node {
    [pulled] = new Signal();
    [ring]() {}
    [polish]() {}
  }
  const project = new Project('quests', { version: '1.0' });
  project.register(Hero, 'Hero');
  project.register(Chest, 'Chest');
  project.register(Bell, 'Bell', { renamed });
  project.defineAssets('res://spells', structuredClone(spells));
  project.defineAsset('res://arena', { waves: structuredClone(waves) });
  const chest = { type: Chest, groups: chestGroups, props: { lock } };
  project.defineScene('res://town', { name: 'Town', children: isMoved ? [chest] : [] });
  project.defineScene('res://cave', { name: 'Cave', children: isMoved ? [] : [chest] });
  if (rest.declaresMove) registerMove(project, 'res://cave#Chest', 'res://town#Chest');
  const tree = new SceneTree(project);
  tree.root.addChild(new Hero()).addToGroup('saveable');
  const bell: any = tree.root.addChild(new Bell());
  bell.addToGroup('saveable');
  bell[pulled].connect(callable(bell, ring));
  const { migrations = [], day = 1 } = rest;
  const saves = new SaveManager(tree, { storage: memoryStorage(), globals: { day }, migrations });
  saves.newGame('res://town');
  return saves;
}

export const play = ({ tree }, step) => step === 1 && tree.root.getNode('Hero').accept();

const patch =
  (changes, ...migrations) =>
  () =>
    build({ ...changes, migrations });
const newQuest = { quest: () => ({ id: 'wolves', step: 0 }) };
const withBolt = { spells: [{ name: 'Bolt', cost: [] }, ...SPELLS.map((spell) => ({ ...spell, power: 2 }))] };

export default patch({});

// Mistakes.
export const questOfOtherKind = patch(newQuest);
export const entryWithNewKey = patch({ entry: () => ({ text: 'Hi', day: 1 }) });
export const entryWithKeyOfOtherKind = patch({ entry: () => ({ text: ['Hi'] }) });
export const propOfOtherKind = patch({ lock: { key: 'gold' } });
export const lootOfOtherKind = patch({ loot: () => ({ gold: 5 }) });
export const spellInserted = patch(withBolt);
export const spellTakenOut = patch({ spells: [SPELLS[0], SPELLS[2]] });
export const wavesSwapped = patch({ waves: WAVES.toReversed() });
export const membersRenamed = patch({ ring: 'chime', pulled: 'tugged' });
export const chestMoved = patch({ isMoved: true });
export const tagForgotten = patch({ isMoved: true, chestGroups: [] });

export const migrationWritesNaN = patch({}, (save) => {
  for (const { props } of save.records('Hero')) props.speed *= props.haste;
});

// Correct patches.
export const questMigrated = patch(newQuest, (save) => {
  for (const { props } of save.records('Hero')) props.quest &&= { id: props.quest, step: 0 };
});
export const spellInsertedAndMigrated = patch(withBolt, (save) => {
  for (let i = 0; i < 3; i++) save.replaceAsset(`res://spells/${i}`, `res://spells/${i + 1}`);
});
export const listsTunedAndExtended = patch({
  spells: [...SPELLS.map((spell) => ({ ...spell, power: 2 })), { name: 'Bolt' }],
  waves: [{ wolves: 3 }, WAVES[1], { wolves: 9 }],
});
export const membersDeclared = patch({
  ring: 'chime',
  pulled: 'tugged',
  polish: 'rub',
  renamed: { ring: 'chime', pulled: 'tugged' },
});
export const moveDeclared = patch({ isMoved: true, declaresMove: true });
export const defaultsChanged = patch({ speed: 2, stats: { luck: 3, charm: 1 }, day: 0 });
