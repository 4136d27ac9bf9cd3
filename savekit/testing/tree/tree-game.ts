import { checkpoint } from '../../checkpoints.ts';
import { internalsOf } from '../../manager-internals.ts';
import { catalogueOf, type ProjectCatalogue } from '../../model/catalogue.ts';
import type { Context } from '../../playthrough/context.ts';
import type { LoadReport } from '../../restore/report.ts';
import type { SaveManager } from '../../save-manager.ts';
import type { Snapshot } from '../../snapshot/snapshot.ts';
import { adviceAboutTree } from '../advice.ts';
import type { AuditFinding } from '../audit/finding.ts';
import type { TestGame } from '../game.ts';
import type { CompareOptions } from '../worlds/compare.ts';
import type { Finding } from '../worlds/difference.ts';
import type { Ignored } from '../worlds/ignored.ts';
import { LiveWorld } from '../worlds/live-world.ts';
import { SavedWorld } from '../worlds/saved-world.ts';
import { brokenPromises, maySleep } from './broken-promises.ts';
import { brokenByNewGame } from './first-new-game.ts';
import { forgottenTags } from './forgotten-tags.ts';
import { leftOutOfSaves, playConnections } from './play-connections.ts';
import { unsaveableScenes, wrongMoves } from './unsaveable-scenes.ts';

const EMPTY_LEVEL = 'savekit://elsewhere';

/** A `SaveManager` and its tree, as the helpers use them. */
export class TreeGame<Saves extends SaveManager<object>> implements TestGame<Saves> {
  readonly saves: Saves;
  readonly auditRules: TestGame['auditRules'];
  readonly #context: Context;

  constructor(saves: Saves) {
    const { context } = internalsOf(saves);
    this.saves = saves;
    this.#context = context;
    this.auditRules = [
      unsaveableScenes,
      wrongMoves,
      brokenByNewGame,
      forgottenTags,
      playConnections,
      leftOutOfSaves,
    ].map((rule) => (holdings) => rule(context, holdings));
  }

  get catalogue(): ProjectCatalogue {
    return catalogueOf(this.saves.tree.project);
  }

  get level(): string {
    return this.saves.tree.currentScene?.sceneFilePath ?? '';
  }

  step(delta: number): void {
    this.saves.tree.step(delta);
  }

  leaveLevel(path: string = EMPTY_LEVEL): void {
    const { tree } = this.saves;
    if (path === this.level) return;
    if (path === EMPTY_LEVEL && !tree.project.hasScene(path))
      tree.project.defineScene(path, { name: 'Elsewhere' });
    tree.changeScene(path);
    tree.step(0);
  }

  beforeLeaving(listener: () => void): void {
    this.saves.tree.sceneChanging.connect(listener);
  }

  save(): Uint8Array {
    return this.saves.saveSceneTreeInMemory();
  }

  load(bytes: Uint8Array): LoadReport {
    return this.saves.loadSceneTreeFromMemory(bytes);
  }

  checkpoint(): () => void {
    const taken = checkpoint(this.saves);
    return () => void taken.restore();
  }

  capture(): Snapshot {
    return internalsOf(this.saves).front.capture({});
  }

  saved(save: Snapshot | Uint8Array = this.capture()): SavedWorld {
    const snapshot = ArrayBuffer.isView(save) ? internalsOf(this.saves).front.formats.decode(save) : save;
    return new SavedWorld(snapshot, this.saves.tree.project);
  }

  live(ignored?: Ignored): LiveWorld {
    return new LiveWorld(this.#context, ignored);
  }

  get maySleep(): boolean {
    return maySleep(this.#context);
  }

  brokenPromises(options: CompareOptions): AuditFinding[] {
    const save = (): SavedWorld => this.saved({ ...this.capture(), levels: [] });
    return brokenPromises(this.#context, save, options);
  }

  adviceFor(finding: Finding): string | undefined {
    return adviceAboutTree(this.#context, finding);
  }
}
