/** A shorter prompt could turn up inside the agent's own sentences. */
const DISTINCTIVE_LENGTH = 20;

/** A line without the marks that wrappers put before quoted input. */
const bare = (line: string): string => line.replace(/^[\s>|+]+/, '').trimEnd();

/** Drops runs of lines that follow the prompt from its first line: a quoted, indented or cut-off echo. */
function withoutEchoedLines(text: string, prompt: string): string {
  const expected = prompt.split('\n').map(bare).filter(Boolean);
  const kept: string[] = [];
  let matched = 0;
  for (const line of text.split('\n')) {
    const content = bare(line);
    if (matched > 0 && content === '') continue;
    if (content === expected[matched]) matched++;
    else matched = content === expected[0] ? 1 : 0;
    if (matched === 0) kept.push(line);
  }
  return kept.join('\n');
}

/**
 * Removes the prompt from plain output, so that a completion token in it is not taken for the agent's.
 * `truncated` says that the start of the output is missing, so it may open with the end of an echo.
 */
export function withoutEcho(output: string, prompt: string, truncated: boolean): string {
  const echo = prompt.replaceAll('\r\n', '\n').trim();
  if (echo === '') return output;
  const pieces = echo.length < DISTINCTIVE_LENGTH ? [output] : output.split(echo);
  if (truncated) pieces[0] = pieces[0]?.slice(echo.length) ?? '';
  return withoutEchoedLines(pieces.join(''), echo);
}
