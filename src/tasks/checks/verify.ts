import { endsByItself, isCommand, isProse } from './commands.js';

const MAX_LENGTH = 2000;
const INVITATION = /^(?:(?:run|running|with|that) )?$/i;
const SERIES = /^\s*(?:[;,]|&&)?\s*(?:and |then |and then )?$/;
// A check passes by exiting with 0, which a command that is meant to complain does not.
const EXPECTS_FAILURE =
  /(?<!no |without |0 |zero )\b(?:fail|error)|\b(?:non-?zero|reject|refus|nothing|empty|no (?:match|result|hit|output))|\b(?:exits?|code|status|returns)(?: with)? [1-9]/i;
const EXPECTS_ZERO =
  /^\W*(?:(?:should|must) )?(?:(?:returns?|prints?|outputs?|gives?|shows?|finds?|reports?|equals?|is|be) )?\W*(?:0|zero)\b(?![.,]\d)(?<counted> (?:match|result|hit|line|occurrence))?/i;
const SEARCH = /(?:^|(?:\||&&|;) ?)(?:git )?(?:[ef]?grep|rg) (?:(?!&&)[^|])*$/;
const COUNT_OPTION = / (?:-[a-zA-Z]*c[a-zA-Z]*|--count)(?= )/;
const SHELL_TEST = /^(?:! |\[\[? )/;

/** The commands in the value of a `Verify:` line. Prose gives none, even where it names a command on the way. */
export function commandsInVerify(value: string): string[] {
  if (value.length > MAX_LENGTH) return [];
  const [lead = '', ...pieces] = value.split('`');
  if (pieces.length === 0) return !isProse(lead) && isRunnable(lead, /\s-|[|/]|&&/.test(lead)) ? [lead] : [];
  if (!INVITATION.test(lead)) return [];

  const commands: string[] = [];
  let after = '';
  for (let index = 0; index < pieces.length - 1 && SERIES.test(after); index += 2) {
    const command = (pieces[index] ?? '').trim().replace(/^\$ /, '');
    after = pieces[index + 1] ?? '';
    const standsAlone = /^\W*(?:$|(?:passes|succeeds|exits)\b)/.test(after);
    if (!isRunnable(command, standsAlone && command.includes(' '))) break;
    const none = findingNone(command, pieces.slice(index + 1).join(''));
    if (none ?? !EXPECTS_FAILURE.test(after)) commands.push(none ?? command);
  }
  return commands;
}

/** Where a count is to be 0, a command that passes just then. grep fails if it finds nothing, and wc never fails. */
function findingNone(command: string, after: string): string | null {
  const zero = EXPECTS_ZERO.exec(after);
  if (!zero || SHELL_TEST.test(command) || command.includes('||')) return null;
  if (/(?:^|\| ?)wc -l$/.test(command)) return `test $(${command}) -eq 0`;
  const search = SEARCH.exec(command)?.[0];
  if (!search || !(COUNT_OPTION.test(search) || zero.groups?.counted)) return null;
  return /&&|;/.test(command) ? `! (${command})` : `! ${command}`;
}

function isRunnable(command: string, expected: boolean): boolean {
  return endsByItself(command) && (SHELL_TEST.test(command) || isCommand(command, expected));
}
