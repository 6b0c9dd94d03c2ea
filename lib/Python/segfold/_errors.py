"""The package's one exception, and the checks of arguments that raise it."""

import operator


class Error(Exception):
    """A refusal or a failure. `code` names its kind, such as "NotFound".

    >>> try:
    ...     segfold.sql("SELECT count(*) FROM 'nowhere.parquet'")
    ... except segfold.Error as error:
    ...     print(error.code)
    NotFound
    """

    __module__ = "segfold"

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code

    def __str__(self) -> str:
        return str(self.args[1])


def positive(name: str, value: int | None, most: int = 2**63 - 1) -> int:
    """Returns an optional count as the extension takes it, where 0 means the default."""
    if value is None:
        return 0
    if operator.index(value) < 1:
        raise Error("InvalidArgument", f"expected {name} to be at least 1, got {value}")
    return min(operator.index(value), most)
