/** Text and bytes, gathered outside the JavaScript heap, where they cost the garbage collector nothing. */
export class LineBuffer {
  size = 0;
  private room: Buffer;

  constructor(expectedBytes = 0) {
    this.room = Buffer.allocUnsafe(expectedBytes);
  }

  get bytes(): Buffer {
    return this.room.subarray(0, this.size);
  }

  /** Adds the content and a line break. Gives the number of the content's bytes. */
  add(content: Buffer | string): number {
    const isText = typeof content === 'string';
    // A character takes at most three bytes.
    const farthest = this.size + content.length * (isText ? 3 : 1) + 1;
    if (farthest > this.room.length) {
      const { bytes } = this;
      this.room = Buffer.allocUnsafe(farthest + bytes.length);
      this.room.set(bytes);
    }
    const length = isText ? this.room.write(content, this.size) : content.copy(this.room, this.size);
    this.room[this.size + length] = 0x0a;
    this.size += length + 1;
    return length;
  }
}
