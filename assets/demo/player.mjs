// What the scripted agents share. They call no model: they write prepared files, and print events as Claude Code does.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

/** Long enough to see each action in the live view. */
const ACTION_MS = 300;

export const { RALPH_PHASE: phase, RALPH_TASK_TITLE: title = '', RALPH_TASK_FILE: plan } = process.env;
export const prompt = await text(process.stdin);
export const wasRejected = prompt.includes('The work was rejected');

async function useTool(tool, path) {
  const call = { type: 'tool_use', id: `${tool}-${path}`, name: tool, input: { file_path: path } };
  console.log(JSON.stringify({ type: 'assistant', message: { id: call.id, content: [call] } }));
  await sleep(ACTION_MS);
  const result = { type: 'tool_result', tool_use_id: call.id, content: 'ok' };
  console.log(JSON.stringify({ type: 'user', message: { content: [result] } }));
}

export const read = (path) => useTool('Read', path);

/** `files` has each file's text by its path. */
export async function write(files) {
  for (const [path, content] of Object.entries(files)) {
    await useTool(existsSync(path) ? 'Edit' : 'Write', path);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
  }
}

export function tickTask() {
  const lines = readFileSync(plan, 'utf8').split('\n');
  return write({ [plan]: lines.map((line) => (line.includes(title) ? line.replace('[ ]', '[x]') : line)).join('\n') });
}

export function reply(message) {
  // With no tokens at all, ralph-client would not believe the $0, and call the cost unknown.
  const usage = { input_tokens: 1000 };
  console.log(JSON.stringify({ type: 'result', is_error: false, result: message, total_cost_usd: 0, usage }));
}

export const ask = (question) => reply(`<needs-human>${question}</needs-human>`);

/** Builds the task from `work`, which has the files of each task by its title. */
export async function build(work) {
  const files = Object.entries(work).find(([known]) => title.toLowerCase().includes(known.toLowerCase()))?.[1];
  if (!files) return ask(`I am a script, and can build only these tasks: ${Object.keys(work).join('; ')}.`);
  await read(plan);
  await write(files);
  await tickTask();
  reply('Done. All tests pass.');
}
