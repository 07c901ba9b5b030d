import type { FileSettings } from '../model/files/file-settings';
import { noteUpload, type UploadEvent } from '../engine/landing/due-uploads';
import { deployedBuckets, deployedSurroundings, useEmptyScratch } from '../engine/landing/s3-dock';
import { FileSteps, runStep } from '../engine/landing/steps';

export function createHandler(
  settings: FileSettings,
): (event: { step: string; run: unknown } | UploadEvent) => Promise<unknown> {
  useEmptyScratch();
  const set = { ...settings, ...deployedBuckets() };
  const steps = new FileSteps(set, deployedSurroundings(settings.dataset));
  return async (event) => ('step' in event ? runStep(steps, event) : noteUpload(set, event));
}
