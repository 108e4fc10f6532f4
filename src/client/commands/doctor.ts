export function doctor(): void {
  throw new Error('Not built yet.');
}
