"""The records that playwitness reads and writes, their canonical JSON and their hashes."""
