// Every setting, once. Its flag, variable, TOML key, help line and docs row all derive from its row here.
import { MERGE_METHODS } from '../forges/forge.js';
import { FORGE_NAMES, TRACKER_NAMES } from '../forges/registry.js';
import { AGENT_NAMES } from './agent-names.js';
import {
  appPaths,
  choice,
  count,
  duration,
  list,
  patterns,
  percent,
  poolName,
  text,
  toggle,
  url,
  usd,
  variables,
  whole,
  type Kind,
} from './kinds.js';

export interface Extras {
  /** The default, as a user would write it. */
  default?: string | number | boolean | string[] | Record<string, string>;
  short?: string;
  /** The names that the older tools use. A variable that starts with `!` means the opposite. */
  flags?: string[];
  vars?: string[];
  keys?: string[];
  /** It has no variable named after its key. */
  noVar?: boolean;
  /** It has no flag, because it is a secret or is seldom changed. */
  noFlag?: boolean;
  /** It exists only for compatibility. */
  hidden?: boolean;
  secret?: boolean;
  /** `ralph-client set` may change it during a run. */
  live?: boolean;
}

export interface Setting<T = unknown> extends Extras {
  kind: Kind<T>;
  help: string;
}

function setting<T>(kind: Kind<T>, help: string, extras: Extras & Required<Pick<Extras, 'default'>>): Setting<T>;
function setting<T>(kind: Kind<T>, help: string, extras?: Extras): Setting<T | undefined>;
function setting<T>(kind: Kind<T>, help: string, extras: Extras = {}): Setting<T> {
  return { kind, help, ...extras };
}

const flag = (help: string, extras?: Extras): Setting<boolean> => setting(toggle, help, { default: false, ...extras });
const many = (kind: Kind<string[]>, help: string): Setting<string[]> => setting(kind, help, { default: [] });
const limit = (kind: Kind<number>, help: string, extras?: Extras): Setting<number> =>
  setting(kind, help, { default: 0, live: true, ...extras });

/** The most tasks that a run, or a host of a pool, works on at once. */
export const MOST_PARALLEL = 16;

const agentName = choice(AGENT_NAMES, ' (run any other CLI as agent "custom", with agent-cmd)');

