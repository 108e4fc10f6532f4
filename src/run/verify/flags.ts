// Ways of passing the checks by weakening them. Each may be right, so they are flagged for a person, not refused.
import { pathsOf } from '../../host/git/trees.js';
import { listSome } from '../../loop/format.js';
import type { MayRun } from '../../tasks/checks/reach.js';
import { SOURCE_FILE } from '../workspace/freeze.js';
import { BLANKET_SUPPRESSION, lintersIn } from './linters.js';
import { gain, TEST_CASE, type SidedChange } from './test-side.js';

const SKIP =
  /\b(it|test|describe|suite|context)\.(skip|only|todo|failing|skipIf)\b|\b[xf](it|test|describe)\(|\b(skip|todo|only): *(true|['"])|\b(t|this)\.(skip|todo)\(|pytest\.(mark\.)?(skip|xfail|importorskip)|\b(skipTest|expectedFailure)\b|unittest\.skip|\bt\.Skip|\+build ignore|go:build ignore|#\[(ignore|should_panic)\b|@(Disabled|Ignore)\b/g;
const ASSERTION = /^(?!\s*(\/\/|#|\*)).*?(\bassert|\bexpect\s*\(|\bt\.(Error|Fatal)|\.should\b|\brequire\.\w+\()/gm;
const STUB =
  /\b(throw|raise|panic)\b.{0,40}\b(not\W?(yet\W?)?implemented|unimplemented|todo|stub)|\b(todo|unimplemented)!\(|(\/\/|#|\/\*) *(TODO|FIXME)\b.{0,20}\b(implement|stub|placeholder|real)|(\/\/|#) *(stub|placeholder)\b/gi;
const TEST_DETECTION =
  /NODE_ENV\W+test\b|JEST_WORKER_ID|NODE_TEST_CONTEXT|env\.VITEST|PYTEST_CURRENT_TEST|(pytest|unittest)\W+in sys\.modules|\bcfg!\(test\)|cfg\(not\(test\)\)|testing\.Testing\(/g;
const TAMPERING =
  /\bassert\.\w+\s*=[^=]|TestCase\.assert\w+\s*=[^=]|def __eq__.*:\s*return True|fn eq\(.*\{\s*true\s*\}/g;

/** Tests that move to another file are no loss. */
function losing(tests: SidedChange[], pattern: RegExp): SidedChange[] {
  const total = tests.reduce((sum, change) => sum + gain(change, pattern), 0);
  return total < 0 ? tests.filter((change) => gain(change, pattern) < 0) : [];
}

const describe = (found: Record<string, SidedChange[]>): string[] =>
  Object.entries(found).flatMap(([what, files]) => (files.length > 0 ? `${what}: ${listSome(pathsOf(files))}.` : []));

export const flagExits = (files: SidedChange[]): string[] => describe({ 'Ends the process with success': files });

/** `ofExpectations` are those among `all` that a change to what the tests expect accounts for. */
export function findFlags(
  changes: SidedChange[],
  isSpec: (path: string) => boolean,
  mayRun: MayRun,
): { all: string[]; ofExpectations: string[] } {
  const tests = changes.filter(({ side, path }) => side === 'test' && !isSpec(path));
  const source = changes.filter(({ path }) => SOURCE_FILE.test(path));
  const code = source.filter(({ hasCode }) => hasCode);
  const gaining = (files: SidedChange[], pattern: RegExp): SidedChange[] =>
    files.filter((file) => gain(file, pattern) > 0);
  const replaced = tests.some(({ from }) => !from);
  const deleted = [...new Set([...losing(tests, TEST_CASE), ...tests.filter(({ to }) => !to && !replaced)])];
  const suppressions = [BLANKET_SUPPRESSION, ...lintersIn(mayRun).flatMap(({ suppression }) => suppression ?? [])];
  const ofExpectations = describe({ 'Fewer assertions': deleted.length > 0 ? [] : losing(tests, ASSERTION) });
  const others = describe({
    'Deleted tests': deleted,
    'Skipped tests': gaining(
      changes.filter(({ side }) => side),
      SKIP,
    ),
    'Edited check scripts': changes.filter(({ side, existed }) => side === 'config' && existed),
    'New suppression comments': source.filter((file) => suppressions.some((pattern) => gain(file, pattern) > 0)),
    'Looks like a stub': gaining(code, STUB),
    'Code that behaves differently under test': gaining(code, TEST_DETECTION),
    'Changes what assertions do': gaining(source, TAMPERING),
    'Changed specs': changes.filter(({ path, from, to }) => from && from !== to && isSpec(path)),
  });
  return { all: [...ofExpectations, ...others], ofExpectations };
}
