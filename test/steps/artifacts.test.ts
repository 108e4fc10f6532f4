import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { inboxLines } from '../../src/client/views/inbox-text.js';
import { reportLines } from '../../src/client/views/report-text.js';
import { collectReport } from '../../src/run/report/collect.js';
import { reportHtml } from '../../src/run/report/html.js';
import { collectInbox } from '../../src/run/report/inbox.js';
import { Machine } from '../support/machine.js';
import { Project } from '../support/project.js';
import { openRun } from '../support/steps.js';

test('files in RALPH_ARTIFACTS outlive the worktrees, up to the limit, and their names stay text', async () => {
  const agent = `work; tick; cd "$RALPH_ARTIFACTS"; echo seen >'<b>.txt'; echo mine >"$CONTROL/mine"
    ln -s "$CONTROL" link; dd if=/dev/zero of=film.webm bs=1024 seek=26000 count=1 2>/dev/null`;
  const files = { 'check.sh': 'mkdir "$RALPH_ARTIFACTS/shots"; ls *.txt >"$RALPH_ARTIFACTS/shots/page.png"; true' };
  const project = new Project(new Machine(), { tasks: ['one'], agent, files });
  const { run, toEnd } = await openRun(project, { worktree: true });
  await toEnd();
  const report = collectReport(run.ref);
  const { artifacts } = report.work[0]!.iterations[0]!;
  expect(artifacts.map(({ source, name, path }) => [source, name, path && readFileSync(path, 'utf8')])).toEqual([
    ['check', 'shots/page.png', expect.stringContaining('one.txt')],
    ['builder', '<b>.txt', 'seen\n'],
    ['builder', 'film.webm', null],
  ]);
  expect([join(artifacts[1]!.path!, '../film.webm'), join(project.control, 'mine')].map(existsSync)).toEqual([
    false,
    true,
  ]);
  expect(reportHtml(report)).not.toContain('<b>.txt');
  expect(reportLines(report).join()).toContain(
    'film.webm (from the builder): not kept, since the limit is 50 files and 25 MB',
  );
  expect(inboxLines(await collectInbox([run.ref.loop])).join()).toContain(
    `shots/page.png (from a check): in ${join(artifacts[0]!.path!, '../..')}`,
  );
});
