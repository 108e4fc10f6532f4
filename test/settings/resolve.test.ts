import { describe, expect, test } from '@jest/globals';
import { UsageError } from '../../src/loop/errors.js';
import { splitFrontMatter } from '../../src/settings/front-matter.js';
import { resolveSettings, settingsForPrompt, type Flags } from '../../src/settings/resolve.js';
import { scratch, type Files } from '../support/scratch.js';

const resolve = (files: Files, flags: Flags = {}, env = {}) => resolveSettings(scratch(files), flags, env);
const toml = (text: string): Files => ({ 'ralph.toml': text });
const utf16 = (text: string): Buffer => Buffer.from(`\uFEFF${text}`, 'utf16le');

describe('precedence', () => {
  const LAYERS = [
    'flag',
    'variable',
    '.env',
    'front matter',
    'local override',
    'override',
    'ralph-local.toml',
    'ralph.toml',
  ];

  test.each(LAYERS)('A model from %s wins over every layer below it', (top) => {
    const line = (layer: string, name = 'model'): string =>
      LAYERS.indexOf(layer) >= LAYERS.indexOf(top) ? `${name}="${layer}"\n` : '';
    const files = {
      'ralph.toml': `${line('ralph.toml')}[prompt-overrides.plan]\n${line('override')}`,
      'ralph-local.toml': `${line('ralph-local.toml')}[prompt-overrides.plan]\n${line('local override')}`,
      '.env': line('.env', 'RALPH_MODEL'),
    };
    const resolved = resolve(
      files,
      line('flag') ? { model: 'flag' } : {},
      line('variable') ? { RALPH_MODEL: 'variable' } : {},
    );
    const { settings } = splitFrontMatter('plan.md', line('front matter') && '---\nmodel: front matter\n---\n');
    expect(settingsForPrompt(resolved, 'plan', settings).model).toBe(top);
  });

  // prettier-ignore
  test.each<[string, Files, Flags, object, object]>([
    ['The defaults are those of the contract', {}, {}, {}, { 'max-iterations': 50, 'max-no-progress': 3, 'max-failures': 3, 'max-attempts': 3, cooldown: 0, 'agent-timeout': 3_600_000, 'idle-timeout': 900_000, parallel: 1, permission: 'develop', push: false }],
    ['Zero and false override', toml('max-iterations = 5\npush = true'), { 'max-iterations': '0' }, { RALPH_PUSH: 'false' }, { 'max-iterations': 0, push: false }],
    ['An empty variable counts as unset', toml('model = "m"'), {}, { RALPH_MODEL: '' }, { model: 'm' }],
    ['Empty text restores the default', toml('specs-dir = "x"\nmodel = "m"'), { 'specs-dir': '', model: '' }, {}, { 'specs-dir': 'specs', model: undefined }],
    ["A setting's own variable wins over an older name", {}, {}, { MAX_ITERATIONS: '1', RALPH_MAX_ITERATIONS: '2' }, { 'max-iterations': 2 }],
    ['An older name in the environment wins over .env', { '.env': 'RALPH_MAX_ITERATIONS=1' }, {}, { MAX_ITERATIONS: '2' }, { 'max-iterations': 2 }],
    ['A list replaces the one below it', toml('validate = ["a", "b"]'), { validate: ['c'] }, {}, { validate: ['c'] }],
    ['One text is a list of one', toml('validate = "a"'), {}, {}, { validate: ['a'] }],
    ['Only RALPH_ names are read from .env', { '.env': 'MAX_ITERATIONS=1\nexport RALPH_AGENT=claude  # or custom' }, {}, {}, { 'max-iterations': 50, agent: 'claude' }],
    ['A folder named .env is passed over', { '.env/bin/python': '' }, {}, {}, { 'max-iterations': 50 }],
    ["A .env in another encoding is no obstacle while it is not ours", { '.env': utf16('NAME=x') }, {}, {}, { 'max-iterations': 50 }],
    ['--config wins over RALPH_CONFIG and brings its own overlay', { ...toml('push = true'), 'a/x.toml': 'model = "x"', 'a/ralph-local.toml': 'parallel = 2' }, { config: 'a/x.toml' }, { RALPH_CONFIG: 'none' }, { model: 'x', parallel: 2, push: false }],
    ['RALPH_CONFIG names the file', { ...toml('model = "m"'), 'x.toml': 'model = "x"' }, {}, { RALPH_CONFIG: 'x.toml' }, { model: 'x' }],
    ['An empty RALPH_CONFIG counts as unset', { ...toml('model = "m"'), '.env': 'RALPH_CONFIG=' }, {}, {}, { model: 'm' }],
    ['Files with a BOM and CRLF read the same', { ...toml('\uFEFFmodel = "m"\r\n[env]\r\nA = "1"\r\n'), '.env': '\uFEFFRALPH_PARALLEL=2\r\nRALPH_BRANCH=b\r\n' }, {}, {}, { model: 'm', env: { A: '1' }, parallel: 2, branch: 'b' }],
  ])('%s', (_, files, flags, env, expected) => {
    expect(resolve(files, flags, env).settings).toMatchObject({ ...expected });
  });

  test('Variables for the agent add up across layers, and the last one given wins', () => {
    const files = { ...toml('[env]\nA = "file"\nB = 2\nC = "file"'), 'ralph-local.toml': 'env.A = "local"' };
    const { settings } = resolve(files, { env: ['C=first', 'C=x=y', 'D='] });
    expect(settings.env).toEqual({ A: 'local', B: '2', C: 'x=y', D: '' });
  });

  test('Overrides merge key by key and reach only their own prompt', () => {
    const resolved = resolve({
      ...toml('model = "all"\n[prompt-overrides.plan]\nmodel = "big"'),
      'ralph-local.toml': '[prompt-overrides.plan]\nagent-mode = "planner"',
    });
    expect(settingsForPrompt(resolved, 'plan', {})).toMatchObject({ model: 'big', 'agent-mode': 'planner' });
    expect(settingsForPrompt(resolved, 'build', {})).toMatchObject({ model: 'all', 'agent-mode': undefined });
  });

  test('Each value knows where it came from', () => {
    const files = { ...toml('# model\n\nmodel = "m"'), '.env': 'RALPH_SLEEP=1' };
    expect(resolve(files, { push: true }, { RALPH_PR: '1' }).sources).toMatchObject({
      model: 'ralph.toml:3',
      cooldown: '.env: RALPH_SLEEP',
      push: '--push',
      pr: 'RALPH_PR',
      agent: 'default',
    });
  });
});

