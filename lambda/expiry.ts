import { deployedExpiry } from '../engine/expiry/deployed-expiry';
import { useEmptyScratch } from '../engine/landing/s3-dock';

export const createHandler: typeof deployedExpiry = (settings, userModule) => {
  useEmptyScratch();
  return deployedExpiry(settings, userModule);
};
