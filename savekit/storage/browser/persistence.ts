/** Asks the browser not to evict this site's saves, and resolves to whether it agreed. */
export async function requestPersistence(): Promise<boolean> {
  try {
    return await navigator.storage.persist();
  } catch {
    // Insecure pages, workers and sandboxed frames cannot ask.
    return false;
  }
}
