// The project's own Markdown pages, parsed.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { packagePath } from '../../src/host/install.js';

export const read = (path: string): string => readFileSync(packagePath(path), 'utf8');

export const filesIn = (folder: string, form: RegExp): string[] =>
  readdirSync(packagePath(folder), { recursive: true, encoding: 'utf8' })
    .filter((name) => form.test(name))
    .map((name) => join(folder, name));

export const PAGES = [
  'README.md',
  'CONTRIBUTING.md',
  'AGENTS.md',
  ...filesIn('docs', /\.md$/),
  ...filesIn('examples', /README\.md$/),
  ...filesIn('assets/skills', /\.md$/),
];

export interface Node {
  type: string;
  value?: string;
  lang?: string | null;
  url?: string;
  children?: Node[];
}

const withDescendants = (node: Node): Node[] => [node, ...(node.children ?? []).flatMap(withDescendants)];

export const nodesOf = (markdown: string, ...types: string[]): Node[] =>
  withDescendants(fromMarkdown(markdown)).filter(({ type }) => types.includes(type));

export const textOf = (node: Node): string => node.value ?? (node.children ?? []).map(textOf).join('');
