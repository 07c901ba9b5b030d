import type { Declaration } from '../core/declaration';
import type { StreamVolume, UploadVolume } from '../core/volume';
import type { Platform } from '../platform/platform';
import type { PricedResource, Usage } from './usage';

/** Each dataset's volume by its name, with sizes filled in. A dataset without one is taken as idle. */
export interface Volumes {
  readonly streams: ReadonlyMap<string, StreamVolume & { readonly bytesPerRow: number; readonly pack?: boolean }>;
  readonly uploads: ReadonlyMap<string, Required<UploadVolume>>;
}

/** What the cost of one declaration is worked out from. */
export interface Facts {
  readonly platform: Platform;
  readonly volumes: Volumes;
  /** The first resource of a type whose name starts with these parts. */
  find(type: string, ...nameParts: string[]): PricedResource | undefined;
  all(type: string, ...nameParts: string[]): PricedResource[];
  /** How long the platform has run, on average, during the month that is priced. */
  readonly monthsInUse: number;
  /** How many months of its rows a table holds, on average, during the month that is priced. */
  monthsStored(table: Declaration): number;
  /** The same for what S3 bills of a dataset's rows and of its sources, which includes what expired lately. */
  monthsBilled(dataset: Declaration): { readonly rows: number; readonly sources: number };
  /** The bytes that a query of all of this table reads, for each month of rows. */
  bytesPerMonth(table: Declaration): number;
}

/** A change that a user could make, with what it would take off the bill and add to it. */
export interface Alternative {
  readonly advice: string;
  readonly removes: readonly Usage[];
  readonly adds: readonly Usage[];
}

/** What one declaration adds to the bill, beside its idle resources. */
export interface Share {
  readonly usage: readonly Usage[];
  readonly alternatives?: readonly Alternative[];
  readonly notes?: readonly string[];
}

export const NOTHING: Share = { usage: [] };
