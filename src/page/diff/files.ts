import parseDiff from 'parse-diff';

export interface Row {
  kind: 'add' | 'del' | 'same' | 'note';
  /** Its number before the change and after it. */
  before: number | null;
  after: number | null;
  code: string;
}

export interface ChangedFile {
  path: string;
  /** What happened to the file as a whole, if anything. */
  change: string | null;
  added: number;
  removed: number;
  rows: Row[];
}

const noteOf = (code: string): Row => ({ kind: 'note', before: null, after: null, code });

/** Git puts a backslash before these two in a name. */
const unescaped = (path = ''): string => path.replace(/\\(["\\])/g, '$1');

function rowOf(change: parseDiff.Change): Row {
  // Git's word on a missing line break is no line of the file.
  if (change.content.startsWith('\\')) return noteOf(change.content.slice(2));
  const code = change.content.slice(1);
  if (change.type === 'add') return { kind: 'add', before: null, after: change.ln, code };
  if (change.type === 'del') return { kind: 'del', before: change.ln, after: null, code };
  return { kind: 'same', before: change.ln1, after: change.ln2, code };
}

export function filesOf(patch: string): ChangedFile[] {
  return parseDiff(patch).map((file) => {
    const { oldMode, newMode } = file;
    const [from, to] = [unescaped(file.from), unescaped(file.to)];
    const mode = oldMode && newMode && oldMode !== newMode ? `mode ${newMode.slice(-3)}` : null;
    return {
      path: file.deleted ? from : to,
      change: file.new ? 'new' : file.deleted ? 'deleted' : from !== to ? `was ${from}` : mode,
      added: file.additions,
      removed: file.deletions,
      rows: file.chunks.flatMap(({ content, changes }) => [noteOf(content), ...changes.map(rowOf)]),
    };
  });
}
