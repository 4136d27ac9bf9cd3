/** Resolves in the next turn of the event loop. A timer would add its own delay to each gap. */
function nextTurn(): Promise<unknown> {
  return new Promise((resolve) => {
    if (typeof setImmediate === 'function') return void setImmediate(resolve);
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = resolve;
    port2.postMessage(null);
  });
}

/** The longest time, in milliseconds, for which `task` kept the event loop from turning. */
export async function longestBlock(task: () => Promise<unknown>): Promise<number> {
  let longest = 0;
  let isDone = false;
  let last = performance.now();
  async function watch(): Promise<void> {
    while (!isDone) {
      await nextTurn();
      const now = performance.now();
      longest = Math.max(longest, now - last);
      last = now;
    }
  }
  await Promise.all([watch(), task().finally(() => (isDone = true))]);
  return longest;
}
