// A pull request's title and body. We rewrite only the part between two marks, and keep what people wrote around it.
import { inertMarkdown, withoutMentions } from '../../forges/comment.js';
import type { Description } from '../../forges/forge.js';
import { shortHash } from '../../host/home.js';
import { describeEvidence, EVIDENCE_LEVELS, NO_EVIDENCE } from '../../loop/evidence.js';
import { clip, oneLine, plural } from '../../loop/format.js';
import type { BranchCommit } from './branch-log.js';

export interface Summary {
  commits: BranchCommit[];
  /** In place of a title made from the commits. */
  title?: string;
  /** Text in which phrases such as "fixes #12" are looked for. */
  links: string;
  /** The issue that the branch is for, as its tracker names it. */
  closes?: string;
  /** How the last run ended. */
  note: string;
}

/** A forge may refuse a title of 256 characters, and a body of 65,536, in which people write too. */
const TITLE_CHARS = 250;
const LIST_CHARS = 20_000;
const OUR_PART = /<!-- ralph-client:begin (\w+) -->(?:(?!<!-- ralph-client:begin)[^])*?<!-- ralph-client:end -->/;
const FIRST_RELEASE_TITLE = /: \d+ of \d+ tasks? done$/;
const CLOSING =
  /\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? +((?:[\w.-]+\/[\w.-]+)?#\d+|https:\/\/[\w./-]+\/issues\/\d+)/gi;

const plain = (text: string): string => inertMarkdown(clip(oneLine(text), 500));

function section(heading: string, items: string[]): string[] {
  let left = LIST_CHARS;
  const shown = items.filter((item) => (left -= item.length + 3) > 0);
  const more = shown.length < items.length ? [`and ${items.length - shown.length} more`] : [];
  return items.length > 0 ? [`### ${heading}`, [...shown, ...more].map((item) => `- ${item}`).join('\n')] : [];
}

function titleOf(commits: BranchCommit[]): string {
  const finished = commits.filter(({ evidence }) => evidence);
  const [first, ...rest] = finished.length > 0 ? finished : commits;
  const more = rest.length > 0 ? `, and ${plural(rest.length, 'more change')}` : '';
  return `${clip(first?.subject ?? 'Bring the branch up to date', 100)}${more}`;
}

/** `existing` is the request as it stands, if there is one. */
export function describeBranch(summary: Summary, existing: Description | null): Description {
  const commits = summary.commits.filter(({ isMerge, task }) => !isMerge || task);
  const [earlier = '', titleHash] = OUR_PART.exec(existing?.body ?? '') ?? [];
  const ourTitle = clip(withoutMentions(oneLine(summary.title ?? titleOf(commits))), TITLE_CHARS);
  const keepsTitle = existing && shortHash(existing.title) !== titleHash && !FIRST_RELEASE_TITLE.test(existing.title);

  const evidence = { ...NO_EVIDENCE };
  for (const level of EVIDENCE_LEVELS) evidence[level] = commits.filter((each) => each.evidence === level).length;
  const flags = commits.flatMap(({ id, flags: own }) => own.map((flag) => `${plain(flag)} (${id.slice(0, 7)})`));
  const linking = [earlier, summary.links, ...commits.flatMap(({ subject, task }) => [subject, task])].join('\n');
  const closed = new Set([summary.closes, ...[...linking.matchAll(CLOSING)].map(([, issue]) => issue)]);
  const changes = commits.map(
    ({ id, subject, evidence: level }) => `${plain(subject)} (${id.slice(0, 7)}${level ? `, ${plain(level)}` : ''})`,
  );
  const ours = [
    `<!-- ralph-client:begin ${shortHash(ourTitle)} -->`,
    `**${describeEvidence({ evidence, flags: flags.length }) || 'No task is finished yet'}**`,
    ...section('Flags', flags),
    ...section('Changes', changes),
    [...closed].flatMap((issue) => (issue ? `Closes ${issue}` : [])).join('\n'),
    plain(summary.note),
    '<!-- ralph-client:end -->',
  ]
    .filter(Boolean)
    .join('\n\n');
  const theirs = existing?.body ?? '';
  const body = earlier ? theirs.replace(OUR_PART, () => ours) : `${ours}\n\n${theirs}`.trim();
  return { title: keepsTitle ? existing.title : ourTitle, body };
}
