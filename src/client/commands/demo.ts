export function demo(): void {
  throw new Error('Not built yet.');
}
