import { markdownFormat } from '../markdown/format.js';

const BOX = '^\\uFEFF?[ \\t]*(?:[-*+]|\\d+[.)])[ \\t]+\\[.?\\][ \\t]+';
const ANY_BOX = new RegExp(BOX, 'gm');
const NUMBERED_BOX = new RegExp(`${BOX}[*[]{0,3}((?:[A-Z]\\d{1,4}){0,3}T-?\\d+)`, 'gim');
const TAGGED_BOX = new RegExp(`${BOX}\\S{1,30}[ \\t]+\\[(?:P|US\\d+)\\]`, 'im');

function claims(file: string, text: string): boolean {
  const first = text.matchAll(NUMBERED_BOX).next().value;
  if (!first) return false;
  const padded = /\d{3}$/.test(first[1] ?? '');
  const named = /(?:^|[\\/])tasks\.md$/i.test(file) || /^\uFEFF?# (?:\w+ )?tasks\b/im.test(text);
  if (!TAGGED_BOX.test(text) && !(padded && (named || /^#+ phase \d/im.test(text)))) return false;
  // Boxes without ids are ignored here, which would hide most of a plan that has only a few ids.
  return (text.match(NUMBERED_BOX)?.length ?? 0) * 4 >= (text.match(ANY_BOX)?.length ?? 0);
}

/** SpecKit's tasks.md. Boxes without an id are checkpoints and exit criteria. */
export const speckit = markdownFormat({
  name: 'speckit',
  claims,
  schedule: 'parallel-marks',
  findTasks: (document) => ({
    blocks: [...document.boxes].filter((block) => /\d/.test(document.headline(block).id ?? '')),
    byBoxes: true,
  }),
});
