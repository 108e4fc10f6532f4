// A PreToolUse hook for Claude Code and Copilot. It takes a policy as its argument and a shell tool call on stdin.
import { json } from 'node:stream/consumers';
import { asObject, asText } from '../agents/json.js';
import { refusalOf, type Policy } from '../agents/permissions/judge.js';

const policy = JSON.parse(process.argv[2] ?? '') as Policy;
const call = asObject(await json(process.stdin));
const input = asObject(call.tool_input);
const command = asText(input.command);
const refusal = refusalOf(command, policy, asText(call.cwd) || policy.cwd);

// The CLI's own rules decide on a call that we cannot read, and on one that asks to leave the user's sandbox.
if (refusal || (command !== '' && !input.dangerouslyDisableSandbox)) {
  const hookSpecificOutput = {
    hookEventName: 'PreToolUse',
    permissionDecision: refusal ? 'deny' : 'allow',
    permissionDecisionReason: refusal,
  };
  process.stdout.write(JSON.stringify({ hookSpecificOutput }));
}
