import type { Run } from '../record/schema.js';

/** The commit, branch and build that a run tests, from the CI service's variables or else from git. */
export async function currentRevision(root: string, env = process.env): Promise<Run['revision']> {
  const { default: envCi } = await import('env-ci');
  const ci: Partial<Record<'commit' | 'branch' | 'prBranch' | 'build' | 'buildUrl', string>> & { isPr?: boolean } =
    envCi({ env: env as Record<string, string>, cwd: root });
  const { GITHUB_SERVER_URL: server, GITHUB_REPOSITORY: repository, GITHUB_RUN_ID: run } = env;
  const revision = {
    commit: env.QA_COMMIT || ci.commit,
    // For a pull request, env-ci gives the target as `branch`, and on GitHub the merge ref as `prBranch`.
    branch: env.QA_BRANCH || env.GITHUB_HEAD_REF || (ci.isPr ? ci.prBranch : ci.branch),
    baseBranch: env.GITHUB_BASE_REF || (ci.isPr ? ci.branch : undefined),
    build: env.QA_BUILD || ci.build,
    buildUrl: server && repository && run ? `${server}/${repository}/actions/runs/${run}` : ci.buildUrl,
  };
  return Object.values(revision).some(Boolean) ? revision : undefined;
}
