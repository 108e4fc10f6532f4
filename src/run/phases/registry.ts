import type { Phase } from '../../loop/facts.js';
import { build } from './build/rules.js';
import { plan } from './plan.js';
import { specs } from './specs/rules.js';
import type { PhaseRules } from './types.js';

export const PHASE_RULES: Record<Phase, PhaseRules> = { specs, plan, build, prompt: build };
