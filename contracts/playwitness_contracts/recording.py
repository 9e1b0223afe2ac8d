"""Raw evidence: what the browser did and showed, before anything is concluded from it."""

from typing import Annotated, Literal, NamedTuple

from pydantic import Field, model_validator

from playwitness_contracts.actions import QUANTUM_MS, Action, Aim, Duration
from playwitness_contracts.base import Hash, Record

Side = Annotated[int, Field(ge=200, le=4096)]
Box = tuple[int, int, int, int]
"""Left, top, width and height in frame pixels."""


class Viewport(Record):
    width: Side
    height: Side
    touch: bool = False


DESKTOP = Viewport(width=1280, height=720)
MOBILE = Viewport(width=390, height=844, touch=True)


class VirtualClock(Record):
    """How game time passes."""

    quantum_ms: Duration = QUANTUM_MS
    """The game time that one input takes."""
    skip_paint: bool = True
    """Leave out painting that is known to be painted over. Frames are the same either way."""
    epoch_ms: int = 1_735_732_800_000
    """What `Date.now()` reads when the page opens: noon UTC on 1 January 2025."""


class ScreenText(Record):
    text: str
    box: Box
    source: Literal["dom", "canvas", "dialog", "ocr"]
    """The dialogs of one step are drawn into the picture together, and share a box."""


class Frame(Record):
    """A screenshot and the text that the tap found visible in it."""

    hash: Hash
    text: tuple[ScreenText, ...] = ()

    @property
    def ref(self) -> str:
        """Where the PNG is, within a run folder."""
        return f"frames/{self.hash[:20]}.png"


class TimeAdvance(Record):
    requested_budget_ms: int
    planned_frames: int
    executed_frames: int
    callbacks_run: int
    carry_ms: float
    """Game time since the last animation frame."""
    ok: Literal[True]

    @model_validator(mode="after")
    def _every_frame_ran(self) -> TimeAdvance:
        if self.planned_frames != self.executed_frames:
            raise ValueError(f"ran {self.executed_frames} of {self.planned_frames} planned frames")
        return self


class Receipt(Record):
    """The trusted event types that reached the page, and those whose default it prevented."""

    delivered: tuple[str, ...] = ()
    prevented: tuple[str, ...] = ()


class Emission(Record):
    """One report from the game, as it arrived."""

    type: str
    payload_canonical: str
    message: str = ""
    virtual_time_ms: float
    in_handler: bool
    """It came from the synchronous handler stack of a trusted input event."""
    channel: Literal["native", "bus", "console"] = "native"
    """`bus` and `console` reports count only through an adapter; `type` is then their own name."""
    problem: str | None = None
    """Why the call was invalid. `payload_canonical` then only describes what was passed."""


def action_id(index: int) -> str:
    """The id of a recording's action, by its index from 0."""
    return f"action-{index + 1}"


class Step(Record):
    """One action and all that followed in its interval. The first interval includes the boot."""

    action_id: str
    """`action-1`, `action-2` and so on."""
    action: Action
    aim: Aim | None = None
    receipt: Receipt = Receipt()
    time_advance: TimeAdvance
    frame: Frame | None
    """None only in a control or a side run, where no screenshot was needed."""
    emissions: tuple[Emission, ...] = ()


OUT_OF_MEMORY = "The page took too much memory"
"""How the message of a crash starts if the page was ended for its size."""


class Fault(Record):
    kind: Literal["exception", "hang", "crash", "boot_error", "unloadable", "blank"]
    message: str
    file: str | None = None
    line: int | None = None
    column: int | None = None
    function: str | None = None
    source_line: str | None = None
    action_id: str | None = None
    """The action during which it happened; None while the page loaded."""


class FailedRequest(Record):
    url: str
    """A path for the game's own files; else a URL, which keeps its query only if `unpinned`."""
    resource: str
    """The browser's resource type, such as `script`, `image` or `fetch`."""
    cause: Literal["blocked", "missing", "above_root", "unpinned", "absent"]
    """`unpinned` is a script that `pin` would fetch; `absent` a URL that it found not to exist."""


class CanvasSize(Record):
    backing: tuple[int, int]
    scale: tuple[float, float]


class Environment(Record):
    browser_version: str
    sandboxed: bool
    device_pixel_ratio: float = 1
    canvases: tuple[CanvasSize, ...] = ()
    uncontrolled_clocks: tuple[str, ...] = ()
    lacking: tuple[str, ...] = ()
    """What the game needed and the machine has not: `webgl`, `emoji font`, `CJK font`."""
    instants_ms: dict[str, int] = Field(default_factory=dict)
    """Wall time to each stage of start-up. It is diagnostic and decides nothing."""


class Moment(NamedTuple):
    """When to take a sample. The offset may run on into later actions."""

    action: int
    """The index of the action from whose start it counts, or -1 for the end of the boot."""
    offset_ms: int
    picture: bool = True


class Sample(Record):
    action: int
    offset_ms: int
    at_ms: float
    frame: Frame | None
    reading: str
    """What the gate's page probe said, as JSON."""

    @property
    def moment(self) -> Moment:
        return Moment(self.action, self.offset_ms, self.frame is not None)


class Recording(Record):
    """One page, from its load to its last action."""

    requested_seed: int
    actual_seed: int | None
    viewport: Viewport
    clock: VirtualClock
    environment: Environment
    boot_frame: Frame | None
    steps: tuple[Step, ...] = ()
    unfinished: Action | None = None
    """The action during which the page hung or crashed."""
    faults: tuple[Fault, ...] = ()
    failed_requests: tuple[FailedRequest, ...] = ()
    notices: tuple[str, ...] = ()
    """What the seal refused or emulated, and overflow: each is a finding's code."""
    drawn_images: tuple[str, ...] = ()
    """The game's own files that a Canvas 2D or WebGL call drew on a visible canvas, by path."""
    shown_images: tuple[str, ...] = ()
    """Those that were only a visible `<img>`."""
    samples: tuple[Sample, ...] = ()
    is_live: bool = False
    """It ran in real time, so it cannot be replayed."""

    @property
    def actions(self) -> tuple[Action, ...]:
        played = tuple(step.action for step in self.steps)
        return (*played, self.unfinished) if self.unfinished else played

    @property
    def frames(self) -> tuple[Frame, ...]:
        """The boot frame, then the one after each action."""
        return tuple(filter(None, (self.boot_frame, *(step.frame for step in self.steps))))


class Control(Record):
    """The recording played again with some inputs withheld. With none withheld it is a twin."""

    withheld: tuple[str, ...]
    steps: tuple[Step, ...]
    """From the first action to the last one compared."""


class Take(Record):
    """A sealed recording at one window size, with the experiments that were run on it."""

    recording: Recording
    controls: tuple[Control, ...] = ()
    read_by_ocr: tuple[int, ...] = ()
    """The indexes of the actions whose frames hold text that the tap cannot see."""
    recurrence: Recording | None = None
    """The same seed and inputs once more, played when a floor gate failed."""
    plain_faults: tuple[Fault, ...] | None = None
    """What a page with nothing injected and the real clock did at load, if one was opened."""
    side_runs: dict[str, Recording] = Field(default_factory=dict)
    """The further plays that gates asked for, by name."""
