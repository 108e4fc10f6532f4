export const INTERVIEW_FILE = 'SPECS_INTERVIEW.md';

/** How an approval says that it would overwrite specs. */
export const REPLACES = 'This replaces';
