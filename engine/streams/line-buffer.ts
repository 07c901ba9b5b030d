const NEWLINE = 0x0a;
/** Encoding has a fixed cost for each call, so lines are encoded together once they have this many characters. */
const CHARACTERS_AT_ONCE = 2048;

/** Lines that wait outside the JavaScript heap, where they cost the garbage collector nothing. */
export class LineBuffer {
  private room = Buffer.allocUnsafe(0);
  private filled = 0;
  private waiting: string[] = [];
  /** In characters for the last few lines, and otherwise in bytes. */
  size = 0;

  /** @param lengths is given the number of bytes in each line. It is complete once `take` has been called. */
  constructor(private readonly lengths?: number[]) {}

  add(line: Buffer | string): void {
    this.size += line.length + 1;
    if (typeof line === 'string') {
      this.waiting.push(line);
      if (this.size - this.filled >= CHARACTERS_AT_ONCE) this.encode();
      return;
    }
    this.encode();
    this.reserve(line.length);
    this.endLine(line.copy(this.room, this.filled));
    this.lengths?.push(line.length);
  }

  /** Empties the buffer. The bytes, with a line break after each line, are valid until the next `add`. */
  take(): Buffer {
    this.encode();
    const bytes = this.room.subarray(0, this.filled);
    this.size = this.filled = 0;
    return bytes;
  }

  private encode(): void {
    const { waiting, lengths } = this;
    if (waiting.length === 0) return;
    const text = waiting.join('\n');
    // A character takes at most three bytes.
    this.reserve(text.length * 3);
    const bytes = this.room.write(text, this.filled);
    if (lengths)
      for (const line of waiting) lengths.push(bytes === text.length ? line.length : Buffer.byteLength(line));
    this.size += bytes - text.length;
    this.endLine(bytes);
    this.waiting = [];
  }

  private reserve(bytes: number): void {
    if (this.filled + bytes < this.room.length) return;
    const larger = Buffer.allocUnsafe(2 * this.filled + bytes + 1);
    this.room.copy(larger, 0, 0, this.filled);
    this.room = larger;
  }

  private endLine(bytes: number): void {
    this.room[this.filled + bytes] = NEWLINE;
    this.filled += bytes + 1;
  }
}
