// What the host knows of a kit game: its moves, its director's state, and the cues really started.

export const { apply, construct } = Reflect;

export function wrap(owner, name, handler) {
  owner[name] = new Proxy(owner[name], { apply: handler });
}

/** The kit's probes, by name. One that another file registers is ignored. */
export function hostKit() {
  const kit = {};
  const register = (name, probe) => {
    const caller = new Error().stack.split("\n")[2];
    if (caller?.includes(`/kit/${name}.js:`)) kit[name] ??= probe;
  };
  Object.defineProperty(window, "playwitness_match3", { value: Object.freeze({ register }) });
  return kit;
}

function boxOf(element) {
  const { x, y, width, height } = element.getBoundingClientRect();
  return { x, y, width, height };
}

function followMoves(kit) {
  const moves = new Map();
  function note() {
    const { transaction, started_at_ms } = kit.timeline?.read() ?? {};
    if (!transaction) return;
    moves.set(transaction.transaction_id, {
      pair: transaction.pair.map(({ row, column }) => [row, column]),
      rounds: transaction.rounds.length,
      ending: { won: "win", lost: "lose" }[transaction.pending_terminal] ?? transaction.pending_terminal,
      kinds: transaction.board_before.map((row) => row.map((piece) => `${piece.kind_token}`)),
      started_at_ms,
    });
  }
  addEventListener("pointerup", note, true);
  return () => (note(), [...moves.values()]);
}

/** The audio clock is read on both sides of the call, in case the thread was held up in it. */
function followStarts() {
  const starts = [];
  wrap(AudioBufferSourceNode.prototype, "start", (start, source, args) => {
    const [{ context, loop }, [when = 0]] = [source, args];
    const before = context.currentTime;
    apply(start, source, args);
    const [earliest, latest] = [before, context.currentTime].map((now) => Math.max(now, when));
    const page_ms = performance.now() + (earliest - before) * 1000;
    if (!loop) starts.push({ context, earliest, latest, page_ms });
  });
  return starts;
}

/** Returns the function that reads. `indexOf` numbers the audio contexts. */
export function keepJournal(kit, indexOf = () => 0) {
  const [moves, starts] = [followMoves(kit), followStarts()];
  return () => {
    if (!kit.audio || !kit.producer || !kit.timeline) return null;
    const [{ canvas, state }, { button }] = [kit.producer.read(), kit.audio];
    return {
      canvas: canvas.box,
      moves_left: Number.isInteger(state.moves) ? state.moves : 0,
      is_moving: kit.timeline.read().locked,
      game_state: JSON.stringify(state),
      button: {
        box: boxOf(button),
        label: button.getAttribute("aria-label"),
        pressed: button.getAttribute("aria-pressed"),
      },
      director: kit.audio.state(),
      moves: moves(),
      starts: starts.map((start) => ({ ...start, context: indexOf(start.context) })),
    };
  };
}
