import { Node } from '../../../engine/node.ts';
import type { Project } from '../../../engine/project.ts';
import { isDate, isMap, isSet, prototypeOf } from '../../../base/built-ins.ts';
import type { Registry } from '../../../base/registry.ts';
import { catalogueOf } from '../../model/catalogue.ts';
import { mathTypeOf, mathTypeOfTag } from '../../model/math-types.ts';
import { SavedNode, SavedPart, SavedPath } from '../../patches/thaw.ts';
import { SYMBOL_CODEC } from '../../values/built-in-codecs.ts';
import { FixedMath, makeMath } from '../../values/math.ts';
import { SavedAsset, SavedCoded, SavedMethod, SavedObject } from '../../values/stand-ins.ts';
import { MATH } from '../../snapshot/tags.ts';
import type { JsonValue } from '../../snapshot/header.ts';
import { MATH_NAMES, type MathName } from '../../snapshot/math-kinds.ts';
import { isPlainObject } from '../../snapshot/plain-object.ts';
import { TYPED_ARRAYS, typeOfArray } from '../../snapshot/typed-arrays.ts';
import { isObject, lastingDataOf, numberText } from '../../testing/worlds/world.ts';

/** A default as a release file has it. What JSON lacks is written as `{ "$": kind, "value": ... }`. */
export type Sample = JsonValue;

interface Tagged {
  readonly $: string;
  readonly value: Sample;
  readonly class?: string;
}

/** A sample shows the shape of a value, so a large one is cut short. That also ends cycles. */
const MOST_VALUES = 200;
const MOST_ITEMS = 8;
const MOST_TEXT = 80;

export function sampleOf(project: Project, top: unknown): Sample {
  const catalogue = catalogueOf(project);
  let budget = MOST_VALUES;
  const items = (values: Iterable<unknown>): Sample[] =>
    (Array.isArray(values) ? values : [...values]).slice(0, MOST_ITEMS).map(sample);
  const fields = (entries: [string, unknown][]): Sample =>
    Object.fromEntries(entries.slice(0, MOST_VALUES).map(([key, item]) => [key, sample(item)]));

  function sample(value: unknown): Sample {
    if (value === undefined) return { $: 'undefined', value: null };
    if (typeof value === 'bigint') return { $: 'bigint', value: String(value) };
    if (typeof value === 'number')
      return Number.isFinite(value) && !Object.is(value, -0)
        ? value
        : { $: 'number', value: numberText(value) };
    if (typeof value === 'symbol')
      return { $: 'coded', class: SYMBOL_CODEC, value: Symbol.keyFor(value) ?? '' };
    if (!isObject(value)) return value as Sample;
    if (value instanceof SavedMethod) return { $: 'method', value: value.name };
    if (typeof value === 'function' && project.pathOfAsset(value) === undefined)
      return { $: 'method', value: value.name };
    if (value instanceof Node || value instanceof SavedNode || value instanceof SavedPath)
      return { $: 'node', value: null };
    if (value instanceof SavedPart) return sample(value.value);
    if (budget-- <= 0) return null;
    const asset = value instanceof SavedAsset ? value.path : project.asContent(value);
    if (asset !== undefined) return { $: 'asset', value: typeof asset === 'string' ? asset : asset.path };
    const math = mathTypeOf(value);
    if (math)
      return { $: MATH_NAMES[math.tag - MATH]!, value: Array.from(FixedMath.of(math, value).floats, sample) };
    if (value instanceof SavedObject)
      return { $: 'instance', class: value.type, value: fields(Object.entries(value.props)) };
    const plan = catalogue.planOf(value.constructor);
    if (plan) {
      const entries = [...plan.slotOf.keys()].map((key): [string, unknown] => [key, Reflect.get(value, key)]);
      return { $: 'instance', class: plan.info.name, value: fields(entries) };
    }
    const codec = catalogue.codecs.forPrototype(prototypeOf(value));
    const coded = codec ? new SavedCoded(codec.name, codec.save(value)) : value;
    if (coded instanceof SavedCoded)
      return { $: 'coded', class: coded.type, value: sample(lastingDataOf(coded)) };
    if (Array.isArray(value)) return items(value);
    if (isMap(value) || isSet(value)) return { $: isMap(value) ? 'Map' : 'Set', value: items(value) };
    // A date is often that of the day, which would change the file at every run.
    if (isDate(value)) return { $: 'Date', value: null };
    if (typeOfArray(value) >= 0)
      return { $: value.constructor.name, value: Math.min((value as Uint8Array).length, MOST_VALUES) };
    if (!isPlainObject(value)) return null;
    const own = fields(Object.entries(value));
    return Object.hasOwn(value, '$') ? { $: 'object', value: own } : own;
  }
  return sample(top);
}

