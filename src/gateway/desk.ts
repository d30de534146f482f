import type { Guarded } from '../browser/guarded.js';
import type { Recorder } from '../proof/recorder.js';
import type { Stage } from '../proof/stage.js';
import type { Redactor } from '../redact/redactor.js';
import type { Evidence } from './evidence.js';
import type { PageView } from './page-view.js';
import type { PlaywrightMcp } from './playwright-mcp.js';

/** What one job is asked, and what it may do. */
export interface Assignment {
  /** None: a browser for a coding job, without checks or a verdict. */
  criteria: string[];
  variables: Record<string, string>;
  /** The files that may be uploaded, from `root`. */
  uploads: string[];
  root: string;
  allowEvaluate: boolean;
  /** Given only to a ticket that tests login. Without it, no password field takes input. */
  credential?: (which: 'username' | 'password' | 'otp') => Promise<string>;
  beforeNavigation?: (url: URL) => void;
  maxToolCalls: number;
  timeouts: { actionMs: number; navigationMs: number; checkMs: number };
}

/** Everything that a tool works with. */
export interface Desk {
  assignment: Assignment;
  guarded: Guarded;
  redactor: Redactor;
  stage: Stage;
  recorder: Recorder;
  playwright: PlaywrightMcp;
  view: PageView;
  evidence: Evidence;
}
