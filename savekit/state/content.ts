import { Registry } from '../../base/registry.ts';
import { Catalogue, type NodeAccess } from '../values/catalogue.ts';
import type { MathTypes } from '../values/math.ts';
import { PLAIN_MATH } from '../values/plain-math.ts';

/** The classes and assets of a game without the engine. */
export class Content extends Registry {
  /** @internal */
  math: MathTypes = PLAIN_MATH;
  #catalogue: Catalogue | undefined;

  /** @internal */
  get catalogue(): Catalogue {
    if (this.#catalogue?.revision === this.revision) return this.#catalogue;
    // No plan has any of the engine's fields, so nothing asks for the access to nodes.
    return (this.#catalogue = new Catalogue(this, this.math, {} as NodeAccess));
  }
}
