import type { Project } from '../../engine/project.ts';
import type { Scene } from '../../engine/scene.ts';
import { hookFailed, quote } from '../errors.ts';
import { Catalogue } from '../values/catalogue.ts';
import { NODE_ACCESS } from './engine-fields.ts';
import { MATH_TYPES_OF_THREE } from './math-types.ts';

export type ProjectCatalogue = Catalogue<Project>;

const catalogues = new WeakMap<Project, ProjectCatalogue>();

export function catalogueOf(project: Project): ProjectCatalogue {
  let catalogue = catalogues.get(project);
  if (catalogue?.revision !== project.revision)
    catalogues.set(project, (catalogue = new Catalogue(project, MATH_TYPES_OF_THREE, NODE_ACCESS)));
  return catalogue;
}

/** Undefined for a scene that this build lacks. */
export function sceneAt(project: Project, path: string): Scene | undefined {
  try {
    return project.hasScene(path) ? project.sceneAt(path) : undefined;
  } catch (error) {
    throw hookFailed(`while the scene ${quote(path)} was checked`, error);
  }
}
