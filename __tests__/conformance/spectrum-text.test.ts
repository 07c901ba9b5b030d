import { redshiftDialect } from '../../sql/redshift/dialect';
import { buildSelect } from '../../sql/redshift/view-sql';
import { Redshift } from '../engine/warehouse/redshift';

test('the view of an Iceberg table fails on a text that Redshift may have cut, and on nothing else', async () => {
  const columns = [
    { name: 'id', type: { kind: 'int' } },
    { name: 'note', type: { kind: 'string' } },
  ];
  const dialect = redshiftDialect({ bucket: 'lake', roleArn: 'role' });
  const select = buildSelect(dialect, { source: 'orders', columns }, { id: 'aa', columns });
  const redshift = await Redshift.start();
  try {
    await redshift.run([
      'CREATE SCHEMA lake',
      `CREATE TABLE lake.orders__aa (id, note) AS
        VALUES (1, repeat('é', 8190)), (2, NULL), (3, ' a '), (4, repeat('x', 16381)), (5, repeat('é', 8192))`,
      `CREATE VIEW orders AS ${select}`,
    ]);
    const notes = (filter) => redshift.rows(`SELECT note FROM orders WHERE id ${filter} ORDER BY id`);
    expect(await notes('< 4')).toEqual(['é'.repeat(8190), '', ' a ']);
    for (const cut of ['= 4', '= 5']) await expect(notes(cut)).rejects.toThrow('may be cut');
    expect(await redshift.rows('SELECT count(id) FROM orders')).toEqual(['5']);
  } finally {
    await redshift.stop();
  }
});
