// The files that are kept with an attempt, as a report shows them.
import { readFileSync } from 'node:fs';
import { extname } from 'node:path';
import { isRegularFile } from '../../host/entries.js';
import { encodeName } from '../../host/file-names.js';
import { oneLine, plural } from '../../loop/format.js';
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

/** One line for each folder. */
export function describeArtifacts(artifacts: Artifact[]): string[] {
  const byPlace = new Map<string, string[]>();
  for (const { name, source, path } of artifacts) {
    const place = `(${SOURCES[source]}): ${path ? `in ${path.slice(0, -name.length - 1)}` : OVER_THE_LIMIT}`;
    byPlace.set(place, [...(byPlace.get(place) ?? []), name]);
  }
  return [...byPlace].map(([place, names]) => oneLine(`${names.join(', ')} ${place}`));
}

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

/** A picture from before stands next to the one from after. */
function gallery(artifacts: Artifact[], urls: Map<Artifact, string>): Markup {
  const pictures = artifacts.filter((each) => urls.has(each));
  const figures = [...new Set(pictures.map(({ name }) => name))]
    .flatMap((name) => pictures.filter((each) => each.name === name))
    .map(
      (each) =>
        markup`<figure tabindex="0"><img src="${urls.get(each) ?? ''}" alt="${captionOf(each)}"><figcaption>${captionOf(each)}</figcaption></figure>`,
    );
  const others = describeArtifacts(artifacts.filter((each) => !urls.has(each)));
  return markup`${figures.length > 0 && markup`<div class="pictures">${figures}</div>`}${others.map((line) => markup`<p class="soft">${line}</p>`)}`;
}

/** An agent's own files may show unfinished work, so they are folded away where the runner has others. */
export function artifactsBlock(artifacts: Artifact[], urls: Map<Artifact, string>): Markup {
  const ofAgents = artifacts.filter(({ source }) => ['builder', 'tester', 'reviewer'].includes(source));
  const others = artifacts.filter((each) => !ofAgents.includes(each));
  if (ofAgents.length === 0 || others.length === 0) return gallery(artifacts, urls);
  return markup`${gallery(others, urls)}<details class="soft"><summary>${plural(ofAgents.length, 'file')} from the agents</summary>${gallery(ofAgents, urls)}</details>`;
}
