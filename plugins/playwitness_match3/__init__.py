"""Match-3 from pixels: a board reader, a swap solver, and the proof of the rules by play."""
