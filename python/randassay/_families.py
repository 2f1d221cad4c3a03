"""A function for each of the library's families, under its C++ name. _families.pyi types them."""

from collections.abc import Callable
from typing import Any

from . import _core
from ._laws import Distribution, member_of

# Each family's law, and whatever a reader who knows another library could take wrongly.
_CONTINUOUS = {
    "beta": "The beta law on [0, 1], whose mean is a / (a + b).",
    "cauchy": "The Cauchy law, whose quartiles are loc - scale and loc + scale.",
    "chi_squared": "The chi-squared law with df degrees of freedom.",
    "exponential": "The exponential law, whose mean is 1 / rate. NumPy's takes the scale.",
    "f": "The ratio of two chi-squared variables, each over its degrees of freedom.",
    "gamma": "The gamma law, whose mean is shape * scale. PyTorch's takes the rate.",
    "gumbel": "The Gumbel law of maxima.",
    "inverse_gamma": "The scale over a standard gamma variable. PyTorch calls that scale the rate.",
    "laplace": "The double exponential law, whose mean distance from loc is the scale.",
    "logistic": "The logistic law, whose CDF is the sigmoid of (x - loc) / scale.",
    "lognormal": "The exponential of a normal whose mean is mu and whose deviation is sigma.",
    "normal": "The normal law. sd is its standard deviation, and not its variance.",
    "pareto": "The Pareto law, which starts at scale. With loc=-1 it starts at 0, as NumPy's does.",
    "student_t": "Student's t law with df degrees of freedom.",
    "triangular": "The law whose density rises in a line from lo to mode, and falls to hi.",
    "truncated_normal": "A normal law cut to [lo, hi]. Those are values, and not deviations.",
    "uniform": "The uniform law between a and b.",
    "von_mises": "The von Mises law of angles, wrapped to [-pi, pi]. kappa is its concentration.",
    "wald": "The inverse Gaussian law, whose variance is mean^3 / shape.",
    "weibull": "The Weibull law, whose upper tail is exp(-(x / scale)^shape).",
}
_DISCRETE = {
    "bernoulli": "1 with the chance p, and otherwise 0.",
    "binomial": "The successes in n trials, each of which has the chance p.",
    "geometric": "The failures before a success. With loc=1 it counts trials, as NumPy does.",
    "hypergeometric": "The good items among so many draws, without replacement, from good + bad.",
    "negative_binomial": "The failures before k successes, each of which has the chance p.",
    "poisson": "The Poisson law.",
    "uniform_int": "The whole numbers from lo to hi, with both ends included.",
    "zipf": "The whole numbers k from 1, with chances in proportion to k^-exponent.",
}
_OTHERS = {
    "categorical": "Class numbers from 0. The last axis of the weights is the classes, and the\n"
    "others are broadcast against the values. The weights need not sum to 1.",
    "dirichlet": "Shares that sum to 1 along the last axis, with the concentrations a.",
    "logits": "Class numbers from 0, such as tokens. The last axis of the logits is the classes,\n"
    "and the others are broadcast against the values. -inf masks a class. The temperature,\n"
    "top_k, top_p and min_p apply in that order, and top_p keeps the class that crosses it.",
    "multinomial": "The counts of each class in n trials, along the last axis.",
    "multivariate_normal": "Normal vectors along the last axis.",
    "multivariate_t": "Student's t vectors along the last axis, with the scale matrix `shape`.",
    "orthogonal": "Uniform orthogonal matrices, d by d, in the last two axes.",
    "pdf": 'A density that is a formula in x, such as "x^2*exp(-x^2/2)". It need not be normalised.',
    "permutation": "Uniform permutations of `length` whole numbers from loc, along the last axis.",
    "sphere": "Uniform unit vectors of d coordinates, along the last axis.",
    "subset": "k distinct numbers of the n that start at loc, in any order, along the last axis.",
    "without_replacement": "k distinct classes along the last axis, in the order in which they\n"
    "were drawn. The last axis of the weights is the classes, which are numbered from loc.",
}
_DESCRIPTIONS = _CONTINUOUS | _DISCRETE | _OTHERS


def _function_for(family: str, parameters: "list[_core.Parameter]") -> Callable[..., Distribution]:
    def make(*in_order: Any, **by_name: Any) -> Distribution:
        return member_of(family, *in_order, **by_name)

    title = "LogNormal" if family == "lognormal" else family.title().replace("_", "")
    form = ", ".join(
        name if usual is None else f"{name}={usual:g}" for name, usual, *_ in parameters
    )
    sentences = [_DESCRIPTIONS[family]] if family in _DESCRIPTIONS else []
    for name, _, alias, reciprocal in parameters:
        sentences += [f"{alias}= is another name for {name}."] if alias else []
        sentences += [f"{reciprocal}= gives 1 / {name}."] if reciprocal else []
    if family in _CONTINUOUS or family in _DISCRETE:
        names = {word for name, _, *others in parameters for word in (name, *others)}
        if "loc" not in names:
            sentences.append("loc= shifts it.")
        if "scale" not in names and family in _CONTINUOUS:
            sentences.append("scale= stretches it.")
        sentences.append("A parameter may be an array, which is broadcast against the values.")
    make.__name__ = make.__qualname__ = title
    make.__doc__ = "\n".join([f"{title}({form})", "", *sentences])
    make.__dict__["_family"] = family
    return make


_FUNCTIONS = {make.__name__: make for make in (_function_for(*each) for each in _core.families())}
globals().update(_FUNCTIONS)
__all__ = list(_FUNCTIONS)
