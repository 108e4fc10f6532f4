// What is needed of an issue tracker. github-issues.ts is the one that exists.

/** Something that a person with write access said. */
export interface Remark {
  id: string;
  author: string;
  body: string;
}

export interface ListedIssue {
  number: number;
  createdAt: string;
  /** Changes whenever the issue does. */
  updatedAt: string;
  labels: string[];
  isBlocked: boolean;
}

export interface Issue {
  id: string;
  number: number;
  title: string;
  body: string;
  isOpen: boolean;
  labels: string[];
  /** When a person with write access last labelled it, or '' if none has. */
  labelledAt: string;
  /** Why its text does not count, if it does not. */
  distrust: string | null;
  remarks: Remark[];
  /** Our status comment, and the labellings that any runner has claimed in one. */
  statusId: string | null;
  claims: string[];
}

export interface Tracker {
  /** All open issues with the label, and how many requests that took. */
  list(label: string): Promise<{ issues: ListedIssue[]; requests: number }>;
  /** With no label given, any label from a person with write access vouches for the text. */
  read(number: number, label: string | null): Promise<Issue>;
  /** Writes or replaces the status comment, which also claims the labelling of that time. */
  report(issue: Issue, labelledAt: string, text: string): Promise<void>;
}
