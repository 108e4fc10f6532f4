/** Some services write times in the zone of their server or their user. */
export const inUtc = (stamp: string): string => new Date(stamp).toISOString();
