import type { ToolCallUpdate } from '@agentclientprotocol/sdk';
import { asObject, asText } from '../../agents/json.js';
import { shellQuote } from '../../loop/shell-words.js';
import { inlineScript } from '../../agents/permissions/wrappers.js';
import type { ToolEnd } from '../../agents/tool-log.js';
import type { ToolAction } from '../../agents/types.js';
import { emit } from './events.js';

/** The protocol leaves a tool's input to each agent, so these are the forms in use. Gemini gives only a title. */
export function commandOf({ rawInput, title }: ToolCallUpdate): string {
  if (!rawInput) return asText(title);
  const { command, cmd } = asObject(rawInput);
  if (!Array.isArray(command)) return asText(command ?? cmd);
  const words = command.map(asText);
  return inlineScript(words) ?? words.map(shellQuote).join(' ');
}

export function pathsOf({ locations, content, rawInput }: ToolCallUpdate): string[] {
  const input = asObject(rawInput);
  const paths = [
    ...(content ?? []).flatMap((part) => (part.type === 'diff' ? part.path : [])),
    ...(locations ?? []).map(({ path }) => path),
    ...['path', 'file_path', 'filePath', 'filepath', 'fileName'].map((key) => asText(input[key])),
  ];
  return paths.filter(Boolean);
}

function actionOf({ kind, content }: ToolCallUpdate): ToolAction {
  if (kind === 'execute') return 'run';
  if (kind === 'read') return 'read';
  if (kind !== 'edit' && kind !== 'delete' && kind !== 'move') return 'other';
  return kind === 'edit' && content?.some((part) => part.type === 'diff' && !part.oldText) ? 'create' : 'edit';
}

/** A tool call is described a few fields at a time. This puts them together, and reports each call once. */
export class ToolCalls {
  private readonly open = new Map<string, ToolCallUpdate & { shown?: boolean }>();
  private readonly ended = new Set<string>();

  /** Gives all that is known about the call. */
  update(update: ToolCallUpdate): ToolCallUpdate {
    const id = update.toolCallId;
    const given = Object.entries(update).filter(([, value]) => value !== null && value !== undefined);
    const call = { toolCallId: id, ...this.open.get(id), ...Object.fromEntries(given) };
    if (this.ended.has(id)) return call;
    this.open.set(id, call);
    // A pending call may not have its arguments yet, and a title in their place.
    const described = call.kind === 'execute' ? call.rawInput && commandOf(call) : pathsOf(call).length > 0;
    if (described || (call.status === 'in_progress' && !call.rawInput)) this.show(id);
    if (call.status === 'completed' || call.status === 'failed')
      this.end(id, call.status === 'failed' ? 'failed' : 'done');
    return call;
  }

  /** A new call, though an agent may use an old call's id for it. */
  start(call: ToolCallUpdate): void {
    this.ended.delete(call.toolCallId);
    this.update(call);
  }

  end(id: string, how: ToolEnd): void {
    const call = this.open.get(id);
    if (!call) return;
    this.show(id);
    this.open.delete(id);
    this.ended.add(id);
    const action = actionOf(call);
    emit({ type: 'tool-end', id, how, action: pathsOf(call).length > 0 ? action : 'other' });
  }

  show(id: string): void {
    const call = this.open.get(id);
    if (!call || call.shown) return;
    call.shown = true;
    const [action, path] = [actionOf(call), pathsOf(call)[0]];
    const target = (action === 'run' ? commandOf(call) : path) || asText(call.title);
    emit({
      type: 'tool',
      id,
      name: call.name ?? call.kind ?? 'other',
      action: action === 'run' || path ? action : 'other',
      target,
    });
  }
}
