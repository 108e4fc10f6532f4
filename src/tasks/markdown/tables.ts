import { SYMBOLS } from '../status.js';
import { type Headline, readHeadline } from './headline.js';
import { boxAt, type Mark, statusValue } from './marks.js';
import { type Block, type Cell, cellsOf, plain } from './outline.js';

interface Row {
  headline: Headline;
  /** Empty when the table has no status column. */
  status: Mark[];
  /** The other cells, by the name of their column. */
  fields: [name: string, value: string][];
}

const STATUS_COLUMN = /^(?:(?:current |task )?status|state|done\??|completed?\??|progress|[✅✓✔]|状态)$/iu;
const ID_COLUMN = /^(?:#|id|no\.?|(?:task|story) (?:id|#))$/i;
const TITLE_COLUMNS = [/^(?:task|title|name|story|item|feature|work item)s?$/i, /^(?:description|summary|what)$/i];
const NOT_A_TITLE = /^(?:priority|prio|effort|size|owner|estimate|date|)$/i;
const ONLY_A_SYMBOL = new RegExp(`^${SYMBOLS}$`, 'u');

export function readRow(row: Block): Row {
  const names = cellsOf(row.header ?? '').map((cell) => plain(cell.text));
  const cells = cellsOf(row.text, row.start);
  const column = (pattern: RegExp): Cell | undefined => cells[names.findIndex((name) => pattern.test(name))];
  const status =
    column(STATUS_COLUMN) ??
    cells.find(
      ({ text }, index) => boxAt(text, 0)?.length === text.length || (!names[index] && ONLY_A_SYMBOL.test(text)),
    );
  const hasWords = (cell: Cell | undefined): boolean =>
    cell !== undefined && !/^\W{0,4}[A-Z-]{0,6}[\d.]*\W{0,4}$/.test(cell.text);
  const id =
    column(ID_COLUMN) ??
    (cells[0] !== status && /\d/.test(cells[0]?.text ?? '') && !hasWords(cells[0]) && !NOT_A_TITLE.test(names[0] ?? '')
      ? cells[0]
      : undefined);
  const others = cells.filter((cell, index) => cell !== status && cell !== id && !NOT_A_TITLE.test(names[index] ?? ''));
  const title = TITLE_COLUMNS.map(column).find((cell) => cell && cell !== id) ?? others[0] ?? id;

  const headline = readHeadline(title?.text ?? '', title?.start ?? row.start);
  const marks = status ? statusValue(status.text, status.start) : [];
  if (id?.text) headline.id = plain(id.text);
  if (marks[0]?.kind === 'box') headline.box = marks[0];
  const fields = cells.flatMap((cell, index): Row['fields'] =>
    cell === status || cell === id || cell === title || !cell.text ? [] : [[names[index] ?? '', cell.text]],
  );
  return { headline, status: marks, fields };
}
