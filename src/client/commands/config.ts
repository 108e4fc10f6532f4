export function config(): void {
  throw new Error('Not built yet.');
}