function tagOf(sample: Sample): Tagged | undefined {
  return isObject(sample) && Object.hasOwn(sample, '$') ? (sample as unknown as Tagged) : undefined;
}

/** What a plain object has under each key, or what a collection has, with the step that leads to any such item. */
export function partsOf(sample: Sample): [step: string, part: Sample][] {
  if (!isObject(sample)) return [];
  const { $: kind, value } = tagOf(sample) ?? { $: Array.isArray(sample) ? 'Set' : 'object', value: sample };
  if (kind === 'Map')
    return (value as Sample[][]).flatMap((entry) =>
      (entry ?? []).map((part, i): [string, Sample] => [i ? '.values()[]' : '.keys()[]', part]),
    );
  if (kind === 'Set') return (value as Sample[]).map((item) => ['[]', item]);
  return kind === 'object' ? Object.entries(value as Record<string, Sample>) : [];
}

/** In one short line. */
export function textOfSample(sample: Sample): string {
  const tagged = tagOf(sample);
  const content = tagged?.value === null ? '' : JSON.stringify(tagged ? tagged.value : sample);
  const text = `${tagged?.class ?? tagged?.$ ?? ''} ${content}`.trim();
  return text.length > MOST_TEXT ? `${text.slice(0, MOST_TEXT)}…` : text;
}

/** A value like the sampled one, that any project can save. `node` stands for each reference to a node. */
export function valueOf(sample: Sample, node: Node | null = null): unknown {
  const inner = (part: Sample): unknown => valueOf(part, node);
  if (!isObject(sample)) return sample;
  if (Array.isArray(sample)) return sample.map(inner);
  const { $: kind, value, class: type } = tagOf(sample) ?? { $: 'object', value: sample };
  const fields = (): Record<string, unknown> =>
    Object.fromEntries(
      Object.entries(value as Record<string, Sample>).map(([key, item]) => [key, inner(item)]),
    );
  switch (kind) {
    case 'undefined':
      return undefined;
    case 'node':
      return node;
    case 'object':
      return fields();
    case 'instance':
      return new SavedObject(type!, fields());
    case 'coded':
      return new SavedCoded(type!, inner(value));
    case 'method':
      return new SavedMethod(value as string);
    case 'asset':
      return new SavedAsset(value as string);
    case 'number':
      return Number(value);
    case 'bigint':
      return BigInt(value as string);
    case 'Date':
      return new Date(0);
    case 'Map':
      return new Map((inner(value) as [unknown, unknown][]).filter(Boolean));
    case 'Set':
      return new Set(inner(value) as unknown[]);
  }
  const math = MATH_NAMES.indexOf(kind as MathName);
  if (math >= 0) return makeMath(mathTypeOfTag(MATH + math), Float64Array.from(inner(value) as number[]), 0);
  const Typed = TYPED_ARRAYS.find(({ name }) => name === kind);
  if (!Typed) throw new Error(`"${kind}" is not a kind of value.`);
  return new Typed(value as number);
}

/** Such as `number` or `array of string`. Null and undefined could become anything, and are `any`. */
export function kindOf(sample: Sample): string {
  const tagged = tagOf(sample);
  if (sample === null || tagged?.$ === 'undefined') return 'any';
  if (!isObject(sample)) return typeof sample;
  if (tagged && tagged.$ !== 'Set') return tagged.class === undefined ? tagged.$ : `class ${tagged.class}`;
  const items = tagged ? tagged.value : sample;
  if (!Array.isArray(items)) return 'object';
  const [kind = 'any', ...others] = new Set(items.map(kindOf));
  return (tagged ? 'Set' : 'array') + (kind === 'any' || others.length > 0 ? '' : ` of ${kind}`);
}

/** Whether a value of one kind can be what a field of another expects. */
export function fits(project: Registry, kind: string, wanted: string): boolean {
  if (kind === wanted || kind === 'any' || wanted === 'any') return true;
  const [a, b] = [kind, wanted].map((each) => /^(array|Set)(?: of (.*))?$/s.exec(each));
  if (a && b) return a[1] === b[1] && fits(project, a[2] ?? 'any', b[2] ?? 'any');
  // Classes of one family can stand in for each other.
  const [ours, theirs] = [kind, wanted].map((each) => {
    let family = each.startsWith('class ') ? project.classNamed(each.slice(6))?.type : undefined;
    for (let type = family; type; type = Object.getPrototypeOf(type))
      if (project.classOf(type)) family = type;
    return family;
  });
  return ours !== undefined && ours === theirs;
}
