// The log keeps columns' comments among the properties, which every release carries over, so they need no new format version.
import type { TableDefinition } from '../table.js';

const PREFIX = 'unshuffle.comment.';

export function withCommentsAsProperties({ schema, layout, properties }: TableDefinition): TableDefinition {
  const comments = schema.flatMap(({ name, comment }) =>
    comment === undefined ? [] : [[PREFIX + name.toLowerCase(), comment]],
  );
  return {
    schema: schema.map(({ comment: _, ...field }) => field),
    layout,
    properties: { ...properties, ...Object.fromEntries(comments) },
  };
}

export function withComments({ schema, layout, properties }: TableDefinition): TableDefinition {
  return {
    schema: schema.map((field) => {
      const comment = properties[PREFIX + field.name.toLowerCase()];
      return comment === undefined ? field : { ...field, comment };
    }),
    layout,
    properties: Object.fromEntries(Object.entries(properties).filter(([key]) => !key.startsWith(PREFIX))),
  };
}
