"""`playwitness serve`: the same decisions, asked for over HTTP."""
