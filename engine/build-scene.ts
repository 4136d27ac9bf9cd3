import { Copier } from './copy-value.ts';
import { GroupSet } from './group-set.ts';
import { linkAs } from './hierarchy.ts';
import type { NodeState } from './node-state.ts';
import { stateOf } from './node.ts';
import type { Project } from './project.ts';
import type { Template } from './scene.ts';

/** Builds the detached branch of a template. `owner` is the root of the instance that it is placed in. */
export function build(project: Project, template: Template, owner: NodeState | null): NodeState {
  const node = new template.type();
  const state = stateOf(node);
  state.name = template.name;
  state.template = template;
  state.owner = owner;
  let copier: Copier | undefined;
  for (const [key, value] of template.props) {
    const copy = typeof value === 'object' ? (copier ??= new Copier(project)).copy(value) : value;
    (node as unknown as Record<string, unknown>)[key] = copy;
  }
  state.groups =
    state.groups === GroupSet.EMPTY
      ? template.groups
      : template.groups.names.reduce((groups, name) => groups.with(name), state.groups);

  if (template.parent && template.instanceOf) {
    for (const child of template.instanceOf.root.children)
      linkAs(state, build(project, child, state), child.name);
  }
  const scope = template.parent ? owner : state;
  for (const child of template.children) linkAs(state, build(project, child, scope), child.name);
  return state;
}
