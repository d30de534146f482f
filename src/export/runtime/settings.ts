/** What exported specs know of the project. It holds no secret, and the base URL is the Playwright config's. */
export interface Settings {
  /** The project's root, from the folder of the specs. */
  root: string;
  /** Further origins of the app. */
  origins: string[];
  insecureHosts: string[];
  basicAuth?: { username: Source; password: Source };
  headers: Record<string, Source>;
  roles: Record<string, { state: string; signedIn: { url: string; text?: string; selector?: string } }>;
  /** `addresses` are the roles'. */
  mail?: { url: string; domain: string; addresses: Record<string, Source>; basicAuth?: Settings['basicAuth'] };
  /** In seconds. */
  timeouts: { check: number; action: number; navigation: number; hook: number };
}

export type Source = string | { env: string };

export interface TicketSettings {
  id: string;
  role?: string;
  /** Its users, where there are several or one is signed out. */
  roles?: string[];
  /** False where the ticket's device or language may hide what shows that the role is signed in. */
  confirmsLogin?: boolean;
  setup?: string;
  teardown?: string;
  /** By a criterion's number: why it does not fail the test. */
  quarantine?: Record<string, string>;
}

export function valueOf(source: Source): string {
  if (typeof source === 'string') return source;
  const value = process.env[source.env];
  if (!value)
    throw new Error(`Set the environment variable ${source.env}, which holds a secret that the app asks for.`);
  return value;
}
