/** Those of the built-in formats. */
export const USUAL_EXTENSIONS: readonly string[] = ['.json', '.sav'];

/**
 * The extensions that saves have, in lower case. Managers add those of their formats. The set belongs to the
 * process and not to a storage, so that it also reaches a file storage behind a game's wrapper.
 */
export const saveExtensions: Set<string> = /* @__PURE__ */ new Set(USUAL_EXTENSIONS);
