// Every command, once. Help, completion and the reference page derive from this list. Handlers load on demand.
import type { Command } from 'commander';
import { REQUEST_KEYS } from '../settings/for-requests.js';
import { KEYS, type Key } from '../settings/table.js';
import type { Handler, Invocation } from './invocation.js';
import { CONNECTION_KEYS } from './options.js';

export interface CommandSpec {
  /** The name and arguments, as commander writes them. A sub-command follows its parent's name. */
  usage: string;
  help: string;
  /** A few words, for the commands that `ralph-client -h` lists. */
  summary?: string;
  phases?: Record<string, string>;
  options?: Record<string, string>;
  /** The settings that it takes as flags. */
  settings?: Key[];
  /** The options that `-h` shows; by default those in `options`. */
  commonOptions?: string[];
  examples?: string[];
  /** A project may have had a prompt of this name before there was the command. That prompt still runs. */
  yieldsToPrompt?: boolean;
  load?: () => Promise<(invocation: Invocation, program: Command) => ReturnType<Handler>>;
}

const JSON_OUT = { '--json': 'print one JSON object' };
const NAMED = { '--loop <name>': "act on this loop instead of the current folder's" };
const RUN = { '--run <id>': 'an earlier run; by default the newest' };

const REMOTE_KEYS: Key[] = ['address', 'namespace', 'key'];
const DECISION_KEYS: Key[] = [
  'validate',
  'check-timeout',
  'check-in-place',
  'sandbox',
  'setup',
  'teardown',
  'copy',
  ...REMOTE_KEYS,
];

const control = (
  usage: string,
  help: string,
  name: keyof typeof import('./commands/control.js'),
  examples: string[],
  options = {},
): CommandSpec => ({
  usage,
  help,
  examples,
  options: { ...options, ...NAMED, ...JSON_OUT },
  settings: CONNECTION_KEYS,
  load: async () => (await import('./commands/control.js'))[name],
});

const schedule = (usage: string, help: string, name: keyof typeof import('./commands/schedule.js')): CommandSpec => ({
  usage: `schedule ${usage}`,
  help,
  examples: [`schedule ${usage.replace('<name>', 'nightly')}`],
  options: JSON_OUT,
  settings: CONNECTION_KEYS,
  load: async () => (await import('./commands/schedule.js'))[name],
});

const runtime = (verb: keyof typeof import('./commands/runtime.js'), help: string): CommandSpec => ({
  usage: `runtime ${verb}`,
  help,
  examples: [`runtime ${verb}`],
  options: JSON_OUT,
  load: async () => (await import('./commands/runtime.js'))[verb],
});

const access = (usage: string, help: string, name: keyof typeof import('./commands/access.js')): CommandSpec => ({
  usage: `access ${usage}`,
  help,
  examples: [`access ${usage.replace('<name>', 'ana')}`],
  options: JSON_OUT,
  load: async () => (await import('./commands/access.js'))[name],
});

