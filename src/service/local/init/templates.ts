// The text of the files that `init` writes.
import { stringify } from 'smol-toml';
import { PLAIN_CLAIM_FILE } from '../../../run/workspace/claim.js';
import { fenced } from '../../../run/agent/prompt-text.js';
import { TABLE, type Key, type Settings } from '../../../settings/table.js';
import { STACKS, type Stack } from './survey.js';

export const SAVED_KEYS = ['agent', 'agent-cmd', 'model', 'validate'] as const;
export type Choices = Partial<Pick<Settings, (typeof SAVED_KEYS)[number]>>;

export const PROPOSED_DAILY_USD = 20;

export const IGNORE_RULES = ['ralph-local.toml', 'ralph.log', PLAIN_CLAIM_FILE, '/STOP'];

const entry = (key: Key, value: unknown): string => `# ${TABLE[key].help}\n${stringify({ [key]: value }).trim()}`;

/** Only what was chosen is set. A named agent would win over a later --agent-cmd, so a detected one is a comment. */
export function configText(choices: Choices, detectedAgent: string | undefined): string {
  const hints: Partial<Record<Key, unknown>> = {
    agent: detectedAgent,
    'max-iterations': TABLE['max-iterations'].default,
    'max-cost': 5,
    'max-daily-cost': PROPOSED_DAILY_USD,
    'max-duration': '8h',
    audit: true,
  };
  const unset = Object.entries(hints).filter(([key, value]) => value !== undefined && !(key in choices));
  const blocks = [
    '# Settings for ralph-client. `ralph-client config` shows them all.\n' +
      '# Personal values and secrets belong in ralph-local.toml, which git ignores.',
    ...Object.entries(choices).map(([key, value]) => entry(key as Key, value)),
    ...unset.map(([key, value]) => entry(key as Key, value).replace('\n', '\n# ')),
  ];
  return `${blocks.join('\n\n')}\n`;
}

function validationText(checks: string[], fromConfig: boolean): string {
  if (checks.length === 0) return 'There are no checks yet. Whoever adds the first tests lists their command here.';
  const lead = fromConfig
    ? 'Work is kept only if these pass. The runner takes them from its settings, so change them in both places.'
    : 'Work is kept only if these pass.';
  return `${lead}\n\n${fenced(checks.join('\n')).replace('\n', 'sh\n')}`;
}

export function agentsText(stacks: Stack[], specsDir: string | null, checks: string[], fromConfig: boolean): string {
  const facts = [
    stacks.length > 0 && `This is a ${stacks.map(({ name }) => name).join(' and ')} project.`,
    specsDir && `What it should do is written in ${specsDir}.`,
    'Every iteration reads this file, so keep it to how the project is built, run and tested.',
  ];
  return `# Notes for agents\n\n${facts.filter(Boolean).join('\n')}\n\n## Validation\n\n${validationText(checks, fromConfig)}\n`;
}

export const SPECS_INDEX = `# Specs

Every other file in this folder describes one topic: its purpose, its behaviour and how to verify it.
Write them yourself, or in an interview with \`ralph-client start specs\`.
`;

/** An empty folder may become any kind of project, and the loop commits whatever is not ignored. */
export function ignoreText(stacks: Stack[]): string {
  const generated = (stacks.length > 0 ? stacks : STACKS).flatMap(({ ignore }) => ignore);
  return `${[...generated, '.env', ...IGNORE_RULES].join('\n')}\n`;
}
