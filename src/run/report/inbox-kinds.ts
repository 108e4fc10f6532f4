/** Each kind of item in the inbox, the most pressing first, with the heading that the terminal and the page give it. */
export const ITEM_HEADINGS = {
  question: 'Question',
  waiting: 'Waiting',
  // Set aside by --strict. Programs know it by this name.
  held: 'Set aside',
  'set-aside': 'Set aside',
  branch: 'Branch',
  flag: 'Flag',
  run: 'Run',
  // An issue or a pull request, on any service. Programs know it by this name.
  github: 'Issue or pull request',
  schedule: 'Schedule',
  'old-runs': 'Old runs',
  landed: 'Landed',
};

export type ItemKind = keyof typeof ITEM_HEADINGS;
