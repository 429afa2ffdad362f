"""`benchmarks.guards` runs too long for the suite, so this checks that it can still find what it removes."""

from benchmarks.guards import GUARDS, ROOT


def test_every_guard_is_in_its_file_exactly_once():
    assert [guard.name for guard in GUARDS if (ROOT / guard.file).read_text().count(guard.code) != 1] == []
