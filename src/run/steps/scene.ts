// Reading and changing what a phase remembers.
import type { PhaseRef, RunRef, Situation } from '../../loop/facts.js';
import { makeSerial, type Serial } from '../../loop/serial.js';
import { MODES } from '../modes/registry.js';
import type { Scene } from '../modes/types.js';
import { siteOf } from '../place/site.js';
import { Run } from '../run.js';
import { readMemory, writeMemory, type Gate } from '../store/memory.js';
import { isApproved } from '../store/orders.js';

const queues = new Map<string, Serial>();

/** Steps that change a checkout's memory or branch take turns, also when a retry overlaps the attempt before it. */
export function inTurn<T>({ loop }: Pick<RunRef, 'loop'>, work: () => Promise<T>): Promise<T> {
  const serial = queues.get(loop) ?? makeSerial();
  queues.set(loop, serial);
  return serial(work);
}

export function sceneOf(run: Run): Scene {
  return { run, site: siteOf(run), memory: readMemory(run.ref) };
}

/** What waits for a person's approval now. */
export function openGate(scene: Scene): Gate | null {
  const gate = MODES[scene.run.phase].gate?.(scene) ?? scene.memory.gate;
  return gate && !isApproved(scene.run.ref, gate) ? gate : null;
}

export function situationOf(scene: Scene): Situation {
  const { run } = scene;
  const gate = openGate(scene);
  const board = { ...MODES[run.phase].board(scene), approval: gate && run.safe(gate.text, 1000) };
  return { board, limits: run.limits(), totals: run.totals() };
}

/** Takes in a person's edits and approvals. The caller has the turn. */
export function refreshed(scene: Scene): Scene {
  const memory = MODES[scene.run.phase].refresh?.(scene) ?? scene.memory;
  return memory === scene.memory ? scene : { ...scene, memory: writeMemory(scene.run.ref, memory) };
}

/** The situation after an order. While an agent works in the checkout, the files there are its own, not a person's. */
export function refresh(ref: PhaseRef, readFiles: boolean): Promise<Situation> {
  return inTurn(ref, () => {
    const scene = sceneOf(Run.open(ref));
    return Promise.resolve(situationOf(readFiles ? refreshed(scene) : scene));
  });
}
