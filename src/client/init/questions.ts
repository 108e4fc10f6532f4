// What `init` asks at a terminal: only what it could not find out.
import { createInterface } from 'node:readline';
import { RalphError } from '../../loop/errors.js';
import { say } from '../terminal.js';
import type { Choices } from '../../service/local/init/templates.js';

export interface Unknowns {
  /** The installed agents, when there is a choice to make. */
  agents: string[];
  check: boolean;
  git: boolean;
  /** The installed agents that could hand over work. */
  mcp: string[];
}

const YES_OR_NO = ['y', 'yes', 'n', 'no'];

export async function ask(unknown: Unknowns): Promise<{ choices: Choices; git: boolean; mcp: boolean }> {
  const input = createInterface({ input: process.stdin, output: process.stderr });
  const lines: AsyncIterator<string> = input[Symbol.asyncIterator]();
  const answerTo = async (question: string, allowed?: string[]): Promise<string> => {
    input.setPrompt(`${question} `);
    input.prompt();
    const line = await lines.next();
    if (line.done) throw new RalphError('Cancelled. Nothing was written.');
    const answer = allowed ? line.value.trim().toLowerCase() : line.value.trim();
    if (!allowed || answer === '' || allowed.includes(answer)) return answer;
    say(`Type one of ${allowed.join(', ')}.`, 'yellow');
    return answerTo(question, allowed);
  };
  try {
    const { agents } = unknown;
    const agent = agents.length > 1 && (await answerTo(`Which agent: ${agents.join(', ')}? [${agents[0]}]`, agents));
    const check = unknown.check && (await answerTo('Which command checks the work? [none yet]'));
    const git = unknown.git && !(await answerTo('Run git init? [Y/n]', YES_OR_NO)).startsWith('n');
    const offer = `Let ${unknown.mcp.join(', ')} hand work to ralph-client, with a skill and an MCP entry? [y/N]`;
    const mcp = unknown.mcp.length > 0 && (await answerTo(offer, YES_OR_NO)).startsWith('y');
    return { choices: { ...(agent && { agent }), ...(check && { validate: [check] }) }, git, mcp };
  } finally {
    input.close();
  }
}
