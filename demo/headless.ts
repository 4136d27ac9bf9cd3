import { join } from 'node:path';
import { continueGame, defaultStorage, SaveError } from 'savekit';
import { autopilot, createGame, Fox, levelOf, Pickup, playerOf, PROJECT_ID } from './game/index.ts';

const SECONDS = 8;
const SLOT = 'Headless';

const storage = defaultStorage(PROJECT_ID);
const saves = createGame({ storage, input: autopilot });
const { tree } = saves;
const file = join(storage.directory, SLOT + saves.format.extension);

function status(): string {
  const { coins, gems } = playerOf(tree)!.inventory;
  return `${tree.time.toFixed(1)} s, ${levelOf(tree).title}, coins: ${coins}, gems: ${gems.length}`;
}

function play(): void {
  const tell = (event: string): void => console.log(`${tree.time.toFixed(1).padStart(6)} s  ${event}`);
  tree.sceneChanged.connect(() => tell(`Entered the ${levelOf(tree).title}`));
  tree.nodeRemoved.connect((node) => {
    if (node instanceof Pickup && node.isQueuedForDeletion()) tell(`Picked up ${node.name}`);
    if (node instanceof Fox && node.leader) tell('The fox came along');
  });
  for (let frame = 0; frame < SECONDS * 60; frame++) tree.step(1 / 60);
}

try {
  const continued = await continueGame(saves);
  if (continued?.backup) console.log('The save was damaged, so its backup was loaded.');
  console.log(`${continued ? 'Resumed' : 'New game'}: ${status()}`);
  play();
  const { size } = await saves.saveGame(SLOT, { meta: { place: levelOf(tree).title } });
  console.log(`Saved: ${status()}\n${file} (${size} bytes)\nRun it again to resume.`);
} catch (error) {
  if (!(error instanceof SaveError)) throw error;
  console.error(`${error.message}\nThe save is ${file}`);
  process.exitCode = 1;
}
