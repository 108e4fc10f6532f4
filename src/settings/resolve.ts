import { statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { parse as parseDotenv } from 'dotenv';
import { readText, readUserText, withoutBom } from '../host/files.js';
import { UsageError } from '../loop/errors.js';
import { parseConfig, PER_PROMPT, type ConfigFile, type PromptSettings, type Value } from './config-file.js';
import { duration } from './kinds.js';
import { parseValue } from './parse.js';
import { KEYS, TABLE, variablesOf, type Key, type Settings } from './table.js';
import { describeUnused } from './variables.js';

/** Settings as typed on a command line, by key, with `config` for the file to read. */
export type Flags = Partial<Record<Key | 'config', unknown>>;

export interface Resolved {
  settings: Settings;
  /** Where each value came from. */
  sources: Record<Key, string>;
  /** Keys given by flag or variable, which a prompt's own settings do not override. */
  pinned: Key[];
  overrides: Record<string, PromptSettings>;
  /** The config file that was named or looked for. */
  configFile: string;
}

const CONFIG_FILE = 'ralph.toml';
const MAX_DOTENV_BYTES = 2 ** 20;

/** Flags win over variables, then `.env`, ralph-local.toml, ralph.toml and the defaults. */
export function resolveSettings(dir: string, flags: Flags, env: NodeJS.ProcessEnv): Resolved {
  const dotenv = readDotenv(dir);
  const named = [flags.config as string | undefined, env.RALPH_CONFIG, dotenv.RALPH_CONFIG].find(Boolean);
  const files = readConfigFiles(dir, named);
  const given = [...fromVariables(dotenv, '.env: '), ...fromVariables(env, ''), ...fromFlags(flags)];

  const settings: Record<string, unknown> = defaultSettings();
  const sources = Object.fromEntries(KEYS.map((key) => [key, 'default'])) as Record<Key, string>;
  for (const { key, value, source } of [...files.flatMap(({ values }) => values), ...given]) {
    // Variables add up across layers. An empty text puts a setting back to its default.
    if (key === 'env') settings.env = { ...(settings.env as object), ...(value as object) };
    else settings[key] = value === '' ? defaultOf(key) : value;
    sources[key] = source;
  }
  const overrides: Resolved['overrides'] = {};
  for (const [prompt, values] of files.flatMap((file) => Object.entries(file.overrides))) {
    overrides[prompt] = { ...overrides[prompt], ...values };
  }
  const pinned = given.map(({ key }) => key);
  return { settings: settings as Settings, sources, pinned, overrides, configFile: named ?? CONFIG_FILE };
}

/** A warning for each `RALPH_` variable that changes nothing, such as a misspelt cap. */
export function unusedVariables(dir: string, env: NodeJS.ProcessEnv): string[] {
  return [...describeUnused(readDotenv(dir), '.env'), ...describeUnused(env, 'environment')];
}

export function defaultSettings(): Settings {
  return Object.fromEntries(KEYS.map((key) => [key, defaultOf(key)])) as Settings;
}

function defaultOf(key: Key): unknown {
  const { kind, default: written } = TABLE[key];
  // Only a duration is held in another form than it is written in.
  return kind === duration ? parseValue(key, written, 'default') : written;
}

/** The settings for one prompt: its front matter, then its `[prompt-overrides]` table, win over the config alone. */
export function settingsForPrompt(resolved: Resolved, name: string, frontMatter: PromptSettings): Settings {
  const own: PromptSettings = { ...resolved.overrides[name], ...frontMatter };
  const applied = PER_PROMPT.filter((key) => own[key] && !resolved.pinned.includes(key));
  return { ...resolved.settings, ...Object.fromEntries(applied.map((key) => [key, own[key]])) };
}

function readConfigFiles(dir: string, named: string | undefined): ConfigFile[] {
  const base = named ?? CONFIG_FILE;
  return [base, join(dirname(base), 'ralph-local.toml')].flatMap((name) => {
    const text = readUserText(resolve(dir, name));
    if (text === null && name === named) throw new UsageError(`The config file ${named} does not exist.`);
    return text === null ? [] : parseConfig(name, withoutBom(text));
  });
}

/** Only `RALPH_*` keys: the rest of a project's `.env` is not ours. */
function readDotenv(dir: string): NodeJS.ProcessEnv {
  const path = join(dir, '.env');
  // Python projects often call their virtual environment .env.
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile()) return {};
  if (stats.size > MAX_DOTENV_BYTES)
    throw new UsageError(`.env is larger than the limit of ${MAX_DOTENV_BYTES / 2 ** 20} MB.`);
  const text = withoutBom(readText(path) ?? '');
  // Windows PowerShell writes UTF-16, in which a limit would go unseen.
  if (text.includes([...'RALPH_'].join('\0'))) throw new UsageError('.env is not UTF-8 text. Save it as UTF-8.');
  const entries = Object.entries(parseDotenv(text));
  return Object.fromEntries(entries.filter(([name]) => name.startsWith('RALPH_')));
}

function fromVariables(env: NodeJS.ProcessEnv, prefix: string): Value[] {
  return KEYS.flatMap((key) => {
    const written = variablesOf(key).find((name) => env[name.replace('!', '')]);
    if (!written) return [];
    const name = written.replace('!', '');
    const value = parseValue(key, env[name], prefix + name);
    return { key, value: written === name ? value : !value, source: prefix + name };
  });
}

function fromFlags(flags: Flags): Value[] {
  const given = KEYS.filter((key) => flags[key] !== undefined);
  return given.map((key) => ({ key, value: parseValue(key, flags[key], `--${key}`), source: `--${key}` }));
}
