"""Times every feature through every interface, beside a bare Playwright script.

python -m benchmarks.speed
python -m benchmarks.speed --only check load
python -m benchmarks.speed --table games.tsv --folder DIR --only load workers step verdicts

A figure is the wall time of a whole process, or of one request to a service that is running. The
table's games take the place of ours in those four sections. Its columns are id, entry, expect and,
for `step`, kind.
"""
