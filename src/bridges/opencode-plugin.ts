// An OpenCode plugin that asks our judge about each shell command. OpenCode calls every export of this file.
import { resolve } from 'node:path';
import { asObject, asText } from '../agents/json.js';
import { refusalOf, type Policy } from '../agents/permissions/judge.js';

export function permissions(): object {
  const policy = JSON.parse(process.env.RALPH_AGENT_POLICY ?? '') as Policy;
  return {
    'tool.execute.before'({ tool }: { tool: string }, { args }: { args: unknown }): void {
      const { command, workdir } = asObject(args);
      const refusal = tool === 'bash' && refusalOf(asText(command), policy, resolve(policy.cwd, asText(workdir)));
      if (refusal) throw new Error(refusal);
    },
  };
}
