import type { MemoryBudget } from '../../snapshot/memory-budget.ts';
import { keyStep } from '../../snapshot/places.ts';
import { corrupt } from '../../snapshot/verify.ts';
import { type Fields, isFields, isList, isText, need } from '../envelope.ts';
import { escapeKey, unescapeKey } from '../json/tags.ts';
import { ENGINE_FIELDS } from '../tables/engine-fields.ts';

/** Bytes of memory, for the copy of a section, a line or a field. */
const COPY_SIZE = 200;

/**
 * A document of version 1 in the form of version 2, less what `objectOfVersion1` does. It changes nothing in its
 * argument, and leaves it to the reader to refuse what is wrong.
 */
export function upgrade(document: Fields, budget: MemoryBudget): Fields {
  const { levels } = document;
  const upgradeLevel = (level: unknown): unknown =>
    isFields(level) ? { ...upgradeSection(level, budget), within: null, leftAt: null } : level;
  return { ...upgradeSection(document, budget), levels: isList(levels) ? levels.map(upgradeLevel) : levels };
}

function upgradeSection({ classes = {}, destroyed, nodes, ...rest }: Fields, budget: MemoryBudget): Fields {
  const entries = Object.entries(need(classes, isFields, 'classes', 'an object'));
  budget.charge(COPY_SIZE * 2);
  return {
    ...rest,
    nodes: isList(nodes) ? nodes.map((line) => upgradeLine(line, budget)) : nodes,
    destroyedByScene: destroyed,
    classes: Object.fromEntries(
      entries.map(([key, entry]) => [escapeKey(key), upgradeClass(key, entry, budget)]),
    ),
  };
}

function upgradeLine(line: unknown, budget: MemoryBudget): unknown {
  if (!isFields(line) || (line.origin === undefined && line.spawner === undefined)) return line;
  budget.charge(COPY_SIZE);
  const { origin, spawner, ...rest } = line;
  if (!origin) return rest;
  return {
    ...rest,
    origin: { how: spawner === undefined ? 'added' : 'spawned', by: spawner, fingerprint: origin },
  };
}

function upgradeClass(key: string, value: unknown, budget: MemoryBudget): Fields {
  const place = `classes${keyStep(key)}`;
  const entry = need(value, isFields, place, 'an object');
  const sorts = need(entry.fields ?? {}, isFields, `${place}.fields`, 'an object');
  const defaults = need(entry.defaults ?? {}, isFields, `${place}.defaults`, 'an object');
  const stray = Object.keys(defaults).find((field) => !Object.hasOwn(sorts, field));
  if (stray !== undefined)
    throw corrupt(`${place}.defaults${keyStep(stray)} is not among the class's fields.`);
  // Its JSON had them in alphabetical order, and a node's layout starts with the engine's.
  const engine = ['processMode', 'processPriority', 'isProcessing'].some((field) =>
    Object.hasOwn(sorts, field),
  )
    ? ENGINE_FIELDS.get('Node3D')!
        .map(([field]) => field)
        .filter((field) => Object.hasOwn(sorts, field))
    : [];
  const fields = [...new Set([...engine, ...Object.keys(sorts)])];
  budget.charge(fields.length * COPY_SIZE);
  return {
    name: entry.name,
    bases: null,
    fields: fields.map((field) => [
      unescapeKey(field) ?? field,
      isText(sorts[field]) ? sorts[field] : 'any',
      Object.hasOwn(defaults, field) ? defaults[field] : undefined,
    ]),
  };
}
