"""Standing balance: `Balancer`, and the stabilisers, distributors and synergies it is made of."""

from surefoot.balance._balancer import Balancer
from surefoot.balance._settings import BalanceSettings
from surefoot.balance._stand.distributors import DISTRIBUTORS
from surefoot.balance._status import BalanceStatus
from surefoot.balance.stabilisers import STABILISERS
from surefoot.balance.synergies import SYNERGIES

# isort: split
# For Surefoot's other packages. What is not in `__all__` is not public.
from surefoot.balance._planted import Planted as Planted
from surefoot.balance._planted import StabiliserLike as StabiliserLike

__all__ = [
    "DISTRIBUTORS",
    "STABILISERS",
    "SYNERGIES",
    "BalanceSettings",
    "BalanceStatus",
    "Balancer",
]
