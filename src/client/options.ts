// The parts of the command line: its name, and the settings table as options.
import { Option, type Command } from 'commander';
import type { Flags } from '../settings/resolve.js';
import { GROUPS, TABLE, type Key, type Setting } from '../settings/table.js';

export const NAME = 'ralph-client';
export const CONNECTION_KEYS = Object.keys(GROUPS.Connection) as Key[];

function optionFor(key: Key, name: string, { kind, help, short, hidden, default: fallback }: Setting): Option {
  const own = name === key;
  const shown = fallback && typeof fallback !== 'object' ? ` (default: ${fallback})` : '';
  const option = new Option(
    `${own && short ? `-${short}, ` : ''}--${name}${kind.placeholder ? ` <${kind.placeholder}>` : ''}`,
    help + shown,
  );
  // Commander would take --no-log for the negation of --log.
  option.negate = false;
  return option.hideHelp(!own || Boolean(hidden));
}

/** Adds an option for each of `keys`, with its older names hidden. What is typed lands in the returned object. */
export function addSettings(command: Command, keys: Key[]): Flags {
  const flags: Flags = {};
  for (const [group, settings] of Object.entries(GROUPS)) {
    for (const key of keys.filter((each) => each in settings && !TABLE[each].noFlag)) {
      const setting = TABLE[key];
      for (const name of [key, ...(setting.flags ?? [])]) {
        command.addOption(optionFor(key, name, setting).helpGroup(`${group}:`));
        command.on(`option:${name}`, (value?: string) => {
          flags[key] = setting.kind.repeatable
            ? [...((flags[key] as string[] | undefined) ?? []), value]
            : (value ?? true);
        });
      }
    }
  }
  command.option('-c, --config <path>', 'the config file (default: ralph.toml)', (path) => (flags.config = path));
  return flags;
}

const undeclared = new WeakMap<Command, () => void>();

export function declareLater(command: Command, declare: () => void): void {
  undeclared.set(command, declare);
}

/** Declares a command's options if that is still to do. Declaring every command's would slow each start. */
export function withOptions(command: Command): Command {
  undeclared.get(command)?.();
  undeclared.delete(command);
  return command;
}
