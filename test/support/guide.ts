// Follows a guide as its reader would: each command in a shell that keeps its folder and its variables.
import { readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { execa } from 'execa';
import { packagePath } from '../../src/host/install.js';
import { CLI, Machine } from './machine.js';
import { atEnd, scratch, until, write } from './scratch.js';
import { scriptFor } from './terminal.js';
import { compare, stepsOf, type Step } from './transcript.js';

export interface Reading {
  env?: Record<string, string>;
  /** Commands that go on in their terminal while the reader does the next step in another. */
  keepsRunning?: RegExp;
  /** What the reader does outside a terminal, before the first command that starts with these words. */
  before?: Record<string, () => Promise<unknown>>;
  /** Each text of the guide that a reader replaces with their own. */
  own?: Record<string, string>;
}

const replaceEach = (text: string, pairs: Iterable<[string, string]>): string =>
  [...pairs].reduce((result, [from, to]) => result.replaceAll(from, to), text);

export class Reader {
  readonly machine: Machine;
  readonly copied = new Map<string, string>();
  private readonly shells = scratch();

  constructor(private readonly reading: Reading = {}) {
    this.machine = new Machine({ TERM: 'dumb', SHELL: '/bin/sh', ...reading.env });
    write(this.home, { '.npmrc': 'offline=true\naudit=false\nupdate-notifier=false\n' });
    write(this.machine.home, { host: 'laptop-4be1c0' });
  }

  get home(): string {
    return this.machine.env.HOME;
  }

  /** Puts the built command, and npm, on the reader's PATH. */
  async install(): Promise<void> {
    await this.machine.standIn('ralph-client', `exec node ${CLI} "$@"`);
    await this.machine.standIn('npm', `exec ${join(dirname(process.execPath), 'npm')} "$@"`);
  }

  /** Gives each step whose output or exit code is not as the guide shows it. */
  async follow(guide: string): Promise<string[]> {
    await this.install();
    const steps = stepsOf(readFileSync(packagePath(`docs/guides/${guide}`), 'utf8'));
    const waiting = new Map(Object.entries(this.reading.before ?? {}));
    const faults: string[] = [];
    for (const [index, step] of steps.entries()) {
      for (const [start, deed] of waiting) if (step.command.startsWith(start) && waiting.delete(start)) await deed();
      const { output, exitCode } = await this.run(step);
      const copied = compare(step.shown, output);
      for (const [shown, printed] of copied ?? []) this.copied.set(shown, printed);
      const isExitShown = steps[index + 1]?.command === 'echo $?';
      if (!copied || (exitCode !== 0 && !isExitShown)) faults.push(`$ ${step.command}\n${output}\n(exit ${exitCode})`);
    }
    return [...faults, ...[...waiting.keys()].map((start) => `The guide has no command "${start}".`)];
  }

  private asInTheGuide(output: string): string {
    const own = Object.entries(this.reading.own ?? {}).map(([shown, real]): [string, string] => [real, shown]);
    const folders = { [this.machine.home]: '/home/you/.local/state/ralph-client', [this.home]: '/home/you' };
    return replaceEach(stripVTControlCharacters(output), [...own, ...Object.entries(folders)]);
  }

  private async run({ terminal, command, shown }: Step): Promise<{ output: string; exitCode?: number }> {
    const state = join(this.shells, `state-${terminal}`);
    const line = replaceEach(command, [...Object.entries(this.reading.own ?? {}), ...this.copied]);
    const save = `code=$?; { export -p; printf 'cd %q\\n(exit %d)\\n' "$PWD" $code; } >${state}; exit $code`;
    const script = join(this.shells, `command-${terminal}`);
    writeFileSync(script, `[ ! -e ${state} ] || . ${state}\n${line}\n${save}\n`);

    const typed = shown.filter((each) => each.startsWith('>')).map((each) => each.slice(2));
    const [program, args] = typed.length > 0 ? scriptFor(`bash ${script}`) : ['bash', [script]];
    const stdin = typed.length > 0 ? 'pipe' : 'ignore';
    const options = { cwd: this.home, env: this.machine.env, extendEnv: false, reject: false, detached: true };
    const child = execa('sh', ['-c', 'exec "$@" 2>&1', 'sh', program, ...args], { ...options, stdin });
    let [printed, hasEnded] = ['', false];
    child.stdout.setEncoding('utf8').on('data', (chunk: string) => (printed += chunk));
    void child.then(() => (hasEnded = true));
    const output = (): string => this.asInTheGuide(printed);

    for (const [index, text] of typed.entries()) {
      await until(() => hasEnded || (output().match(/^> /gm) ?? []).length > index);
      child.stdin!.write(`${text}\n`);
    }
    if (!this.reading.keepsRunning?.test(command))
      return child.then(({ exitCode }) => ({ output: output(), exitCode }));
    atEnd(() => hasEnded || process.kill(-child.pid!, 'SIGKILL'));
    await until(() => hasEnded || compare(shown, output()));
    return { output: output(), exitCode: hasEnded ? -1 : 0 };
  }
}
