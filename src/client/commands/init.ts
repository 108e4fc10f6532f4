import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { Git } from '../../host/git/git.js';
import { findRepository } from '../../host/git/repository.js';
import { findProgram } from '../../host/install.js';
import { readHomeCaps } from '../../service/local/home.js';
import { resolveSettings } from '../../settings/resolve.js';
import type { Settings } from '../../settings/table.js';
import { promptFiles, skillFiles, type NewFile } from '../../service/local/init/extras.js';
import { addIgnoreRules, createFile, IGNORE_FILE } from '../../service/local/init/files.js';
import { addMcpEntries, mcpClientsAmong } from '../../service/local/init/mcp-entries.js';
import { ask } from '../init/questions.js';
import { commitFirst, createRemote, requireProgram } from '../../service/local/init/repository.js';
import { describeNext, describeSurvey } from '../init/summary.js';
import { surveyProject, type Survey } from '../../service/local/init/survey.js';
import {
  agentsText,
  configText,
  IGNORE_RULES,
  ignoreText,
  SAVED_KEYS,
  SPECS_INDEX,
  type Choices,
} from '../../service/local/init/templates.js';
import type { Invocation } from '../invocation.js';
import { print, say } from '../terminal.js';

function projectFiles(survey: Survey, settings: Settings): NewFile[] {
  const { stacks, checks, hasSpecsPlace, hasSpecs } = survey;
  const fromConfig = settings.validate.length > 0;
  const specsDir = hasSpecs || !hasSpecsPlace ? settings['specs-dir'] : null;
  const notes = agentsText(stacks, specsDir, fromConfig ? settings.validate : checks.commands, fromConfig);
  // The checks of a new AGENTS.md would win over those of the project's own document.
  const documented = checks.source?.endsWith('PROJECT.md');
  const files: (NewFile | false)[] = [
    !documented && ['AGENTS.md', notes],
    !hasSpecsPlace && [join(settings['specs-dir'], settings['specs-index-file']), SPECS_INDEX],
    [IGNORE_FILE, ignoreText(stacks)],
  ];
  return files.filter((file) => file !== false);
}

/** Returns the paths that are new. */
function writeFiles(dir: string, files: NewFile[]): string[] {
  return files.flatMap(([path, text]) => {
    const created = createFile(dir, path, text);
    const added = !created && path === IGNORE_FILE ? addIgnoreRules(dir, IGNORE_RULES) : [];
    print(added.length > 0 ? `Added to ${path}: ${added.join(' ')}` : `${created ? 'Wrote' : 'Kept'} ${path}`);
    return created ? path : [];
  });
}

export async function init({ options, flags, dir, env }: Invocation): Promise<void> {
  const { settings, configFile } = resolveSettings(dir, flags, env);
  if (options.git || options.github) requireProgram('git', options.git ? '--git' : '--github', env);
  if (options.github) requireProgram('gh', '--github', env);
  const repo = await findRepository(dir, env);
  const survey = surveyProject(dir, settings, env, repo?.branch ?? null);
  print(`${describeSurvey(survey)}\n`);

  const configured = existsSync(resolve(dir, configFile));
  const agentNamed = Boolean(
    settings.agent ?? settings['agent-cmd'] ?? settings['custom-agent-cmd'] ?? settings['agent-bin'],
  );
  const given = SAVED_KEYS.filter((key) => flags[key] !== undefined);
  const couldInit = !repo && findProgram('git', env) !== null;
  const wantsGit = Boolean(options.git ?? options.github ?? flags.yes);
  const answers =
    process.stdin.isTTY && process.stderr.isTTY && !settings.yes
      ? await ask({
          agents: configured || agentNamed ? [] : survey.agents,
          check: !configured && !survey.checks.source,
          git: couldInit && !wantsGit,
          mcp: options.mcp || configured ? [] : mcpClientsAmong(survey.agents),
        })
      : { choices: {}, git: false, mcp: false };
  const choices: Choices = { ...Object.fromEntries(given.map((key) => [key, settings[key]])), ...answers.choices };
  if (configured && given.length > 0) say(`${configFile} exists, so set ${given.join(', ')} there yourself.`, 'yellow');

  const saved = configured ? resolveSettings(dir, { config: flags.config }, env).settings : { ...settings, ...choices };
  const found = surveyProject(dir, saved, env, repo?.branch ?? null);
  const wantsMcp = options.mcp === true || answers.mcp;
  const created = writeFiles(dir, [
    [configFile, configText(choices, survey.agents[0])],
    ...projectFiles(found, saved),
    ...(options.prompts ? promptFiles(found, saved) : []),
    ...(options.skill ? skillFiles('write-spec') : []),
    ...(wantsMcp ? skillFiles('hand-over') : []),
  ]);
  for (const { path, isNew, said } of wantsMcp ? addMcpEntries(dir, survey.agents) : []) {
    print(said);
    if (isNew) created.push(path);
  }

  const git = new Git(dir, env);
  const makesRepo = couldInit && (wantsGit || answers.git);
  if (makesRepo) print(await git.run(['init']));
  const hasGit = repo !== null || makesRepo;
  const inside = created.filter((path) => resolve(dir, path).startsWith(join(dir, '/')));
  if (hasGit && (await commitFirst(git, inside))) print('Made the first commit, of the files written here.');
  if (options.github) print(await createRemote(repo?.root ?? dir, env));

  const has = { agent: agentNamed || survey.agents.length > 0, checks: found.checks.source !== null, git: hasGit };
  const caps = [...Object.values(readHomeCaps()), saved['max-daily-cost'], saved['max-monthly-cost']];
  print(`\n${describeNext(found, { ...has, cap: caps.some(Boolean), mcp: wantsMcp })}`);
}
