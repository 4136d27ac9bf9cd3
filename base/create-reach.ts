import { bareSourceOf } from './class-source.ts';

/** `create` may pass on the live world, which building a spare instance must not change. */

/** `new Guard(`, also with the module that a bundler puts before the class, and a call of the platform's that changes nothing. */
const PURE_CALL = /\bnew\s+[\w$.]+\(?|(?<![\w$.])(?:Math\.\w+|Number|String|Boolean)\(/g;
const DECLARATION = /\b(?:const|let|var)\s+([\w$]+)\s*=/g;
/** A variable: a name that is no property or key. */
const VARIABLE = /(?<![\w$]|[^.]\.|[{,]\s*(?=[\w$]+:))[a-z_$][\w$]*/gi;
const KEYWORD = /^(return|if|else|typeof|true|false|null|undefined|void|NaN|Infinity|Math)$/;
const CALL_OR_CHANGE = /[\w$)\].](?<!\b(?:if|return))\(|\+\+|--|[^=!<>]=[^=>]/;
/** Ends a constructor that walks through its argument. */
const MAX_READS = 10_000;

/** What a `create` does with variables other than its own. Where its source leaves a doubt, the answer is the stronger one. */
export type Reach = 'nothing' | 'passes' | 'acts';

export function reachOf(create: Function): Reach {
  const [head = '', body = ''] = bareSourceOf(create).split(/(?:=>|\)\s*\{)([^]*)/);
  const own: string[] = head.match(/[\w$]+/g) ?? [];
  const rest = body.replace(PURE_CALL, ' (').replace(DECLARATION, (_, name: string) => (own.push(name), ' '));
  if (rest.includes('[native code]')) return 'acts';
  if ((rest.match(VARIABLE) ?? []).every((name) => own.includes(name) || KEYWORD.test(name)))
    return 'nothing';
  return CALL_OR_CHANGE.test(rest) ? 'acts' : 'passes';
}

/** Builds an instance with arguments that stand for anything, and tells whether its constructor has called or changed one. */
export function buildOnDummies(type: Function): [instance: object, hasActed: boolean] {
  let reads = 0;
  let hasActed = false;
  const act = (): any => ((hasActed = true), dummy);
  const dummy: object = new Proxy(act, {
    get: (_, key) => (reads++ > MAX_READS ? null : key === Symbol.toPrimitive ? () => 0 : dummy),
    set: act,
  });
  return [Reflect.construct(type, Array<object>(8).fill(dummy)), hasActed];
}
