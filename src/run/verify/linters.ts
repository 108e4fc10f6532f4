// Linters, type checkers and coverage tools, with the comments that silence each. Such a comment matters only if a
// check runs that tool.
import type { MayRun } from '../../tasks/checks/reach.js';

interface Linter {
  /** How a check names it. */
  tool: RegExp;
  /** A comment that turns off named rules, or coverage. */
  suppression?: RegExp;
  /** Its own file, and its section in a shared one. */
  config?: RegExp;
  section?: string;
}

const LINTERS: Linter[] = [
  {
    tool: /lint|\bxo\b|\bstandard\b|\bnext build/i,
    suppression: /eslint-disable/g,
    config: /^(\.eslint(rc.*|ignore)|eslint\.config\..*)$/,
  },
  { tool: /biome|ultracite/i, suppression: /\bbiome-ignore/g },
  {
    tool: /tsc\b|tsgo|type-?check|ts-(jest|node)|\btsd\b|svelte-check|\bbuild\b|\bdeno\b/i,
    suppression: /@ts-expect-error/g,
  },
  { tool: /lint/i, suppression: /\bnolint\b/g, config: /^\.golangci\..*$/ },
  {
    tool: /flake8|ruff/i,
    suppression: /\bnoqa\b/gi,
    config: /^(\.flake8|\.?ruff\.toml)$/,
    section: 'flake8|tool[.:]ruff',
  },
  {
    tool: /mypy|pyright|pyre|\bty\b/i,
    suppression: /(type|pyright): *ignore/g,
    config: /^\.?mypy\.ini$/,
    section: '(?:tool[.:])?mypy',
  },
  { tool: /pylint/i, suppression: /pylint: *disable/g },
  { tool: /cov|\bc8\b|\bnyc\b/i, suppression: /pragma: *no cover|\b(istanbul|c8|v8) ignore/g },
  { tool: /clippy|warnings/i, suppression: /#!?\[(allow|expect)\(/g, config: /^\.?clippy\.toml$/ },
  { tool: /gradle|mvn|Werror/i, suppression: /@Suppress(Warnings)?\(/g },
  { tool: /rubocop|standardrb/i, suppression: /rubocop:(disable|todo)/g, config: /^\.rubocop(_todo)?\.yml$/ },
  {
    tool: /phpstan|psalm/i,
    suppression: /@(phpstan-ignore|psalm-suppress)/g,
    config: /^(phpstan.*\.neon.*|psalm\.xml)$/,
  },
];

export const lintersIn = (mayRun: MayRun): Linter[] => LINTERS.filter(({ tool }) => mayRun(tool));

/** One that names no rule, or all of them, hides whatever may come, also from a linter that only CI runs. */
export const BLANKET_SUPPRESSION = new RegExp(
  [
    /eslint-disable(-next-line|-line)?[ \t]*(\*\/|--|$)/,
    /@ts-(ignore|nocheck)|\bNOSONAR\b|\bbiome-ignore(-all)? lint:/,
    /\bnolint\b(?!:)|\bnolint:all\b|\bnoqa\b(?!: *[A-Z]+\d)/,
    /(type|pyright): *ignore\b(?!\[)|mypy: *ignore-errors|pylint: *(disable=all|skip-file)/,
    /\b(istanbul|c8|v8) ignore file|#!?\[allow\((warnings|unused|clippy::all)\b|@SuppressWarnings\(\W*all\b/,
    /rubocop:disable all|@phpstan-ignore-(next-)?line|#pragma warning disable[ \t]*$/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'gm',
);
