import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';

export const binary = process.env.CF_BINARY ?? join(import.meta.dirname, '../../target/debug/counterfoil');

/** Runs the command line and returns what it prints. Rejects if it fails. */
export async function counterfoil(args, env = {}) {
  return (await promisify(execFile)(binary, args, { env: { ...process.env, ...env } })).stdout;
}

/** Starts `dev --split`. The result is its dev.json, with `dir` and `stop`. */
export async function startStack(env = {}) {
  const dir = await mkdtemp(join(tmpdir(), 'counterfoil-'));
  const dev = spawn(binary, ['dev', '--split', '--port', '0', '--data-dir', dir], {
    env: { ...process.env, ...env },
    stdio: ['ignore', 'ignore', 'inherit'],
  });
  const exited = once(dev, 'exit');
  process.once('exit', () => dev.kill());
  const manifest = join(dir, 'dev.json');
  while (!existsSync(manifest)) {
    if (dev.exitCode !== null) throw new Error(`counterfoil dev exited with ${dev.exitCode}`);
    await sleep(100);
  }
  async function stop() {
    dev.kill();
    await exited;
    await rm(dir, { recursive: true });
  }
  return { ...JSON.parse(await readFile(manifest, 'utf8')), dir, stop };
}
