// The routes of a REST stand-in. A request must fit its route's schema, and the vendor's description if that is at hand.
import { z } from 'zod';
import type { Answer, Request } from './loopback.js';
import { OpenApi } from './openapi.js';
import { vendorFile } from './schemas.js';

/** Ends a request with that answer, from any depth. */
export class Refused extends Error {
  constructor(readonly answer: Answer) {
    super(JSON.stringify(answer));
  }
}

type Handler<Input, Caller> = (input: Input, path: Record<string, string>, caller: Caller) => Answer | Promise<Answer>;

interface Route<Caller> {
  pattern: RegExp;
  schema: z.ZodType;
  handle: Handler<never, Caller>;
}

/** For a number in a query. */
export const digits = z.string().regex(/^\d+$/).transform(Number);

const descriptions = new Map<string, OpenApi>();

function descriptionIn(name: string): OpenApi | undefined {
  const file = vendorFile(name);
  if (file && !descriptions.has(name)) descriptions.set(name, new OpenApi(file));
  return descriptions.get(name);
}

export class Routes<Caller> {
  private readonly routes: Route<Caller>[] = [];
  private interruption: { address: RegExp; work: () => unknown } | null = null;

  constructor(
    private readonly prefix: string,
    private readonly vendorFileName: string,
  ) {}

  /** `route` is such as `GET /issues/:id`. `shape` is of the query for a GET, and of the body otherwise. */
  add<Shape extends z.ZodRawShape>(route: string, shape: Shape, handle: Handler<z.infer<z.ZodObject<Shape>>, Caller>) {
    const pattern = route.replace(' ', ` ${this.prefix}`).replace(/:(\w+)/g, '(?<$1>[^/]+)');
    this.routes.push({ pattern: new RegExp(`^${pattern}$`), schema: z.strictObject(shape), handle });
  }

  /** Does something once, before the next request with such an address is answered. */
  beforeNext(address: RegExp, work: () => unknown): void {
    this.interruption = { address, work };
  }

  /** Throws if the request does not fit. A real service passes over much that is wrong, which would hide a mistake. */
  async answer(request: Request, identify: () => Caller): Promise<Answer> {
    const { method, url, body } = request;
    const line = `${method} ${url.pathname}`;
    const route = this.routes.find(({ pattern }) => pattern.test(line));
    if (!route) throw new Error(`There is no route for ${line}.`);
    const parsed = route.schema.safeParse(method === 'GET' ? Object.fromEntries(url.searchParams) : (body ?? {}));
    const problem =
      (parsed.error && z.prettifyError(parsed.error)) ??
      (method !== 'GET' && url.search ? 'it has a query' : descriptionIn(this.vendorFileName)?.problemWith(request));
    if (problem) throw new Error(`${line} is not valid: ${problem}`);
    const parts = Object.entries(route.pattern.exec(line)?.groups ?? {});
    const path = Object.fromEntries(parts.map(([name, value]) => [name, decodeURIComponent(value)]));
    if (this.interruption?.address.test(url.href)) {
      this.interruption.work();
      this.interruption = null;
    }
    try {
      return await route.handle(parsed.data as never, path, identify());
    } catch (error) {
      if (error instanceof Refused) return error.answer;
      throw error;
    }
  }
}
