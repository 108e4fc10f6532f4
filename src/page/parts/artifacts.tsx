// The files that are kept with an attempt. A picture is shown as a picture, and anything else only as text.
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { captionOf, pictureTypeOf } from '../../run/report/artifact-kinds.js';
import type { Artifact } from '../../run/store/artifacts.js';
import { useQuery } from '../state/query.js';
import { Fold } from './bits.js';
import { Answer } from './states.js';
import { Output, visible } from './text.js';

interface Props {
  loop: string;
  artifact: Artifact;
}

const SHOWN_BYTES = 200_000;

function Picture({ loop, artifact }: Props): VNode {
  const { data, error } = useQuery('artifact', { loop, path: artifact.path ?? '' });
  const [isLarge, setLarge] = useState(false);
  const caption = visible(captionOf(artifact));
  return (
    <figure class={isLarge ? 'large' : ''}>
      <figcaption class="soft">{caption}</figcaption>
      {data?.type ? (
        <button aria-pressed={isLarge} title="Change its size" onClick={() => setLarge(!isLarge)}>
          <img src={`data:${data.type};base64,${data.base64}`} alt={caption} />
        </button>
      ) : (
        <p class="soft no-picture">{error?.message ?? 'Loading…'}</p>
      )}
    </figure>
  );
}

function FileText({ loop, artifact }: Props): VNode {
  const query = useQuery('artifact', { loop, path: artifact.path ?? '' });
  return (
    <Answer to={query}>
      {({ base64 }) => {
        const bytes = Uint8Array.from(atob(base64.slice(0, 4 * Math.floor(SHOWN_BYTES / 3))), (char) =>
          char.charCodeAt(0),
        );
        const save = (
          <a href={`data:application/octet-stream;base64,${base64}`} download={artifact.name}>
            Save the file
          </a>
        );
        return (
          <>
            {!bytes.includes(0) && <Output text={new TextDecoder().decode(bytes)} label={artifact.name} />}
            <p class="soft">
              {artifact.bytes > SHOWN_BYTES && 'This is only its start. '}
              {save}
            </p>
          </>
        );
      }}
    </Answer>
  );
}

/** A picture from before stands next to the one from after. */
export function Artifacts({ loop, artifacts }: { loop: string; artifacts: Artifact[] }): VNode {
  const kept = artifacts.filter(({ path }) => path);
  const pictures = kept.filter(({ name }) => pictureTypeOf(name));
  return (
    <>
      {[...new Set(pictures.map(({ name }) => name))].map((name) => (
        <div class="pictures" key={name}>
          {pictures
            .filter((each) => each.name === name)
            .map((each) => (
              <Picture key={each.path} loop={loop} artifact={each} />
            ))}
        </div>
      ))}
      {kept
        .filter((each) => !pictures.includes(each))
        .map((each) => (
          <Fold key={each.path} summary={visible(captionOf(each))}>
            <FileText loop={loop} artifact={each} />
          </Fold>
        ))}
    </>
  );
}
