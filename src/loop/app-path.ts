/** A path on the app's own host: a browser takes `//x` and `/\x` for another. */
export const APP_PATH = /^\/(?![/\\])\S{0,2000}$/;

export const MOST_APP_PATHS = 10;
