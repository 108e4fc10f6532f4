import { resolve } from 'node:path';
import type { PermissionOption, RequestPermissionResponse, ToolCallUpdate } from '@agentclientprotocol/sdk';
import { asObject, asText } from '../../agents/json.js';
import { objectionsTo, type Policy } from '../../agents/permissions/judge.js';
import { ShellState } from '../../agents/permissions/paths.js';
import { commandOf, pathsOf } from './tool-calls.js';

export const CANCELLED: RequestPermissionResponse = { outcome: { outcome: 'cancelled' } };

/** A call that does not say what it would run or change is not allowed. */
export function isAllowed(call: ToolCallUpdate, policy: Policy): boolean {
  if (policy.permission === 'all') return true;
  switch (call.kind) {
    case 'read':
    case 'search':
    case 'think':
      return true;
    case 'fetch':
      return policy.permission === 'develop';
    case 'execute': {
      const { cwd, workdir, dir_path } = asObject(call.rawInput);
      const folder = resolve(policy.cwd, asText(cwd ?? workdir ?? dir_path));
      return commandOf(call) !== '' && objectionsTo(commandOf(call), policy, folder).length === 0;
    }
    case 'edit':
    case 'delete':
    case 'move': {
      const [paths, project] = [pathsOf(call), new ShellState(policy, policy.cwd)];
      const inside = paths.every((path) => project.mayDelete(path.startsWith('~') ? path : resolve(policy.cwd, path)));
      return policy.permission !== 'read' && paths.length > 0 && inside;
    }
    default:
      return false;
  }
}

/** Prefers an answer for this once, because an agent may save one that is for always. */
export function answer(options: PermissionOption[], allowed: boolean): RequestPermissionResponse {
  const kinds = allowed ? ['allow_once', 'allow_always'] : ['reject_once', 'reject_always'];
  const [option] = kinds.flatMap((kind) => options.filter((each) => each.kind === kind));
  return option ? { outcome: { outcome: 'selected', optionId: option.optionId } } : CANCELLED;
}
