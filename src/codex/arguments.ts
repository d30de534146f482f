export type Sandbox = 'read-only' | 'workspace-write';

export const BROWSER_TOKEN_VARIABLE = 'QA_BROWSER_TOKEN';

export interface CodingAccess {
  profile: 'coding';
  sandbox: Sandbox;
  network: boolean;
  /** Exceptions to the sandbox, by absolute path. */
  paths: Record<string, 'read' | 'write' | 'deny'>;
}

export interface ToolsOnlyAccess {
  profile: 'tools-only';
  /** Replaces Codex's coding instructions. */
  instructionsFile: string;
  /** The user's global AGENTS.md could not be hidden. */
  seesUserInstructions?: boolean;
}

export interface Settings {
  cwd: string;
  model: string;
  effort: string;
  access: CodingAccess | ToolsOnlyAccess;
  browserUrl?: string;
  /** The user's MCP servers. They run outside the sandbox, so they are turned off. */
  userServers: string[];
  /** Features that the user's config turns on, and that a job without a shell must not get. */
  userFeatures: string[];
  /** Variables that Codex gets and its shell must not. */
  hiddenFromShell: string[];
  /** `key=value`, applied last. */
  overrides: string[];
}

type Toml = string | number | boolean | Toml[] | { [key: string]: Toml };

/** Plugins' MCP servers and connectors act outside the sandbox, and a snapshot of the shell writes its variables to disk. */
const NOT_FOR_ANY_JOB = ['plugins', 'apps', 'shell_snapshot'];
const NOT_FOR_TOOLS_ONLY = [
  ...['shell_tool', 'view_image', 'goals', 'image_generation', 'computer_use', 'browser_use', 'tool_suggest'],
  ...['sleep_tool', 'hooks', 'model_catalog_lookup', 'memories', 'multi_agent_v2'],
];

const NOT_FOR_THIS_JOB =
  'The AGENTS.md instructions below were written for coding work. None of them applies to this job.';

function toml(value: Toml): string {
  if (Array.isArray(value)) return `[${value.map(toml).join(',')}]`;
  if (typeof value !== 'object') return JSON.stringify(value);
  return `{${Object.entries(value)
    .map(([key, inner]) => `${JSON.stringify(key)}=${toml(inner)}`)
    .join(',')}}`;
}

/** The sandbox is a permission profile, as only that can deny a path. `-s` would silently replace it. */
function codingConfig({ sandbox, network, paths }: CodingAccess, hiddenFromShell: string[]): Record<string, Toml> {
  return {
    default_permissions: 'qa',
    'permissions.qa': {
      extends: sandbox === 'read-only' ? ':read-only' : ':workspace',
      filesystem: paths,
      network: { enabled: network },
    },
    'shell_environment_policy.ignore_default_excludes': false,
    'shell_environment_policy.exclude': hiddenFromShell,
  };
}

function toolsOnlyConfig({ instructionsFile, seesUserInstructions }: ToolsOnlyAccess): Record<string, Toml> {
  return {
    // The patch tool can only be hidden, so the sandbox has to refuse it.
    default_permissions: ':read-only',
    'features.code_mode.excluded_tool_namespaces': ['functions', 'clock'],
    'features.code_mode.enabled': false,
    'features.code_mode.direct_only_tool_namespaces': [],
    'tools.update_plan.enabled': false,
    web_search: 'disabled',
    'agents.enabled': false,
    'tools.experimental_request_user_input.enabled': false,
    'skills.include_instructions': false,
    'skills.bundled.enabled': false,
    project_doc_max_bytes: 0,
    // Spares Codex the search for a project around its empty folder.
    project_root_markers: [],
    include_permissions_instructions: false,
    include_environment_context: false,
    include_collaboration_mode_instructions: false,
    developer_instructions: seesUserInstructions ? NOT_FOR_THIS_JOB : '',
    model_instructions_file: instructionsFile,
    notify: [],
  };
}

function mcpServers({ userServers, browserUrl }: Settings): Toml {
  const servers: Record<string, Toml> = Object.fromEntries(userServers.map((name) => [name, { enabled: false }]));
  if (browserUrl)
    servers.browser = {
      url: browserUrl,
      bearer_token_env_var: BROWSER_TOKEN_VARIABLE,
      enabled: true,
      required: true,
      default_tools_approval_mode: 'approve',
      omit_tools_from: ['deferred'],
      startup_timeout_sec: 60,
      tool_timeout_sec: 600,
    };
  return servers;
}

function settingsArguments(settings: Settings, disable: string): string[] {
  const { access } = settings;
  const config: Record<string, Toml> = {
    model: settings.model,
    model_reasoning_effort: settings.effort,
    mcp_servers: mcpServers(settings),
    ...(access.profile === 'coding' ? codingConfig(access, settings.hiddenFromShell) : toolsOnlyConfig(access)),
  };
  const pairs = Object.entries(config).map(([key, value]) => `${key}=${toml(value)}`);
  // Disabling `code_mode` that way would wipe its table, which hides tools.
  const theirs = settings.userFeatures.filter((feature) => feature !== 'code_mode');
  const unwanted = access.profile === 'coding' ? [] : [...NOT_FOR_TOOLS_ONLY, ...theirs];
  const features = [...new Set([disable, ...NOT_FOR_ANY_JOB, ...unwanted])];
  // `--disable` beats `-c` wherever it stands.
  const overridden = (feature: string): boolean => settings.overrides.some((o) => o.startsWith(`features.${feature}=`));
  return [
    ...['-C', settings.cwd],
    ...features.filter((feature) => !overridden(feature)).flatMap((feature) => ['--disable', feature]),
    ...[...pairs, ...settings.overrides].flatMap((pair) => ['-c', pair]),
  ];
}

/** One turn, with the prompt on stdin. A resumed thread remembers no setting, so every turn passes them all. */
export function execArguments(settings: Settings, turn: { threadId?: string; schemaFile?: string }): string[] {
  return [
    ...['exec', '--json', '--skip-git-repo-check', '-c', 'approval_policy="never"'],
    ...settingsArguments(settings, 'unbounded_connection_retries'),
    ...(turn.schemaFile ? ['--output-schema', turn.schemaFile] : []),
    ...(turn.threadId ? ['resume', turn.threadId] : []),
    '-',
  ];
}

/** Opens a thread for a person, who can be asked for approvals. */
export function interactiveArguments(settings: Settings, threadId: string): string[] {
  return ['resume', ...settingsArguments(settings, 'daemon_auto_start'), threadId];
}
