import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { makeRedactor } from '../../src/run/store/redact.js';
import { defaultSettings } from '../../src/settings/resolve.js';
import { Machine } from '../support/machine.js';
import { Project } from '../support/project.js';
import { until } from '../support/scratch.js';

test("no secret reaches the server's database, status or a notification, though agent and check print it", async () => {
  const machine = new Machine();
  const say = 'echo "seen $GIVEN $SERVICE_TOKEN"';
  const agent = `${say}; ${say} >&2
    case $CALL in
      1) hold live; work; tick; touch broken;;
      2) exit 1;;
      *) echo "<needs-human>seen $GIVEN</needs-human>";;
    esac`;
  const project = new Project(machine, {
    tasks: ['one'],
    files: { 'check.sh': `${say}; test ! -e broken` },
    agent,
    env: { SERVICE_TOKEN: 'marker-inherited', ORDINARY: 'marker-ordinary' },
  });
  const notices = join(project.control, 'notices');
  const flags = [
    '--env',
    'GIVEN=marker-given',
    '--validate',
    'PASS=marker-check sh check.sh',
    '--notify-cmd',
    `cat >>${notices} # marker-notify`,
  ];
  await project.json('schedule', 'create', 'yearly', '--cron', '@yearly', ...flags);
  const { workflowId } = await project.start('build', '--detach', ...flags);
  await project.held('live');
  const live = await project.status((status) => JSON.stringify(status).includes('seen'));
  await project.json('steer', 'marker-guidance');
  project.release('live');
  const ended = await project.json('watch');
  expect(ended.reason).toContain('seen ***');
  expect(project.calls()[1]?.prompt).toContain('marker-guidance');

  await project.json('start', 'build', '1', '--loop', workflowId, ...flags);
  await project.json('schedule', 'trigger', 'yearly');
  await until(() => readFileSync(notices, 'utf8').match(/"event":"ended"/g)?.length === 3);

  const files = ['temporal.db', 'temporal.db-wal'].map((name) =>
    readFileSync(join(machine.home, 'runtime', name), 'latin1'),
  );
  const database = files.join('');
  // Payloads are stored as they are, so a secret would show.
  expect(database.includes('seen ***')).toBe(true);
  const { key } = await machine.json(['runtime', 'key']);
  for (const text of [database, JSON.stringify([live, ended]), readFileSync(notices, 'utf8')])
    expect(text.match(new RegExp(`marker-\\w+|${key}`, 'g'))).toBeNull();
});

test.each([
  [{ GITHUB_TOKEN: 'abcdef123' }, 'got abcdef123.', 'got ***.'],
  [{ DATABASE_URL: 'postgres://app:hunter22@db/app' }, 'bad password hunter22', 'bad password ***'],
  [{ SIGNING_KEY: 'first line\nsecond line' }, 'second line', '***'],
  [{ API_KEY: 'a"b\\c/d e' }, '{"key":"a\\"b\\\\c/d e"} ?key=a%22b%5Cc%2Fd%20e', '{"key":"***"} ?key=***'],
  [{ GIT_AUTHOR_NAME: 'Robert', USE_AUTH: 'true' }, 'Robert is true', 'Robert is true'],
])('with %j, "%s" is shown as "%s"', (env, text, shown) => {
  expect(makeRedactor(defaultSettings(), env)(text)).toBe(shown);
});
