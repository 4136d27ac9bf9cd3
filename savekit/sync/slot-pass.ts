import { audienceOf } from '../slots/changes.ts';
import type { Decision, Deed } from '../slots/decisions.ts';
import { includes, relate } from '../slots/lineage.ts';
import type { SaveInfo } from '../slots/save-info.ts';
import { idOf, type Segments } from '../slots/slot-name.ts';
import type { Lineage } from '../snapshot/header.ts';
import { ignore } from '../storage/storage-errors.ts';
import { isOrGoesOnFrom } from './descent.ts';
import type { Fates } from './fates.ts';
import type { Notes } from './notes.ts';
import type { Good, Held, RemoteSide, Side } from './side.ts';
import type { SideName } from './sync-types.ts';
import { otherThan, type Pair, SIDES, verdictOn } from './verdict.ts';

/** The two saves of a fork. */
export interface Split {
  readonly name: Segments;
  readonly held: Record<SideName, Held>;
  readonly info: Record<SideName, SaveInfo>;
}

export interface Choice {
  readonly shown: Split;
  readonly side: SideName;
}

/** What a pass gives the work on each slot. */
export interface SlotContext {
  readonly sides: { readonly local: Side; readonly remote: RemoteSide };
  readonly notes: Notes;
  readonly fates: Fates;
  wants(name: Segments): boolean;
  /** Writes a decision down on both sides. */
  decide(deed: Deed): Promise<void>;
  /** Changes local slots in their turn, unless the player has made a decision about the first since the pass began. */
  changeLocal<T>(names: readonly Segments[], change: (keep: number | undefined) => Promise<T>): Promise<T>;
  noteReceived(name: Segments): void;
}

/** Whether a save is no more than an earlier state of the one that takes its place. */
function isEarlier(old: Held | undefined, later: Lineage): old is Good {
  if (!old || old.error || old.isEdited) return false;
  return old.lineage.playthrough === later.playthrough && relate(later, old.lineage) === 'descendant';
}

const withoutBytes = <T extends Held>(held: T): T => ({ ...held, bytes: undefined });

/** One slot in one pass. */
export class SlotPass {
  readonly name: Segments;
  readonly #context: SlotContext;
  readonly #listed: Pair<string>;
  readonly #pair: Pair = {};

  constructor(name: Segments, listed: Pair<string>, context: SlotContext) {
    this.name = name;
    this.#listed = listed;
    this.#context = context;
  }

