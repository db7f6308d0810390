"""The same tests on tui-test."""

import asyncio
import json
import os

import pytest
from tui_test import TuiTest

ORDER = json.loads(os.environ["BENCH_ORDER"])


async def expect(program, text):
    if ORDER["setting"] == "locator":
        await program.get_by_text(text).expect()
    else:
        async with asyncio.timeout(5):
            while text not in await program.text():
                pass


async def small():
    async with TuiTest.ephemeral() as program:
        await program.run(*ORDER["subject"], cols=100, rows=30)
        await expect(program, "done 0.")
        for count in range(1, ORDER["keys"] + 1):
            await program.press("k")
            await expect(program, f"done {count}.")
        await program.expect_snapshot("small", update=ORDER["update"])


@pytest.mark.parametrize("number", range(ORDER["tests"]))
def test_small(number):
    asyncio.run(small())
