import { createInterface } from 'node:readline';
import { RalphError } from '../loop/errors.js';
import { SeveralTaskFiles } from '../service/local/plan.js';
import { say } from './terminal.js';

async function choose(candidates: string[]): Promise<string> {
  say('Several files could be the task file:');
  candidates.forEach((file, index) => say(`  ${index + 1}. ${file}`));
  const input = createInterface({ input: process.stdin, output: process.stderr });
  try {
    input.setPrompt(`Which one? [1-${candidates.length}] `);
    input.prompt();
    for await (const line of input) {
      const file = candidates[Number(line) - 1] ?? candidates.find((each) => each === line.trim());
      if (file !== undefined) return file;
      input.prompt();
    }
    throw new RalphError('No task file was chosen. Name one with --task-file.');
  } finally {
    input.close();
  }
}

/** Runs `attempt`. If it finds several task files and a person is there to ask, it runs again with their choice. */
export async function withTaskFileChoice<T>(
  { json }: { json?: unknown },
  attempt: (chosen?: string) => T | Promise<T>,
): Promise<T> {
  try {
    return await attempt();
  } catch (error) {
    if (!(error instanceof SeveralTaskFiles) || json || !process.stdin.isTTY || !process.stderr.isTTY) throw error;
    return attempt(await choose(error.candidates));
  }
}
