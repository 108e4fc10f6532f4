import type * as z from 'zod';
import type { Context } from '../service/context.js';
import type { Service } from '../service/service.js';

export interface Caller {
  service: Service;
  context: Context;
  /** Aborted when the client gives the call up. */
  signal: AbortSignal;
}

export interface Tool<In extends z.ZodObject = z.ZodObject, Out extends z.ZodObject = z.ZodObject> {
  title: string;
  description: string;
  input: In;
  output: Out;
  /** `repeatable` changes something, and changes nothing more when it is sent again. */
  effect: 'none' | 'repeatable' | 'changes';
  run(input: z.infer<In>, caller: Caller): Promise<z.infer<Out>>;
}

export const defineTool = <In extends z.ZodObject, Out extends z.ZodObject>(tool: Tool<In, Out>): Tool => tool;
