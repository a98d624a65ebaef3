import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';

/** Starts a program installed under tests/. The promise has its `child`, and rejects if it fails. */
export function run(program, args, env = {}) {
  const options = { env: { ...process.env, ...env }, maxBuffer: 1 << 24, timeout: 100_000 };
  return promisify(execFile)(join(import.meta.dirname, '..', program), args, options);
}
