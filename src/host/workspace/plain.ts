import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { RalphError } from '../../loop/errors.js';
import { isReadable } from '../files.js';
import { byPath, classify, newestChangeMs, stampOf } from './file-state.js';
import { NOTHING_UNLANDED, type Base, type Change, type FileState, type Roles, type Workspace } from './types.js';

/** With no ignore rules to go by, these are taken to be a tool's, not the agent's. */
const GENERATED = new Set(['.git', 'node_modules', '__pycache__', '.pytest_cache', '.venv', 'target', 'coverage']);
const MOST_FILES = 100_000;

/** A folder without git: changes are seen, but nothing can be committed or rolled back. */
export class PlainWorkspace implements Workspace {
  constructor(
    readonly root: string,
    private readonly roles: Roles,
  ) {}

  begin(): Promise<Base> {
    return Promise.resolve({ head: null, branch: null, files: this.scan(new Map()), users: [] });
  }

  settle(base: Base): Promise<Change> {
    const before = byPath(base.files);
    const after = byPath(this.scan(before));
    const paths = [...new Set([...before.keys(), ...after.keys()])];
    const changed = paths.filter((path) => before.get(path)?.stamp !== after.get(path)?.stamp);
    const kinds = classify(this.root, changed, (path) => before.has(path));
    return Promise.resolve({ head: null, ...kinds, unlanded: NOTHING_UNLANDED, notes: [] });
  }

  lastChangeMs(): Promise<number> {
    return Promise.resolve(newestChangeMs(this.root, this.walk('', [])));
  }

  private scan(known: Map<string, FileState>): FileState[] {
    return this.walk('', [])
      .filter((path) => !this.roles.isManaged(path))
      .map((path) => ({ path, ...stampOf(join(this.root, path), known.get(path)), head: null, index: null }));
  }

  private walk(dir: string, found: string[]): string[] {
    for (const entry of readdirSync(join(this.root, dir), { withFileTypes: true })) {
      const path = join(dir, entry.name);
      if (GENERATED.has(entry.name) || this.roles.isIgnored(path)) continue;
      if (entry.isDirectory()) {
        if (isReadable(join(this.root, path))) this.walk(path, found);
      } else if (found.push(path) > MOST_FILES) {
        throw new RalphError(`${this.root} has more than ${MOST_FILES} files and no git. Run \`git init\` there.`);
      }
    }
    return found;
  }
}
