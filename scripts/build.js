// Builds dist/: the library with tsc, the workflow bundle, and the programs as bundles that start fast.
import { createHash } from 'node:crypto';
import { chmodSync, copyFileSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { bundleWorkflowCode, DefaultLogger } from '@temporalio/worker';
import { build } from 'esbuild';
import { execa } from 'execa';

/** Only the SDK version that made this bundle can run it, which is why package.json pins the SDK exactly. */
async function bundleWorkflows() {
  const workflowsPath = join(process.cwd(), 'src/workflows/index.ts');
  const { code } = await bundleWorkflowCode({ workflowsPath, logger: new DefaultLogger('ERROR') });
  writeFileSync('dist/workflow-bundle.js', code.replaceAll(process.cwd(), '.'));
}

/** Replaces the list of agents' names with its value, which keeps the adapters off the path of `--help` and `tasks`. */
const inlineAgentNames = {
  name: 'inline-agent-names',
  setup(bundler) {
    bundler.onLoad({ filter: /settings[\\/]agent-names\.ts$/ }, async ({ path }) => {
      const options = { entryPoints: [path], bundle: true, format: 'esm', platform: 'node', write: false };
      const [{ text }] = (await build(options)).outputFiles;
      const { AGENT_NAMES } = await import(`data:text/javascript,${encodeURIComponent(text)}`);
      return { contents: `export const AGENT_NAMES = ${JSON.stringify(AGENT_NAMES)};` };
    });
  },
};

const PROGRAM = {
  bundle: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  mainFields: ['module', 'main'],
  minifyWhitespace: true,
  logLevel: 'warning',
  banner: {
    js: [
      '#!/usr/bin/env node',
      "import { createRequire as makeRequire } from 'node:module';",
      'const require = makeRequire(import.meta.url), __filename = import.meta.url, __dirname = "";',
    ].join('\n'),
  },
};

async function bundleCommand() {
  await build({
    ...PROGRAM,
    entryPoints: ['src/client/main.ts'],
    outdir: 'dist/cli',
    splitting: true,
    plugins: [inlineAgentNames],
  });
  chmodSync('dist/cli/main.js', 0o755);
}

/** They take the place of tsc's files. The SDK stays outside, because it loads native code and a thread by path. */
const bundleWorker = () =>
  build({
    ...PROGRAM,
    entryPoints: ['src/worker/main.ts', 'src/worker/serve-pool.ts'],
    outdir: 'dist/worker',
    external: ['@temporalio/*'],
  });

/** It starts for every try of the app and every scenario. */
const bundleAppProgram = () =>
  build({
    ...PROGRAM,
    entryPoints: ['src/bridges/app/main.ts'],
    outdir: 'dist/bridges/app',
    external: ['playwright-core'],
  });

/** It takes the place of tsc's files. */
async function bundlePage() {
  rmSync('dist/page', { recursive: true });
  const entryPoints = [
    { in: 'src/page/main.tsx', out: 'main' },
    { in: 'src/page/style/main.css', out: 'main' },
  ];
  await build({
    entryPoints,
    outdir: 'dist/page',
    bundle: true,
    minify: true,
    format: 'esm',
    target: 'es2022',
    logLevel: 'warning',
  });
  for (const name of ['index.html', 'icon.svg']) copyFileSync(join('src/page', name), join('dist/page', name));
}

function hashOfSource() {
  const hash = createHash('sha256');
  const files = readdirSync('src', { recursive: true }).filter((name) => name.endsWith('.ts'));
  for (const name of files.sort()) hash.update(name).update(readFileSync(join('src', name)));
  return hash.digest('hex').slice(0, 16);
}

rmSync('dist', { recursive: true, force: true });
mkdirSync('dist');
// `npm run lint` checks the types, which would take half of the build's time.
const compiled = execa('tsc', ['--noCheck'], { preferLocal: true, stdio: 'inherit' });
await Promise.all([compiled, bundleWorkflows(), bundleCommand()]);
await Promise.all([bundleWorker(), bundleAppProgram(), bundlePage()]);
writeFileSync('dist/build-id', hashOfSource());
