// HTML in which every value is text, unless it was itself written with this tag.

export class Markup {
  constructor(readonly source: string) {}
}

type Value = Markup | string | number | false | null | Value[];

function sourceOf(value: Value): string {
  if (value instanceof Markup) return value.source;
  if (Array.isArray(value)) return value.map(sourceOf).join('');
  if (value === false || value === null) return '';
  return String(value).replace(/[&<>"']/g, (char) => `&#${char.charCodeAt(0)};`);
}

export function markup(strings: TemplateStringsArray, ...values: Value[]): Markup {
  return new Markup(String.raw({ raw: strings }, ...values.map(sourceOf)));
}
