"""The built-in judges. They need no model, and share no reading of the screen."""

from playwitness.hookspecs import Judge, hookimpl


@hookimpl
def playwitness_judges() -> tuple[Judge, ...]:
    # Imported here so that registering the plugin does not load OpenCV.
    from playwitness.judges.events import EventJudge
    from playwitness.judges.pixels import PixelJudge

    return EventJudge(), PixelJudge()
