// Starts a project's app, tries it, and ends it. The runner uses this, and so do agents who want to look.
//   main.js --app COMMAND [--path PATH]... [--json]   loads each path, and says what it found
//   main.js [--app COMMAND] --run FILE                runs a scenario, and ends as it does
import { delimiter, dirname, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { execa } from 'execa';
import { APP_START_MS } from '../../run/store/app.js';
import { describeStart, showVisit } from '../../run/verify/app/describe.js';
import { startServer, type Server } from './server.js';
import { visitApp } from './visit.js';

const CANNOT_EXECUTE = 126;

async function runScenario(file: string, server: Server | null): Promise<number> {
  const env = {
    RALPH_APP_URL: server?.start === 'up' ? server.url : undefined,
    RALPH_BROWSER: new URL('browser.js', import.meta.url).href,
    PATH: [process.env.PATH, dirname(process.execPath)].join(delimiter),
  };
  const { exitCode, signal } = await execa(resolve(file), { env, stdio: 'inherit', reject: false });
  if (exitCode === undefined && !signal) {
    console.log(`${file} cannot be executed. It needs a #! line that names a program of this machine, and chmod +x.`);
    return CANNOT_EXECUTE;
  }
  if (exitCode === 0) console.log('The scenario passed.');
  else if (server) {
    if (server.start !== 'up' || server.ending())
      console.log(describeStart({ start: server.start, ending: server.ending() }));
    if (server.log()) console.log(`The server's log:\n${server.log()}`);
  }
  return exitCode ?? 1;
}

async function visit(server: Server, paths: string[], asJson: boolean): Promise<number> {
  const found = await visitApp(server, paths);
  const pictures = process.env.RALPH_ARTIFACTS && found.paths.some(({ overflows }) => overflows.length > 0);
  if (asJson) console.log(JSON.stringify(found));
  else console.log(showVisit(found) + (pictures ? `\n\nScreenshots are in ${process.env.RALPH_ARTIFACTS}.` : ''));
  return 0;
}

const { values } = parseArgs({
  options: {
    app: { type: 'string' },
    path: { type: 'string', multiple: true },
    run: { type: 'string' },
    json: { type: 'boolean' },
  },
});
// An exit ends the server and the browser too, which a signal alone would not.
for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) process.on(name, () => process.exit(1));
const server = values.app ? await startServer(values.app, APP_START_MS) : null;
if (values.run) process.exitCode = await runScenario(values.run, server);
else if (server) process.exitCode = await visit(server, values.path ?? ['/'], values.json ?? false);
else throw new Error('Give --app COMMAND, --run FILE or both.');
await server?.stop();
process.stdout.write('', () => process.exit());
