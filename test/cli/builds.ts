import {
  autosave,
  binaryFormat,
  encrypted,
  fileStorage,
  memoryStorage,
  registerCodec,
  SaveKitResource,
  SaveManager,
} from 'savekit';
import { Node, Node2D, Node3D, Project, SceneTree } from 'savekit/engine';
import { Vector3 } from 'three';

const groups = ['saveable'];
const classWith = (Base, fields) =>
  class extends Base {
    constructor() {
      super();
      Object.assign(this, fields());
    }
  };

/** One build of a game. With no changes it is the release, and every other export is a patch to that. */
function build(changes = {}) {
  const {
    id = 'patched',
    wolfName = 'Wolf',
    WolfBase = Node3D,
    wolf = { hp: 5, home: new Vector3(), tags: ['wild'], prey: null },
    wolfOptions = { renamed: { life: 'hp' }, formerly: ['Dog'] },
    bag = { items: [] },
    hasTrap = true,
    forest = 'res://forest',
    forestOptions = {},
    gate = { name: 'Gate', groups },
    extra = [],
    decor = [{ name: 'Fern' }],
    sword = 'res://sword',
    swordOptions = {},
    codec = 'URL',
    inForest = () => {},
    inCellar = () => {},
    spawned = ['Bat'],
    spawnedInForest = [],
    ...options
  } = changes;
  const project = new Project(id, { version: '1.0' });
  const Bag = classWith(SaveKitResource, () => structuredClone(bag));
  const Wolf = classWith(WolfBase, () => wolf);
  const Gate = classWith(Node, () => ({ locked: true, luck: Math.random() }));
  const Party = classWith(Node, () => ({ bag: new Bag(), weapon: null, sign: null }));
  const level = (action, names) =>
    class extends Node {
      _ready() {
        for (const name of names) this.addChild(Object.assign(new Node(), { name })).addToGroup('saveable');
      }
      _process() {
        action(this);
      }
    };
  const Cellar = level(inCellar, spawned);
  project.register(Wolf, wolfName, wolfOptions);
  for (const [name, type] of Object.entries({ Bag, Cellar, Gate, Party })) project.register(type, name);
  if (hasTrap)
    project.register(
      classWith(Node, () => ({ isSet: true })),
      'Trap',
    );
  registerCodec(project, URL, codec, { save: String, load: (text) => new URL(text) });
  project.defineAsset(sword, { damage: 3 }, swordOptions);
  project.defineScene('res://wolf', { type: Wolf, groups });
  project.defineScene('res://village', { name: 'Village', children: decor });
  project.defineScene('res://cellar', {
    name: 'Cellar',
    type: Cellar,
    children: [{ name: 'Rat', groups }],
  });
  const children = [
    { name: 'Alpha', scene: 'res://wolf' },
    { name: 'Wall', children: gate ? [{ type: Gate, ...gate }] : [] },
    ...extra,
  ];
  if (forest)
    project.defineScene(
      forest,
      { name: 'Forest', type: level(inForest, spawnedInForest), children },
      forestOptions,
    );

  const tree = new SceneTree(project);
  tree.root.addChild(new Party()).addToGroup(options.group ?? 'saveable');
  const saves = new SaveManager(tree, {
    storage: memoryStorage(),
    globals: { day: 1 },
    migrations: [first],
    ...options,
  });
  saves.newGame('res://village');
  return saves;
}

function first() {}

const patch = (changes) => () => build(changes);
const migrated = (changes, migration) => patch({ ...changes, migrations: [first, migration] });
const wolfWith = (fields, without) => {
  const wolf = { hp: 5, home: new Vector3(), tags: ['wild'], prey: null, ...fields };
  delete wolf[without];
  return wolf;
};
const aliases = { renamed: { life: 'hp' }, formerly: ['Dog'] };
const healthy = {
  wolf: wolfWith({ health: 5 }, 'hp'),
  wolfOptions: { ...aliases, renamed: { life: 'health' } },
};
const removing = (test) => (save) =>
  save
    .records()
    .filter(test)
    .forEach((record) => record.remove());
const editing = (edit) => (save) => save.records('Wolf').forEach(({ props }) => edit(props));

export default patch({});

