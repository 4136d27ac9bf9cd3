import { crc32 } from '#platform';
import { utf8 } from '../formats/byte-views.ts';
import { idOf, type Segments } from '../slots/slot-name.ts';
import { jsonIn, writeJson } from '../storage/json-file.ts';
import { despiteConflicts } from '../storage/retry.ts';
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
    return this.#queue.run([''], () =>
      despiteConflicts(async (isRetry) => {
        if (isRetry) await this.#read();
        if (this.#unsaved.size > 0) await this.#write();
      }),
    );
  }

  /** Damaged notes count as none. */
  async #read(): Promise<void> {
    const file = await this.#storage.read(this.#key);
    const { checksum, entries = {} } = jsonIn(file);
    this.#entries = checksum === checksumOf(entries) ? (entries as Entries) : {};
    this.#revision = file?.revision;
  }

  async #write(): Promise<void> {
    const changes = [...this.#unsaved];
    const entries = { ...this.#entries, ...Object.fromEntries(changes) };
    const file = { checksum: checksumOf(entries), entries };
    this.#revision = await writeJson(this.#storage, this.#key, file, this.#revision);
    this.#entries = entries;
    for (const [id, note] of changes) if (this.#unsaved.get(id) === note) this.#unsaved.delete(id);
  }
}
