import { describeError } from '../../../base/failures.ts';
import { Project } from '../../../engine/project.ts';
import type { Template } from '../../../engine/scene.ts';
import { catalogueOf, type ProjectCatalogue } from '../../model/catalogue.ts';
import { declaredMoves } from '../../patches/moves/declared-moves.ts';
import { SavedNode, Thawed } from '../../patches/thaw.ts';
import type { Context } from '../../playthrough/context.ts';
import { upgrade } from '../../playthrough/prepare.ts';
import type { Snapshot } from '../../snapshot/snapshot.ts';
import type { Fields } from '../../testing/worlds/world.ts';
import { mayBeExtra } from '../../values/extra-fields.ts';
import type { Plan } from '../../values/plan.ts';
import { SavedObject } from '../../values/stand-ins.ts';
import { checkAssets } from './check-assets.ts';
import { placeInMigration } from './check-shapes.ts';
import { GLOBALS } from './examples.ts';
import { checkMembers } from './members.ts';
import { type Problem, Problems } from './problem.ts';
import type { Release } from './release.ts';
import { fits, kindOf, sampleOf } from './samples.ts';
import { ASSETS } from './specimen.ts';

/** Finds what the saves of a release hold and this build has no place for. */
export class ReleaseCheck {
  /** What limits the check without failing it. */
  readonly notes: string[] = [];
  /** The specimens, as far as the migrations could run on them. */
  readonly upgraded: Snapshot[] = [];
  readonly #problems = new Problems();
  readonly #release: Release;
  readonly #context: Context;
  readonly #project: Project;
  readonly #catalogue: ProjectCatalogue;
  /** Whether the fields of the save in hand have their defaults, which must be of this build's kinds. */
  #hasDefaults = true;

