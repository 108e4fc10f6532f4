// `ralph-client NAME` runs a named prompt. A new command must not take that away from a project that has one.
import { loopNameOf } from '../host/home.js';
import { commandLine, projectOf } from '../loop/command-line.js';
import { sourceOfPrompt } from '../service/local/prompts.js';
import { say } from './terminal.js';

/** Says so if it does. A command that names its project with --loop is meant as a command. */
export function promptWins(name: string, args: string[], isOfProject: boolean): boolean {
  const valueOf = (flag: string): string | undefined => {
    const at = args.findIndex((arg) => arg.split('=')[0] === `--${flag}`);
    return args[at]?.split(/=(.*)/s)[1] ?? (at < 0 ? undefined : args[at + 1]);
  };
  if (valueOf('loop') !== undefined) return false;
  const [dir, { env }] = [process.cwd(), process];
  const source = sourceOfPrompt(
    { dir, env, flags: { 'prompts-dir': valueOf('prompts-dir'), config: valueOf('config') } },
    name,
  );
  if (!source) return false;
  const way = isOfProject
    ? `run \`${commandLine(name, '--loop', projectOf(loopNameOf(dir)))}\``
    : 'run it in another folder';
  say(`${name} is also a command. Your prompt ${source} runs; for the command, ${way}.`, 'yellow');
  return true;
}
