import type { VNode } from 'preact';
import { useContext } from 'preact/hooks';
import { DiffView } from '../diff/view.js';
import { Heading, ProjectLink, Section } from '../parts/bits.js';
import { Decisions } from '../parts/decisions.js';
import { Answer, ChangedNotice } from '../parts/states.js';
import { Sentence } from '../parts/text.js';
import { useQuery } from '../state/query.js';
import { useSeen } from '../state/seen.js';
import { InboxContext } from '../state/session.js';

export function BranchScreen({ loop, branch }: { loop: string; branch: string }): VNode {
  const item = useContext(InboxContext).data?.items.find((each) => each.workflowId === loop && each.branch === branch);
  const diff = useQuery('diff', { loop, id: branch }, { renewOn: item?.version });
  const seen = useSeen(diff.data?.version);
  return (
    <>
      <Heading title={branch} above={<ProjectLink loop={loop} />} />
      <ChangedNotice seen={seen} />
      {item && (
        <p class="lead">
          <Sentence text={item.text} />
        </p>
      )}
      {diff.data?.kind === 'branch' && diff.data.changes.length > 0 && (
        <Decisions
          subject={{ loop, branch, version: seen.version }}
          offers={item?.request ? ['land', 'drop'] : ['land']}
        />
      )}
      <Section title="What it adds to your branch">
        <Answer to={diff}>{(data) => <DiffView diff={data} />}</Answer>
      </Section>
    </>
  );
}
