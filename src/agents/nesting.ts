import type { AgentAdapter, Environment, Invocation } from './types.js';

/** What each CLI sets in the shell of its own commands. A CLI that inherits them refuses to start, or joins that session. */
const SESSION_VARIABLES = `
  AI_AGENT CLAUDECODE CLAUDE_PID CLAUDE_EFFORT CLAUDE_CODE_ENTRYPOINT CLAUDE_CODE_EXECPATH CLAUDE_CODE_SSE_PORT
  CLAUDE_CODE_SESSION_ID CLAUDE_CODE_SESSION_ATTENDED CLAUDE_CODE_CHILD_SESSION CLAUDE_CODE_CHILD_NOTES_DIR
  CLAUDE_CODE_MESSAGING_SOCKET CLAUDE_CODE_MESSAGING_TOKEN CLAUDE_CODE_STARTER_READS_FOLDER_SETTINGS
  CODEX_SANDBOX CODEX_SANDBOX_NETWORK_DISABLED CODEX_THREAD_ID CODEX_SESSION_ID CODEX_TOOL_CALL_ID CODEX_CI
  GEMINI_CLI GEMINI_CLI_IN_SHELL GEMINI_CLI_NO_RELAUNCH
  OPENCODE OPENCODE_PID
  COPILOT_CLI COPILOT_AGENT_SESSION_ID COPILOT_LOADER_PID COPILOT_CLI_BINARY_VERSION COPILOT_CLI_RESOLVED_DIST_DIR
  CURSOR_AGENT CURSOR_SANDBOX
`
  .trim()
  .split(/\s+/);

const unset = (names: string[]): Environment => Object.fromEntries(names.map((name) => [name, undefined]));
const UNSET = unset(SESSION_VARIABLES);

/** jest and vitest name no passing file when they find one of these, since they take their reader for an agent. */
export const NO_AGENT = unset([...SESSION_VARIABLES, 'CLAUDE_CODE', 'AUGMENT_AGENT', 'GOOSE_PROVIDER', 'REPL_ID']);

const afresh = ({ argv, env }: Invocation): Invocation => ({ argv, env: { ...UNSET, ...env } });

/** The adapter, made to work when the loop was started from inside any agent's shell. */
export const unnested = (adapter: AgentAdapter): AgentAdapter => ({
  ...adapter,
  headless: (request) => afresh(adapter.headless(request)),
  interactive: (request) => afresh(adapter.interactive(request)),
});
