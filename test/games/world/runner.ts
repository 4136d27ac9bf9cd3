import { stateOf } from '../../../engine/node.ts';
import { asStartUpOf } from '../../../engine/start-up.ts';
import { TreeWatch } from '../../../savekit/playthrough/tree-watch.ts';
import { everyStep, type Game, type Hook, type Phase, scriptsOf, type Step } from '../game.ts';
import { Fault, Runaway } from '../oracle/fault.ts';
import { STEPS } from '../steps/index.ts';
import type { Scope } from '../steps/kind.ts';
import { labelOf } from './nodes.ts';
import type { World } from './world.ts';

/** How many scripts and spawns one action may cause, beyond its largest crowd. */
const FUEL = 3000;
const MAX_DEPTH = 40;
/** These run only in a game that saves or loads. */
const SAVE_HOOKS: readonly Phase[] = ['beforeSave', 'afterSave', 'afterLoad'];

/** A name such as `Wolf ready #2` for each step of a game. */
export function nameSteps(game: Game): Map<Step, string> {
  const names = new Map<Step, string>();
  for (const [script, steps] of scriptsOf(game))
    everyStep(steps).forEach((step, index) => names.set(step, `${script.replace('.', ' ')} #${index}`));
  return names;
}

/** A save that is asked for within another, or within the capture of a level that leaves, is refused. */
function isCapturing({ tree }: World): boolean {
  return TreeWatch.of(stateOf(tree.root).tree!).activities.stack.some(({ kind }) => kind === 'save');
}

/** Runs the scripts of one process, and lets the oracle look in between them. */
export class Runner {
  /** How many scripts have run. */
  scripts = 0;
  /** How often the game could have told that it was being saved or loaded. */
  tellings = 0;
  /** The phases whose scripts are switched off. */
  muted: readonly Phase[] = [];
  /** The hook that throws. */
  throwsIn: string | null = null;
  /** A call for such a hook, if it runs while this step does the last thing that it does. */
  trap: { step: Step; hook: Hook; call: () => void } | null = null;
  readonly #names: ReadonlyMap<Step, string>;
  readonly #log: ((line: string) => void) | undefined;
  readonly #running: Phase[] = [];
  readonly #watchers = new Map<Hook, () => void>();
  readonly #fullFuel: number;
  #fuel: number;
  #isFinishing = false;
  #stop: Error | undefined;

  constructor(names: ReadonlyMap<Step, string>, log: ((line: string) => void) | undefined) {
    this.#names = names;
    this.#log = log;
    this.#fuel = this.#fullFuel = FUEL + 3 * Math.max(0, ...[...names.keys()].map((step) => step.count ?? 0));
  }

  /** Whether a script of one of these phases is running, also further up the stack. */
  isIn(phases: readonly Phase[]): boolean {
    return this.#running.some((phase) => phases.includes(phase));
  }

  nameOf(step: Step): string {
    return this.#names.get(step) ?? step.do;
  }

  say(line: string): void {
    this.#log?.('  '.repeat(this.#running.length) + line);
  }

  run(script: readonly Step[] | undefined, scope: Scope): void {
    if (!script?.length || this.muted.includes(scope.phase) || !this.spend()) return;
    this.scripts++;
    if (SAVE_HOOKS.includes(scope.phase)) this.tellings++;
    scope.world.returns?.noteScript(scope);
    this.within(scope.phase, () => {
      for (const step of script) {
        if (!STEPS[step.do]?.phases.includes(scope.phase) || scope.self.isFreed()) continue;
        if (this.#log) this.say(`${this.nameOf(step)}, ${step.do}, as ${labelOf(scope.self)}`);
        STEPS[step.do].run(scope, step);
      }
    });
  }

  /** Runs game code that is not a script. */
  within(phase: Phase, work: () => void): void {
    this.#running.push(phase);
    try {
      work();
    } finally {
      this.#running.pop();
    }
  }

  runHook(script: readonly Step[], scope: Scope & { phase: Hook }): void {
    this.reach(scope.phase);
    this.run(script, scope);
    // The library waits for start-up code to end, but cannot know of any other script that is half done.
    const isWhole = this.#running.every(
      (phase, depth) => depth === 0 || phase === 'enter' || phase === 'ready',
    );
    if (this.trap?.hook === scope.phase && this.#isFinishing && isWhole && !isCapturing(scope.world))
      this.trap.call();
    this.throwIfDue(scope.phase);
  }

  /** Runs the last thing that a step does. A save from a hook within it then misses nothing of the step. */
  finishWith<T>(step: Step | false, work: () => T): T {
    if (step !== this.trap?.step) return work();
    this.#isFinishing = true;
    try {
      return work();
    } finally {
      this.#isFinishing = false;
    }
  }

  throwIfDue(hook: string): void {
    // A throw into another script would cut that short, and no load can make up for it.
    if (this.throwsIn === hook && this.#running.every((phase) => phase === 'play'))
      throw new Error(`${hook} throws on purpose`);
  }

  /** Calls `look` once: before the first script of `hook` that `work` runs, or else after `work`. */
  watch<T>(hook: Hook, look: () => void, work: () => T): T {
    this.lookBefore(hook, look);
    const result = work();
    this.reach(hook);
    return result;
  }

  lookBefore(hook: Hook, look: () => void): void {
    this.#watchers.set(hook, look);
  }

  reach(hook: Hook): void {
    const look = this.#watchers.get(hook);
    this.#watchers.delete(hook);
    // It may come within start-up code, but is none.
    if (look) asStartUpOf(null, look);
  }

  refuel(): void {
    this.#fuel = this.#fullFuel;
  }

  /** False once the scripts have set each other off for too long. */
  spend(): boolean {
    if (--this.#fuel < 0 || this.#running.length > MAX_DEPTH) this.#stop ??= new Runaway();
    return !this.#stop;
  }

  /** Notes a fault for `assertSound`, as the library would catch a throw from here. */
  fail(check: string, field: string, details: string): void {
    this.#stop ??= new Fault(check, field, details);
  }

  /** Throws the fault that has been noted, or that the game has run away. */
  assertSound(): void {
    if (this.#stop) throw this.#stop;
  }

  /** Switches all scripts off, as their deferred calls could run in another tree's flush. Gives what was noted. */
  stop(): Error | undefined {
    const noted = this.#stop;
    this.#stop ??= new Runaway();
    return noted;
  }
}
