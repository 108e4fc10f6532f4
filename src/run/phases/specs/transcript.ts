// The interview as SPECS_INTERVIEW.md holds it. The file is the only record, so a person can read and edit all of it.
import { withoutBom } from '../../../host/files.js';

interface Turn {
  speaker: 'agent' | 'person';
  text: string;
}

interface ProposedFile {
  path: string;
  content: string;
}

// A block cannot hold the start of another, so one with no end never swallows the next.
const FILE_BLOCK = /^[ \t]*\[\[FILE:(.*)\]\][ \t]*\n((?:(?!^[ \t]*\[\[FILE:)[^])*?)^[ \t]*\[\[END FILE\]\][ \t]*$/gm;
const SPEAKER =
  /^##[ \t\u00A0]+(?:(You|User|Human|Me)|Ralph|Aku|Claude|Agent|Assistant|AI|Interviewer)\b(?: ?\(.*\)| Loop)?:?[ \t\u00A0]*$/gim;
const HOW_TO_APPROVE = 'Run `ralph-client approve` to write these, or answer with what to change.';
const HINT = '<!-- Write your answer here and save. -->';

const normalise = (text: string): string => withoutBom(text).replace(/\r\n?/g, '\n');

export function parseTurns(raw: string): Turn[] {
  const text = normalise(raw);
  // A proposed spec has headings of its own.
  const headings = [...text.replace(FILE_BLOCK, (block) => block.replaceAll('#', ' ')).matchAll(SPEAKER)];
  if (headings.length === 0) return text.trim() ? [{ speaker: 'person', text: text.trim() }] : [];
  return headings.map((heading, index) => {
    const body = text.slice(heading.index + heading[0].length, headings[index + 1]?.index);
    return heading[1]
      ? {
          speaker: 'person',
          text: body
            .replace(/<!--[^]*?-->/g, '')
            .replace(/^\s*---\s*$/, '')
            .trim(),
        }
      : { speaker: 'agent', text: body.trim() };
  });
}

/** The agent's last turn, while it has no answer. */
export function openTurn(text: string): string | null {
  const last = parseTurns(text).findLast((turn) => turn.text !== '');
  return last?.speaker === 'agent' ? last.text : null;
}

export function proposedFiles(reply: string): ProposedFile[] {
  return [...normalise(reply).matchAll(FILE_BLOCK)].map(([, path = '', content = '']) => ({
    path: path.trim(),
    content,
  }));
}

/** The agent's own words in a reply or a turn. */
export const withoutFiles = (reply: string): string =>
  normalise(reply).replace(FILE_BLOCK, '').replace(HOW_TO_APPROVE, '').trim();

export const hasUnclosedFile = (reply: string): boolean => /^[ \t]*\[\[FILE:/m.test(withoutFiles(reply));

/** Text that cannot start a turn of its own. */
const demote = (text: string): string => text.replace(SPEAKER, '#$&');

function append(text: string, addition: string): string {
  const gap =
    text === '' ? '# Specs interview\n\n' : '\n'.repeat(2 - (/\n{0,2}$/.exec(normalise(text))?.[0].length ?? 0));
  const added = `${gap}${addition}\n`;
  return text + (text.includes('\r\n') ? added.replaceAll('\n', '\r\n') : added);
}

export function withReply(text: string, reply: string): string {
  const files = proposedFiles(reply).map(({ path, content }) => `[[FILE: ${path}]]\n${content}[[END FILE]]`);
  const approval = files.length > 0 ? HOW_TO_APPROVE : [];
  return append(
    text,
    ['## Ralph', demote(withoutFiles(reply)) || [], files, approval, '## You', HINT].flat().join('\n\n'),
  );
}

/** An answer that cannot pass for a turn, a spec, a comment or a rule. */
function disarm(answer: string): string {
  return demote(normalise(answer).trim())
    .replace(/\[\[(?=FILE:|END FILE)/g, '[ [')
    .replaceAll('<!--', '< !--')
    .replace(/^---$/, '- - -');
}

/** Adds the idea from the command line, unless it was said before: the same `start` again answers no question. */
export function withIdea(text: string, idea: string): string {
  const said = disarm(idea);
  const isRepeat = ({ speaker, text: turn }: Turn): boolean =>
    speaker === 'person' && `\n${turn}\n`.includes(`\n${said}\n`);
  return said === '' || parseTurns(text).some(isRepeat) ? text : withAnswer(text, idea);
}

export function withAnswer(text: string, answer: string): string {
  const safe = disarm(answer);
  return append(text, parseTurns(text).at(-1)?.speaker === 'person' ? safe : `## You\n\n${safe}`);
}

/** Up to the person's last word, and without the specs that were proposed. */
export function questionsAndAnswers(text: string): string {
  const turns = parseTurns(text).filter((turn) => turn.text !== '');
  return turns
    .slice(0, turns.findLastIndex(({ speaker }) => speaker === 'person') + 1)
    .map((turn) =>
      turn.speaker === 'person' ? `The person:\n${turn.text}` : `The interviewer:\n${withoutFiles(turn.text)}`,
    )
    .join('\n\n');
}
