import { LakewrightError } from '../../model/core/errors';
import { REQUESTS } from '../../model/privacy/names';
import type { ObjectStore } from '../../runtime/object-store';
import { ListKey } from '../erased/list-key';
import type { ErasureRequest } from './erasure';
import { destroyUnder } from './leftovers';

/** The ids go to the functions encrypted in S3, because an execution's input stays in its history and its logs. */
export async function storeRequest(store: ObjectStore, request: ErasureRequest): Promise<void> {
  const key = await ListKey.readOrCreate(store);
  await store.put(REQUESTS + request.id, key.seal(Buffer.from(JSON.stringify(request))));
}

export async function readRequest(store: ObjectStore, id: string): Promise<ErasureRequest> {
  const [stored, location] = [await store.get(REQUESTS + id), store.location(REQUESTS + id)];
  if (!stored) throw new LakewrightError(`${location} does not exist. Start an erasure with "lakewright erase".`);
  return JSON.parse((await ListKey.read(store)).unseal(stored.body, location).toString()) as ErasureRequest;
}

/** Deletes one request for good, with those that stopped executions have left to expire. */
export function forgetRequest(store: ObjectStore, id: string): Promise<void> {
  return destroyUnder(store, REQUESTS, ({ key, isCurrent }) => key === REQUESTS + id || !isCurrent);
}
