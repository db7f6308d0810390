"""Claims about the types of an agent's records."""

from collections import Counter
from collections.abc import Sequence

from tuilab.errors import UsageError
from tuilab.lab.screen_claims import ScreenClaims
from tuilab.lab.waiting import DEFAULT_WINDOW, look_until

__tracebackhide__ = True


class RecordClaims(ScreenClaims):
    @property
    def new_records(self) -> list[str]:
        """The records added since the step began, or since the last claim about records."""
        return self._bench.records()[self._bench.claimed_records :]

    def expect_records(
        self,
        *types: str,
        any_order: bool = False,
        among_others: bool = False,
        racing: Sequence[str] = (),
        timeout: float | None = None,
    ) -> None:
        """Claim exactly these new records, in order. Those named in `racing` may come or not, anywhere."""
        if not types:
            raise UsageError("expect_records needs a type; for none, use expect_no_records")

        def steady(names: list[str]) -> list[str]:
            return [name for name in names if name not in racing]

        def all_in(added: list[str]) -> bool:
            remaining = iter(added)
            return not Counter(types) - Counter(added) if any_order else all(t in remaining for t in types)

        def decided() -> bool:
            added = steady(self.new_records)
            return all_in(added) or (not among_others and len(added) >= len(types))

        look_until(decided, self.timeout if timeout is None else timeout)
        self.settle()
        # Read once, so that a record which comes meanwhile is left for the next claim.
        new = self.new_records
        added = steady(new)
        if not all_in(added) or not (among_others or len(added) == len(types)):
            how = " in any order" * any_order + " among others" * among_others
            self._fail(
                f"expected records {', '.join(types)}{how}\ngot records      {', '.join(added) or 'none'}"
            )
        self._bench.claimed_records += len(new)
        if step := self._journal.open_step:
            step.unordered |= any_order
            step.racing = sorted({*step.racing, *racing})
            step.open_ended |= among_others
        self._journal.claim("records_among" if among_others else "records", *types)

    def expect_no_records(self, *types: str, during: float = DEFAULT_WINDOW) -> None:
        """Claim that no record is added, or none of these types."""
        if added := self._bench.within(
            lambda: [n for n in self.new_records if n in types or not types], during
        ):
            self._fail(f"expected no records for {during:g} s\ngot records {', '.join(added)}")
        self._journal.claim("no_records", *types, during=during)

    def has_record(self, name: str, during: float = 0.0) -> bool:
        """Whether such a record is among the new ones within `during` seconds."""
        return bool(self._bench.within(lambda: name in self.new_records, during))
