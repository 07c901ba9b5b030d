import { coordinate, type Run } from '../engine/privacy/coordinator';
import type { CoordinatorSettings } from '../model/privacy/plan';

export function createHandler(settings: CoordinatorSettings): (run: Run) => Promise<Run> {
  return (run) => coordinate(settings, run);
}
