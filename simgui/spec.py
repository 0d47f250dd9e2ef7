"""Declarations. One frozen class gives a thing its validation, its form and its place in a file."""

import functools
import json
import reprlib
from collections.abc import Callable, Iterator, Mapping
from contextvars import ContextVar
from typing import Any, ClassVar, Literal, Self, get_args, get_origin

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError, create_model, model_validator
from pydantic.fields import FieldInfo
from pydantic_core import core_schema

from simgui.errors import InvalidValue, suggest
from simgui.wording import counted

_CONSTRAINTS = {"ge", "gt", "le", "lt", "min_length", "max_length", "allow_inf_nan", "title"}
_REASONS = {
    "tuple_type": "should be a list in square brackets",
    **dict.fromkeys(("int_type", "int_parsing", "int_from_float"), "should be a whole number"),
    **dict.fromkeys(("bool_type", "bool_parsing"), "should be true or false"),
    "string_type": "should be text",
}


def param(default: Any, help: str, **traits: Any) -> Any:
    """Declare a field. Besides pydantic's constraints, `traits` may hold:

    unit: shown after the number.    advanced: folded away in forms.    internal: never shown in forms.
    live: the engine changes it in place, and Reset returns it to its start.
    derived: forms show it, but do not let it be changed.
    cosmetic: no program is built from its value, so changing it lowers nothing again.
    stateful: its declaration gives the row its state variables.
    rare: live, but left out of files where it has its default.
    refers: the table whose ids it holds.    bulk: holds arrays, which files pack.
    derives_links: a projection for which it is true gets its links from a feature, and not from a pattern.
    weak: with `refers`, the row outlives what it refers to, and then refers to nothing.
    expression: text that is a formula of this variable.    titles: the wording of a Literal's values.
    prefixed: forms show its SI unit with a prefix, as they do for V, A, S and F.    slider: forms give it one.
    equations: text in the notation of typed models.
    none: the wording of an empty value.
    """
    constraints = {key: traits.pop(key) for key in _CONSTRAINTS & traits.keys()}
    return Field(default, description=help, json_schema_extra=traits, **constraints)


def trait(field: FieldInfo, name: str) -> Any:
    """A trait or constraint given to `param`, or None."""
    if isinstance(field.json_schema_extra, dict) and name in field.json_schema_extra:
        return field.json_schema_extra[name]
    return next((getattr(item, name) for item in field.metadata if hasattr(item, name)), None)


def nested_spec(field: FieldInfo) -> type[Spec] | None:
    """The declaration that a field holds, if it holds one."""
    candidates = (field.annotation, *get_args(field.annotation))
    return next((kind for kind in candidates if isinstance(kind, type) and issubclass(kind, Spec)), None)


@functools.cache
def nested_fields(schema: type[Spec]) -> list[str]:
    """The names of those that hold declarations."""
    return [name for name, field in schema.model_fields.items() if nested_spec(field)]


