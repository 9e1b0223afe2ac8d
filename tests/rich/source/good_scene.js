export function createPlayScene(deps) {
  const { bindInput, tick, timerScheduler, drawSelectionOverlay, board, hud } = deps;
  const state = { selection: null, revision: 0, score: 0, glow: 0 };

  function commit(first, second) {
    const before = state.revision;
    board.swap(first, second);
    state.revision += 1;
    window.playwitness?.event("puzzle.move-applied", { moveId: before });
    window.playwitness?.event("puzzle.swap-committed", {
      boardRevisionBefore: before, boardRevisionAfter: state.revision,
    });
    window.playwitness?.event("puzzle.match-formed", { moveId: before });
  }

  function handleTap(cell) {
    if (!state.selection) { state.selection = cell; return; }
    commit(state.selection, cell);
    state.selection = null;
    timerScheduler.after(200, fade);
  }

  function fade() { state.glow = 0; }

  function drawBoard(ctx) {
    for (const cell of board.cells) ctx.fillRect(cell.x, cell.y, 40, 40);
  }

  function render(ctx) {
    drawBoard(ctx);
    hud.show(state.score);
    if (state.selection) drawSelectionOverlay(ctx, state.selection);
  }

  const handleNormalizedInput = (input) => handleTap(board.cellAt(input));
  bindInput(handleNormalizedInput);
  return { handleNormalizedInput, render, update(dt) { tick(dt); } };
}
