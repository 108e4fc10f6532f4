// Jira's rich text, held to the JSON schema that Atlassian publishes for it.
import { Ajv, type ValidateFunction } from 'ajv';
import { installedSchema } from '../schemas.js';

export interface Document {
  type: string;
  version?: number;
  text?: string;
  attrs?: Record<string, unknown>;
  content?: Document[];
}

let validator: ValidateFunction | undefined;

export function isDocument(value: unknown): value is Document {
  validator ??= new Ajv({ strict: false, validateSchema: false, inlineRefs: false }).compile(
    JSON.parse(installedSchema('adf.json')),
  );
  return validator(value);
}

export function documentWith(text: string): Document {
  const paragraphs = text.split('\n\n').map((each) => ({ type: 'paragraph', content: [{ type: 'text', text: each }] }));
  return { type: 'doc', version: 1, content: paragraphs };
}

export const plainTextOf = ({ type, text = '', content = [] }: Document): string =>
  text + content.map(plainTextOf).join(type === 'paragraph' ? '' : '\n\n');

export const mentionedIn = ({ type, attrs, content = [] }: Document): string[] =>
  type === 'mention' ? [String(attrs?.id)] : content.flatMap(mentionedIn);
