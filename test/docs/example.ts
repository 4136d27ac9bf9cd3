// The fixtures in pages/ call these two. generate.ts replaces each call with the block that it names: the one
// under that heading, on the page that the fixture's file is named after. `order` counts from 1.

/**
 * Runs a fragment here, with the names that are in scope. To get at what it declares, write
 * `const { name } = await example('Heading')`.
 */
export const example: (heading: string, order?: number) => Promise<Record<string, any>> = notReplaced;

/** The path of a block that is a whole module, and so is given no names. */
export const program: (heading: string, order?: number) => string = notReplaced;

function notReplaced(heading: string): never {
  throw new Error(`The page has no such block under "${heading}".`);
}
