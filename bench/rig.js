// What the benchmarks share: a home of their own, projects with a scripted agent, and the bare loop to compare with.
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { ensureServerBinary } from '../dist/runtime/binary.js';

export const CLI = fileURLToPath(new URL('../dist/cli/main.js', import.meta.url));
const root = mkdtempSync(join(tmpdir(), 'ralph-bench-'));
const env = {
  PATH: '/usr/bin:/bin',
  HOME: root,
  RALPH_HOME: join(root, 'home'),
  RALPH_TEMPORAL_BIN: await ensureServerBinary(process.env, console.error),
  RALPH_AGENT_CMD: 'sh ../agent.sh',
  RALPH_VALIDATE: 'sh check.sh',
  RALPH_MAX_ITERATIONS: '0',
};
writeFileSync(join(root, '.gitconfig'), '[user]\nname = Bench\nemail = bench@example.com\n[gc]\nauto = 0\n');

export const newFolder = () => mkdtempSync(join(root, 'p-'));
export const run = (file, args, cwd = root, { variables, ...more } = {}) =>
  execa(file, args, { cwd, env: { ...env, ...variables }, extendEnv: false, ...more });
export const cli = (args, cwd, more) => run(process.execPath, [CLI, ...args], cwd, more);
export const runtime = async () => JSON.parse((await cli(['runtime', 'up', '--json'])).stdout);

const BARE_LOOP = `while RALPH_TASK_TITLE=$(sed -n '/^- \\[ \\] /{s///p;q}' PLAN.md); [ -n "$RALPH_TASK_TITLE" ]; do
  export RALPH_TASK_TITLE; sh ../agent.sh; sh check.sh && git add -A && git commit -qm "$RALPH_TASK_TITLE"
done`;

/** A repository with a plan of `tasks` tasks and `files` other files. The agent notes the time, runs `work` and ticks. */
export async function makeProject({ tasks, work = '', check = '', files = 0, line = (index) => `task${index}` }) {
  const outer = newFolder();
  const dir = join(outer, 'project');
  for (let index = 0; index <= files; index++) {
    mkdirSync(join(dir, `src/${index % 500}`), { recursive: true });
    writeFileSync(join(dir, `src/${index % 500}/${index}.txt`), `${index}\n`);
  }
  writeFileSync(join(dir, 'PLAN.md'), Array.from({ length: tasks }, (_, index) => `- [ ] ${line(index)}\n`).join(''));
  writeFileSync(join(dir, 'check.sh'), `test -s PLAN.md\n${check}\n`);
  const agent = `NOTES=${outer}; date +%s%3N >>$NOTES/calls\n${work}\necho done >$RALPH_TASK_TITLE
    sed -i "/ $RALPH_TASK_TITLE\\b/s/\\[ \\]/[x]/" PLAN.md\n`;
  writeFileSync(join(outer, 'agent.sh'), agent);
  await run('sh', ['-c', 'git init -q && git add -A && git commit -qm Start'], dir);
  const read = (name) => (existsSync(join(outer, name)) ? readFileSync(join(outer, name), 'utf8') : '');
  return {
    dir,
    read,
    bare: () => run('sh', ['-c', BARE_LOOP], dir),
    start: (...flags) => cli(['start', 'build', '--agent-cmd', `sh ${outer}/agent.sh`, ...flags], dir),
    callTimes: () => read('calls').split('\n').filter(Boolean).map(Number),
  };
}

export const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

export async function repeat(times, measure) {
  const values = [];
  while (values.length < times) values.push(await measure());
  return values;
}

export async function timeMs(work) {
  const beganMs = performance.now();
  await work();
  return performance.now() - beganMs;
}

export async function until(condition) {
  while (!(await condition())) await sleep(5);
}

/** `VmRSS` is a process's memory now, and `VmHWM` its peak. */
export const memoryMb = (pid, field = 'VmRSS') =>
  Number(new RegExp(`${field}:\\s+(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) / 1024;

export async function tearDown() {
  await cli(['runtime', 'down']);
  rmSync(root, { recursive: true, force: true });
}
