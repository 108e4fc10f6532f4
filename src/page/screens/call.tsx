import type { VNode } from 'preact';
import { pageLinks } from '../../loop/page-links.js';
import type { Input } from '../../service/catalogue.js';
import { Heading, ProjectLink } from '../parts/bits.js';
import { Answer } from '../parts/states.js';
import { useQuery } from '../state/query.js';
import { Transcript } from '../transcript/view.js';

/** One iteration's transcript, on a screen of its own. */
export function CallScreen({ attempt }: { attempt: Input<'checks'> & { loop: string } }): VNode {
  const query = useQuery('transcript', { ...attempt, part: 0 });
  const above = (
    <>
      <ProjectLink loop={attempt.loop} />
      <a href={pageLinks.run(attempt.loop, attempt.run)}>Its run</a>
    </>
  );
  return (
    <div class="whole-call">
      <Heading title={query.data ? `#${query.data.iteration} ${query.data.title}` : 'Transcript'} above={above} />
      <Answer to={query}>{({ isOver }) => <Transcript attempt={attempt} isLive={!isOver} />}</Answer>
    </div>
  );
}
