import type { Body, Contender, Stage } from '../contenders/contender.ts';
import type { Workload } from '../workloads/workload.ts';

/** Builds the workload's world, which shares no object with the workload. */
export function populate(contender: Contender, workload: Workload): Stage {
  const stage = contender.newStage();
  if (workload.level || workload.nodes[0]?.isPlaced) stage.openLevel?.();
  const inventories = (workload.inventories ?? []).map((items) =>
    contender.newInventory(items.map(({ id, count, wear }) => ({ id, count, wear }))),
  );
  const nodes: Body[] = [];
  for (const spec of workload.nodes) {
    const parent = nodes[spec.parent] ?? null;
    const node = (spec.isPlaced && stage.placed?.(parent, spec.name)) || stage.spawn(parent, spec, spec.name);
    nodes.push(node);
    node.position.fromArray(spec.position);
    if (spec.quaternion) node.quaternion.fromArray(spec.quaternion);
    if (spec.scale) node.scale.fromArray(spec.scale);
    const fields = stage.fieldsOf(node);
    for (const key in spec.fields) fields[key] = copyOf(spec.fields[key]);
    if (spec.armour) Object.assign(fields.armour as object, spec.armour);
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
