/** Makes the real call, with other arguments if it is given any. */
type Call = (...instead: unknown[]) => Promise<unknown>;

/** Stands between the code under test and each call to `node:fs/promises` or to one of its handles. */
export const faults = {
  intercept: undefined as ((step: string, call: Call, args: any[]) => Promise<unknown>) | undefined,
};

export function systemError(code: string) {
  return Object.assign(new Error(`${code}: injected`), { code });
}

/** For `vi.mock('node:fs/promises')`. */
export function withFaults(real: Record<string, any>) {
  const watch =
    (step: string, action: (...args: any[]) => Promise<any>) =>
    (...args: any[]) =>
      faults.intercept
        ? faults.intercept(step, (...instead) => action(...(instead.length > 0 ? instead : args)), args)
        : action(...args);

  async function open(...args: any[]) {
    const handle = await real.open(...args);
    const methods = ['read', 'stat', 'sync', 'writeFile'].map((name) => [
      name,
      watch(name, handle[name].bind(handle)),
    ]);
    // As in the system call, the descriptor is gone even if closing fails.
    const close = () => handle.close().then(watch('close', async () => {}));
    return { ...Object.fromEntries(methods), close, real: handle };
  }

  const functions = Object.entries({ ...real, open }).filter(([, value]) => typeof value === 'function');
  return { ...real, ...Object.fromEntries(functions.map(([name, action]) => [name, watch(name, action)])) };
}
