// What an agent's last message says in so many words. None of it is taken on trust.

/** The message without fenced code and quoted lines, where a tag is only mentioned. */
function spoken(text: string): string {
  return text.replace(/^ *(```|~~~)[^]*?(^ *\1.*$|$(?![^]))/gm, '').replace(/^ *>.*$/gm, '');
}

/** Whether the phrase stands on a line of its own, or at the very end. */
export function signalsCompletion(finalText: string, phrase: string): boolean {
  const text = spoken(finalText).trim();
  const ownLine = text.split('\n').some((line) => line.trim().replace(/^\*\*(.*)\*\*$/, '$1') === phrase);
  // A plain word such as DONE also ends "NOT DONE".
  const atEnd = text.endsWith(phrase) && (/^\W/.test(phrase) || /[.!:]\s+$/.test(text.slice(0, -phrase.length)));
  return ownLine || atEnd;
}

export function needsHumanReason(finalText: string): string | null {
  const reason = /(?<!`)<needs-human>([^]{0,4000}?)<\/needs-human>/i.exec(spoken(finalText))?.[1];
  return reason === undefined ? null : reason.trim() || 'the agent gave no reason';
}

/** A reviewer's findings: empty when it passes the work, null when it gave no verdict. */
export function reviewVerdict(finalText: string): string | null {
  const findings = [...finalText.matchAll(/(?<!`)<findings>([^]*?)<\/findings>/gi)].at(-1)?.[1]?.trim();
  if (findings && !/^(none|no findings)\.?$/i.test(findings)) return findings.slice(0, 8000);
  return findings !== undefined || /(?<!`)<review>\s*pass\s*<\/review>/i.test(spoken(finalText)) ? '' : null;
}
