import type { Project } from '../../engine/project.ts';
import type { Template } from '../../engine/scene.ts';
import { OWNER, PARENT, type RecordsIndex } from '../snapshot/records-index.ts';

/** The rows that go elsewhere than the save says, because a patch has changed their scene. */
export class PatchedPlaces {
  /** Placed nodes that stood where their scene put them, and that it now puts under another parent. */
  readonly rehomed: Set<number> = new Set();
  /** The names of the rescued rows. */
  readonly names: Map<number, string> = new Map();
  /** Nodes that had moved under a placed node that is now removed, such as the player, each with the nearest ancestor that stays. */
  readonly #rescued = new Map<number, number>();
  readonly #index: RecordsIndex;
  readonly #destroyed = new Map<number, Set<string>>();

  constructor(
    index: RecordsIndex,
    templates: readonly (Template | null)[],
    project: Project,
    isEdited: boolean,
  ) {
    this.#index = index;
    if (!index.kinds.some(({ home }) => home !== '')) return;
    /** For each row that goes: the nearest ancestor that stays. */
    const refuges = new Map<number, number>();
    for (let row = 1; row < index.rowCount; row++) {
      const template = templates[row];
      const parent = index.column(row, PARENT);
      const { home } = index.kindOf(row);
      const refuge = refuges.size > 0 ? refuges.get(parent) : undefined;
      if (!template && home !== '' && project.hasScene(home)) refuges.set(row, refuge ?? parent);
      else if (template?.parent && !isEdited && this.#isRehomed(row, template, templates[parent]))
        this.rehomed.add(row);
      else if (refuge === undefined) continue;
      else if (refuge >= 0 && index.origins[row] && index.origins[row]!.arrival !== 'spawned')
        this.#rescued.set(row, refuge);
      else refuges.set(row, refuge);
    }
    if (this.#rescued.size > 0) this.#nameRescued(templates);
  }

  parentOf(row: number): number {
    return (this.#rescued.size > 0 ? this.#rescued.get(row) : undefined) ?? this.#index.column(row, PARENT);
  }

  #isRehomed(row: number, template: Template, ofParent: Template | null | undefined): boolean {
    const index = this.#index;
    const owner = index.column(row, OWNER);
    const parent = index.column(row, PARENT);
    if (owner < 0 || owner > parent || index.origins[row]) return false;
    const hasMoved =
      parent === owner
        ? template.parent!.parent !== null
        : ofParent !== template.parent && index.column(parent, OWNER) === owner;
    if (!hasMoved) return false;
    // A node does not follow its scene into a branch that the player has destroyed.
    if (!this.#destroyed.has(owner)) this.#destroyed.set(owner, new Set(index.destroyed.get(owner)?.ids));
    for (let each = template.parent; each; each = each.parent)
      if (this.#destroyed.get(owner)!.has(each.id)) return false;
    return true;
  }

  /** Gives each rescued row a name that none of its new siblings has. */
  #nameRescued(templates: readonly (Template | null)[]): void {
    const nameOf = (row: number): string => this.#index.nameOf(row) || (templates[row]?.name ?? '');
    const stayers = [...templates.keys()].filter((row) => !this.#rescued.has(row));
    const taken = new Set(stayers.map((row) => `${this.parentOf(row)}/${nameOf(row)}`));
    // Namesakes go on from the last number that was given, as counting from 2 for each is quadratic.
    const nextNumbers = new Map<string, number>();
    for (const [row, parent] of this.#rescued) {
      const wanted = `${parent}/${nameOf(row)}`;
      let [suffix, number] = ['', nextNumbers.get(wanted) ?? 2];
      while (taken.has(wanted + suffix)) suffix = String(number++);
      nextNumbers.set(wanted, number);
      taken.add(wanted + suffix);
      this.names.set(row, nameOf(row) + suffix);
    }
  }
}
