// Time: each measure yields rows of name, figure and target.
import { cli, makeProject, median, repeat, run, runtime, timeMs } from './rig.js';

const ms = (value) => `${Math.round(value)} ms`;
const gaps = (times) => times.slice(1).map((time, index) => time - times[index]);

/** The time from one agent call to the next, in the bare loop and in ours. */
async function sideBySide(options) {
  await runtime();
  const [bare, ours] = [await makeProject(options), await makeProject(options)];
  await bare.bare();
  await ours.start();
  const [theirGaps, ourGaps] = [gaps(bare.callTimes()), gaps(ours.callTimes())];
  const addedMs = (from, to) => median(ourGaps.slice(from, to)) - median(theirGaps.slice(from, to));
  return { addedMs, dir: ours.dir };
}

export async function* iteration() {
  yield ['Added per iteration, 50 tasks', ms((await sideBySide({ tasks: 50 })).addedMs()), '250 ms'];
}

export async function* thousand() {
  const { addedMs } = await sideBySide({ tasks: 1000 });
  yield ['The same in a plan of 1,000 tasks, iterations 1 to 20', ms(addedMs(0, 20)), '250 ms'];
  yield ['The same, iterations 980 to 1,000', ms(addedMs(-20)), 'no more'];
}

export async function* large() {
  const { addedMs, dir } = await sideBySide({ tasks: 20, files: 50_000 });
  const statusMs = median(await repeat(7, () => timeMs(() => run('git', ['status', '--porcelain'], dir))));
  yield ['Added per iteration, 50,000 files', ms(addedMs()), `${ms(250 + 3 * statusMs)} (250 and three git status)`];
}

export async function* whole() {
  await runtime();
  const [bare, ours] = await repeat(2, () => makeProject({ tasks: 20, work: 'sleep 5' }));
  const [bareMs, ourMs] = [await timeMs(bare.bare), await timeMs(ours.start)];
  yield ['20 tasks of 5 s, against the bare loop', `${(ourMs / bareMs).toFixed(3)} times`, '1.05 times'];
}

async function firstCallMs() {
  const project = await makeProject({ tasks: 1 });
  const beganMs = Date.now();
  await project.start();
  return project.callTimes()[0] - beganMs;
}

export async function* commands() {
  await runtime();
  const project = await makeProject({ tasks: 20, work: 'sleep 600' });
  const typical = async (work) => median(await repeat(21, () => timeMs(work)));
  const nodeMs = await typical(() => run(process.execPath, ['-e', '0']));
  for (const [word, target] of [
    ['--help', 2.5],
    ['tasks', 4],
  ]) {
    const tookMs = await typical(() => cli([word], project.dir));
    yield [word, `${(tookMs / nodeMs).toFixed(1)} times node -e 0 (${ms(tookMs)})`, `${target} times`];
  }
  await project.start('--detach');
  yield ['status of a running loop', ms(await typical(() => cli(['status'], project.dir))), '800 ms'];
  await cli(['stop', '--now'], project.dir);
  yield ['start to the first agent call, warm', ms(median(await repeat(7, firstCallMs))), '1,500 ms'];
  const cold = await repeat(5, () => cli(['runtime', 'down']).then(firstCallMs));
  yield ['The same, runtime down', ms(median(cold)), '5,000 ms'];
}
