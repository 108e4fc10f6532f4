import { lineViewer, type KeyRequest, type Viewer } from './viewer.js';

export function liveViewer(onKey: (request: KeyRequest) => void): Viewer {
  void onKey;
  return lineViewer();
}
