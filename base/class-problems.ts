import { dataAt, isBuiltIn, isPlatformClass } from './built-ins.ts';
import { accessorsOf, type ClassInfo, fieldsOf } from './class-info.ts';
import { builtUnseenBy, fieldsFromArguments, hasPrivateFields, ownLineage } from './class-source.ts';
import { describeError } from './failures.ts';
import { ENGINE_FIELDS, isData, isPublic } from './protocol.ts';

const DICTIONARY = 'saveToDict and loadFromDict';

/** The platform's class that a game's class is or extends, if that keeps content where no field shows it. */
export function opaqueBaseOf(type: Function): Function | undefined {
  const last = ownLineage(type).at(-1);
  const base: Function = last ? Object.getPrototypeOf(last) : type;
  const isOpen = base.name === 'Object' || base.name === 'EventTarget' || base.name.endsWith('Error');
  return base.prototype && isPlatformClass(base) && !(last && isOpen) ? base : undefined;
}

/** The field in which the constructor keeps an argument, so that a load, which has none to pass, would lose it. */
export function lostArgumentOf(info: ClassInfo, lineage: readonly ClassInfo[]): string | undefined {
  if (!info.takesArguments || info.options.create || 'saveToDict' in info.spare) return undefined;
  const listed = lineage.flatMap(({ options }) => [options.also, options.only, options.never].flat());
  const accessors = [...accessorsOf(info.spare), ...Object.keys(info.options.accessors ?? {})];
  return fieldsFromArguments(info.type).find((key) => {
    if (listed.includes(key)) return false;
    // A getter and setter pair is saved, and mostly stands for such a field.
    return isPublic(key) ? !isData(dataAt(info.spare, key)) : accessors.length === 0;
  });
}

export function lostArgumentRemedy({ type }: ClassInfo, key: string): string {
  const create = `register the class with create: (saved) => new ${type.name}(…).`;
  return key[0] === '_'
    ? `Register the class with also: ['${key}']. If a save cannot hold that value, ${create}`
    : `Keep the argument in a saved field too, and ${create}`;
}

export function needsArguments({ type }: ClassInfo, thrown: string): string {
  return (
    `constructor threw without arguments (${thrown.replace(/\.$/, '')}). ` +
    `Register it with create: (saved) => new ${type.name}(…), which is given its saved fields.`
  );
}

/** Why instances of a class could not come back right, with the remedy. `lineage` has it and its registered bases. */
export function problemOfClass(info: ClassInfo, lineage: readonly ClassInfo[]): string | undefined {
  const { type, options } = info;
  if (isBuiltIn(type.prototype)) return `${type.name} is built in, and saves hold it as it is. Leave it out.`;
  const isNodeClass = ENGINE_FIELDS in type.prototype;
  const base = opaqueBaseOf(type);
  if (base === type) return `a save cannot see what a ${type.name} holds. Use registerCodec for it.`;
  const hasPrivate = !isNodeClass && hasPrivateFields(type);
  if (!info.takesArguments && !base && !hasPrivate) return undefined;
  let spare: object;
  try {
    ({ spare } = info);
  } catch (error) {
    // Without arguments to blame, it may only be too early to build one.
    if (!info.takesArguments) return undefined;
    return `its ${needsArguments(info, describeError(error))}`;
  }
  if ('saveToDict' in spare && spare.saveToDict) return undefined;
  if (base) return `it extends ${base.name}, whose content is not in its fields. Give it ${DICTIONARY}.`;
  const also = lineage.flatMap((each) => [each.options.also, each.options.only].flat());
  // No getter runs, as a hollow spare has no #private fields to read.
  const hasState =
    info.accessors.size > 0 ||
    fieldsOf(spare).some((key) => (isPublic(key) || also.includes(key)) && isData(dataAt(spare, key)));
  if (hasPrivate && !hasState && !info.isHollow)
    return `all its state is #private, where a save cannot see it. Give it getter and setter pairs, or ${DICTIONARY}, or register it with accessors.`;
  if (hasState && Object.isFrozen(spare) && !options.create)
    return `its constructor freezes it, so a load could not fill it. Register it with create: (saved) => new ${type.name}(…).`;
  // Any other object may be a component, which its holder's constructor makes again.
  const lost = isNodeClass && lostArgumentOf(info, lineage);
  return lost
    ? `its constructor keeps an argument in ${lost}, which is not saved. ${lostArgumentRemedy(info, lost)}`
    : undefined;
}

/** Nothing but the holder's own `dispose` could undo such an object, for its spare instance or for one that a load drops. */
export function refuseUnseenTeardown(holder: ClassInfo, built: ClassInfo): void {
  if (built.options.dispose && builtUnseenBy(holder.type).includes(built.type.name) && !holder.disposer)
    holder.refuse(`its constructor builds a ${built.name} that no field shows. Give it dispose too.`);
}
