import type { Spend } from './spend.js';

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

export function formatUsd(usd: number): string {
  return `$${usd.toFixed(usd > 0 && usd < 0.1 ? 4 : 2)}`;
}

export function formatCost({ costUsd, costBasis }: Pick<Spend, 'costUsd' | 'costBasis'>): string {
  if (costBasis !== 'unknown') return `${formatUsd(costUsd)} ${costBasis}`;
  return costUsd > 0 ? `at least ${formatUsd(costUsd)}` : 'cost unknown';
}

/** In this machine's time zone, as `2025-01-31 23:59:59`. */
export const formatTime = (time: string | number): string => new Date(time).toLocaleString('sv');

export function formatDuration(ms: number): string {
  const seconds = Math.round(ms / 1000);
  if (ms < 9500) return `${Math.round(ms / 100) / 10}s`;
  if (seconds < 60) return `${seconds}s`;
  const minutes = Math.floor(seconds / 60);
  if (minutes < 60) return seconds % 60 ? `${minutes}m ${seconds % 60}s` : `${minutes}m`;
  return minutes % 60 ? `${Math.floor(minutes / 60)}h ${minutes % 60}m` : `${minutes / 60}h`;
}

/** At most `length` characters, never splitting a surrogate pair. */
export function clip(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, '')}…`;
}

/** Text from a user or an agent as one line with no control characters. */
export function oneLine(text: string): string {
  return text.replace(/[\s\p{Cc}]+/gu, ' ').trim();
}

/** The first few items, and how many more there are. */
export function listSome(items: readonly string[], most = 5, separator = ', '): string {
  const shown = items.slice(0, most).join(separator);
  return items.length > most ? `${shown} and ${items.length - most} more` : shown;
}

/** Makes text render as itself in Markdown. */
export function escapeMarkdown(text: string): string {
  return text.replace(/[\\`*_[\]<>|~#!&@]/g, '\\$&');
}

/** Makes text match itself in a regular expression, JavaScript's or RE2's. */
export function escapeRegExp(text: string): string {
  return text.replace(/[.*+?^${}()|[\]\\]/g, '\\$&');
}

/** Names a shell command by its first plain words, so that its arguments and variables stay out of history. */
export function commandLabel(command: string): string {
  // An assignment of any other form stays, and ends the label where it stands.
  const rest = command
    .trim()
    .replace(/^(?:\w+=(?:"[^"\\]*"|'[^']*'|[^\s"'`(\\])*\s+)+/, '')
    .split(/\s+/);
  const end = rest.findIndex((word, index) => index > 2 || !/^([\w./:@+-]{1,60}|[![])$/.test(word));
  return end < 0 ? rest.join(' ') : `${rest.slice(0, end).join(' ')} …`.trim();
}
