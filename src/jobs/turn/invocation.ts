import { existsSync } from 'node:fs';
import path from 'node:path';
import { BROWSER_TOKEN_VARIABLE, type Settings } from '../../codex/arguments.js';
import { checkCodex, findCodex } from '../../codex/binary.js';
import { withoutSecrets } from '../../codex/environment.js';
import { featuresTurnedOn } from '../../codex/features.js';
import { listMcpServers } from '../../codex/mcp-servers.js';
import { hasInstructions, homeWithout } from '../../codex/mirror-home.js';
import { readUserConfig, variablesCodexNeeds } from '../../codex/user-config.js';
import { EnvironmentError } from '../../errors.js';
import { GIT_LOCATION_VARIABLES } from '../git/git.js';
import type { Job } from '../job.js';
import { sandboxPaths } from './sandbox-paths.js';
import { emptyDir, instructionsFile, storeDir } from '../store/store.js';

/** An MCP server on HTTP, which the job sees as `browser`. */
export interface BrowserAccess {
  url: string;
  token: string;
}

export interface Invocation {
  binary: string;
  settings: Settings;
  env: NodeJS.ProcessEnv;
}

/** Works out how to start Codex for a job. */
export async function invocationOf(
  job: Job,
  { browser, withhold = [] }: { browser?: BrowserAccess; withhold?: string[] },
): Promise<Invocation> {
  const { profile, model, effort, config: overrides, codexHome, sandbox, allowNetwork } = job.settings;
  const coding = profile === 'coding';
  const binary = findCodex(job.settings.codex);
  await checkCodex(binary);

  const cwd = coding ? job.cwd : emptyDir();
  if (!existsSync(cwd))
    throw new EnvironmentError(`The job's folder ${cwd} is gone.`, 'Restore it, or start a new job.');

  const config = readUserConfig(codexHome);
  const needed = variablesCodexNeeds(config, overrides);
  const unwanted = { instructions: !coding, browser: browser !== undefined };
  const homes = path.join(storeDir(), 'codex-homes');
  const home = homeWithout(unwanted, codexHome, config, homes);
  const env = {
    ...withoutSecrets(process.env, [...withhold, ...GIT_LOCATION_VARIABLES], needed),
    ...home,
    QA_JOB_ID: job.shortId,
  };
  const settings: Settings = {
    cwd,
    model,
    effort,
    overrides,
    access: coding
      ? { profile, sandbox, network: allowNetwork, paths: await sandboxPaths(job) }
      : {
          profile,
          instructionsFile: instructionsFile(job.shortId),
          seesUserInstructions: hasInstructions(home.CODEX_HOME),
        },
    browserUrl: browser?.url,
    userServers: await listMcpServers(binary, cwd, env, browser?.url),
    userFeatures: coding ? [] : await featuresTurnedOn(binary, config, env, path.join(homes, 'blank')),
    hiddenFromShell: [...(config.shell_environment_policy?.exclude ?? []), ...needed, BROWSER_TOKEN_VARIABLE],
  };
  return { binary, settings, env: browser ? { ...env, ...browserVariables(browser) } : env };
}

/** A proxy in the environment must not be sent the browser's traffic, or its token. */
function browserVariables({ url, token }: BrowserAccess): NodeJS.ProcessEnv {
  const direct = [process.env.NO_PROXY ?? process.env.no_proxy, new URL(url).hostname].filter(Boolean).join(',');
  return { [BROWSER_TOKEN_VARIABLE]: token, NO_PROXY: direct, no_proxy: direct };
}
