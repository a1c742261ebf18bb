import pytest

from agent_core.approvals.money import Money, shown_amount


@pytest.mark.parametrize(
    ("value", "currency", "minor_units", "shown"),
    [
        (1250, "EUR", False, "1,250.00 EUR"),
        (125000, "eur", True, "1,250.00 EUR"),
        (5000, "JPY", True, "5,000 JPY"),
        (5000.0, "JPY", False, "5,000 JPY"),
        (1500, "KWD", True, "1.500 KWD"),
        ("19.9", "USD", False, "19.90 USD"),
        (-5, "USD", True, "-0.05 USD"),
        (0, "USD", True, "0.00 USD"),
        (10.005, "USD", False, "10.005 USD"),
        (0.5, "USD", True, "0.005 USD"),
        (1e-7, "USD", False, "0.0000001 USD"),
        (1e21, "JPY", False, "1,000,000,000,000,000,000,000 JPY"),
        (10**32 + 1, "EUR", True, "1,000,000,000,000,000,000,000,000,000,000.01 EUR"),
    ],
)
def test_an_amount_is_shown_exactly_in_its_currencys_own_units(value, currency, minor_units, shown):
    assert shown_amount(Money(("pay", "amount"), currency, minor_units), {"pay": {"amount": value}}) == shown


@pytest.mark.parametrize("value", [None, True, "", "1,250", "1_000", "NaN", "١٢", "1e99999", float("inf"), [5], {}])
def test_what_is_not_an_amount_is_not_shown_as_one(value):
    assert shown_amount(Money(("amount",), "EUR", False), {"amount": value}) is None


@pytest.mark.parametrize("currency", ["", "EURO", "BTC", "XAU"])
def test_a_currency_without_known_decimals_is_not_guessed_at(currency):
    assert shown_amount(Money(("amount",), currency, True), {"amount": 5}) is None


def test_a_path_that_leads_nowhere_shows_nothing():
    assert shown_amount(Money(("pay", "amount"), "EUR", False), {"pay": 5}) is None
