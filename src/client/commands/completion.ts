export function completion(): void {
  throw new Error('Not built yet.');
}
