// Reads the tags and the completion phrase in an agent's last message. They are claims, and are checked elsewhere.

/** The message without fenced code and quoted lines, where a tag is only mentioned. */
function spoken(text: string): string {
  return text.replace(/^ *(```|~~~)[^]*?(^ *\1.*$|$(?![^]))/gm, '').replace(/^ *>.*$/gm, '');
}

/** Whether the phrase stands on a line of its own, or as a sentence of its own at the very end. */
export function signalsCompletion(finalText: string, phrase: string): boolean {
  const text = spoken(finalText).trim();
  const ownLine = text.split('\n').some((line) => line.trim().replace(/^\*\*(.*)\*\*$/, '$1') === phrase);
  // "It is too early to say PHRASE" ends in it too, and so does "NOT DONE".
  return (
    ownLine ||
    (text.endsWith(phrase) &&
      /[.!\p{Extended_Pictographic}][)"'*]*\s*$/u.test(text.slice(-phrase.length - 20, -phrase.length)))
  );
}

/** What stands between the last pair of these tags; null if there is none. */
function tagged(text: string, tag: string): string | null {
  const pairs = text.matchAll(new RegExp(`(?<!\`)<${tag}>((?:(?!<${tag}>)[^]){0,20000}?)</${tag}>`, 'gi'));
  return [...pairs].at(-1)?.[1]?.trim() ?? null;
}

export function needsHumanReason(finalText: string): string | null {
  if (tagged(spoken(finalText), 'needs-human') === null) return null;
  return tagged(finalText, 'needs-human') || 'the agent gave no reason';
}

export const proposedMessage = (finalText: string): string | null => tagged(finalText, 'commit-message') || null;

/** A closing message without what the runner has taken from it. */
export const withoutMessage = (finalText: string): string =>
  finalText.replace(/<commit-message>[^]*?<\/commit-message>/gi, '').trim();

/** The agent's reason for changing what an existing test expects. */
export function expectationChange(finalText: string): string | null {
  const reason = tagged(spoken(finalText), 'expectation-change');
  return reason && !/^(none|n\/a|no changes?)\.?$/i.test(reason) ? reason : null;
}

/** An auditor's gaps, each a title with details under it: empty when it found none, null when it gave no verdict. */
export function auditGaps(finalText: string): { title: string; details: string }[] | null {
  // A reply that is cut off, or a slip, leaves a gap with no end.
  const written = [
    ...finalText.matchAll(/(?<!`)(?:<gap>((?:(?!<gap>)[^])*?)<\/gap>|^ *<gap>((?:(?!<gap>|<audit>)[^])*))/gim),
  ];
  const gaps = written.flatMap(([, whole, unclosed]) => {
    const [title = '', ...details] = (whole ?? unclosed ?? '').trim().split('\n');
    return /^(?:none|no gaps?|n\/a)?\.?$/i.test(title.trim())
      ? []
      : { title: title.trim(), details: details.join('\n').trim() };
  });
  if (gaps.length > 0) return gaps;
  return /^pass$/i.test(tagged(spoken(finalText), 'audit') ?? '') ? [] : null;
}

/** A reviewer's findings: empty when it passes the work, null when it gave no verdict. */
export function reviewVerdict(finalText: string): string | null {
  const findings = [...finalText.matchAll(/(?<!`)<findings>([^]*?)<\/findings>/gi)].at(-1)?.[1]?.trim();
  if (findings && !/^(none|no findings)\.?$/i.test(findings)) return findings.slice(0, 8000);
  return findings !== undefined || /(?<!`)<review>\s*pass\s*<\/review>/i.test(spoken(finalText)) ? '' : null;
}
