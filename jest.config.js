const base = {
  testEnvironment: 'node',
  // Jest's clean-up between files wraps signal-exit's global again each time, until the stack overflows.
  testEnvironmentOptions: { globalsCleanup: 'off' },
  extensionsToTreatAsEsm: ['.ts'],
  moduleNameMapper: { '^(\\.{1,2}/.*)\\.js$': '$1' },
  modulePathIgnorePatterns: ['<rootDir>/.cache', '<rootDir>/examples'],
  transform: { '^.+\\.ts$': ['@swc/jest', { jsc: { parser: { syntax: 'typescript' }, target: 'es2022' } }] },
};

const withServer = {
  globalSetup: '<rootDir>/test/support/global-setup.js',
  globalTeardown: '<rootDir>/test/support/global-teardown.js',
};

const project = (displayName, folders, more = {}) => ({
  ...base,
  ...more,
  displayName,
  testMatch: folders.map((folder) => `<rootDir>/test/${folder}/**/*.test.ts`),
});

// Features beside the loop's core. With them, `npm test` alone would take most of CI's half hour on a slow machine.
const EXTRAS = [
  'steps/(acceptance|app|false-alarms|other-tools)',
  'e2e/(acp|app|branch|cluster|demo|doctor|ephemeral|examples|formats|init|interactive|live|prompts|quota)',
  'web/(requests|pool)',
  'e2e/pool-(faults|joining|work)',
  'chaos/pool',
  'e2e/(remote-network|requests-more|runtime-damage|sandbox|schedules|schedules-install|server-choice|trouble)',
].map((files) => `/test/${files}\\.test\\.ts$`);

export default {
  // This only ends a hang. The longest test takes two to three minutes on a slow, busy machine.
  testTimeout: 600_000,
  maxWorkers: 4,
  // Workers grow with each file, and a large process is slow to start children.
  workerIdleMemoryLimit: '300MB',
  projects: [
    project('unit', ['agents', 'tasks', 'settings', 'host', 'loop', 'run', 'client', 'workflows', 'docs']),
    project('e2e', ['e2e', 'steps', 'service', 'web', 'chaos', 'guides'], {
      ...withServer,
      testPathIgnorePatterns: EXTRAS,
    }),
    { ...base, ...withServer, displayName: 'extras', testRegex: EXTRAS },
    // The code for macOS, on Linux: RALPH_MAC_TOOLS names a ps that behaves as Apple's does.
    {
      ...project('mac', [], withServer),
      testMatch: ['mac/*', 'host/{supervise,locks}', 'e2e/demo', 'chaos/chaos'].map(
        (files) => `<rootDir>/test/${files}.test.ts`,
      ),
    },
    // The Windows client and worker: under Wine, or on Windows itself.
    project('windows', ['windows'], withServer),
    // Real agent CLIs, installed from npm, against the scripted model server.
    project('real-agents', ['real-agents'], withServer),
    // The real gh, against a local server that stands in for GitHub.
    project('forge', ['forge'], withServer),
    // Saves this version's histories and records into test/histories.
    project('record', ['record'], withServer),
    // Retakes the pictures in docs/images.
    project('pictures', ['pictures'], withServer),
    // Recordings and other people's task files, which live outside this repository.
    project('shared', ['shared'], withServer),
  ],
};
