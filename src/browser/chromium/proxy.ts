import { unescape } from 'node:querystring';

export interface ProxyLogin {
  host: string;
  username: string;
  password: string;
}

/** Chromium takes its proxy from these variables, but leaves out the name and the password. */
export function proxyLogins(env: NodeJS.ProcessEnv = process.env): ProxyLogin[] {
  return Object.entries(env).flatMap(([name, value = '']) => {
    const url = /^(https?|all)_proxy$/i.test(name) && URL.parse(value.includes('://') ? value : `http://${value}`);
    if (!url || !url.username) return [];
    return { host: url.host, username: unescape(url.username), password: unescape(url.password) };
  });
}
