"""A function for each of the library's families, under its C++ name. _families.pyi types them."""

from collections.abc import Callable
from typing import Any

from . import _core
from ._laws import Distribution, member_of

# What a reader who knows another library could take wrongly.
_CONVENTIONS = {
    "binomial": "The successes in n trials.",
    "categorical": "Class numbers from 0. The last axis of the weights is the classes.",
    "geometric": "The failures before a success. With loc=1 it counts trials, as NumPy does.",
    "logits": "Class numbers from 0. Temperature, top_k, top_p and min_p apply in that order.",
    "lognormal": "The exponential of a normal whose mean is mu and whose deviation is sigma.",
    "negative_binomial": "The failures before k successes, each of which has the chance p.",
    "pareto": "It starts at scale. With loc=-1 it starts at 0, as NumPy's does.",
    "truncated_normal": "lo and hi are values, and not deviations from the mean.",
    "uniform_int": "Both ends are included.",
    "von_mises": "It is wrapped to [-pi, pi].",
    "wald": "The inverse Gaussian, whose variance is mean^3 / shape.",
}


def _function_for(family: str, parameters: "list[_core.Parameter]") -> Callable[..., Distribution]:
    def make(*in_order: Any, **by_name: Any) -> Distribution:
        return member_of(family, *in_order, **by_name)

    title = "LogNormal" if family == "lognormal" else family.title().replace("_", "")
    form = ", ".join(
        name if usual is None else f"{name}={usual:g}" for name, usual, *_ in parameters
    )
    sentences = [_CONVENTIONS[family]] if family in _CONVENTIONS else []
    for name, _, alias, reciprocal in parameters:
        sentences += [f"{alias}= is another name for {name}."] if alias else []
        sentences += [f"{reciprocal}= gives 1 / {name}."] if reciprocal else []
    sentences.append("A parameter may be an array, which is broadcast against the draws.")
    sentences.append("A law of one number takes loc=, and a continuous one scale=.")
    make.__name__ = make.__qualname__ = title
    make.__doc__ = "\n".join([f"{title}({form})", "", *sentences])
    make.__dict__["_family"] = family
    return make


_FUNCTIONS = {make.__name__: make for make in (_function_for(*each) for each in _core.families())}
globals().update(_FUNCTIONS)
__all__ = list(_FUNCTIONS)
