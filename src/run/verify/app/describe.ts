// A visit to the app in words, for people and for agents.
import { clip, formatDuration, listSome, oneLine } from '../../../loop/format.js';
import { APP_START_MS, type PathVisit, type Visit } from '../../store/app.js';

export function describeStart({ start, ending }: Pick<Visit, 'start' | 'ending'>): string {
  if (start === 'up') return ending ? `The server ended while it was in use (${ending}).` : 'The app started.';
  if (start === 'silent') return `The app did not answer on the port in PORT within ${formatDuration(APP_START_MS)}.`;
  return `The app ended as it started (${ending}).`;
}

/** The same, with the line of its log that most likely says why. */
export function describeFailedStart(visit: Visit): string {
  const lines = visit.log.split('\n').filter((line) => line.trim() !== '');
  const said = lines.find((line) => /^\s*(?:[\w.]*(?:Error|Exception)\b.*:|npm error )/.test(line)) ?? lines.at(-1);
  return `${describeStart(visit)}${said ? ` It said: ${clip(oneLine(said), 200)}` : ''}`;
}

export function describeOverflow(path: string, { screen, pixels, controls }: PathVisit['overflows'][number]): string {
  const parts = [
    pixels > 0 && `is ${pixels} px too wide`,
    controls.length > 0 &&
      `cuts off ${listSome(
        controls.map((name) => `"${name}"`),
        3,
      )}`,
  ];
  return `On a ${screen}, ${path} ${parts.filter(Boolean).join(' and ')}.`;
}

export const overflowsIn = ({ overflows }: PathVisit): PathVisit['overflows'] =>
  overflows.filter(({ pixels, controls }) => pixels > 1 || controls.length > 0);

/** One sentence on what was tried, for a visit that found nothing new. */
export function summariseVisit(visit: Visit): string {
  if (visit.start === 'absent') return 'There is no app to start yet.';
  if (visit.start !== 'up') return 'The app does not start, and did not before.';
  const answers = visit.paths.map(({ path, status, overflows }) =>
    overflows.length > 0 ? `${path} loaded in a browser` : `${path} answered ${status ?? 'nothing'}`,
  );
  const hasOldFaults = visit.ending !== null || visit.paths.some(({ faults }) => faults.length > 0);
  return `The app ran with no ${hasOldFaults ? 'new ' : ''}error: ${listSome(answers)}.`;
}

function showPath(visit: PathVisit): string[] {
  const { path, status, faults, console, content } = visit;
  return [
    [`${path} answered ${status ?? 'nothing'}.`, ...faults].join('\n'),
    ...overflowsIn(visit).map((overflow) => describeOverflow(path, overflow)),
    ...(console.length > 0 ? [`The browser's console:\n${console.join('\n')}`] : []),
    ...(content ? [`It holds:\n${content}`] : []),
  ];
}

/** All that was seen. */
export function showVisit(visit: Visit): string {
  const { paths, browserTrouble, log } = visit;
  return [
    describeStart(visit),
    ...(browserTrouble ? [`${browserTrouble}, so no page was opened.`] : []),
    ...paths.flatMap(showPath),
    ...(log ? [`The server's log:\n${log}`] : []),
  ].join('\n\n');
}
