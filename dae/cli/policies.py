"""`--optimize`, as `dae build` and `dae run` share it."""

from collections.abc import Callable
from typing import Annotated

import typer

from dae.errors import DaeError
from dae.host.policies import Policy, target_under, under_each_policy
from dae.report.policies import Tried, compare_policies
from dae.target import FabricTarget

OptimizeOption = Annotated[Policy | None, typer.Option(help="Compare both policies, and go on with this one.")]


def choose_policy(
    policy: Policy | None, target: FabricTarget, attempt: Callable[[FabricTarget], Tried]
) -> FabricTarget:
    """Prints the comparison, and returns the target to go on with."""
    if policy is None:
        return target
    outcomes = under_each_policy(target, attempt)
    print(*compare_policies(outcomes), sep="\n")
    if isinstance(chosen := outcomes[policy], DaeError):
        raise chosen
    return target_under(policy, target)
