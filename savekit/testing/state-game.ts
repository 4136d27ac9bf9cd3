import { checkpoint } from '../checkpoints.ts';
import { type Front, frontOf } from '../front/front.ts';
import type { Saves as AnySaves } from '../front/saves.ts';
import type { LoadReport } from '../snapshot/load-report.ts';
import type { Snapshot } from '../snapshot/snapshot.ts';
import type { Catalogue } from '../values/catalogue.ts';
import { adviceAboutEntries } from './advice.ts';
import type { TestGame } from './game.ts';
import type { Finding } from './worlds/difference.ts';
import type { Ignored } from './worlds/ignored.ts';
import { LiveWorld } from './worlds/live-world.ts';
import { SavedWorld } from './worlds/saved-world.ts';

/** What `createSaves` gave, as the helpers use it. Such a game has no levels, and the test's `play` takes its steps. */
export class StateGame<Saves extends AnySaves> implements TestGame<Saves> {
  readonly saves: Saves;
  readonly auditRules: TestGame['auditRules'] = [];
  readonly level = '';
  readonly #front: Front;

  constructor(saves: Saves) {
    this.saves = saves;
    this.#front = frontOf(saves);
  }

  get catalogue(): Catalogue {
    return this.#front.world.catalogue;
  }

  step(): void {}

  /** The nearest thing to another level is another playthrough. */
  leaveLevel(): void {
    this.saves.newGame();
  }

  beforeLeaving(): void {}

  save(): Uint8Array {
    return this.saves.saveInMemory();
  }

  load(bytes: Uint8Array): LoadReport {
    return this.saves.loadFromMemory(bytes);
  }

  checkpoint(): () => void {
    const taken = checkpoint(this.saves);
    return () => void taken.restore();
  }

  capture(): Snapshot {
    return this.#front.capture({});
  }

  saved(save: Snapshot | Uint8Array = this.capture()): SavedWorld {
    const snapshot = ArrayBuffer.isView(save) ? this.#front.formats.decode(save) : save;
    return new SavedWorld(snapshot, this.catalogue.project);
  }

  live(ignored?: Ignored): LiveWorld {
    return new LiveWorld(this.#front, ignored);
  }

  adviceFor(finding: Finding): string | undefined {
    return adviceAboutEntries(this.#front.entries.table, finding);
  }
}
