"""Tokens waiting to be read, and the ways in which TeX takes arguments from them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from lemmata.reader.source.document import Location, Token

PAR = "\\par"
# Marks travel among the tokens. Each starts with a control character, which the lexer never lets through.
DAMAGE = "\0"  # then the reason why a formula around it cannot be trusted
FAULT = "\1"  # damage that has no note yet, since it may lie in text that is never typeset
DIRECTIVE = "\2"  # then the comment's text; after expansion, its number
FORMULA = "\3"  # then the formula's number

_NO_ARGUMENT = frozenset({"}", "$", PAR, "\\]", "\\)"})
_SEARCH_ALLOWED, _SEARCH_PER_TOKEN = 2_000_000, 20
_SHORT_SEARCH = 300


def spell(tokens: Iterable[Token]) -> str:
    return "".join([token.text for token in tokens if token.text >= " "]).strip()


def retext(token: Token, text: str) -> Token:
    return Token(text, *token[1:])


def placed(texts: Iterable[str], at: Token) -> list[Token]:
    return [retext(at, text) for text in texts]


def line_of(token: Token) -> Location:
    return Location(token.file, token.line, token.line)


def is_command(text: str) -> bool:
    return len(text) > 1 and text[0] == "\\"


class Stream:
    """A stack of tokens with the next one on top. A method that does not find what it looks for takes nothing."""

    def __init__(self, tokens: Sequence[Token]) -> None:
        self.stack = list(reversed(tokens))
        self.last: Token | None = None  # the end of the latest argument
        self._allowance = _SEARCH_ALLOWED + _SEARCH_PER_TOKEN * len(tokens)

    def push(self, tokens: Sequence[Token]) -> None:
        self.stack.extend(reversed(tokens))

    def pop(self) -> Token | None:
        return self.stack.pop() if self.stack else None

    def peek(self) -> str:
        """The next token that is not a space."""
        index = self.after_spaces(len(self.stack) - 1)
        return self.stack[index].text if index >= 0 else ""

    def after_spaces(self, index: int) -> int:
        while index >= 0 and self.stack[index].text == " ":
            index -= 1
        return index

    def take(self, index: int) -> list[Token]:
        """Everything down to `stack[index]`, which is included."""
        taken = self.stack[index:]
        del self.stack[index:]
        taken.reverse()
        if taken:
            self.last = taken[-1]
        return taken

    def skip_spaces(self) -> None:
        del self.stack[self.after_spaces(len(self.stack) - 1) + 1 :]

    def accept(self, text: str) -> bool:
        index = self.after_spaces(len(self.stack) - 1)
        if index < 0 or self.stack[index].text != text:
            return False
        self.take(index)
        return True

    def search(self, start: int | None = None) -> range:
        """The indices to look at. Searches are cut short once they have cost too much, so that time stays linear."""
        start = len(self.stack) - 1 if start is None else start
        return range(start, -1 if self._allowance > 0 else max(-1, start - _SHORT_SEARCH), -1)

    def failed(self, length: int) -> None:
        self._allowance -= length

    def group_end(self, start: int) -> int | None:
        """The index of the brace that closes the one at `start`."""
        stack, depth = self.stack, 0
        for index in self.search(start):
            text = stack[index].text
            if text == "{":
                depth += 1
            elif text == "}":
                depth -= 1
                if not depth:
                    self._allowance -= start - index  # deep nesting is searched once for each level
                    return index
        self.failed(start)
        return None

    def argument(self) -> list[Token] | None:
        """One token, or a group without its braces."""
        stack = self.stack
        top = index = len(stack) - 1
        while index >= 0 and stack[index].text[0] in (" ", DIRECTIVE):
            index -= 1
        if index < 0 or stack[index].text in _NO_ARGUMENT:
            return None
        braced = stack[index].text == "{"
        end = self.group_end(index) if braced else index
        if end is None:
            return None
        taken = self.take(end)
        skipped = top - index
        directives = [token for token in taken[:skipped] if token.text != " "]
        return directives + (taken[skipped + 1 : -1] if braced else taken[skipped:])

    def word(self) -> str:
        return spell(self.argument() or ())

    def optional(self, opener: str = "[", closer: str = "]", nested: bool = False) -> list[Token] | None:
        """What stands in brackets. LaTeX's own optional arguments end at the first bracket; those of xparse nest."""
        start = self.after_spaces(len(self.stack) - 1)
        if start < 0 or self.stack[start].text != opener:
            return None
        if opener == "{":
            return self.argument()
        depth = level = 0
        index = start
        for index in self.search(start - 1):
            text = self.stack[index].text
            depth += (text == "{") - (text == "}")
            if depth < 0 or (text == PAR and not depth):
                break
            if depth:
                continue
            if text == closer and not level:
                del self.stack[start:]
                return _unbraced(self.take(index)[:-1])
            if nested:
                level += (text == opener) - (text == closer)
        self.failed(start - index)
        return None

    def until(self, delimiter: Sequence[str]) -> list[Token] | None:
        """What stands before the delimiter, which is taken too, unless it is an opening brace."""
        stack, depth, size = self.stack, 0, len(delimiter)
        index = len(stack)
        for index in self.search():
            text = stack[index].text
            here = not depth and text == delimiter[0] and index + 1 >= size
            if here and all(stack[index - step].text == wanted for step, wanted in enumerate(delimiter)):
                kept = delimiter[-1] == "{"
                taken = self.take(index - size + 1 + kept)
                return _unbraced(taken[: len(taken) - size + kept])
            depth += (text == "{") - (text == "}")
            if depth < 0:
                break
        self.failed(len(stack) - index)
        return None

    def drop(self, arguments: str) -> None:
        """Discard arguments: `s` is a star, `o` stands in brackets, `p` in parentheses, and `m` is mandatory."""
        for kind in arguments:
            if kind == "s":
                self.accept("*")
            elif kind == "m":
                self.argument()
            elif kind == "o":
                self.optional()
            else:
                self.optional("(", ")")


def _unbraced(tokens: list[Token]) -> list[Token]:
    if tokens and tokens[0].text == "{" and tokens[-1].text == "}" and Stream(tokens).group_end(len(tokens) - 1) == 0:
        return tokens[1:-1]
    return tokens