class Spec(BaseModel):
    """An immutable, validated set of parameters."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    def __init__(self, /, **values: Any) -> None:
        values = {name: _from_plain(self.field(name), value) for name, value in values.items()}
        try:
            super().__init__(**values)
        except ValidationError as error:
            raise _explain(error) from None

    def __setattr__(self, name: str, value: Any) -> None:
        raise InvalidValue(name, f"cannot be changed in place; assign a copy made with .replace({name}=…)")

    @classmethod
    def field(cls, name: str) -> FieldInfo:
        fields = cls.__pydantic_fields__
        if name not in fields:
            raise InvalidValue(name, f"is not a known setting; {suggest(name, fields)}")
        return fields[name]

    @classmethod
    def check(cls, name: str, value: Any) -> Any:
        """Validate a value for one field."""
        try:
            return _adapter(cls, name).validate_python(_from_plain(cls.field(name), value))
        except ValidationError as error:
            raise _explain(error).within(name) from None

    def replace(self, **changes: Any) -> Self:
        """A validated copy with some fields changed. A dotted name reaches into a nested declaration."""
        values = dict(self)
        for name, inner in split_paths(changes).items():
            self.field(name)
            values[name] = changed(name, values[name], inner)
        return type(self)(**values)

    def unused(self) -> set[str]:
        """The fields that have no effect as the others stand. Forms hide them."""
        return set()

    def cautions(self, dt: float) -> dict[str, str]:
        """By field, why a valid setting may not do what its user expects. Forms show it beside the field."""
        return {}

    def misfits(self, model: Any) -> dict[str, str]:
        """As `cautions`, for settings that do not suit the rest of this model."""
        return {}

    def offers_in(self, model: Any) -> dict[str, dict[Any, str]]:
        """By field, the values that suit this model, each with its title. Forms offer these alone."""
        return {}

    def plain(self) -> dict[str, Any]:
        """The fields that differ from their defaults, as a file holds them."""
        fields = type(self).__pydantic_fields__
        return {name: plain(value) for name, value in self if value != fields[name].default}

    def __repr_args__(self) -> Any:
        return [(name, value) for name, value in self if value != self.field(name).default]


class Choice(Spec):
    """One of a family of declarations, told apart in files by a stable word.

    A direct subclass founds a family. Its subclasses join by setting `kind`.
    """

    kind: ClassVar[str] = ""
    kinds: ClassVar[dict[str, Any]]
    presets: ClassVar[dict[str, dict[str, Any]]] = {}
    """Well-known settings, by name."""

    @classmethod
    def __pydantic_init_subclass__(cls, **options: Any) -> None:
        if Choice in cls.__bases__:
            cls.kinds = {}
        if "kind" in vars(cls) and not issubclass(cls, Missing):
            register(cls.kinds, cls.kind, cls)

    @classmethod
    def family(cls) -> type[Choice]:
        return next(base for base in cls.__mro__ if Choice in base.__bases__)

    @classmethod
    def named(cls, word: str) -> Any:
        """The member of its family with that `kind`, in any letter case, or None."""
        return cls.kinds.get(word.lower()) or (stand_ins.get() or {}).get((cls.family(), word.lower()))

    @classmethod
    def preset(cls, name: str, **changes: Any) -> Self:
        if (word := str(name).lower()) not in cls.presets:
            raise InvalidValue("preset", f"'{name}' is not known; {suggest(name, cls.presets)}")
        return cls(**cls.presets[word] | changes)

    @classmethod
    def title(cls) -> str:
        return cls.model_config.get("title") or cls.kind.capitalize()

    @model_validator(mode="wrap")
    @classmethod
    def _pick_kind(cls, value: Any, handler: Any) -> Any:
        if isinstance(value, cls) and "kind" not in vars(type(value)):
            raise InvalidValue("", f"{type(value).__name__} needs a `kind` of its own, by which files can name it")
        if cls.kind or isinstance(value, cls):
            return handler(value)
        if isinstance(value, type) and issubclass(value, cls):
            raise InvalidValue("", f"needs brackets, as in {value.__name__}()")
        if not isinstance(value, str | dict):
            raise InvalidValue("", f"{reprlib.repr(value)} does not belong here; {suggest('', cls.kinds)}")
        values = {"kind": value} if isinstance(value, str) else dict(value)
        kind = str(values.pop("kind", "")).lower()
        if (member := cls.named(kind)) is None:
            raise InvalidValue("", f"'{kind}' is not a known kind; {suggest(kind, cls.kinds)}")
        return member(**values)

    def plain(self) -> dict[str, Any]:
        return {"kind": self.kind, **super().plain()}


class NamedValues(Mapping[str, Any]):
    """A field that holds values under names of the user's own, in which letter case counts. It never changes."""

    def __init__(self, values: Mapping[str, Any] | None = None) -> None:
        if not isinstance(values, Mapping | None):
            raise InvalidValue("", f"should be names with their values, not {reprlib.repr(values)}")
        self._values = {name: self.checked(name, value) for name, value in (values or {}).items()}

    def checked(self, name: Any, value: Any) -> Any:
        """The value to keep. Subclasses refuse what they cannot hold."""
        return value

    def setting(self, name: str) -> Any:
        """What a path that ends in this name reads."""
        if name not in self:
            raise InvalidValue(name, f"is not known here; {suggest(name, self)}")
        return self[name]

    def replace(self, **changes: Any) -> Self:
        return type(self)(self._values | changes)

    def plain(self) -> dict[str, Any]:
        return dict(self._values)

    def __getitem__(self, name: str) -> Any:
        return self._values[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Mapping) and list(self._values.items()) == list(other.items())

    def __hash__(self) -> int:
        return hash(tuple(self._values.items()))

    def __repr__(self) -> str:
        return repr(self._values)

    @classmethod
    def __get_pydantic_core_schema__(cls, *_: Any) -> Any:
        return core_schema.no_info_plain_validator_function(lambda given: cls(() if given is None else given))  # type: ignore[arg-type]


class Missing(Spec):
    """Mixed into what stands in for a kind whose plug-in is not installed. It keeps the settings for saving."""

    package: ClassVar[str]
    settings: str = param("{}", "As JSON.", internal=True)

    def __init__(self, /, **values: Any) -> None:
        super().__init__(settings=json.dumps(values, default=str))

    def replace(self, **changes: Any) -> Self:
        raise InvalidValue("", f"cannot be changed without the plug-in '{self.package}'")

    def unused(self) -> set[str]:
        return set(type(self).model_fields)

    def plain(self: Any) -> dict[str, Any]:
        return {"kind": self.kind, **json.loads(self.settings)}


