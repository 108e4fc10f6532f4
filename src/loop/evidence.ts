import { plural } from './format.js';

/** Strongest first. docs/evidence.md says what each means. */
export const EVIDENCE_LEVELS = ['proven', 'checked', 'claimed'] as const;
export type EvidenceLevel = (typeof EVIDENCE_LEVELS)[number];
export type EvidenceCounts = Record<EvidenceLevel, number>;

export const NO_EVIDENCE: EvidenceCounts = { proven: 0, checked: 0, claimed: 0 };

export const strongest = (...levels: (EvidenceLevel | undefined)[]): EvidenceLevel =>
  EVIDENCE_LEVELS.find((level) => levels.includes(level)) ?? 'claimed';

/** As in "2 proven, 1 checked, 1 flag". Empty when there is nothing to count. */
export function describeEvidence({ evidence, flags }: { evidence?: EvidenceCounts; flags?: number }): string {
  const levels = EVIDENCE_LEVELS.flatMap((level) => (evidence?.[level] ? `${evidence[level]} ${level}` : []));
  return [...levels, ...(flags ? [plural(flags, 'flag')] : [])].join(', ');
}
