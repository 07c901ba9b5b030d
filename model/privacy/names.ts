import { STAGING_ROOT } from '../core/layout';
import type { Names } from '../core/names';

// Users' data depends on these paths: never change one without a migration. No declared name has a hyphen.
const STATE = 'state/lakewright-erasure/';

/** Holds each subject's list of erased people, and the key of their hashes. */
export const LISTS = `${STATE}lists/`;
export const RECEIPTS = `${STATE}receipts/`;
/** Holds the encrypted ids of each erasure that is running in AWS. */
export const REQUESTS = `${STAGING_ROOT}lakewright-erasure/`;

/** A function that has read a list goes on using it for this long. */
export const LIST_LIFE_SECONDS = 60;

/** The state machine, its function, and the policy for the people who may start it. */
export function erasureNames(names: Names): Record<'machine' | 'machineArn' | 'function' | 'policy', string> {
  const machine = names.shared('erasure');
  return {
    machine,
    machineArn: names.arn('states', `stateMachine:${machine}`),
    function: names.shared('erasure-steps'),
    policy: names.shared('erasers'),
  };
}

/** The function that erases from one dataset. */
export const eraseFunctionName = (names: Names, dataset: { readonly name: string }): string =>
  names.of(dataset, 'erase');
