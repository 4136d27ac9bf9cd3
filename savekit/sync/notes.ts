import { crc32 } from '#platform';
import { utf8 } from '../formats/byte-views.ts';
import { MOST_RETRIES } from '../slots/shelf.ts';
import { idOf, type Segments } from '../slots/slot-name.ts';
import { hasCode } from '../storage/storage-errors.ts';
import type { SaveStorage, StorageKey } from '../storage/storage.ts';
import { TaskQueue } from '../storage/task-queue.ts';
import type { SettingsNote } from './merge-settings.ts';
import type { Good } from './side.ts';
import type { Pair } from './verdict.ts';

interface NoteOf {
  saves: Pair<Good>;
  settings: SettingsNote;
}

type Entries = Record<string, unknown>;

const checksumOf = (entries: unknown): number => crc32(utf8(JSON.stringify(entries)));

/** Damaged notes are none. */
function entriesIn(bytes: Uint8Array | undefined): Entries {
  try {
    const { checksum, entries } = JSON.parse(new TextDecoder().decode(bytes)) as Record<string, Entries>;
    return Number(checksum) === checksumOf(entries) ? entries! : {};
  } catch {
    return {};
  }
}

/** What this device last saw on both sides of one sync. Without it, a sync moves more and deletes less. */
export class Notes {
  readonly #storage: SaveStorage;
  readonly #key: StorageKey;
  readonly #queue = new TaskQueue();
  #entries: Entries = {};
  #revision: string | undefined;
  /** Another tab may write too, so only these go over what is stored. */
  readonly #unsaved = new Map<string, unknown>();

  private constructor(storage: SaveStorage, remoteId: string) {
    this.#storage = storage;
    this.#key = ['sync', `with-${remoteId}`];
  }

  static async read(storage: SaveStorage, remoteId: string): Promise<Notes> {
    const notes = new Notes(storage, remoteId);
    await notes.#read();
    return notes;
  }

  get<Area extends keyof NoteOf>(area: Area, name: Segments): NoteOf[Area] | undefined {
    const id = idOf([area, ...name]);
    return (this.#unsaved.has(id) ? this.#unsaved.get(id) : this.#entries[id]) as NoteOf[Area] | undefined;
  }

  set<Area extends keyof NoteOf>(area: Area, name: Segments, note: NoteOf[Area] | undefined): void {
    if (JSON.stringify(note) !== JSON.stringify(this.get(area, name)))
      this.#unsaved.set(idOf([area, ...name]), note);
  }

  slotNames(): Segments[] {
    const keys = Object.keys(this.#entries).map((id) => JSON.parse(id) as string[]);
    return keys.filter(([area]) => area === 'saves').map((key) => key.slice(1));
  }

  save(): Promise<void> {
    return this.#queue.run([''], async () => {
      for (let retries = 0; this.#unsaved.size > 0; retries++) {
        try {
          return await this.#write();
        } catch (error) {
          if (!hasCode(error, 'conflict') || retries === MOST_RETRIES) throw error;
          await this.#read();
        }
      }
    });
  }

  async #read(): Promise<void> {
    const file = await this.#storage.read(this.#key);
    this.#entries = entriesIn(file?.bytes);
    this.#revision = file?.revision;
  }

  async #write(): Promise<void> {
    const changes = [...this.#unsaved];
    const entries = { ...this.#entries, ...Object.fromEntries(changes) };
    const bytes = utf8(JSON.stringify({ checksum: checksumOf(entries), entries }));
    this.#revision = await this.#storage.write(this.#key, bytes, {
      extension: '.json',
      replaces: this.#revision,
    });
    this.#entries = entries;
    for (const [id, note] of changes) if (this.#unsaved.get(id) === note) this.#unsaved.delete(id);
  }
}
