const MAX_NAMES = 50_000;
const MAX_NAME_LENGTH = 400;
const MAX_NESTING = 30;

/** Starts to read one runner's output. What it returns is given every line that is not blank, without colours. */
export type Runner = (names: Names) => (line: string) => void;

/** The names of passed and of failed tests, up to a bound on each. */
export class Names {
  private readonly passed = new Set<string>();
  private readonly failed = new Set<string>();
  /** Applied when names are listed, for what a runner tells only later. */
  rename = (name: string): string => name;

  add(passed: boolean, ...parts: string[]): void {
    const names = passed ? this.passed : this.failed;
    const name = parts.filter(Boolean).join(' > ').slice(0, MAX_NAME_LENGTH);
    // A copy, since a slice would keep the whole chunk of output that it was cut from.
    if (names.size < MAX_NAMES) names.add(Buffer.from(name).toString());
  }

  withdrawPass(name: string): void {
    this.passed.delete(name);
  }

  list(passed: boolean): string[] {
    return [...(passed ? this.passed : this.failed)].map(this.rename);
  }

  addAll(other: Names, prefix = ''): void {
    for (const passed of [true, false]) for (const name of other.list(passed)) this.add(passed, prefix, name);
  }
}

interface Suite {
  indent: number;
  name: string;
  /** Whether a test in it has been reported, and whether one failed. */
  hasTests?: boolean;
  hasFailure?: boolean;
}

/** The suites around a line, in output that nests by indenting. */
export class Suites {
  private open: Suite[] = [];

  around(indent: number): Suite[] {
    return (this.open = this.open.filter((suite) => suite.indent < indent));
  }

  names(indent: number): string[] {
    return this.around(indent).map(({ name }) => name);
  }

  enter(indent: number, name: string): void {
    if (this.around(indent).length < MAX_NESTING) this.open.push({ indent, name });
  }

  at(indent: number): Suite | undefined {
    return this.open.find((suite) => suite.indent === indent);
  }
}

export const indentOf = (line: string): number => line.length - line.trimStart().length;

/** An absolute path differs from one worktree to the next, so only its last part is kept. */
export function withoutFolder(name: string): string {
  return /^(?:\/|[A-Z]:\\).*\.[cm]?[jt]sx?$/.test(name) ? name.replace(/^.*[\\/]/, '') : name;
}
