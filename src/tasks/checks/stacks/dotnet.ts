import { shellWord } from '../../../loop/shell-words.js';
import { textIfAny, type ProjectFiles } from '../../project-files.js';

export const DOTNET_MANIFEST = /\.(?:slnx?|[cf]sproj)$/;
const SOLUTION = /\.slnx?$/;
const TESTS = /test|\bspecs?\b/i;

/** dotnet refuses to choose among several solutions or projects, and `dotnet test` passes where there is no test. */
export function dotnetChecks(project: ProjectFiles): string[] {
  const files = project.list('.').filter((name) => DOTNET_MANIFEST.test(name));
  const [chosen = ''] = files.toSorted(
    (a, b) => Number(SOLUTION.test(b)) - Number(SOLUTION.test(a)) || a.length - b.length,
  );
  const text = textIfAny(project, chosen);
  const hasTests = SOLUTION.test(chosen)
    ? [...(text.match(/[^"]*\.[cf]sproj/g) ?? project.list('.'))].some((name) => TESTS.test(name))
    : /Test\.Sdk|xunit|nunit|mstest|tunit/i.test(text);
  return [`dotnet ${hasTests ? 'test' : 'build'}${files.length > 1 ? ` ${shellWord(chosen)}` : ''}`];
}
