"""What a claim about records asks for."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from tuilab.results.steps import Leeway


@dataclass(frozen=True)
class ExpectedRecords:
    types: Sequence[str]
    leeway: Leeway

    def __str__(self) -> str:
        how = " in any order" * self.leeway.any_order + " among others" * self.leeway.among_others
        return ", ".join(self.types) + how

    def steady(self, added: Sequence[str]) -> list[str]:
        return [name for name in added if name not in self.leeway.racing]

    def is_decided(self, added: Sequence[str]) -> bool:
        """Whether no later record could make the claim true."""
        return self._all_in(added) or self._surplus(added) >= 0

    def is_met(self, added: Sequence[str]) -> bool:
        return self._all_in(added) and self._surplus(added) <= 0

    def _surplus(self, added: Sequence[str]) -> int:
        return -1 if self.leeway.among_others else len(self.steady(added)) - len(self.types)

    def _all_in(self, added: Sequence[str]) -> bool:
        if self.leeway.any_order:
            return not Counter(self.types) - Counter(self.steady(added))
        remaining = iter(self.steady(added))
        return all(name in remaining for name in self.types)
