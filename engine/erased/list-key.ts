import { createCipheriv, createDecipheriv, createHmac, hkdfSync, randomBytes } from 'node:crypto';
import { LakewrightError } from '../../model/core/errors';
import { LISTS } from '../../model/privacy/names';
import { PreconditionFailed, type ObjectStore } from '../../runtime/object-store';

// No subject has a dot in its name.
const KEY = `${LISTS}secret.key`;
const FORMAT_VERSION = 2;
const FNV_PRIME = 0x01000193;
const CIPHER = 'aes-256-gcm';
const [NONCE_BYTES, PROOF_BYTES, HASH_BYTES, HINT_BYTES, LENGTH_BYTES] = [12, 16, 16, 4, 2];

/** An id's hint, its length, and then its keyed hash. */
export const ENTRY_BYTES = HINT_BYTES + LENGTH_BYTES + HASH_BYTES;

export const lengthAt = (entries: Buffer, entry: number): number => entries.readUInt16BE(entry + HINT_BYTES);

/** The first format had no lengths. Its entries get the length 0, so they find rows and no mentions. */
export function entriesIn(content: Buffer, sealed: Buffer): Buffer {
  if (sealed[0] === FORMAT_VERSION) return content;
  const size = HINT_BYTES + HASH_BYTES;
  const entries = Buffer.alloc((content.length / size) * ENTRY_BYTES);
  for (let from = 0, to = 0; from < content.length; from += size, to += ENTRY_BYTES) {
    content.copy(entries, to, from, from + HINT_BYTES);
    content.copy(entries, to + HINT_BYTES + LENGTH_BYTES, from + HINT_BYTES, from + size);
  }
  return entries;
}

/** An entry as a list of the first format gives it. */
export const withoutLength = (entry: Buffer): Buffer =>
  Buffer.from(entry).fill(0, HINT_BYTES, HINT_BYTES + LENGTH_BYTES);

/** Goes on with FNV-1a. For each row, any call into Node's own checksums costs too much. */
export function hintOn(hint: number, text: string, from: number, to: number): number {
  for (let at = from; at < to; at++) hint = Math.imul(hint ^ text.charCodeAt(at), FNV_PRIME);
  return hint;
}

/** An environment's secret. It hashes ids, and encrypts what is stored about them. */
export class ListKey {
  private readonly hashing: Buffer;
  private readonly sealing: Buffer;
  /** The hint of no text. */
  readonly seed: number;

  private constructor(secret: Buffer) {
    const derive = (use: string): Buffer => Buffer.from(hkdfSync('sha256', secret, '', use, 32));
    [this.hashing, this.sealing, this.seed] = [derive('hash'), derive('seal'), derive('hint').readInt32BE()];
  }

  static async read(store: ObjectStore): Promise<ListKey> {
    const stored = await store.get(KEY);
    if (stored) return new ListKey(stored.body);
    throw new LakewrightError(
      `${store.location(KEY)} is missing, so nothing tells who has been erased. Restore its last version.`,
    );
  }

  static async readOrCreate(store: ObjectStore): Promise<ListKey> {
    // A new key could not read the lists that are there.
    for await (const _stored of store.list(LISTS)) return this.read(store);
    await store.put(KEY, randomBytes(32), { absent: true }).catch((error: unknown) => {
      if (!(error instanceof PreconditionFailed)) throw error;
    });
    return this.read(store);
  }

  /** It rules out nearly every other id. */
  hintOf(id: string): number {
    return hintOn(this.seed, id, 0, id.length);
  }

  entryOf(subject: string, id: string): Buffer {
    const entry = Buffer.alloc(ENTRY_BYTES);
    entry.writeUInt32BE(this.hintOf(id) >>> 2);
    entry.writeUInt16BE(id.length, HINT_BYTES);
    createHmac('sha256', this.hashing)
      .update(`${subject}\n${id}`)
      .digest()
      .copy(entry, HINT_BYTES + LENGTH_BYTES);
    return entry;
  }

  seal(content: Buffer): Buffer {
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv(CIPHER, this.sealing, nonce);
    const sealed = [cipher.update(content), cipher.final()];
    return Buffer.concat([Buffer.of(FORMAT_VERSION), nonce, ...sealed, cipher.getAuthTag()]);
  }

  unseal(sealed: Buffer, location: string): Buffer {
    if (sealed[0] !== FORMAT_VERSION && sealed[0] !== 1)
      throw new LakewrightError(`${location} has format version ${sealed[0]}, which this Lakewright cannot read.`);
    try {
      const cipher = createDecipheriv(CIPHER, this.sealing, sealed.subarray(1, 1 + NONCE_BYTES));
      cipher.setAuthTag(sealed.subarray(-PROOF_BYTES));
      return Buffer.concat([cipher.update(sealed.subarray(1 + NONCE_BYTES, -PROOF_BYTES)), cipher.final()]);
    } catch {
      throw new LakewrightError(
        `${location} is damaged, or its key has been replaced. Restore the last version of both.`,
      );
    }
  }
}
