// The addresses of the page's screens, which notifications link to.

const linkOf = (...parts: string[]): string => `#/${parts.map(encodeURIComponent).join('/')}`;

export const pageLinks = {
  inbox: (): string => linkOf(),
  projects: (): string => linkOf('projects'),
  requests: (): string => linkOf('requests'),
  usage: (days = 30): string => linkOf('usage', String(days)),
  devices: (): string => linkOf('devices'),
  runs: (loop: string): string => linkOf('projects', loop),
  run: (loop: string, run: string): string => linkOf('projects', loop, 'runs', run),
  transcript: (loop: string, run: string, phase: string, seq: number): string =>
    linkOf('projects', loop, 'runs', run, phase, String(seq)),
  task: (loop: string, id: string): string => linkOf('projects', loop, 'tasks', id),
  branch: (loop: string, branch: string): string => linkOf('projects', loop, 'branches', branch),
  waiting: (loop: string): string => linkOf('projects', loop, 'waiting'),
};
