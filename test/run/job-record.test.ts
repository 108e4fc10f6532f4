// The files in test/fixtures/released-jobs were written by 0.3.0, when ids were numbers and the record held the job's state.
import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { writePrivate } from '../../src/host/files.js';
import { readJob } from '../../src/run/forge/job-record.js';
import { checkoutPath } from '../../src/run/store/paths.js';
import { scratch } from '../support/scratch.js';

function open(name: string) {
  process.env.RALPH_HOME = scratch();
  const text = readFileSync(`test/fixtures/released-jobs/${name}.json`, 'utf8');
  const { loop } = JSON.parse(text).data.request;
  writePrivate(checkoutPath(loop, 'job.json'), text);
  return readJob(loop);
}

test('a job that was repairing CI keeps its request, its errand and its count of attempts', () => {
  expect(open('repairing')).toMatchObject({
    pull: '1',
    target: { forge: 'github', base: 'main' },
    errand: { seq: 0, purpose: { kind: 'ci' } },
    watch: { attempts: { ci: 1 } },
  });
});

test('a job that was waiting for an answer keeps its issue and its question', () => {
  expect(open('asking')?.issue).toMatchObject({
    number: '1',
    question: { text: expect.stringContaining('Which colour?') },
  });
});