describe('errors', () => {
  // prettier-ignore
  test.each<[string, Files, string | RegExp]>([
    ['A bad value', toml('\n\n\nmax-iterations = "ten"'), 'ralph.toml:4: max-iterations must be a whole number, got "ten"'],
    ['A misspelt key', toml('\uFEFF# x\r\nmax_iterations = 3\r\n'), 'ralph.toml:2: unknown key "max_iterations"; did you mean "max-iterations"?'],
    ['A misspelt older key', toml('implementation-plan = "x"'), 'did you mean "implementation-plan-name"?'],
    ['A key in capitals', toml('MODEL = "x"'), 'did you mean "model"?'],
    ['A key that a prompt above it mentions', toml('prompt = """\nparallel = yes\n"""\nparallel = 99\n# parallel'), 'ralph.toml:4: parallel must be a whole number from 1 to 16'],
    ['A bad value in the second override', toml('[prompt-overrides.plan-b]\nmodel = "plan"\n[prompt-overrides.plan]\n\nmodel = 4'), 'ralph.toml:5: model must be text'],
    ['A bad value in an inline override', toml('model = "m"\nprompt-overrides = { plan = { model = 4 } }'), 'ralph.toml:2: model must be text'],
    ['A key that no prompt may override', toml('[prompt-overrides.plan]\npush = true'), 'ralph.toml:2: push cannot be set here'],
    ['An override without a prompt name', toml('\n[prompt-overrides]\nmodel = "m"'), 'ralph.toml:3: write a table for each prompt'],
    ['A prompt-overrides that is no table', toml('prompt-overrides = true'), 'ralph.toml:1: write a table for each prompt'],
    ['A setting appended under [env]', toml('[env]\nA = "1"\nmax-cost = 5'), 'ralph.toml:3: max-cost is a setting; move it above [env]'],
    ['An empty pattern, which would always match,', toml('limit-pattern = ""'), 'ralph.toml:1: limit-pattern must be'],
    ['Broken TOML in the overlay', { 'ralph-local.toml': '\nmodel = opus' }, /^ralph-local.toml:2: /],
    ['A bad value in .env', { '.env': 'RALPH_SLEEP=soon' }, '.env: RALPH_SLEEP: cooldown must be'],
    ['A missing config file', { '.env': 'RALPH_CONFIG=x.toml' }, 'The config file x.toml does not exist.'],
  ])('%s is refused with its place', (_, files, message) => {
    expect(() => resolve(files)).toThrow(message);
    expect(() => resolve(files)).toThrow(UsageError);
  });

  test('A bad flag is named', () => {
    expect(() => resolve({}, { 'max-cost': '' })).toThrow('--max-cost: max-cost must be an amount in dollars');
  });

  test.each([{ 'ralph.toml': utf16('model = "m"') }, { '.env': utf16('RALPH_MAX_COST=5') }])(
    'Settings saved as UTF-16 are refused, not ignored (%#)',
    (files) => expect(() => resolve(files as Files)).toThrow('Save it as UTF-8'),
  );

  test.each(['notify-url = "hunter2"', '[env]\nA = ["hunter2"]', '[env]\nA = "hunter2"\nB = oops'])(
    'The error for %j shows no secret',
    (text) => expect(() => resolve(toml(text))).toThrow(/^ralph.toml:\d: (?!.*hunter2)/s),
  );
});

describe('front matter', () => {
  test.each<[string, string, object, string?]>([
    [
      'Our keys are read and the rest ignored',
      '---\nmodel: 4.10\nagent-mode: plan\ntools: [a]\n---\nGo',
      { model: '4.10', 'agent-mode': 'plan' },
      'Go',
    ],
    ['A bare CR ends a line too', '---\rmodel: m\ragent-mode: a\r---\rGo', { model: 'm', 'agent-mode': 'a' }, 'Go'],
    ['A BOM and CRLF read the same', '\uFEFF---\r\nmodel: m\r\n---\r\nGo\r\n', { model: 'm' }, 'Go\r\n'],
    ['An empty block is dropped', '---\n---\nGo', {}, 'Go'],
    ['An empty value is unset', '---\nmodel:\n---', {}, ''],
    ['Prose between two rules stays in the prompt', '---\nRead the specs\n---\nGo', {}],
    ['A block further down stays in the prompt', 'Go\n---\nmodel: m\n---\n', {}],
  ])('%s', (...[, text, settings, body]) => {
    expect(splitFrontMatter('p.md', text)).toEqual({ settings, body: body ?? text });
  });

  test.each([
    ['---\nmodel: a\nmodel: b\n---\n', 'p.md:3: the front matter is not valid YAML'],
    ['---\nmodel: *big\n---\n', /^p.md.*the front matter is not valid YAML/],
    ['---\nagent: hal\n---\n', 'p.md, front matter: agent must be one of'],
  ])('%j is refused with its place', (text, message) => {
    expect(() => splitFrontMatter('p.md', text)).toThrow(message);
  });
});
