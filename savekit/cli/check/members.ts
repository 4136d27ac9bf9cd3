import type { Project } from '../../../engine/project.ts';
import { catalogueOf } from '../../model/catalogue.ts';
import { signalFieldsOf } from '../../model/signals.ts';
import type { Plan } from '../../values/plan.ts';
import type { Problem } from './problem.ts';

/** What a save can name of a class besides its fields, less what it inherits from a registered base. */
export interface Members {
  /** Those that the game is seen to use as values: in a callable, a tween or a field. */
  readonly namedMethods?: string[] | undefined;
  readonly otherMethods?: string[] | undefined;
  readonly signals?: string[] | undefined;
}

/** A word in quotes, or a member that is not called. */
const NAMING = /["'`]([\w$]+)["'`]|\.([\w$]+)(?![\w$]|\s*\()/g;

/** `seen` has the texts of the game's saves. */
export function namesInUse(project: Project, seen: Iterable<string>): Set<string> {
  const sources = project.contents.class.map((name) => String(project.classNamed(name)!.type));
  const words = sources.flatMap((source) =>
    Array.from(source.matchAll(NAMING), (match) => match[1] ?? match[2]!),
  );
  return new Set([...words, ...Array.from(seen, (text) => text.slice(text.lastIndexOf('.') + 1))]);
}

export function membersOf(plan: Plan, inUse: ReadonlySet<string>): Members {
  const base = plan.catalogue.planNamed(plan.choice.bases[0] ?? '');
  const methods = [...plan.methods.names.keys()].filter((name) => !base?.methods.names.has(name));
  const isNamed = (name: string): boolean => inUse.has(name) || plan.methods.names.get(name)!;
  const listed = (names: string[]): string[] | undefined => (names.length > 0 ? names.sort() : undefined);
  return {
    namedMethods: listed(methods.filter(isNamed)),
    otherMethods: listed(methods.filter((name) => !isNamed(name))),
    signals: listed(signalFieldsOf(plan).filter((name) => !base || !signalFieldsOf(base).includes(name))),
  };
}

/** A signal is saved only with a callable, so in a game that names no method its loss is just a note. */
export function checkMembers(
  classes: Record<string, Members>,
  project: Project,
): { problems: Problem[]; notes: string[] } {
  const problems: Problem[] = [];
  const others: string[] = [];
  const namesMethods = Object.values(classes).some(({ namedMethods }) => namedMethods);
  for (const [type, { namedMethods = [], otherMethods = [], signals = [] }] of Object.entries(classes)) {
    const plan = catalogueOf(project).planNamed(project.presentName('class', type));
    if (!plan) continue;
    const { methods, info } = plan;
    const add = (sort: string, key: string, name: string, isSure: boolean): void => {
      const remedy = `If it was renamed, register ${info.name} with { renamed: { ${key}: 'newName' } }. If no save needs it, allow this.`;
      if (isSure)
        problems.push({ name, message: `The ${sort} ${name} is gone, and a save may name it.`, remedy });
      else others.push(name);
    };
    for (const key of [...namedMethods, ...otherMethods])
      if (!methods.allows(methods.presentName(key), false))
        add('method', key, `${info.name}.${key}()`, namedMethods.includes(key));
    for (const key of signals)
      if (!signalFieldsOf(plan).includes(methods.presentName(key)))
        add('signal', key, `${info.name}.${key}`, namesMethods);
  }
  const note = `These are gone, which matters only if a save holds a callable for one: ${others.join(', ')}.`;
  return { problems, notes: others.length > 0 ? [note] : [] };
}
