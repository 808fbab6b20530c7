import asyncio
import os
import signal

from crawler_project.browsers.reaper import ProcessReaper


def test_a_program_dies_even_if_the_crawler_ends_just_as_it_starts():
    reaper = ProcessReaper()
    process = reaper.spawn(["sleep", "60"], {"PATH": os.defpath})
    asyncio.run(reaper.close())
    assert process.wait() == -signal.SIGKILL
    assert not reaper.folder.exists()
