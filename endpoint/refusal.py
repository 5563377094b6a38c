"""The error that carries its own HTTP status, out of a route or a worker."""

from rageear.errors import RageearError


class Refusal(RageearError):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(status, message)
        self.status = status

    @property
    def message(self) -> str:
        text: str = self.args[1]
        return text

    def __str__(self) -> str:
        return self.message
