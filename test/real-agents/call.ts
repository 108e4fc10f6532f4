// Runs one real CLI the way the loop does, with no loop around it.
import { EventEmitter, once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { execa } from 'execa';
import { findAgent } from '../../src/agents/registry.js';
import { openTranscript } from '../../src/agents/transcript.js';
import type { AgentEvent, AgentRequest, UsageLog } from '../../src/agents/types.js';
import type { Tokens } from '../../src/loop/spend.js';
import type { Project } from '../support/project.js';
import { agentEnvironment, REAL_AGENTS, type RealAgentName } from '../support/real-agents.js';

function usageLines(log: UsageLog | null): string[] {
  if (!log || !existsSync(log.dir)) return [];
  const paths = readdirSync(log.dir, { recursive: true, encoding: 'utf8' }).map((path) => join(log.dir, path));
  const file = paths.find((path) => path.endsWith(log.suffix));
  return file ? readFileSync(file, 'utf8').split('\n') : [];
}

export function startCall(name: RealAgentName, project: Project, modelUrl: string, more: Partial<AgentRequest>) {
  const adapter = findAgent(name)!;
  const request: AgentRequest = {
    program: name,
    promptAsArgument: false,
    prompt: 'Do the scripted work.',
    cwd: project.dir,
    scratchDir: join(project.control, 'scratch'),
    env: agentEnvironment(name, project.machine, modelUrl),
    permission: 'edit',
    allowedCommands: [],
    model: REAL_AGENTS[name].model,
    extraArgs: [],
    ...more,
  };
  mkdirSync(request.scratchDir);
  const { argv, env } = adapter.headless(request);
  const transcript = openTranscript(adapter, { ...request, limitPatterns: [], now: Date.now });
  const child = execa(argv[0]!, argv.slice(1), {
    cwd: request.cwd,
    env: { ...request.env, ...env },
    extendEnv: false,
    input: request.prompt,
    detached: true,
    reject: false,
  });

  // The whole group: some CLIs are a launcher with the agent as its child.
  function kill(): void {
    if (child.exitCode === null && child.signalCode === null) process.kill(-child.pid!, 'SIGKILL');
  }

  const events: AgentEvent[] = [];
  const output = new EventEmitter();

  async function seen(matches: (event: AgentEvent) => boolean): Promise<void> {
    while (!events.some(matches)) await once(output, 'line');
  }

  const readUsageLog = (): void => usageLines(transcript.usageLog()).forEach(transcript.pushUsage);

  /** Waits until the live spend shows these tokens. Copilot writes its usage log a moment late. */
  async function counted(tokens: Tokens): Promise<void> {
    const deadlineMs = Date.now() + 20_000;
    while (!isDeepStrictEqual(transcript.spend().tokens, tokens) && Date.now() < deadlineMs) {
      await sleep(50);
      readUsageLog();
    }
  }

  async function follow() {
    let endedEarly = false;
    for await (const line of child) {
      events.push(...transcript.push(line));
      output.emit('line');
      if (!endedEarly && transcript.fatal()) {
        endedEarly = true;
        kill();
      }
    }
    const { exitCode = 137, stderr } = await child;
    readUsageLog();
    return transcript.finish({ exitCode, stderr });
  }

  return { report: follow(), events, seen, counted, kill, windows: transcript.windows };
}
