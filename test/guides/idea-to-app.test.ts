import { expect, test } from '@jest/globals';
import { Reader } from '../support/guide.js';

test('The guide from an idea to a web app ends with a page that takes a loan', async () => {
  // The port in the guide may be taken here.
  const reader = new Reader({ env: { PORT: '0' }, keepsRunning: /^node server/ });
  expect(await reader.follow('idea-to-app.md')).toEqual([]);

  const body = new URLSearchParams({ book: 'Emma', borrower: 'Ana' });
  const page = await fetch(`http://${reader.copied.get('127.0.0.1:3000')}`, { method: 'POST', body });
  expect(await page.text()).toContain('Ana has Emma');
});
