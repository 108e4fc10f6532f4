// A file of its own, because in the bundle a dynamic import of a CommonJS package has no named exports.
export { loadClientConnectConfig } from '@temporalio/envconfig';
