// Says each scripted action in terms of whichever tools the CLI offers.
import type { Reply } from './mock-model-apis.js';

/** Paths are absolute. An edit replaces one whole line, because a patch can do no less. */
export type Action =
  | { read: string }
  | { write: string; content: string }
  | { edit: string; line: string; replacement: string }
  | { shell: string }
  /** A tool of an MCP server. Each CLI puts the server's name before it in a way of its own. */
  | { mcp: string; input: object }
  /** Claude Code offers an MCP server's tools only once they have been asked for. */
  | { load: string[] };

interface OfferedTool {
  name?: string;
  type?: string;
  function?: { name: string };
  functionDeclarations?: OfferedTool[];
  tools?: OfferedTool[];
}

export function toolNames(tools: OfferedTool[] = []): string[] {
  return tools.flatMap((tool) => {
    const nested = tool.functionDeclarations ?? tool.tools;
    return nested ? toolNames(nested) : (tool.name ?? tool.function?.name ?? tool.type ?? '');
  });
}

const description = 'Scripted step';
const patch = (...lines: string[]): string => ['*** Begin Patch', ...lines, '*** End Patch', ''].join('\n');

function candidates(action: Action, offered: string[]): Record<string, object | string> {
  if ('load' in action) return { ToolSearch: { query: `select:${action.load.join(',')}`, max_results: 5 } };
  if ('mcp' in action) {
    const tool = offered.find((name) => new RegExp(`ralph-client_+${action.mcp}$`).test(name));
    return { [tool ?? action.mcp]: action.input };
  }
  if ('read' in action) {
    const path = action.read;
    return {
      Read: { file_path: path },
      read: { filePath: path },
      read_file: { file_path: path },
      view: { path },
      exec_command: { cmd: `cat '${path}'` },
    };
  }
  if ('write' in action) {
    const { write: path, content } = action;
    const added = content
      .trimEnd()
      .split('\n')
      .map((line) => `+${line}`);
    return {
      Write: { file_path: path, content },
      write: { filePath: path, content },
      write_file: { file_path: path, content },
      create: { path, file_text: content },
      apply_patch: patch(`*** Add File: ${path}`, ...added),
    };
  }
  if ('edit' in action) {
    const { edit: path, line, replacement } = action;
    return {
      Edit: { file_path: path, old_string: line, new_string: replacement },
      replace: { file_path: path, old_string: line, new_string: replacement, instruction: description },
      edit: offered.includes('view')
        ? { path, old_str: line, new_str: replacement }
        : { filePath: path, oldString: line, newString: replacement },
      apply_patch: patch(`*** Update File: ${path}`, '@@', `-${line}`, `+${replacement}`),
    };
  }
  const command = action.shell;
  return {
    Bash: { command, description },
    bash: { command, description },
    run_shell_command: { command, description },
    exec_command: { cmd: command, yield_time_ms: 30_000 },
  };
}

/** If no offered tool fits, calls one that is not on offer, as a model sometimes does. */
export function toolCall(action: Action, offered: string[]): Reply['call'] {
  const calls = Object.entries(candidates(action, offered)).map(([name, input]) => ({ name, input }));
  return calls.find(({ name }) => offered.includes(name)) ?? calls[0];
}
