"""Learned policies as controllers, loaded as they were published."""

from surefoot.policies._policy import Policy, PolicyStatus

# isort: split
# For Surefoot's other packages. What is not in `__all__` is not public.
from surefoot.policies._files import external_weights as external_weights
from surefoot.policies._files import find_files as find_files
from surefoot.policies._files import names_policy as names_policy
from surefoot.policies._observation import base_quantities as base_quantities

__all__ = ["Policy", "PolicyStatus"]
