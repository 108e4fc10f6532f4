import { expect, test } from '@jest/globals';
import { runsOnRequests } from '../../src/run/forge/missing-ci.js';

test.each([
  ['on: push', true],
  ['on: [workflow_dispatch, pull_request]', true],
  ['"on":\n  pull_request_target:', true],
  ['on:\n  push:\n    branches: ["**"]', true],
  ['on:\n  push:\n    branches-ignore: [main]\n    tags: [v*]', true],
  ['on: [unclosed', true],
  ['on:\n  push:\n    branches: [main]', false],
  ['on:\n  push:\n    tags: [v*]', false],
  ['on:\n  schedule:\n    - cron: "0 4 * * *"', false],
])('whether %j runs for a pull request is %s, however it was saved', (workflow, runs) => {
  const saved = [workflow, `\uFEFF${workflow.replaceAll('\n', '\r\n')}\r\n`, `---\n# CI\n${workflow}\n\n`];
  expect(saved.map(runsOnRequests)).toEqual([runs, runs, runs]);
});
