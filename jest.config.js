const base = {
  testEnvironment: 'node',
  // Jest's clean-up between files wraps signal-exit's global again each time, until the stack overflows.
  testEnvironmentOptions: { globalsCleanup: 'off' },
  extensionsToTreatAsEsm: ['.ts'],
  moduleNameMapper: { '^(\\.{1,2}/.*)\\.js$': '$1' },
  modulePathIgnorePatterns: ['<rootDir>/.cache', '<rootDir>/examples'],
  transform: { '^.+\\.ts$': ['@swc/jest', { jsc: { parser: { syntax: 'typescript' }, target: 'es2022' } }] },
};

const withServer = { globalSetup: '<rootDir>/test/support/install-server.js' };

const project = (displayName, folders, more = {}) => ({
  ...base,
  ...more,
  displayName,
  testMatch: folders.map((folder) => `<rootDir>/test/${folder}/**/*.test.ts`),
});

export default {
  testTimeout: 180_000,
  maxWorkers: 3,
  projects: [
    project('unit', ['agents', 'tasks', 'settings', 'host', 'loop', 'run', 'client', 'workflows']),
    project('e2e', ['e2e', 'chaos'], withServer),
    // Real agent CLIs, installed from npm, against the scripted model server.
    project('real-agents', ['real-agents'], withServer),
    // Saves this version's histories and records into test/histories.
    project('record', ['record'], withServer),
    // Recordings and other people's task files, which live outside this repository.
    project('shared', ['shared'], withServer),
  ],
};
