import type { Project } from '../../../engine/project.ts';
import { catalogueOf } from '../../model/catalogue.ts';
import { SavedNode, thawAll } from '../../patches/thaw.ts';
import type { SaveManager } from '../../save-manager.ts';
import type { Records } from '../../snapshot/records.ts';
import type { Snapshot } from '../../snapshot/snapshot.ts';
import { holdingsOf } from '../../testing/audit/audit.ts';
import type { TestGame } from '../../testing/game.ts';
import { peek } from '../../values/content.ts';
import { SavedObject } from '../../values/stand-ins.ts';
import { kindOf, type Sample, sampleOf } from './samples.ts';
import { signatureOf } from './shapes.ts';

/** In place of a class. */
export const GLOBALS = 'globals';

const MOST_EXAMPLES = 8;
/** A large world has the same few shapes over and over. */
const MOST_LOOKED_AT = 1000;

interface Seen {
  count: number;
  readonly bySignature: Map<string, Sample>;
}

/** For each field of each class, one value of each shape that it has been seen to hold. */
export class Examples {
  /** The texts of the saves that had a callable or a tween, among which are the names of their methods. */
  readonly texts: Set<string> = new Set();
  readonly #project: Project;
  readonly #owners = new Map<string, Map<string, Seen>>();

  constructor(project: Project) {
    this.#project = project;
  }

  of(owner: string, key: string): Sample[] {
    return [...(this.#owners.get(owner)?.get(key)?.bySignature.values() ?? [])];
  }

  fields(): [owner: string, key: string][] {
    return [...this.#owners].flatMap(([owner, fields]) =>
      [...fields.keys()].map((key): [string, string] => [owner, key]),
    );
  }

  /** `project` is that of the game that holds the value. */
  add(owner: string, key: string, value: unknown, project: Project = this.#project): void {
    if (value === null || value === undefined || (Array.isArray(value) && value.length === 0)) return;
    const fields = this.#owners.get(owner) ?? this.#owners.set(owner, new Map()).get(owner)!;
    const seen = fields.get(key) ?? fields.set(key, { count: 0, bySignature: new Map() }).get(key)!;
    if (seen.count++ >= MOST_LOOKED_AT || seen.bySignature.size >= MOST_EXAMPLES) return;
    const sample = sampleOf(project, value);
    const signature = signatureOf(sample);
    if (kindOf(sample) !== 'any' && !seen.bySignature.has(signature)) seen.bySignature.set(signature, sample);
  }

  /** What the classes and scenes give. */
  addDefinitions(): void {
    const project = this.#project;
    const catalogue = catalogueOf(project);
    for (const name of project.contents.class) this.#addInstance(project.classNamed(name)!.spare, project);
    for (const { root, placed } of project.contents.scene.map((path) => project.sceneAt(path))) {
      for (const { type, props } of [root, ...placed]) {
        const plan = catalogue.planOf(type);
        for (const [key, value] of props) if (plan?.slotOf.has(key)) this.add(plan.info.name, key, value);
      }
    }
  }

  addGame(game: TestGame<SaveManager>): void {
    const { project } = game.saves.tree;
    const { saved, world } = holdingsOf(game);
    for (const [key, value] of Object.entries(world.globals)) this.add(GLOBALS, key, value, project);
    for (const object of saved.keys()) this.#addInstance(object, project);
  }

  /** Like `addGame`, and it also gathers `texts`. A game that cannot be saved is left for the audit to report. */
  addSaveOf(game: TestGame<SaveManager>): void {
    this.addGame(game);
    let records: Records;
    try {
      ({ records } = game.capture());
    } catch {
      return;
    }
    if (records.layouts.some(({ name }) => name.startsWith('engine.')))
      for (const text of records.strings) this.texts.add(text);
  }

  addSave(snapshot: Snapshot): void {
    const [main, ...others] = thawAll(snapshot, catalogueOf(this.#project));
    for (const [key, value] of Object.entries(main.loose[0] ?? {})) this.add(GLOBALS, key, value);
    for (const record of [main, ...others].flatMap(({ nodes, objects }) => [...nodes, ...objects])) {
      if (!(record instanceof SavedObject)) continue;
      // A field that follows a scene has this build's value, which says nothing of the save.
      const ofScene =
        record instanceof SavedNode && (record.scene || record.placedId) ? record.unchanged : null;
      for (const [key, value] of Object.entries(record.props))
        if (!ofScene?.has(key)) this.add(record.type, key, value);
    }
  }

  #addInstance(object: object, project: Project): void {
    const plan = catalogueOf(project).planOf(object.constructor);
    for (const key of plan?.keys.slice(plan.engineCount) ?? [])
      this.add(plan!.info.name, key, peek(object, key), project);
  }
}
