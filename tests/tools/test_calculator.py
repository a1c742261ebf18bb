"""The calculator."""

import contextlib
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent_core.tools.calculator import CalculationError, calculate
from agent_core.tools.tool import Result
from tests.tools.calling import call

AMOUNTS = st.decimals(-(10**15), 10**15, places=2)


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("0.1 + 0.2", "0.3"),
        ("1249.90 * 1.19", "1487.3810"),
        ("12345678901234567890.12 + 0.01", "12345678901234567890.13"),
        ("round(2.675, 2)", "2.68"),
        ("round(2.5) + floor(-1.5) + ceil(0.1)", "2"),
        ("2 + 3 * 2^3", "26"),
        ("（１２＋３）×４÷0.5", "120"),
        (" sum([1, 2]) + max(100, 200)\n- abs(-3) + sqrt(16)", "204"),
        ("(100 +\r\n200)", "300"),
        ("17 % 5 + 17 // 5", "5"),
        ("-1 * 0", "0"),
        ("2 / 3", f"0.{'6' * 49}7 (rounded to 50 digits)"),
        pytest.param("+".join(["1"] * 400), "400", id="400 terms"),
    ],
)
def test_arithmetic_is_exact_or_says_that_it_is_not(expression, value):
    assert calculate(expression) == value


@pytest.mark.parametrize(
    ("expression", "cause"),
    [
        ("1 / 0", "divides by zero"),
        ("0 ^ -1", "divides by zero"),
        ("sqrt(-1)", "has no value"),
        ("9 ** 9 ** 9", "out of range"),
        ("1e999999999", "out of range"),
        ("max(1,200.50, 3)", "thousands separators"),
        ("200 + 19%", "Write 19% as 0.19"),
        ("5²", r"Write powers as 5\^2"),
        ("open('x')", "is not arithmetic"),
        ("(1).real", "is not arithmetic"),
        ("True + 1", "is not arithmetic"),
        ("1 # + 2", "cannot be read"),
        ("abs(1, 2)", "cannot be read"),
        ("", "cannot be read"),
        pytest.param("(" * 400 + "1" + ")" * 400, "cannot be read", id="deep"),
        pytest.param("1" * 1001, "longer than 1000", id="long"),
    ],
)
def test_anything_else_is_refused_with_the_cause(expression, cause):
    with pytest.raises(CalculationError, match=cause):
        calculate(expression)


@settings(derandomize=True, deadline=None, max_examples=50)
@given(AMOUNTS, AMOUNTS)
def test_sums_of_money_lose_no_cent(a, b):
    assert Decimal(calculate(f"{a} + {b}")) == a + b


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(st.sampled_from([*"0129.+-*/%^(), ", "round(", "min(", "sqrt(", "e9"]), max_size=12).map("".join))
def test_any_input_gives_a_finite_number_or_a_plain_refusal(expression):
    with contextlib.suppress(CalculationError):
        assert Decimal(calculate(expression).split()[0]).is_finite()


async def test_the_calculator_is_always_offered(start):
    registry = await start()

    assert await call(registry, "countersign.calculator", expression="6 * 7") == Result("42")
    assert await call(registry, "calculator", expression="1/0") == Result("The expression divides by zero.", True)