// prettier-ignore
export const GROUPS = {
  Agent: {
    agent: setting(agentName, `${AGENT_NAMES.join(', ')}; by default the first that is installed`, { short: 'a' }),
    'agent-cmd': setting(text('command'), 'shell command for the custom agent; it gets the prompt on stdin'),
    'custom-agent-cmd': setting(text('command'), 'as agent-cmd, with the prompt also as the last argument', { hidden: true }),
    'agent-output': setting(agentName, "read the custom agent's output as this agent's, to get events and cost"),
    'agent-bin': setting(text('path'), "the agent's program, if it is not on PATH", { flags: ['claude-bin'], vars: ['RALPH_CLAUDE_BIN'] }),
    'agent-arg': many(list('arg'), "an extra argument for the agent's program"),
    model: setting(text('name'), "model to use; by default the agent's own", { live: true }),
    'agent-mode': setting(text('name'), "the agent's mode or sub-agent", { live: true }),
    'fallback-agent': setting(agentName, 'agent that takes over during a usage limit'),
    'fallback-model': setting(text('name'), "the fallback agent's model", { live: true }),
    escalate: many(list('choice'), "an effort, model or agent for a task's later attempts, as in effort=high or model=opus"),
    'limit-pattern': many(patterns, 'a further message that means "usage limit"'),
    permission: setting(choice(['read', 'edit', 'develop', 'all']), 'read, edit (files, and the checks), develop (also toolchains and shell tools) or all', { default: 'develop' }),
    dangerous: flag('the same as --permission all', { flags: ['afk'], vars: ['RALPH_ALLOW_DANGEROUS'] }),
    'allow-command': many(list('command'), 'a further command that the agent may run'),
    sandbox: flag('confine the agent and the checks with bubblewrap'),
    env: setting(variables, 'a variable for the agent and the checks', { default: {}, noVar: true, secret: true }),
  },
  Work: {
    'task-file': setting(text('path'), 'the plan, prd.json or tasks.md; by default it is found', { short: 'n', flags: ['implementation-plan-name'], vars: ['RALPH_IMPLEMENTATION_PLAN_NAME'], keys: ['implementation-plan-name'] }),
    only: setting(list('id,id'), 'build only the tasks with these ids', { default: [], noVar: true }),
    'skip-held': flag('skip tasks that an earlier run set aside, until you answer, retry or reword them; schedules always do'),
    validate: many(list('command'), 'a check that work must pass; by default they are found'),
    'hidden-check': many(list('command'), 'a check of which the agent sees only the names of failing tests'),
    app: setting(text('command'), 'command that serves the app on $PORT, to try it after each task; by default from AGENTS.md'),
    'app-path': many(appPaths, 'a path of the app to load; by default /'),
    acceptance: flag('have a second agent write scenarios from each task and the specs, and run them on the work'),
    'require-green': flag('refuse to start unless every check passes'),
    'check-in-place': flag('run the checks in your checkout instead of a worktree; no task is then proven'),
    'no-proof': flag("do not run a task's new tests without its other changes"),
    strict: flag('set aside flagged or merely claimed work for you to look at, instead of landing it'),
    audit: flag('when the plan is done, have a read-only agent compare the specs with the code'),
    'progress-file': setting(text('path'), 'notes between iterations; by default the one that exists, else progress.txt'),
    'no-commit-progress': flag('keep the progress file out of commits'),
    'stop-file': setting(text('path'), 'a file whose appearance ends the loop; by default STOP or ralph/STOP'),
    'specs-dir': setting(text('path'), 'folder of the specs', { default: 'specs', short: 's' }),
    'specs-index-file': setting(text('name'), 'index file in the specs folder', { default: 'README.md', short: 'i', flags: ['specs-index'] }),
    'no-specs-index': flag('do not point the agent to the specs index'),
    prompt: setting(text('text'), 'a prompt, inline', { noVar: true, vars: ['RALPH_CUSTOM_PROMPT'], keys: ['custom-prompt'] }),
    'prompt-file': setting(text('path'), 'a prompt from a file, or - for stdin', { short: 'p', vars: ['RALPH_PROMPT'] }),
    'prompts-dir': setting(text('path'), 'folder of named prompts; by default .ralph/prompts, then ~/.ralph'),
    'completion-phrase': setting(text('text'), 'what the agent says when a prompt with no task file is done', { default: '<promise>COMPLETE</promise>' }),
    review: flag('have a fresh read-only agent review each finished task'),
    'review-agent': setting(agentName, 'the reviewing agent; by default the main one'),
    'review-model': setting(text('name'), "the reviewing agent's model", { live: true }),
    interactive: flag("run the agent's own terminal UI for each task"),
    step: flag('wait for approval after each iteration'),
    yes: flag('do not ask: approve the plan in `start all`, take the defaults in `init`', { short: 'y' }),
  },
  'Limits (0 is no limit)': {
    'max-iterations': limit(count, 'iterations in this run', { default: 50, short: 'm', flags: ['max', 'iterations'], vars: ['RALPH_MAX_ITER', 'RALPH_ITERATIONS', 'MAX_ITERATIONS'] }),
    'max-cost': limit(usd, 'dollars in this run'),
    'max-call-cost': limit(usd, 'dollars in one agent call', { flags: ['claude-max-budget'] }),
    'max-total-cost': limit(usd, 'dollars in this checkout, across runs', { vars: ['RALPH_MAX_TOTAL_COST_USD'] }),
    'max-daily-cost': limit(usd, 'dollars today in every project; `usage --daily-cap` saves this for all runs'),
    'max-monthly-cost': limit(usd, 'dollars this month in every project; `usage --monthly-cap` saves this for all runs'),
    'max-tokens': limit(count, 'tokens in this run, cached ones included'),
    'keep-quota': limit(percent, "percent of a subscription's window to leave unused; the loop then sleeps until it resets"),
    'max-duration': limit(duration, 'time for this run, waits included'),
    'max-attempts': limit(count, 'iterations on one task before it is set aside', { default: 3 }),
    'max-no-progress': limit(count, 'iterations in a row that change nothing', { default: 3, vars: ['RALPH_MAX_CONSECUTIVE_NO_PROGRESS', 'MAX_NO_PROGRESS'] }),
    'max-failures': limit(count, 'agent failures in a row', { default: 3, vars: ['RALPH_MAX_CONSECUTIVE_FAILURES'] }),
    'max-retries': limit(count, 'retries in a row after transient provider errors', { default: 10 }),
    'retry-delay': limit(duration, 'wait before the first retry; it doubles, up to 10m', { default: '5s' }),
    cooldown: limit(duration, 'wait between iterations', { flags: ['sleep'], vars: ['RALPH_SLEEP', 'SLEEP_BETWEEN'] }),
    'agent-timeout': limit(duration, 'time for one agent call', { default: '60m' }),
    'idle-timeout': limit(duration, 'time an agent may print and change nothing', { default: '15m' }),
    'check-timeout': limit(duration, 'time for one check, setup command or commit', { default: '30m' }),
  },
  Git: {
    parallel: setting(whole(1, MOST_PARALLEL), 'tasks to run at once, each in its own worktree', { default: 1 }),
    pool: setting(poolName, 'send calls and checks to the machines that run `ralph-client worker --pool NAME`'),
    'pool-key': setting(text('key'), 'the secret key that the machines of a pool share', { noFlag: true, secret: true }),
    'pool-grace': setting(duration, "time a host may be silent before its call's task goes to another", { default: '2m', noFlag: true }),
    'check-slots': setting(count, 'checks to run at once; 0 means --parallel plus two', { default: 0 }),
    setup: setting(text('command'), 'command that prepares each worktree, in place of your installed packages'),
    teardown: setting(text('command'), 'command that cleans up after the setup, and before a worktree is removed'),
    copy: many(list('path'), 'an untracked file or folder to copy into each worktree'),
    branch: setting(text('name'), 'work on this branch, creating it if need be'),
    worktree: flag('work in a separate worktree and leave the checkout alone'),
    'commit-message': setting(text('template'), 'message of each commit, with {{TASK_ID}}, {{TASK_TITLE}}, {{SUBJECT}} and {{BODY}}'),
    push: flag('push after each commit'),
    pr: flag('push, then open or update a pull request'),
    follow: flag('stay with the pull request: repair red CI, answer reviews and resolve conflicts'),
    merge: flag('follow the pull request, and merge it once checks and reviews allow'),
    'merge-method': setting(choice(MERGE_METHODS), 'how to merge (default: the first of these that the repository allows)'),
    forge: setting(choice(FORGE_NAMES), 'the service that hosts the repository (default: known from the remote)'),
    tracker: setting(choice(TRACKER_NAMES), "where issues come from (default: the forge's own)"),
    'poll-interval': setting(duration, 'how often to ask the forge or tracker for news', { default: '1m' }),
  },
  Output: {
    verbose: flag("also show the agent's messages"),
    'log-dir': setting(text('path'), "also keep each call's raw output in this folder"),
    'log-file': setting(text('path'), "also append each call's raw output to this file", { short: 'l' }),
    'no-log': setting(toggle, 'write neither log-dir nor log-file', { vars: ['!RALPH_LOG_ENABLED'] }),
    'log-truncate': flag('empty log-file at the start', { vars: ['!RALPH_LOG_APPEND'] }),
    'notify-url': setting(url, 'webhook to call when the loop ends, needs a person or waits long', { secret: true }),
    'notify-format': setting(choice(['json', 'slack']), "json or slack; by default slack for Slack's own URLs"),
    'notify-cmd': setting(text('command'), 'command to run on the same events; it gets the JSON on stdin'),
  },
  Connection: {
    address: setting(text('host:port'), 'your own Temporal server, instead of the local runtime'),
    ephemeral: flag('use a runtime that ends with this command, as in a CI job'),
    namespace: setting(text('name'), 'Temporal namespace on that server'),
    key: setting(text('key'), 'your key for another machine; for several machines, their keys with commas between', { secret: true }),
  },
};

type Groups = typeof GROUPS;
type Table = Groups['Agent'] &
  Groups['Work'] &
  Groups['Limits (0 is no limit)'] &
  Groups['Git'] &
  Groups['Output'] &
  Groups['Connection'];

export type Key = keyof Table;
/** Durations are in milliseconds. */
export type Settings = { [K in Key]: Table[K] extends Setting<infer T> ? T : never };

export const TABLE = Object.assign({}, ...Object.values(GROUPS)) as Record<Key, Setting>;
export const KEYS = Object.keys(TABLE) as Key[];

/** A setting's variables, its own first. */
export function variablesOf(key: Key): string[] {
  const own = TABLE[key].noVar ? [] : [`RALPH_${key.toUpperCase().replaceAll('-', '_')}`];
  return [...own, ...(TABLE[key].vars ?? [])];
}
