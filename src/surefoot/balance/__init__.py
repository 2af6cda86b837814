"""Standing balance: `Balancer`, and the stabilisers, distributors and synergies it is made of."""

from surefoot.balance._balancer import Balancer
from surefoot.balance._settings import BalanceSettings
from surefoot.balance._stand.distributors import DISTRIBUTORS
from surefoot.balance._status import BalanceStatus
from surefoot.balance.stabilisers import STABILISERS
from surefoot.balance.synergies import SYNERGIES

# isort: split
# For Surefoot's other packages. What is not in `__all__` is not public.
from surefoot.balance._stand.stance import Stance as Stance
from surefoot.balance._stand.stance import Support as Support
from surefoot.balance._status import has_fallen as has_fallen

__all__ = [
    "DISTRIBUTORS",
    "STABILISERS",
    "SYNERGIES",
    "BalanceSettings",
    "BalanceStatus",
    "Balancer",
]
