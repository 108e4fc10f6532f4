// Holds requests to a service's OpenAPI description.
import { readFileSync } from 'node:fs';
import { Ajv } from 'ajv';
import { parse } from 'yaml';
import type { Request } from './loopback.js';

interface Parameter {
  $ref?: string;
  in: string;
  name: string;
  required?: boolean;
  schema?: object;
}

interface Operation {
  parameters?: Parameter[];
  requestBody?: { required?: boolean; content: Record<string, { schema: Schema }> };
}

interface Schema {
  $ref?: string;
  properties?: object;
}

export class OpenApi {
  private readonly document: { paths: Record<string, Record<string, Operation>> };
  private readonly options = { strict: false, validateFormats: false, validateSchema: false };
  private readonly bodies = new Ajv(this.options);
  /** All that is in an address is text. */
  private readonly addresses = new Ajv({ ...this.options, coerceTypes: 'array' });

  constructor(file: string) {
    const text = readFileSync(file, 'utf8');
    this.document = file.endsWith('.json') ? JSON.parse(text) : parse(text, { maxAliasCount: -1, uniqueKeys: false });
  }

  /** What is wrong with a request, or null. A parameter or a field that the service does not know is wrong too. */
  problemWith({ method, url, body }: Request): string | null {
    const found = this.operationAt(method, url.pathname);
    if (!found) return `${method} ${url.pathname} is not in the description`;
    const parameters = (found.operation.parameters ?? []).map((each) => this.whole(each));
    const given: Record<string, string> = { ...found.inPath, ...Object.fromEntries(url.searchParams) };
    const unknown = Object.keys(given).find(
      (name) => !parameters.some((each) => each.name === name) && !found.inPath[name],
    );
    if (unknown) return `the parameter ${unknown} is not known`;
    for (const { name, required, schema = {} } of parameters) {
      if (!(name in given) && required) return `the parameter ${name} is missing`;
      if (name in given && !this.addresses.validate(this.whole(schema), given[name]))
        return `${name}: ${this.addresses.errorsText()}`;
    }
    const { content = {}, required } = found.operation.requestBody ?? {};
    if (!body) return required ? 'the body is missing' : null;
    const schema = this.whole(content['application/json']?.schema ?? { properties: {} });
    const extra = schema.properties && Object.keys(body).find((name) => !(name in schema.properties!));
    if (extra) return `the field ${extra} is not known`;
    return this.bodies.validate(schema, body) ? null : this.bodies.errorsText();
  }

  /** Of the paths that fit, the one with the fewest placeholders. */
  private operationAt(method: string, path: string) {
    const fitting = Object.entries(this.document.paths).flatMap(([template, operations]) => {
      const operation = operations[method.toLowerCase()];
      const pattern = template.replace(/[.*+?^$()|[\]\\]/g, '\\$&').replace(/\{[^}]+\}/g, '([^/]+)');
      const values = operation && new RegExp(`^${pattern}$`).exec(path)?.slice(1);
      const names = [...template.matchAll(/\{([^}]+)\}/g)].map(([, name]) => name);
      return values
        ? { operation, inPath: Object.fromEntries(names.map((name, at) => [name, decodeURIComponent(values[at])])) }
        : [];
    });
    return fitting.sort((a, b) => Object.keys(a.inPath).length - Object.keys(b.inPath).length)[0];
  }

  /** With its references put in place. One that leads back to itself allows anything, as does `nullable` with no type. */
  private whole<T>(node: T, within: string[] = []): T {
    if (Array.isArray(node)) return node.map((each) => this.whole(each, within)) as T;
    if (typeof node !== 'object' || node === null) return node;
    const { $ref } = node as Schema;
    if (typeof $ref !== 'string') {
      const entries = Object.entries(node).filter(([key]) => key !== 'nullable' || 'type' in node);
      return Object.fromEntries(entries.map(([key, value]) => [key, this.whole(value, within)])) as T;
    }
    const target = $ref
      .split('/')
      .slice(1)
      .reduce((part: unknown, key) => (part as Record<string, unknown>)[key], this.document);
    return within.includes($ref) ? ({} as T) : this.whole(target as T, [...within, $ref]);
  }
}
