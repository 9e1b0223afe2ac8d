"""Every threshold of the target generator. A target set carries this record's hash."""

from playwitness_contracts.base import Record


class TargetConfig(Record):
    shrink: int = 2  # Shapes are found at half size: a quarter of the work, to within 2 px.
    faint_step: int = 5  # Of 255. Pale cards on a pale page differ by little more.
    strong_step: int = 20  # A sprite's edge passes this; its shadow and the scenery do not.
    join: int = 5  # At half size. It joins letters into words, and an icon's parts into one.
    min_cell_side: int = 12  # Smaller repeated shapes are letters or texture.
    max_shapes: int = 800  # The largest are kept. A cell may be found at both steps.
    min_region_side: int = 24  # Smaller cannot be tapped with a finger.
    min_region_area: int = 64  # Of its own pixels: fewer is a stray line.
    max_region_share: float = 0.35  # Of the frame. Larger is a backdrop.
    max_region_overlap: float = 0.65  # Two boxes that overlap more are one thing.
    solid_fill: float = 0.7  # Of its box. A disc fills 0.78; scenery and ragged text less.
    size_likeness: float = 1.3  # Cells of one board differ by no more than this ratio.
    max_piece_aspect: float = 1.8  # A longer shape is a word or a bar, not a piece.
    max_pitch: float = 2.2  # In cell sizes. Things farther apart do not read as one board.
    max_spacing_cv: float = 0.12
    max_size_cv: float = 0.15
    max_axis_residual: float = 3.0  # Pixels from a cell's centre to its row and column.
    min_coverage: float = 0.7
    board_rim: int = 12  # A board's grid lines and cell borders reach this far past its pieces.
    grid_cell: tuple[float, float] = (390 / 8, 844 / 17)  # A fingertip; 8 by 17 on a phone.


CONFIG = TargetConfig()
