import { changeList, erasedPeople } from '../../../engine/erased/list';
import { named } from '../../../engine/privacy/job';
import { Mentions } from '../../../engine/privacy/mentions';
import { FolderStore } from '../../../runtime/folder-store';
import { tempFolder } from '../../support/files';

const DATASET = { columns: [{ name: 'who', identifies: 'customer' }] };

async function listed(ids, store = new FolderStore(tempFolder())) {
  await changeList(store, 'customer', 'add', ids);
  return erasedPeople(store, DATASET)();
}

const mentioning = (people, texts, isIdKey = undefined) =>
  texts.filter((text) => people.isMentioned('customer', text, isIdKey));

describe.each([
  ['a request', async (ids) => named('customer', ids)],
  ['the list', listed],
])('%s', (_name, peopleOf) => {
  test.each([1, 40])('of %d ids finds one where it stands alone, and not within a longer one', async (amount) => {
    const filler = Array.from({ length: amount - 1 }, (_, n) => `u-${n + 100}`);
    for (const id of ['q', 'u-1', 'ann@example.com', 'auth0|77', '+49 30 1', '山田', 'José 2']) {
      const alone = [id, `"${id}"`, `a,${id};b`, `To ${id}.`, `“${id}”`];
      const within = [`${id}2`, `x${id}`, `${id}.au`, `jo.${id}`, `${id}-2`, id.slice(0, -1), ''];
      expect(mentioning(await peopleOf([id, ...filler]), [...alone, ...within])).toEqual(alone);
    }
  });

  test('finds an id as JSON and CSV escape it, and not within a name that goes on with an accent', async () => {
    const people = await peopleOf(['José', 'O"Neil', 'a/b', 'Zo']);
    const found = [
      String.raw`"Jos\u00e9"`,
      String.raw`"Jos\u00E9"`,
      '"O""Neil"',
      String.raw`"O\"Neil"`,
      String.raw`a\/b`,
      '客Zoの',
    ];
    expect(mentioning(people, [...found, 'Zoë', String.raw`Zo\u00eb`, 'éZo'])).toEqual(found);
    expect([people.has('customer', 'O""Neil'), people.isMentioned('driver', 'Zo')]).toEqual([false, false]);
  });

  test('finds an id whichever of its characters are escaped, and not within a longer one that is', async () => {
    const people = await peopleOf(['a+b@c.de', String.raw`X\new&co`, '43']);
    const found = String.raw`a\u002Bb\u0040c.de a\\u002bb@c.de a&#43;b&#x40;c.de x\na+b@c.de X\new&amp;co X\\new&co`;
    const others = String.raw`a+b@c.de\u002Eau x&#46;a+b@c.de a+b@c.de&#x65; a\u002Cb@c.de &#43; &#99999999; \u00`;
    expect(mentioning(people, `${found} ${others}`.split(' '))).toEqual(found.split(' '));
  });

  test('can be held to a key for a number, and for no other id', async () => {
    const named = ['"who":7,', '<who>7<', '"who":{"N":"7"', String.raw`\"who\":7`, '"n":"ann"'];
    const texts = [...named, 'a,7,b', '"n":7', '"n":{"N":"7"', '09:7:00'];
    const people = await peopleOf(['7', 'ann']);
    expect(mentioning(people, [...texts, '72'])).toEqual(texts);
    expect(mentioning(people, texts, (key) => key === 'who')).toEqual(named);
  });
});

test('an id that is lifted is mentioned no more', async () => {
  const store = new FolderStore(tempFolder());
  expect(await changeList(store, 'customer', 'add', ['a/b', 'bob'])).toBe(2);
  expect(await changeList(store, 'customer', 'delete', ['a/b'])).toBe(1);
  expect(mentioning(await listed([], store), ['a/b', String.raw`a\/b`, 'bob'])).toEqual(['bob']);
});

test('the list searches the first megabyte of a text, and takes no id that is cut there for a shorter one', async () => {
  const people = await listed(['ann-1']);
  const at = (place, id) => people.isMentioned('customer', `${'x'.repeat(place - 1)} ${id}`);
  expect([at(2 ** 20 - 1, 'ann-1'), at(2 ** 20 - 5, 'ann-12'), at(2 ** 20, 'ann-1')]).toEqual([true, false, false]);
});

test('a request finds every id of a long text', () => {
  const ids = Array.from({ length: 50 }, (_, n) => `user-${7 * n}`);
  const words = Array.from({ length: 20_000 }, (_, n) => `user-${n % 401}`);
  const text = words.join(' ');
  const found = new Mentions(ids).spans(Buffer.from(text)).map((span) => text.slice(...span));
  expect(found).toEqual(words.filter((word) => ids.includes(word)));
});

test('a request finds the spans that a search at every place finds', () => {
  let seed = 15;
  const below = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
  const textOf = (length) => Array.from({ length }, () => 'ab1-  '[below(6)]).join('');
  for (let round = 0; round < 300; round++) {
    const ids = Array.from({ length: 1 + below(12) }, () => textOf(1 + (round % 25) + below(4)));
    const text = Array.from({ length: 8 }, () => textOf(below(3)) + ids[below(ids.length)]).join('');
    const expected = [...text].flatMap((_, from) =>
      [...new Set(ids)]
        .filter(
          (id) => text.startsWith(id, from) && !/\w/.test((text[from - 1] ?? '') + (text[from + id.length] ?? '')),
        )
        .map(({ length }) => [from, from + length])
        .sort(([, a], [, b]) => a - b),
    );
    expect(new Mentions(ids).spans(Buffer.from(text))).toEqual(expected);
  }
});

test('a list of the first format keeps its people out, and can be changed', async () => {
  const store = new FolderStore(tempFolder());
  // It has ann-1, bob and cy.
  const stored = {
    customer:
      'AYjaSUzr7AYwKsHDeVGGi1/Qq9hXcLPifnxDPS/fwilYGfnuYJgzQkP/il/rl70CzWSloursuCr+xfoyTkj5Xka1UyFO3rcHSK0BtkfLTVobfspZffIFXKU=',
    'secret.key': 'oCN3aqQ4ABpYjNmf5DTZQRJVY9GSqtzOIE/qES1caL4=',
  };
  for (const [name, bytes] of Object.entries(stored))
    await store.put(`state/lakewright-erasure/lists/${name}`, Buffer.from(bytes, 'base64'));
  const names = ['ann-1', 'bob', 'cy', 'di'];
  const having = (people) => names.filter((id) => people.has('customer', id));
  expect(having(await listed([], store))).toEqual(['ann-1', 'bob', 'cy']);
  expect(await changeList(store, 'customer', 'delete', ['bob', 'di'])).toBe(1);
  const people = await listed(['ann-1'], store);
  expect([having(people), mentioning(people, ['ann-1', 'bob'])]).toEqual([['ann-1', 'cy'], ['ann-1']]);
});
