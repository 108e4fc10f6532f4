// Workflows that an earlier release began must go on under this one.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { expect, test } from '@jest/globals';
import { DefaultLogger, Runtime, Worker } from '@temporalio/worker';

const saved = readdirSync('test/histories', { recursive: true, encoding: 'utf8' }).filter((name) =>
  name.endsWith('.gz'),
);

test('every saved history replays', async () => {
  Runtime.install({ logger: new DefaultLogger('ERROR') });
  const histories = saved.map((name) => JSON.parse(gunzipSync(readFileSync(join('test/histories', name))).toString()));
  const errors = [];
  for await (const { error } of Worker.runReplayHistories(
    { workflowBundle: { codePath: 'dist/workflow-bundle.js' } },
    histories,
  )) {
    errors.push(error?.message ?? null);
  }
  expect(errors).toEqual(saved.map(() => null));
  expect(new Set(saved.map((name) => /ralph\w+/.exec(name)![0])).size).toBe(10);
});
