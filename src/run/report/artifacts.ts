// The files that are kept with an attempt, as a report shows them.
import { oneLine, plural } from '../../loop/format.js';
import { ARTIFACT_LIMIT, type Artifact } from '../store/artifacts.js';
import { captionOf, pictureTypeOf, SOURCES } from './artifact-kinds.js';
import type { Report } from './collect.js';
import { markup, type Markup } from './markup.js';

/** Of pictures in one page. */
const PAGE_BYTES = 20 * 2 ** 20;

const OVER_THE_LIMIT = `not kept, since the limit is ${ARTIFACT_LIMIT.files} files and ${ARTIFACT_LIMIT.bytes / 2 ** 20} MB`;

/** One line for each folder. */
export function describeArtifacts(artifacts: Artifact[]): string[] {
  const byPlace = new Map<string, string[]>();
  for (const { name, source, path } of artifacts) {
    const place = `(${SOURCES[source]}): ${path ? `in ${path.slice(0, -name.length - 1)}` : OVER_THE_LIMIT}`;
    byPlace.set(place, [...(byPlace.get(place) ?? []), name]);
  }
  return [...byPlace].map(([place, names]) => oneLine(`${names.join(', ')} ${place}`));
}

/** The pictures that go into the page, as data URLs. The newest have the first claim. `read` gives Base64, or null. */
export async function embedPictures(
  { work }: Report,
  read: (path: string) => Promise<string | null>,
): Promise<Map<Artifact, string>> {
  const attempts = work.flatMap(({ iterations }) => iterations).sort((a, b) => b.endedAt.localeCompare(a.endedAt));
  const urls = new Map<Artifact, string>();
  let room = PAGE_BYTES;
  for (const artifact of attempts.flatMap(({ artifacts }) => artifacts)) {
    const { path, bytes } = artifact;
    const type = path && pictureTypeOf(path);
    const base64 = type && bytes <= room && (await read(path));
    if (!base64) continue;
    room -= bytes;
    urls.set(artifact, `data:${type};base64,${base64}`);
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
