"""`playwitness compare`: accept rates of models or batches, side by side."""

from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option


class Grouping(StrEnum):
    MODEL = "model"
    VARIANT = "variant"
    FOLDER = "folder"
    GENRE = "genre"
    PROFILE = "profile"
    LABEL = "label"


def compare(
    folders: Annotated[list[Path], Argument(help="Output folders that check has written.")],
    by: Annotated[
        Grouping | None,
        Option(case_sensitive=False, help="What a group is. Default: model, else folder."),
    ] = None,
    out: Annotated[
        Path | None,
        Option(metavar="DIR", help="Where the page and CSV files go. Default: the first folder."),
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print the comparison on one line.")] = False,
) -> None:
    """Compare accept rates, with intervals and paired differences. Nothing is played."""
    import json

    from playwitness.batch import comparison
    from playwitness.batch.comparison_files import write_comparison
    from playwitness.batch.results import read_results
    from playwitness.cli.compare_display import show

    given = {_folder(path): path for path in folders}
    names = _names(list(given))
    results = {name: read_results(path) for name, path in zip(names, given.values(), strict=True)}
    grouping = by.value if by else comparison.default_grouping(results)
    samples = comparison.samples(results, grouping)
    report = comparison.compare(samples, grouping)
    out = out or next(iter(given))
    write_comparison(out, report, samples)
    if as_json:
        print(json.dumps(report.model_dump(mode="json")))
    else:
        show(report, out)


def _folder(path: Path) -> Path:
    return (path.parent if path.is_file() else path).resolve()


def _names(folders: Sequence[Path]) -> list[str]:
    """As few of their last parts as tell them apart."""
    from playwitness.proof.values import printable

    depth = 1
    while len({folder.parts[-depth:] for folder in folders}) < len(folders):
        depth += 1
    return [printable(Path(*folder.parts[-depth:]).as_posix()) for folder in folders]
