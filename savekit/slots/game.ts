import { randomId } from '../storage/random-id.ts';

/** The game that is being played, from one load or new game to the next. It knows slots by their writers. */
export class Game {
  /** Whether a load, a save or a new game has said that this is the game to go on with. */
  isChosen: boolean;
  /** The slots whose load has failed. A save there would lose what the player wanted to load. */
  readonly failedLoads: Set<object> = new Set();
  /** The slots that the manager has deleted, and those that it has copied a save to, since it last saved. */
  readonly deleted: Set<object> = new Set();
  readonly received: Set<object> = new Set();
  /** The slots that a sync has written while this game ran, and that it has not saved to since. */
  readonly downloaded: Set<object> = new Set();
  #playthrough: string | undefined;

  /** Without a playthrough, it starts one. */
  constructor(isChosen: boolean, playthrough?: string) {
    this.isChosen = isChosen;
    this.#playthrough = playthrough;
  }

  /** Made at first use, as some runtimes have no random numbers while a module loads. */
  get playthrough(): string {
    return (this.#playthrough ??= randomId());
  }

  /** For a checkpoint, which may go back to before this game. */
  set playthrough(playthrough: string) {
    this.#playthrough = playthrough;
  }
}
