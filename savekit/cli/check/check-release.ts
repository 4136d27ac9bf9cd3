import { describeError } from '../../../base/failures.ts';
import { Project } from '../../../engine/project.ts';
import type { Template } from '../../../engine/scene.ts';
import { catalogueOf, type ProjectCatalogue } from '../../model/catalogue.ts';
import type { Plan } from '../../values/plan.ts';
import { SavedObject } from '../../values/stand-ins.ts';
import { SavedNode, Thawed } from '../../patches/thaw.ts';
import type { Context } from '../../playthrough/context.ts';
import { upgrade } from '../../playthrough/prepare.ts';
import type { Snapshot } from '../../snapshot/snapshot.ts';
import type { Fields } from '../../testing/worlds/world.ts';
import { type Problem, Problems } from './problem.ts';
import type { Release } from './release.ts';
import { fits, kindOf, sampleOf } from './samples.ts';
import { OBJECTS } from './specimen.ts';

/** Finds what the saves of a release hold and this build has no place for. */
export class ReleaseCheck {
  /** What limits the check without failing it. */
  readonly notes: string[] = [];
  readonly #problems = new Problems();
  readonly #release: Release;
  readonly #context: Context;
  readonly #project: Project;
  readonly #catalogue: ProjectCatalogue;
  /** The source of the migrations that came after the release. */
  readonly #newCode: string;
  #migrationsRan = true;

