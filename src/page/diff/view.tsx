import type { VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { plural } from '../../loop/format.js';
import type { Diff } from '../../service/queries/diff.js';
import { Commit, Fold } from '../parts/bits.js';
import { Empty, Notice } from '../parts/states.js';
import { visible } from '../parts/text.js';
import { filesOf } from './files.js';
import { Lines } from './lines.js';

const FILES_AT_ONCE = 200;
const LONG_ROWS = 500;

export function Patch({ commit, patch }: { commit: string; patch: string }): VNode {
  const files = useMemo(() => filesOf(patch), [patch]);
  const [count, setCount] = useState(FILES_AT_ONCE);
  const isLong = files.reduce((count, { rows }) => count + rows.length, 0) > LONG_ROWS;
  if (files.length === 0) return <p class="soft">It changes no file.</p>;
  return (
    <>
      {files.slice(0, count).map((file) => {
        const summary = (
          <>
            <span class="path">{visible(file.path)}</span>{' '}
            {file.change && <span class="soft">{visible(file.change)} </span>}
            <span class="counts">
              <span class="added">+{file.added}</span> <span class="removed">−{file.removed}</span>
            </span>
          </>
        );
        return (
          <div class="file" key={`${commit} ${file.path}`}>
            <Fold summary={summary} isOpen>
              <Lines place={`${commit} ${file.path}`} file={file} isLong={isLong} />
            </Fold>
          </div>
        );
      })}
      {files.length > count && (
        <button onClick={() => setCount(count + FILES_AT_ONCE)}>
          Show more of the other {plural(files.length - count, 'file')}
        </button>
      )}
    </>
  );
}

export function DiffView({ diff: { kind, changes, isCut } }: { diff: Diff }): VNode {
  if (changes.length === 0)
    return (
      <Empty title="No change to show">
        {kind === 'branch' ? 'Your branch has all of it.' : 'This task has no landed or saved work.'}
      </Empty>
    );
  return (
    <>
      {isCut && <Notice>The diff is larger than the limit of 5 MB, so only its start is shown.</Notice>}
      {changes.map(({ commit, subject, patch }) => (
        <div key={commit} class="change">
          <h3>
            {kind === 'branch' ? 'Up to ' : ''}
            <Commit id={commit} /> {visible(subject)}
          </h3>
          <Patch commit={commit} patch={patch} />
        </div>
      ))}
    </>
  );
}