export const CATALOGUE: Record<string, CommandSpec[]> = {
  Work: [
    {
      usage: 'init',
      help: 'set up this folder; nothing is overwritten',
      summary: 'add a config file to this project',
      options: {
        '--prompts': 'copy the built-in prompts to .ralph/prompts for editing',
        '--skill': 'install a spec-writing skill for the agent',
        '--mcp': 'let Claude Code, Codex and OpenCode hand over work: a skill, and the MCP entry',
        '--git': 'run git init if there is no repository',
        '--github': 'also create a private GitHub repository with gh',
      },
      settings: ['agent', 'agent-cmd', 'model', 'validate', 'yes'],
      examples: ['init', 'init --git --validate "make test"', 'init --yes --prompts --skill'],
      load: async () => (await import('./commands/init.js')).init,
    },
    {
      usage: 'start [phase] [scope...]',
      help: 'run specs, plan, build, all or a named prompt, and follow it to its end',
      summary: 'build the plan, or go from an idea to a built project',
      phases: {
        build: 'work through the plan, task by task (the default)',
        all: 'from an idea: interview, plan, then build',
        'specs, plan': 'only the interview, or only the plan',
      },
      commonOptions: [
        '--max-cost',
        '--max-duration',
        '--max-iterations',
        '--agent',
        '--model',
        '--validate',
        '--task-file',
        '--only',
        '--worktree',
        '--parallel',
        '--review',
        '--pr',
        '--detach',
        '--dry-run',
      ],
      options: {
        '-d, --detach': 'return at once and leave the loop running',
        '--resume': "carry the last run's iterations and spend into this one",
        '--dry-run': 'print the prompt, command line and checks, and call nothing',
        '--clear': 'start the interview over',
        '--issue <id>': 'take this issue to a pull request',
        '--loop <name>': 'start in a checkout on another machine',
        ...JSON_OUT,
      },
      settings: KEYS,
      examples: [
        'start build --max-cost 5 --max-duration 8h',
        'start all "a tool that renames photos by date"',
        'start build --worktree --parallel 4 --pr',
        'start build --only T3,T4',
        'start plan "the export feature"',
        'start --prompt "Fix every lint warning"',
      ],
      load: async () => (await import('./commands/start.js')).start,
    },
    {
      usage: 'add [text...]',
      help: 'hand over work, to be done on a branch of its own beside whatever runs; - reads it from stdin',
      summary: 'hand over one change, to be built on its own branch',
      commonOptions: ['--file', '--after', '--at', '--max-cost', '--pr', '--loop'],
      options: {
        '--file <plan>': 'build this plan, in any format',
        '--after <name>': 'build on the work of an earlier request',
        '--at <time>': 'wait until this time of day, such as 02:00',
        '--at-once <n>': "how many of this project's requests run at a time, from now on (default: 3)",
        '--loop <name>': "add it to this project instead of the current folder's",
        ...JSON_OUT,
      },
      settings: REQUEST_KEYS,
      examples: [
        'add "Export the table as CSV" --max-cost 2',
        'add "Offer the export in the menu" --after export-table-as-csv',
        'add --file specs/search/tasks.md --at 02:00 --pr',
      ],
      yieldsToPrompt: true,
      load: async () => (await import('./commands/requests.js')).add,
    },
    {
      usage: 'issues',
      help: 'take labelled issues to pull requests, and keep looking for more',
      summary: 'turn labelled issues into pull requests',
      commonOptions: ['--label', '--follow', '--merge', '--tracker', '--max-cost', '--at-once', '--once', '--detach'],
      options: {
        '--label <name>': 'the label that hands an issue over',
        '--at-once <n>': 'how many issues to work on at a time (default: 3)',
        '--once': 'end when no issue is left to take',
        '-d, --detach': 'return at once and leave it running',
        ...JSON_OUT,
      },
      settings: KEYS,
      examples: [
        'issues --label ralph --merge --max-cost 5',
        'issues --label ralph --once',
        'issues --tracker linear --label ralph',
      ],
      load: async () => (await import('./commands/issues.js')).issues,
    },
    {
      usage: 'tasks [file]',
      help: "show how the task file is read, each task's history, and the checks",
      options: JSON_OUT,
      settings: ['task-file', 'specs-dir', 'validate'],
      examples: ['tasks', 'tasks docs/plans/search.md'],
      load: async () => (await import('./commands/tasks.js')).tasks,
    },
    {
      usage: 'demo [sample]',
      help: 'build a sample project with a scripted agent; or only make one for the guides, books or shop',
      summary: 'try it with a scripted agent; no account needed',
      examples: ['demo', 'demo books'],
      load: async () => (await import('./commands/demo.js')).demo,
    },
  ],
  Look: [
    {
      usage: 'inbox',
      help: 'list what needs you in every project; in a terminal, go through it',
      summary: 'what needs you, in every project',
      options: {
        '--list': 'only print the list',
        '--dismiss <id,id>': 'stop showing these items; a kind such as landed, or all, names many',
        '--loop <name>': 'only this project',
        ...JSON_OUT,
      },
      settings: REMOTE_KEYS,
      examples: ['inbox', 'inbox --dismiss landed'],
      load: async () => (await import('./commands/inbox.js')).inbox,
    },
    {
      usage: 'web',
      help: 'serve a page with the inbox, live runs, diffs and usage',
      summary: 'the inbox, live runs and diffs on a page',
      options: {
        '--url <url>': "your tunnel's address, for a phone or the team; it is kept, and none forgets it",
        ...JSON_OUT,
      },
      settings: REMOTE_KEYS,
      examples: ['web', 'web --url https://laptop.example.ts.net'],
      yieldsToPrompt: true,
      load: async () => (await import('./commands/web.js')).web,
    },
    {
      usage: 'diff <id>',
      help: 'show the work of a task, a request or a work branch, or that of an item in the inbox',
      options: { ...NAMED, ...JSON_OUT },
      settings: REMOTE_KEYS,
      examples: ['diff T3', 'diff ralph/main'],
      yieldsToPrompt: true,
      load: async () => (await import('./commands/diff.js')).diff,
    },
    {
      usage: 'usage',
      help: 'show spend by day, project, model and task, and set the caps for all projects',
      options: {
        '--days <n>': 'how many days to count, up to today (default: 30)',
        '--loop <name>': 'only this project',
        '--daily-cap <usd>': 'save a daily cap for all loops on this machine together; 0 removes it',
        '--monthly-cap <usd>': 'the same for a calendar month',
        ...JSON_OUT,
      },
      settings: REMOTE_KEYS,
      examples: ['usage --days 7', 'usage --daily-cap 20 --monthly-cap 200'],
      load: async () => (await import('./commands/usage.js')).usage,
    },
    {
      usage: 'status [loop]',
      help: 'show where a loop stands',
      summary: 'where a run stands',
      options: JSON_OUT,
      settings: CONNECTION_KEYS,
      examples: ['status', 'status shop --json'],
      load: async () => (await import('./commands/status.js')).status,
    },
    {
      usage: 'watch [loop]',
      help: 'follow a loop, and exit with its outcome',
      options: JSON_OUT,
      settings: CONNECTION_KEYS,
      examples: ['watch', 'watch shop'],
      load: async () => (await import('./commands/watch.js')).watch,
    },
    {
      usage: 'logs [loop]',
      help: 'show what the agent did and said',
      options: {
        '-f, --follow': 'keep printing until the run ends',
        '--iteration <n>': 'only this iteration',
        '--raw': "the agent's output as it was printed",
        ...RUN,
        ...JSON_OUT,
      },
      settings: REMOTE_KEYS,
      examples: ['logs --follow', 'logs --iteration 3'],
      load: async () => (await import('./commands/logs.js')).logs,
    },
    {
      usage: 'report [loop]',
      help: 'say what happened in a run, and what needs you',
      summary: 'what happened in a run, with the evidence',
      options: {
        '--markdown': 'print Markdown',
        '--html [file]': 'write one self-contained page, to stdout if no file is named',
        '--runs': 'list the runs',
        ...RUN,
        ...JSON_OUT,
      },
      settings: REMOTE_KEYS,
      examples: ['report', 'report --html report.html'],
      load: async () => (await import('./commands/report.js')).report,
    },
    {
      usage: 'list',
      help: 'list the loops on the server, and the requests',
      options: JSON_OUT,
      settings: CONNECTION_KEYS,
      examples: ['list'],
      load: async () => (await import('./commands/list.js')).list,
    },
    {
      usage: 'ui [loop]',
      help: "open a loop's page in the Temporal Web UI",
      options: { '--url <url>': "the Web UI's address, for your own cluster" },
      settings: CONNECTION_KEYS,
      examples: ['ui'],
      load: async () => (await import('./commands/ui.js')).ui,
    },
  ],
  Control: [
    {
      ...control('stop [loop]', 'end the loop after this iteration', 'stop', ['stop', 'stop --now', 'stop shop'], {
        '--now': 'end the agent too, and save its work',
      }),
      summary: 'end a run; its work is saved',
    },
    control('pause [loop]', 'pause the loop after this iteration', 'pause', ['pause']),
    control('resume [loop]', 'go on after a pause, or end a wait early', 'resume', ['resume']),
    control('steer <text...>', 'put guidance into the next prompt', 'steer', [
      'steer "Use the existing date helpers."',
    ]),
    control('set <key=value...>', 'change limits or the model during a run', 'set', ['set max-cost=20 model=opus']),
    {
      usage: 'answer <text...>',
      help: "answer the interview, a request, or a task's question during a run or between runs",
      summary: "answer an agent's question",
      options: { '--task <id>': 'keep the answer with this task, for its next prompt', ...NAMED, ...JSON_OUT },
      settings: CONNECTION_KEYS,
      examples: ['answer --task T3 "Use 1024."'],
      load: async () => (await import('./commands/answer.js')).answer,
    },
    {
      usage: 'retry [id...]',
      help: 'run a task or a request again with the settings of its last run; with no id, the whole last run',
      summary: 'build a task again that was set aside',
      commonOptions: ['--from-rejected', '--accept', '--model', '--max-cost', '--detach', '--loop'],
      options: {
        '--from-rejected': "start from the task's saved work",
        '--accept': 'land the work that --strict set aside, as it is and with no call',
        '-d, --detach': 'return at once and leave the loop running',
        ...NAMED,
        ...JSON_OUT,
      },
      settings: KEYS,
      examples: ['retry T3', 'retry T3 --from-rejected --model opus', 'retry T3 --accept'],
      load: async () => (await import('./commands/retry.js')).retry,
    },
    {
      usage: 'undo <id> [reason...]',
      help: "revert a task's commits and open it again, if the checks pass without them",
      summary: 'revert a task that landed',
      options: { ...NAMED, ...JSON_OUT },
      settings: DECISION_KEYS,
      examples: ['undo T3', 'undo T3 "It must not add a dependency."'],
      load: async () => (await import('./commands/undo.js')).undo,
    },
    {
      usage: 'land [branch]',
      help: 'bring a work branch or a request into yours, if the checks pass on the result',
      summary: 'bring a work branch into yours, checked',
      options: { ...NAMED, ...JSON_OUT },
      settings: DECISION_KEYS,
      examples: ['land', 'land ralph/main'],
      yieldsToPrompt: true,
      load: async () => (await import('./commands/land.js')).land,
    },
    {
      usage: 'drop <name>',
      help: 'withdraw a request: end its agent, and delete its branch',
      options: JSON_OUT,
      settings: REMOTE_KEYS,
      yieldsToPrompt: true,
      examples: ['drop export-table-as-csv'],
      load: async () => (await import('./commands/requests.js')).drop,
    },
    control('approve [loop]', 'approve the specs, the plan or a step', 'approve', ['approve'], {
      '--overwrite': 'allow replacing existing specs',
    }),
    { usage: 'schedule', help: 'run loops at set times', summary: 'build every night, or at other set times' },
    {
      ...schedule(
        'create <name> [phase] [scope...]',
        'schedule build (the default), plan, plan-build or a named prompt',
        'create',
      ),
      options: {
        '--at <time>': 'every day at this time, such as 02:00',
        '--cron <expression>': 'five fields, such as "0 2 * * 1-5"',
        '--every <time>': 'at an interval, such as 6h',
        '--timezone <zone>': "such as Europe/Paris; by default this machine's",
        ...JSON_OUT,
      },
      settings: KEYS,
      commonOptions: ['--at', '--cron', '--every', '--timezone', '--max-cost', '--max-duration', '--worktree', '--pr'],
      examples: [
        'schedule create nightly --at 02:00 --max-cost 10 --max-duration 5h',
        'schedule create nightly plan-build --at 04:00 --worktree --pr',
      ],
    },
    schedule('list', 'show schedules with their next and last runs', 'list'),
    schedule('trigger <name>', 'run a schedule now', 'trigger'),
    schedule('pause <name>', 'keep a schedule from running', 'pause'),
    schedule('resume <name>', 'let a schedule run again', 'resume'),
    schedule('delete <name>', 'remove a schedule', 'remove'),
  ],
  'Set-up': [
    {
      usage: 'doctor',
      help: 'check this machine and project, with a remedy for each finding',
      summary: 'check this machine and project',
      options: JSON_OUT,
      settings: KEYS,
      examples: ['doctor'],
      load: async () => (await import('./commands/doctor.js')).doctor,
    },
    {
      usage: 'config',
      help: 'show each setting with its source',
      options: JSON_OUT,
      settings: KEYS,
      examples: ['config'],
      load: async () => (await import('./commands/config.js')).config,
    },
    {
      usage: 'clean',
      help: 'remove old run folders and their refs; the ledger stays',
      options: {
        '--keep <n>': 'how many of the newest runs to keep (default: 5)',
        '--deleted': 'instead, remove what is kept for projects whose folder is gone',
        '--dry-run': 'only say what would go',
      },
      examples: ['clean --dry-run', 'clean --keep 0'],
      load: async () => (await import('./commands/clean.js')).clean,
    },
    {
      usage: 'mcp',
      help: 'let your own agent add and follow work: an MCP server on stdin and stdout',
      options: { '--json': 'changes nothing, since it speaks JSON anyway' },
      settings: ['max-cost', 'max-iterations', ...REMOTE_KEYS],
      examples: ['mcp --max-cost 5'],
      yieldsToPrompt: true,
      load: async () => (await import('./commands/mcp.js')).mcp,
    },
    { usage: 'access', help: "let other people see or decide on this machine's projects", yieldsToPrompt: true },
    {
      ...access('add <name>', 'print a new key for a person', 'add'),
      options: { '--role <role>': 'view, to read; or decide, to answer, retry, undo, land and steer too', ...JSON_OUT },
      examples: ['access add ana --role decide'],
    },
    access('list', 'show who has a key, and the browsers that are signed in', 'list'),
    access('remove <name>', "revoke a person's key, or sign out a browser by its id", 'remove'),
    { usage: 'runtime', help: 'manage the local Temporal server and worker' },
    runtime('up', 'start the runtime'),
    runtime('down', 'stop the runtime; loops keep their place'),
    runtime('status', 'show its address, Web UI and processes'),
    runtime('key', "print this machine's own key, with which another machine can do everything"),
    {
      usage: 'runtime install',
      help: 'start the runtime at login, so that schedules survive a reboot',
      options: { '--remove': 'undo that' },
      examples: ['runtime install'],
      load: async () => (await import('./commands/runtime-install.js')).install,
    },
    {
      usage: 'runtime uninstall',
      help: 'stop the runtime, and remove its login service and its server; ledgers and runs stay',
      options: JSON_OUT,
      examples: ['runtime uninstall'],
      load: async () => (await import('./commands/runtime-install.js')).uninstall,
    },
    {
      usage: 'worker',
      help: "serve this machine's checkouts for your own cluster, or lend it to a pool",
      options: {
        '--pool <name>': 'also do the calls and checks of runs that use this pool; its key is RALPH_POOL_KEY',
        '--slots <n>': 'calls and checks to do at once for the pool (default: 1)',
      },
      settings: CONNECTION_KEYS,
      examples: ['worker --address temporal.example.com:7233', 'worker --pool office --slots 2'],
      load: async () => (await import('./commands/worker.js')).worker,
    },
    {
      usage: 'completion <shell>',
      help: 'print a completion script for bash, zsh, fish or powershell',
      examples: [
        'completion bash > ~/.local/share/bash-completion/completions/ralph-client',
        'completion zsh > "${fpath[1]}/_ralph-client"',
        'completion fish > ~/.config/fish/completions/ralph-client.fish',
        'completion powershell | Out-String | Invoke-Expression',
      ],
      load: async () => (await import('./commands/completion.js')).completion,
    },
  ],
};
