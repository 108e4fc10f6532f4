// A small web app whose server and page a test's agent can break.
import { findBrowser } from '../../src/host/browser.js';
import { testIf } from './needs.js';

export const browserTest = testIf(findBrowser(process.env) !== null, 'Chrome or Chromium');

const SERVER = `const { existsSync, readFileSync } = require('fs');
require('http').createServer(({ url }, response) => {
  const file = url === '/' ? 'index.html' : url.slice(1);
  if (existsSync('fails') && readFileSync('fails', 'utf8').includes(file)) {
    console.error('no such table: books');
    return response.writeHead(500).end();
  }
  if (!existsSync(file)) return response.writeHead(404).end();
  response.writeHead(200, { 'content-type': file.endsWith('.html') ? 'text/html' : 'text/plain' }).end(readFileSync(file));
}).listen(process.env.PORT);
`;

const PAGE = `<!doctype html><h1>Counter</h1><button>Add</button><p id="count" role="status"></p>
<script>
const count = document.getElementById('count');
count.textContent = 0;
document.querySelector('button').onclick = () => count.textContent++;
</script>
`;

export const WEB_APP = { 'server.js': SERVER, 'index.html': PAGE, books: '[]\n' };
export const START = 'node server.js';
