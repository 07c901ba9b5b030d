import type { Column } from '../core/columns';

interface WithColumns {
  readonly columns?: readonly Pick<Column, 'identifies'>[];
}

/** The kinds of people whose ids a dataset holds. */
export const subjectsIn = ({ columns = [] }: WithColumns): string[] => [
  ...new Set(columns.flatMap(({ identifies }) => identifies ?? [])),
];

export const identifiesPeople = (dataset: WithColumns): boolean => subjectsIn(dataset).length > 0;

/** People to leave out or to find. */
export interface People {
  has(subject: string, id: string): boolean;
}
