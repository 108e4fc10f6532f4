// A hook for Claude Code and Copilot. It takes a policy as its argument and a tool call on stdin.
import { json } from 'node:stream/consumers';
import { asObject, asText } from '../agents/json.js';
import { allowsGuarded } from '../agents/permissions/guarded.js';
import { refusalOf, type Policy } from '../agents/permissions/judge.js';

const policy = JSON.parse(process.argv[2] ?? '') as Policy;
const call = asObject(await json(process.stdin));
const [input, folder] = [asObject(call.tool_input), asText(call.cwd) || policy.cwd];

/** With no answer, the CLI's own rules decide: on a call that we cannot read, and on one that asks to leave the user's sandbox. */
function answerBeforeUse(): object | null {
  const command = asText(input.command);
  const refusal = refusalOf(command, policy, folder);
  if (!refusal && (command === '' || input.dangerouslyDisableSandbox)) return null;
  return {
    hookEventName: 'PreToolUse',
    permissionDecision: refusal ? 'deny' : 'allow',
    permissionDecisionReason: refusal,
  };
}

function answerToQuestion(): object | null {
  const isAllowed = allowsGuarded(asText(call.tool_name), input, policy, folder);
  return isAllowed ? { hookEventName: 'PermissionRequest', decision: { behavior: 'allow' } } : null;
}

const hookSpecificOutput = call.hook_event_name === 'PermissionRequest' ? answerToQuestion() : answerBeforeUse();
if (hookSpecificOutput) process.stdout.write(JSON.stringify({ hookSpecificOutput }));
