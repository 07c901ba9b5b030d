import { createCipheriv, createDecipheriv, createHmac, hkdfSync, randomBytes } from 'node:crypto';
import { LakewrightError } from '../../model/core/errors';
import { LISTS } from '../../model/privacy/names';
import { PreconditionFailed, type ObjectStore } from '../../runtime/object-store';

// No subject has a dot in its name.
const KEY = `${LISTS}secret.key`;
const FORMAT_VERSION = 1;
const FNV_PRIME = 0x01000193;
const CIPHER = 'aes-256-gcm';
const [NONCE_BYTES, PROOF_BYTES, HASH_BYTES, HINT_BYTES] = [12, 16, 16, 4];

/** A hint, and then a keyed hash. */
export const ENTRY_BYTES = HINT_BYTES + HASH_BYTES;

/** An environment's secret. It hashes ids, and encrypts what is stored about them. */
export class ListKey {
  private readonly hashing: Buffer;
  private readonly sealing: Buffer;
  private readonly seed: number;

  private constructor(secret: Buffer) {
    const derive = (use: string): Buffer => Buffer.from(hkdfSync('sha256', secret, '', use, 32));
    [this.hashing, this.sealing, this.seed] = [derive('hash'), derive('seal'), derive('hint').readUInt32BE()];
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

  /** FNV-1a, which rules out nearly every other id. For each row, any call into Node's own checksums costs too much. */
  hintOf(id: string): number {
    let hint = this.seed | 0;
    for (let at = 0; at < id.length; at++) hint = Math.imul(hint ^ id.charCodeAt(at), FNV_PRIME);
    return hint >>> 2;
  }

  entryOf(subject: string, id: string): Buffer {
    const entry = Buffer.alloc(ENTRY_BYTES);
    entry.writeUInt32BE(this.hintOf(id));
    createHmac('sha256', this.hashing).update(`${subject}\n${id}`).digest().copy(entry, HINT_BYTES);
    return entry;
  }

  seal(content: Buffer): Buffer {
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv(CIPHER, this.sealing, nonce);
    const sealed = [cipher.update(content), cipher.final()];
    return Buffer.concat([Buffer.of(FORMAT_VERSION), nonce, ...sealed, cipher.getAuthTag()]);
  }

  unseal(sealed: Buffer, location: string): Buffer {
    if (sealed[0] !== FORMAT_VERSION)
      throw new LakewrightError(`${location} was written by a newer Lakewright. Upgrade to read it.`);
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
