const base = {
  testEnvironment: 'node',
  extensionsToTreatAsEsm: ['.ts'],
  moduleNameMapper: { '^(\\.{1,2}/.*)\\.js$': '$1' },
  modulePathIgnorePatterns: ['<rootDir>/.cache', '<rootDir>/examples'],
  transform: { '^.+\\.ts$': ['@swc/jest', { jsc: { parser: { syntax: 'typescript' }, target: 'es2022' } }] },
};

const project = (displayName, folders) => ({
  ...base,
  displayName,
  testMatch: folders.map((folder) => `<rootDir>/test/${folder}/**/*.test.ts`),
});

export default {
  testTimeout: 180_000,
  maxWorkers: 2,
  projects: [
    project('unit', ['agents', 'tasks', 'settings', 'host', 'loop', 'run', 'client', 'workflows']),
    project('e2e', ['e2e', 'chaos']),
    // Real agent CLIs, installed from npm, against the scripted model server.
    project('real-agents', ['real-agents']),
    // Recordings and other people's task files, which live outside this repository.
    project('shared', ['shared']),
  ],
};
