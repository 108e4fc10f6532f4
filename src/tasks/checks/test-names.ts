import { withoutColours } from '../markdown/colours.js';
import { cargo } from './runners/cargo.js';
import { go } from './runners/go.js';
import { jest } from './runners/jest.js';
import { mocha } from './runners/mocha.js';
import { nodeSpec, tap } from './runners/node.js';
import { pytest } from './runners/pytest.js';
import { Names } from './runners/names.js';
import { vitest } from './runners/vitest.js';

const MAX_LINE_LENGTH = 1000;
/** `pnpm -r test` begins each line with the package's folder and the script. */
const WORKSPACE_PREFIX = /^[\w@./-]+ test[\w:-]*:( |$)/;

/**
 * Reads the names of tests from a check's output, whichever runners made it. A name is its file, suites and title
 * joined by " > ", as far as the output gives them. Where a runner lists no passing tests, as jest, vitest, pytest and
 * go do by default, the file or package stands for them. One that cannot be loaded is a failing name.
 */
export class TestResults {
  private readonly readers = [jest, vitest, tap, nodeSpec, mocha, pytest, go, cargo].map((start) => {
    const names = new Names();
    return { names, read: start(names) };
  });

  push(line: string): void {
    const text = withoutColours(line.slice(0, MAX_LINE_LENGTH)).replace(WORKSPACE_PREFIX, '').trimEnd();
    if (text !== '') for (const { read } of this.readers) read(text);
  }

  failing(): string[] {
    return this.all(false);
  }

  /** A name that two tests share passes only if both do. */
  passing(): string[] {
    const failing = new Set(this.failing());
    return this.all(true).filter((name) => !failing.has(name));
  }

  private all(passed: boolean): string[] {
    return [...new Set(this.readers.flatMap(({ names }) => names.list(passed)))].sort();
  }
}
