// What Linear charges for a query: a tenth of a point for a value and one for an object, times the size of its page.
import { Kind, valueFromASTUntyped, type DocumentNode, type FieldNode, type SelectionSetNode } from 'graphql';

export const DEFAULT_PAGE = 50;

type Variables = Record<string, unknown>;

function fieldsIn({ selections }: SelectionSetNode): FieldNode[] {
  if (selections.every((each) => each.kind === Kind.FIELD)) return [...selections];
  throw new Error('The cost of a fragment is not known.');
}

function costOf(field: FieldNode, variables: Variables): number {
  if (!field.selectionSet) return 0.1;
  const first = field.arguments?.find(({ name }) => name.value === 'first');
  const size = Number((first && valueFromASTUntyped(first.value, variables)) ?? DEFAULT_PAGE);
  const costs = fieldsIn(field.selectionSet).map(
    (child) => costOf(child, variables) * (['nodes', 'edges'].includes(child.name.value) ? size : 1),
  );
  return costs.reduce((sum, cost) => sum + cost, 1);
}

export function complexityOf({ definitions }: DocumentNode, variables: Variables): number {
  const roots = definitions.flatMap((each) =>
    each.kind === Kind.OPERATION_DEFINITION ? fieldsIn(each.selectionSet) : [],
  );
  return Math.ceil(roots.reduce((sum, field) => sum + costOf(field, variables), 0));
}
