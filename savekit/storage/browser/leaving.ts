// WebKit keeps a page that the player has left, and with it the locks of its open transactions: the next page
// would wait for ever. In Chromium they keep an urgent write from landing. So a page leaves with none.

const aborts = new Set<() => void>();
let pause: Promise<void> | undefined;

function onPageHide(): void {
  for (const abort of aborts) abort();
  // The timer fires only if the page runs again.
  pause = new Promise((resolve) => setTimeout(resolve, 100));
  void pause.then(() => (pause = undefined));
}

/** Set while the page is leaving. A transaction that needs answers must wait for it. */
export function pauseForLeaving(): Promise<void> | undefined {
  return pause;
}

/** Calls `abort` if the page is left before `ended` resolves. */
export async function abortOnLeaving<T>(abort: () => void, ended: Promise<T>): Promise<T> {
  globalThis.addEventListener?.('pagehide', onPageHide);
  aborts.add(abort);
  const result = await ended;
  aborts.delete(abort);
  return result;
}
