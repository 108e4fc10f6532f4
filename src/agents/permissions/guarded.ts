// Claude Code asks a person before it touches some files, even where it may edit. This says which of them `develop`
// allows.
import { posix } from 'node:path';
import { asText, type Json } from '../json.js';
import { PACKAGE_CACHES } from './commands.js';
import { objectionsTo, type Policy } from './judge.js';
import { isBelow } from './paths.js';

/** The files of ordinary set-up work. Those of git and of the agent itself are not among them. */
const SET_UP_FILE =
  /(?:^|[/\s"'>])(?:\.(?:husky|vscode|idea|cargo|devcontainer|yarn|mvn)(?:[/\s"']|$)|(?:\.npmrc|\.yarnrc(?:\.yml)?|\.pnpmfile\.cjs|bunfig\.toml|\.devcontainer\.json|\.pre-commit-config\.yaml|\.?lefthook\.ya?ml|(?:gradle|maven)-wrapper\.properties)(?:[\s"';]|$))/;
const TOOLCHAINS = ['.rustup', '.pyenv', '.nvm', '.asdf', '.sdkman', '.rbenv', '.local/lib', '.local/share/mise'];
const CREDENTIALS =
  /(?:^|\/)(?:\.env[^/]*|credentials[^/]*|token|auth\.json|settings\.xml|gradle\.properties|environ)$/;

/** In the home folder, what is hidden holds logins, unless it is a package cache or a toolchain. */
function mayRead(path: string, { homeDir }: Policy): boolean {
  const isHidden =
    isBelow(homeDir, path) || (isBelow(path, homeDir) && /^(?:\.|Library\/)/.test(posix.relative(homeDir, path)));
  const isPackage = [...PACKAGE_CACHES, ...TOOLCHAINS].some((folder) => isBelow(path, `${homeDir}/${folder}`));
  return !CREDENTIALS.test(path) && (!isHidden || isPackage);
}

export function allowsGuarded(tool: string, input: Json, policy: Policy, folder: string): boolean {
  const path = posix.resolve(folder, asText(input.file_path ?? input.path));
  if (tool === 'WebSearch') return true;
  if (['Read', 'Glob', 'Grep'].includes(tool)) return mayRead(path, policy);
  if (['Write', 'Edit', 'MultiEdit'].includes(tool))
    return isBelow(path, policy.cwd) && SET_UP_FILE.test(posix.relative(policy.cwd, path));
  const command = tool === 'Bash' && !input.dangerouslyDisableSandbox ? asText(input.command) : '';
  return SET_UP_FILE.test(command) && objectionsTo(command, policy, folder).length === 0;
}
