"""`playwitness pin`: the only step that fetches what a game names."""
