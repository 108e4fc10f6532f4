// `ralph-client NAME` runs a named prompt. A new command must not take that away from a project that has one.
import { loopNameOf } from '../host/home.js';
import { commandLine, projectOf } from '../loop/command-line.js';
import { findNamedPrompt } from '../run/agent/prompt-source.js';
import { resolveSettings } from '../settings/resolve.js';
import { say } from './terminal.js';

/** Says so if it does. A command that names its project with --loop is meant as a command. */
export function promptWins(name: string, args: string[]): boolean {
  const valueOf = (flag: string): string | undefined => {
    const at = args.findIndex((arg) => arg.split('=')[0] === `--${flag}`);
    return args[at]?.split(/=(.*)/s)[1] ?? (at < 0 ? undefined : args[at + 1]);
  };
  if (valueOf('loop') !== undefined) return false;
  const [dir, { env }] = [process.cwd(), process];
  const { settings } = resolveSettings(dir, { 'prompts-dir': valueOf('prompts-dir'), config: valueOf('config') }, env);
  const prompt = findNamedPrompt(dir, name, settings, env);
  if (!prompt) return false;
  const command = commandLine(name, '--loop', projectOf(loopNameOf(dir)));
  say(`${name} is also a command. Your prompt ${prompt.from} runs; for the command, run \`${command}\`.`, 'yellow');
  return true;
}
