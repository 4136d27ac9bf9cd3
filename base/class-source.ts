import { isPlatformClass } from './built-ins.ts';
import { ENGINE_FIELDS, IS_RESOURCE } from './protocol.ts';

/** What only the source text of a class can tell. Each pattern errs on the side of finding nothing. */

/** The class and its bases, as far as they are neither the engine's nor the platform's. */
export function ownLineage(type: Function): Function[] {
  const lineage: Function[] = [];
  for (let each = type; each.prototype; each = Object.getPrototypeOf(each)) {
    if (Object.hasOwn(each.prototype, ENGINE_FIELDS) || isPlatformClass(each)) break;
    lineage.push(each);
  }
  return lineage;
}

export function classSourceOf(type: Function): string {
  return ownLineage(type)
    .map((each) => Function.prototype.toString.call(each))
    .join('\n');
}

const TEXT_OR_COMMENT = /\/\/.*|\/\*[^]*?\*\/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`(?:\\[^]|[^`\\])*`/g;

/** Without comments and quoted text, which a minifier may put in backticks. The code in a template stays. */
function bare(code: string): string {
  return code.replace(
    TEXT_OR_COMMENT,
    (text) => (text[0] === '`' && text.match(/(?<=\$)\{[^{}]*\}/g)?.join('')) || ' ',
  );
}

function bareSourceOf(type: Function): string {
  return bare(Function.prototype.toString.call(type));
}

/** Also as esbuild and TypeScript write them for older targets. */
export function hasPrivateFields(type: Function): boolean {
  const use =
    /this\.#[\w$]+(?![\w$]|\s*\()|__private[GS]et\(this|__classPrivateField[GS]et\(this[^()]*\)(?!\.call)/;
  // Those of `SaveKitResource` are its signals, and no state.
  return ownLineage(type).some(
    (each) => !Object.hasOwn(each.prototype, IS_RESOURCE) && use.test(bareSourceOf(each)),
  );
}

/** The text from just after an opening bracket to the one that closes it. */
function enclosed(code: string, from: number): string {
  let end = from;
  for (let depth = 1; depth > 0 && end < code.length; end++)
    depth += '([{'.includes(code[end]!) ? 1 : ')]}'.includes(code[end]!) ? -1 : 0;
  return code.slice(from, end - 1);
}

