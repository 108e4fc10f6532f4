import type { Phase } from '../../loop/facts.js';
import { build } from './build/mode.js';
import { plan } from './plan.js';
import { specs } from './specs/mode.js';
import type { Mode } from './types.js';

export const MODES: Record<Phase, Mode> = { specs, plan, build, prompt: build };
