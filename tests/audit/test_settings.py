from lemmata.audit.effort import EFFORTS
from lemmata.audit.settings import CHOICES


def test_the_efforts_on_offer_are_the_rows_of_the_table():
    assert CHOICES["effort"] == tuple(EFFORTS)
