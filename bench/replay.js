// Real history through the gate: each commit becomes a task, and a scripted agent applies its real diff.
import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { cli, newFolder, run } from './rig.js';

/** The published figure is of these, known by the end of their folders' names. */
const PINNED = [
  { name: '21black-cli', ranges: ['4711d1e..5ef2aba'], check: 'node --test' },
  { name: 'pflag', ranges: ['1c62fb2..5fdac2d'], check: 'go test ./...' },
  { name: 'tomli', ranges: ['59ed9ef..2017309', '38297f8..9eb2125'], check: 'PYTHONPATH=src python3 -m unittest' },
  { name: 'strsim-rs', ranges: ['c4cdd9c..15e1a03'], check: 'cargo test --offline --lib --tests' },
];
/** Any other gives its last commits, under the checks that are found in it. */
const LAST_COMMITS = 25;
const [PLAN, NOTES] = ['BENCH_PLAN.md', 'BENCH_NOTES.txt'];

/** It declares a changed expectation only after a rejection, as an agent that had not noticed would. */
const AGENT = `own=$(dirname "$0")/$RALPH_TASK_ID
if [ -e "$own.called" ]; then echo '<expectation-change>The commit means to.</expectation-change>'; fi
git apply --allow-empty --whitespace=nowarn "$own.patch" 2>/dev/null || test -e "$own.called" || exit 1
echo >>"$own.called"
sed -i "/ $RALPH_TASK_ID: /s/\\[ \\]/[x]/" ${PLAN}
`;

const lines = (text) => text.split('\n').filter(Boolean);

async function replayRange(source, range, check) {
  const outer = newFolder();
  const dir = join(outer, 'project');
  const git = async (...args) => (await run('git', args, dir)).stdout;
  mkdirSync(dir);
  await git('clone', '--quiet', '--no-checkout', source, '.');
  const [tip, ...older] = lines(
    await git('rev-list', '--first-parent', ...(range ? [range] : [`-${LAST_COMMITS}`, '--min-parents=1', 'HEAD'])),
  );
  const commits = [tip, ...older].reverse();
  await git('checkout', '--quiet', '-B', 'bench', `${commits[0]}^`);
  const tasks = [];
  for (const [index, commit] of commits.entries()) {
    await git('diff', '--binary', `--output=${outer}/T${index + 1}.patch`, `${commit}^`, commit);
    tasks.push(`- [ ] T${index + 1}: ${await git('log', '-1', '--format=%s', commit)}\n`);
  }
  writeFileSync(join(dir, PLAN), tasks.join(''));
  writeFileSync(join(outer, 'agent.sh'), AGENT);
  const flags = ['--json', '--task-file', PLAN, '--progress-file', NOTES, ...(check ? ['--validate', check] : [])];
  // The checks need the toolchains of whoever runs this.
  const variables = ['PATH', 'RUSTUP_HOME', 'GOCACHE'].flatMap((name) =>
    process.env[name] ? ['--env', `${name}=${process.env[name]}`] : [],
  );
  const { stdout, stderr } = await cli(['start', 'build', ...flags, ...variables], dir, {
    reject: false,
    variables: { RALPH_VALIDATE: undefined },
  });
  const { iterations, evidence } = JSON.parse(stdout || '{}');
  if (iterations === undefined) throw new Error(`${source} could not be replayed. ${stderr}`);
  const flagged = lines(await git('log', '--format=%h', '--grep=^Ralph-Flag:', `${commits[0]}^..HEAD`));
  const differences = await git('diff', '--name-only', tip, 'HEAD', '--', '.', `:!${PLAN}`, `:!${NOTES}`);
  return {
    commits: commits.length,
    calls: iterations,
    proven: evidence.proven,
    flagged: flagged.length,
    unlike: differences ? 1 : 0,
  };
}

export async function* replay(folder) {
  const measure = 'Real commits as tasks';
  if (!folder) return yield [measure, 'not run: name a folder of repositories, as in `replay=FOLDER`', ''];
  const isRepository = (path) => ['.git', 'HEAD'].some((name) => existsSync(join(path, name)));
  const names = readdirSync(folder).filter((name) => isRepository(join(folder, name)));
  if (names.length === 0) throw new Error(`${folder} holds no git repository.`);
  const results = [];
  for (const name of names) {
    const { ranges = [null], check } = PINNED.find((each) => name.replace(/\.git$/, '').endsWith(each.name)) ?? {};
    for (const range of ranges) results.push(await replayRange(resolve(folder, name), range, check));
  }
  const sum = (key) => results.reduce((total, result) => total + result[key], 0);
  yield [
    `${measure}: ${sum('commits')} of ${names.join(', ')}`,
    `${sum('proven')} proven, ${sum('flagged')} flagged, ${sum('calls')} calls, ${sum('unlike')} of ${results.length} trees unlike the real one`,
    'at most 10 in 107 flagged, and no tree unlike',
  ];
}
