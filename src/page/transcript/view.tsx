import type { RefObject, VNode } from 'preact';
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { Said } from '../../run/report/call-log.js';
import type { Input } from '../../service/catalogue.js';
import type { TranscriptPart } from '../../service/queries/transcript.js';
import { Notice } from '../parts/states.js';
import { Sentence, withoutColours } from '../parts/text.js';
import { useStore } from '../state/store.js';
import { TranscriptWindow, type Screen } from './window.js';

type Source = TranscriptPart['sources'][number];

const ROLES = { work: 'Builder', test: 'Tester', review: 'Reviewer' };

const BUILDER: Source = { role: 'work', stream: 'stdout' };

const nameOf = ({ role, stream }: Source): string => `${ROLES[role]}${stream === 'stderr' ? "'s errors" : ''}`;

/** Lines of one kind make one element, which keeps a part of thousands of lines quick to draw. */
function joined(said: Said[]): Said[] {
  const groups: Said[] = [];
  for (const { type, text } of said) {
    const last = groups.at(-1);
    if (last?.type === type) last.text += `\n${text}`;
    else groups.push({ type, text });
  }
  return groups;
}

function Part({ part: { part, said } }: { part: TranscriptPart }): VNode {
  const lines = useMemo(
    () => joined(said).map(({ type, text }) => <p class={`said-${type}`}>{withoutColours(text)}</p>),
    [said],
  );
  return <div data-part={part}>{lines}</div>;
}

/** Gives the window its screen. The reader's place is put back after each drawing, before the browser paints. */
function useScreen(box: RefObject<HTMLDivElement | null>): Screen {
  const afterDrawing = useRef<(() => void) | null>(null);
  useLayoutEffect(() => afterDrawing.current?.());
  const partsIn = (): HTMLElement[] => [...(box.current?.querySelectorAll<HTMLElement>('[data-part]') ?? [])];
  return {
    margins() {
      const { scrollTop = 0, scrollHeight = 0, clientHeight = 0 } = box.current ?? {};
      return { above: scrollTop, below: scrollHeight - scrollTop - clientHeight };
    },
    heightOf: (part) => partsIn().find(({ dataset }) => dataset.part === String(part))?.offsetHeight ?? 0,
    draw: (change, place) =>
      new Promise((resolve) => {
        const anchor =
          partsIn().findLast(({ offsetTop }) => offsetTop <= (box.current?.scrollTop ?? 0)) ?? partsIn()[0];
        const anchorTop = anchor?.offsetTop ?? 0;
        afterDrawing.current = () => {
          afterDrawing.current = null;
          const { current } = box;
          const shift = anchor?.isConnected ? anchor.offsetTop - anchorTop : 0;
          if (current && place !== 'keep') current.scrollTop = place === 'end' ? current.scrollHeight : 0;
          else if (current && shift !== 0) current.scrollTop += shift;
          resolve();
        };
        change();
      }),
  };
}

interface Props {
  attempt: Input<'transcript'>;
  /** A call that is running opens at its end, and follows it. */
  isLive: boolean;
}

function Reader({
  attempt,
  isLive,
  source,
  onSource,
}: Props & { source: Source; onSource: (source: Source) => void }): VNode {
  const box = useRef<HTMLDivElement>(null);
  const screen = useScreen(box);
  const [reader] = useState(() => new TranscriptWindow({ ...attempt, ...source }, screen, isLive ? 'end' : 0));
  const { parts, latest, error } = useStore(reader.shown);
  useEffect(() => {
    void reader.open();
    return () => reader.close();
  }, []);

  const others = (latest?.sources ?? []).filter((each) => nameOf(each) !== ROLES.work);
  const isSilent = latest?.parts === 1 && parts.every(({ said }) => said.length === 0);
  return (
    <div class="transcript">
      <div class="buttons">
        {others.length > 0 &&
          [BUILDER, ...others].map((each) => (
            <button aria-pressed={nameOf(each) === nameOf(source)} onClick={() => onSource(each)}>
              {nameOf(each)}
            </button>
          ))}
        {latest && latest.parts > 1 && (
          <span class="scrubber">
            <button onClick={() => reader.jump(0)}>Start</button>
            <input
              type="range"
              aria-label="Place in the transcript"
              min={0}
              max={latest.parts - 1}
              value={parts[0]?.part === 0 ? 0 : parts.at(-1)?.part}
              onChange={({ currentTarget }) => reader.jump(currentTarget.valueAsNumber)}
            />
            <button onClick={() => reader.jump('end')}>End</button>
          </span>
        )}
      </div>
      {error && error.kind !== 'offline' && (
        <Notice>
          <Sentence text={error.message} />
        </Notice>
      )}
      <div ref={box} class="said" tabIndex={0} role="group" aria-label="Transcript" onScroll={() => reader.onScroll()}>
        {!latest && <p class="soft">{error ? 'Nothing could be read yet.' : 'Loading…'}</p>}
        {isSilent && (
          <p class="soft">{latest.isOver ? 'The agent printed nothing.' : 'The agent has printed nothing yet.'}</p>
        )}
        {parts.map((part) => (
          <Part key={part.part} part={part} />
        ))}
      </div>
    </div>
  );
}

export function Transcript({ attempt, isLive }: Props): VNode {
  const [source, setSource] = useState(BUILDER);
  return (
    <Reader
      key={JSON.stringify([attempt, source])}
      attempt={attempt}
      isLive={isLive}
      source={source}
      onSource={setSource}
    />
  );
}
