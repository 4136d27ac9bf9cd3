import type { RegisterOptions } from '../../base/class-info.ts';
import { PlainEmitter } from '../../base/emitter.ts';
import type { Uninferred } from '../../base/protocol.ts';
import { type Registry, requireText } from '../../base/registry.ts';
import { frontOf, type StorageOptions } from '../front/front.ts';
import { Saves } from '../front/saves.ts';
import type { Migration } from '../patches/save-data.ts';
import type { LoadReport } from '../snapshot/load-report.ts';
import { Content } from './content.ts';
import { StateWorld } from './state-world.ts';

type AnyClass = abstract new (...args: any[]) => object;

/** Teaches saves the objects of a library. `threeObjects` from `savekit/three` is one. */
export type Plugin = (project: Registry) => void;

export interface StateOptions<Classes = Record<string, object>> extends StorageOptions {
  /** The classes of saved objects, under permanent names. One with options is `{ type: Enemy, never: ['sound'] }`. */
  classes?: {
    [Name in keyof Classes]:
      | AnyClass
      | ({ type: abstract new (...args: any[]) => Classes[Name] } & RegisterOptions<
          Uninferred<Classes[Name]>
        >);
  };
  /** Constants and tables of constants, under permanent names. They are never copied or written into. */
  assets?: Readonly<Record<string, object>>;
  plugins?: readonly Plugin[];
  /** The game's version. Saves carry it. */
  version?: string;
  /** In the order of their releases. Only ever append to the list. */
  migrations?: readonly Migration[];
  /** Loads a save that names unknown classes or assets, and keeps those for later saves. */
  allowMissing?: boolean;
}

/** Saves and loads the entries of a game that has no scene tree. */
export class StateSaves extends Saves {
  /** Its classes and assets, for those that come later, and for `registerCodec`. */
  readonly project: Registry;
  readonly #world: StateWorld;

  /** @internal */
  constructor(gameId: string, options: StateOptions<any>) {
    const {
      classes = {},
      assets = {},
      plugins = [],
      version = '',
      migrations = [],
      allowMissing = false,
    } = options;
    super(requireText(gameId, "A game's id"), options, () => new PlainEmitter());
    const front = frontOf(this);
    const content = (this.project = new Content());
    for (const plugin of plugins) plugin(content);
    for (const [path, asset] of Object.entries(assets)) content.defineAssets(path, asset);
    for (const [name, given] of Object.entries(classes)) {
      const { type, ...rest } = typeof given === 'object' ? given : { type: given };
      content.register(type as new () => object, name, rest);
    }
    const settings = { version, migrations: [...migrations], allowMissing };
    front.world = this.#world = new StateWorld(this, front.entries, content, settings);
  }

  /** While it is true, play time stands still and no timed autosave comes due. Set it in a menu. */
  get paused(): boolean {
    return this.#world.isPaused;
  }

  set paused(paused: boolean) {
    frontOf(this).clock.update();
    this.#world.isPaused = paused;
  }

  /** Puts the entries back as they started, drops the kept ones, and begins a playthrough. */
  newGame(): LoadReport {
    return this.#world.newGame(() => frontOf(this).noteNewGame());
  }
}

/** Saves for a game that keeps its own objects. The id is permanent: it names the save folder. */
export function createSaves<Classes>(gameId: string, options: StateOptions<Classes> = {}): StateSaves {
  return new StateSaves(gameId, options);
}
