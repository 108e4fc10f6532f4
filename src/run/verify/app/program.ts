// Runs the program that tries the app (bridges/app) as a check, so that it is supervised, limited and adopted like one.
import { appProgramPath } from '../../../host/install.js';
import { shellWord } from '../../../loop/shell-words.js';
import type { App } from '../../store/app.js';
import { buildsAmong } from '../check-kinds.js';
import type { Check } from '../check-result.js';
import type { CheckRequest } from '../checks.js';

export const appArguments = (app: Pick<App, 'command'> | null): string[] => (app ? [`--app=${app.command}`] : []);

export const pathArguments = ({ paths }: App): string[] => paths.flatMap((path) => ['--path', path]);

/** The builds among the project's checks come first, since the app may serve what they make. */
export function afterBuilds(checks: Check[], tries: { name: string; args: string[] }[]): CheckRequest['checks'] {
  return [
    ...buildsAmong(checks),
    ...tries.map(({ name, args }) => ({ command: name, argv: [process.execPath, appProgramPath(), ...args] })),
  ];
}

/** The same program as an agent would start it. */
export const lookCommand = (args: string[]): string => ['node', appProgramPath(), ...args].map(shellWord).join(' ');
