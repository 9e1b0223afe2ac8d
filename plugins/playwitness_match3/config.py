"""Every threshold of the lattice finder and the reader. A projection carries this record's hash.

Colour distances are levels of 255 in the channel that differs most.
"""

from playwitness_contracts.base import Record


class ReaderConfig(Record):
    min_side: int = 5  # Cells. Smaller lattices are menus and keypads.
    max_side: int = 12
    min_pitch: int = 18  # Pixels. Finer repetition is text or texture.
    max_cell_aspect: float = 1.4  # A longer cell is a row of a table.
    search_pixels: int = 300_000  # Repetition is sought in a picture shrunk to about this size.
    edge_cap: int = 24  # Stronger edges count no more, so that bold text cannot outvote a board.
    max_pitches: int = 5  # Peaks tried on each axis: the pitch, its double, and some clutter.
    twin_share: float = 0.4  # Of the usual distance between cells. Nearer cells are twins.
    loose_share: float = 0.55  # The same for a cell before other scenery than its twin.
    min_changes: float = 0.35  # Of the neighbours along a line. On a board most differ.
    min_contrast: float = 3.0  # Cells that usually differ by less are a pattern, not pieces.
    min_twinned: float = 0.65  # Of a board's cells. The rest may be holes, or covered.
    sure_twinned: float = 0.9  # With this many, no further guess at the board is tried.
    max_line_spread: float = 7.0  # Between lines' edges, in levels. More suggests a wrong pitch.

    samples: int = 28  # Along a cell's side: enough to show a stripe or a badge.
    rim: int = 2  # Samples left out on each side, so that a cell has room to shift.
    patch: int = 3  # Samples. Two cells are as far apart as their least alike patch.
    same: float = 12.0  # Resampling and compression stay below this.
    same_resized: float = 18.0  # For a selected piece, which is resampled once more.
    same_silhouette: float = 50.0  # In black and white, where any difference has full contrast.
    distinct: float = 24.0  # Kinds that are nearer than this look alike.
    tint_weight: float = 2.0  # A shift of the whole piece's colour is no noise, so it counts more.
    full_contrast: float = 150.0  # A paler piece's differences count for more, in proportion,
    max_gain: float = 2.5  # but no more than this, or compression would part twins.
    swatch: int = 10  # A sample this near to a colour of its cell's border is backdrop,
    piece_share: float = 0.2  # unless the colour has this much of the middle, and less outside.
    blend: int = 3  # Samples. This far into a piece, its backdrop may show: blur, or a shadow.
    local_share: float = 0.65  # A backdrop differs less between neighbours than across the board.
    tile_step: int = 45  # Between the corners of neighbours. Tiles differ more; scenery does not.
    flat: int = 16  # A cell whose colours span less has nothing drawn in it.
    dull: int = 40  # A colour this near to grey may be a hole.
    min_classes: int = 3
    max_classes: int = 9
    min_grouped: float = 0.85  # Of the cells. With fewer in classes, a laxer comparison is tried.
    rare_share: float = 0.25  # Of an even share. A rarer look may be a special tile.
    related_share: float = 0.25  # Of its middle. A rare look with more of a class is a variant.
    related: int = 40  # A special tile's colours stay this near to those of its kind.
    crowded_share: float = 1.5  # Of the other classes' mean. With a run, it may be two kinds.
    zooms: tuple[float, ...] = (1.0, 1.05, 1.1, 1.15, 1.2, 1.25, 0.95, 0.9, 0.85)  # Of a selection.


CONFIG = ReaderConfig()
