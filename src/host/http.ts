import type { RequestInit, Response } from 'undici';

const variable = (env: NodeJS.ProcessEnv, name: string): string => env[name] || env[name.toUpperCase()] || '';

/** NO_PROXY lists hosts, each with its subdomains and perhaps one port, or `*`. */
function isExempt({ hostname, port, protocol }: URL, env: NodeJS.ProcessEnv): boolean {
  const names = [`.${hostname}`, `.${hostname}:${port || (protocol === 'https:' ? 443 : 80)}`];
  const entries =
    variable(env, 'no_proxy')
      .toLowerCase()
      .match(/[^\s,]+/g) ?? [];
  return entries.some((entry) => entry === '*' || names.some((name) => name.endsWith(entry.replace(/^\*?\.?/, '.'))));
}

function proxyFor(url: URL, env: NodeJS.ProcessEnv): string | null {
  const proxy = (url.protocol === 'https:' && variable(env, 'https_proxy')) || variable(env, 'http_proxy');
  if (!proxy || isExempt(url, env)) return null;
  return proxy.includes('://') ? proxy : `http://${proxy}`;
}

/**
 * `fetch` that honours HTTP_PROXY, HTTPS_PROXY and NO_PROXY in `env`, in either case. Node's own ignores them, and
 * undici's EnvHttpProxyAgent prints a warning.
 */
export async function fetchThroughProxy(url: string, init: RequestInit, env: NodeJS.ProcessEnv): Promise<Response> {
  // The library is slow to load, and most runs send nothing.
  const { fetch, ProxyAgent } = (await import('undici')).default;
  const uri = proxyFor(new URL(url), env);
  // Many proxies refuse a tunnel to any port but 443, so plain HTTP is passed on as a request.
  return fetch(url, uri ? { ...init, dispatcher: new ProxyAgent({ uri, proxyTunnel: false }) } : init);
}
