// The files that are kept with an attempt, as a report shows them.
import { readFileSync } from 'node:fs';
import { extname } from 'node:path';
import { isRegularFile } from '../../host/entries.js';
import { encodeName } from '../../host/file-names.js';
import { ARTIFACT_LIMIT, type Artifact } from '../store/artifacts.js';
import type { Report } from './collect.js';
import { markup, type Markup } from './markup.js';

/** No SVG, which can hold a script. */
const PICTURE_TYPES = new Map(
  Object.entries({ '.png': 'png', '.jpg': 'jpeg', '.jpeg': 'jpeg', '.gif': 'gif', '.webp': 'webp' }),
);
/** Of pictures in one page. */
const PAGE_BYTES = 20 * 2 ** 20;

const SOURCES: Record<Artifact['source'], string> = {
  before: 'before',
  after: 'after',
  scenario: 'from a scenario',
  check: 'from a check',
  builder: 'from the builder',
  tester: 'from the tester',
  reviewer: 'from the reviewer',
};

const OVER_THE_LIMIT = `not kept, since the limit is ${ARTIFACT_LIMIT.files} files and ${ARTIFACT_LIMIT.bytes / 2 ** 20} MB`;

export const captionOf = ({ name, source }: Artifact): string => `${name} (${SOURCES[source]})`;

export const describeArtifact = (artifact: Artifact): string =>
  `${captionOf(artifact)}: ${artifact.path ?? OVER_THE_LIMIT}`;

/** The pictures that go into the page, as data URLs. The newest have the first claim. */
export function embedPictures({ work }: Report): Map<Artifact, string> {
  const attempts = work.flatMap(({ iterations }) => iterations).sort((a, b) => b.endedAt.localeCompare(a.endedAt));
  const urls = new Map<Artifact, string>();
  let room = PAGE_BYTES;
  for (const artifact of attempts.flatMap(({ artifacts }) => artifacts)) {
    const { path, bytes } = artifact;
    const type = path && PICTURE_TYPES.get(extname(path).toLowerCase());
    if (!type || bytes > room || !isRegularFile(path)) continue;
    room -= bytes;
    urls.set(artifact, `data:image/${type};base64,${readFileSync(encodeName(path), 'base64')}`);
  }
  return urls;
}

export function artifactsBlock(artifacts: Artifact[], urls: Map<Artifact, string>): Markup {
  // A page's picture from before stands next to the one from after.
  const pictures = artifacts.filter((each) => urls.has(each));
  const names = [...new Set(pictures.map(({ name }) => name))];
  const figures = names
    .flatMap((name) => pictures.filter((each) => each.name === name))
    .map(
      (each) =>
        markup`<figure tabindex="0"><img src="${urls.get(each) ?? ''}" alt="${captionOf(each)}"><figcaption>${captionOf(each)}</figcaption></figure>`,
    );
  const others = artifacts.filter((each) => !urls.has(each));
  return markup`${figures.length > 0 && markup`<div class="pictures">${figures}</div>`}${others.map((each) => markup`<p class="soft">${describeArtifact(each)}</p>`)}`;
}