  constructor(release: Release, specimen: Snapshot, context: Context) {
    this.#release = release;
    this.#context = context;
    this.#project = context.tree.project;
    this.#catalogue = catalogueOf(this.#project);
    this.#newCode = context.migrations.slice(release.migrations).join('\n');
    this.#checkSettings();
    // With no scenes, omitted fields get the defaults that the save has.
    const save = new Thawed(this.#upgrade(specimen).records, catalogueOf(new Project('bare')), '/root', []);
    const lost = new Set<SavedNode | null>();
    for (const node of save.nodes.slice(1))
      if (lost.has(node.parent) || !this.#checkNode(node)) lost.add(node);
    for (const object of save.objects) if (object instanceof SavedObject) this.#checkRecord(object);
    this.#checkGlobals(save.loose[0] as Fields);
    this.#checkNames();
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

  #upgrade(specimen: Snapshot): Snapshot {
    const { length } = this.#context.migrations;
    try {
      return upgrade(this.#context, { ...specimen, migrations: Math.min(specimen.migrations, length) });
    } catch (error) {
      // It may rely on something that every real save has.
      this.#migrationsRan = false;
      this.notes.push(
        `The migrations could not be tried on default values, so each counts as covering the names in its code. Archived saves test them. ${describeError(error)}`,
      );
      return upgrade(this.#context, { ...specimen, migrations: length });
    }
  }

  #mentions(word: string): boolean {
    return new RegExp(`(?<![\\w$])${word.replace(/[^\w\s]/g, '\\$&')}(?![\\w$/-])`).test(this.#newCode);
  }

  /** `word` is what a migration that covers it would have in its code. */
  #report(name: string, word: string, message: string, remedy: string): void {
    if (this.#migrationsRan || !this.#mentions(word)) this.#problems.add(name, message, remedy);
  }

  /** Returns false if its whole branch has no place. */
  #checkNode(node: SavedNode): boolean {
    const project = this.#project;
    const { role, home, scene } = node.kind;
    const path = home || scene;
    let template: Template | undefined;
    if (path && !project.hasScene(path)) {
      const remedy = `If it was renamed, define it with { formerly: ['${path}'] }. If not, add a migration that removes the records with that scene.`;
      this.#report(path, path, `The scene "${path}" is gone.`, remedy);
      return false;
    }
    if (path) template = home ? project.sceneAt(home).byId.get(node.placedId!) : project.sceneAt(scene).root;
    const [name, word, what] = home
      ? [`${home}#${node.placedId}`, node.placedId!, `The placed node "${node.placedId}" of "${home}"`]
      : [scene, scene, `The root of "${scene}"`];
    if (path && !template) {
      const remedy = `If it was renamed or moved, give it id: '${node.placedId}'. If not, add a migration that removes the record with that placedId.`;
      this.#report(name, word, `${what} is gone.`, remedy);
      return false;
    }
    if (role !== 'saved') return true;
    const { group } = this.#context.ledger;
    if (template && !template.groups.has(group) && group === this.#release.group)
      this.#report(
        name,
        word,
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
      return this.#report(type, type, `The class "${type}" is gone.`, remedy);
    }
    const plan = planOfScene ?? own;
    const { name } = plan.info;
    const wasNode = record instanceof SavedNode;
    if (wasNode !== own.engineCount > 0) {
      const message = `The class "${type}" ${wasNode ? 'is no longer' : 'has become'} a node.`;
      return this.#report(type, type, message, 'Register it under a new name, and add a migration.');
    }

    for (const [key, value] of Object.entries(props)) {
      const slot = plan.slotOf.get(key);
      if (slot !== undefined) this.#checkKind(name, key, value, plan.spareValues[slot]);
      else {
        const remedy = plan.choice.saved.has(key)
          ? `Save it again, or add a migration that deletes props.${key} of save.records('${type}').`
          : `If it was renamed, register ${name} with { renamed: { ${key}: 'newName' } }. If not, add a migration that deletes props.${key} of save.records('${type}').`;
        this.#report(
          `${name}.${key}`,
          key,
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
    if (fits(this.#project, kind, wanted)) return;
    // The missing class is reported by itself.
    if (value instanceof SavedObject && !this.#project.classNamed(value.type)) return;
    const place = owner === 'globals' ? `save.globals.${key}` : `props.${key} of save.records('${owner}')`;
    this.#report(
      `${owner}.${key}`,
      key,
      `${owner}.${key} changed its kind from ${kind} to ${wanted}.`,
      `Add a migration that converts ${place}.`,
    );
  }

  #checkGlobals(globals: Fields): void {
    const { initialGlobals } = this.#context;
    for (const [key, value] of Object.entries(globals)) {
      if (Object.hasOwn(initialGlobals, key)) this.#checkKind('globals', key, value, initialGlobals[key]);
      else if (key !== OBJECTS && Object.hasOwn(this.#release.globals, key))
        this.#report(
          `globals.${key}`,
          key,
          `The global "${key}" is gone.`,
          `Add a migration that moves or deletes save.globals.${key}.`,
        );
    }
  }

  /** A sample cannot show where these occur, so a migration covers one by naming it. */
  #checkNames(): void {
    const project = this.#project;
    const { assets, codecs, formerly, classes } = this.#release;
    const { contents, formerNames } = project;
    const add = (name: string, word: string, message: string, remedy: string): void => {
      if (!this.#mentions(word)) this.#problems.add(name, message, remedy);
    };
    for (const path of assets) {
      if (project.assetAt(path) || formerNames.asset.has(path)) continue;
      add(
        path,
        path,
        `The asset "${path}" is gone.`,
        `If it was renamed, define it with { formerly: ['${path}'] }. If not, add a migration that replaces it.`,
      );
    }
    for (const name of codecs) {
      if (!this.#catalogue.codecs.byName.has(name))
        add(
          name,
          name,
          `The codec "${name}" is gone.`,
          'Register it under its old name, or add a migration that replaces its values.',
        );
    }
    const stillOlder = 'and saves from before that release use it.';
    for (const sort of ['class', 'scene', 'asset'] as const) {
      for (const name of formerly[sort]) {
        if (!formerNames[sort].has(name) && !contents[sort].includes(name))
          add(
            name,
            name,
            `The former ${sort} name "${name}" is gone, ${stillOlder}`,
            'Put it back in formerly.',
          );
      }
    }
    for (const [type, { renamed = {} }] of Object.entries(classes)) {
      const plan = this.#catalogue.planNamed(project.presentName('class', type));
      for (const old of Object.keys(renamed)) {
        if (plan && !plan.choice.renamed.has(old) && !plan.slotOf.has(old))
          add(
            `${plan.info.name}.${old}`,
            old,
            `The former field name ${plan.info.name}.${old} is gone, ${stillOlder}`,
            'Put it back in renamed.',
          );
      }
    }
  }
}
