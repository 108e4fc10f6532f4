// The project's own code, as against what it has installed, built or been given.
import { posix } from 'node:path';
import type { ProjectFiles } from '../project-files.js';

const NOT_OWN_CODE =
  /^(?:[._](?!_tests__).*|node_modules|vendor|deps|third[_-]?party|external|Pods|v?env|dist|build|target|out|obj|tmp|coverage|docs?|examples?|samples?|templates?|fixtures|testdata|bench(?:marks?|es)?|archived?|legacy)$/i;
const FILE_NAME = /\.(?:[a-z\d]{1,6}|R)$/;
const MOST_FOLDERS = 1000;

export const mayHoldOwnCode = (name: string): boolean => !FILE_NAME.test(name) && !NOT_OWN_CODE.test(name);

/** The names of its files, in the folders that are nearest to the root. */
export function ownFileNames(project: ProjectFiles): string[] {
  const folders = ['.'];
  const names: string[] = [];
  // An array's iterator also visits what is pushed on the way.
  for (const folder of folders) {
    for (const name of project.list(folder)) {
      if (FILE_NAME.test(name)) names.push(name);
      else if (mayHoldOwnCode(name) && folders.length < MOST_FOLDERS) folders.push(posix.join(folder, name));
    }
  }
  return names;
}