stand_ins: ContextVar[Mapping[tuple[type, str], type] | None] = ContextVar("stand_ins", default=None)
"""By family and kind, while a file that needs missing plug-ins is read."""


Extension = tuple[type[Spec], str]
"""More fields for a declaration, and the name of the field that they follow. Empty text puts them last."""


@functools.cache
def extended(schema: type[Spec], *extensions: Extension) -> type[Spec]:
    """A declaration with the fields of others among its own."""
    if not extensions:
        return schema
    fields = list(schema.model_fields.items())
    for more, after in extensions:
        names = [name for name, _ in fields]
        for name in more.model_fields.keys() & set(names):
            raise InvalidValue(name, f"is a field of {schema.__name__} already, so {more.__name__} needs another")
        place = names.index(after) + 1 if after else len(names)
        fields[place:place] = more.model_fields.items()
    own: dict[str, Any] = {name: (field.annotation, field) for name, field in fields}
    return create_model(schema.__name__, __base__=Spec, __doc__=schema.__doc__, __module__=schema.__module__, **own)


def register(kinds: dict[str, Any], kind: str, member: type) -> None:
    """A module may declare a kind again, as a notebook does. Another module may not take it."""
    if (taken := kinds.get(kind)) and taken.__module__ != member.__module__:
        owner, rival = (f"{each.__module__}.{each.__name__}" for each in (taken, member))
        raise InvalidValue("kind", f"'{kind}' belongs to {owner}, so {rival} needs another")
    kinds[kind] = member


def plain(value: Any) -> Any:
    """A value in terms of dicts, lists, numbers and text."""
    if hasattr(value, "plain"):
        return value.plain()
    if value is None:
        return "none"
    return [plain(item) for item in value] if isinstance(value, tuple) else value


def is_optional(field: FieldInfo) -> bool:
    return type(None) in get_args(field.annotation)


text_readers: dict[str, Callable[[str, str], Any]] = {}
"""Under "number", what reads text such as "20*ms" for a field with a unit. It gives back text that it cannot read."""


def _from_plain(field: FieldInfo, value: Any) -> Any:
    """Words count in any letter case, and "none" stands for None, which files cannot hold."""
    if isinstance(value, str):
        if (word := value.lower()) == "none" and is_optional(field):
            return None
        if "*" in value and (unit := trait(field, "unit")) and "number" in text_readers:
            return text_readers["number"](value, unit)
        if get_origin(field.annotation) is Literal and value not in get_args(field.annotation):
            return word
    return value


def split_paths(changes: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    """Group dotted names by their first part: {"a.b": 1, "c": 2} gives {"a": {"b": 1}, "c": {"": 2}}."""
    grouped: dict[str, dict[str, Any]] = {}
    for path, value in changes.items():
        name, _, rest = path.partition(".")
        grouped.setdefault(name, {})[rest] = value
    return grouped


def changed(name: str, value: Any, changes: Mapping[str, Any]) -> Any:
    """The value of the field `name` after one group of `split_paths` is applied to it."""
    inner = dict(changes)
    value = inner.pop("", value)
    if not inner:
        return value
    if not isinstance(value, Spec | NamedValues):
        raise InvalidValue(name, f"has no setting '{next(iter(inner))}' here")
    try:
        return value.replace(**inner)
    except InvalidValue as error:
        raise error.within(name) from None


@functools.cache
def _adapter(spec: type[Spec], name: str) -> TypeAdapter[Any]:
    field = spec.field(name)
    annotation = field.rebuild_annotation()
    return TypeAdapter(annotation, config=None if nested_spec(field) else ConfigDict(allow_inf_nan=False))


def _explain(error: ValidationError) -> InvalidValue:
    first = error.errors()[0]
    path = ".".join(str(part + 1 if isinstance(part, int) else part) for part in first["loc"])
    cause = first.get("ctx", {}).get("error")
    if isinstance(cause, InvalidValue):
        return cause.within(path)
    if first["type"] == "missing":
        return InvalidValue(path, "is missing; add it")
    if first["type"] in ("too_short", "too_long"):
        most = first["ctx"].get("max_length")
        wanted = (
            f"at most {counted(most, 'value')}" if most else f"at least {counted(first['ctx']['min_length'], 'value')}"
        )
        return InvalidValue(path, f"should hold {wanted}")
    reason = _REASONS.get(first["type"], first["msg"])
    reason = reason.removeprefix("Input ").removeprefix("String ").partition(", unable to")[0].replace("a valid ", "a ")
    return InvalidValue(path, f"{reason[0].lower()}{reason[1:]}, not {reprlib.repr(first['input'])}")
