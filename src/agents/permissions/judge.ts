// Decides whether a permission allows a shell line. It stops a careless command, not a determined one.
import type { Permission } from '../types.js';
import { BUILT_INS, DEVELOP_PROGRAMS, FORBIDDEN, LOOKING } from './commands.js';
import { changedPaths, isDevice, ShellState, type Places } from './paths.js';
import { parseShell, type SimpleCommand } from './shell.js';
import { commandsOfFind, inlineScript, packagedCommand, PIPED, programName, wrappedCommand } from './wrappers.js';

export interface Policy extends Places {
  permission: Permission;
  allowedCommands: string[];
}

export interface Objection {
  /** For the agent, so that it can find another way. */
  why: string;
  /** The allowed command that would lift it. A path has none, because some CLIs check paths apart from commands. */
  liftedBy?: string;
}

const MAX_NESTING = 10;

const startsWith = (words: string[], start: string[]): boolean => start.every((word, at) => words[at] === word);

/** `:lib:publishToCentral` is `publish`. A goal that publishes to this machine alone is not. */
const goalOf = (arg: string): string => (/Local$/.test(arg) ? arg : arg.replace(/^.*:|[A-Z].*/g, ''));

/** Whether `words` is this program with these subcommands, whatever options stand between them. */
function invokes([program = '', ...args]: string[], phrase: string): boolean {
  const [name, ...subcommands] = phrase.split(' ');
  if (programName(program) !== name) return false;
  // These take a list of goals.
  const anywhere = /^(mvn|gradle)w?$|^sbt$/.test(name);
  for (const [at, arg] of args.entries()) {
    if ((anywhere ? goalOf(arg) : arg) === subcommands[0]) subcommands.shift();
    else if (!anywhere && !/^[-+]/.test(arg) && !/^-[^=]*$/.test(args[at - 1] ?? '')) break;
  }
  return subcommands.length === 0;
}

class Judge {
  readonly objections: Objection[] = [];
  private readonly allowed: SimpleCommand[];
  private readonly state: ShellState;
  /** The arguments of the command before, which is where `xargs` gets its paths. */
  private upstream: string[] = [];
  private readonly functions: string[] = [];

  constructor(
    private readonly policy: Policy,
    folder: string,
  ) {
    this.allowed = policy.allowedCommands.flatMap(parseShell).filter(({ words }) => words.length > 0);
    this.state = new ShellState(policy, folder);
  }

  line(line: string, nesting: number): void {
    // A `cd` lasts until its subshell ends.
    const folders = [this.state.folder];
    for (const command of parseShell(line)) {
      while (folders.length <= command.depth) folders.push(folders.at(-1) ?? null);
      folders.length = command.depth + 1;
      this.state.folder = folders[command.depth] ?? null;
      for (const output of command.outputs) this.output(output);
      if (command.defines) this.functions.push(command.defines);
      this.command(command.words, nesting);
      this.follow(command);
      folders[command.depth] = this.state.folder;
    }
    this.state.folder = folders[0] ?? null;
  }

  private follow({ assignments, words: [name, ...args] }: SimpleCommand): void {
    const { state } = this;
    if (name === undefined) assignments.forEach((assignment) => state.assign(assignment));
    else if (name === 'export' || name === 'local') args.forEach((assignment) => state.assign(assignment));
    else if (name === 'for') state.assign(`${args[0]}=${args.slice(2).find((arg) => !state.isOwn(arg)) ?? args[2]}`);
    else if (name === 'popd' || (name === 'cd' && args[0] === '-')) state.folder = this.policy.cwd;
    else if (name === 'cd' || name === 'pushd') state.folder = state.resolve(args.at(-1) ?? '~');
    const paths = args.filter((arg) => /^[/~]|^\$\{?HOME|^\.\./.test(arg) && !state.isOwn(arg));
    if (name === 'read') state.assign(`${args.at(-1)}=${this.upstream[0] ?? 'line'}`);
    if (name === 'find' || name === 'ls' || name === 'echo') this.upstream = paths;
  }

  private output(path: string): void {
    if (isDevice(path) || this.allowed.some(({ outputs }) => outputs.includes(path))) return;
    if (this.policy.permission === 'read') this.objections.push({ why: 'no file may be written' });
    else if (!this.state.mayWrite(path)) this.objections.push({ why: `${path} is outside the project` });
  }

  private isListed(words: string[]): boolean {
    const exactly = this.policy.permission === 'read';
    return this.allowed.some(
      (rule) => startsWith(words, rule.words) && (!exactly || words.length === rule.words.length),
    );
  }

  private command(words: string[], nesting: number): void {
    const [program] = words;
    if (program === undefined || this.isListed(words)) return;
    if (nesting > MAX_NESTING) return void this.objections.push({ why: 'it is nested too deeply to read' });
    if (this.policy.permission === 'develop') return this.develop(words, nesting);
    const looks = LOOKING.some((phrase) => startsWith(words, phrase.split(' '))) || BUILT_INS.includes(program);
    if (!looks || words.some((word) => word.startsWith('--output'))) {
      this.objections.push({ why: `${program} is not among the allowed commands`, liftedBy: program });
    }
  }

  private develop([written = '', ...args]: string[], nesting: number): void {
    const program = this.state.expand(written);
    const words = [program, ...args];
    if (this.forbids(words) || this.forbids(packagedCommand(words))) return;
    const ownScript = (program.includes('/') && this.state.isOwn(program)) || this.functions.includes(program);
    if (!ownScript && !DEVELOP_PROGRAMS.includes(programName(program))) {
      this.objections.push({ why: `${program} is not among the allowed programs`, liftedBy: written });
    }
    this.paths(words);
    this.paths(packagedCommand(words));
    const script = inlineScript(words);
    if (script) this.line(script, nesting + 1);
    for (const inner of [wrappedCommand(words), ...commandsOfFind(words)]) this.command(inner, nesting + 1);
  }

  private forbids(words: string[]): boolean {
    const phrase = FORBIDDEN.find((forbidden) => invokes(words, forbidden));
    if (!phrase || this.policy.allowedCommands.includes(phrase)) return false;
    this.objections.push({ why: `${phrase} is left to the user`, liftedBy: phrase });
    return true;
  }

  private paths(words: string[]): void {
    const piped = words.includes(PIPED) ? this.upstream : [];
    const { deleted, written } = changedPaths([...words, ...piped]);
    const path = deleted.find((arg) => !this.state.mayDelete(arg)) ?? written.find((arg) => !this.state.mayWrite(arg));
    if (path === undefined) return;
    const shown = path.replace(PIPED, 'its input');
    this.objections.push({ why: `${shown} is not known to be one of the project's own files` });
  }
}

/** Why the policy does not allow a shell line that starts in `folder`; empty when it does. */
export function objectionsTo(line: string, policy: Policy, folder = policy.cwd): Objection[] {
  if (policy.permission === 'all') return [];
  const judge = new Judge(policy, folder);
  judge.line(line, 0);
  return judge.objections;
}

/** What to tell the agent about a line that is not allowed. */
export function refusalOf(line: string, policy: Policy, folder: string): string | undefined {
  const [objection] = objectionsTo(line, policy, folder);
  return objection && `Permission ${policy.permission} denies this command: ${objection.why}.`;
}

export const isRefusal = (message: string): boolean => /^[^\n]{0,60}Permission \w+ denies this command: /.test(message);
