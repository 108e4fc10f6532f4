// Reading a whole list from a GraphQL service.

export interface Page<T> {
  nodes: T[];
  pageInfo: { hasNextPage: boolean; endCursor: string | null };
}

export const PAGE_INFO = 'pageInfo { hasNextPage endCursor }';

/** Every node of a list. `first` is its first page, where another query brought that along. */
export async function allPages<T>(read: (after: string | null) => Promise<Page<T>>, first?: Page<T>): Promise<T[]> {
  let page = first ?? (await read(null));
  const nodes = [...page.nodes];
  while (page.pageInfo.hasNextPage) nodes.push(...(page = await read(page.pageInfo.endCursor)).nodes);
  return nodes;
}

/**
 * Reads an object that holds several lists, each paged by a cursor of its own. `whole` gives all of one list, and asks
 * again only for its later pages.
 */
export async function withLists<Node>(
  ask: (cursors: Record<string, string | null>) => Promise<Node>,
): Promise<{ node: Node; whole: <T>(cursor: string, pick: (node: Node) => Page<T>) => Promise<T[]> }> {
  const node = await ask({});
  return { node, whole: (cursor, pick) => allPages(async (after) => pick(await ask({ [cursor]: after })), pick(node)) };
}
