"""The `calculator` tool: decimal arithmetic that says when it had to round."""

import ast
import decimal
import operator
import re
import unicodedata
from collections.abc import Callable
from decimal import Decimal

from agent_core.errors import CountersignError
from agent_core.text import Json, shorten
from agent_core.tools.tool import BUILT_IN, CallContext, Result, Tool

LONGEST = 1000
DIGITS = 50
_SIGNS = str.maketrans({"×": "*", "÷": "/", "−": "-", "^": "**"})
_GRAMMAR = "Use numbers, + - * / // % ^, brackets, and abs, min, max, sum, round, floor, ceil or sqrt."


class CalculationError(CountersignError):
    """An expression has no value, or is not arithmetic."""


def _least(*values: Decimal) -> Decimal:
    return min(values)


def _greatest(*values: Decimal) -> Decimal:
    return max(values)


def _round(value: Decimal, places: Decimal = Decimal(0)) -> Decimal:
    return _to_step(value, Decimal(1).scaleb(-places), decimal.ROUND_HALF_UP)


def _to_step(value: Decimal, step: Decimal, rounding: str) -> Decimal:
    with decimal.localcontext():  # rounding that was asked for is not reported as inexact
        return value.quantize(step, rounding)


_OPERATORS: dict[type[ast.AST], Callable[..., Decimal]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
    ast.UAdd: operator.pos,
    ast.USub: operator.neg,
}
_FUNCTIONS: dict[str, Callable[..., Decimal]] = {
    "abs": abs,
    "min": _least,
    "max": _greatest,
    "sum": lambda *values: sum(values, Decimal(0)),
    "round": _round,
    "floor": lambda value: _to_step(value, Decimal(1), decimal.ROUND_FLOOR),
    "ceil": lambda value: _to_step(value, Decimal(1), decimal.ROUND_CEILING),
    "sqrt": Decimal.sqrt,
}


def calculator() -> Tool:
    async def run(args: Json, _context: CallContext) -> Result:
        return Result(calculate(args["expression"]))

    expression = {"type": "string", "description": "For example: round(1249.90 * 1.19, 2)"}
    schema = {"type": "object", "properties": {"expression": expression}, "required": ["expression"]}
    description = f"Exact decimal arithmetic. {_GRAMMAR}"
    return Tool(BUILT_IN, "calculator", description, schema, run, read_only=True)


def calculate(expression: str) -> str:
    if len(expression) > LONGEST:
        raise CalculationError(f"The expression is longer than {LONGEST} characters. Work it out in parts.")
    source = _plain(expression)
    try:
        with decimal.localcontext(decimal.Context(DIGITS, decimal.ROUND_HALF_UP, Emin=-100, Emax=100)) as context:
            context.traps[decimal.Underflow] = True
            value = +_value(ast.parse(source, mode="eval").body, source)
    except ZeroDivisionError:
        raise CalculationError("The expression divides by zero.") from None
    except (decimal.Overflow, decimal.Underflow):
        raise CalculationError("A number in it is out of range: above 1e100 or below 1e-100.") from None
    except ArithmeticError:
        raise CalculationError("The expression has no value, as with 0/0 or the root of a negative number.") from None
    except (RecursionError, MemoryError):
        raise CalculationError("The expression has too many steps. Work it out in parts.") from None
    except (SyntaxError, ValueError, TypeError):
        raise CalculationError(f"The expression cannot be read. {_GRAMMAR}") from None
    if not value.is_finite():
        raise CalculationError("The expression divides by zero.")
    return f"{value:zf}" + (f" (rounded to {DIGITS} digits)" if context.flags[decimal.Inexact] else "")


def _plain(expression: str) -> str:
    """The expression in ASCII, refusing whatever could be read as two different sums."""
    if any(unicodedata.category(character) == "No" for character in expression):  # NFKC makes 5² into 52
        raise CalculationError("Write powers as 5^2 and fractions as 1/2.")
    # On one line, since a number's digits are found by their columns.
    source = " ".join(unicodedata.normalize("NFKC", expression).translate(_SIGNS).split())
    if re.search(r"(?<![\d.])\d{1,3},\d{3}(?!\d)", source):
        raise CalculationError("Write numbers without thousands separators, and put a space after other commas.")
    if re.search(r"%(?!\s*[\w(.])", source):
        raise CalculationError("% is the remainder of a division. Write 19% as 0.19.")
    if "#" in source or not source.isascii():
        raise CalculationError(f"The expression cannot be read. {_GRAMMAR}")
    return source


def _value(node: ast.expr, source: str) -> Decimal:
    text = source[node.col_offset : node.end_col_offset]
    match node:
        case ast.Constant(value=int() | float()) if re.fullmatch(r"[\d._eE+-]+", text):
            return +Decimal(text)  # from the digits as typed, never through a float
        case ast.UnaryOp(op=sign, operand=operand) if type(sign) in _OPERATORS:
            return _OPERATORS[type(sign)](_value(operand, source))
        case ast.BinOp(left=left, op=sign, right=right) if type(sign) in _OPERATORS:
            return _OPERATORS[type(sign)](_value(left, source), _value(right, source))
        case ast.Call(func=ast.Name(id=name), args=[ast.List(elts=args)] | args, keywords=[]) if name in _FUNCTIONS:
            return _FUNCTIONS[name](*(_value(argument, source) for argument in args))
    raise CalculationError(f"`{shorten(text, 60)}` is not arithmetic. {_GRAMMAR}")
