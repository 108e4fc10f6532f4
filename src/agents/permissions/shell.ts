// Reads a shell line far enough to tell which commands it runs. It is no shell: it never refuses a line.

export interface SimpleCommand {
  /** The leading `NAME=value` words. */
  assignments: string[];
  /** Without their quotes. Variables and `$(…)` stay as written, unless they were quoted to be text. */
  words: string[];
  /** The files that its output is redirected to. */
  outputs: string[];
  /** The shell function whose body starts here. */
  defines?: string;
  /** How many subshells it is inside. */
  depth: number;
}

/** Stands in for a `$` that is only text. */
const PLAIN_DOLLAR = '\uFF04';
const MAX_DEPTH = 50;

const KEYWORDS = new Set(['if', 'then', 'elif', 'else', 'fi', 'while', 'until', 'do', 'done', '{', '}', '!']);
const BLANK = /(?:[ \t\r]|\\\n)+|#[^\n]*/y;
const SEPARATOR = /;;&?|&&|\|[|&]?|[;\n]|&(?!>)/y;
const REDIRECTION = /(?:\d*(?:<<<|<<-?|<>|<&|>&|>>|>\||[<>](?!\())|&>>?)[ \t]*/y;
const FUNCTION_HEAD = /(?:function[ \t]+[\w-]+(?:[ \t]*\(\))?|[\w-]+[ \t]*\(\))/y;
const CASE_PATTERN = /\s*(?!esac\b)\(?[^()\n;]{1,200}\)/y;
const TEST = /\[\[[ \t][^\n]{0,500}?[ \t]\]\]/y;
const ARITHMETIC = /\$?\(\((?:[^()`]|\([^()`]*\))*\)\)/y;
const LITERAL = /[^\s;&|()<>'"`$\\]+/y;

class Reader {
  readonly commands: SimpleCommand[] = [];
  private at = 0;
  private documents: { end: string; expands: boolean }[] = [];

  constructor(private readonly text: string) {}

  /** Reads commands up to `closer`, or to the end. */
  list(depth: number, closer?: string): void {
    const blank = (): SimpleCommand => ({ assignments: [], words: [], outputs: [], depth });
    let command = blank();
    const finish = (): void => {
      const { assignments, words, outputs } = command;
      if (assignments.length + words.length + outputs.length > 0) this.commands.push(command);
      command = blank();
    };
    if (depth > MAX_DEPTH) {
      command.words.push('(');
      this.at = this.text.length;
    }
    while (this.at < this.text.length) {
      if (this.take(BLANK)) continue;
      if (closer && this.skip(closer)) break;
      const separator = this.take(SEPARATOR);
      if (separator) {
        finish();
        if (separator === '\n') this.skipDocuments(depth);
        if (separator.startsWith(';;')) this.take(CASE_PATTERN);
      } else if (!this.redirection(command)) {
        this.part(command, closer);
        if (command.words[0] === 'case' && command.words[2] === 'in') {
          command = blank();
          this.take(CASE_PATTERN);
        }
      }
    }
    finish();
  }

  private part(command: SimpleCommand, closer?: string): void {
    const first = command.words.length === 0;
    const head = first && this.take(FUNCTION_HEAD);
    if (head) return void this.commands.push({ ...command, defines: head.replace(/^function\s|[\s()]/g, '') });
    if (first && this.take(ARITHMETIC)) return;
    const test = first && this.take(TEST);
    if (test) return new Reader(test).expansionsInto(this.commands, command.depth);
    if (this.take(ARITHMETIC)) return void command.words.push('0');
    if (this.skip('(')) return this.list(command.depth + 1, ')');
    const start = this.at;
    const word = this.word(command.depth, closer);
    if (this.at === start) this.at++;
    else if (first && /^[A-Za-z_]\w*\+?=/.test(word)) {
      command.assignments.push(word);
      if (this.text[this.at] === '(') this.take(/\([^()$`]*\)/y);
    } else if (!first || !(KEYWORDS.has(word) || word === 'esac')) command.words.push(word);
  }

  private redirection(command: SimpleCommand): boolean {
    const operator = this.take(REDIRECTION).trim().replace(/^\d+/, '');
    if (!operator) return false;
    const start = this.at;
    const target = this.word(command.depth);
    if (operator === '<<' || operator === '<<-') {
      this.documents.push({ end: target, expands: this.text.slice(start, this.at) === target });
    } else if (operator.includes('>') && !(operator === '>&' && /^(\d+|-)$/.test(target)) && !/^>\(/.test(target)) {
      command.outputs.push(target);
    }
    return true;
  }

  private skipDocuments(depth: number): void {
    for (const { end, expands } of this.documents.splice(0)) {
      while (this.at < this.text.length) {
        const line = this.take(/[^\n]*\n?/y);
        if (line.trim() === end) break;
        if (expands) new Reader(line).expansionsInto(this.commands, depth);
      }
    }
  }

  private expansionsInto(commands: SimpleCommand[], depth: number): void {
    while (this.at < this.text.length) this.doubleQuoted(depth);
    for (const command of this.commands) commands.push(command);
  }

  private word(depth: number, closer?: string): string {
    let word = '';
    while (this.at < this.text.length && this.text[this.at] !== closer) {
      const literal = this.take(LITERAL);
      if (literal) word += literal;
      else if (this.skip("$'")) word += plain(this.take(/(?:[^'\\]|\\[^])*'?/y).replace(/'$/, ''));
      else if (this.skip("'")) word += plain(this.take(/[^']*'?/y).replace(/'$/, ''));
      else if (this.skip('"')) word += this.doubleQuoted(depth);
      else if (this.skip('\\')) word += plain(this.take(/[^]/y).replace('\n', ''));
      else {
        const expansion = this.expansion(depth, /[$<>]\(/y);
        if (!expansion) break;
        word += expansion;
      }
    }
    return word;
  }

  private doubleQuoted(depth: number): string {
    let text = '';
    while (this.at < this.text.length && !this.skip('"')) {
      if (this.skip('\\')) text += plain(this.take(/["$`\\]/y) || '\\');
      else text += this.take(/[^"$`\\]+/y) || this.expansion(depth, /\$\(/y);
    }
    return text;
  }

  private expansion(depth: number, opener: RegExp): string {
    const start = this.at;
    if (this.text[start] === '$' && this.take(ARITHMETIC)) return '0';
    if (this.take(opener)) this.list(depth + 1, ')');
    else if (this.skip('`')) {
      this.list(depth + 1, '`');
      return `$(${this.text.slice(start + 1, this.at - 1)})`;
    } else this.take(/\$(?:\{[^{}`$]*\}|[#?])?/y);
    return this.text.slice(start, this.at);
  }

  private take(pattern: RegExp): string {
    pattern.lastIndex = this.at;
    const taken = pattern.exec(this.text)?.[0] ?? '';
    this.at += taken.length;
    return taken;
  }

  private skip(text: string): boolean {
    const found = this.text.startsWith(text, this.at);
    if (found) this.at += text.length;
    return found;
  }
}

const plain = (text: string): string => text.replaceAll('$', PLAIN_DOLLAR);

/** Every simple command in a line, those in `$(…)` included, in the order that they start. */
export function parseShell(line: string): SimpleCommand[] {
  const reader = new Reader(line.replaceAll(PLAIN_DOLLAR, '$'));
  reader.list(0);
  return reader.commands;
}
