import { checkGame } from './check.ts';
import type { Game, Step } from './game.ts';
import type { Fault } from './oracle/fault.ts';

/** Simpler values to put in place of one, the boldest first. Undefined takes it out. */
function* simplerThan(value: any, key?: string): Generator {
  if (key === 'do' || value === undefined) return;
  if (key !== undefined && key !== 'name') yield undefined;
  if (typeof value === 'number') {
    const step = value > 1000 ? [] : [value - Math.sign(value)];
    for (const smaller of new Set([0, Math.trunc(value / 2), ...step])) if (smaller !== value) yield smaller;
  } else if (Array.isArray(value)) {
    for (let size = Math.ceil(value.length / 2); size > 0; size >>= 1)
      for (let at = value.length - size; at >= 0; at -= size) yield value.toSpliced(at, size);
    for (const [at, item] of value.entries()) {
      for (const inner of [item.steps, item.during, item.after])
        if (inner) yield value.toSpliced(at, 1, ...inner);
      if (item.during?.length)
        yield value.toSpliced(at, 1, item.during[0], { ...item, during: item.during.slice(1) });
      for (const simpler of simplerThan(item)) yield value.with(at, simpler);
    }
  } else if (typeof value === 'object') {
    for (const [name, inner] of Object.entries(value)) {
      // A placed node needs its name, and a step does not.
      for (const simpler of simplerThan(inner, name === 'name' && value.do ? '' : name)) {
        const copy = { ...value, [name]: simpler };
        if (simpler === undefined) delete copy[name];
        yield copy;
      }
    }
  }
}

/** The game with paths in place of positions, which would shift as other nodes are taken out. */
async function withPaths(game: Game): Promise<Game> {
  const copy = structuredClone(game);
  const paths: [step: Step, option: string, path: string][] = [];
  await checkGame(copy, {
    onFind(step, option, [node]) {
      if (typeof step[option] === 'number' && node) paths.push([step, option, node.getPath()]);
    },
  });
  for (const [step, option, path] of paths.reverse()) step[option] = path;
  return copy;
}

/** A game that breaks the same rule, and from which nothing more can be taken. */
export async function shrink(game: Game, fault: Fault): Promise<{ game: Game; fault: Fault }> {
  async function adopt(candidate: Game): Promise<boolean> {
    const verdict = await checkGame(candidate);
    if (verdict.fault?.check !== fault.check) return false;
    [game, fault] = [candidate, verdict.fault];
    return true;
  }

  for (let before = ''; before !== JSON.stringify(game);) {
    before = JSON.stringify(game);
    const pinned = await withPaths(game);
    if (JSON.stringify(pinned) !== before) await adopt(pinned);
    // After a success the candidates before it would mostly fail again, so the pass goes on from there.
    for (let tried = 0, hasMore = true; hasMore;) {
      let index = 0;
      hasMore = false;
      for (const candidate of simplerThan(game)) {
        if (index++ < tried) continue;
        if ((hasMore = await adopt(candidate as Game))) break;
        tried++;
      }
    }
  }
  return { game, fault };
}
