import { CallQueue, strayCalls } from '../../engine/call-queue.ts';
import { FREED, type NodeState } from '../../engine/node-state.ts';
import { startUp } from '../../engine/start-up.ts';
import type { RunningRestore } from '../model/ledger.ts';
import { Absentees } from './absentees.ts';
import { Directory } from './directory.ts';
import type { Restoration } from './restoration.ts';
import type { Takeover } from './takeover.ts';
import { Traffic } from './traffic.ts';

/**
 * Takes restorations through the phases of a load together. `attach` brings their nodes into the tree,
 * and calls what it is given after each part of them. Whatever start-up code does then, the records
 * have the last word.
 */
export function runWithLastWord(
  all: readonly Restoration[],
  attach: (finishStartUp: () => void) => void,
): void {
  const { cast, failures } = all[0]!;
  const { ledger } = cast;
  const { core, running: outer } = ledger;
  const { calls, beforeArrival, beforeDeparture, findAbsent } = core;
  const starter = startUp.running;
  const directory = new Directory(all);
  const absentees = new Absentees(directory);
  const traffic = new Traffic(directory);
  /** Those that have found no record yet, with the names that they asked for. */
  const newcomers = new Map<NodeState, string>();
  const offer = (meets: (takeover: Takeover, state: NodeState, name: string) => boolean): void => {
    for (const [state, name] of newcomers) {
      const isSettled =
        state.flags & FREED ||
        directory.hasRow(state) ||
        directory.hostsOf(state, state.parent).some((each) => meets(each.takeover, state, name));
      if (isSettled) newcomers.delete(state);
    }
  };
  const finishStartUp = (): void => {
    for (core.flush(failures); newcomers.size > 0; core.flush(failures)) {
      offer((takeover, state, name) => takeover.meetByName(state, name));
      offer((takeover, state) => takeover.meetBySpawner(state));
      newcomers.clear();
    }
  };
  // Only the calls that the load's own start-up code defers run within it.
  core.calls = new CallQueue(strayCalls);
  startUp.running = null;
  const running: RunningRestore = (ledger.running = {
    isUndoing: outer?.isUndoing || directory.main.cast.isWorld,
    covers: (state) => directory.main.announces(state) || outer?.covers(state) === true,
    takeBorn: (birth, parent, mayHaveMoved) =>
      directory.ownerOf(parent).takeBorn(birth, parent) ??
      (mayHaveMoved ? directory.ownerOf(parent).takeBorn(birth, null) : undefined) ??
      outer?.takeBorn(birth, parent, mayHaveMoved),
  });
  try {
    const { gameCalls } = core;
    for (const each of all) each.prepare();
    const callsBeforeStartUp = core.gameCalls;
    core.beforeArrival = (child, parent, name, isFirst) => {
      if (!traffic.noteArrival(child, parent, isFirst)) return;
      if (!directory.hostsOf(child, parent).some((each) => each.takeover.meet(child, parent)))
        newcomers.set(child, name);
    };
    core.beforeDeparture = (child) => traffic.noteDeparture(child);
    core.findAbsent = (parent, name) => absentees.find(parent, name);
    attach(finishStartUp);
    absentees.free(failures);
    core.beforeArrival = core.beforeDeparture = core.findAbsent = null;
    if (core.gameCalls !== gameCalls) {
      directory.main.dismiss(all.flatMap((each) => each.takeover.takeDoubles()));
      // One may have to fetch a node from another's branch, before that one frees it.
      for (const each of all) each.putBack();
      for (const each of all) each.tidy(traffic.guests);
    }
    running.isUndoing = outer?.isUndoing ?? false;
    for (const each of all) each.finishValues(core.gameCalls !== callsBeforeStartUp);
    for (const each of all) each.filler.dicts.loadAll();
  } finally {
    core.beforeArrival = beforeArrival;
    core.beforeDeparture = beforeDeparture;
    core.findAbsent = findAbsent;
    calls.takeOver(core.calls);
    core.calls = calls;
    startUp.running = starter;
    ledger.running = outer;
  }
}
