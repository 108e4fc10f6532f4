export function init(): void {
  throw new Error('Not built yet.');
}
