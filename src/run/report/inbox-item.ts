import { shortHash } from '../../host/home.js';
import type { EvidenceLevel } from '../../loop/evidence.js';
import type { Artifact } from '../store/artifacts.js';
import { ITEM_HEADINGS, type ItemKind } from './inbox-kinds.js';

export interface InboxItem {
  /** What `inbox --dismiss` takes. The same matter always has the same id. */
  id: string;
  kind: ItemKind;
  workflowId: string;
  project: string;
  dir: string;
  at: string;
  task: { id: string; title: string; hasOwnId: boolean } | null;
  /** The question, the flags, or what went wrong. */
  text: string;
  failingTests: string[];
  hookOutput: string | null;
  closingMessage: string;
  evidence: EvidenceLevel | null;
  /** What was shown of the work, in sentences, and the files that are kept with it. */
  shown: string[];
  artifacts: Artifact[];
  /** The work: commits that landed, or the ref that holds what did not. */
  commits: string[];
  ref: string | null;
  /** What a loop that is waiting would take. */
  replies: ('answer' | 'approve')[];
  /** The specs that approving would overwrite. */
  replaces: string | null;
  schedule: string | null;
  /** A work branch that waits to be landed. */
  branch: string | null;
  /** The name of the request that it is about. Its `task` then stands for the whole request. */
  request: string | null;
  /** The run that ended badly or that waits, and the page of an issue that has asked. */
  run: string | null;
  url: string | null;
  /** The commit that a decision would act on. */
  commit: string | null;
  /** For a decision to bring along, so that it changes nothing once the matter has moved on. */
  version: string | null;
  /** The command that a person most likely wants, and the other possible ones. */
  command: string;
  alternatives: string[];
}

/** An item before it is given its project. `key` names the matter. */
export type Found = Pick<InboxItem, 'kind' | 'text' | 'command'> & Partial<InboxItem> & { key: string; atMs: number };

export const ITEM_ID = /^[0-9a-f]{7}$/;
export const idOf = (loop: string, key: string): string => shortHash(`${loop} ${key}`, 7);

/** The most pressing kind first, and within a kind by project and time. */
export function sortItems(items: InboxItem[]): InboxItem[] {
  const rank = ({ kind }: InboxItem): number => Object.keys(ITEM_HEADINGS).indexOf(kind);
  const placeOf = ({ workflowId, at }: InboxItem): string => `${workflowId} ${at}`;
  return items.toSorted((a, b) => rank(a) - rank(b) || (placeOf(a) < placeOf(b) ? -1 : 1));
}
