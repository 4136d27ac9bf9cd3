import { describeError } from '../../../base/failures.ts';
import { quote, SaveError, within } from '../../errors.ts';
import { isCount, isFields, isText, isTexts } from '../../formats/envelope.ts';
import { textIn } from '../../formats/json/parse-json.ts';
import { readNamedFile, writeNamedFile } from '../named-files.ts';
import { type Release, RELEASE_VERSION } from './release.ts';

export function notARelease(path: string, cause: unknown): SaveError {
  return new SaveError(
    'corrupt',
    `${quote(path)} is not a release that check --record wrote: ${describeError(cause)}`,
    { cause },
  );
}

export async function readRelease(path: string): Promise<Release> {
  const bytes = await readNamedFile(path, () => {}).catch((error: unknown) => {
    throw within(`The release ${quote(path)}`, error);
  });
  let release: Release;
  try {
    release = JSON.parse(textIn(bytes));
  } catch (error) {
    throw notARelease(path, error);
  }
  if (release?.savekitRelease > RELEASE_VERSION)
    throw new SaveError('too-new', `A later version of savekit wrote ${quote(path)}. Update savekit.`);
  const isSound =
    release?.savekitRelease === RELEASE_VERSION &&
    [release.project, release.version, release.group].every(isText) &&
    isCount(release.migrations) &&
    [
      release.globals,
      release.classes,
      release.scenes,
      release.formerly,
      release.assetMarks ?? {},
      release.spawns ?? {},
    ].every(isFields) &&
    [
      release.assets,
      release.codecs,
      release.moves ?? [],
      ...Object.values(release.spawns ?? {}),
      release.formerly.class,
      release.formerly.scene,
      release.formerly.asset,
    ].every(isTexts);
  if (!isSound) throw notARelease(path, 'it lacks some of its parts.');
  return release;
}

/** Each field and each placed node has a line of its own, so that a change reads well in a review. */
function textOf(value: unknown, indent = ''): string {
  const isLine = indent !== '' && isFields(value) && (isText(value.kind) || isText(value.id));
  if (isLine || typeof value !== 'object' || value === null) return JSON.stringify(value);
  const lines = Object.entries(value)
    .filter(([, item]) => item !== undefined)
    .map(
      ([key, item]) =>
        `\n${indent}  ${Array.isArray(value) ? '' : `${JSON.stringify(key)}: `}${textOf(item, `${indent}  `)}`,
    );
  const body = lines.length > 0 ? `${lines.join(',')}\n${indent}` : '';
  return Array.isArray(value) ? `[${body}]` : `{${body}}`;
}

export function writeRelease(path: string, release: Release): Promise<void> {
  return writeNamedFile(path, new TextEncoder().encode(`${textOf(release)}\n`));
}
