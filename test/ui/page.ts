// A game whose whole progress is its gold, with a save menu. Each `start` is a new run of it.
import {
  autosave,
  indexedDbStorage,
  memoryStorage,
  SaveError,
  type SaveErrorCode,
  SaveManager,
  type SaveStorage,
} from 'savekit';
import { Project, SceneTree } from 'savekit/engine';
import { createSaves } from 'savekit/state';
import { syncSlots } from 'savekit/sync';
import { canvasThumbnail, createSaveMenu, type SaveMenuOptions } from 'savekit/ui';

export interface Setup extends Pick<
  SaveMenuOptions,
  'prefix' | 'texts' | 'errors' | 'locale' | 'interrupts' | 'pauses'
> {
  /** The name of a database, which tabs and runs share. Without one, the saves are in memory. */
  database?: string;
  hasTree?: boolean;
  hasAutosave?: boolean;
  hasSync?: boolean;
}

export const problems: string[] = [];
addEventListener('securitypolicyviolation', ({ violatedDirective, blockedURI }) => {
  // WebKit asks for this by itself.
  if (!blockedURI.endsWith('/favicon.ico')) problems.push(`${violatedDirective} ${blockedURI}`);
});
addEventListener('error', ({ message }) => problems.push(message));
addEventListener('unhandledrejection', ({ reason }) => problems.push(String(reason)));

/** What has reached the game's own listeners. */
export const heard: string[] = [];
for (const type of ['keydown', 'pointerdown']) addEventListener(type, () => heard.push(type));

export const pad = {
  buttons: Array.from({ length: 16 }, () => ({ pressed: false })),
  axes: [0, 0],
  polls: 0,
};
navigator.getGamepads = () => (pad.polls++, [null, pad as never]);

function pictureOf(gold: number) {
  const canvas = Object.assign(document.createElement('canvas'), { width: 320, height: 180 });
  const context = canvas.getContext('2d')!;
  Object.assign(context, { fillStyle: `hsl(${gold * 47} 45% 45%)` }).fillRect(0, 0, 320, 180);
  Object.assign(context, { fillStyle: 'white', font: '90px sans-serif' }).fillText(String(gold), 90, 120);
  return canvasThumbnail(canvas);
}

/** A storage that can be told to fail, or to keep its callers waiting. */
function unreliable(storage: SaveStorage) {
  const trouble: { code?: SaveErrorCode; only?: string; until?: Promise<void> } = {};
  for (const method of ['read', 'list', 'write', 'delete'] as const) {
    const call = storage[method].bind(storage) as (...args: unknown[]) => Promise<never>;
    storage[method] = async (...args: unknown[]) => {
      await trouble.until;
      if (trouble.code && (trouble.only ?? method) === method)
        throw new SaveError(trouble.code, 'For programmers.');
      return call(...args);
    };
  }
  return trouble;
}

/** A game without a menu, such as another device's. */
export function makeGame(storage: SaveStorage = memoryStorage(), hasTree = false) {
  const state = { gold: 0 };
  const saves = hasTree
    ? new SaveManager(new SceneTree(new Project('menu')), { storage })
    : createSaves('menu', { storage });
  saves.track('state', state);
  const header = { meta: () => `${state.gold} gold`, thumbnail: () => pictureOf(state.gold) };
  function save(name: string | string[], gold: number, options = {}) {
    state.gold = gold;
    return saves.saveGame(name, { meta: header.meta(), thumbnail: header.thumbnail(), ...options });
  }
  return { state, saves, header, save };
}

function makeRun({ database, hasTree, hasAutosave = true, hasSync, ...options }: Setup) {
  const storage = database ? indexedDbStorage(database) : memoryStorage();
  const remote = memoryStorage();
  const game = makeGame(storage, hasTree);
  const { saves, header } = game;
  const rules = { isPlaying: true, canSave: true, takesImports: true };
  const auto = hasAutosave
    ? autosave(saves, [options.prefix ?? [], 'auto'].flat(), { every: 1e6, ...header })
    : undefined;
  const troubles = { local: unreliable(storage), remote: unreliable(remote) };
  const sync = hasSync ? syncSlots(saves, remote) : undefined;
  const menu = createSaveMenu(saves, {
    ...options,
    ...header,
    autosave: auto,
    sync,
    newGame: () => saves.newGame(),
    isPlaying: () => rules.isPlaying,
    canSave: () => rules.canSave,
    checkImport() {
      if (!rules.takesImports) throw new Error('For programmers.');
    },
  });
  const events: string[] = [];
  for (const type of ['open', 'close']) menu.addEventListener(type, () => events.push(type));
  document.body.append(menu);
  const isPaused = () => ('tree' in saves ? saves.tree : saves).paused;
  return { ...game, storage, remote, troubles, rules, auto: auto!, sync: sync!, menu, events, isPaused };
}

export let run: ReturnType<typeof makeRun>;

export async function start(setup: Setup = {}) {
  run?.menu.remove();
  await run?.auto?.stop({ save: false });
  await run?.sync?.stop({ within: 0 });
  heard.length = 0;
  run = makeRun(setup);
}

/** The gold in each slot, followed by that in its kept saves. */
export async function stored() {
  const { saves, state } = makeGame(run.storage, 'tree' in run.saves);
  const found: Record<string, number[]> = {};
  for (const { name } of await saves.slots.list()) {
    const kept = (await saves.slots.backups(name)).filter(({ isKept }) => isKept);
    const golds: number[] = (found[name.join('/')] = []);
    for (const backup of [undefined, ...kept.map(({ id }) => id)]) {
      await saves.loadGame(name, { backup });
      golds.push(state.gold);
    }
  }
  return found;
}

export async function damage(name: string, from = 0) {
  const { key, bytes, revision } = (await run.storage.read(['saves', name]))!;
  await run.storage.write(key, bytes.subarray(from, -20), { extension: '.json', replaces: revision });
}

/** Has this device reach 2 gold in a slot, and another 3, from the same save. */
export async function fork(name: string) {
  await run.save(name, 1);
  await run.sync.now();
  const other = makeGame();
  const sync = syncSlots(other.saves, run.remote);
  await sync.now();
  await other.saves.loadGame(name);
  await other.save(name, 3);
  await sync.now();
  await sync.stop();
  run.troubles.remote.code = 'unavailable';
  await run.save(name, 2);
  await run.sync.now();
  run.troubles.remote.code = undefined;
  await run.sync.now();
}