  /**
   * The deeds that protect a local save from a known delete. A delete takes only a save that a sync has met in this
   * slot. Any other has been put there by hand, perhaps out of the bin, and the player wants it.
   */
  async defences(sent: ReadonlySet<string>): Promise<Deed[]> {
    const { name } = this;
    const { fates, notes, sides } = this.#context;
    const isPutBack = (held: Held | undefined): held is Good => {
      const removal = held && !held.error && fates.removalOf(name, held);
      // A delete that was made here has already emptied the slot once.
      return !!removal && (!notes.get('saves', name) || !sent.has(removal.decision.id));
    };
    if (!fates.concerns(name) || !isPutBack(await this.#look('local').catch(ignore))) return [];
    // The list is older than the log, and may show the very save that was then deleted.
    const held = await sides.local.look(name, '', undefined);
    return isPutBack(held) ? [{ name, came: held.lineage }] : [];
  }

  /** Brings the two sides in step, or gives their fork. `known` is the fork as an earlier pass found it. */
  async settle(known: Split | undefined, choice: Choice | undefined): Promise<Split | undefined> {
    const { name } = this;
    const pair = this.#pair;
    try {
      // The local side comes last, so that it is as fresh as it can be.
      for (const side of ['remote', 'local'] as const) pair[side] = await this.#look(side);
      await this.#remove(false);
      const verdict = verdictOn(name, pair, this.#context.fates);
      if (typeof verdict === 'object') throw pair[verdict.unreadable]!.error;
      if (verdict === 'in-step') this.#markShared();
      else if (verdict !== 'fork') await this.#copy(verdict);
      else if (choice && this.#isAsShown(choice)) await this.#choose(choice.side);
      else return await this.#split(known);
      return undefined;
    } finally {
      this.#note();
    }
  }

  /** After all slots are settled, so that a renamed save leaves its old name only once it has the new one. */
  async finishRename(): Promise<void> {
    try {
      await this.#remove(true);
      await this.#shareStranded();
    } finally {
      this.#note();
    }
  }

  /** The device that renamed a save may be gone before it has sent it. Until the new name has it, all get it under the old one. */
  async #shareStranded(): Promise<void> {
    const [side, second] = SIDES.filter((each) => this.#pair[each]);
    const held = side && !second ? this.#pair[side]! : undefined;
    const decision = held && !held.error && this.#context.fates.removalOf(this.name, held)?.decision;
    if (decision && !this.#follow(otherThan(side!), decision)) await this.#copy(side!);
  }

  #look(side: SideName): Promise<Held | undefined> {
    const { sides, notes } = this.#context;
    return sides[side].look(this.name, this.#listed[side], notes.get('saves', this.name)?.[side]);
  }

  async #remove(isRename: boolean): Promise<void> {
    const { name } = this;
    const { fates, sides } = this.#context;
    for (const side of SIDES) {
      const held = this.#pair[side];
      if (!held || held.error) continue;
      const removal = fates.removalOf(name, held);
      if (!removal || !!removal.decision.movedTo !== isRename) continue;
      const end = this.#follow(side, removal.decision);
      if (!end) continue;
      await this.#change(
        side,
        () => sides[side].remove(name, held, removal.keeps || !!end.keeps, end.name),
        end.name,
      );
      this.#pair[side] = undefined;
    }
  }

  /** Where a save's renames have led on one side. Undefined while it has yet to arrive there. */
  #follow(side: SideName, { gone, movedTo }: Decision): { name?: Segments; keeps?: true } | undefined {
    const context = this.#context;
    const { fates, notes } = context;
    const met = new Set<string>();
    let lineage = gone!;
    for (let name = movedTo; name;) {
      if (!context.wants(name)) return { keeps: true };
      if (met.has(idOf(name))) return undefined;
      met.add(idOf(name));
      const end = fates.endOf(name, { lineage });
      if (end?.came) return { keeps: true };
      if (!end) {
        const there = notes.get('saves', name)?.[side]?.lineage;
        return there && (includes(there, lineage) || relate(there, lineage) === 'unknown')
          ? { name }
          : undefined;
      }
      lineage = end.gone!;
      name = end.movedTo;
    }
    return {};
  }

  async #copy(from: SideName): Promise<void> {
    const { name } = this;
    const { sides } = this.#context;
    const pair = this.#pair;
    const to = otherThan(from);
    const save = pair[from] as Good;
    const bytes = await sides[from].bytesOf(name, save);
    const old = pair[to];
    // What this device has forced a save over is worth keeping on the other side too.
    const keepsOld =
      !isEarlier(old, save.lineage) || (to === 'remote' && (await sides.local.hasKept(name, old.lineage)));
    pair[to] = await this.#change(to, (keep) => sides[to].put(name, save, bytes, { old, keepsOld, keep }));
    this.#markShared();
  }

  /** The game may have saved on while the player was choosing. Only the other device's play must have been seen. */
  #isAsShown({ shown, side: chosen }: Choice): boolean {
    return SIDES.every((side) => {
      const [now, then] = [this.#pair[side]!, shown.held[side]];
      if (now.revision === then.revision) return true;
      return (
        (side === 'local' || side === chosen) &&
        !now.error &&
        !then.error &&
        isOrGoesOnFrom(now.lineage, then)
      );
    });
  }

  async #choose(side: SideName): Promise<void> {
    const { name } = this;
    const context = this.#context;
    const { local, remote } = context.sides;
    const [winner, loser] = [this.#pair[side]!, this.#pair[otherThan(side)]!];
    if (winner.error) throw winner.error;
    if (side === 'local' && !loser.error) {
      const bytes = await remote.bytesOf(name, loser);
      await context.changeLocal([name], async () => {
        await local.shelf.keep(name, bytes, 'fork');
        audienceOf(local.shelf.storage).tell(name);
      });
    }
    await context.decide({ name, came: winner.lineage, gone: loser.error ? undefined : loser.lineage });
    await this.#copy(side);
  }

  async #split(known: Split | undefined): Promise<Split> {
    const { name } = this;
    const pair = this.#pair as Record<SideName, Held>;
    const isKnown = (side: SideName): boolean => known?.held[side].revision === pair[side].revision;
    if (SIDES.every(isKnown)) return known!;
    const infoOf = async (side: SideName): Promise<SaveInfo> =>
      isKnown(side) ? known!.info[side] : this.#context.sides[side].infoOf(name, pair[side]);
    return {
      name,
      held: { local: withoutBytes(pair.local), remote: withoutBytes(pair.remote) },
      info: { local: await infoOf('local'), remote: await infoOf('remote') },
    };
  }

  #change<T>(side: SideName, change: (keep?: number) => Promise<T>, alsoIn?: Segments): Promise<T> {
    const { name } = this;
    const context = this.#context;
    if (side === 'remote') return change();
    return context.changeLocal(alsoIn ? [name, alsoIn] : [name], async (keep) => {
      const result = await change(keep);
      context.noteReceived(name);
      return result;
    });
  }

  #markShared(): void {
    const pair = this.#pair as Pair<Good>;
    if (pair.local && pair.remote) for (const side of SIDES) pair[side] = { ...pair[side]!, isShared: true };
  }

  #note(): void {
    const { notes } = this.#context;
    const note = { ...notes.get('saves', this.name) };
    const pair = this.#pair;
    for (const side of SIDES.filter((each) => each in pair)) {
      const held = (pair[side] &&= withoutBytes(pair[side]));
      if (!held?.error) note[side] = held;
    }
    const isGone = SIDES.every((side) => side in pair && !pair[side]);
    notes.set('saves', this.name, isGone ? undefined : note);
  }
}