  constructor(release: Release, specimens: readonly Snapshot[], context: Context) {
    this.#release = release;
    this.#context = context;
    this.#project = context.tree.project;
    this.#catalogue = catalogueOf(this.#project);
    this.#checkSettings();
    const failures: string[] = [];
    for (const specimen of specimens) {
      try {
        const migrations = Math.min(specimen.migrations, context.migrations.length);
        this.upgraded.push(upgrade(context, { ...specimen, migrations }));
      } catch (error) {
        failures.push(describeError(error));
        continue;
      }
      this.#hasDefaults = specimen === specimens[0];
      this.#checkSave(this.upgraded.at(-1)!);
    }
    this.#checkMigrations(failures);
    this.#checkNames(specimens);
    const members = checkMembers(release.classes, this.#project);
    for (const { name, message, remedy } of members.problems) this.#problems.add(name, message, remedy);
    this.notes.push(...members.notes);
  }

  get problems(): Problem[] {
    return this.#problems.list();
  }

  #checkSettings(): void {
    const { project, group, migrations } = this.#release;
    const now = this.#context;
    if (project !== this.#project.id) {
      const message = `The project's id was "${project}" and is now "${this.#project.id}", so players' saves are in another folder.`;
      this.#problems.add('project', message, 'Give the project its old id.');
    }
    if (group !== now.ledger.group)
      this.#problems.add(
        'group',
        `The save group was "${group}" and is now "${now.ledger.group}".`,
        'Give the manager its old group.',
      );
    if (migrations > now.migrations.length) {
      const message = `The release had ${migrations} migrations and this build has ${now.migrations.length}, so its saves count as too new.`;
      this.#problems.add('migrations', message, 'Put the migrations back. Only ever append to the list.');
    }
  }

  #checkSave({ records }: Snapshot): void {
    // With no scenes, omitted fields get the defaults that the save has.
    const save = new Thawed(records, catalogueOf(new Project('bare')), '/root', []);
    const lost = new Set<SavedNode | null>();
    for (const node of save.nodes.slice(1))
      if (lost.has(node.parent) || !this.#checkNode(node)) lost.add(node);
    for (const object of save.objects) if (object instanceof SavedObject) this.#checkRecord(object);
    const { [ASSETS]: assets, ...globals } = save.loose[0] as Fields;
    this.#checkGlobals(globals);
    for (const { name, message, remedy } of checkAssets(
      this.#release,
      (assets ?? new Map()) as Map<string, unknown>,
      this.#project,
    ))
      this.#problems.add(name, message, remedy);
  }

  /** A migration may rely on something that every real save has, and a made-up one lacks. */
  #checkMigrations([failure]: readonly string[]): void {
    if (failure === undefined) return;
    if (this.upgraded.length > 0)
      this.notes.push(
        `A migration failed on one of the made-up saves. Check that it handles null: ${failure}`,
      );
    else
      this.#problems.add(
        'migrations#threw',
        `No save that was made up from the release gets through this build, so nothing else could be checked. ${failure}`,
        'Let the migration pass over what a save lacks, or add --saves with a save of that release, whose values are then used.',
      );
  }

  /** Returns false if its whole branch has no place. */
  #checkNode(node: SavedNode): boolean {
    const project = this.#project;
    const { role, home, scene } = node.kind;
    const path = home || scene;
    let template: Template | undefined;
    if (path && !project.hasScene(path)) {
      const remedy = `If it was renamed, define it with { formerly: ['${path}'] }. If not, add a migration that removes the records with that scene.`;
      this.#problems.add(path, `The scene "${path}" is gone.`, remedy);
      return false;
    }
    if (path) template = home ? project.sceneAt(home).byId.get(node.placedId!) : project.sceneAt(scene).root;
    const [name, what] = home
      ? [`${home}#${node.placedId}`, `The placed node "${node.placedId}" of "${home}"`]
      : [scene, `The root of "${scene}"`];
    if (path && !template) {
      const remedy = `If it was renamed or moved, give it id: '${node.placedId}', or in another scene call registerMove(project, '${name}', …). If not, add a migration that removes the record with that placedId.`;
      this.#problems.add(name, `${what} is gone.`, remedy);
      return false;
    }
    if (role !== 'saved') return true;
    const { group } = this.#context.ledger;
    if (template && !template.groups.has(group) && group === this.#release.group)
      this.#problems.add(
        name,
        `${what} is no longer saveable.`,
        `Put it back in the group "${group}", or add a migration that removes its record.`,
      );
    // The scene has the say in a node's class.
    this.#checkRecord(node, template && this.#catalogue.planOf(template.type));
    return true;
  }

  #checkRecord(record: SavedObject, planOfScene?: Plan): void {
    const { type, props } = record;
    const own = this.#catalogue.planNamed(type);
    if (!own) {
      const remedy = `If it was renamed, register it with { formerly: ['${type}'] }. If not, add a migration that removes or retypes save.records('${type}').`;
      return this.#problems.add(type, `The class "${type}" is gone.`, remedy);
    }
    const plan = planOfScene ?? own;
    const { name } = plan.info;
    const wasNode = record instanceof SavedNode;
    if (wasNode !== own.engineCount > 0) {
      const message = `The class "${type}" ${wasNode ? 'is no longer' : 'has become'} a node.`;
      return this.#problems.add(type, message, 'Register it under a new name, and add a migration.');
    }

    for (const [key, value] of Object.entries(props)) {
      const slot = plan.slotOf.get(key);
      if (slot !== undefined) this.#checkKind(name, key, value, plan.spareValues[slot]);
      // A load sets these whatever the class declares.
      else if (!((plan.info.isHollow || record.extraKeys.includes(key)) && mayBeExtra(plan, key))) {
        const remedy = plan.choice.saved.has(key)
          ? `Save it again, or add a migration that deletes props.${key} of save.records('${type}').`
          : `If it was renamed, register ${name} with { renamed: { ${key}: 'newName' } }. If not, add a migration that deletes props.${key} of save.records('${type}').`;
        this.#problems.add(
          `${name}.${key}`,
          `The field ${name}.${key} is ${plan.choice.saved.has(key) ? 'no longer saved' : 'gone'}.`,
          remedy,
        );
      }
    }
  }

  #checkKind(owner: string, key: string, value: unknown, initial: unknown): void {
    const [kind, wanted] = [value, initial].map((each) => kindOf(sampleOf(this.#project, each))) as [
      string,
      string,
    ];
    if (!this.#hasDefaults || fits(this.#project, kind, wanted)) return;
    // The missing class is reported by itself.
    if (value instanceof SavedObject && !this.#project.classNamed(value.type)) return;
    this.#problems.add(
      `${owner}.${key}`,
      `${owner}.${key} changed its kind from ${kind} to ${wanted}.`,
      `Add a migration that converts ${placeInMigration(owner, key)}.`,
    );
  }

  #checkGlobals(globals: Fields): void {
    const { initialGlobals } = this.#context;
    for (const [key, value] of Object.entries(globals)) {
      if (Object.hasOwn(initialGlobals, key)) this.#checkKind(GLOBALS, key, value, initialGlobals[key]);
      else if (Object.hasOwn(this.#release.globals, key))
        this.#problems.add(
          `globals.${key}`,
          `The global "${key}" is gone.`,
          `Add a migration that moves or deletes save.globals.${key}.`,
        );
    }
  }

  /** The names that the made-up saves need not hold. */
  #checkNames(specimens: readonly Snapshot[]): void {
    const project = this.#project;
    const { codecs, formerly, classes, moves = [] } = this.#release;
    const { contents, formerNames } = project;
    const holds = (saves: readonly Snapshot[], codec: string): boolean =>
      saves.some(({ records }) => records.codecs.includes(codec));
    for (const name of codecs) {
      if (!this.#catalogue.codecs.byName.has(name) && (holds(this.upgraded, name) || !holds(specimens, name)))
        this.#problems.add(
          name,
          `The codec "${name}" is gone.`,
          'Register it under its old name, or add a migration that replaces its values.',
        );
    }
    const addOlder = (name: string, what: string, remedy: string): void =>
      this.#problems.add(name, `${what} is gone, and saves from before that release use it.`, remedy);
    for (const sort of ['class', 'scene'] as const) {
      for (const name of formerly[sort])
        if (!formerNames[sort].has(name) && !contents[sort].includes(name))
          addOlder(
            name,
            `The former ${sort} name "${name}"`,
            'Put it back in formerly. If a migration removes its records, allow this.',
          );
    }
    for (const [type, { renamed = {} }] of Object.entries(classes)) {
      const plan = this.#catalogue.planNamed(project.presentName('class', type));
      for (const [old, key] of Object.entries(renamed)) {
        const isStillThere = plan?.slotOf.has(plan.choice.renamed.get(key) ?? key);
        if (isStillThere && !plan!.choice.renamed.has(old) && !plan!.slotOf.has(old))
          addOlder(
            `${plan!.info.name}.${old}`,
            `The former field name ${plan!.info.name}.${old}`,
            'Put it back in renamed.',
          );
      }
    }
    for (const from of moves)
      if (!declaredMoves(project).includes(from))
        addOlder(from, `The move from "${from}"`, 'Put its registerMove back.');
  }
}
