import type { Permission } from '../types.js';

export { flagsToAllow } from './denials.js';

const NO_DETOURS = 'Nobody is there to approve anything else. If you need a command that is denied, say which.';

/** A paragraph for the prompt, so that the agent does not spend its call finding out. */
export function describePermission(permission: Permission, allowedCommands: string[]): string {
  const listed = [...new Set(allowedCommands)].map((command) => `\`${command}\``).join(', ');
  switch (permission) {
    case 'read':
      return `You may read files but change none.${listed && ` You may run these commands, exactly as written: ${listed}.`}`;
    case 'edit':
      return `You may read and edit the project's files${listed && `, and run these commands: ${listed}`}. ${NO_DETOURS}`;
    case 'develop':
      return (
        "You may edit the project's files, install its packages, and run language toolchains, the project's own " +
        `scripts and everyday shell tools${listed && `, as well as ${listed}`}. Apart from that, do not use sudo, ` +
        `push, publish, or delete anything outside the project. ${NO_DETOURS}`
      );
    case 'all':
      return 'You may edit any file and run any command without asking.';
  }
}
