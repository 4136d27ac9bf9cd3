/** `derive`, run once for each object. It is for objects that never change. */
export function derived<Source extends object, Result extends {}>(
  derive: (source: Source) => Result,
): (source: Source) => Result {
  const results = new WeakMap<Source, Result>();
  return (source) => {
    let result = results.get(source);
    if (result === undefined) results.set(source, (result = derive(source)));
    return result;
  };
}
