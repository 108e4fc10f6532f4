// What is wrong with the app now, and was not before. `before` is null where there was no app.
import type { PathVisit, Visit } from '../../store/app.js';
import { describeFailedStart, describeOverflow, describeStart, overflowsIn } from './describe.js';

/** A page that was too wide already must grow by more than this. */
const SLACK_PIXELS = 16;

/** Times, ids and the hashes in file names differ from one start to the next. */
const gist = (fault: string): string => fault.replace(/(?<!answered )\b[\w-]*\d[\w-]*/g, '#');

const samePath = (before: Visit | null, { path }: PathVisit): PathVisit | undefined =>
  before?.paths.find((each) => each.path === path);

function newFaultsAt(before: Visit | null, now: PathVisit): string[] {
  const old = samePath(before, now);
  const { path, status, faults } = now;
  // A path that never had an answer may be for a later task to write.
  const hasGone = status !== null && status >= 400 && status < 500 && (old?.status ?? 400) < 400;
  if (hasGone) return [`GET ${path} answered ${status}`];
  if (old?.isPage && now.isPage && before?.browserTrouble) return [];
  const known = new Set(old?.faults.map(gist));
  return faults
    .filter((fault) => !known.has(gist(fault)))
    .map((fault) => (fault.includes(` ${path} `) ? fault : `${path}: ${fault}`));
}

export function newFaults(before: Visit | null, now: Visit): string[] {
  const was = before?.start ?? 'absent';
  if (now.start !== 'up')
    return was === 'up' || (was === 'absent' && now.start !== 'absent') ? [describeFailedStart(now)] : [];
  const crash = now.ending && !(was === 'up' && before?.ending) ? [describeStart(now)] : [];
  return [...crash, ...now.paths.flatMap((path) => newFaultsAt(before, path))];
}

export function newOverflows(before: Visit | null, now: Visit): string[] {
  if (before?.browserTrouble) return [];
  return now.paths.flatMap((visit) =>
    overflowsIn(visit).flatMap((overflow) => {
      const old = samePath(before, visit)?.overflows.find(({ screen }) => screen === overflow.screen);
      const [pixels, controls] = [old?.pixels ?? 0, old?.controls.length ?? 0];
      const isWider = overflow.pixels > (pixels > 1 ? pixels + SLACK_PIXELS : 1);
      return isWider || overflow.controls.length > controls ? describeOverflow(visit.path, overflow) : [];
    }),
  );
}
