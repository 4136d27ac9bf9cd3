/** Every browser has these, and so has Node, but Jest's jsdom environment hides them. */
const HIDDEN = ['TextEncoder', 'TextDecoder', 'CompressionStream', 'Response'].filter(
  (name) => !(name in globalThis),
);

if (HIDDEN.length > 0) {
  const outer = globalThis.process?.getBuiltinModule('vm').runInThisContext('globalThis');
  for (const name of outer ? HIDDEN : []) Reflect.set(globalThis, name, outer[name]);
}
