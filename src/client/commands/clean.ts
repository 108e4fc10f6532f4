export function clean(): void {
  throw new Error('Not built yet.');
}