function constructorOf(type: Function): [parameters: string, body: string] | undefined {
  const code = bareSourceOf(type);
  const start = /(?<![.\w$])constructor\s*\(/.exec(code);
  if (!start) return undefined;
  const list = enclosed(code, start.index + start[0].length);
  return [list, enclosed(code, code.indexOf('{', start.index + start[0].length + list.length) + 1)];
}

/** With `;` in place of each block. */
function withoutBlocks(code: string): string {
  for (let before = ''; before !== code;) code = (before = code).replace(/\{[^{}]*\}/g, ';');
  return code;
}

const DECLARES = /(?<=^|[;\n])\s*([a-z$][\w$]*)\s*(?=$|[;\n]|=(?![=>]))/gi;
/** A minifier moves statements into the head of an `if` or `for` that follows them. */
const ASSIGNS = /(?<=^|[;,=\n]|\b(?:if|for)\()\s*this\.([\w$]+)\s*=(?!=)/g;
/** As a compiler writes a field for older targets, also once a minifier has renamed its function. */
const DEFINES = /(?:Field|Property|[{};,][\w$]{1,3})\(this, ?["'`]([\w$]+)["'`]/g;

/** The fields that a class declares, or that its constructor sets whatever happens. */
export function fieldsDeclaredBy(type: Function): string[] {
  const matches = ownLineage(type).flatMap((each) => [
    ...withoutBlocks(bareSourceOf(each).replace(/^.*?\{|\}$/gs, ';'))
      .replace(/\([^()]*\)|\[[^[\]]*\]/g, '()')
      .matchAll(DECLARES),
    ...withoutBlocks(constructorOf(each)?.[1] ?? '').matchAll(ASSIGNS),
    ...sourceBesideMethods(each).matchAll(DEFINES),
  ]);
  return [...new Set(matches.map(([, name]) => name!))];
}

/** The fields, `#private` ones too, that a constructor fills from an argument that has no default. */
export function fieldsFromArguments(type: Function): string[] {
  const fields: string[] = [];
  for (const each of ownLineage(type)) {
    const [list, body] = constructorOf(each) ?? [];
    if (list === undefined || body === undefined) continue;
    const names = list.split(',', each.length).map((name) => name.trim().replaceAll('$', '\\$'));
    const usesOne = (text: string): boolean =>
      names.some(
        (name) =>
          /^[\w\\$]+$/.test(name) &&
          // A minifier gives inner functions the same short names.
          (name.length > 2 || !/=>|function/.test(text)) &&
          new RegExp(`(?<![.\\w$#])${name}(?![\\w$]|\\s*(:|=>))`).test(text),
      );
    for (const [, field, value] of body.matchAll(/this\.(#?[\w$]+)\s*=(?!=)((?:\([^()]*\)|[^;,\n])*)/g))
      if (usesOne(value!)) fields.push(field!);
    const call = body.indexOf('super(');
    const passed = call < 0 ? '' : enclosed(body, call + 'super('.length);
    if (!usesOne(passed) && !passed.includes('...')) break;
  }
  return fields;
}

/** The names and source texts of the methods that a class and its bases declare. */
export function methodsIn(type: Function): [name: string, source: string][] {
  return ownLineage(type).flatMap(({ prototype }) =>
    Object.entries(Object.getOwnPropertyDescriptors(prototype)).flatMap(([name, { value }]) =>
      name !== 'constructor' && typeof value === 'function'
        ? [[name, String(value)] as [string, string]]
        : [],
    ),
  );
}

/** That of their constructors and fields, and of what cannot be told from those, such as `#private` methods. */
export function sourceBesideMethods(type: Function): string {
  return methodsIn(type).reduce((rest, [, source]) => rest.replace(source, ''), classSourceOf(type));
}

const BUILDS = /(?<![.\w$])(?:this\.)?(#?[\w$]+)\s*=\s*(\[\s*)?new (?:[\w$]+\.)*([\w$]+)/g;
const STORES = /this\.([\w$]+)\s*=\s*([\w$]+)\s*(?=[;,\n]|$)/g;

const builtFields = new WeakMap<Function, [string, string][]>();

/** The fields that start as `new Body()` or as a list of nothing but such, each with the name of that class. */
export function fieldsBuiltBy(type: Function): [key: string, className: string][] {
  if (builtFields.has(type)) return builtFields.get(type)!;
  const code = bare(sourceBesideMethods(type));
  const fields = [...code.matchAll(BUILDS)].flatMap(({ 0: text, 1: key, 2: list, 3: name, index }) => {
    const items = list ? enclosed(code, index + text.indexOf('[') + 1).replace(/\([^()]*\)/g, '') : '';
    if (/,\s*(?!new )\S/.test(items)) return [];
    // It may be a variable, which the rest of its block puts in a field.
    const stores = text.startsWith('this.') ? [] : [...enclosed(code, index).matchAll(STORES)];
    const keys = [key!, ...stores.flatMap(([, field, variable]) => (variable === key ? field! : []))];
    return keys.map((each): [string, string] => [each, name!]);
  });
  builtFields.set(type, fields);
  return fields;
}

/** A minifier gives the same short name to several things, so such a name proves nothing. */
export function isTelling(name: string): boolean {
  return name.length > 2;
}

/** The callback of a list's method has ended when the constructor returns. */
const LASTING_ARROW =
  /(?<!\.(?:forEach|map|flatMap|filter|find|some|every|reduce|sort)\(\s*(?:\([^()]*\)|[\w$]+)\s*)=>\s*(\{)?/g;

function namesInClosures(code: string): string[] {
  return [...code.matchAll(LASTING_ARROW)].flatMap(({ 0: text, 1: isBlock, index }) => {
    const rest = enclosed(code, index + text.length);
    return (isBlock ? rest : rest.split(';')[0]!).match(/(?<![.\w$])[\w$]+/g) ?? [];
  });
}

/** The `#private` fields, and the variables of closures, in which a constructor keeps what `new Body()` or `addBody()` gives it. */
export function hidingPlacesOf(type: Function, className: string): string[] {
  const code = bare(sourceBesideMethods(type));
  const inClosures = namesInClosures(code);
  const results = code.matchAll(
    /(#[\w$]+|(?<=(?:const|let|var) )[\w$]+)\s*=\s*(new )?(?:[\w$]+\.)*([\w$]+)\(/g,
  );
  return [...results].flatMap(([, place, isBuilt, callee]) =>
    isTelling(className) &&
    (isBuilt ? callee === className : callee!.endsWith(className)) &&
    (place![0] === '#' || inClosures.includes(place!))
      ? place!
      : [],
  );
}

const unseenClasses = new WeakMap<Function, string[]>();

/** The names of the classes that its constructor builds, and keeps nowhere or in a `#private` field. */
export function builtUnseenBy(type: Function): string[] {
  if (unseenClasses.has(type)) return unseenClasses.get(type)!;
  const bodies = ownLineage(type).map((each) => withoutBlocks(constructorOf(each)?.[1] ?? ''));
  const names = [
    ...[...bodies.join(';').matchAll(/(?:^|;)\s*new (?:[\w$]+\.)*([\w$]+)/g)].map(([, name]) => name!),
    ...fieldsBuiltBy(type).flatMap(([key, name]) => (key[0] === '#' ? name : [])),
  ].filter(isTelling);
  unseenClasses.set(type, names);
  return names;
}
