export function install(): void {
  throw new Error('Not built yet.');
}
