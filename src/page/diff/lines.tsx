// A file's lines. In a long diff they come in blocks, which are drawn only while they are near the screen.
import type { VNode } from 'preact';
import { useContext, useEffect, useRef, useState } from 'preact/hooks';
import { clip } from '../../loop/format.js';
import { visible } from '../parts/text.js';
import { CommentingContext, LineComments } from './comments.js';
import type { ChangedFile, Row } from './files.js';

const BLOCK_ROWS = 100;
/** As in the style sheet. */
const ROW_PX = 24;
const LINE_CHARS = 2000;
const SIGNS = { add: '+', del: '−', same: ' ', note: '' };

interface BlockProps {
  /** Names the file within its commit. */
  place: string;
  file: ChangedFile;
  start: number;
  isLong: boolean;
}

function Line({ place, file, row, isFirst }: { place: string; file: string; row: Row; isFirst: boolean }): VNode {
  const commenting = useContext(CommentingContext);
  const { kind, before, after } = row;
  const code = visible(clip(row.code, LINE_CHARS));
  if (kind === 'note') return <div class="line note">{code}</div>;
  const isOpen = commenting?.open === place;
  const number = commenting ? (
    <button
      tabIndex={isFirst ? 0 : -1}
      aria-label={`Comment on ${after ? `line ${after}` : `removed line ${before}`}`}
      aria-expanded={isOpen}
      onClick={() => commenting.setOpen(place)}
    >
      {after ?? before}
    </button>
  ) : (
    <span>{after ?? before}</span>
  );
  return (
    <>
      <div class={`line ${kind}`}>
        {number}
        <i>{SIGNS[kind]}</i>
        <code>{code}</code>
      </div>
      {(isOpen || commenting?.comments.some((each) => each.place === place)) && (
        <LineComments place={place} file={file} row={row} />
      )}
    </>
  );
}

function Block({ place, file, start, isLong }: BlockProps): VNode {
  const rows = file.rows.slice(start, start + BLOCK_ROWS);
  /** The height of the gap that stands for the block, or null while it is drawn. */
  const [gapPx, setGapPx] = useState(isLong ? rows.length * ROW_PX : null);
  const box = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const { current } = box;
    if (!current || !isLong) return;
    function onCrossing(entries: IntersectionObserverEntry[]): void {
      const isNeeded = entries.at(-1)?.isIntersecting || current?.contains(document.activeElement);
      setGapPx(isNeeded ? null : current?.offsetHeight || rows.length * ROW_PX);
    }
    const watcher = new IntersectionObserver(onCrossing, { rootMargin: '1500px 0px' });
    watcher.observe(current);
    return () => watcher.disconnect();
  }, [isLong]);
  return (
    <div ref={box} style={{ height: gapPx === null ? 'auto' : `${gapPx}px` }}>
      {gapPx === null &&
        rows.map((row, index) => (
          <Line place={`${place} ${start + index}`} file={file.path} row={row} isFirst={start + index === 1} />
        ))}
    </div>
  );
}

/** Tab stops once in each file, and the arrow keys go from line to line. */
function moveFocus(event: KeyboardEvent): void {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const target = event.target as HTMLElement;
  if (!step || !target.matches('.line > button')) return;
  const buttons = [...(event.currentTarget as HTMLElement).querySelectorAll<HTMLElement>('.line > button')];
  buttons[buttons.indexOf(target) + step]?.focus();
  event.preventDefault();
}

export function Lines({ place, file, isLong }: Omit<BlockProps, 'start'>): VNode {
  if (file.rows.length === 0)
    return <p class="line note">No lines to show: the file is binary or empty, or its lines are as they were.</p>;
  const starts = Array.from({ length: Math.ceil(file.rows.length / BLOCK_ROWS) }, (_, index) => index * BLOCK_ROWS);
  return (
    <div onKeyDown={moveFocus}>
      {starts.map((start) => (
        <Block place={place} file={file} start={start} isLong={isLong} />
      ))}
    </div>
  );
}
