export function logs(): void {
  throw new Error('Not built yet.');
}
