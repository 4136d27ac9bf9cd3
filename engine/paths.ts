import type { NodeState } from './node-state.ts';

function lineage(state: NodeState | null): NodeState[] {
  const line: NodeState[] = [];
  for (; state; state = state.parent) line.push(state);
  return line.reverse();
}

/** The absolute path inside a tree. Outside one, the path from the top of the detached branch. */
export function pathOf(state: NodeState): string {
  const names = lineage(state).map((step) => step.name || step.type.name);
  return (state.tree ? '/' : '') + names.join('/');
}

/** The same for many nodes in tree order. Sharing the beginnings keeps a deep branch linear. */
export function pathsOf(states: readonly NodeState[]): string[] {
  const known = new Map<NodeState | null, string>();
  return states.map((state) => {
    const lacking: NodeState[] = [];
    let above = state;
    for (; above.parent && !known.has(above); above = above.parent) lacking.push(above);
    let path = known.get(above) ?? pathOf(above);
    for (const step of lacking.reverse()) known.set(step, (path += `/${step.name}`));
    return path;
  });
}

/** The error for a call that Godot would log and ignore. */
export function misuse(state: NodeState, problem: string): Error {
  return new Error(`${pathOf(state)}: ${problem}`);
}

export function relativePath(from: NodeState, to: NodeState): string {
  const up = lineage(from);
  const down = lineage(to);
  if (up[0] !== down[0]) throw misuse(from, `no path leads to ${pathOf(to)}, as they share no ancestor.`);
  let shared = 0;
  while (shared < up.length && up[shared] === down[shared]) shared++;
  const steps = [...up.slice(shared).map(() => '..'), ...down.slice(shared).map((step) => step.name)];
  return steps.join('/') || '.';
}

/** `findAbsent` is asked for each child that is not there, and `parentOf` for each step up. */
export function followPath(
  from: NodeState,
  path: string,
  findAbsent?: (parent: NodeState, name: string) => NodeState | undefined,
  parentOf?: (state: NodeState) => NodeState | null,
): NodeState | null {
  const steps = path.split('/').filter((step) => step !== '');
  if (steps.length === 0) return null;
  let current: NodeState | null | undefined = from;
  if (path.startsWith('/')) {
    if (!from.tree) throw misuse(from, `the absolute path "${path}" works only inside the tree.`);
    current = from.tree.root;
    if (steps.shift() !== current.name) return null;
  }
  for (const step of steps) {
    if (step === '..') current = parentOf ? parentOf(current) : current.parent;
    else if (step !== '.') current = current.family?.find(step) ?? findAbsent?.(current, step);
    if (!current) return null;
  }
  return current;
}
