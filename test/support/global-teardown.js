// Ends the runtimes that test files shared.
import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';

export default async function tearDown() {
  const shared = process.env.SHARED_BY_TESTS;
  const homes = readdirSync(shared).filter((name) => name.startsWith('home-'));
  const down = (home) =>
    execa(process.execPath, ['dist/cli/main.js', 'runtime', 'down'], { env: { RALPH_HOME: join(shared, home) } });
  await Promise.all(homes.map(down));
  if (!process.env.KEEP_SCRATCH) rmSync(shared, { recursive: true, force: true });
}
