"""The dict that results come in, and the two spellings of a name."""

import re
from collections.abc import Mapping
from typing import Any


def camel_case(name: str) -> str:
    return re.sub(r"(?<=.)_(.)", lambda match: match[1].upper(), name)


def snake_case(name: str) -> str:
    return re.sub(r"(?<=.)[A-Z]", lambda match: f"_{match[0]}", name).lower()


class Record(dict[str, Any]):
    """A dict whose keys are attributes too. `median_reached` and JavaScript's `medianReached` name the same one."""

    def __missing__(self, key: str) -> Any:
        for name in (snake_case(key), camel_case(key)) if isinstance(key, str) else ():
            if name in self:
                return self[name]
        raise KeyError(key)

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(f"there is no {name}; there are: {', '.join(self)}") from None

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *map(snake_case, self)]


def as_records(value: Any) -> Any:
    """A result of the engine, with each dict in it as a `Record` whose keys are in snake case."""
    if isinstance(value, Mapping):
        return Record({snake_case(key): as_records(part) for key, part in value.items()})
    return [as_records(part) for part in value] if isinstance(value, list | tuple) else value
