"""The arguments of each route that computes, and the request that they make."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, Literal, TypeAlias, TypeVar

from . import tables
from .encoding import Items, JsonBody, compact, numbers, vector
from .replies import Batch, Json, Metric, Prediction, Solution, Svm, Transformed
from .transport import Body

Array: TypeAlias = Any  # NumPy, SciPy sparse, CVXOPT, nested lists, or a number
Data: TypeAlias = Any  # an Array, dicts, a data frame, or a file's path or bytes
Model = str | Mapping[str, Any]  # an id, a model, or the reply that holds either
Options = Mapping[str, float] | None
R = TypeVar("R")


@dataclass
class Call(Generic[R]):
    """R is the type of its reply."""

    route: str
    fields: Json
    body: Body
    stores: bool = False
    query: str = ""
    headers: Mapping[str, str] = field(default_factory=dict)


def program(route: str, fields: Json) -> Call[Any]:
    for name in "PGA":
        fields[name] = compact(fields[name])
    fields |= vectors({name: fields[name] for name in ("q", "h", "b", "lb", "ub")})
    return Call(route, fields, JsonBody(fields), stores=bool(fields.get("store")))


def vectors(fields: Mapping[str, Array]) -> Json:
    return {name: vector(value) for name, value in fields.items()}


def qp(
    P: Array = None,
    q: Array = None,
    G: Array = None,
    h: Array = None,
    A: Array = None,
    b: Array = None,
    *,
    lb: Array = None,
    ub: Array = None,
    triangle: Literal["lower", "upper"] | None = None,
    repair: bool | None = None,
    store: bool | None = None,
    model_id: str | None = None,
    history: bool | None = None,
    options: Options = None,
) -> Call[Solution]:
    """Minimises x'Px/2 + q'x subject to Gx <= h, Ax = b and lb <= x <= ub.

    With store, the reply has a model_id. Send that later, with only the vectors that differ."""
    return program("/qp", dict(locals()))


def cone(
    P: Array = None,
    q: Array = None,
    G: Array = None,
    h: Array = None,
    dims: Mapping[str, Any] | None = None,
    A: Array = None,
    b: Array = None,
    *,
    lb: Array = None,
    ub: Array = None,
    triangle: Literal["lower", "upper"] | None = None,
    repair: bool | None = None,
    store: bool | None = None,
    model_id: str | None = None,
    history: bool | None = None,
    options: Options = None,
) -> Call[Solution]:
    """Like qp, with h - Gx in the cones of dims, such as {"l": 2, "q": [4], "s": [3]}."""
    return program("/cone", dict(locals()))


def qp_batch(
    P: Array = None,
    q: Array = None,
    G: Array = None,
    h: Array = None,
    A: Array = None,
    b: Array = None,
    *,
    cases: Iterable[Mapping[str, Array]],
    lb: Array = None,
    ub: Array = None,
    triangle: Literal["lower", "upper"] | None = None,
    repair: bool | None = None,
    model_id: str | None = None,
    options: Options = None,
) -> Call[Batch]:
    """Solves one problem for each of cases, which replace some of q, h, b, lb and ub."""
    cases = Items(map(vectors, cases))
    return program("/qp/batch", dict(locals()))


def with_data(route: str, arguments: Json, stores: bool = False) -> Call[Any]:
    """A file is the body, with the other fields in the query. Other data joins them as X."""
    fields = {**arguments.pop("more"), **arguments}
    data, file_format = fields.pop("X"), fields.pop("format", None)
    if not tables.is_file(data):
        fields |= {"X": tables.samples(data), "y": tables.labels(fields.get("y"))}
        return Call(route, fields, JsonBody(fields), stores)
    if fields.get("model") is not None:
        raise ValueError("A file cannot be sent with a whole model. Give a stored model's id.")
    if fields.get("y") is not None:
        raise ValueError("A file cannot be sent with y. Name its column of labels as target.")
    body = tables.FileBody(data, file_format)
    return Call(route, fields, body, stores, tables.query(fields), body.headers)


def naming(model: Model) -> Json:
    if isinstance(model, str):
        return {"model_id": model}
    if "model_id" in model:
        return {"model_id": model["model_id"]}
    return {"model": model.get("model", model)}


def svm_train(
    X: Data,
    y: Array = None,
    *,
    target: str | None = None,
    ignore: Sequence[str] | None = None,
    type: Literal["classification", "regression", "one_class"] | None = None,
    kernel: Literal["rbf", "linear", "poly", "sigmoid", "precomputed"] | None = None,
    C: float | None = None,
    gamma: float | Literal["scale", "auto"] | None = None,
    degree: int | None = None,
    coef0: float | None = None,
    epsilon: float | None = None,
    nu: float | None = None,
    class_weight: Mapping[Any, float] | Literal["balanced"] | None = None,
    sample_weight: Array = None,
    scale: bool | None = None,
    probability: bool | None = None,
    tune: bool | Mapping[str, Any] | None = None,
    seed: int | None = None,
    solver: Literal["auto", "interior_point", "decomposition"] | None = None,
    store: bool | None = None,
    return_model: bool | None = None,
    options: Options = None,
    **more: Any,
) -> Call[Svm]:
    """Trains a support vector machine. more says how to read a table, as with decimal="comma"."""
    sample_weight = numbers(sample_weight)
    return with_data("/svm/train", dict(locals()), stores=store is None or store)


def svm_predict(
    model: Model, X: Data, *, decision_values: bool | None = None, **more: Any
) -> Call[Prediction]:
    """Applies a support vector machine to each row of X."""
    fields = {"X": X, "decision_values": decision_values, "more": more}
    return with_data("/svm/predict", naming(model) | fields)


def metric_learn(
    X: Data = None,
    y: Array = None,
    *,
    groups: Iterable[Array] | None = None,
    target: str | None = None,
    ignore: Sequence[str] | None = None,
    scale: bool | None = None,
    neighbors: int | None = None,
    push: float | None = None,
    store: bool | None = None,
    return_model: bool | None = None,
    options: Options = None,
    **more: Any,
) -> Call[Metric]:
    """Learns a distance that keeps each group together, from labelled rows or from groups."""
    groups = None if groups is None else Items(map(numbers, groups))
    return with_data("/metric/learn", dict(locals()), stores=store is None or store)


def metric_transform(
    model: Model, X: Data, *, components: int | None = None, **more: Any
) -> Call[Transformed]:
    """Maps each row x to Lx, or to that many leading principal directions of the metric."""
    fields = {"X": X, "components": components, "more": more}
    return with_data("/metric/transform", naming(model) | fields)


def table(
    X: Data, *, target: str | None = None, limit: int | None = None, **more: Any
) -> Call[Json]:
    """Shows how a table is read, without training."""
    return with_data("/table", dict(locals()))
