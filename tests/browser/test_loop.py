import asyncio

from playwitness.browser.loop import PrivateLoop


def test_a_frame_that_fails_after_its_waiter_has_gone_is_not_logged(caplog):
    async def frame():
        await asyncio.sleep(0.01)
        raise OSError("closed")

    async def abandon():
        inner = asyncio.create_task(frame())
        asyncio.shield(inner).cancel()
        await asyncio.wait([inner])
        await asyncio.sleep(0)

    loop = PrivateLoop()
    loop.run(abandon())
    loop.close()
    assert not caplog.records
