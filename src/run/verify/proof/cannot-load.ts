// Tells a test that fails because a name or a file is missing from one that has looked at a result.
import { LineReader } from '../../../host/lines.js';
import { logFilesIn } from '../../exec/command.js';

/** What compilers and interpreters say of code that they cannot read, or of a name that they cannot find. */
const CANNOT_LOAD =
  /SyntaxError|IndentationError|[Ss]yntax error|\[(?:build|setup) failed\]|could not compile|\berror (?:TS|CS)\d+|cannot find symbol|Unresolved reference|Cannot find (?:module|package)|MODULE_NOT_FOUND|Failed to (?:resolve import|load url)|does not provide an export|is not (?:a function|a constructor|defined)|ImportError|ModuleNotFoundError|NameError|AttributeError|unexpected keyword argument|LoadError|NoMethodError|Call to undefined|: (?:command )?not found$|(?:[Cc]annot|can't) open /;

async function countIn(logDir: string): Promise<number> {
  let count = 0;
  for (const path of logFilesIn(logDir))
    await new LineReader(path, (line) => (count += Number(CANNOT_LOAD.test(line.slice(0, 1000))))).finish();
  return count;
}

/** A passing run may print such words too, as in the title of a test. */
export const cannotLoad = async (failed: { logDir: string }, passed: { logDir: string }): Promise<boolean> =>
  (await countIn(failed.logDir)) > (await countIn(passed.logDir));
