// Reads source code just far enough to tell code from comments and strings, in any of the usual languages.

const HASH_COMMENTS = /\.(py|rb|sh|exs?|R)$/;
const HASH_COMMENT = String.raw`(?<![$\w{])#.*`;
const SLASH_COMMENT = String.raw`(?<![:\\])//.*|/\*[^]*?(?:\*/|$)`;
const LONG_STRING = String.raw`"""[^]*?(?:"""|$)|'''[^]*?(?:'''|$)|\x60[^\x60]*\x60`;
const DOUBLE_QUOTED = String.raw`"(?:\\.|[^"\\\n]){0,2000}"`;
const SINGLE_QUOTED = String.raw`'(?:\\.|[^'\\\n]){0,2000}'`;
/** In Rust a single quote also begins a lifetime. */
const CHARACTER = String.raw`'(?:\\[^'\n]{1,9}|[^'\\\n])'`;

/** Stands for each character inside a string. */
export const IN_STRING = '·';

export interface SourceLine {
  /** Without its comments, for which there are spaces. */
  text: string;
  /** The same, of the same length, with the insides of strings blanked out. */
  code: string;
}

export function linesOfSource(path: string, source: string): SourceLine[] {
  const comment = HASH_COMMENTS.test(path) ? HASH_COMMENT : SLASH_COMMENT;
  const single = path.endsWith('.rs') ? CHARACTER : SINGLE_QUOTED;
  const parts = new RegExp(`(${comment})|${LONG_STRING}|${DOUBLE_QUOTED}|${single}`, 'g');
  const blank = (part: string, filler: string): string => part.replace(/[^\n]/g, filler);
  const linesWith = (ofString: (part: string) => string): string[] =>
    source.replace(parts, (part, isComment?: string) => (isComment ? blank(part, ' ') : ofString(part))).split('\n');
  const codes = linesWith((part) => part.slice(0, 1) + blank(part.slice(1, -1), IN_STRING) + part.slice(-1));
  return linesWith((part) => part).map((text, index) => ({ text, code: codes[index] ?? '' }));
}

export const NAME = /[A-Za-z_$][\w$]*/g;

/** A line that only says where a name comes from, or that others may use it, with no further statement. */
export const PASSES_A_NAME_ON =
  /^(?!.*;\s*\w)\s*(?:import\b|from \S+ import\b|(?:pub )?(?:use|mod) \S|export (?:\{|\*|default \w+;?\s*$)|package |using \S+;|#include|module\.exports\s*=\s*[\w{][\w\s,}]*;?\s*$|__all__|(?:const|let|var) .*= require\(|require(?:_relative)? |(?:\.|source) \S+\s*$)/;

const FUNCTION =
  /\b(?:function\*?|def|fn|fun|func)\s+(?:\([^()]*\)\s*|self\.)?([\w$]+)|^(?:export )?(?:const |let |exports\.)([\w$]+)\b[^=]*=\s*(?:async\b\s*)?(?:function\b|\(.*=>|\($|[\w$]+\s*=>)|^\s*(\w+)\(\)\s*\{/;
const OTHER_DECLARATION =
  /\b(?:class|struct|enum|trait|interface|type)\s+([\w$]+)|^(?:export |pub )?(?:const |let |var |static |exports\.)([\w$]+)|^(\w+)(?:: [^=]+)? ?=[^=]/;

const nameIn = (pattern: RegExp, code: string): string | null => pattern.exec(code)?.slice(1).find(Boolean) ?? null;

export const functionDeclaredIn = ({ code }: SourceLine): string | null => nameIn(FUNCTION, code);

/** A function, a type, or a value at the top of its file. */
export const nameDeclaredIn = (line: SourceLine): string | null =>
  functionDeclaredIn(line) ?? nameIn(OTHER_DECLARATION, line.code);
