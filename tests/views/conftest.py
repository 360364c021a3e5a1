import pytest

from tests.views.kilns import Kilns


@pytest.fixture
def kilns(empty):
    kb = Kilns(empty.root)
    kb.kiln("ash", name="Ash", volume=50, heat=1100, maker="Orr")
    kb.kiln("birch", name="Birch", volume=70, heat=1300, maker="Orr")
    kb.kiln("cedar", name="Cedar", volume=30, maker="Pike")
    kb.offer("ash-new", "ash", 1150)
    kb.offer("ash-used", "ash", 900)
    kb.offer("birch-new", "birch", 2400.5)
    return kb
