import type { NewTask } from '../types.js';

/** The details go on one line, so that a box, a heading or a `Verify:` line in them stays text. */
export function appendTasks(text: string, tasks: NewTask[], heading: string): string {
  const items = tasks.map(({ title, details }) => {
    const notes = details
      .split(/\s*[\r\n]\s*/)
      .filter(Boolean)
      .join(' ');
    return `- [ ] ${title}\n${notes && `  Why: ${notes}\n`}`;
  });
  const added = `${text.endsWith('\n') ? '' : '\n'}\n## ${heading}\n\n${items.join('')}`;
  return text + (text.includes('\r\n') ? added.replaceAll('\n', '\r\n') : added);
}
