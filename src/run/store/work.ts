// The state of a working folder's uncommitted files, and who made each. Paths are relative to the top of the repository, or without git to the folder.
import * as z from 'zod/mini';
import { added, maybeText, text, texts } from './fact-schemas.js';

const fileStateSchema = z.object({
  path: text,
  /** Names the content; null for a file that is gone. */
  stamp: maybeText,
  /** Size and times, so that an untouched file is not read again. */
  stat: text,
  head: maybeText,
  index: maybeText,
  /** Set where git was told not to look at the file. */
  flag: z.optional(z.enum(['skip-worktree', 'assume-unchanged'])),
  /**
   * Both are protected like any file of the user's, but land whole with the agent's work. `joined` is a file of that
   * work which a person has edited since it was candidate `joinedAt`. `output` was written while the checks ran.
   */
  role: z.optional(z.enum(['joined', 'output'])),
  joinedAt: z.optional(maybeText),
});
export type FileState = z.infer<typeof fileStateSchema>;

const fileStates = z.array(fileStateSchema);

const workSchema = z.object({
  paths: texts,
  /** The user's uncommitted files among them, as they were before the agent's edit. */
  shared: fileStates,
});
/** The files that an agent has changed and the runner has not committed. */
export type Work = z.infer<typeof workSchema>;

export const NO_WORK: Work = { paths: [], shared: [] };

export const snapshotSchema = z.object({
  head: maybeText,
  branch: maybeText,
  /** Every file that differs from HEAD; without git, every file. */
  files: fileStates,
  /** The user's uncommitted work. A copy of each file is saved. */
  users: fileStates,
  /** What git ignores, and repositories inside this one. They stay the user's. A folder ends in a slash. */
  hidden: added(texts, []),
  /** The files that a hard link protects during the call. */
  linked: added(texts, []),
  /** What the call's git commands write into the reflog. The first release gave none. */
  label: added(maybeText, null),
  /** It grows even when HEAD has moved and come back. */
  reflogBytes: z.optional(z.number()),
});
/** A working folder just before a call. */
export type Snapshot = z.infer<typeof snapshotSchema>;

export const frozenWorkSchema = z.object({
  /** The work as a commit on no branch, without the plan and the progress file. Null without git. */
  commit: maybeText,
  tree: maybeText,
  /** Its parent, where the branch stands. */
  base: maybeText,
  /** The same, but with `published` undone: the project without any of the work. */
  origin: maybeText,
  work: workSchema,
  /** The folder as it was, to tell what has changed since. */
  files: fileStates,
  /** The agent's own commits, which wait off the branch until the work has passed. */
  own: z.nullable(z.object({ base: maybeText, tip: text })),
  /** Those that cannot be taken off the branch, newest first: they are pushed, or others have built on them. */
  published: texts,
  /** Files with edits of the agent's that could not be told from the user's, and so are not in the commit. */
  withheld: texts,
  /** New files that must never be committed, each with the reason. */
  leftOut: z.array(z.object({ path: text, why: text })),
  /** Files that the work cannot do without, and into which it has put a secret. */
  secrets: texts,
});
/** An agent's work as a commit, with what is needed to take it out of its folder again. */
export type FrozenWork = z.infer<typeof frozenWorkSchema>;

const stamps = z.record(text, maybeText);

export const ownershipSchema = z.object({
  unlanded: workSchema,
  /** The key of the task it belongs to. */
  owner: maybeText,
  /** That task's title, by which a later run knows it. */
  title: z.optional(text),
  /** Each file as the loop left it, to tell whether a person has changed it since, and the candidate that it was. */
  stamps,
  commit: added(maybeText, null),
  /** Files that the checks wrote, or that were left out of a commit, as they were then. */
  outputs: added(stamps, {}),
  /** Set while the work is being taken out of the folder. */
  leaving: added(z.nullable(frozenWorkSchema), null),
});
/** Which uncommitted files in a folder are not the user's. The checkout's own record outlives the run. */
export type Ownership = z.infer<typeof ownershipSchema>;
