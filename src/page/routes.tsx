// From the address to a screen. `pageLinks` goes the other way.
import type { VNode } from 'preact';
import { PHASES } from '../loop/facts.js';
import { pageLinks } from '../loop/page-links.js';
import { Heading } from './parts/bits.js';
import { Empty } from './parts/states.js';
import { BranchScreen } from './screens/branch.js';
import { CallScreen } from './screens/call.js';
import { DevicesScreen } from './screens/devices.js';
import { InboxScreen } from './screens/inbox.js';
import { ProjectsScreen, RunsScreen } from './screens/projects.js';
import { RequestsScreen } from './screens/requests.js';
import { RunScreen } from './screens/run/index.js';
import { TaskScreen } from './screens/task/index.js';
import { UsageScreen } from './screens/usage.js';
import { WaitingScreen } from './screens/waiting.js';

export function partsOf(hash: string): string[] {
  try {
    return hash.split('/').slice(1).filter(Boolean).map(decodeURIComponent);
  } catch {
    return [hash];
  }
}

function projectScreen([loop, kind, name, givenPhase, seq]: string[]): VNode | null {
  if (!loop) return <ProjectsScreen />;
  if (!kind) return <RunsScreen loop={loop} />;
  if (kind === 'waiting') return <WaitingScreen loop={loop} />;
  if (!name) return null;
  if (kind === 'tasks') return <TaskScreen loop={loop} id={name} />;
  if (kind === 'branches') return <BranchScreen loop={loop} branch={name} />;
  if (kind !== 'runs') return null;
  const phase = PHASES.find((each) => each === givenPhase);
  return phase ? (
    <CallScreen attempt={{ loop, run: name, phase, seq: Number(seq) }} />
  ) : (
    <RunScreen loop={loop} run={name} />
  );
}

export function Screen({ parts: [first, ...rest] }: { parts: string[] }): VNode {
  if (!first) return <InboxScreen />;
  if (first === 'requests') return <RequestsScreen />;
  if (first === 'usage') return <UsageScreen days={Number(rest[0] ?? 30)} />;
  if (first === 'devices') return <DevicesScreen />;
  const missing = (
    <>
      <Heading title="Not found" />
      <Empty title="There is no such screen">
        <a href={pageLinks.inbox()}>Go to the inbox</a>.
      </Empty>
    </>
  );
  return (first === 'projects' && projectScreen(rest)) || missing;
}
