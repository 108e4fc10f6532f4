// A scripted agent for every phase. With HOLD set, its first call waits until the test closes that port's connection.
const { spawn } = require('node:child_process');
const fs = require('node:fs');
const net = require('node:net');
const { join } = require('node:path');

const { CONTROL, HOLD, RALPH_PHASE, RALPH_TASK_TITLE: task, RALPH_TASK_FILE, TITLES } = process.env;
const hold = () => new Promise((resolve) => net.connect(HOLD, '127.0.0.1').on('close', resolve).resume());

async function act(prompt, isFirst) {
  if (RALPH_PHASE === 'specs') {
    const spec = '[[FILE: specs/00-books.md]]\r\n# Books\r\n[[END FILE]]';
    return console.log(/^Go ahead/m.test(prompt) ? spec : 'Which books?');
  }
  if (RALPH_PHASE === 'plan')
    return fs.writeFileSync(
      RALPH_TASK_FILE,
      JSON.parse(TITLES)
        .map((title) => `- [ ] ${title}\r\n`)
        .join(''),
    );
  fs.appendFileSync('work.txt', `${task}\r\n`);
  if (task === 'wrong at first' && !prompt.includes('expected 4')) fs.writeFileSync('broken', '');
  else fs.rmSync('broken', { force: true });
  if (task === 'leave a grandchild')
    spawn(process.execPath, [__filename, 'grandchild'], { detached: true, stdio: 'ignore' });
  if (HOLD && isFirst) await hold();
  fs.writeFileSync(
    RALPH_TASK_FILE,
    fs.readFileSync(RALPH_TASK_FILE, 'utf8').replace(`[ ] ${task}`, () => `[x] ${task}`),
  );
}

if (process.argv[2] === 'grandchild') void hold();
else {
  const [log, prompt] = [join(CONTROL, 'calls.jsonl'), fs.readFileSync(0, 'utf8')];
  const isFirst = !fs.existsSync(log);
  fs.appendFileSync(log, `${JSON.stringify({ phase: RALPH_PHASE, task, args: process.argv.slice(2), prompt })}\n`);
  void act(prompt, isFirst);
}
