import type { Guarded } from '../../browser/guarded.js';
import type { AgentPageSession } from '../../proof/session/agent-page-session.js';
import type { Variables } from '../../proof/text/variables.js';
import type { ActorResult } from '../../verdict/evidence.js';
import type { AttemptBrowsers } from './browsers.js';

/** A signed-in, guarded browser between a ticket's setup and teardown. */
export interface AttemptContext {
  task: string;
  guarded: Guarded;
  session: AgentPageSession;
  /** It holds that one, and a replay may add copies. */
  browsers: AttemptBrowsers;
  variables: Variables;
  /** Aborts when the run stops or the browser is lost. */
  signal: AbortSignal;
}

/** Whoever drives the browser in an attempt: Codex, an MCP client or a recording. */
export type Actor = (context: AttemptContext) => Promise<ActorResult>;
