// One text for a task source that is more than a file: a folder of files, or a file and a setting kept beside it.
// Each part follows a line of its own, so two versions of a bundle merge line by line as their files would.

export interface Part {
  name: string;
  text: string;
}

// The ASCII record separator. Where a file has one itself, it is doubled.
const MARK = '\x1E';
const FOLDER = `${MARK}folder\n`;
const FILE = `\n${MARK}file `;
const SETTING = `\n${MARK}setting `;

const escaped = (text: string): string => text.replaceAll(MARK, MARK + MARK);

export function packFolder(parts: Part[]): string {
  return FOLDER + parts.map(({ name, text }) => `${FILE}${JSON.stringify(name)}\n${escaped(text)}\n`).join('');
}

export const isPackedFolder = (text: string): boolean => text.startsWith(FOLDER);

/** Null for the text of a single file. */
export function unpackFolder(text: string): Part[] | null {
  if (!isPackedFolder(text)) return null;
  return text
    .split(FILE)
    .slice(1)
    .map((part) => {
      const end = part.indexOf('\n');
      return {
        name: JSON.parse(part.slice(0, end)) as string,
        text: part.slice(end + 1, -1).replaceAll(MARK + MARK, MARK),
      };
    });
}

/** The setting goes last, so that every line of the file keeps its number. */
export function withSetting(text: string, setting: string | undefined): string {
  return setting === undefined ? text : `${text}${SETTING}${JSON.stringify(setting)}\n`;
}

export function splitSetting(bundle: string): { text: string; setting: string | undefined } {
  const at = bundle.lastIndexOf(SETTING);
  const value = at < 0 ? '' : bundle.slice(at + SETTING.length);
  if (!/^"[^\n]*"\n$/.test(value)) return { text: bundle, setting: undefined };
  return { text: bundle.slice(0, at), setting: JSON.parse(value) as string };
}
