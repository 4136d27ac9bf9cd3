import { Node, Node2D, Node3D, Project } from '../../../engine/index.ts';
import type { Template } from '../../../engine/scene.ts';
import { internalsOf } from '../../manager-internals.ts';
import { catalogueOf } from '../../model/catalogue.ts';
import type { Ledger } from '../../model/ledger.ts';
import { declaredMoves } from '../../patches/moves/declared-moves.ts';
import { isFirstSight } from '../../snapshot/first-sight.ts';
import { NOTHING } from '../../snapshot/records.ts';
import { readWithDict } from '../../values/dictionaries.ts';
import type { SaveHooks } from '../../values/hooks.ts';
import type { Plan } from '../../values/plan.ts';
import type { SaveManager } from '../../save-manager.ts';
import { type AssetMarks, assetMarksOf, assetPathsOf } from './asset-marks.ts';
import { type Examples, GLOBALS } from './examples.ts';
import { type Members, membersOf, namesInUse } from './members.ts';
import { signatureOf } from './shapes.ts';
import type { SpawnRecord } from './spawns.ts';
import { kindOf, type Sample, sampleOf } from './samples.ts';

export const RELEASE_VERSION = 1;
export const BASES = { Node3D, Node2D, Node };

export interface FieldRecord {
  readonly kind: string;
  readonly default: Sample;
  /** Values of other shapes that it has been seen to hold. */
  readonly examples?: Sample[] | undefined;
}

export interface ClassRecord extends Members {
  readonly base: keyof typeof BASES | 'object';
  /** The engine's fields that it does not save. */
  readonly never?: string[] | undefined;
  /** From earlier names of fields to those in this release. */
  readonly renamed?: Record<string, string> | undefined;
  readonly fields: Record<string, FieldRecord>;
}

interface PlacedRecord {
  readonly id: string;
  readonly name: string;
  /** An id, or `''` for the scene's root. */
  readonly parent: string;
  readonly class: string;
  readonly scene?: string | undefined;
  readonly saved: boolean;
}

export interface SceneRecord {
  readonly name: string;
  readonly class: string;
  readonly saved: boolean;
  /** The nodes that are saveable or hold one that is, parents first. */
  readonly placed: PlacedRecord[];
}

/** All that the saves of one release can name. */
export interface Release {
  readonly savekitRelease: number;
  readonly project: string;
  readonly version: string;
  readonly group: string;
  readonly migrations: number;
  readonly globals: Record<string, FieldRecord>;
  readonly classes: Record<string, ClassRecord>;
  readonly scenes: Record<string, SceneRecord>;
  readonly assets: string[];
  /** This, `spawns` and `moves` are not in the files of the first version of savekit. */
  readonly assetMarks?: AssetMarks;
  readonly spawns?: SpawnRecord;
  /** The places that `registerMove` takes nodes from. */
  readonly moves?: string[];
  readonly codecs: string[];
  /** The names from still earlier releases that it answers to. */
  readonly formerly: Record<'class' | 'scene' | 'asset', string[]>;
}

function byName<T>(names: Iterable<string>, make: (name: string) => T): Record<string, T> {
  return Object.fromEntries([...names].sort().map((name) => [name, make(name)]));
}

function fieldRecord(project: Project, value: unknown): FieldRecord {
  const sample = sampleOf(project, value);
  return { kind: kindOf(sample), default: sample };
}

/** `texts` are those that the game's saves have been seen to hold. */
export function releaseOf(saves: SaveManager, texts: Iterable<string>): Release {
  const { project } = saves.tree;
  const { ledger, migrations, initialGlobals } = internalsOf(saves).context;
  const { contents, formerNames } = project;
  const catalogue = catalogueOf(project);
  const inUse = namesInUse(project, texts);
  const builtIn = new Project('built-in').contents.class;
  const former = (sort: keyof Release['formerly']): string[] => [...formerNames[sort].keys()].sort();
  return {
    savekitRelease: RELEASE_VERSION,
    project: project.id,
    version: String(project.version),
    group: ledger.group,
    migrations: migrations.length,
    globals: byName(Object.keys(initialGlobals), (key) => fieldRecord(project, initialGlobals[key])),
    classes: byName(
      contents.class.filter((name) => !builtIn.includes(name)),
      (name) => ({
        ...classRecord(project, catalogue.planNamed(name)!),
        ...membersOf(catalogue.planNamed(name)!, inUse),
      }),
    ),
    scenes: byName(contents.scene, (path) => sceneRecord(project, path, ledger)),
    assets: assetPathsOf(project),
    assetMarks: assetMarksOf(project),
    moves: declaredMoves(project),
    codecs: [...catalogue.codecs.byName.keys()].sort(),
    formerly: { class: former('class'), scene: former('scene'), asset: former('asset') },
  };
}

/** Adds the examples whose shapes are new to their fields. */
export function withExamples(release: Release, examples: Examples): Release {
  const extend = (owner: string, fields: Record<string, FieldRecord>): Record<string, FieldRecord> =>
    byName(Object.keys(fields), (key) => {
      const field = fields[key]!;
      const known = new Set([signatureOf(field.default)]);
      const all = [...(field.examples ?? []), ...examples.of(owner, key)].filter((each) =>
        isFirstSight(known, signatureOf(each)),
      );
      return { ...field, examples: all.length > 0 ? all : undefined };
    });
  const { globals, classes } = release;
  return {
    ...release,
    globals: extend(GLOBALS, globals),
    classes: byName(Object.keys(classes), (name) => ({
      ...classes[name]!,
      fields: extend(name, classes[name]!.fields),
    })),
  };
}

/** A `saveToDict` may leave automatic fields out. Keys of its own are for `loadFromDict` to keep up. */
function writtenSlots(plan: Plan): readonly number[] {
  const spare = plan.info.spare as SaveHooks;
  try {
    const reading = spare.saveToDict && readWithDict(spare, plan);
    return plan.slots.filter((slot) => reading?.values[slot] !== NOTHING);
  } catch {
    // It needs the tree, so it may write any of them.
    return plan.slots;
  }
}

function classRecord(project: Project, plan: Plan): ClassRecord {
  const { keys, engineCount, spareValues, choice, info } = plan;
  const slots = writtenSlots(plan);
  const never = keys.filter((_, slot) => slot < engineCount && !slots.includes(slot));
  const base = Object.entries(BASES).find(([, type]) => info.spare instanceof type)?.[0] ?? 'object';
  return {
    base: base as ClassRecord['base'],
    never: never.length > 0 ? never : undefined,
    renamed:
      choice.renamed.size > 0 ? byName(choice.renamed.keys(), (old) => choice.renamed.get(old)!) : undefined,
    fields: byName(
      slots.filter((slot) => slot >= engineCount).map((slot) => keys[slot]!),
      (key) => fieldRecord(project, spareValues[plan.slotOf.get(key)!]),
    ),
  };
}

function sceneRecord(project: Project, path: string, { group, tables }: Ledger): SceneRecord {
  const { root, placed } = project.sceneAt(path);
  const about = ({ name, type, groups }: Template): Omit<SceneRecord, 'placed'> => ({
    name,
    class: project.classOf(type)?.name ?? '',
    saved: groups.has(group),
  });
  return {
    ...about(root),
    placed: placed
      .filter((each) => tables.holdsSaveable(each))
      .map((each) => ({
        id: each.id,
        parent: each.parent!.id,
        ...about(each),
        scene: each.instanceOf?.path,
      })),
  };
}
