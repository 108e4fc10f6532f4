/** Each may do all that those before it may. Only the owner can name a command or raise a budget. */
const ROLES = ['view', 'decide', 'owner'] as const;
export type Role = (typeof ROLES)[number];

export interface Person {
  name: string;
  role: Role;
}

/** Whoever has a home's files, or its own key. */
export const OWNER: Person = { name: 'owner', role: 'owner' };

export const allows = (role: Role, needed: Role): boolean => ROLES.indexOf(role) >= ROLES.indexOf(needed);

export const lesserRole = (one: Role, other: Role): Role => (allows(one, other) ? other : one);
