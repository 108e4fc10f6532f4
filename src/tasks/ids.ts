const MAX_SLUG_LENGTH = 48;

/** Lower-case words joined by hyphens, without accents. */
export function slugOf(title: string): string {
  const head = title.slice(0, 200).toLowerCase();
  const words = /^[ -~]*$/.test(head)
    ? head.replace(/[^a-z0-9]+/g, '-')
    : head
        .normalize('NFD')
        .replace(/[\u0300-\u036F]|\uFE0F/g, '')
        .normalize('NFC')
        .replace(/[^\p{L}\p{M}\p{N}]+/gu, '-');
  return words.replace(/^-|-$/g, '');
}

/** One id for each task, all different. The first use of a written id always keeps it. */
export function assignIds(tasks: { ownId: string | null; title: string }[]): string[] {
  const written = new Set(tasks.map((task) => task.ownId));
  const taken = new Set<string>();
  const repeats = new Map<string, number>();
  return tasks.map(({ ownId, title }) => {
    const base = ownId ?? (shorten(slugOf(title)) || 'task');
    let id = base;
    while (taken.has(id) || (id !== ownId && written.has(id))) {
      const count = (repeats.get(base) ?? 1) + 1;
      repeats.set(base, count);
      id = `${base}-${count}`;
    }
    taken.add(id);
    return id;
  });
}

function shorten(slug: string): string {
  if (slug.length <= MAX_SLUG_LENGTH) return slug;
  const cut = slug.lastIndexOf('-', MAX_SLUG_LENGTH);
  return cut > 0 ? slug.slice(0, cut) : [...slug].slice(0, MAX_SLUG_LENGTH).join('');
}
