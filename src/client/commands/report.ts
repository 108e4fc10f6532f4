export function report(): void {
  throw new Error('Not built yet.');
}
