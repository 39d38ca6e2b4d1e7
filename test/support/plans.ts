/** An operator and all those beneath it, parents first. */
export const withDescendants = (operator) => [operator, ...operator.children.flatMap(withDescendants)];

export const operatorsOf = ({ plan }) => withDescendants(plan);
