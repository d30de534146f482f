import pLimit from 'p-limit';
import { cached } from '../../cached.js';
import { EnvironmentError } from '../../errors.js';
import type { Config } from '../../project/config/schema.js';
import type { Redactor } from '../../redact/redactor.js';
import { readReference, type OpLimits } from './one-password.js';

export const isReference = (source: string): boolean => /^(op:\/\/|env:)/.test(source);

/** Every `op://…` and `env:NAME` that the config names. */
export function references(config: Config): string[] {
  const sources = [
    ...Object.values(config.roles).flatMap((role) => [role.username, role.password, role.otp]),
    config.basicAuth?.username,
    config.basicAuth?.password,
    config.mail?.basicAuth?.username,
    config.mail?.basicAuth?.password,
    ...Object.values(config.headers),
  ];
  return [...new Set(sources.filter((source) => source !== undefined).filter(isReference))];
}

/** Reads what the config names: `op://…`, `env:NAME` or plain text. */
export class Secrets {
  /** Failures stay too: an unanswered prompt is not put up again for every job. */
  private readonly known = new Map<string, Promise<string>>();
  /** One read at a time, so that a locked 1Password asks once. */
  private readonly inTurn = pLimit(1);

  constructor(
    private readonly redactor: Redactor,
    private readonly limits: OpLimits,
  ) {}

  /** Reads a value once a run. For names, which pages show and tickets quote. */
  plain(source: string): Promise<string> {
    return cached(this.known, source, () => this.current(source));
  }

  /** Reads a value once a run, and keeps it out of all output from then on. */
  async secret(source: string): Promise<string> {
    const value = await this.plain(source);
    this.redactor.add(value);
    return value;
  }

  /** Reads a value that changes, such as a one-time code. */
  async current(source: string): Promise<string> {
    if (source.startsWith('op://')) return this.inTurn(() => readReference(source, this.limits));
    if (!source.startsWith('env:')) return source;
    const name = source.slice('env:'.length);
    const value = process.env[name];
    if (value) return value;
    throw new EnvironmentError(
      `The variable ${name}, which the config names, is ${value === undefined ? 'not set' : 'empty'}.`,
      `Set it in your shell (export ${name}=…), or as a secret of your CI job.`,
    );
  }
}
