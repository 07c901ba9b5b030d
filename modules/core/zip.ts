import { deflateSync, Zip, type ZipInputFile } from 'fflate';
import { createHash } from 'node:crypto';
import { crc32 } from 'node:zlib';

/** A file that is compressed once, however many archives hold it. */
export interface Deflated {
  readonly size: number;
  readonly crc: number;
  readonly bytes: Uint8Array<ArrayBuffer>;
}

/** Node's own zlib gives different bytes on different processors. */
export function deflate(content: Uint8Array | string, bytes?: Uint8Array<ArrayBuffer>): Deflated {
  const plain = Buffer.from(content);
  return { size: plain.length, crc: crc32(plain), bytes: bytes ?? deflateSync(plain) };
}

/** For small files that no two archives share, where compressing takes time and saves little. */
export function uncompressed(content: string): Deflated {
  return deflate(content, deflateSync(Buffer.from(content), { level: 0 }));
}

// Zip times are local, so a local date reads the same in every time zone.
const FIXED_TIME = new Date(2000, 0, 1);
const UNIX = 3;
const READABLE_FILE = (0o100644 << 16) >>> 0;

/** The same files always give the same bytes. */
export function zip(files: Readonly<Record<string, Deflated>>): Buffer {
  const chunks: Uint8Array[] = [];
  const archive = new Zip((error, chunk) => {
    if (error) throw error;
    chunks.push(chunk);
  });
  for (const [filename, { size, crc, bytes }] of Object.entries(files)) {
    const entry: ZipInputFile = {
      filename,
      size,
      crc,
      compression: 8,
      mtime: FIXED_TIME,
      os: UNIX,
      attrs: READABLE_FILE,
    };
    archive.add(entry);
    entry.ondata?.(null, bytes, true);
  }
  archive.end();
  return Buffer.concat(chunks);
}

/** In the form that Lambda reports, so that unchanged code shows no difference. */
export function codeHash(archive: Uint8Array): string {
  return createHash('sha256').update(archive).digest('base64');
}
