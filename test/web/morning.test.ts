// A morning on the page: at the machine itself on a desktop, and from a second home on a phone.
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, describe, expect } from '@jest/globals';
import { writePrivate } from '../../src/host/files.js';
import { pageLinks } from '../../src/loop/page-links.js';
import { FUNNEL_AGENT } from '../support/funnel.js';
import { Machine } from '../support/machine.js';
import { DESKTOP, PHONE, Visitor } from '../support/page.js';
import { Project } from '../support/project.js';
import { until } from '../support/scratch.js';
import { teammateOf } from '../support/team.js';
import { browserTest } from '../support/web-app.js';

const machine = new Machine();

const NIGHT = `case $TASK in
  sizes) if grep -q 'Use 1024' "$PROMPT"; then work; tick; else echo '<needs-human>Is a kB 1000 or 1024 bytes?</needs-human>'; fi ;;
  prices) if [ -e broken ]; then rm broken; else echo >broken; work; fi; tick; echo 'I could not get the test to pass.' ;;
  lint) echo 'export const a = 1; // eslint-disable-line' >lint.js; tick ;;
  *) work; tick ;;
esac`;

describe.each([
  { place: 'at its machine', who: 'owner', screen: DESKTOP },
  { place: 'from a second home', who: 'ana', screen: PHONE },
])('$place', ({ who, screen }) => {
  let visitor: Visitor;
  let opening: Promise<Visitor> | undefined;
  const projectOf = (name: string, options: ConstructorParameters<typeof Project>[1]) =>
    new Project(machine, { ...options, name: `${name}-${who}` });
  const card = (kind: string, name: string, text = '') =>
    visitor.page.locator(`article[data-kind="${kind}"]`, { hasText: `${name}-${who}` }).filter({ hasText: text });

  async function settle(item: ReturnType<typeof card>, ...buttons: string[]): Promise<void> {
    for (const button of buttons) await visitor.press(button, item);
    await item.waitFor({ state: 'detached' });
  }
  const test = (title: string, body: () => Promise<void>) =>
    browserTest(title, async () => {
      visitor = await (opening ??= (async () =>
        Visitor.of(who === 'owner' ? machine : await teammateOf(machine, who, 'decide'), screen))());
      await visitor.go(pageLinks.inbox());
      await body();
      expect(visitor.complaints.splice(0)).toEqual([]);
    });
  afterAll(() => visitor?.leave());

  test('a question, a task that is set aside, a flag and landed work are settled, and the report says by whom', async () => {
    const shop = projectOf('shop', { tasks: ['T1: sizes', 'T2: prices', 'T3: lint', 'T4: banner'], agent: NIGHT });
    const notices = join(shop.control, 'notices');
    await shop.run('build', '--max-attempts', '1', '--notify-cmd', `cat >>${notices}`);
    await card('set-aside', 'shop', 'I could not get the test to pass.').waitFor();
    await card('landed', 'shop').waitFor();
    await visitor.audit(`inbox-${who}`);

    const { link } = JSON.parse(readFileSync(notices, 'utf8').split('\n')[0]!);
    await visitor.go(new URL(link).hash);
    await visitor.sees('The agent asks');
    await visitor.page.goBack();
    await settle(card('flag', 'shop'), 'Dismiss');
    await visitor.press('Undo', card('landed', 'shop'));
    await visitor.page.keyboard.type('Too loud.');
    await settle(card('landed', 'shop'), 'Revert the work');
    expect(shop.git('log', '-1', '--format=%B')).toMatch(new RegExp(`Too loud\\.[^]*Ralph-Decided-By: ${who}`));
    expect(shop.read('banner.txt')).toBeNull();

    shop.script(`[ $TASK != sizes ] || hold sizes\n${NIGHT}`);
    await visitor.press('Answer', card('question', 'shop', 'Is a kB 1000 or 1024 bytes?'));
    await visitor.page.keyboard.type('Use 1024.');
    await settle(card('question', 'shop'), 'Send and retry');
    // The second retry joins the run that the first began.
    await shop.held('sizes');
    await settle(card('set-aside', 'shop'), 'Retry from its saved work');
    shop.release('sizes');
    expect(await shop.status(({ outcome }) => outcome)).toMatchObject({ outcome: 'complete', iterations: 2 });
    expect([shop.read('prices.txt'), shop.read('sizes.txt')]).toEqual(['prices\n', 'sizes\n']);
    expect((await shop.cli(['report'])).stdout).toMatch(
      new RegExp(`${who} answered sizes: Use 1024\\.[^]*${who} retried prices`),
    );
  });

  test('held work is accepted with no call, and its branch is landed', async () => {
    const blog = projectOf('blog', { tasks: ['T1: lint'], agent: NIGHT });
    await blog.run('build', '--strict', '--worktree');
    await settle(card('held', 'blog'), 'Accept');
    await card('branch', 'blog').getByRole('link', { name: 'ralph/main' }).click();
    await visitor.sees('eslint-disable-line');
    await visitor.audit(`branch-${who}`);
    await visitor.page.goBack();
    await settle(card('branch', 'blog'), 'Land');
    expect([blog.read('lint.js'), blog.calls().length]).toEqual([expect.stringContaining('export const a'), 1]);
  });

  test('a failed run, a schedule that could not start, old runs and an issue are settled', async () => {
    const api = projectOf('api', { tasks: ['one'], files: { broken: '' } });
    const { workflowId: loop, run } = await api.run('build', '--require-green');
    const folder = join(machine.home, 'checkouts', loop);
    for (let day = 10; day < 40; day++)
      cpSync(join(folder, 'runs', run), join(folder, 'runs', `2020-${day}`), { recursive: true });
    await settle(card('old-runs', 'api'), 'Remove old runs', 'Delete them');
    expect((await api.json('report', '--runs')).runs).toHaveLength(5);

    api.git('rm', '--quiet', 'broken');
    api.git('commit', '--message', 'Mend');
    await settle(card('run', 'api', '--require-green'), 'Retry');
    await api.status((status) => status.outcome === 'complete');

    await api.json('schedule', 'create', 'nightly', '--every', '300d');
    api.write({ 'ralph.toml': 'not toml' });
    await api.cli(['schedule', 'trigger', 'nightly']);
    await card('schedule', 'api').waitFor();
    api.git('checkout', 'ralph.toml');
    await settle(card('schedule', 'api'), 'Run it now');
    await until(async () => (await api.json('report', '--runs')).runs[6]?.outcome === 'complete');

    const issue = join(machine.home, 'checkouts', loop.replace(/-[^-]*@/, '-issue-1-000000@'));
    writePrivate(join(issue, 'job.json'), readFileSync('test/fixtures/released-jobs/asking.json', 'utf8'));
    cpSync(join(folder, 'checkout.json'), join(issue, 'checkout.json'));
    await card('github', 'api', 'Which colour?').getByRole('link', { name: 'Answer on the issue' }).waitFor();
    await settle(card('github', 'api'), 'Dismiss');
  });

  test('the interview is answered, and the specs and the plan are approved', async () => {
    const idea = projectOf('idea', { agent: FUNNEL_AGENT });
    const ending = idea.run('all', 'a lending library');
    await visitor.press('Answer', card('waiting', 'idea', 'Question 1?'));
    await visitor.page.keyboard.type('For pupils.');
    await visitor.page.keyboard.press('Control+Enter');
    await card('waiting', 'idea', 'Question 2?').getByRole('link', { name: 'Read all of it first' }).click();
    await visitor.sees('For pupils.');
    await visitor.page.getByLabel('Your answer').fill('Go ahead.');
    await visitor.press('Send');
    await visitor.sees('Books 3');
    await visitor.audit(`interview-${who}`);
    await visitor.press('Approve');
    await visitor.sees('- [ ] two');
    await visitor.audit(`plan-${who}`);
    await visitor.go(pageLinks.inbox());
    await settle(card('waiting', 'idea', 'Build the 2 open tasks'), 'Approve');
    expect(await ending).toMatchObject({ outcome: 'complete', tasks: { done: 2 } });
    const { decisions } = await idea.json('report');
    expect(decisions.map(({ by, did, about }: Record<string, string>) => `${by} ${did} ${about}`)).toEqual(
      ['answered the interview', 'answered the interview', 'approved the specs', 'approved the plan'].map(
        (what) => `${who} ${what}`,
      ),
    );
  });

  test('a run is followed through a killed worker, steered, paused and stopped', async () => {
    const say = `say() { printf '{"type":"assistant","message":{"id":"%s","content":[{"type":"text","text":"%s"}]}}\\n' "$1" "$1"; }`;
    const agent = `${say}; say "Reading for $TASK"; spend 250000; hold $TASK; say "Writing $TASK"; hold end-$TASK; work; tick; bill 0.25`;
    const tasks = ['T1: one', 'T2: two', 'T3: three (depends on: T1)', 'T4: four (depends on: T3)'];
    const live = projectOf('live', { tasks, agent });
    const { workflowId: loop, run } = await live.start(
      'build',
      '--parallel',
      '2',
      '--agent-output',
      'claude',
      '--max-cost',
      '5',
      '--detach',
    );
    const column = (name: string) => visitor.page.getByRole('group', { name });
    await visitor.go(pageLinks.projects());
    await visitor.page.getByRole('link', { name: new RegExp(`^live-${who}`) }).click();
    await column('Transcript').getByText('Reading for one').waitFor();
    await column('To do')
      .getByText(/Waits for\s*T1/)
      .waitFor();
    await visitor.sees(/\$0\.50\s*of \$5\.00/);
    await visitor.audit(`run-${who}`);

    // Its keeper is held still, so that no new worker comes until the page has noticed.
    const keeper = Number(readFileSync(join(machine.home, 'runtime/worker.keeper'), 'utf8'));
    const { workerPid } = await machine.runtime();
    process.kill(keeper, 'SIGSTOP');
    try {
      process.kill(workerPid, 'SIGKILL');
      await visitor.sees('not answering');
      live.release('one');
    } finally {
      process.kill(keeper, 'SIGCONT');
    }
    await column('Transcript').getByText('Writing one').waitFor();
    await visitor.page.getByText('not answering').waitFor({ state: 'detached' });
    await visitor.page.getByRole('button', { name: /Lane 2/ }).click();
    await column('Transcript').getByText('Reading for two').waitFor();

    await visitor.press('Steer');
    await visitor.page.keyboard.type('Use tabs.');
    await visitor.press('Send');
    await visitor.sees('That goes into the next prompt.');
    await visitor.press('Pause');
    await visitor.sees('It will pause after this iteration.');
    for (const name of ['end-one', 'two', 'end-two']) live.release(name);
    await visitor.page.getByRole('heading', { name: /paused/ }).waitFor();
    await visitor.press('Resume');
    await live.held('three');
    await visitor.press('Stop');
    await visitor.press('Stop now');
    await visitor.sees('Stopped on request.');
    await visitor.sees(`${who} steered the run`);
    await visitor.audit(`ended-${who}`);
    expect(visitor.page.url()).toContain(pageLinks.run(loop, run));
    expect(
      live
        .calls()
        .map(({ task, prompt }) => `${task} ${prompt.includes('Use tabs.')}`)
        .sort(),
    ).toEqual(['one false', 'three true', 'two false']);
    expect(live.commits().sort()).toEqual(['T1: one', 'T2: two']);
  });

  test('past runs and usage are shown', async () => {
    await visitor.go(pageLinks.projects());
    await visitor.sees(`shop-${who}`);
    await visitor.audit(`projects-${who}`);
    await visitor.page.getByRole('link', { name: `All runs of shop-${who}` }).click();
    await visitor.sees('needs-human');
    await visitor.audit(`runs-${who}`);
    await visitor.page.getByRole('link', { name: 'Usage' }).click();
    await visitor.page.getByRole('row', { name: new RegExp(`^live-${who} 3 .*\\$0\\.75`) }).waitFor();
    await visitor.audit(`usage-${who}`);
  });
});
