import { textIfAny, type ProjectFiles } from '../../project-files.js';

export const PYTHON_MANIFESTS = [
  'pyproject.toml',
  'pytest.ini',
  'setup.cfg',
  'tox.ini',
  'requirements-dev.txt',
  'requirements.txt',
  'setup.py',
  'Pipfile',
  'manage.py',
];
const RUNNERS = {
  'uv.lock': 'uv run',
  'poetry.lock': 'poetry run',
  'pdm.lock': 'pdm run',
  'Pipfile.lock': 'pipenv run',
};
const MOST_READ = 10;

export function pythonChecks(project: ProjectFiles, root: ProjectFiles): string[] {
  const runner = Object.entries(RUNNERS).find(([file]) => project.exists(file) || root.exists(file))?.[1];
  const [python, pytest] = runner ? [`${runner} python`, `${runner} pytest`] : ['python3', 'python3 -m pytest'];
  const namesPytest = PYTHON_MANIFESTS.some((file) => /\bpytest\b/.test(textIfAny(project, file)));
  if (namesPytest || ['pytest.ini', 'conftest.py', 'tests/conftest.py'].some(project.exists)) return [pytest];
  if (project.exists('manage.py')) return [`${python} manage.py test`];

  for (const folder of ['tests', 'test', '.']) {
    const names = project.list(folder).filter((name) => /^test.*\.py$/.test(name));
    const texts = names.slice(0, MOST_READ).map((name) => textIfAny(project, `${folder}/${name}`));
    if (texts.some((text) => /^(?:async )?def test_|^import pytest/m.test(text))) return [pytest];
    if (!texts.some((text) => text.includes('TestCase'))) continue;
    const isFound = folder === '.' || project.exists(`${folder}/__init__.py`);
    return [`${python} -m unittest${isFound ? '' : ` discover -s ${folder}`}`];
  }
  return [];
}
