import type { Body, Contender, Stage } from '../contenders/contender.ts';
import type { Workload } from '../workloads/workload.ts';

/** Builds the workload's world, which shares no object with the workload. */
export function populate(contender: Contender, workload: Workload): Stage {
  const stage = contender.newStage();
  if (workload.level) stage.openLevel!();
  const inventories = (workload.inventories ?? []).map((items) =>
    contender.newInventory(items.map(({ id, count, wear }) => ({ id, count, wear }))),
  );
  const nodes: Body[] = [];
  for (const spec of workload.nodes) {
    const node = stage.spawn(nodes[spec.parent] ?? null, spec, spec.name);
    nodes.push(node);
    node.position.fromArray(spec.position);
    if (spec.quaternion) node.quaternion.fromArray(spec.quaternion);
    if (spec.scale) node.scale.fromArray(spec.scale);
    const fields = stage.fieldsOf(node);
    for (const key in spec.fields) fields[key] = copyOf(spec.fields[key]);
    if (spec.inventory !== undefined) fields.inventory = inventories[spec.inventory];
  }
  workload.nodes.forEach(({ target }, index) => {
    if (target !== undefined) stage.fieldsOf(nodes[index]!).target = nodes[target];
  });
  stage.endFrame?.();
  return stage;
}

function copyOf(value: unknown): unknown {
  if (Array.isArray(value)) return [...value];
  return typeof value === 'object' ? structuredClone(value) : value;
}
