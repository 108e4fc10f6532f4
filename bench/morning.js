// `inbox` and `usage` in a home with many projects and runs.
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { cli, makeProject, median, repeat, timeMs } from './rig.js';

const [PROJECTS, RUNS_EACH] = [20, 150];
const READ_FILES = /(^|\/)(run|owner|ended|site|build|set-aside|assignment|iteration)\.json$/;

/** Copies of one real run, in which two tasks land and one is set aside, under other names. */
export async function makeHome() {
  const project = await makeProject({ tasks: 3, work: '[ $RALPH_TASK_TITLE != task1 ] || exit 0' });
  const { stdout } = await project.start('--max-attempts', '1', '--json').catch((ended) => ended);
  const { workflowId, run } = JSON.parse(stdout);
  const real = join(dirname(dirname(project.dir)), 'home');
  const [source, home] = [join(real, 'checkouts', workflowId), `${real}-many`];
  const read = (...path) => readFileSync(join(source, ...path), 'utf8');
  const names = readdirSync(join(source, 'runs', run), { recursive: true }).filter((name) => READ_FILES.test(name));
  const files = names.map((name) => [name, read('runs', run, name)]);
  const runs = Array.from({ length: RUNS_EACH }, (_, index) => `${run}-${String(index).padStart(3, '0')}`);
  for (let number = 0; number < PROJECTS; number++) {
    const loop = `p${number}-${workflowId}`;
    const folder = join(home, 'checkouts', loop);
    cpSync(join(source, 'checkout.json'), join(folder, 'checkout.json'));
    writeFileSync(join(folder, 'ledger.jsonl'), runs.map((id) => read('ledger.jsonl').replaceAll(run, id)).join(''));
    for (const id of runs) {
      for (const [name, text] of files) {
        mkdirSync(dirname(join(folder, 'runs', id, name)), { recursive: true });
        writeFileSync(join(folder, 'runs', id, name), text.replaceAll(run, id).replaceAll(workflowId, loop));
      }
    }
  }
  return home;
}

export async function* morning() {
  const home = await makeHome();
  const look = (...args) => cli(args, undefined, { env: { PATH: '/usr/bin:/bin', RALPH_HOME: home } });
  const size = `${PROJECTS} projects and ${(PROJECTS * RUNS_EACH).toLocaleString('en')} runs`;
  const seconds = (ms) => `${(ms / 1000).toFixed(2)} s`;
  yield [
    `The first \`inbox\`, which sums up ${size} that no start has seen`,
    seconds(await timeMs(() => look('inbox'))),
    '',
  ];
  const held = JSON.parse((await look('inbox', '--json')).stdout).items.filter(({ kind }) => kind === 'set-aside');
  const { calls } = JSON.parse((await look('usage', '--json')).stdout);
  if (held.length !== PROJECTS || calls !== 3 * PROJECTS * RUNS_EACH)
    throw new Error(`Read ${held.length} set-aside tasks and ${calls} calls.`);
  for (const command of ['inbox', 'usage'])
    yield [
      `\`${command}\` with ${size}`,
      seconds(median(await repeat(5, () => timeMs(() => look(command))))),
      'under 1 s',
    ];
  rmSync(home, { recursive: true });
}
