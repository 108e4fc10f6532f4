// What an artifact is called, and whether it is shown as a picture.
import type { Artifact } from '../store/artifacts.js';

/** No SVG, which can hold a script. */
const PICTURE_TYPES = new Map(Object.entries({ png: 'png', jpg: 'jpeg', jpeg: 'jpeg', gif: 'gif', webp: 'webp' }));
export const SOURCES: Record<Artifact['source'], string> = {
  before: 'before',
  after: 'after',
  scenario: 'from a scenario',
  check: 'from a check',
  builder: 'from the builder',
  tester: 'from the tester',
  reviewer: 'from the reviewer',
};

export const captionOf = ({ name, source }: Artifact): string => `${name} (${SOURCES[source]})`;

export function pictureTypeOf(name: string): string | null {
  const type = PICTURE_TYPES.get(/\.(\w+)$/.exec(name)?.[1]?.toLowerCase() ?? '');
  return type ? `image/${type}` : null;
}
