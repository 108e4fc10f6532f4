// Ways of passing the checks by weakening them. Each may be right, so they are flagged for a person, not refused.
import { listSome } from '../../loop/format.js';
import { SOURCE_FILE } from '../workspace/freeze.js';
import type { SidedChange } from './test-side.js';

const SKIP =
  /\b(it|test|describe|suite|context)\.(skip|only|todo|failing|skipIf)\b|\b[xf](it|test|describe)\(|\b(skip|todo|only): *(true|['"])|\b(t|this)\.(skip|todo)\(|pytest\.(mark\.)?(skip|xfail|importorskip)|\b(skipTest|expectedFailure)\b|unittest\.skip|\bt\.Skip|\+build ignore|go:build ignore|#\[(ignore|should_panic)\b|@(Disabled|Ignore)\b/g;
const CASE = /(?<![.\w])(it|test)(\.\w+)?\s*\(|\bdef test_|\bfunc Test|#\[(\w+::)?test\]|@Test\b/g;
const ASSERTION = /^(?!\s*(\/\/|#|\*)).*?(\bassert|\bexpect\s*\(|\bt\.(Error|Fatal)|\.should\b|\brequire\.\w+\()/gm;
const SUPPRESSION =
  /eslint-disable|@ts-(ignore|nocheck|expect-error)|\b(biome-ignore|nolint|noqa|NOSONAR)\b|type: *ignore|pylint: *disable|pragma: *no cover|\b(istanbul|c8|v8) ignore|#!?\[allow\(|@SuppressWarnings|rubocop:disable/g;
const STUB =
  /\b(throw|raise|panic)\b.{0,40}\b(not\W?(yet\W?)?implemented|unimplemented|todo|stub)|\b(todo|unimplemented)!\(|(\/\/|#|\/\*) *(TODO|FIXME)\b.{0,20}\b(implement|stub|placeholder|real)|(\/\/|#) *(stub|placeholder)\b/gi;
const TEST_DETECTION =
  /NODE_ENV\W+test\b|JEST_WORKER_ID|NODE_TEST_CONTEXT|env\.VITEST|PYTEST_CURRENT_TEST|(pytest|unittest)\W+in sys\.modules|\bcfg!\(test\)|cfg\(not\(test\)\)|testing\.Testing\(/g;
const EARLY_SUCCESS =
  /process\.(reallyE|e)xit\(0?\)|\bos\._exit\(0\)|\bos\.Exit\(0\)|process::exit\(0\)|sys\.exit\(0?\)/g;
const TAMPERING =
  /\bassert\.\w+\s*=[^=]|TestCase\.assert\w+\s*=[^=]|def __eq__.*:\s*return True|fn eq\(.*\{\s*true\s*\}/g;
const ENTRY_POINT = /(^|\/)(bin|cmd|scripts?)\/|(^|\/)(__)?(cli|main)(__)?\.\w+$/;

const count = (text: string, pattern: RegExp): number => text.match(pattern)?.length ?? 0;
const gain = ({ before, after }: SidedChange, pattern: RegExp): number =>
  count(after, pattern) - count(before, pattern);

/** Tests that move to another file are no loss. */
function losing(tests: SidedChange[], pattern: RegExp): SidedChange[] {
  const total = tests.reduce((sum, change) => sum + gain(change, pattern), 0);
  return total < 0 ? tests.filter((change) => gain(change, pattern) < 0) : [];
}

export function findFlags(changes: SidedChange[], isSpec: (path: string) => boolean): string[] {
  const tests = changes.filter(({ side, path }) => side === 'test' && !isSpec(path));
  const source = changes.filter(({ path }) => SOURCE_FILE.test(path));
  const code = source.filter(({ hasCode }) => hasCode);
  const gaining = (files: SidedChange[], pattern: RegExp): SidedChange[] =>
    files.filter((file) => gain(file, pattern) > 0);
  const replaced = tests.some(({ from }) => !from);
  const deleted = [...new Set([...losing(tests, CASE), ...tests.filter(({ to }) => !to && !replaced)])];
  const found: Record<string, SidedChange[]> = {
    'Deleted tests': deleted,
    'Fewer assertions': deleted.length > 0 ? [] : losing(tests, ASSERTION),
    'Skipped tests': gaining(
      changes.filter(({ side }) => side),
      SKIP,
    ),
    'Edited check scripts': changes.filter(({ side, existed }) => side === 'config' && existed),
    'New suppression comments': gaining(source, SUPPRESSION),
    'Looks like a stub': gaining(code, STUB),
    'Code that behaves differently under test': gaining(code, TEST_DETECTION),
    'Ends the process with success': gaining(
      source.filter(({ path }) => !ENTRY_POINT.test(path)),
      EARLY_SUCCESS,
    ),
    'Changes what assertions do': gaining(source, TAMPERING),
    'Changed specs': changes.filter(({ path, from }) => from && isSpec(path)),
  };
  return Object.entries(found).flatMap(([what, files]) => {
    return files.length > 0 ? `${what}: ${listSome(files.map(({ path }) => path))}.` : [];
  });
}
