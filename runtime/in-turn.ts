export type InTurn = <T>(work: () => Promise<T>) => Promise<T>;

/** Gives a function that runs each piece of work after the one before it has ended, also if that failed. */
export function takingTurns(): InTurn {
  let turn: Promise<unknown> = Promise.resolve();
  return (work) => {
    const result = turn.then(work);
    turn = result.catch(() => undefined);
    return result;
  };
}
