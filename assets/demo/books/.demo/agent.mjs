// The scripted agent of the guide "From an idea to a web app". It builds the same app whatever you answer.
import { existsSync } from 'node:fs';
import { build, phase, plan, prompt, reply, wasRejected, write } from './player.mjs';

const QUESTION = 'Who will use it, and what do you want to see first when you open it?';

const SPEC = `[[FILE: specs/loans.md]]
# Loans

One page lists each lent book with its borrower, the newest loan first.
A form on that page adds a loan. There is no login.
[[END FILE]]`;

const PLAN = `# Plan

- [ ] T1: Keep a list of loans (depends on: none)
- [ ] T2: Serve the loans on a page (depends on: T1)
`;

const APP = '## App\n\n- Start: `node server.mjs`\n- Paths: `/`\n';

const LOANS = `export const lend = (loans, book, borrower) => [{ book, borrower }].concat(loans);

export const describe = ({ book, borrower }) => borrower + ' has ' + book;
`;

const LOANS_TEST = `import assert from 'node:assert/strict';
import test from 'node:test';
import { describe, lend } from './loans.mjs';

test('the newest loan comes first', () => {
  const loans = lend(lend([], 'Emma', 'Ana'), 'Dune', 'Ben');
  assert.deepEqual(loans.map(describe), ['Ben has Dune', 'Ana has Emma']);
});
`;

// The first try misspells a name. No test notices, and the page answers with an error.
const SERVER = `import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { describe, lend } from './loans.mjs';

let loans = [];

const escape = (raw) => raw.replace(/[&<>]/g, (sign) => '&#' + sign.charCodeAt(0) + ';');

const page = () => \`<!doctype html>
<html lang="en">
<meta name="viewport" content="width=device-width">
<title>Lent books</title>
<h1>Lent books</h1>
<form method="post">
  <p><label>Book <input name="book" required></label>
  <p><label>Borrower <input name="borrower" required></label>
  <p><button>Lend</button>
</form>
<ul>\${${wasRejected ? 'loans' : 'loan'}.map((each) => '<li>' + escape(describe(each))).join('')}</ul>
\`;

const server = createServer(async (request, response) => {
  try {
    if (request.method === 'POST') {
      const form = new URLSearchParams(await text(request));
      loans = lend(loans, form.get('book') ?? '', form.get('borrower') ?? '');
      return response.writeHead(303, { location: '/' }).end();
    }
    const html = page();
    response.writeHead(200, { 'content-type': 'text/html; charset=utf-8' }).end(html);
  } catch (error) {
    console.error(error);
    response.writeHead(500).end();
  }
});
server.listen(process.env.PORT ?? 3000, '127.0.0.1', () => console.log('http://127.0.0.1:' + server.address().port));
`;

if (phase === 'specs') {
  reply(prompt.includes(QUESTION) ? `Here is what I would write.\n\n${SPEC}` : QUESTION);
} else if (phase === 'plan') {
  if (!existsSync(plan)) await write({ [plan]: PLAN, 'AGENTS.md': APP });
  reply('The plan is written.');
} else {
  await build({
    'Keep a list of loans': {
      'loans.mjs': LOANS,
      'loans.test.mjs': LOANS_TEST,
      'AGENTS.md': `${APP}\n## Validation\n\n- \`node --test\`\n`,
    },
    'Serve the loans on a page': { 'server.mjs': SERVER },
  });
}
