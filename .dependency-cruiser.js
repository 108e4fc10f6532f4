// Imports point down this list, never back.
const LAYERS = [
  'page',
  'client',
  'web',
  'mcp',
  'worker',
  'service',
  'runtime',
  'workflows',
  'activities',
  'run',
  'settings',
  'forges',
  'agents',
  'tasks',
  'host',
  'loop',
];

// So do those in src/run.
const RUN_LAYERS = [
  'guest',
  'jobs',
  'end',
  'start',
  'publish',
  'report',
  'requests',
  'decisions',
  'upgrade',
  'steps',
  'phases',
  'landing',
  'verify',
  'agent',
  'pool',
  'workspace',
  'forge',
  'plan',
  'exec',
  'git',
  'store',
];

// A step gets a commit, and may reach no other step.
const STEPS = '^src/run/steps/(call|verify|review|land)/';

// These only put what the service gave into words.
const REPORT_FORMS = '^src/run/report/(phrases|markdown|html|artifacts|artifact-kinds|inbox-item|inbox-kinds)\\.ts$';

const rule = (name, from, to) => ({ name, severity: 'error', from, to });

const importsDown = (dir, layers) =>
  layers
    .slice(1)
    .map((layer, index) =>
      rule(
        `${layer}-imports-down`,
        { path: `^${dir}/${layer}/` },
        { path: `^${dir}/(${layers.slice(0, index + 1).join('|')})/` },
      ),
    );

export default {
  forbidden: [
    ...importsDown('src', LAYERS),
    ...importsDown('src/run', RUN_LAYERS),
    rule(
      'front-ends-go-through-the-service',
      { path: '^src/(client|web|mcp|page)/' },
      {
        path: '^src/(run|workflows|activities|forges)/|@temporalio',
        pathNot: REPORT_FORMS,
        dependencyTypesNot: ['type-only'],
      },
    ),
    rule(
      'the-page-runs-in-a-browser',
      { path: '^src/page/' },
      {
        path: '^src/',
        pathNot: `^src/(page/|loop/|service/offers)|${REPORT_FORMS}`,
        dependencyTypesNot: ['type-only'],
      },
    ),
    rule('steps-stand-alone', { path: STEPS }, { path: STEPS, pathNot: '^src/run/steps/$1/', reachable: true }),
    rule(
      'only-the-call-knows-the-workplace',
      { path: '^src/run/(steps/(verify|review|land)|landing|verify|phases)/' },
      { path: '^src/run/workspace/(workplace|lanes|capture)\\.ts$' },
    ),
    rule(
      'workflows-are-deterministic',
      { path: '^src/workflows/' },
      { pathNot: '^src/(workflows|loop)/|@temporalio/workflow', dependencyTypesNot: ['type-only'] },
    ),
    rule(
      'only-the-registry-knows-the-adapters',
      { pathNot: '^src/forges/([^/]+/|registry)' },
      { path: '^src/forges/[^/]+/' },
    ),
    rule('loop-has-no-dependencies', { path: '^src/loop/' }, { pathNot: '^src/loop/' }),
    rule(
      'parsers-are-pure',
      { path: '^src/(agents|tasks)/' },
      { path: '^src/host/|^(node:)?(fs|child_process)|execa' },
    ),
    rule('temporal-stays-on-top', { path: '^src/(run|settings|forges|agents|tasks|host)/' }, { path: '@temporalio' }),
    rule('no-cycles', {}, { circular: true, viaOnly: { dependencyTypesNot: ['type-only'] } }),
  ],
  options: {
    doNotFollow: { path: 'node_modules' },
    tsPreCompilationDeps: true,
    tsConfig: { fileName: 'tsconfig.json' },
  },
};
