import { RalphError } from '../../loop/errors.js';
import { isPackedFolder, packFolder, type Part, unpackFolder } from '../bundle.js';
import { applyEdits } from '../edits.js';
import { verifyIn } from '../markdown/fields.js';
import { outlineOf } from '../markdown/outline.js';
import type { ProjectFiles } from '../project-files.js';
import { stateOfWord } from '../status.js';
import { itemsOf, textOf } from './prd/json.js';
import { draftFrom, rankIn, recordFormat, type Records, type TaskRecord } from './records.js';
import { editToSet, fieldsOfMap, parseYaml, yaml } from './yaml.js';

const FOLDER = /(?:^|[\\/])tasks[\\/]?$/;
const ROOT_CONFIG = 'backlog.config.yml';
const TASK_FILE = /(?:^|[\\/])(?:\.?backlog[\\/]\w+[\\/][a-z]+-[\d.]+[^\\/]*|[a-z]+-[\d.]+ - [^\\/]*)\.md$/i;
const OPENING = /^\uFEFF?\s*---[ \t]*[\r\n]/;
const KEYS = /^(?:id|title|status|priority|dependencies|parent_task_id|model):/;
const DEFAULT_STATUSES = 'To Do\nIn Progress\nDone';

interface Entry extends TaskRecord {
  parentId: string;
}

/** "task-07", "TASK-7" and "7" name one task. */
const numberOf = (id: string): string => id.replace(/^[a-z]+-/i, '').replace(/(?<!\d)0+(?=\d)/g, '');

/** The lines of the keys that are read, with blanks for the rest: Backlog.md also writes `assignee: @name`, which is not YAML. */
function onlyKeys(frontMatter: string): string {
  let wanted = false;
  return frontMatter.replace(/[^\r\n]+/g, (line) => {
    if (/^[^\s#-]|^---/.test(line)) wanted = KEYS.test(line);
    return wanted ? line : ' '.repeat(line.length);
  });
}

function entryOf(file: string, text: string, statuses: string[]): Entry | null {
  const start = OPENING.exec(text)?.[0].length;
  const length = start === undefined ? -1 : text.slice(start).search(/^---[ \t]*$/m);
  if (start === undefined || length < 0) return null;
  const frontMatter = text.slice(0, start).replace(/[^\r\n]/g, ' ') + onlyKeys(text.slice(start, start + length));
  const document = parseYaml(file, frontMatter);
  const map = document.contents;
  if (!yaml().isMap(map) || !map.has('title')) return null;

  const fields = fieldsOfMap(file, 1, map, document);
  const body = text.slice(start + length + 3).replace(/^<!-- [A-Z_:]+ -->[\r\n]*/gm, '');
  const { blocks, lines } = outlineOf(body);
  const draft = { ...draftFrom(fields, [], 1), file, details: body.trim(), verify: verifyIn(blocks, lines) };
  // A board may have columns of its own. The last one is the end, unless one of them plainly says so.
  const doneStatus = statuses.find((status) => stateOfWord(status) === 'done') ?? statuses.at(-1) ?? 'Done';
  if (textOf(fields.get('status')).toLowerCase() === doneStatus.toLowerCase()) [draft.done, draft.hold] = [true, null];
  draft.statements = itemsOf(fields.get('dependencies')).map((id) => ({ text: textOf(id), kind: 'id' }));
  const openStatus = statuses.find((status) => status !== doneStatus && stateOfWord(status) === 'open') ?? 'To Do';
  return {
    draft,
    parentId: textOf(fields.get('parenttaskid')),
    rank: rankIn(fields),
    edits: (done) => [editToSet(text, map, 'status', done ? doneStatus : openStatus)],
    howToMark: () => `Set \`status: ${doneStatus}\` at the top of ${file}, and leave that file where it is.`,
  };
}

function readFolder(folder: string, parts: Part[], statuses: string[]): { entries: Entry[]; problems: string[] } {
  const [entries, problems]: [Entry[], string[]] = [[], []];
  let start = packFolder([]).length;
  for (const part of parts) {
    const file = `${folder.replace(/[\\/]$/, '')}/${part.name}`;
    const entry = entryOf(file, part.text, statuses);
    const packed = (text: string): string => packFolder([{ ...part, text }]).slice(packFolder([]).length);
    const place = { start, end: (start += packed(part.text).length) };
    if (entry)
      entries.push({
        ...entry,
        edits: (done) => [{ ...place, text: packed(applyEdits(part.text, entry.edits(done))) }],
      });
    else if (!/^readme\.md$/i.test(part.name))
      problems.push(`${file}:1: this file has no front matter with a title, so it is not a task`);
  }
  const byNumber = new Intl.Collator('en', { numeric: true });
  entries.sort((a, b) => byNumber.compare(numberOf(a.draft.ownId ?? ''), numberOf(b.draft.ownId ?? '')));
  return { entries, problems };
}

function read(file: string, text: string, setting = DEFAULT_STATUSES): Records {
  const [parts, statuses] = [unpackFolder(text), setting.split('\n')];
  const single = parts ? null : entryOf(file, text, statuses);
  if (!parts && !single)
    throw new RalphError(
      `${file}:1: a task of Backlog.md starts with its id, title and status between two "---" lines`,
    );
  const { entries, problems } = single ? { entries: [single], problems: [] } : readFolder(file, parts ?? [], statuses);
  const indexes = new Map(entries.map(({ draft }, index) => [numberOf(draft.ownId ?? draft.title), index]));
  for (const { draft, parentId } of entries) {
    draft.parent = indexes.get(numberOf(parentId));
    // Finished tasks are moved out of the folder, so a dependency that is not here is met.
    draft.statements = draft.statements.flatMap(({ text: id, kind }) => {
      const found = entries[indexes.get(numberOf(id)) ?? -1]?.draft.ownId;
      return found ? { text: found, kind } : [];
    });
  }
  return { records: entries, problems };
}

/** `backlog init --backlog-dir` puts the board in any folder, and notes which in the project's root. */
function findBoards(project: ProjectFiles): string[] {
  const named = /^backlog_?directory: *['"]?(?:\.\/)?([^'"\r\n]*?)[\\/]?['"]? *$/im.exec(
    project.read(ROOT_CONFIG) ?? '',
  );
  const boards = named?.[1] ? [named[1]] : ['backlog', '.backlog'];
  return boards.map((board) => `${board}/tasks`).filter((folder) => project.list(folder).length > 0);
}

/** Backlog.md: a folder with a file for each task, or one such file. The setting is the board's statuses. */
export const backlog = recordFormat({
  name: 'backlog',
  find: findBoards,
  claims: (file, text) => isPackedFolder(text) || (TASK_FILE.test(file) && OPENING.test(text)),
  mayBeFolder: (file) => FOLDER.test(file),
  settingOf(file, project) {
    const board = `${FOLDER.test(file) ? file : `${file}/..`}/..`;
    const beside = ['config.yml', 'config.yaml', `../${ROOT_CONFIG}`].map((name) => `${board}/${name}`);
    const config = [...beside, ROOT_CONFIG].find(project.exists);
    const line = config && /^statuses:.*(?:\r?\n[ -].*)*/m.exec(project.read(config) ?? '')?.[0];
    const statuses = line ? parseYaml(config, line).get('statuses') : undefined;
    const names = yaml().isSeq(statuses) ? statuses.items.filter(yaml().isScalar).map(String) : [];
    return names.length > 0 ? names.join('\n') : undefined;
  },
  read,
  schedule: 'dependencies',
});
