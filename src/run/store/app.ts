// The project's app, and what the runner saw when it tried it.
import * as z from 'zod/mini';
import { artifactsSchema } from './artifacts.js';
import { boolean, maybeText, number, text, texts } from './fact-schemas.js';

/** An app must answer on its port within this time. */
export const APP_START_MS = 60_000;

const pathVisitSchema = z.object({
  path: text,
  /** Null if no answer came. */
  status: z.nullable(number),
  isPage: boolean,
  /** Uncaught errors, answers with a 5xx, and the page's failed requests to the app. */
  faults: texts,
  console: texts,
  /** One for each screen on which a browser showed it. */
  overflows: z.array(z.object({ screen: text, pixels: number, controls: texts })),
  /** A page's outline, or the start of any other answer. */
  content: text,
});
export type PathVisit = z.infer<typeof pathVisitSchema>;

export const visitSchema = z.object({
  /** An `absent` app has not been written yet. A `silent` one runs, and does not answer on its port. */
  start: z.enum(['up', 'absent', 'crashed', 'silent']),
  /** How the server ended, if it did so by itself. */
  ending: maybeText,
  log: text,
  paths: z.array(pathVisitSchema),
  /** Why pages were not opened in a browser. */
  browserTrouble: maybeText,
});
export type Visit = z.infer<typeof visitSchema>;

export const storedVisitSchema = z.object({
  ...visitSchema.shape,
  /** Names the code that ran. Null without git. */
  code: maybeText,
  pictures: artifactsSchema,
});
export type StoredVisit = z.infer<typeof storedVisitSchema>;

export const appSchema = z.object({
  command: text,
  paths: texts,
  /** Of the branch as the run found it, and of the last work that landed. */
  firstVisit: z.nullable(storedVisitSchema),
  lastVisit: z.nullable(storedVisitSchema),
});
export type App = z.infer<typeof appSchema>;
