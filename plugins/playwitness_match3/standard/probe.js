// The host's end of the kit's probes. A reading holds only what has changed since the last one,
// because every reading is sealed, and a transaction is some 20 kB.
export default function hostProbe() {
  const { parse, stringify } = JSON;
  const StackHolder = Error;
  const registered = { producer: [], timeline: [] };
  const told = {};

  function register(name, probe) {
    const caller = new StackHolder().stack.split("\n")[2] ?? "";
    registered[name]?.push({ probe, isKit: caller.includes(`/kit/${name}.js`) });
  }
  Object.defineProperty(window, "playwitness_match3", { value: Object.freeze({ register }) });

  function look() {
    const [producer, timeline] = Object.values(registered).map(([first]) => first?.probe.read());
    const { state, ...capability } = producer ?? {};
    return {
      failure: null,
      registered: Object.entries(registered).flatMap(([name, all]) => all.map(() => name)),
      is_kit: Object.values(registered).flat().every(({ isKit }) => isKit),
      producer: producer && capability,
      state,
      timeline: timeline?.identity,
      palette: timeline?.palette,
      locked: timeline?.locked,
      transaction: timeline?.transaction,
      elapsed_ms: timeline?.elapsed_ms,
      phase: timeline?.snapshot.phase,
      effect_views: timeline?.effect_views,
      receipt: timeline?.receipt,
    };
  }

  function lookOrFail() {
    try {
      return look();
    } catch (error) {
      return { failure: String(error).toWellFormed() };
    }
  }

  return () => {
    const news = {};
    for (const [key, value] of Object.entries(lookOrFail())) {
      const text = stringify(value);
      if (text !== undefined && text !== told[key]) news[key] = parse((told[key] = text));
    }
    return news;
  };
}
