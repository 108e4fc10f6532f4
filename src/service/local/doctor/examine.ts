import { makeRedactor } from '../../../run/store/redact.js';
import { defaultSettings, resolveSettings, unusedVariables } from '../../../settings/resolve.js';
import type { Settings } from '../../../settings/table.js';
import { findTarget } from '../../../runtime/target.js';
import { problemFrom, warning, type Finding } from './finding.js';
import { checkAgent, checkGit, checkHome, checkNode } from './machine.js';
import { checkApp, checkChecks, checkConfig, checkOldRuns, checkStart, checkTasks } from './project.js';
import { checkCluster, checkRuntime, checkServerBinary } from './temporal.js';
import type { Place } from '../../context.js';

type Row = Finding & { topic: string };

export async function examine(place: Place, say: (line: string) => void): Promise<Row[]> {
  const { dir, flags, env } = place;
  const rows: Row[] = [];
  const look = async (topic: string, remedy: string, check: () => Finding[] | Promise<Finding[]>): Promise<void> => {
    try {
      rows.push(...(await check()).map((finding) => ({ topic, ...finding })));
    } catch (error) {
      rows.push({ topic, ...problemFrom(error, remedy) });
    }
  };
  let settings = undefined as Settings | undefined;
  await look('node', 'Install Node again.', checkNode);
  await look('git', 'See what `git status` says here.', () => checkGit(dir, env));
  await look('state', 'Set RALPH_HOME to a folder that you can write to.', checkHome);
  await look('runs', 'See what `ralph-client clean --dry-run` says here.', () => checkOldRuns(dir, env));
  await look('config', 'Correct that, and run doctor again for the checks that need it.', () => {
    const resolved = resolveSettings(dir, flags, env);
    settings = resolved.settings;
    const unknown = unusedVariables(dir, env).map((text) => warning(text, 'Correct its name, or unset it.'));
    return [...checkConfig(resolved), ...unknown];
  });
  if (settings) {
    const known = settings;
    const own = { ...env, ...known.env };
    if (await findTarget(known, env).catch(() => true)) {
      const remedy = 'Check the address, namespace and TEMPORAL_* settings.';
      await look('cluster', remedy, () => checkCluster({ settings: known, env, say }));
    } else {
      await look('server', 'Set RALPH_TEMPORAL_BIN to a Temporal CLI that runs, or unset it.', () =>
        checkServerBinary(env),
      );
      await look('runtime', 'Run `ralph-client runtime down`, then `runtime up`.', checkRuntime);
    }
    await look('agent', 'Name an agent with --agent.', () => checkAgent(known, dir, own));
    await look('tasks', 'Repair the file, or name another with --task-file.', () => checkTasks(known, dir, env));
    await look('checks', 'Repair the file, or give the checks with --validate.', () => checkChecks(known, dir, own));
    await look('app', 'Repair AGENTS.md, or give the command with --app.', () => checkApp(known, dir, own));
  }
  // It would only repeat an earlier problem.
  if (rows.every(({ level }) => level !== 'problem')) {
    await look('start', 'Change that setting; `ralph-client config` shows its source.', () => checkStart(place));
  }
  const redact = makeRedactor(settings ?? defaultSettings(), env);
  return rows.map((row) => ({ ...row, text: redact(row.text), remedy: row.remedy && redact(row.remedy) }));
}
