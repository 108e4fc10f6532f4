// Permission `develop` for Gemini's policy engine, which takes no hook from the command line. Gemini tests a whole
// line and then each of its commands, as JSON text, with RE2.
import { stringify } from 'smol-toml';
import { escapeRegExp } from '../loop/format.js';
import { simpleCommands } from './command-line.js';
import { DEVELOP_PROGRAMS, FORBIDDEN } from './permissions/commands.js';
import type { AgentRequest } from './types.js';

// It refuses a pattern in which a group is repeated or optional, so these spell out up to two of each.
const VARIABLES = String.raw`(|\w+=\S* +|\w+=\S* +\w+=\S* +)`;
const OPTIONS = String.raw`(| -\S+| -\S+ \S+| -\S+ \S+ -\S+ \S+) +`;
const END = String.raw`([ ;"]|\\[nt])`;
const ANYTHING = String.raw`[^\x00]*`;
const HOME = String.raw`(|\\"|')(~|\$\{?HOME\b)`;
const OUTSIDE = String.raw`(${HOME}|(|\\"|')(/|\.\.))`;

const DELETING_OUTSIDE = [
  String.raw`(rm|rmdir|unlink|mv)(| [^\x00;&|>]*) ${OUTSIDE}`,
  String.raw`find ${OUTSIDE}${ANYTHING}(-delete|\brm )`,
  String.raw`${ANYTHING}\bcd ${HOME}${ANYTHING}(-delete|\brm )`,
  `${ANYTHING}> *${HOME}`,
];

const escape = (text: string): string => escapeRegExp(JSON.stringify(text).slice(1, -1));

/** Priorities are low, so that the user's own policies come first. */
const rule = (priority: number, decision: 'allow' | 'deny', more: object): object => ({
  toolName: 'run_shell_command',
  priority,
  decision,
  ...(decision === 'allow' && { allowRedirection: true, allowCommandSubstitution: true }),
  ...more,
});

export function developPolicy({ allowedCommands, cwd }: AgentRequest): string {
  const listed = simpleCommands(allowedCommands);
  const starts = [
    ...[...DEVELOP_PROGRAMS, ...listed].map((program) => escape(program) + END),
    // The project's own scripts, and lines that start with no program.
    String.raw`(\./|${escape(cwd)}/|\.?\w[\w.-]*/|\(|\w+=\$\(|\w+=\S*(;|\\n| &&)|if |while )`,
  ];
  const forbidden = FORBIDDEN.filter((phrase) => !listed.includes(phrase)).map(
    (phrase) => VARIABLES + phrase.split(' ').map(escape).join(OPTIONS) + END,
  );
  const rules = [
    ...starts.map((start) => rule(1, 'allow', { commandRegex: VARIABLES + start })),
    ...forbidden.map((commandRegex) => rule(2, 'deny', { commandRegex, denyMessage: 'That is left to the user.' })),
    ...DELETING_OUTSIDE.map((commandRegex) =>
      rule(2, 'deny', {
        commandRegex,
        denyMessage: "Change only the project's files, and name them by relative paths.",
      }),
    ),
    ...(listed.length > 0 ? [rule(3, 'allow', { commandPrefix: listed })] : []),
  ];
  return stringify({ rule: rules });
}
