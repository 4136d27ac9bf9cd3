import { Copier } from '../base/copy-value.ts';
import { GroupSet } from './group-set.ts';
import { link, linkAs } from './hierarchy.ts';
import { Node3D } from './node-3d.ts';
import { enlistPlaced, type NodeState, placedIn } from './node-state.ts';
import { type Node, stateOf } from './node.ts';
import type { Project } from './project.ts';
import type { Template } from './scene.ts';

/** Whether assigning to the field copies the value anyway. */
function isCopiedIn(node: object, key: string): boolean {
  return (key === 'position' || key === 'quaternion' || key === 'scale') && node instanceof Node3D;
}

/** Builds the detached branch of a template. `owner` is the root of the instance that it is placed in. */
export function build(project: Project, template: Template, owner: NodeState | null): NodeState {
  let copier: Copier | undefined;
  const info = project.classOf(template.type);
  const node = info?.options.create
    ? (info.make(() => Object.fromEntries((copier = new Copier(project)).copy([...template.props]))) as Node)
    : new template.type();
  const state = stateOf(node);
  state.name = template.name;
  state.template = template;
  state.owner = owner;
  if (owner && template.parent && !placedIn(owner, template)) enlistPlaced(state);
  for (const [key, value] of template.props) {
    const needsCopy = typeof value === 'object' && !isCopiedIn(node, key);
    const copy = needsCopy ? (copier ??= new Copier(project)).copy(value) : value;
    (node as unknown as Record<string, unknown>)[key] = copy;
  }
  state.groups =
    state.groups === GroupSet.EMPTY
      ? template.groups
      : template.groups.names.reduce((groups, name) => groups.with(name), state.groups);

  // A scene's names differ, so they can clash only with those of children that the constructor made.
  const add = state.family ? linkAs : link;
  if (template.parent && template.instanceOf) {
    for (const child of template.instanceOf.root.children)
      add(state, build(project, child, state), child.name);
  }
  const scope = template.parent ? owner : state;
  for (const child of template.children) add(state, build(project, child, scope), child.name);
  return state;
}
