import type { Contender, Stage } from '../contenders/contender.ts';
import { type ContenderName, loadContender } from '../contenders/index.ts';
import { makeWorkload, type WorkloadName } from '../workloads/index.ts';
import type { Workload } from '../workloads/workload.ts';
import { longestBlock } from './longest-block.ts';
import { play } from './play.ts';
import { populate } from './populate.ts';
import { difference, fingerprint, portray } from './portrait.ts';

/** The operations that are timed over and over in one process. */
export const REPEATED = ['save', 'in-place', 'cold', 'block'] as const;
export type Repeated = (typeof REPEATED)[number];

export interface Entry {
  contender: ContenderName;
  workload: WorkloadName;
  size: number;
  slotFolder: string | undefined;
}

/** One contender with one world. It runs in a process or page of its own, and knows neither. */
export class Trial {
  #contender!: Contender;
  #workload!: Workload;
  #live: Stage | undefined;
  #lastSave: Uint8Array | undefined;
  #turn = 0;

  async open({ contender, workload, size, slotFolder }: Entry): Promise<void> {
    this.#workload = makeWorkload(workload, size);
    this.#contender = await loadContender(contender, this.#workload, slotFolder);
  }

  /** Throws unless every kind of load restores the world exactly. Resolves to that world's fingerprint. */
  async check(withSlots: boolean): Promise<number> {
    const contender = this.#contender;
    const workload = this.#workload;
    // Reading a node can change how it is stored, so the expected world is a twin, and neither is timed.
    const twin = populate(contender, workload);
    play(twin, workload, -1);
    const expected = portray(twin);
    const expectRestored = (stage: Stage, load: string) => {
      const problem = difference(expected, portray(stage), contender.storesMatrices ?? false);
      if (problem) throw new Error(`${load} did not restore the world: ${problem}.`);
    };

    const stage = populate(contender, workload);
    // If this save leaves a stale cache behind, the next one shows it.
    stage.save();
    play(stage, workload, -1);
    const bytes = stage.save();
    if (withSlots && stage.saveGame) {
      await stage.saveGame();
      const fromSlot = contender.newStage();
      await fromSlot.loadGame!();
      expectRestored(fromSlot, 'A load of the compressed slot');
    }
    if (!contender.onlyLoadsCold) {
      play(stage, workload, -2);
      stage.load(bytes);
      expectRestored(stage, 'A load in place');
    }
    const cold = contender.newStage();
    cold.load(bytes);
    expectRestored(cold, 'A cold load');
    return fingerprint(expected);
  }

  rawSize(): number {
    return this.#save().length;
  }

  /** savekit's is that of its own compressed slot; a peer's is gzip's at the default level. */
  async compressedSize(): Promise<number> {
    const stage = this.#stage();
    if (stage.saveGame) return stage.saveGame();
    const raw = new Blob([this.#save() as Uint8Array<ArrayBuffer>]).stream();
    return (await new Response(raw.pipeThrough(new CompressionStream('gzip'))).arrayBuffer()).byteLength;
  }

  /** In milliseconds, or null if the contender has no such operation. */
  async time(operation: Repeated, collectFirst = true): Promise<number | null> {
    const measure = this.#prepare(operation);
    if (!measure) return null;
    // An operation pays for its own garbage, but not for that of the ones before it.
    if (collectFirst) globalThis.gc!();
    return measure();
  }

  #prepare(operation: Repeated): (() => number | Promise<number>) | undefined {
    const stage = this.#stage();
    if (operation === 'block' && !stage.saveGame) return undefined;
    if (operation === 'in-place' && this.#contender.onlyLoadsCold) return undefined;
    if (operation === 'save' || operation === 'block') {
      this.#play();
      if (operation === 'block') return () => longestBlock(() => stage.saveGame!());
      return () => timed(() => this.#save());
    }
    const bytes = this.#lastSave ?? this.#save();
    if (operation === 'in-place') this.#play();
    const into = operation === 'cold' ? this.#contender.newStage() : stage;
    return () => timed(() => into.load(bytes));
  }

  #stage(): Stage {
    return (this.#live ??= populate(this.#contender, this.#workload));
  }

  #save(): Uint8Array {
    return (this.#lastSave = this.#stage().save());
  }

  #play(): void {
    play(this.#stage(), this.#workload, ++this.#turn);
  }
}

function timed(action: () => unknown): number {
  const start = performance.now();
  action();
  return performance.now() - start;
}
