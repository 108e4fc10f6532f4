import { expect, test } from '@jest/globals';
import { resolveSettings } from '../../src/settings/resolve.js';
import { KEYS, TABLE, variablesOf, type Key } from '../../src/settings/table.js';
import { scratch } from '../support/scratch.js';

const flagsOf = (key: Key): string[] => {
  const { flags = [], short } = TABLE[key];
  return [...[key, ...flags].map((name) => `--${name}`), ...(short ? [`-${short}`] : [])];
};

// The flags, variables and TOML keys of the five older tools. --config, --resume, --dry-run and --clear belong to commands.
// prettier-ignore
const OLDER_NAMES: [Key, string, unknown, string][] = [
  ['max-iterations', '7', 7, '--max-iterations -m --max --iterations RALPH_MAX_ITERATIONS RALPH_MAX_ITER RALPH_ITERATIONS MAX_ITERATIONS max-iterations'],
  ['cooldown', '7', 7000, '--cooldown --sleep RALPH_SLEEP SLEEP_BETWEEN'],
  ['max-total-cost', '5.00', 5, '--max-total-cost RALPH_MAX_TOTAL_COST_USD'],
  ['max-call-cost', '0.5', 0.5, '--claude-max-budget'],
  ['max-failures', '7', 7, 'RALPH_MAX_CONSECUTIVE_FAILURES'],
  ['max-no-progress', '0', 0, 'RALPH_MAX_CONSECUTIVE_NO_PROGRESS MAX_NO_PROGRESS'],
  ['dangerous', '1', true, '--dangerous --afk RALPH_ALLOW_DANGEROUS'],
  ['agent', 'cursor', 'cursor', '--agent -a RALPH_AGENT agent'],
  ['agent-bin', 'x', 'x', '--claude-bin'],
  ['custom-agent-cmd', 'x', 'x', 'RALPH_CUSTOM_AGENT_CMD'],
  ['model', 'x', 'x', '--model RALPH_MODEL model'],
  ['agent-mode', 'x', 'x', '--agent-mode RALPH_AGENT_MODE agent-mode'],
  ['env', '', {}, '--env'],
  ['completion-phrase', 'x', 'x', '--completion-phrase'],
  ['stop-file', 'x', 'x', '--stop-file'],
  ['progress-file', 'x', 'x', 'RALPH_PROGRESS_FILE'],
  ['task-file', 'x', 'x', '--implementation-plan-name -n RALPH_IMPLEMENTATION_PLAN_NAME implementation-plan-name'],
  ['specs-dir', 'x', 'x', '--specs-dir -s RALPH_SPECS_DIR specs-dir'],
  ['specs-index-file', 'x', 'x', '--specs-index -i RALPH_SPECS_INDEX_FILE specs-index-file'],
  ['no-specs-index', 'true', true, '--no-specs-index no-specs-index'],
  ['prompt', 'x', 'x', '--prompt RALPH_CUSTOM_PROMPT custom-prompt'],
  ['prompt-file', 'x', 'x', '--prompt-file -p RALPH_PROMPT prompt-file'],
  ['prompts-dir', 'x', 'x', 'RALPH_PROMPTS_DIR prompts-dir'],
  ['verbose', 'true', true, '--verbose'],
  ['log-dir', 'x', 'x', '--log-dir'],
  ['log-file', 'x', 'x', '--log-file -l RALPH_LOG_FILE log-file'],
  ['no-log', 'true', true, '--no-log no-log'],
  ['no-log', '0', true, 'RALPH_LOG_ENABLED'],
  ['no-log', '1', false, 'RALPH_LOG_ENABLED'],
  ['log-truncate', 'true', true, '--log-truncate log-truncate'],
  ['log-truncate', '0', true, 'RALPH_LOG_APPEND'],
];

test.each(OLDER_NAMES)('%s takes %j as %j under each of: %s', (key, raw, value, names) => {
  for (const name of names.split(' ')) {
    if (name.startsWith('-')) expect(flagsOf(key)).toContain(name);
    else if (/^[A-Z]/.test(name)) expect(resolveSettings(scratch(), {}, { [name]: raw }).settings[key]).toBe(value);
    else expect(resolveSettings(scratch({ 'ralph.toml': `${name} = "${raw}"` }), {}, {}).settings[key]).toBe(value);
  }
});

test('No flag, variable or key has two meanings', () => {
  const taken = ['-c', '-h', '--config', 'RALPH_CONFIG', 'RALPH_HOME', 'RALPH_CALL', 'RALPH_ITERATION'];
  const names = KEYS.flatMap((key) => [key, ...(TABLE[key].keys ?? []), ...flagsOf(key), ...variablesOf(key)]);
  const all = [...taken, ...names.map((name) => name.replace('!', ''))];
  expect(all.filter((name, index) => all.indexOf(name) !== index)).toEqual([]);
});
