"""Open a model of format 2, whose members each took the first so many features, and no gaps."""

from dataclasses import dataclass, replace
from typing import Any

from skysieve.champion.champion import Champion
from skysieve.champion.member import Member
from skysieve.config.models import Params
from skysieve.core.declared import declared
from skysieve.models.preparation import Preparation
from skysieve.models.scaling import Scaling


@declared("member")
@dataclass
class PlainMember:
    name: str
    estimator: str
    params: Params
    n_features: int
    scaling: Scaling
    form: Any
    target_unit: float = 1.0

    def migrated(self) -> Member:
        preparation = Preparation(list(range(self.n_features)), self.scaling, [], [], [])
        return Member(self.name, self.estimator, self.params, preparation, self.form, self.target_unit)


def migrate(old: Any) -> Champion:
    return replace(old, members=[each.migrated() for each in old.members])