// Mistakes.
export const fieldRenamed = patch(healthy);
export const fieldOfResourceRenamed = patch({ bag: { things: [] } });
export const fieldNoLongerSaved = patch({ wolfOptions: { ...aliases, never: ['tags'] } });
export const fieldOfOtherKind = patch({ wolf: wolfWith({ hp: { now: 5, most: 5 } }) });
export const itemsOfOtherKind = patch({ wolf: wolfWith({ tags: [{ name: 'wild' }] }) });
export const flattened = patch({ WolfBase: Node2D });
export const classRenamed = patch({ wolfName: 'Beast' });
export const classRemoved = patch({ hasTrap: false });
export const sceneRenamed = patch({ forest: 'res://woods' });
export const placedRenamed = patch({ gate: { name: 'Door', groups } });
export const placedRemoved = patch({ gate: null });
export const placedNoLongerSaveable = patch({ gate: { name: 'Gate' } });
export const assetRenamed = patch({ sword: 'res://blade' });
export const assetMigratedInOnePlace = migrated({ sword: 'res://axe' }, (save) => {
  for (const { props } of save.records('Party'))
    if (props.weapon?.path === 'res://sword') props.weapon = null;
});
export const assetReplacedByNothing = migrated({ sword: 'res://axe' }, (save) =>
  save.replaceAsset('res://sword', 'res://ax'),
);
export const codecRenamed = patch({ codec: 'Link' });
export const globalRenamed = patch({ globals: { date: 1 } });
export const globalOfOtherKind = patch({ globals: { day: 'Monday' } });
export const aliasesDropped = patch({ wolfOptions: {} });
export const migrationDropped = patch({ migrations: [] });
export const projectRenamed = patch({ id: 'sequel' });
export const unrelatedMigration = migrated(healthy, (save) => save.globals.day++);
export const migrationThatLeavesTheField = migrated(
  healthy,
  editing((props) => (props.health = props.hp)),
);
export const migrationPutFirst = patch({
  wolf: wolfWith({}, 'tags'),
  migrations: [editing((props) => delete props.tags), first],
});
export const crashInForest = patch({
  wolf: wolfWith({ pack: null }),
  inForest: (level) => level.getNode('Alpha').pack.size,
});
export const spawnAdded = patch({ spawned: ['Bat', 'Merchant'], spawnedInForest: ['Hermit'] });
export const crashInCellar = patch({ inCellar: (level) => level.getNode('Cat') });
export const decorRemoved = patch({ decor: [] });
export const formatChanged = () => build({ format: encrypted(binaryFormat(), 'new') });
export const migrationThatThrows = migrated({}, (save) => save.records('Wolf')[0].props.nothing.there);

// Correct patches.
export const additions = patch({
  wolf: wolfWith({ mood: 'calm' }),
  extra: [{ name: 'Chest', groups }],
  globals: { day: 1, rain: false },
});
export const spawnRenamed = patch({ spawned: ['Moth'] });
export const defaultsChanged = patch({ wolf: wolfWith({ hp: 50, tags: [], prey: 'deer' }) });
export const everythingRenamed = patch({
  ...healthy,
  wolfName: 'Beast',
  wolfOptions: { formerly: ['Dog', 'Wolf'], renamed: { life: 'health', hp: 'health' } },
  forest: 'res://woods',
  forestOptions: { formerly: ['res://forest'] },
  gate: { name: 'Door', id: 'Wall/Gate', groups },
  sword: 'res://blade',
  swordOptions: { formerly: ['res://sword'] },
});
export const fieldMigrated = migrated(
  healthy,
  editing((props) => {
    props.health = props.hp;
    delete props.hp;
  }),
);
export const kindMigrated = migrated(
  { wolf: wolfWith({ tags: [{ name: 'wild' }] }) },
  editing((props) => (props.tags = props.tags.map((name) => ({ name })))),
);
export const classMigrated = migrated(
  { hasTrap: false },
  removing(({ type }) => type === 'Trap'),
);
export const placedMigrated = migrated(
  { gate: null },
  removing(({ placedId }) => placedId === 'Wall/Gate'),
);
export const sceneMigrated = migrated(
  { forest: null },
  removing(({ scene }) => scene === 'res://forest'),
);
export const globalMigrated = migrated({ globals: { date: 1 } }, ({ globals }) => {
  globals.date = globals.day;
  delete globals.day;
});
export const assetMigrated = migrated({ sword: 'res://axe' }, (save) =>
  save.replaceAsset('res://sword', 'res://axe'),
);
export const migrationThatNeedsARealSave = migrated({ wolf: wolfWith({}, 'tags') }, (save) => {
  save.globals.day = save.records('Party')[0].props.weapon.path.length;
  for (const { props } of save.records('Wolf')) delete props.tags;
});

/** It logs, holds a timer, and saves to a real folder at every change of scene. */
export function lively() {
  const saves = build({ storage: fileStorage(process.env.SAVE_FOLDER) });
  autosave(saves, 'Auto');
  saves.tree.sceneChanged.connect(() => void saves.saveGame('Door'));
  console.log('Welcome \x1b[1m');
  setInterval(() => {}, 1000);
  return saves;
}
