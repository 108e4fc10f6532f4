// File names are bytes. One that is not UTF-8 is held as text with a lone surrogate for each high byte.
import { isUtf8 } from 'node:buffer';

const ESCAPED_BYTE = /([\udc80-\udcff])/u;
const ESCAPE = 0xdc00;

export function decodeName(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  return String.fromCharCode(...[...bytes].map((byte) => (byte < 0x80 ? byte : ESCAPE + byte)));
}

/** The bytes that the system knows a path by. */
export function encodeName(text: string): Buffer {
  const parts = text.split(ESCAPED_BYTE);
  return Buffer.concat(parts.map((part, at) => (at % 2 ? Buffer.of(part.charCodeAt(0) - ESCAPE) : Buffer.from(part))));
}
